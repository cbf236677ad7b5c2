// Folds a convolution's or a pool's neighbours into its own weights and geometry.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

namespace fn::gfx::detail {

/// Scales and shifts by channel, as a batch norm leaves them, go into the weights and the bias of the convolution
/// before them. Padding goes into the convolution or the pool after it. Nodes keep their places.
void fold_into_layers(std::vector<Node>& nodes);

} // namespace fn::gfx::detail
