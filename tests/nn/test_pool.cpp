#include "gfx/nn/detail/kernels/steps.h"
#include "nn/layer_checks.h"

#include <cmath>

using namespace fn::gfx;
using namespace reference;
using test::check_close;
using test::to_tensor;
using test::values_of;

namespace {

void check_pool(Random& random, const PoolCase& pool_case, const Array& input) {
    INFO(describe(pool_case));
    const PoolDesc& desc = pool_case.desc;
    const Pooled expected = pool(input, desc);
    const Tensor source = to_tensor(input);
    Layer layer = layer_create_pool(input.shape, desc);
    check_close(test::run_forward(layer, source), expected.output);
    if (desc.argmax) check_close(*layer_tensor(layer, LayerTensor::argmax), expected.argmax, 0);
    if (!desc.argmax && (desc.kind == PoolKind::max || desc.kind == PoolKind::global_max)) return;

    const Array output_gradient = random_array(random, expected.output.shape);
    Tensor gradient = test::unwritten_tensor(input.shape);
    REQUIRE_OK(layer_backward(layer, source, to_tensor(output_gradient), {.input_gradient = &gradient}));
    check_close(gradient, pool_backward(input, desc, output_gradient));
}

} // namespace

TEST_CASE("pools of seeded shapes match the reference, forward and backward") {
    Random random(421);
    for (int i = 0; i < (test::limits().software ? 300 : 24) * test::scale(); ++i) {
        PoolCase pool_case = random_pool(random);
        Array input = random_array(random, pool_case.input_shape);
        // Few distinct values, all negative: many ties, and zero padding would win.
        if (i % 2 == 0)
            for (double& value : input.values) value = std::round(value * 2) - 3;
        if (i % 5 == 0) pool_case.desc.argmax = false;
        check_pool(random, pool_case, input);
    }
}

TEST_CASE("a pool is right with columns of several rows") {
    Random random(422);
    const Array input = random_array(random, {2, 6, 23, 14});
    const Tensor source = to_tensor(input);
    for (const PoolKind kind : {PoolKind::max, PoolKind::average}) {
        const PoolDesc desc{.kind = kind, .kernel = {2, 3}, .stride = {1, 2}, .pad = {1, 0, 1, 1}, .ceil_mode = true};
        const Array expected = pool(input, desc).output;
        const Tensor output = test::unwritten_tensor(expected.shape);
        test::with_gpu([&](detail::Gpu& gpu) {
            const int rows = kind == PoolKind::max ? 2 : 5;
            detail::Step step = detail::prepare_pool(gpu, input.shape, desc, detail::ConvTile{.rows = rows});
            step.compile_stock(gpu);
            step.dispatch(gpu, {tensor_buffer(source), tensor_buffer(output)});
        });
        check_close(output, expected);
    }
}

TEST_CASE("large windows and planes are pooled in full") {
    Random random(423);
    const Array input = random_array(random, {1, 3, 301, 333});
    check_pool(random, {input.shape, {.kind = PoolKind::global_max, .argmax = true}}, input);
    check_pool(random, {input.shape, {.kind = PoolKind::global_average}}, input);
    check_pool(random, {input.shape, {.kind = PoolKind::average, .kernel = {90, 91}}}, input);
    check_pool(random, {input.shape, {.kind = PoolKind::max, .kernel = {90, 91}, .argmax = true}}, input);
}

TEST_CASE("a widely dilated pool has its whole gradient") {
    Random random(424);
    const Array input = random_array(random, {1, 1, 513, 513});
    check_pool(random, {input.shape, {.kind = PoolKind::average, .stride = {1, 1}, .dilation = {256, 256}}}, input);
}

TEST_CASE("the average of 256x256 ones is exactly 1") {
    const TensorShape shape{1, 1, 256, 256};
    Layer layer = layer_create_pool(shape, {.kind = PoolKind::global_average});
    const Tensor ones = tensor_create(shape, std::vector<float>(65536, 1));
    CHECK(values_of(test::run_forward(layer, ones)) == std::vector<float>{1});
}

TEST_CASE("a NaN wins a max pool, and minus infinity still beats the padding") {
    const float low = -INFINITY;
    const Tensor input = tensor_create({1, 1, 1, 5}, std::vector<float>{low, 7, NAN, NAN, 9});
    for (const bool argmax : {false, true}) {
        Layer layer = layer_create_pool({1, 1, 1, 5}, {.kernel = {2, 1}, .pad = {.left = 1}, .argmax = argmax});
        const std::vector<float> pooled = values_of(test::run_forward(layer, input));
        CHECK(pooled.at(0) == low);
        CHECK(std::isnan(pooled.at(1)));
        CHECK(std::isnan(pooled.at(2)));
        if (argmax) CHECK(values_of(*layer_tensor(layer, LayerTensor::argmax)) == std::vector<float>{0, 2, 3});
    }
}

TEST_CASE("a pool that has no meaning is refused with its shapes") {
    const TensorShape shape{1, 2, 4, 4};
    CHECK_REFUSED(layer_create_pool(shape, {.kernel = {5, 2}}), invalid_argument, "empty: the input is [1, 2, 4, 4]");
    CHECK_REFUSED(layer_create_pool(shape, {.kernel = {0, 2}}), invalid_argument, "kernel");
    CHECK_REFUSED(layer_create_pool(shape, {.pad = {.right = 2}}), invalid_argument, "wholly in the padding");
    CHECK_REFUSED(layer_create_pool(shape, {.kind = PoolKind::average, .argmax = true}), invalid_argument,
                  "only a max");
    CHECK_REFUSED(layer_create_pool({1, 1, 200, 200}, {.kernel = {100, 100}}), limit_exceeded, "the limit is 8192");
    CHECK_REFUSED(layer_create_pool({1, 0, 4, 4}, {.kind = PoolKind::global_max}), invalid_argument, "below 1");

    Layer layer = layer_create_pool(shape, {});
    CHECK(layer_tensor(layer, LayerTensor::argmax) == nullptr);
    CHECK_REFUSED(layer_backward(layer, tensor_create(shape), tensor_create({1, 2, 2, 2})), invalid_argument, "argmax");
}
