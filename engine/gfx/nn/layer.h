// Neural network layers that a renderer calls directly on tensors, forward and backward.
#pragma once

#include "gfx/nn/tensor.h"

#include <cstddef>
#include <cstdint>
#include <glm/vec2.hpp>
#include <span>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

enum class ActivationKind : std::uint8_t {
    none,
    relu,
    leaky_relu, ///< x, or alpha * x below zero.
    clip,       ///< x held within [alpha, beta]. ReLU6 is {clip, 0, 6}.
    sigmoid,
    tanh,
    silu,         ///< x * sigmoid(x).
    hard_sigmoid, ///< alpha * x + beta, held within [0, 1].
    hard_swish,   ///< x * (x / 6 + 1 / 2, held within [0, 1]).
    elu,          ///< x, or alpha * (exp(x) - 1) below zero.
    gelu,         ///< x * Phi(x), with the normal distribution's Phi.
};

/// `alpha` and `beta` are 0 unless given, so a kind that uses them needs them. Those below have the usual values.
struct Activation {
    ActivationKind kind = ActivationKind::none;
    float alpha = 0;
    float beta = 0;
};

/// PyTorch's LeakyReLU, ReLU6, Hardtanh, Hardsigmoid and ELU, with their defaults.
inline constexpr Activation k_leaky_relu{ActivationKind::leaky_relu, 0.01f};
inline constexpr Activation k_relu6{ActivationKind::clip, 0, 6};
inline constexpr Activation k_hard_tanh{ActivationKind::clip, -1, 1};
inline constexpr Activation k_hard_sigmoid{ActivationKind::hard_sigmoid, 1.0f / 6, 0.5f};
inline constexpr Activation k_elu{ActivationKind::elu, 1};

/// Pixels added around the input.
struct Padding {
    int top = 0;
    int left = 0;
    int bottom = 0;
    int right = 0;

    friend bool operator==(const Padding&, const Padding&) = default;
};

/// Where a second tensor of the output's shape is added.
enum class Residual : std::uint8_t { none, before_activation, after_activation };

/// Cross-correlation with zero padding: tap t of output o reads the input at o * stride - pad + t * dilation.
/// Pairs are (x, y). The weights and the bias are copied.
struct ConvDesc {
    int out_channels = 0;
    glm::ivec2 kernel = {1, 1};
    glm::ivec2 stride = {1, 1};
    glm::ivec2 dilation = {1, 1};
    Padding pad = {};
    int groups = 1; ///< Divides both channel counts. Equal to both: depthwise.
    /// Tap t of input i adds to the output at i * stride - pad + t * dilation.
    bool transposed = false;
    glm::ivec2 output_padding = {0, 0}; ///< More columns and rows for a transposed convolution's output.
    /// [out][in / groups][kernel.y][kernel.x]; transposed, [in][out / groups][kernel.y][kernel.x].
    std::span<const float> weights = {};
    /// Empty, one value a channel, or one for each output position as [C][H][W].
    std::span<const float> bias = {};
    Activation activation = {};
    Residual residual = Residual::none;
    bool trainable = false; ///< Keeps what layer_backward and layer_sgd_step need.
};

/// Takes each item of the input as one vector, in CHW order, and gives {N, out_features, 1, 1}.
struct DenseDesc {
    int out_features = 0;
    std::span<const float> weights = {}; ///< [out][C * H * W].
    std::span<const float> bias = {};    ///< Empty, or one value an output.
    Activation activation = {};
    bool trainable = false; ///< Keeps what layer_backward and layer_sgd_step need.
};

/// The global kinds give {N, C, 1, 1} and take no window. Of equal maxima the first wins, padding never does, and
/// a NaN always does.
enum class PoolKind : std::uint8_t { max, average, global_max, global_average };

/// Pairs are (x, y).
struct PoolDesc {
    PoolKind kind = PoolKind::max;
    glm::ivec2 kernel = {2, 2};
    glm::ivec2 stride = {0, 0}; ///< 0: the kernel's size.
    glm::ivec2 dilation = {1, 1};
    Padding pad = {};
    bool ceil_mode = false;        ///< Also take a last, partial window, unless it would start in the padding.
    bool count_include_pad = true; ///< Whether padding counts in an average's divisor.
    bool argmax = false;           ///< A max pool records where each maximum was. layer_backward needs it.
};

/// One layer, compiled for one input shape.
struct Layer : GpuObject {};

FNGFX_EXPORT Layer layer_create_conv(TensorShape input, const ConvDesc& desc);
FNGFX_EXPORT Layer layer_create_dense(TensorShape input, const DenseDesc& desc);
FNGFX_EXPORT Layer layer_create_pool(TensorShape input, const PoolDesc& desc);
FNGFX_EXPORT Layer layer_create_activation(TensorShape input, Activation activation);
/// Softmax across the channels of each pixel.
FNGFX_EXPORT Layer layer_create_softmax(TensorShape input);
FNGFX_EXPORT void layer_destroy(Layer& layer);

/// All zero for an empty layer.
FNGFX_EXPORT TensorShape layer_output_shape(const Layer& layer);

/// The GPU memory that a layer holds. No later call adds to it.
struct LayerMemory {
    std::size_t weight_bytes = 0;  ///< Weights and bias as the forward kernel reads them.
    std::size_t scratch_bytes = 0; ///< All else. Zero unless `trainable` or `argmax` was set.
};

FNGFX_EXPORT LayerMemory layer_memory(const Layer& layer);

/// Runs the layer. `output` is not `input`. `residual` is given if and only if the layer was made with one; it may
/// be `output`.
FNGFX_EXPORT Status layer_forward(Layer& layer, const Tensor& input, Tensor& output, const Tensor* residual = nullptr);

/// Where layer_backward writes the gradients that the caller wants.
struct LayerBackwardDesc {
    Tensor* input_gradient = nullptr;
    Tensor* residual_gradient = nullptr;
};

/// Carries the loss's gradient back through the layer's latest forward pass, whose input was `input`, and replaces
/// the gradients of its weights and bias. The bits are the same on every run on one device. A convolution or dense
/// layer must be `trainable`. A gradient that is written is none of the call's other tensors.
FNGFX_EXPORT Status layer_backward(Layer& layer, const Tensor& input, const Tensor& output_gradient,
                                   const LayerBackwardDesc& desc = {});

/// Takes rate * gradient from a trainable layer's weights and bias.
FNGFX_EXPORT Status layer_sgd_step(Layer& layer, float rate);

enum class LayerTensor : std::uint8_t {
    weights,         ///< Of a trainable layer, in the order that its Desc gives.
    bias,            ///< Of a trainable layer: {1, C, 1, 1} or {1, C, H, W}.
    weight_gradient, ///< As `weights`.
    bias_gradient,   ///< As `bias`.
    argmax,          ///< The output's shape: y * W + x of each maximum in its input plane.
};

/// A tensor that the layer owns, valid while it lives; null if it has no such tensor.
FNGFX_EXPORT const Tensor* layer_tensor(const Layer& layer, LayerTensor which);

/// Softmax across the channels of `logits`, and its cross-entropy against `targets`: probabilities of the same shape
/// (one-hot for plain labels). `loss` is {N, 1, H, W}, and `gradient` is that of the mean of `loss` by `logits`.
/// The first call with a shape compiles.
FNGFX_EXPORT Status tensor_softmax_cross_entropy(const Tensor& logits, const Tensor& targets, Tensor& loss,
                                                 Tensor& gradient);

} // namespace fn::gfx

#pragma pop_macro("Status")
