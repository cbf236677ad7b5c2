// Graphs from their definition, node by node in double precision, and seeded graphs to try.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

#include <vector>

namespace reference {

/// The outputs, dense and row-major like the inputs.
std::vector<std::vector<double>> evaluate_graph(const fn::gfx::detail::GraphData& graph,
                                                const std::vector<std::vector<float>>& inputs);

/// About `operators` convolutions, pools, views, functions and reductions, joined as in real networks.
fn::gfx::Graph random_graph(std::uint64_t seed, int operators);

} // namespace reference
