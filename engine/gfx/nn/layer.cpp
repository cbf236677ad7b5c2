#include "gfx/nn/layer.h"

#include "gfx/nn/detail/kernels/conv_backward.h"
#include "gfx/nn/detail/kernels/layer_passes.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

// The buffers of a backward pass. A gradient that is not wanted is empty.
struct BackwardTensors {
    BufferView input, output_gradient, input_gradient, residual_gradient;
};

// The calls come with checked tensors, and end with no barrier.
struct LayerState : State {
    TensorShape input_shape, output_shape;
    bool has_residual = false;
    LayerMemory memory;
    std::array<Tensor, 5> tensors; // by LayerTensor

    virtual void forward(Gpu& gpu, const StepTensors& on) const = 0;
    virtual void backward(Gpu& gpu, const BackwardTensors& on) const = 0;
    virtual void sgd_step(Gpu& /*gpu*/, float /*rate*/) const {
        refuse(StatusCode::invalid_argument, "the layer is not trainable");
    }

    void keep(LayerTensor which, Tensor tensor) {
        memory.scratch_bytes += tensor_buffer(tensor).bytes;
        tensors.at(static_cast<std::size_t>(which)) = std::move(tensor);
    }
    [[nodiscard]] BufferView kept(LayerTensor which) const {
        return tensor_buffer(tensors.at(static_cast<std::size_t>(which)));
    }
};

struct ConvState : LayerState {
    Step step;

    void prepare(Gpu& gpu, const ConvGeometry& /*conv*/, const ConvDesc& desc) {
        step = prepare_conv(gpu, input_shape, desc);
        step.compile_stock(gpu, desc.activation, desc.residual);
    }
    void forward(Gpu& gpu, const StepTensors& on) const override { step.dispatch(gpu, on); }
    void backward(Gpu& /*gpu*/, const BackwardTensors& /*on*/) const override {
        refuse(StatusCode::invalid_argument, "the layer was not created with `trainable`");
    }
};

// The activation is a pass of its own here, as its derivative needs what went into it.
struct TrainableConvState : LayerState {
    Step step;
    std::unique_ptr<ConvBackward> gradients;
    bool residual_after = false;
    Buffer sums, sums_gradient; // before the activation; empty if there is none
    Launch activate, chain, update_weights, update_bias;

    void prepare(Gpu& gpu, const ConvGeometry& conv, const ConvDesc& desc) {
        const bool has_bias = !desc.bias.empty();
        step = prepare_conv(gpu, conv, has_bias);
        keep(LayerTensor::weights, make_tensor(gpu, conv.weight_shape(), desc.weights, "the weight tensor"));
        keep(LayerTensor::weight_gradient, make_tensor(gpu, conv.weight_shape()));
        update_weights = element_pass(gpu, ElementPass::add_scaled, conv.weight_shape());
        if (has_bias) {
            keep(LayerTensor::bias, make_tensor(gpu, conv.bias_shape(), desc.bias));
            keep(LayerTensor::bias_gradient, make_tensor(gpu, conv.bias_shape()));
            update_bias = element_pass(gpu, ElementPass::add_scaled, conv.bias_shape());
        }
        if (desc.activation.kind != ActivationKind::none) prepare_activation(gpu, desc);
        step.compile_stock(gpu, {}, residual_after ? Residual::none : desc.residual);
        gradients = std::make_unique<ConvBackward>(gpu, gpu.limits(), conv, has_bias);
        memory.scratch_bytes += gradients->bytes() + sums.bytes() + sums_gradient.bytes();
        repack(gpu);
    }

    void prepare_activation(Gpu& gpu, const ConvDesc& desc) {
        residual_after = desc.residual == Residual::after_activation;
        activate = element_pass(gpu, residual_after ? ElementPass::activate_and_add : ElementPass::activate,
                                output_shape, desc.activation);
        chain = element_pass(gpu, ElementPass::chain, output_shape, desc.activation);
        sums = gpu.buffer(tensor_bytes(output_shape));
        sums_gradient = gpu.buffer(tensor_bytes(output_shape));
    }

    void repack(Gpu& gpu) const {
        step.load_weights(gpu, kept(LayerTensor::weights), kept(LayerTensor::bias));
        gradients->load_weights(gpu, kept(LayerTensor::weights));
    }

    void forward(Gpu& gpu, const StepTensors& on) const override {
        step.dispatch(gpu, {on.input, sums ? sums : on.output, on.residual});
        if (!sums) return;
        gpu.barrier();
        activate.dispatch(gpu, {on.output, sums, on.residual});
    }

