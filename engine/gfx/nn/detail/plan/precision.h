// Which values of a network in half precision are halves. No GL call.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

namespace fn::gfx::detail {

/// The same graph, with one input fewer that its readers take in place: the page of halves and the overflow's words
/// need two of a step's bindings, and only one is spare.
std::vector<Node> with_a_binding_freed(std::span<const Node> nodes);

/// Sets `half` in the convolutions whose weights were learned. Call it before scales are folded into them.
void mark_learned_convolutions(std::span<Node> nodes);

/// Clears `half` where weights are too large, and gives for each value whether it is kept as halves if it is stored in
/// slices. docs/precision.md has the rules as users see them.
std::vector<bool> choose_halves(std::span<Node> nodes);

} // namespace fn::gfx::detail
