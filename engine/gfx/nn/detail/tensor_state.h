// Tensors as the rest of nn makes and reaches them, inside a call.
#pragma once

#include "gfx/nn/detail/kernels/layer_geometry.h"

namespace fn::gfx::detail {

struct TensorState : State {
    TensorShape shape;
    Buffer buffer;
};

/// Of zeros, or of `values` in NCHW order. `what` names it in a refusal.
Tensor make_tensor(Gpu& gpu, const TensorShape& shape, std::span<const float> values = {},
                   std::string_view what = "the tensor");

/// Refuses a tensor that is empty, another context's, or not of this shape.
BufferView checked_buffer(Gpu& gpu, const Tensor& tensor, const TensorShape& shape, std::string_view what);

} // namespace fn::gfx::detail
