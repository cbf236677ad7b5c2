// The shapes of tensors, convolutions and pools, and the checks on them. No GL call; a bad shape is refused.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/nn/layer.h"

#include <string>

namespace fn::gfx::detail {

class Launch;

/// Of a kernel, stride, dilation or pad along one axis.
inline constexpr int k_max_window_size = 1 << 16;
/// Taps of a pool that is not global. llvmpipe ends an invocation's loops after 65,535 turns.
inline constexpr int k_max_window_taps = 1 << 13;
/// Taps times input slices behind one output of a convolution, for the same reason.
inline constexpr int k_max_conv_steps = 1 << 18;

constexpr int slices_of(int channels) {
    return (channels - 1) / 4 + 1;
}

/// "[1, 3, 224, 224]", for messages.
std::string describe(const TensorShape& shape);

/// Refuses a size below 1 and a tensor past one storage block. `what` names it in the message.
void require_tensor_fits(const Limits& limits, const TensorShape& shape, std::string_view what);

// Of a shape that fits.
std::size_t value_count(const TensorShape& shape);
int vec4_count(const TensorShape& shape);
std::size_t tensor_bytes(const TensorShape& shape);

/// A window that slides over `input` and makes `output`. Pairs are (x, y).
struct Window {
    TensorShape input;
    TensorShape output;
    glm::ivec2 kernel{1};
    glm::ivec2 stride{1};
    glm::ivec2 dilation{1};
    glm::ivec2 pad{0}; ///< Left and top. Negative crops.

    [[nodiscard]] int taps() const { return kernel.x * kernel.y; }
    [[nodiscard]] glm::ivec2 extent() const { return (kernel - 1) * dilation + 1; }
};

/// A transposed convolution is held as the ordinary one that it equals: its kernel flipped, stride 1, over an input
/// with `up - 1` zeros between the pixels and `pad * up - shift` before them.
struct ConvGeometry : Window {
    int groups = 1;
    bool transposed = false;
    glm::ivec2 up{1};
    glm::ivec2 shift{0};
    bool position_bias = false;

    [[nodiscard]] int group_inputs() const { return input.c / groups; }
    [[nodiscard]] int group_outputs() const { return output.c / groups; }
    [[nodiscard]] bool spread() const { return up != glm::ivec2(1); }
    /// The output pixels of one phase.
    [[nodiscard]] glm::ivec2 grid() const { return (glm::ivec2(output.w, output.h) + up - 1) / up; }
    /// Every so many taps meet the input's pixels in one phase.
    [[nodiscard]] glm::ivec2 period() const;
    [[nodiscard]] glm::ivec2 phase_taps() const { return (kernel + period() - 1) / period(); }
    [[nodiscard]] bool depthwise() const;
    [[nodiscard]] bool pointwise() const;
    [[nodiscard]] TensorShape weight_shape() const;
    [[nodiscard]] TensorShape bias_shape() const;
    /// The most input slices that any block of `block_slices` output slices can see.
    [[nodiscard]] int span(int block_slices) const;
};

/// Checks all of a Desc but the size of its weights. A transposed convolution's pads may be negative.
ConvGeometry conv_geometry(const TensorShape& input, const ConvDesc& desc);

/// The convolution that carries a gradient from this one's output to its input, with the same weight tensor.
ConvGeometry adjoint_of(const ConvGeometry& conv);

/// A global pool is one window over the whole input.
Window pool_window(const TensorShape& input, const PoolDesc& desc);

/// A dense layer is the convolution whose kernel is its whole input.
ConvDesc dense_as_conv(const TensorShape& input, const DenseDesc& desc);

/// Gives a shader BATCH, IN_SLICES, IN_H, IN_W, OUT_CHANNELS, OUT_SLICES, OUT_H and OUT_W.
void add_shapes(Launch& launch, const TensorShape& input, const TensorShape& output);

/// Gives a shader the sizes of nn/conv_columns.glsl, for columns `rows` tall over `grid`.
void add_columns(Launch& launch, const Window& window, glm::ivec2 grid, int rows, bool always_leaves = false);
std::int64_t column_count(int batch, glm::ivec2 grid, int rows);

/// Gives a shader KERNEL_W, KERNEL_H, STRIDE_X, STRIDE_Y, DILATION_X, DILATION_Y, PAD_X and PAD_Y. With `fixed`, all
/// but the pads are constants on every device.
void add_window(Launch& launch, const Window& window, bool fixed);

} // namespace fn::gfx::detail
