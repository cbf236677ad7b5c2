// The passes of layers that are neither convolution nor pooling: nn/layer_elements.comp and nn/layer_softmax.comp.
#pragma once

#include "gfx/nn/detail/kernels/launch.h"
#include "gfx/nn/layer.h"

namespace fn::gfx::detail {

/// The bindings are the result, a and b. The last two passes take a factor, through dispatch_scaled.
enum class ElementPass : std::uint8_t {
    activate,         ///< activation(a)
    activate_and_add, ///< activation(a) + b
    chain,            ///< activation'(a) * b
    add_scaled,       ///< result + factor * a
    sum_items,        ///< factor * the sum of a's `items` items, each value in `bands` pieces
};

/// Compiled, for a result of `shape`.
Launch element_pass(Gpu& gpu, ElementPass pass, const TensorShape& shape, const Activation& activation = {},
                    int items = 1, int bands = 1);

void dispatch_scaled(Gpu& gpu, const Launch& pass, float factor, const BufferView& result, const BufferView& a);

/// The bindings are the result, the logits, then the output's gradient or the targets, then the loss.
enum class SoftmaxPass : std::uint8_t { forward, backward, cross_entropy };

/// Compiled.
Launch softmax_pass(Gpu& gpu, SoftmaxPass pass, const TensorShape& shape);

} // namespace fn::gfx::detail
