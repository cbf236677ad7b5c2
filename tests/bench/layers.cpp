// Convolution with bias and ReLU, and pooling, through the public calls. peers/layers.py has the same rows.
#include "bench.h"
#include "gfx/nn/detail/kernels/conv_choice.h"
#include "gfx/nn/detail/kernels/steps.h"
#include "reference/layer_cases.h"

using namespace fn::gfx;
using namespace fn::gfx::detail;
using reference::Array;
using reference::ConvCase;
using reference::square_conv;

namespace {

struct ConvRow {
    const char* name;
    TensorShape input;
    ConvDesc desc;
};

struct PoolRow {
    const char* name;
    PoolDesc desc;
};

const std::vector<ConvRow> k_conv_rows{
    {"conv 3x3, 64 to 64, 56 px", {1, 64, 56, 56}, square_conv(64, 3)},
    {"conv 3x3, 64 to 64, 224 px", {1, 64, 224, 224}, square_conv(64, 3)},
    {"conv 3x3 stride 2, 3 to 32, 640 px", {1, 3, 640, 640}, square_conv(32, 3, 2)},
    {"conv 1x1, 128 to 128, 80 px", {1, 128, 80, 80}, square_conv(128, 1)},
    {"conv 3x3 depthwise, 128, 80 px", {1, 128, 80, 80}, square_conv(128, 3, 1, 128)},
};

// Layers of real networks.
const std::vector<ConvRow> k_model_rows{
    {"YuNet 1x1, 16 to 64, 80x64", {1, 16, 64, 80}, square_conv(64, 1)},
    {"YuNet 3x3 depthwise, 64, 80x64", {1, 64, 64, 80}, square_conv(64, 3, 1, 64)},
    {"UltraFace 1x1, 128 to 128, 20x15", {1, 128, 15, 20}, square_conv(128, 1)},
    {"UltraFace 3x3, 256 to 6, 5x4", {1, 256, 4, 5}, square_conv(6, 3)},
    {"FastestDet 3x3 stride 2, 3 to 24, 352x352", {1, 3, 352, 352}, square_conv(24, 3, 2)},
    {"FastestDet 1x1, 288 to 96, 22x22", {1, 288, 22, 22}, square_conv(96, 1)},
    {"YOLOX 1x1, 64 to 80, 52x52", {1, 64, 52, 52}, square_conv(80, 1)},
    {"YOLOX 3x3 depthwise stride 2, 32, 104x104", {1, 32, 104, 104}, square_conv(32, 3, 2, 32)},
    {"NanoTrack 5x5 depthwise, 240, 16x16", {1, 240, 16, 16}, square_conv(240, 5, 1, 240)},
    {"MNIST 5x5, 8 to 16, 14x14", {1, 8, 14, 14}, square_conv(16, 5)},
};

constexpr TensorShape k_pool_input{8, 64, 224, 224};
const std::vector<PoolRow> k_pool_rows{
    {"max pool 3x3 stride 2", {.kernel = {3, 3}, .stride = {2, 2}, .pad = {1, 1, 1, 1}}},
    {"average pool 2x2", {.kind = PoolKind::average}},
    {"global average pool", {.kind = PoolKind::global_average}},
};

Tensor checked_tensor(TensorShape shape, std::span<const float> values = {}) {
    Tensor tensor = tensor_create(shape, values);
    bench::check(tensor.status);
    return tensor;
}

void check_values(std::span<const float> actual, const Array& expected, const std::string& row) {
    const double error = reference::relative_error(actual, expected.values);
    bench::check(error <= 1e-5, text(row, ": the error is ", error));
}

// The reference is slow, so it works out only the first, a middle and the last output channel.
void check_conv(std::span<const float> actual, const ConvCase& conv, const Array& input, const std::string& row) {
    const TensorShape in = conv.input_shape, out = conv.output_shape;
    const TensorShape seen{1, in.c / conv.desc.groups, in.h, in.w};
    const std::size_t plane = value_count({1, 1, out.h, out.w}), each = conv.weights.size() / out.c;
    const std::vector<float> values = input.floats();
    for (const int channel : {0, out.c / 2 - 1, out.c - 1}) {
        ConvDesc desc = conv.desc;
        desc.out_channels = desc.groups = 1;
        desc.weights = desc.weights.subspan(channel * each, each);
        desc.bias = desc.bias.subspan(channel, 1);
        const std::size_t first = channel * conv.desc.groups / out.c * value_count(seen);
        const Array expected = reference::conv(Array(seen, std::span(values).subspan(first, value_count(seen))), desc);
        check_values(actual.subspan(channel * plane, plane), expected, row);
    }
}

double float_bytes(const TensorShape& a, const TensorShape& b) {
    return 4.0 * static_cast<double>(value_count(a) + value_count(b));
}

double conv_flops(const ConvCase& conv) {
    return 2.0 * static_cast<double>(conv.weights.size()) * conv.output_shape.h * conv.output_shape.w;
}

void time_naive(const ConvRow& row, const ConvCase& conv, const Array& input) {
    std::vector<Buffer> buffers;
    Kernel kernel;
    std::vector<float> result(value_count(conv.output_shape));
    bench::with_gpu([&](Gpu& gpu) {
        for (const std::vector<float>& floats : {input.floats(), conv.weights, conv.bias, result})
            buffers.push_back(gpu.buffer(floats.size() * sizeof(float), floats.data()));
        kernel = gpu.kernel("naive_conv.comp",
                            {{"IN_H", row.input.h},
                             {"IN_W", row.input.w},
                             {"OUT_CHANNELS", conv.output_shape.c},
                             {"OUT_H", conv.output_shape.h},
                             {"OUT_W", conv.output_shape.w},
                             {"KERNEL", row.desc.kernel.x},
                             {"STRIDE", row.desc.stride.x},
                             {"GROUPS", row.desc.groups},
                             {"GROUP_IN", row.input.c / row.desc.groups}},
                            bench_shader_files());
    });
    bench::time({.row = row.name, .who = "naive", .flops = conv_flops(conv)}, [&] {
        bench::with_gpu([&](Gpu& gpu) {
            gpu.use(kernel);
            for (int i = 0; i < 4; ++i) gpu.bind(i, buffers[i]);
            gpu.dispatch_linear(ceil_div(static_cast<std::int64_t>(result.size()), 256));
            gpu.barrier();
        });
    });
    bench::check(buffer_readback(buffers[3], result.data()));
    check_conv(result, conv, input, text("naive ", row.name));
}

void time_conv(const ConvRow& row, bool with_naive) {
    reference::Random random(1);
    ConvCase conv(random, row.input, row.desc);
    conv.desc.activation = {ActivationKind::relu};
    const Array input = random_array(random, row.input);
    const Tensor source = checked_tensor(row.input, input.floats());
    Tensor output = checked_tensor(conv.output_shape);
    Layer layer = layer_create_conv(row.input, conv.desc);
    bench::check(layer_forward(layer, source, output));
    check_conv(*tensor_read(output), conv, input, row.name);

    const ConvTile tile = choose_tile(bench::limits(), {conv_geometry(row.input, conv.desc)});
    bench::time(
        {.row = row.name,
         .flops = row.desc.groups == 1 ? conv_flops(conv) : 0,
         .bytes = float_bytes(row.input, conv.output_shape),
         .note = tile.kernel == ConvKernel::winograd ? "Winograd; the rate counts the direct method's work" : ""},
        [&] { layer_forward(layer, source, output); });
    if (with_naive) time_naive(row, conv, input);
}

void time_pool(const PoolRow& row, const Tensor& source, const Array& last_item) {
    Layer layer = layer_create_pool(k_pool_input, row.desc);
    Tensor output = checked_tensor(layer_output_shape(layer));
    bench::check(layer_forward(layer, source, output));
    const Array expected = reference::pool(last_item, row.desc).output;
    check_values(std::span<const float>(*tensor_read(output)).last(expected.values.size()), expected, row.name);
    bench::time({.row = row.name, .bytes = float_bytes(k_pool_input, tensor_shape(output))},
                [&] { layer_forward(layer, source, output); });
}

// The tests check the gradients; here they are only timed, all of a layer's together.
void time_backward(bench::Case what, Layer layer, TensorShape shape) {
    reference::Random random(2);
    bench::check(layer.status);
    const TensorShape out = layer_output_shape(layer);
    const Tensor input = checked_tensor(shape, random.floats(value_count(shape)));
    const Tensor output_gradient = checked_tensor(out, random.floats(value_count(out)));
    Tensor output = checked_tensor(out), gradient = checked_tensor(shape);
    bench::check(layer_forward(layer, input, output));
    what.row += ", backward";
    what.bytes = float_bytes(shape, out);
    bench::time(what,
                [&] { bench::check(layer_backward(layer, input, output_gradient, {.input_gradient = &gradient})); });
}

const bench::Group forward("layers", [] {
    for (const ConvRow& row : k_conv_rows) time_conv(row, true);
    const std::vector<float> values = reference::Random(3).floats(value_count(k_pool_input));
    const TensorShape item{1, k_pool_input.c, k_pool_input.h, k_pool_input.w};
    const Array last_item(item, std::span(values).last(value_count(item)));
    const Tensor source = checked_tensor(k_pool_input, values);
    for (const PoolRow& row : k_pool_rows) time_pool(row, source, last_item);
});

const bench::Group more("layers_more", [] {
    for (const ConvRow& row : k_model_rows) time_conv(row, false);
    reference::Random random(4);
    for (const ConvRow& row : k_conv_rows) {
        ConvCase conv(random, row.input, row.desc);
        conv.desc.activation = {ActivationKind::relu};
        conv.desc.trainable = true;
        time_backward({.row = row.name, .flops = row.desc.groups == 1 ? 2 * conv_flops(conv) : 0},
                      layer_create_conv(row.input, conv.desc), row.input);
    }
    for (PoolRow row : k_pool_rows) {
        row.desc.argmax = row.desc.kind == PoolKind::max;
        time_backward({.row = row.name}, layer_create_pool(k_pool_input, row.desc), k_pool_input);
    }
});

} // namespace
