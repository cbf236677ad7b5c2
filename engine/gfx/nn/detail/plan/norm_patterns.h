// Finds softmax and layer norm by what they compute, so it does not matter whether a model has them as one operator or
// written out, nor along which axis.
#pragma once

#include "gfx/nn/detail/plan/node_list.h"

namespace fn::gfx::detail {

/// A graph as it was imported, and the value in the list that each of its earlier nodes has become.
struct Imported {
    std::span<const Node> nodes;
    std::span<const ValueId> ids;
};

/// If an imported node is the division that ends a softmax or a layer norm, adds a NormaliseOp and gives its result.
std::optional<ValueId> add_norm(NodeList& list, const Imported& imported, ValueId division);

/// Whether, in a view of a NormaliseOp taken as `shape`, axis 1 runs along the channels and no other axis does.
bool keeps_channels(const NodeList& list, const View& view, const Shape& shape);

/// If a 1x1 convolution reads a layer norm, it takes that over, with its scale and its shift. Its operand is in the
/// list.
void fold_layer_norm(NodeList& list, Node& conv);

} // namespace fn::gfx::detail
