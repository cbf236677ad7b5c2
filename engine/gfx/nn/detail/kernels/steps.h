// Convolution and pooling as steps of a larger plan: a kernel chosen for a shape, with its packed weights.
//
// The kernels reach activations only through the functions of shaders/nn/layer_io.glsl. A planner may replace
// those with its own, so that views and element-wise work cost no dispatch:
//
//     Step step = prepare_conv(gpu, shape, desc);
//     step.launch.compile(gpu, {{"GENERATED_IO", true}, ...}); // with blocks at bindings 1 to 7
//     ...
//     gpu.use(step.launch.kernel());                        // then its own bindings and uniforms
//     step.launch.dispatch_in_use(gpu, {step.constants});   // no barrier
//
// Preparing takes only geometry, weights and bias from a Desc, and ends with the barrier that a dispatch needs.
#pragma once

#include "gfx/nn/detail/kernels/conv_tiles.h"
#include "gfx/nn/detail/kernels/launch.h"

#include <optional>

namespace fn::gfx::detail {

/// The tensors of the stock layer_io.glsl.
struct StepTensors {
    BufferView input = {};
    BufferView output = {};
    BufferView residual = {};
};

struct Step {
    TensorShape output_shape;
    std::string label; ///< The kernel and its tile, for reports.
    Launch launch;
    Buffer constants;  ///< Packed weights and bias. Empty for a pool.
    BufferView argmax; ///< Where a pool with `argmax` writes it; the owner of the step sets this.
    Launch pack;
    bool has_halves = false; ///< Its kernel calls load_halves and note_overflow.

    /// Compiles with the stock layer_io.glsl. A pair applies the activation after both of its convolutions.
    void compile_stock(Gpu& gpu, const Activation& activation = {}, Residual residual = Residual::none);

    void dispatch(Gpu& gpu, const StepTensors& tensors = {}) const;

    /// Repacks a single convolution's weights and bias, with no barrier. They lie as tensors of the geometry's
    /// weight_shape() and bias_shape(); `bias` is ignored if the Desc's was empty.
    void load_weights(Gpu& gpu, const BufferView& weights, const BufferView& bias) const;
};

/// ACTIVATION and ALPHA_BETA, for nn/activation.glsl. Refuses an activation that has no meaning.
Defines activation_defines(const Activation& activation);

struct ConvOptions {
    std::optional<ConvTile> tile = {}; ///< Overrides the choice, for tests. Its `half` is the one below.
    // These are ConvProblem's. `items` only guides the choice.
    int items = 1;
    bool half = false;
    std::optional<float> epsilon = {};
};

/// A step whose weights come later, through load_weights.
Step prepare_conv(Gpu& gpu, const ConvGeometry& conv, bool has_bias, const ConvOptions& options = {});

/// A step with the Desc's weights. If those are empty they come later, and of `desc.bias` only the size counts.
Step prepare_conv(Gpu& gpu, const TensorShape& input, const ConvDesc& desc, const ConvOptions& options = {});

/// Whether `first` and then `second` can be one dispatch that is expected to beat two: a depthwise convolution and
/// a 1x1 one, in either order. The tensor between them is never stored.
bool conv_pair_fuses(const Limits& limits, const TensorShape& input, const ConvDesc& first, const ConvDesc& second,
                     const ConvOptions& options = {});
Step prepare_conv_pair(Gpu& gpu, const TensorShape& input, const ConvDesc& first, const ConvDesc& second,
                       const ConvOptions& options = {});

/// A ProductOp on this first operand. Its second comes through generated code.
Step prepare_product(const Limits& limits, const TensorShape& input, int channels, int items);

Step prepare_pool(Gpu& gpu, const TensorShape& input, const PoolDesc& desc, const std::optional<ConvTile>& tile = {});

/// The gradient of a pool by its input. Its bindings are the argmax, the output's gradient and the input's.
Launch pool_backward_launch(const Limits& limits, const TensorShape& input, const PoolDesc& desc);

} // namespace fn::gfx::detail
