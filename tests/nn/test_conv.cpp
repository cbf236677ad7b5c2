#include "gfx/nn/detail/kernels/conv_choice.h"
#include "gfx/nn/detail/kernels/steps.h"
#include "nn/layer_checks.h"

#include <glm/gtc/packing.hpp>

#include <algorithm>

using namespace fn::gfx;
using namespace reference;
using detail::ConvKernel;
using detail::ConvTile;
using test::check_close;
using test::to_tensor;

namespace {

void check_layer(Random& random, const ConvCase& conv) {
    INFO(describe(conv));
    const Array input = random_array(random, conv.input_shape), residual = random_array(random, conv.output_shape);
    const Tensor added = to_tensor(residual);
    Layer layer = layer_create_conv(conv.input_shape, conv.desc);
    check_close(test::run_forward(layer, to_tensor(input), conv.desc.residual == Residual::none ? nullptr : &added),
                reference::conv(input, conv.desc, residual));
}

// What a GPU with this context's limits would be offered.
std::vector<ConvTile> gpu_tiles(const detail::ConvProblem& problem, ConvKernel kernel) {
    std::vector<ConvTile> tiles = detail::candidate_tiles(test::limits(), problem);
    std::erase_if(tiles, [&](const ConvTile& tile) {
        // llvmpipe takes many seconds to compile the longest code.
        const bool long_code =
            tile.sums() * tile.unroll() * tile.step_slices() > (kernel == ConvKernel::winograd ? 32 : 8);
        return tile.kernel != kernel || (test::limits().software && test::scale() == 1 && long_code);
    });
    REQUIRE(!tiles.empty());
    return tiles;
}

struct Sweep {
    ConvKernel kernel;
    int count;
    bool half = false;
};

// Of the largest value. Rounding inputs and weights to halves gives a third of this, and Winograd's transforms half.
constexpr double k_half_layer_tolerance = 2e-3;

// Runs one convolution or a pair with seeded tiles of one kernel, each convolution followed by a leaky ReLU.
void check_tiles(Random& random, const Sweep& sweep, TensorShape shape, ConvDesc first,
                 std::optional<ConvDesc> second = {}) {
    const Activation leaky{ActivationKind::leaky_relu, 0.25f};
    first.activation = leaky;
    const ConvCase one(random, shape, first);
    const Array input = random_array(random, shape);
    Array expected = conv(input, one.desc);
    detail::ConvProblem problem{detail::conv_geometry(shape, one.desc)};
    std::optional<ConvCase> two;
    if (second) {
        second->activation = leaky;
        const ConvDesc& desc = two.emplace(random, one.output_shape, *second).desc;
        expected = conv(expected, desc);
        problem = {detail::conv_geometry(one.output_shape, desc), problem.last};
    }
    problem.half = sweep.half;

    const std::vector<ConvTile> tiles = gpu_tiles(problem, sweep.kernel);
    const Tensor floats = to_tensor(input);
    std::vector<std::uint16_t> rounded;
    for (const float value : test::download<float>(tensor_buffer(floats))) rounded.push_back(glm::packHalf1x16(value));
    const Ssbo halves = test::make_ssbo(rounded);
    const BufferView source = sweep.half ? BufferView(halves) : tensor_buffer(floats);
    for (int i = 0; i < sweep.count * test::scale(); ++i) {
        const ConvTile& tile = tiles[random.integer(0, static_cast<int>(tiles.size()) - 1)];
        INFO(describe(one), (two ? describe(*two) : ""), " ", describe(tile));
        const Tensor output = test::unwritten_tensor(expected.shape);
        test::with_gpu([&](detail::Gpu& gpu) {
            const detail::ConvOptions options{.tile = tile, .half = sweep.half};
            detail::Step step = two ? detail::prepare_conv_pair(gpu, shape, one.desc, two->desc, options)
                                    : detail::prepare_conv(gpu, shape, one.desc, options);
            step.compile_stock(gpu, leaky);
            step.dispatch(gpu, {source, tensor_buffer(output)});
        });
        check_close(output, expected, sweep.half ? k_half_layer_tolerance : test::k_layer_tolerance);
    }
}

} // namespace

TEST_CASE("convolutions of seeded shapes match the reference") {
    Random random(401);
    // A software renderer shares programs between shapes, so there many cases cost little.
    for (int i = 0; i < (test::limits().software ? 300 : 30) * test::scale(); ++i)
        check_layer(random, random_conv(random));
}

