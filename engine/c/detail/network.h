// A network's handle, whose inputs crops fill, and how a picture becomes an input.
#pragma once

#include "c/detail/models.h"
#include "gfx/nn/network.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<Network> = "a network";

/// It owns the tensors of its inputs, since `network_run` takes them side by side and handles could not lie so.
struct NetworkHolder : Holder<Network> {
    std::vector<Tensor> inputs;
    std::vector<GraphPort> input_ports, output_ports;
    Fetched<NetworkResult> last;

    NetworkHolder(Network made, const Graph& graph);

    Tensor& input(std::uint32_t index) { return element(inputs, index, "input"); }
    fngfx_result fetch(bool wait) override;
};

ImageFilter filter_from_c(std::int32_t filter);
ChannelOrder order_from_c(std::int32_t order);
TensorFromImageDesc read_input_desc(const fngfx_input_desc* desc, const char* name);

} // namespace fn::gfx::c