    void backward(Gpu& gpu, const BackwardTensors& on) const override {
        const BufferView gradient = sums ? sums_gradient : on.output_gradient;
        if (sums) {
            chain.dispatch(gpu, {sums_gradient, sums, on.output_gradient});
            gpu.barrier();
        }
        gradients->dispatch(gpu, on.input, gradient,
                            {on.input_gradient, kept(LayerTensor::weight_gradient), kept(LayerTensor::bias_gradient)});
        if (on.residual_gradient.bytes > 0)
            gpu.copy(residual_after ? on.output_gradient : gradient, on.residual_gradient);
    }

    void sgd_step(Gpu& gpu, float rate) const override {
        dispatch_scaled(gpu, update_weights, -rate, kept(LayerTensor::weights), kept(LayerTensor::weight_gradient));
        if (kept(LayerTensor::bias).bytes > 0)
            dispatch_scaled(gpu, update_bias, -rate, kept(LayerTensor::bias), kept(LayerTensor::bias_gradient));
        gpu.barrier();
        repack(gpu);
    }
};

struct PoolState : LayerState {
    Step step;
    std::optional<Launch> gather;

    void forward(Gpu& gpu, const StepTensors& on) const override { step.dispatch(gpu, on); }
    void backward(Gpu& gpu, const BackwardTensors& on) const override {
        if (!gather) refuse(StatusCode::invalid_argument, "the max pool was not created with `argmax`");
        if (on.input_gradient.bytes > 0) gather->dispatch(gpu, {step.argmax, on.output_gradient, on.input_gradient});
    }
};

// An activation or a softmax: the result has the input's shape, and its gradient needs only the input.
struct PassState : LayerState {
    Launch forward_pass, backward_pass;

    void forward(Gpu& gpu, const StepTensors& on) const override { forward_pass.dispatch(gpu, {on.output, on.input}); }
    void backward(Gpu& gpu, const BackwardTensors& on) const override {
        if (on.input_gradient.bytes > 0) backward_pass.dispatch(gpu, {on.input_gradient, on.input, on.output_gradient});
    }
};

template <class S>
S& attach_layer(Gpu& gpu, Layer& layer, const TensorShape& input, const TensorShape& output) {
    require_tensor_fits(gpu.limits(), input, "the input");
    require_tensor_fits(gpu.limits(), output, "the output");
    auto& state = gpu.attach<S>(layer);
    state.input_shape = input;
    state.output_shape = output;
    return state;
}

template <class S>
void attach_conv(Gpu& gpu, Layer& layer, const ConvGeometry& conv, const ConvDesc& desc) {
    auto& state = attach_layer<S>(gpu, layer, conv.input, conv.output);
    state.has_residual = desc.residual != Residual::none;
    state.prepare(gpu, conv, desc);
    state.memory.weight_bytes = state.step.constants.bytes();
    gpu.publish();
}

void create_conv(Gpu& gpu, Layer& layer, const TensorShape& input, const ConvDesc& desc) {
    const ConvGeometry conv = conv_geometry(input, desc);
    require(desc.residual <= Residual::after_activation, static_cast<int>(desc.residual), " is not a Residual");
    require_tensor_fits(gpu.limits(), conv.weight_shape(), "the weight tensor");
    require(desc.weights.size() == value_count(conv.weight_shape()), "there are ", desc.weights.size(),
            " weights; the input ", describe(input), " and the output ", describe(conv.output), " need ",
            describe(conv.weight_shape()), ", which is ", value_count(conv.weight_shape()));
    if (desc.trainable) return attach_conv<TrainableConvState>(gpu, layer, conv, desc);
    attach_conv<ConvState>(gpu, layer, conv, desc);
}

BufferView optional_buffer(Gpu& gpu, const Tensor* tensor, const TensorShape& shape, std::string_view what) {
    return tensor != nullptr ? checked_buffer(gpu, *tensor, shape, what) : BufferView{};
}

void require_apart(const BufferView& written, std::string_view what, std::initializer_list<BufferView> others) {
    for (const BufferView& other : others)
        require(written.bytes == 0 || written.id != other.id, what, " is also another tensor of this call");
}

} // namespace

Layer layer_create_conv(TensorShape input, const ConvDesc& desc) {
    return create<Layer>("layer_create_conv", [&](Gpu& gpu, Layer& layer) { create_conv(gpu, layer, input, desc); });
}

Layer layer_create_dense(TensorShape input, const DenseDesc& desc) {
    return create<Layer>("layer_create_dense",
                         [&](Gpu& gpu, Layer& layer) { create_conv(gpu, layer, input, dense_as_conv(input, desc)); });
}

Layer layer_create_pool(TensorShape input, const PoolDesc& desc) {
    return create<Layer>("layer_create_pool", [&](Gpu& gpu, Layer& layer) {
        auto& state = attach_layer<PoolState>(gpu, layer, input, pool_window(input, desc).output);
        state.step = prepare_pool(gpu, input, desc);
        state.step.compile_stock(gpu);
        if (desc.argmax) state.keep(LayerTensor::argmax, make_tensor(gpu, state.output_shape));
        state.step.argmax = state.kept(LayerTensor::argmax);
        if (desc.argmax || desc.kind == PoolKind::average || desc.kind == PoolKind::global_average)
            state.gather.emplace(pool_backward_launch(gpu.limits(), input, desc)).compile(gpu);
    });
}