TEST_CASE("the shapes of ordinary networks match the reference") {
    Random random(402);
    check_layer(random, {random, {1, 3, 67, 81}, square_conv(16, 3, 2)});
    check_layer(random, {random, {1, 3, 45, 45}, square_conv(24, 7, 2)});
    check_layer(random, {random, {1, 64, 28, 28}, square_conv(64, 3)});
    check_layer(random, {random, {1, 256, 4, 5}, square_conv(6, 3)});
    check_layer(random, {random, {2, 336, 11, 11}, square_conv(96, 1)});
    check_layer(random, {random, {1, 96, 22, 22}, square_conv(96, 5, 1, 96)});
    check_layer(random, {random, {1, 64, 14, 14}, square_conv(64, 3, 1, 8)});
    check_layer(random, {random, {1, 6, 9, 9}, square_conv(18, 3, 1, 6)});
    check_layer(random, {random, {1, 5, 1, 300}, {.out_channels = 7, .kernel = {33, 1}}});
}

TEST_CASE("the direct kernel is right with any tile") {
    Random random(403);
    check_tiles(random, {ConvKernel::direct, 3}, {2, 22, 13, 11}, square_conv(27, 1));
    check_tiles(random, {ConvKernel::direct, 3}, {1, 13, 10, 19}, square_conv(22, 3));
    check_tiles(random, {ConvKernel::direct, 2}, {1, 3, 21, 18},
                {.out_channels = 9, .kernel = {2, 3}, .stride = {1, 2}});
    check_tiles(random, {ConvKernel::direct, 2}, {1, 18, 9, 9},
                {.out_channels = 30, .kernel = {3, 2}, .dilation = {2, 3}, .pad = {1, 2, 0, 1}, .groups = 3});
    check_tiles(random, {ConvKernel::direct, 2}, {2, 10, 5, 6},
                {.out_channels = 7, .kernel = {4, 3}, .stride = {2, 3}, .pad = {1, 1, 0, 2}, .transposed = true});
}

TEST_CASE("the Winograd kernel is right with any tile") {
    Random random(404);
    check_tiles(random, {ConvKernel::winograd, 3}, {2, 21, 11, 14}, square_conv(30, 3));
    check_tiles(random, {ConvKernel::winograd, 1}, {1, 256, 7, 6},
                {.out_channels = 16, .kernel = {3, 3}, .pad = {0, 2, 1, 0}, .transposed = true});
}

TEST_CASE("the depthwise kernel is right with columns of several rows") {
    Random random(405);
    check_tiles(random, {ConvKernel::depthwise, 1}, {2, 10, 165, 163}, square_conv(10, 3, 1, 10));
    check_tiles(random, {ConvKernel::depthwise, 1}, {1, 7, 403, 159},
                {.out_channels = 7, .kernel = {2, 5}, .stride = {1, 2}, .dilation = {2, 1}, .groups = 7});
}

TEST_CASE("the depthwise kernel for large windows is right on seeded shapes") {
    Random random(415);
    for (int i = 0; i < 6 * test::scale(); ++i) {
        const int channels = random.integer(1, 10);
        const auto pair = [&](int least, int most) {
            return glm::ivec2(random.integer(least, most), random.integer(least, most));
        };
        const ConvDesc desc{.out_channels = channels,
                            .kernel = pair(5, 9),
                            .stride = pair(1, 2),
                            .dilation = pair(1, 2),
                            .pad = {random.integer(0, 4), 3, 1, random.integer(0, 4)},
                            .groups = channels};
        check_tiles(random, {ConvKernel::depthwise, 1},
                    {1 + i % 2, channels, random.integer(17, 45), random.integer(17, 45)}, desc);
    }
    check_tiles(random, {ConvKernel::depthwise, 1}, {1, 5, 3, 2}, square_conv(5, 13, 1, 5));
    check_tiles(random, {ConvKernel::depthwise, 1}, {1, 7, 201, 187}, square_conv(7, 7, 1, 7));
}

