// The kernels of transformers, as steps of a plan. They read and write through generated code only. See steps.h.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"
#include "gfx/nn/detail/kernels/steps.h"

namespace fn::gfx::detail {

/// The shapes are those of the node's first operand and of its result. `items` is ConvProblem's.
Step prepare_normalisation(const Limits& limits, const TensorShape& shape, const NormaliseOp& op);
Step prepare_attention(const Limits& limits, const TensorShape& queries, const TensorShape& output, int keys,
                       const AttentionOp& op, bool has_bias, int items);

} // namespace fn::gfx::detail