Layer layer_create_activation(TensorShape input, Activation activation) {
    return create<Layer>("layer_create_activation", [&](Gpu& gpu, Layer& layer) {
        auto& state = attach_layer<PassState>(gpu, layer, input, input);
        state.forward_pass = element_pass(gpu, ElementPass::activate, input, activation);
        state.backward_pass = element_pass(gpu, ElementPass::chain, input, activation);
    });
}

Layer layer_create_softmax(TensorShape input) {
    return create<Layer>("layer_create_softmax", [&](Gpu& gpu, Layer& layer) {
        auto& state = attach_layer<PassState>(gpu, layer, input, input);
        state.forward_pass = softmax_pass(gpu, SoftmaxPass::forward, input);
        state.backward_pass = softmax_pass(gpu, SoftmaxPass::backward, input);
    });
}

void layer_destroy(Layer& layer) {
    layer = {};
}

TensorShape layer_output_shape(const Layer& layer) {
    return layer ? peek<LayerState>(layer)->output_shape : TensorShape{0, 0, 0, 0};
}

LayerMemory layer_memory(const Layer& layer) {
    return layer ? peek<LayerState>(layer)->memory : LayerMemory{};
}

const Tensor* layer_tensor(const Layer& layer, LayerTensor which) {
    if (!layer || which > LayerTensor::argmax) return nullptr;
    const Tensor& tensor = peek<LayerState>(layer)->tensors.at(static_cast<std::size_t>(which));
    return tensor ? &tensor : nullptr;
}

Status layer_forward(Layer& layer, const Tensor& input, Tensor& output, const Tensor* residual) {
    return call("layer_forward", [&](Gpu& gpu) {
        const auto& state = gpu.state<LayerState>(layer);
        require(state.has_residual == (residual != nullptr),
                state.has_residual ? "the layer needs a residual tensor" : "the layer takes no residual tensor");
        const StepTensors on{checked_buffer(gpu, input, state.input_shape, "the input"),
                             checked_buffer(gpu, output, state.output_shape, "the output"),
                             optional_buffer(gpu, residual, state.output_shape, "the residual")};
        require_apart(on.output, "the output", {on.input});
        state.forward(gpu, on);
        gpu.publish();
    });
}

Status layer_backward(Layer& layer, const Tensor& input, const Tensor& output_gradient, const LayerBackwardDesc& desc) {
    return call("layer_backward", [&](Gpu& gpu) {
        const auto& state = gpu.state<LayerState>(layer);
        require(state.has_residual || desc.residual_gradient == nullptr, "the layer has no residual");
        const BackwardTensors on{
            checked_buffer(gpu, input, state.input_shape, "the input"),
            checked_buffer(gpu, output_gradient, state.output_shape, "the output's gradient"),
            optional_buffer(gpu, desc.input_gradient, state.input_shape, "the input's gradient"),
            optional_buffer(gpu, desc.residual_gradient, state.output_shape, "the residual's gradient")};
        require_apart(on.input_gradient, "the input's gradient", {on.input, on.output_gradient, on.residual_gradient});
        require_apart(on.residual_gradient, "the residual's gradient", {on.input, on.output_gradient});
        state.backward(gpu, on);
        gpu.publish();
    });
}

Status layer_sgd_step(Layer& layer, float rate) {
    return call("layer_sgd_step", [&](Gpu& gpu) {
        const auto& state = gpu.state<LayerState>(layer);
        require(std::isfinite(rate), "the learning rate is ", rate);
        state.sgd_step(gpu, rate);
        gpu.publish();
    });
}

Status tensor_softmax_cross_entropy(const Tensor& logits, const Tensor& targets, Tensor& loss, Tensor& gradient) {
    return call("tensor_softmax_cross_entropy", [&](Gpu& gpu) {
        const auto& source = gpu.state<TensorState>(logits);
        const TensorShape& shape = source.shape;
        const BufferView wanted = checked_buffer(gpu, targets, shape, "the target tensor");
        const BufferView losses = checked_buffer(gpu, loss, {shape.n, 1, shape.h, shape.w}, "the loss");
        const BufferView slopes = checked_buffer(gpu, gradient, shape, "the gradient");
        require_apart(slopes, "the gradient", {source.buffer, wanted, losses});
        require_apart(losses, "the loss", {source.buffer, wanted});
        softmax_pass(gpu, SoftmaxPass::cross_entropy, shape).dispatch(gpu, {slopes, source.buffer, wanted, losses});
        gpu.publish();
    });
}

} // namespace fn::gfx