TEST_CASE("a depthwise and a 1x1 convolution fuse in either order, with any tile") {
    Random random(406);
    for (const int stride : {1, 2}) {
        check_tiles(random, {ConvKernel::depthwise_pointwise, 2}, {2, 22, 13, 15}, square_conv(22, 3, stride, 22),
                    square_conv(27, 1));
        check_tiles(random, {ConvKernel::pointwise_depthwise, 2}, {2, 22, 13, 15}, square_conv(14, 1),
                    square_conv(14, 2 * stride + 1, stride, 14));
    }
}

TEST_CASE("each kernel is right with any tile in half precision") {
    Random random(413);
    const Sweep direct{ConvKernel::direct, 1, true};
    check_tiles(random, direct, {2, 27, 13, 11}, square_conv(27, 1));
    check_tiles(random, direct, {1, 13, 10, 19}, square_conv(22, 3));
    check_tiles(random, direct, {1, 3, 21, 18}, {.out_channels = 9, .kernel = {2, 3}, .stride = {1, 2}});
    check_tiles(random, direct, {1, 18, 9, 9},
                {.out_channels = 30, .kernel = {3, 2}, .dilation = {2, 3}, .pad = {1, 2, 0, 1}, .groups = 3});
    check_tiles(random, direct, {2, 10, 5, 6},
                {.out_channels = 7, .kernel = {4, 3}, .stride = {2, 3}, .pad = {1, 1, 0, 2}, .transposed = true});
    check_tiles(random, {ConvKernel::winograd, 2, true}, {2, 19, 11, 14}, square_conv(30, 3));
    check_tiles(random, {ConvKernel::depthwise_pointwise, 1, true}, {2, 18, 13, 15}, square_conv(18, 3, 2, 18),
                square_conv(27, 1));
    check_tiles(random, {ConvKernel::pointwise_depthwise, 1, true}, {2, 18, 13, 15}, square_conv(14, 1),
                square_conv(14, 3, 1, 14));
}

TEST_CASE("every tile on offer keeps to OpenGL 4.3's minimum limits") {
    Limits least = test::limits();
    least.shared_bytes = 32768;
    least.software = false;
    Random random(407);
    for (int i = 0; i < 200; ++i) {
        ConvCase conv = random_conv(random);
        conv.desc.bias = {};
        if (i % 2 == 1) conv.input_shape = {1, conv.input_shape.c, random.integer(20, 700), random.integer(20, 700)};
        INFO(describe(conv));
        const detail::ConvProblem problem{.last = detail::conv_geometry(conv.input_shape, conv.desc),
                                          .half = i % 3 == 0};
        const std::vector<ConvTile> tiles = detail::candidate_tiles(least, problem);
        CHECK(std::count(tiles.begin(), tiles.end(), detail::choose_tile(least, problem)) >= 1);
        CHECK(std::all_of(tiles.begin(), tiles.end(), [&](const ConvTile& tile) {
            return tile.threads() <= 1024 && detail::tile_shared_bytes(problem, tile) <= least.shared_bytes;
        }));
    }
}

TEST_CASE("a residual is added before or after the activation") {
    Random random(408);
    for (const Residual residual : {Residual::before_activation, Residual::after_activation}) {
        ConvDesc desc = square_conv(6, 3, 1, 6);
        desc.activation = {ActivationKind::silu};
        desc.residual = residual;
        check_layer(random, {random, {2, 6, 7, 9}, desc, Bias::position});
    }
}

TEST_CASE("the residual may be the output") {
    Random random(409);
    const ConvCase conv(random, {1, 5, 6, 7}, {.out_channels = 9, .residual = Residual::before_activation});
    const Array input = random_array(random, conv.input_shape), residual = random_array(random, conv.output_shape);
    Layer layer = layer_create_conv(conv.input_shape, conv.desc);
    Tensor output = to_tensor(residual);
    REQUIRE_OK(layer_forward(layer, to_tensor(input), output, &output));
    check_close(output, reference::conv(input, conv.desc, residual));
}

TEST_CASE("the kernel is not flipped, and its first tap reads the padding") {
    const std::vector<float> weights{1, 10, 100};
    Layer layer =
        layer_create_conv({1, 1, 1, 3}, {.out_channels = 1, .kernel = {3, 1}, .pad = {.left = 1}, .weights = weights});
    const Tensor input = tensor_create({1, 1, 1, 3}, std::vector<float>{1, 2, 3});
    CHECK(test::values_of(test::run_forward(layer, input)) == std::vector<float>{210, 321});
}

