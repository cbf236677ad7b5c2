#include "toy_tracker.h"

#include "model_text.h"

namespace test {

namespace {

using fn::gfx::ElementType;
using fn::gfx::OnnxTensor;

OnnxTensor floats(const std::string& name, const Integers& shape, const std::vector<double>& values) {
    return {name, shape, ElementType::float32, values};
}

/// How much of each cell of 16 pixels is blue, and how much red.
ModelText toy_backbone() {
    return {
        .inputs = {{"x", {1, 3, 255, 255}}},
        .weights = {floats("w", {2, 3, 1, 1}, {1 / 64.0, -1 / 64.0, 0, 0, -1 / 64.0, 1 / 64.0}),
                    floats("b", {2}, {-1, -1}), floats("zero", {}, {0}), floats("one", {}, {1})},
        .nodes = {
            {"Conv", {"x", "w", "b"}, "excess"},
            {"Clip", {"excess", "zero", "one"}, "coloured"},
            {"AveragePool", {"coloured"}, "y", {{"kernel_shape", Integers{15, 15}}, {"strides", Integers{16, 16}}}}}};
}

/// The box is the one whose moments are those of the cells that have the template's colour.
ModelText toy_head() {
    std::vector<double> places, cells;
    for (const int axis : {1, 16})
        for (int i = 0; i < 256; ++i) places.push_back(16 * (i / axis % 16) - 120);
    for (const int axis : {1, 15})
        for (int i = 0; i < 225; ++i) cells.push_back(16 * (i / axis % 15) - 112);
    const decltype(NodeText::attributes) over_cells = {{"axes", Integers{2, 3}}};
    return {.inputs = {{"z", {1, 2, 8, 8}}, {"x", {1, 2, 16, 16}}},
            .weights = {floats("places", {1, 2, 16, 16}, places), floats("cells", {1, 2, 15, 15}, cells),
                        floats("tiny", {}, {1e-9}), floats("three", {}, {3}), floats("cell_spread", {}, {64}),
                        floats("gains", {1, 2, 1, 1}, {0, 20}), floats("bias", {1, 2, 1, 1}, {8, 0})},
            .nodes = {{"ReduceMax", {"z"}, "own", over_cells},
                      {"Mul", {"x", "own"}, "both"},
                      {"ReduceMax", {"both"}, "like", {{"axes", Integers{1}}}},
                      {"AveragePool", {"like"}, "between", {{"kernel_shape", Integers{2, 2}}}},
                      {"Mul", {"between", "gains"}, "scaled"},
                      {"Add", {"scaled", "bias"}, "scores"},
                      {"ReduceMean", {"like"}, "mean", over_cells},
                      {"Add", {"mean", "tiny"}, "mass"},
                      {"Div", {"like", "mass"}, "weights"},
                      {"Mul", {"weights", "places"}, "first"},
                      {"ReduceMean", {"first"}, "centre", over_cells},
                      {"Sub", {"places", "centre"}, "away"},
                      {"Mul", {"away", "away"}, "squares"},
                      {"Mul", {"weights", "squares"}, "second"},
                      {"ReduceMean", {"second"}, "variance", over_cells},
                      {"Mul", {"variance", "three"}, "half_squared"},
                      {"Sub", {"half_squared", "cell_spread"}, "own_squared"},
                      {"Sqrt", {"own_squared"}, "half"},
                      {"Sub", {"cells", "centre"}, "off"},
                      {"Add", {"half", "off"}, "before"},
                      {"Sub", {"half", "off"}, "after"},
                      {"Concat", {"before", "after"}, "distances", {{"axis", 1}}}},
            .outputs = {"scores", "distances"}};
}

} // namespace

std::string write_toy_tracker(const std::string& folder) {
    write_file(folder + "/backbone.onnx", toy_backbone().bytes());
    write_file(folder + "/head.onnx", toy_head().bytes());
    return folder;
}

std::string write_toy_reid(const std::string& folder) {
    const ModelText model{
        .inputs = {{"x", {1, 3, 24, 12}}},
        .nodes = {{"AveragePool", {"x"}, "cells", {{"kernel_shape", Integers{8, 4}}, {"strides", Integers{8, 4}}}},
                  {"GlobalAveragePool", {"x"}, "mean"},
                  {"Sub", {"cells", "mean"}, "layout"},
                  {"Flatten", {"layout"}, "y"}}};
    std::string path = folder + "/reid.onnx";
    write_file(path, model.bytes());
    return path;
}

} // namespace test
