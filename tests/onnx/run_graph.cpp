// Apart from model_text.cpp, which programs with no doctest also use.
#include "model_text.h"
#include "reference/layers.h"
#include "reference/onnx/cases.h"
#include "reference/onnx/graphs.h"
#include "support/test.h"

namespace test {

using namespace fn::gfx;

Outputs run_graph(const Graph& graph, const Outputs& inputs, const NetworkDesc& desc) {
    Network network = network_create(graph, desc);
    REQUIRE_OK(network);
    std::vector<Tensor> tensors;
    for (const TensorShape& shape : network_info(network).input_shapes)
        tensors.push_back(tensor_create(shape, inputs.at(tensors.size())));
    REQUIRE_OK(network_run(network, tensors));
    return network_read(network).value.outputs;
}

std::vector<NetworkStep> check_graph(const Graph& graph, const NetworkDesc& desc) {
    // Of the largest value. A half is rounded by up to 5e-4 of itself, and a dozen layers each add that.
    constexpr double k_half_tolerance = 5e-3;
    Network network = network_create(graph, desc);
    REQUIRE_OK(network);
    const NetworkInfo& info = network_info(network);
    Random random(1);
    Outputs values;
    std::vector<Tensor> inputs;
    for (const TensorShape& s : info.input_shapes)
        inputs.push_back(tensor_create(s, values.emplace_back(random.floats(s.n * s.c * s.h * s.w))));
    REQUIRE_OK(network_run(network, inputs));
    const NetworkResult actual = network_read(network).value;
    CHECK(!actual.overflowed);
    const auto expected = reference::evaluate_graph(*graph.data, values);
    REQUIRE(actual.outputs.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        if (desc.precision == Precision::fp16)
            CHECK(reference::relative_error(actual.outputs[i], expected[i]) <= k_half_tolerance);
        else
            CHECK(reference::first_difference(actual.outputs[i], expected[i], 1e-6) == "");
    }
    return info.steps;
}

} // namespace test
