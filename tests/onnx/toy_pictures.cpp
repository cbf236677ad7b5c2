#include "toy_pictures.h"

#include "model_text.h"

namespace test {

std::string write_toy_portrait(const std::string& folder) {
    const ModelText model{.inputs = {{"x", {1, 32, 48, 3}}},
                          .weights = {{.name = "w", .shape = {1, 3, 1, 1}, .values = {80, -80, 0}},
                                      {.name = "b", .shape = {1}, .values = {-16}}},
                          .nodes = {{"Transpose", {"x"}, "planes", {{"perm", Integers{0, 3, 1, 2}}}},
                                    {"Conv", {"planes", "w", "b"}, "logits"},
                                    {"Sigmoid", {"logits"}, "chances"},
                                    {"Transpose", {"chances"}, "y", {{"perm", Integers{0, 2, 3, 1}}}}}};
    write_file(folder + "/portrait.onnx", model.bytes());
    return folder + "/portrait.onnx";
}

std::string write_toy_matting(const std::string& folder) {
    const ModelText model{
        .inputs = {{"src", {-1, 3, -1, -1}}, {"r1i", {-1, -1, -1, -1}}, {"downsample_ratio", {1}}},
        .weights = {{.name = "one", .shape = {1}, .values = {1}},
                    {.name = "half", .shape = {1}, .values = {0.5}},
                    {.name = "red", .shape = {1, 3, 1, 1}, .values = {1, 0, 0}}},
        .nodes = {{"Concat", {"one", "one", "downsample_ratio", "downsample_ratio"}, "scales", {{"axis", 0}}},
                  {"Resize", {"src", "", "scales"}, "small", {{"mode", "linear"}}},
                  {"Shape", {"small"}, "state_shape"},
                  {"Expand", {"r1i", "state_shape"}, "state"},
                  {"Add", {"small", "state"}, "sum"},
                  {"Mul", {"sum", "half"}, "r1o"},
                  {"Shape", {"src"}, "whole"},
                  {"Resize", {"r1o", "", "", "whole"}, "large", {{"mode", "linear"}}},
                  {"Conv", {"large", "red"}, "pha"},
                  {"Sub", {"one", "src"}, "fgr"}},
        .outputs = {"fgr", "pha", "r1o"}};
    write_file(folder + "/matting.onnx", model.bytes());
    return folder + "/matting.onnx";
}

} // namespace test
