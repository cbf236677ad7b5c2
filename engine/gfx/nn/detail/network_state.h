// Networks as the rest of nn makes and reaches them, inside a call.
#pragma once

#include "gfx/detail/result_stream.h"
#include "gfx/nn/detail/plan/item_commands.h"
#include "gfx/nn/network.h"

namespace fn::gfx::detail {

/// What takes long to make. A load that is spread over frames keeps a share of it until it has ended.
struct NetworkParts {
    std::vector<CompiledStep> steps;
    std::optional<ItemCommands> items; ///< Empty with no `max_items`.
    std::vector<Buffer> buffers;
};

struct NetworkState : State {
    NetworkInfo info;
    std::shared_ptr<NetworkParts> parts;
    std::vector<BufferView> pages; ///< As Plan counts them. The inputs' are those of the latest run.
    BufferView overflow;           ///< Where the steps keep their OverflowWords: at first, `info.overflow`.
    Kernel output_to_tensor, halves_to_tensor;
    int frames_in_flight = 0;
    std::optional<ResultStream> requests; ///< Reach it through `requests_of`.
};

/// As network_create, but it takes memory for requests only when one is made: a network inside another object is
/// read on the GPU.
Network make_network(Gpu& gpu, const Graph& graph, const NetworkDesc& desc);

/// For networks that are only read on the GPU, inside an object whose results hold `words` for all of them.
void share_overflow_words(Network& network, const BufferView& words);

/// Refuses a network with no frames in flight.
ResultStream& requests_of(Gpu& gpu, NetworkState& state);

} // namespace fn::gfx::detail
