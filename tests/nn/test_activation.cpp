#include "nn/layer_checks.h"

#include <cmath>
#include <limits>

using namespace fn::gfx;
using namespace reference;
using test::check_close;
using test::to_tensor;

namespace {

void check_activation(Random& random, Activation activation, const Array& input) {
    INFO("activation ", static_cast<int>(activation.kind));
    const Array output_gradient = random_array(random, input.shape);
    Array output = input, gradient = input;
    for (std::size_t i = 0; i < input.values.size(); ++i) {
        output.values[i] = activate(activation, input.values[i]);
        gradient.values[i] = activation_slope(activation, input.values[i]) * output_gradient.values[i];
    }
    Layer layer = layer_create_activation(input.shape, activation);
    const Tensor source = to_tensor(input);
    check_close(test::run_forward(layer, source), output);
    Tensor found = test::unwritten_tensor(input.shape);
    REQUIRE_OK(layer_backward(layer, source, to_tensor(output_gradient), {.input_gradient = &found}));
    check_close(found, gradient);
}

} // namespace

TEST_CASE("every activation matches the reference, forward and backward, also far from zero") {
    Random random(441);
    const TensorShape shape{2, 7, 9, 11};
    for (const Activation activation : all_activations()) {
        check_activation(random, activation, Array(shape, random.floats(2 * 7 * 9 * 11, -6, 6)));
        check_activation(random, activation,
                         Array({1, 1, 1, 8}, std::vector<float>{-1e6f, -200, -90, 0.25f, 1, 90, 200, 1e6f}));
    }
    check_activation(random, {ActivationKind::clip, -INFINITY, 0.5f}, random_array(random, shape));
}

TEST_CASE("the named activations have PyTorch's defaults") {
    const Tensor input = tensor_create({1, 1, 1, 6}, std::vector<float>{-4, -1.5f, 0, 0.75f, 3, 7});
    const auto check = [&](Activation activation, const std::vector<double>& expected) {
        Layer layer = layer_create_activation(tensor_shape(input), activation);
        check_close(test::run_forward(layer, input), expected);
    };
    check(k_leaky_relu, {-0.04, -0.015, 0, 0.75, 3, 7});
    check(k_relu6, {0, 0, 0, 0.75, 3, 6});
    check(k_hard_tanh, {-1, -1, 0, 0.75, 1, 1});
    check(k_hard_sigmoid, {0, 0.25, 0.5, 0.625, 1, 1});
    check(k_elu, {std::expm1(-4.0), std::expm1(-1.5), 0, 0.75, 3, 7});
}

TEST_CASE("softmax and its cross-entropy match the reference, with large logits and many channels") {
    Random random(442);
    for (const TensorShape shape :
         {TensorShape{1, 1, 1, 1}, {3, 10, 1, 1}, {2, 5, 9, 13}, {1, 64, 3, 3}, {3, 65, 2, 5}, {2, 1001, 1, 1}}) {
        INFO(shape.n, " x ", shape.c, " x ", shape.h, " x ", shape.w);
        const Array logits(shape, random.floats(Array(shape).values.size(), 495, 505));
        const Array output_gradient = random_array(random, shape);
        const Array targets = softmax(random_array(random, shape));
        const Tensor source = to_tensor(logits);
        Layer layer = layer_create_softmax(shape);
        check_close(test::run_forward(layer, source), softmax(logits));

        Tensor gradient = test::unwritten_tensor(shape), loss = test::unwritten_tensor({shape.n, 1, shape.h, shape.w});
        REQUIRE_OK(layer_backward(layer, source, to_tensor(output_gradient), {.input_gradient = &gradient}));
        check_close(gradient, softmax_backward(logits, output_gradient));
        REQUIRE_OK(tensor_softmax_cross_entropy(source, to_tensor(targets), loss, gradient));
        const CrossEntropy expected = softmax_cross_entropy(logits, targets);
        check_close(loss, expected.loss);
        check_close(gradient, expected.gradient);
    }
}

TEST_CASE("a softmax over more channels than llvmpipe's loops allow is whole") {
    Random random(443);
    const Array logits = random_array(random, {1, 300'001, 1, 1});
    Layer layer = layer_create_softmax(logits.shape);
    check_close(test::run_forward(layer, to_tensor(logits)), softmax(logits));
    CHECK_REFUSED(layer_create_softmax({1, (1 << 20) + 1, 1, 1}), limit_exceeded, "the limit is 1048576");
}

TEST_CASE("a class that is masked with minus infinity has no share and no loss") {
    const Tensor logits = tensor_create({1, 3, 1, 1}, std::vector<float>{2, -INFINITY, 2});
    const Tensor targets = tensor_create({1, 3, 1, 1}, std::vector<float>{1, 0, 0});
    Tensor loss = tensor_create({1, 1, 1, 1}), gradient = tensor_create({1, 3, 1, 1});
    REQUIRE_OK(tensor_softmax_cross_entropy(logits, targets, loss, gradient));
    check_close(loss, std::vector<double>{std::log(2.0)});
    check_close(gradient, std::vector<double>{-0.5, 0, 0.5});
}

TEST_CASE("classes that are all masked with the lowest float have even shares") {
    const Tensor logits = tensor_create({1, 2, 1, 1}, std::vector(2, std::numeric_limits<float>::lowest()));
    Layer layer = layer_create_softmax({1, 2, 1, 1});
    check_close(test::run_forward(layer, logits), std::vector<double>{0.5, 0.5});
}

TEST_CASE("a cross-entropy with the wrong tensors is refused") {
    Tensor logits = tensor_create({2, 3, 1, 1}), targets = tensor_create({2, 3, 1, 1});
    Tensor loss = tensor_create({2, 1, 1, 1}), gradient = tensor_create({2, 3, 1, 1});
    CHECK_REFUSED(tensor_softmax_cross_entropy(logits, loss, loss, gradient), invalid_argument,
                  "the target tensor is [2, 1, 1, 1]; it must be [2, 3, 1, 1]");
    CHECK_REFUSED(tensor_softmax_cross_entropy(logits, targets, gradient, gradient), invalid_argument, "the loss is");
    CHECK_REFUSED(tensor_softmax_cross_entropy(logits, targets, loss, logits), invalid_argument, "also another");
    CHECK_REFUSED(layer_create_activation({}, {static_cast<ActivationKind>(99)}), invalid_argument, "99 is not");
}
