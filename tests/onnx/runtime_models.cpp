#include "runtime_models.h"

namespace test {

using namespace fn::gfx;

namespace {

/// On bytes of [1, 2, 1, 2] that stand for -1, 0.5, 2 and 100 with the scale "half" and the zero point "ten".
WorkedModel on_bytes(std::vector<NodeText> nodes, std::vector<double> expected) {
    using enum ElementType;
    return {{.opset = 21,
             .inputs = {{"x", {1, 2, 1, 2}, uint8}},
             .weights = {{"half", {}, float32, {0.5}},
                         {"one", {}, float32, {1}},
                         {"fine", {}, float32, {1.0 / 256}},
                         {"ten", {}, uint8, {10}},
                         {"zero", {}, uint8, {0}},
                         {"signed", {}, int8, {-3}},
                         {"w", {2, 2, 1, 1}, int8, {3, 1, -2, 0}},
                         {"scales", {2}, float32, {1, 0.25}},
                         {"zeros", {2}, int8, {1, 0}},
                         {"bias", {2}, int32, {2, -8}},
                         {"blocks", {1, 1, 1, 2}, float32, {1, 2}},
                         integer_list("square", {2, 2})},
             .nodes = std::move(nodes)},
            {8, 11, 14, 210},
            std::move(expected)};
}

/// On [1, 1, 2, 2] holding -2, -0.5, 1 and 4.
WorkedModel on_floats(std::vector<NodeText> nodes, std::vector<double> expected,
                      ElementType type = ElementType::float32) {
    return {{.inputs = {{"x", {1, 1, 2, 2}, type}},
             .weights = {{"w", {1, 1, 1, 1}, type, {2}}, {"b", {1}, type, {1}}, {"m", {2, 2}, type, {1, 2, 0, -1}}},
             .nodes = std::move(nodes)},
            {-2, -0.5, 1, 4},
            std::move(expected)};
}

NodeText runtime_node(const std::string& type, std::vector<std::string> inputs,
                      decltype(NodeText::attributes) attributes = {}) {
    return {"com.microsoft." + type, std::move(inputs), "y", std::move(attributes)};
}

} // namespace

ModelText suppressing_model(int rows, int most) {
    constexpr ElementType real = ElementType::float32;
    return {.inputs = {{"x", {rows, 5}}},
            .weights = {{"least", {}, real, {0.5}},
                        {"iou", {}, real, {0.25}},
                        {"last", {}, ElementType::int64, {4}},
                        integer_list("0", {0}),
                        integer_list("1", {1}),
                        integer_list("2", {2}),
                        integer_list("4", {4}),
                        integer_list("5", {5}),
                        integer_list("all", {1ll << 62}),
                        integer_list("most", {most}),
                        integer_list("flat", {-1}),
                        integer_list("front", {0, 1}),
                        integer_list("table", {most, 5})},
            .nodes = {{"Gather", {"x", "last"}, "every_score", {{"axis", 1}}},
                      {"Greater", {"every_score", "least"}, "mask"},
                      {"NonZero", {"mask"}, "found"},
                      {"Transpose", {"found"}, "tuples"},
                      {"GatherND", {"x", "tuples"}, "rows"},
                      {"Slice", {"rows", "0", "4", "1"}, "corners"},
                      {"Unsqueeze", {"corners", "0"}, "boxes"},
                      {"Gather", {"rows", "last"}, "score", {{"axis", 1}}},
                      {"Unsqueeze", {"score", "front"}, "scores"},
                      {"NonMaxSuppression", {"boxes", "scores", "all", "iou"}, "triples"},
                      {"Gather", {"triples", "2"}, "column", {{"axis", 1}}},
                      {"Squeeze", {"column", "1"}, "indices"},
                      {"Slice", {"indices", "0", "most"}, "best"},
                      {"Gather", {"rows", "best"}, "kept"},
                      {"Shape", {"kept"}, "shape"},
                      {"Gather", {"shape", "0"}, "count"},
                      {"Sub", {"most", "count"}, "missing"},
                      {"Mul", {"missing", "5"}, "after"},
                      {"Concat", {"0", "after"}, "pads", {{"axis", 0}}},
                      {"Reshape", {"kept", "flat"}, "values"},
                      {"Pad", {"values", "pads"}, "padded"},
                      {"Reshape", {"padded", "table"}, "y"}},
            .outputs = {"y", "kept"}};
}

std::vector<WorkedModel> runtime_models() {
    using Floats = std::vector<float>;
    const std::vector<std::string> one = {"x", "half", "ten", "one", "ten"};
    const std::vector<std::string> two = {"x", "half", "ten", "x", "half", "ten", "one", "ten"};
    const std::vector<std::string> to_fine = {"x", "half", "ten", "fine", "zero"};
    return {
        {suppressing_model(3, 2), {0, 0, 4, 4, 1, 1, 0, 5, 4, 2, 9, 9, 10, 10, 0}, {1, 0, 5, 4, 2, 0, 0, 0, 0, 0}},
        on_floats({{"Relu", {"x"}, "a"},
                   {"NonZero", {"a"}, "found"},
                   {"Shape", {"found"}, "c"},
                   {"ConstantOfShape", {"c"}, "d"},
                   {"Exp", {"d"}, "e"},
                   {"ReduceSum", {"e"}, "y"}},
                  {8}),
        on_bytes({{"DequantizeLinear", {"x", "half", "ten"}, "a"},
                  {"DequantizeLinear", {"w", "scales", "zeros"}, "b", {{"axis", 0}}},
                  {"Conv", {"a", "b"}, "c"},
                  {"QuantizeLinear", {"c", "half", "signed"}, "y"}},
                 {-7, -1, -2, -3}),
        on_bytes({{"DequantizeLinear", {"x", "blocks"}, "y", {{"block_size", 2}}}}, {8, 22, 14, 420}),
        on_bytes({{"QLinearConv", {"x", "half", "ten", "w", "scales", "zeros", "half", "ten", "bias"}, "y"}},
                 {8, 14, 9, 8}),
        on_bytes({{"Reshape", {"x", "square"}, "a"},
                  {"Reshape", {"w", "square"}, "b"},
                  runtime_node("QGemm", {"a", "half", "ten", "b", "scales", "zeros", "bias"},
                               {{"transB", 1}, {"alpha", 2.0f}})},
                 {-2, -1, 10, -4}),
        on_bytes({runtime_node("QLinearAdd", two)}, {8, 11, 14, 210}),
        on_bytes({runtime_node("QLinearMul", two)}, {11, 10, 14, 255}),
        on_bytes({runtime_node("QLinearLeakyRelu", one, {{"alpha", 3.0f}})}, {7, 10, 12, 110}),
        on_bytes({runtime_node("QLinearSigmoid", to_fine)}, {69, 159, 225, 255}),
        on_bytes({runtime_node("QLinearSoftmax", to_fine, {{"opset", 13}})}, {47, 209, 0, 255}),
        on_bytes({runtime_node("QLinearGlobalAveragePool", one)}, {10, 61}),
        on_bytes({runtime_node("QLinearAveragePool", one, {{"kernel_shape", Integers{1, 2}}})}, {10, 61}),
        on_bytes(
            {runtime_node("QLinearConcat", {"one", "zero", "x", "half", "ten", "x", "one", "zero"}, {{"axis", 3}})},
            {0, 0, 8, 11, 2, 100, 14, 210}),
        on_floats({{"Conv", {"x", "w", "b"}, "a"}, {"MatMul", {"a", "m"}, "y"}}, {-3, -6, 3, -3}, ElementType::float16),
        on_floats({runtime_node("FusedConv", {"x", "w", "b"}, {{"activation", "Relu"}})}, {0, 0, 3, 9}),
        on_floats({runtime_node("FusedConv", {"x", "w", "", "x"},
                                {{"activation", "Clip"}, {"activation_params", Floats{-2, 6}}})},
                  {-2, -1.5, 3, 6}),
        on_floats({runtime_node("FusedConv", {"x", "w"},
                                {{"activation", "HardSigmoid"}, {"activation_params", Floats{0.125f, 0.5f}}})},
                  {0, 0.375, 0.75, 1}),
        on_floats({{"Flatten", {"x"}, "a", {{"axis", 3}}},
                   runtime_node("FusedGemm", {"a", "m", "b"},
                                {{"alpha", 2.0f}, {"activation", "LeakyRelu"}, {"activation_alpha", 0.5f}})},
                  {-1.5, -3, 3, -1.5}),
        on_floats({runtime_node("FusedMatMul", {"x", "m"}, {{"transA", 1}, {"alpha", 2.0f}})}, {-4, -10, -1, -10}),
        on_floats({runtime_node("QuickGelu", {"x"}, {{"alpha", 1.0f}})}, {-0.238406, -0.188770, 0.731059, 3.928055}),
        on_floats({runtime_node("BiasGelu", {"x", "b"})}, {-0.158655, 0.345731, 1.954500, 4.999999}),
    };
}

} // namespace test
