#include "gfx/nn/detail/kernels/layer_geometry.h"

#include "gfx/nn/detail/kernels/launch.h"

#include <algorithm>
#include <numeric>

namespace fn::gfx::detail {

namespace {

// Shaders index a tensor's floats with an int.
constexpr std::size_t k_max_tensor_bytes = std::size_t{1} << 31;
constexpr std::int64_t k_max_side = 1 << 27;
// A window of this many taps unrolls into a program of fair size.
constexpr int k_max_unrolled_taps = 256;

void require_sizes(const TensorShape& shape, std::string_view what) {
    require(std::min({shape.n, shape.c, shape.h, shape.w}) >= 1, what, " ", describe(shape), " has a size below 1");
}

void require_pair(glm::ivec2 pair, int least, std::string_view what) {
    for (const int axis : {0, 1}) require_range(pair[axis], least, k_max_window_size, what);
}

// What a convolution and a pool have in common, with the pads after the input beside it.
struct PaddedWindow {
    Window window;
    glm::ivec2 end_pad;

    PaddedWindow(const Window& from, const Padding& pad, int least_pad) : window(from), end_pad(pad.right, pad.bottom) {
        window.pad = {pad.left, pad.top};
        require_sizes(window.input, "the input");
        require_at_most(std::max(window.input.h, window.input.w), k_max_side, "the input's longer side");
        require_pair(window.kernel, 1, "the kernel's size");
        require_pair(window.stride, 1, "the stride");
        require_pair(window.dilation, 1, "the dilation");
        require_pair(window.pad, least_pad, "the padding");
        require_pair(end_pad, least_pad, "the padding");
        for (const int axis : {0, 1})
            require_at_most(std::int64_t{window.kernel[axis] - 1} * window.dilation[axis] + 1, k_max_side,
                            "the dilated kernel's size");
    }

    [[nodiscard]] std::int64_t input_side(int axis) const { return axis == 0 ? window.input.w : window.input.h; }

    [[nodiscard]] std::int64_t positions(int axis, bool ceil_mode) const {
        const int stride = window.stride[axis];
        const std::int64_t padded = input_side(axis) + window.pad[axis];
        const std::int64_t room = padded + end_pad[axis] - window.extent()[axis] + (ceil_mode ? stride - 1 : 0);
        if (room < 0) return 0;
        return room / stride + (ceil_mode && room / stride * stride >= padded ? 0 : 1);
    }

    [[nodiscard]] std::int64_t transposed_side(int axis) const {
        return (input_side(axis) - 1) * window.stride[axis] + window.extent()[axis] - window.pad[axis] - end_pad[axis];
    }