TEST_CASE("a dense layer takes its input in CHW order") {
    Random random(410);
    for (const TensorShape shape : {TensorShape{1, 512, 1, 1}, {5, 7, 3, 4}, {70, 1, 1, 9}}) {
        const int size = shape.c * shape.h * shape.w, outputs = 11;
        const std::vector<float> weights = random.floats(outputs * size), bias = random.floats(outputs);
        const Array input = random_array(random, shape);
        Array expected({shape.n, outputs, 1, 1});
        for (int i = 0; i < shape.n * outputs; ++i) {
            expected.values[i] = bias[i % outputs];
            for (int k = 0; k < size; ++k)
                expected.values[i] += weights[i % outputs * size + k] * input.values[i / outputs * size + k];
        }
        Layer layer = layer_create_dense(shape, {.out_features = outputs, .weights = weights, .bias = bias});
        check_close(test::run_forward(layer, to_tensor(input)), expected);
    }
}

TEST_CASE("a sum longer than llvmpipe's loops is split") {
    Random random(411);
    check_layer(random, {random, {1, 4, 300, 300}, {.out_channels = 2, .kernel = {300, 300}}});
    check_layer(random, {random, {1, 4096, 4, 1}, {.out_channels = 8}});
    check_layer(random, {random, {1, 16384, 1, 1}, {.out_channels = 3}});
    check_layer(random, {random, {1, 2, 92, 92}, {.out_channels = 2, .kernel = {90, 91}, .groups = 2}});
}

TEST_CASE("a layer of more than 65,535 groups is split") {
    Random random(412);
    const ConvCase conv(random, {1, 1, 1000, 1040}, {.out_channels = 1});
    const Array input = random_array(random, conv.input_shape);
    const Tensor source = to_tensor(input), output = test::unwritten_tensor(conv.output_shape);
    test::with_gpu([&](detail::Gpu& gpu) {
        detail::Step step =
            detail::prepare_conv(gpu, input.shape, conv.desc, {ConvTile{.kernel = ConvKernel::depthwise, .lanes = 8}});
        step.compile_stock(gpu);
        step.dispatch(gpu, {tensor_buffer(source), tensor_buffer(output)});
    });
    check_close(output, reference::conv(input, conv.desc));
}

TEST_CASE("work that could trip a watchdog goes in several dispatches") {
    test::with_gpu([&](detail::Gpu& gpu) {
        const detail::Buffer buffer = gpu.buffer(16);
        detail::Launch launch(gpu.limits(), "nn/layer_elements.comp", 2048, std::int64_t{1} << 24);
        launch.fix({{"LANES", 32}, {"PASS", 0}, {"BANDS", 1}})
            .vary({{"COUNT", 1}, {"PLANE", 1}, {"CHANNELS", 4}, {"ITEMS", 1}});
        launch.compile(gpu, detail::activation_defines({}));
        const std::uint64_t before = test::stats().dispatches;
        launch.dispatch(gpu, {buffer, buffer});
        CHECK(test::stats().dispatches - before == (gpu.limits().software ? 2048 : 4));
    });
}

TEST_CASE("a convolution holds only its weights, and its forward pass neither compiles nor allocates") {
    Random random(413);
    const ConvCase conv(random, {1, 32, 20, 20}, square_conv(32, 3));
    const Tensor input = tensor_create(conv.input_shape);
    Tensor output = tensor_create(conv.output_shape);
    const std::size_t bytes = test::stats().gpu_bytes;
    Layer layer = layer_create_conv(conv.input_shape, conv.desc);
    const ContextStats before = test::stats();
    REQUIRE_OK(layer_forward(layer, input, output));
    CHECK(layer_memory(layer).scratch_bytes == 0);
    CHECK(layer_memory(layer).weight_bytes <= 2 * sizeof(float) * conv.weights.size());
    CHECK(test::stats().gpu_bytes - bytes == layer_memory(layer).weight_bytes);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);
    CHECK(test::stats().waits == before.waits);
}

