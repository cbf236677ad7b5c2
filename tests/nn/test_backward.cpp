#include "gfx/nn/detail/kernels/conv_backward.h"
#include "nn/layer_checks.h"

#include <cmath>
#include <functional>
#include <numeric>

using namespace fn::gfx;
using namespace reference;
using test::check_close;
using test::to_tensor;
using test::values_of;

namespace {

// A trainable convolution after one forward and one backward pass.
struct Trained {
    Array input, residual, output_gradient;
    Tensor source, incoming, output, input_gradient, residual_gradient;
    Layer layer;

    Trained(Random& random, const ConvCase& conv)
        : input(random_array(random, conv.input_shape)), residual(random_array(random, conv.output_shape)),
          output_gradient(random_array(random, conv.output_shape)), source(to_tensor(input)),
          incoming(to_tensor(output_gradient)), input_gradient(test::unwritten_tensor(conv.input_shape)) {
        ConvDesc desc = conv.desc;
        desc.trainable = true;
        layer = layer_create_conv(conv.input_shape, desc);
        const Tensor added = to_tensor(residual);
        if (desc.residual != Residual::none) residual_gradient = test::unwritten_tensor(conv.output_shape);
        output = test::run_forward(layer, source, residual_gradient ? &added : nullptr);
        backward();
    }

