// A network inside another object, whose outputs are read on the GPU.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/nn/network.h"

namespace fn::gfx::detail {

/// As network_create, but memory for requests is taken only if one is ever made.
Network make_inner_network(Gpu& gpu, const Graph& graph, const NetworkDesc& desc);

} // namespace fn::gfx::detail
