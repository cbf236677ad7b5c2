// The gradients of a convolution without its activation. Every sum has a fixed order, so there are no atomics and the
// bits repeat.
#pragma once

#include "gfx/nn/detail/kernels/steps.h"

namespace fn::gfx::detail {

class ConvBackward {
public:
    /// Compiles and allocates. The weights' gradient is shared out as suits `limits`, which a test may make up.
    ConvBackward(Gpu& gpu, const Limits& limits, const ConvGeometry& conv, bool has_bias);

    /// Repacks the weights for the input's gradient, with no barrier.
    void load_weights(Gpu& gpu, const BufferView& weights) const;

    /// The gradients to write. One that is empty is left out, except that of the weights.
    struct Gradients {
        BufferView input, weights, bias;
    };

    /// With no barrier before or after.
    void dispatch(Gpu& gpu, const BufferView& input, const BufferView& output_gradient, const Gradients& to) const;

    [[nodiscard]] std::size_t bytes() const;

private:
    void prepare_weight_gradient(Gpu& gpu, const Limits& limits, const ConvGeometry& conv);
    void prepare_bias_gradient(Gpu& gpu, const ConvGeometry& conv);

    bool m_transposed;
    Step m_input_gradient;
    Launch m_partial_sums, m_gather;
    Buffer m_partials;
    Step m_plane_means; ///< For a bias a channel: the mean of each band of each plane of the output's gradient.
    Buffer m_means;
    Launch m_sum_items;
    float m_bias_factor = 1;
};

} // namespace fn::gfx::detail
