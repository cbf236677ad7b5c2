// Shares a plan's jobs out among dispatches.
#pragma once

#include "gfx/nn/detail/plan/plan.h"

namespace fn::gfx::detail {

/// A job is one dispatch, with two exceptions. Convolutions of one level that read the same input through the same
/// window become one, with all their output channels; a dispatch costs more than a small convolution does. A
/// convolution whose weights do not fit a storage block becomes several, each for some of its output channels.
std::vector<PlanStep> group_jobs(const Plan& plan, std::span<const Job> jobs, const PlanDesc& desc);

/// The convolution that a step runs at one stage: the channels of each part, from the start of a slice.
ConvOp step_convolution(const Plan& plan, const PlanStep& step, std::size_t stage);

/// For the kernel of a pair, whose precision is that of the convolution that mixes channels.
inline bool is_half_pair(const ConvOp& first, const ConvOp& second) {
    return (first.desc.groups == 1 ? first : second).half;
}

} // namespace fn::gfx::detail
