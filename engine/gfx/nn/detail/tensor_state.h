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

/// Refuses a shape that a picture cannot fill.
void require_picture_tensor(const TensorShape& shape);

/// Queues a copy of dense floats in NCHW order into the buffer of a tensor of `shape`, with no barrier.
Kernel floats_to_tensor_kernel(Gpu& gpu);
void copy_floats_to_tensor(Gpu& gpu, Kernel kernel, const BufferView& floats, const TensorShape& shape,
                           const BufferView& tensor);

} // namespace fn::gfx::detail