    void set_output(int channels, std::int64_t width, std::int64_t height) {
        require(width >= 1 && height >= 1, "the output would be empty: the input is ", describe(window.input),
                ", the kernel ", window.kernel, " with dilation ", window.dilation, ", and the padding ", window.pad,
                " before and ", end_pad, " after");
        require_at_most(std::max(width, height), k_max_side, "the output's longer side");
        window.output = {window.input.n, channels, static_cast<int>(height), static_cast<int>(width)};
    }
};

void turn_into_ordinary(ConvGeometry& conv) {
    conv.up = conv.stride;
    conv.stride = {1, 1};
    for (const int axis : {0, 1}) {
        const int before = conv.extent()[axis] - 1 - conv.pad[axis];
        conv.pad[axis] = before > 0 ? ceil_div(before, conv.up[axis]) : before / conv.up[axis];
        conv.shift[axis] = conv.pad[axis] * conv.up[axis] - before;
    }
}

void require_short_sums(std::int64_t taps, int channels) {
    require_at_most(taps * slices_of(channels), k_max_conv_steps,
                    "the kernel's taps times a quarter of a group's channels");
}

double float_count(const TensorShape& shape, int channels) {
    return static_cast<double>(shape.n) * channels * shape.h * shape.w;
}

} // namespace

std::string describe(const TensorShape& shape) {
    return text("[", shape.n, ", ", shape.c, ", ", shape.h, ", ", shape.w, "]");
}

void require_tensor_fits(const Limits& limits, const TensorShape& shape, std::string_view what) {
    require_sizes(shape, what);
    const double bytes = 16 * float_count(shape, slices_of(shape.c));
    const std::size_t limit = std::min(limits.storage_block_bytes, k_max_tensor_bytes);
    if (bytes > static_cast<double>(limit)) {
        refuse(StatusCode::limit_exceeded, what, " ", describe(shape), " takes ",
               bytes < 1e18 ? text(static_cast<std::int64_t>(bytes)) : text(bytes),
               " bytes; the limit on this device is ", limit);
    }
}

std::size_t value_count(const TensorShape& shape) {
    return static_cast<std::size_t>(float_count(shape, shape.c));
}

int vec4_count(const TensorShape& shape) {
    return shape.n * slices_of(shape.c) * shape.h * shape.w;
}

std::size_t tensor_bytes(const TensorShape& shape) {
    return std::size_t{16} * vec4_count(shape);
}

glm::ivec2 ConvGeometry::period() const {
    return {up.x / std::gcd(up.x, dilation.x), up.y / std::gcd(up.y, dilation.y)};
}

bool ConvGeometry::depthwise() const {
    return groups == input.c && groups == output.c && !spread() && taps() <= k_max_window_taps;
}

bool ConvGeometry::pointwise() const {
    return groups == 1 && taps() == 1 && stride == glm::ivec2(1) && !spread() && pad == glm::ivec2(0) &&
           input.h == output.h && input.w == output.w;
}

TensorShape ConvGeometry::weight_shape() const {
    if (transposed) return {input.c, group_outputs(), kernel.y, kernel.x};
    return {output.c, group_inputs(), kernel.y, kernel.x};
}

TensorShape ConvGeometry::bias_shape() const {
    return position_bias ? TensorShape{1, output.c, output.h, output.w} : TensorShape{1, output.c, 1, 1};
}

int ConvGeometry::span(int block_slices) const {
    if (groups == 1) return slices_of(input.c);
    int most = 0;
    for (int first = 0; first < output.c; first += 4 * block_slices) {
        const int last = std::min(first + 4 * block_slices, output.c) - 1;
        const int end = slices_of((last / group_outputs() + 1) * group_inputs());
        most = std::max(most, end - first / group_outputs() * group_inputs() / 4);
    }
    return most;
}

ConvGeometry conv_geometry(const TensorShape& input, const ConvDesc& desc) {
    PaddedWindow padded({input, {}, desc.kernel, desc.stride, desc.dilation}, desc.pad,
                        desc.transposed ? -k_max_window_size : 0);
    require(desc.out_channels >= 1, "the output has ", desc.out_channels, " channels; it needs at least 1");
    require(desc.groups >= 1 && input.c % desc.groups == 0 && desc.out_channels % desc.groups == 0, desc.groups,
            " groups do not divide both the channels of the input ", describe(input), " and the ", desc.out_channels,
            " output channels");
    require_pair(desc.output_padding, 0, "the output padding");
    require(desc.transposed || desc.output_padding == glm::ivec2(0),
            "only a transposed convolution has output padding; it is ", desc.output_padding);
    require_short_sums(std::int64_t{desc.kernel.x} * desc.kernel.y, input.c / desc.groups);
    if (desc.transposed) {
        padded.set_output(desc.out_channels, padded.transposed_side(0) + desc.output_padding.x,
                          padded.transposed_side(1) + desc.output_padding.y);
    } else {
        padded.set_output(desc.out_channels, padded.positions(0, false), padded.positions(1, false));
    }

    ConvGeometry conv{padded.window, desc.groups, desc.transposed};
    if (desc.transposed) turn_into_ordinary(conv);
    conv.position_bias = !desc.bias.empty() && std::cmp_not_equal(desc.bias.size(), desc.out_channels);
    require(!conv.position_bias ||
                static_cast<double>(desc.bias.size()) == float_count(conv.bias_shape(), desc.out_channels),
            "the bias has ", desc.bias.size(), " values; the output ", describe(conv.output),
            " takes none, one a channel, or one for each position of an item");
    return conv;
}

ConvGeometry adjoint_of(const ConvGeometry& conv) {
    ConvGeometry adjoint{
        {conv.output, conv.input, conv.kernel, conv.stride, conv.dilation, conv.pad}, conv.groups, !conv.transposed};
    if (adjoint.transposed) {
        turn_into_ordinary(adjoint);
    } else {
        adjoint.stride = conv.up;
        adjoint.pad = conv.extent() - 1 - (conv.pad * conv.up - conv.shift);
    }
    require_short_sums(adjoint.taps(), adjoint.group_inputs());
    return adjoint;
}

Window pool_window(const TensorShape& input, const PoolDesc& desc) {
    require(desc.kind <= PoolKind::global_average, static_cast<int>(desc.kind), " is not a PoolKind");
    if (desc.kind == PoolKind::global_max || desc.kind == PoolKind::global_average) {
        require_sizes(input, "the input");
        return {input, {input.n, input.c, 1, 1}, {input.w, input.h}};
    }
    const glm::ivec2 stride(desc.stride.x == 0 ? desc.kernel.x : desc.stride.x,
                            desc.stride.y == 0 ? desc.kernel.y : desc.stride.y);
    PaddedWindow padded({input, {}, desc.kernel, stride, desc.dilation}, desc.pad, 0);
    const glm::ivec2 extent = padded.window.extent();
    require(std::max(desc.pad.left, desc.pad.right) < extent.x && std::max(desc.pad.top, desc.pad.bottom) < extent.y,
            "a window of ", extent, " would lie wholly in the padding of ", padded.window.pad, " before and ",
            padded.end_pad, " after");
    require_at_most(std::int64_t{desc.kernel.x} * desc.kernel.y, k_max_window_taps, "the number of the window's taps");
    padded.set_output(input.c, padded.positions(0, desc.ceil_mode), padded.positions(1, desc.ceil_mode));
    return padded.window;
}

ConvDesc dense_as_conv(const TensorShape& input, const DenseDesc& desc) {
    return {.out_channels = desc.out_features,
            .kernel = {input.w, input.h},
            .weights = desc.weights,
            .bias = desc.bias,
            .activation = desc.activation,
            .trainable = desc.trainable};
}

void add_shapes(Launch& launch, const TensorShape& input, const TensorShape& output) {
    launch.size({{"BATCH", input.n}, {"IN_SLICES", slices_of(input.c)}, {"IN_H", input.h}, {"IN_W", input.w}});
    launch.size(
        {{"OUT_CHANNELS", output.c}, {"OUT_SLICES", slices_of(output.c)}, {"OUT_H", output.h}, {"OUT_W", output.w}});
}

std::int64_t column_count(int batch, glm::ivec2 grid, int rows) {
    return std::int64_t{batch} * grid.x * ceil_div(grid.y, rows);
}

void add_columns(Launch& launch, const Window& window, glm::ivec2 grid, int rows, bool always_leaves) {
    const auto leaves = [&](int axis, std::int64_t positions, int side) {
        const std::int64_t end = (positions - 1) * window.stride[axis] - window.pad[axis] + window.extent()[axis];
        return static_cast<int>(always_leaves || window.pad[axis] > 0 || end > side);
    };
    launch.fix({{"COLUMN_ROWS", rows}});
    launch.size({{"GRID_W", grid.x},
                 {"GRID_H", grid.y},
                 {"COLUMNS", static_cast<int>(column_count(window.input.n, grid, rows))},
                 {"LEAVES_X", leaves(0, grid.x, window.input.w)},
                 {"LEAVES_Y", leaves(1, round_up(grid.y, rows), window.input.h)}});
}

void add_window(Launch& launch, const Window& window, bool fixed) {
    const Launch::Sizes kernel = {{"KERNEL_W", window.kernel.x}, {"KERNEL_H", window.kernel.y}};
    const Launch::Sizes steps = {{"STRIDE_X", window.stride.x},
                                 {"STRIDE_Y", window.stride.y},
                                 {"DILATION_X", window.dilation.x},
                                 {"DILATION_Y", window.dilation.y}};
    launch.size({{"PAD_X", window.pad.x}, {"PAD_Y", window.pad.y}});
    if (fixed) {
        for (const auto& sizes : {kernel, steps})
            for (const auto& [name, value] : sizes) launch.fix({{name, value}});
    } else if (window.taps() > k_max_unrolled_taps) {
        launch.vary(kernel).size(steps);
    } else {
        launch.size(kernel).size(steps);
    }
}

} // namespace fn::gfx::detail
