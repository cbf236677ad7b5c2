// Which values of a network in half precision are halves. No GL call.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

namespace fn::gfx::detail {

/// Sets `half` in the convolutions that can be, and gives for each value whether it is kept as halves if it is stored
/// in slices. docs/precision.md has the rules as users see them.
std::vector<bool> choose_halves(std::span<Node> nodes);

} // namespace fn::gfx::detail