    void backward() {
        REQUIRE_OK(layer_backward(layer, source, incoming,
                                  {&input_gradient, residual_gradient ? &residual_gradient : nullptr}));
    }
    [[nodiscard]] const Tensor& kept(LayerTensor which) const {
        REQUIRE(layer_tensor(layer, which) != nullptr);
        return *layer_tensor(layer, which);
    }
};

void check_gradients(Random& random, const ConvCase& conv) {
    INFO(describe(conv));
    const Trained run(random, conv);
    const ConvGradients expected = conv_backward(run.input, conv.desc, run.residual, run.output_gradient);
    check_close(run.output, reference::conv(run.input, conv.desc, run.residual));
    check_close(run.input_gradient, expected.input);
    check_close(run.kept(LayerTensor::weight_gradient), expected.weights);
    if (run.residual_gradient) check_close(run.residual_gradient, expected.residual);
    if (conv.bias.empty()) {
        CHECK(layer_tensor(run.layer, LayerTensor::bias_gradient) == nullptr);
    } else {
        check_close(run.kept(LayerTensor::bias_gradient), expected.bias);
    }
}

double dot(const Array& a, const Array& b) {
    return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

// Central differences of `loss`, which reads `values`.
template <class T>
std::vector<double> differences(std::vector<T>& values, double step, const std::function<double()>& loss) {
    std::vector<double> slopes;
    for (T& value : values) {
        const T kept = value, above = static_cast<T>(kept + step), below = static_cast<T>(kept - step);
        value = above;
        const double high = loss();
        value = below;
        slopes.push_back((high - loss()) / (static_cast<double>(above) - below));
        value = kept;
    }
    return slopes;
}

// For a layer with no weights, whose forward pass is `function`.
void check_differences(Random& random, Layer layer, Array input, const std::function<Array(const Array&)>& function) {
    const Tensor source = to_tensor(input);
    const Array output_gradient = random_array(random, tensor_shape(test::run_forward(layer, source)));
    Tensor gradient = test::unwritten_tensor(input.shape);
    REQUIRE_OK(layer_backward(layer, source, to_tensor(output_gradient), {.input_gradient = &gradient}));
    check_close(gradient, differences(input.values, 1e-7, [&] { return dot(function(input), output_gradient); }));
}

} // namespace

TEST_CASE("the gradients of convolutions of seeded shapes match the reference") {
    Random random(431);
    for (int i = 0; i < (test::limits().software ? 150 : 12) * test::scale(); ++i)
        check_gradients(random, random_conv(random));
}

TEST_CASE("gradients that sum over many pixels, or over few, match the reference") {
    Random random(432);
    check_gradients(random, {random, {2, 3, 150, 131}, square_conv(9, 3, 2)});
    check_gradients(random, {random, {1, 32, 30, 33}, square_conv(24, 3)});
    check_gradients(random, {random, {3, 20, 41, 37}, square_conv(20, 3, 1, 20)});
    check_gradients(random, {random, {2, 40, 17, 17}, square_conv(36, 1)});
    check_gradients(random, {random, {70, 7, 3, 5}, {.out_channels = 10, .kernel = {5, 3}}});
}

TEST_CASE("the weights' gradient is right when it is shared out as for a GPU") {
    Random random(430);
    Limits limits = test::limits();
    limits.software = false;
    for (int i = 0; i < 2 * test::scale(); ++i) {
        const ConvCase conv = random_conv(random);
        INFO(describe(conv));
        const Array input = random_array(random, conv.input_shape), incoming = random_array(random, conv.output_shape);
        const detail::ConvGeometry geometry = detail::conv_geometry(input.shape, conv.desc);
        const Tensor source = to_tensor(input), slopes = to_tensor(incoming);
        const Tensor found = tensor_create(geometry.weight_shape());
        test::with_gpu([&](detail::Gpu& gpu) {
            detail::ConvBackward(gpu, limits, geometry, false)
                .dispatch(gpu, tensor_buffer(source), tensor_buffer(slopes), {{}, tensor_buffer(found), {}});
        });
        check_close(found, conv_backward(input, conv.desc, {}, incoming).weights);
    }
}

TEST_CASE("gradients pass through a fused activation and a residual") {
    Random random(433);
    for (const Residual residual : {Residual::none, Residual::before_activation, Residual::after_activation}) {
        ConvDesc desc = square_conv(6, 3, 1, 6);
        desc.activation = {ActivationKind::silu};
        desc.residual = residual;
        check_gradients(random, {random, {2, 6, 7, 9}, desc, Bias::position});
    }
}

TEST_CASE("a convolution's gradients agree with finite differences") {
    Random random(434);
    for (const bool transposed : {false, true}) {
        ConvCase conv(random, {2, 4, 5, 6},
                      {.out_channels = 6,
                       .kernel = {3, 2},
                       .stride = {2, 1},
                       .dilation = {1, 2},
                       .pad = {1, 0, 0, 1},
                       .groups = 2,
                       .transposed = transposed,
                       .activation = {ActivationKind::silu}},
                      transposed ? Bias::position : Bias::channel);
        INFO(describe(conv));
        Trained run(random, conv);
        const auto loss = [&] { return dot(reference::conv(run.input, conv.desc), run.output_gradient); };
        check_close(run.input_gradient, differences(run.input.values, 1e-4, loss));
        check_close(run.kept(LayerTensor::weight_gradient), differences(conv.weights, 1e-3, loss));
        check_close(run.kept(LayerTensor::bias_gradient), differences(conv.bias, 1e-3, loss));
    }
}

TEST_CASE("the gradients of pools, activations and softmax agree with finite differences") {
    Random random(435);
    Array input = random_array(random, {2, 5, 6, 7});
    for (double& value : input.values) value *= 4;
    for (const PoolKind kind : {PoolKind::max, PoolKind::average, PoolKind::global_max, PoolKind::global_average}) {
        const bool argmax = kind == PoolKind::max || kind == PoolKind::global_max;
        const PoolDesc desc{kind, {3, 2}, {2, 1}, {1, 1}, {1, 1, 0, 1}, true, false, argmax};
        INFO(describe(PoolCase{input.shape, desc}));
        check_differences(random, layer_create_pool(input.shape, desc), input,
                          [&](const Array& x) { return pool(x, desc).output; });
    }
    for (const Activation activation : all_activations()) {
        INFO("activation ", static_cast<int>(activation.kind));
        check_differences(random, layer_create_activation(input.shape, activation), input, [&](Array x) {
            for (double& value : x.values) value = activate(activation, value);
            return x;
        });
    }
    check_differences(random, layer_create_softmax(input.shape), input, softmax);
}

TEST_CASE("the gradient of the cross-entropy agrees with finite differences") {
    Random random(436);
    Array logits = random_array(random, {3, 7, 2, 1});
    const Array targets = softmax(random_array(random, logits.shape));
    Tensor loss = tensor_create({3, 1, 2, 1}), gradient = test::unwritten_tensor(logits.shape);
    REQUIRE_OK(tensor_softmax_cross_entropy(to_tensor(logits), to_tensor(targets), loss, gradient));
    check_close(gradient, differences(logits.values, 1e-5, [&] {
                    const std::vector<double> losses = softmax_cross_entropy(logits, targets).loss.values;
                    return std::accumulate(losses.begin(), losses.end(), 0.0) / 6;
                }));
}

TEST_CASE("a backward pass gives the same bits on every run, and neither compiles nor allocates") {
    Random random(437);
    const ConvCase conv(random, {1, 32, 30, 33}, square_conv(24, 3));
    const auto gradients = [](const Trained& run) {
        std::vector<std::uint32_t> bits;
        for (const Tensor* tensor :
             {&run.input_gradient, &run.kept(LayerTensor::weight_gradient), &run.kept(LayerTensor::bias_gradient)})
            for (const std::uint32_t word : test::download<std::uint32_t>(tensor_buffer(*tensor))) bits.push_back(word);
        return bits;
    };
    Random same = random;
    Trained run(random, conv);
    const std::vector<std::uint32_t> first = gradients(run);
    CHECK(gradients(Trained(same, conv)) == first);
    for (int i = 0; i < 5; ++i) {
        const ContextStats before = test::stats();
        run.backward();
        CHECK(test::stats().allocations == before.allocations);
        CHECK(test::stats().programs_built == before.programs_built);
        CHECK(gradients(run) == first);
    }
}

TEST_CASE("an SGD step moves the weights that both passes use") {
    Random random(438);
    ConvCase conv(random, {2, 5, 6, 7}, square_conv(7, 3));
    Trained run(random, conv);
    const ConvGradients slopes = conv_backward(run.input, conv.desc, {}, run.output_gradient);
    REQUIRE_OK(layer_sgd_step(run.layer, 0.25f));
    for (std::size_t i = 0; i < conv.weights.size(); ++i) conv.weights[i] -= static_cast<float>(slopes.weights[i] / 4);
    for (std::size_t i = 0; i < conv.bias.size(); ++i) conv.bias[i] -= static_cast<float>(slopes.bias[i] / 4);
    check_close(run.kept(LayerTensor::weights), std::vector<double>(conv.weights.begin(), conv.weights.end()));
    check_close(run.kept(LayerTensor::bias), std::vector<double>(conv.bias.begin(), conv.bias.end()));
    check_close(test::run_forward(run.layer, run.source), reference::conv(run.input, conv.desc));
    run.backward();
    check_close(run.input_gradient, conv_backward(run.input, conv.desc, {}, run.output_gradient).input);
}

TEST_CASE("a trainable layer says how much memory it holds") {
    Random random(439);
    ConvCase conv(random, {2, 5, 6, 7}, square_conv(7, 3));
    conv.desc.trainable = true;
    conv.desc.activation = {ActivationKind::silu};
    const std::size_t before = test::stats().gpu_bytes;
    const Layer layer = layer_create_conv(conv.input_shape, conv.desc);
    CHECK(test::stats().gpu_bytes - before == layer_memory(layer).weight_bytes + layer_memory(layer).scratch_bytes);
}

TEST_CASE("a backward pass with the wrong tensors is refused and changes nothing") {
    Random random(440);
    const ConvCase conv(random, {1, 4, 5, 5}, square_conv(4, 3));
    Trained run(random, conv);
    const std::vector<float> before = values_of(run.kept(LayerTensor::weights));
    Tensor other = tensor_create({1, 4, 5, 6});
    CHECK_REFUSED(layer_backward(run.layer, run.source, other), invalid_argument,
                  "the output's gradient is [1, 4, 5, 6]; it must be [1, 4, 5, 5]");
    CHECK_REFUSED(layer_backward(run.layer, run.source, run.incoming, {&other}), invalid_argument, "input's gradient");
    CHECK_REFUSED(layer_backward(run.layer, run.source, run.incoming, {&run.incoming}), invalid_argument, "also");
    CHECK_REFUSED(layer_backward(run.layer, run.source, run.incoming, {.residual_gradient = &run.output}),
                  invalid_argument, "no residual");
    CHECK_REFUSED(layer_sgd_step(run.layer, NAN), invalid_argument, "learning rate");
    CHECK(values_of(run.kept(LayerTensor::weights)) == before);
}
