// Apart from model_text.cpp, which programs with no doctest also use.
#include "model_text.h"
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

} // namespace test