TEST_CASE("a convolution that has no meaning is refused with its shapes") {
    const std::vector<float> weights(8 * 3 * 3 * 3), five(5);
    const auto with = [&](void (*change)(ConvDesc&), TensorShape input = {1, 3, 8, 8}) {
        ConvDesc desc{.out_channels = 8, .kernel = {3, 3}, .weights = weights};
        change(desc);
        return layer_create_conv(input, desc);
    };
    const auto keep = [](ConvDesc&) {};
    CHECK_REFUSED(with(keep, {1, 4, 8, 8}), invalid_argument, "216 weights; the input [1, 4, 8, 8]");
    CHECK_REFUSED(with(keep, {1, 3, 2, 8}), invalid_argument, "would be empty: the input is [1, 3, 2, 8]");
    CHECK_REFUSED(with(keep, {0, 3, 8, 8}), invalid_argument, "[0, 3, 8, 8] has a size below 1");
    CHECK_REFUSED(with(keep, {1, 3, 40000, 40000}), limit_exceeded, "[1, 3, 40000, 40000] takes 25600000000 bytes");
    CHECK_REFUSED(with([](ConvDesc& d) { d.weights = {}; }), invalid_argument, "0 weights");
    CHECK_REFUSED(with([](ConvDesc& d) { d.groups = 2; }), invalid_argument, "2 groups do not divide");
    CHECK_REFUSED(with([](ConvDesc& d) { d.out_channels = 0; }), invalid_argument, "0 channels");
    CHECK_REFUSED(with([](ConvDesc& d) { d.stride.x = 0; }), invalid_argument, "stride");
    CHECK_REFUSED(with([](ConvDesc& d) { d.pad.top = -1; }), invalid_argument, "padding");
    CHECK_REFUSED(with([](ConvDesc& d) { d.dilation.y = INT32_MAX; }), limit_exceeded, "dilation");
    CHECK_REFUSED(with([](ConvDesc& d) { d.output_padding.x = 1; }), invalid_argument, "only a transposed");
    CHECK_REFUSED(with([](ConvDesc& d) { d.activation = {ActivationKind::clip, 6, 0}; }), invalid_argument, "bound");
    CHECK_REFUSED(
        layer_create_conv({1, 3, 8, 8}, {.out_channels = 8, .kernel = {3, 3}, .weights = weights, .bias = five}),
        invalid_argument, "the bias has 5 values; the output [1, 8, 6, 6]");
    CHECK_REFUSED(layer_create_dense({1, 1, 600, 600}, {.out_features = 1}), limit_exceeded, "the limit is 262144");
}

TEST_CASE("a forward pass with the wrong tensors is refused and changes nothing") {
    Random random(414);
    const ConvCase conv(random, {1, 4, 5, 5}, square_conv(4, 3));
    Layer layer = layer_create_conv(conv.input_shape, conv.desc), empty;
    const Array kept = random_array(random, conv.output_shape);
    Tensor output = to_tensor(kept), input = tensor_create(conv.input_shape), other = tensor_create({1, 3, 5, 5});
    CHECK_REFUSED(layer_forward(layer, other, output), invalid_argument,
                  "input is [1, 3, 5, 5]; it must be [1, 4, 5, 5]");
    CHECK_REFUSED(layer_forward(layer, input, other), invalid_argument, "the output is [1, 3, 5, 5]");
    CHECK_REFUSED(layer_forward(layer, output, output), invalid_argument, "also another tensor");
    CHECK_REFUSED(layer_forward(layer, input, output, &input), invalid_argument, "takes no residual");
    CHECK_REFUSED(layer_forward(layer, Tensor(), output), empty_object, "empty");
    CHECK_REFUSED(layer_forward(empty, input, output), empty_object, "empty");
    CHECK_REFUSED(layer_backward(layer, input, output), invalid_argument, "trainable");
    CHECK_REFUSED(layer_sgd_step(layer, 0.1f), invalid_argument, "not trainable");
    check_close(output, kept, 0);
    layer_destroy(layer);
    CHECK(layer_output_shape(layer) == TensorShape{0, 0, 0, 0});
}

TEST_CASE("convolutions have their sizes baked in on a GPU, and share programs on a software renderer") {
    const test::OwnContext own;
    const auto programs_for = [](int width) {
        const std::uint64_t before = test::stats().programs_built;
        const std::vector<float> weights(64, 1);
        REQUIRE_OK(layer_create_conv({1, 8, 16, width}, {.out_channels = 8, .weights = weights}));
        return test::stats().programs_built - before;
    };
    CHECK(programs_for(31) > 0);
    CHECK((programs_for(32) > 0) == !test::limits().software);
}
