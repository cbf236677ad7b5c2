// Rewrites a graph into one that gives the same outputs in fewer steps. No GL call.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

namespace fn::gfx::detail {

/// Merges equal nodes, and puts one node for each softmax, layer norm and attention. Element-wise work on a layer's
/// transposed result is moved before the transposition, where that layer does it as it stores. Transpositions then
/// cancel, so transformers and other channels-last blocks stay in the layout of convolutions throughout.
std::vector<Node> simplify(std::span<const Node> nodes);

} // namespace fn::gfx::detail
