// Finds attention by what it computes: a product, scales and biases, a softmax over the keys, and a second product.
#pragma once

#include "gfx/nn/detail/plan/node_list.h"

namespace fn::gfx::detail {

/// If a ProductOp, whose operands are in the list, ends an attention, adds an AttentionOp and gives the result.
std::optional<ValueId> add_attention(NodeList& list, const Node& product);

} // namespace fn::gfx::detail
