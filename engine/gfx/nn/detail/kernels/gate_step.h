// The gate of a squeeze-and-excite block as one step: the mean of each plane, and one or two fully connected layers.
// Apart, those are three levels that hardly compute. Together a group does all but the last alone, so they must be
// small.
#pragma once

#include "gfx/nn/detail/kernels/steps.h"

namespace fn::gfx::detail {

/// Whether this pool gives the mean of each whole plane.
bool is_plane_mean(const TensorShape& input, const PoolDesc& desc);

/// Whether `layers`, which follow the means of `input`, are fully connected, and all is small enough to be one step.
/// With an input of one pixel there is no pool.
bool gate_fuses(const TensorShape& input, std::span<const ConvDesc> layers, int items);

/// As prepare_conv_pair.
Step prepare_gate(Gpu& gpu, const TensorShape& input, std::span<const ConvDesc> layers, int items);

} // namespace fn::gfx::detail
