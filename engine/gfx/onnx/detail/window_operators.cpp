// Convolution, pooling and LRN. With one or two spatial axes and constant weights they become nn's layers. Every
// other form is a reduction over a sliding-window view: general, and slower.
#include "gfx/onnx/detail/operator.h"

#include "gfx/nn/detail/kernels/layer_geometry.h"

#include <algorithm>
#include <limits>

namespace fn::gfx::detail {
namespace {

/// How a window slides along one axis.
struct Slide {
    std::int64_t input = 1;
    std::int64_t kernel = 1;
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::int64_t before = 0;
    std::int64_t after = 0;
    std::int64_t output = 1;

    std::int64_t extent() const { return (kernel - 1) * dilation + 1; }
    /// How far the windows reach from the start of the padding.
    std::int64_t reach() const { return (output - 1) * stride + extent(); }
};
using Slides = std::vector<Slide>;

Shape bounded_list(const OnnxNode& node, const char* attribute, const Shape& fallback, std::int64_t lowest) {
    Shape values = node.integers(attribute, fallback);
    require(values.size() == fallback.size(), attribute, " has ", values.size(), " values, not ", fallback.size());
    for (const std::int64_t value : values)
        require(value >= lowest && value <= k_max_table, attribute, " holds ", value, ", outside the limits of ",
                lowest, " to ", k_max_table);
    return values;
}

std::string_view auto_pad(const OnnxNode& node) {
    return node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

void share_padding(Slide& slide, std::int64_t total, bool more_after) {
    const std::int64_t smaller = total >> 1;
    slide.before = more_after ? smaller : total - smaller;
    slide.after = total - slide.before;
}

/// Everything but the output's size and automatic padding.
Slides read_slides(const OnnxNode& node, const Shape& default_kernel) {
    const Shape input = node.input(0, 3).shape();
    const std::size_t axes = input.size() - 2;
    require(default_kernel.size() == axes, "a kernel of ", default_kernel.size(), " axes does not fit ",
            describe(input));
    require(product(input) > 0, "the input ", describe(input), " is empty");
    const Shape kernel = bounded_list(node, "kernel_shape", default_kernel, 1);
    require(kernel == default_kernel, "kernel_shape ", describe(kernel), " is not the weights' ",
            describe(default_kernel));
    checked_elements(kernel);
    const Shape strides = bounded_list(node, "strides", Shape(axes, 1), 1);
    const Shape dilations = bounded_list(node, "dilations", Shape(axes, 1), 1);
    const Shape pads = bounded_list(node, "pads", Shape(2 * axes, 0), 0);
    require(auto_pad(node) == "NOTSET" || pads == Shape(2 * axes, 0), "it has both auto_pad and pads");
    Slides slides;
    for (std::size_t i = 0; i < axes; ++i)
        slides.push_back({input[2 + i], kernel[i], strides[i], dilations[i], pads[i], pads[axes + i]});
    return slides;
}

bool rounds_up(const OnnxNode& node) {
    return node.integer("ceil_mode", 0) != 0 && auto_pad(node) == "NOTSET";
}

Slides forward_slides(const OnnxNode& node, const Shape& kernel) {
    Slides slides = read_slides(node, kernel);
    for (Slide& s : slides) {
        if (auto_pad(node).starts_with("SAME")) {
            s.output = (s.input + s.stride - 1) / s.stride;
            share_padding(s, std::max<std::int64_t>(s.reach() - s.input, 0), auto_pad(node) == "SAME_UPPER");
        }
        const std::int64_t room = s.before + s.input + s.after - s.extent() + (rounds_up(node) ? s.stride - 1 : 0);
        require(room >= 0, "a window of ", s.extent(), " does not fit an axis of size ", s.input);
        s.output = room / s.stride + 1;
        if (rounds_up(node) && (s.output - 1) * s.stride >= s.before + s.input) --s.output;
        check_table_size(s.reach());
    }
    return slides;
}

Slides transposed_slides(const OnnxNode& node, const Shape& kernel) {
    Slides slides = read_slides(node, kernel);
    const Shape extra = bounded_list(node, "output_padding", Shape(slides.size(), 0), 0);
    const bool with_batch = node.integers("output_shape").size() == slides.size() + 2;
    const Shape wanted = bounded_list(node, "output_shape", Shape(slides.size() + (with_batch ? 2 : 0), 1), 1);
    for (std::size_t i = 0; i < slides.size(); ++i) {
        Slide& s = slides[i];
        const std::int64_t full = (s.input - 1) * s.stride + s.extent() + extra[i];
        const bool upper = auto_pad(node) == "SAME_UPPER";
        if (node.has("output_shape")) {
            s.output = wanted[wanted.size() - slides.size() + i];
            share_padding(s, std::max<std::int64_t>(full - s.output, 0), upper);
        } else {
            if (auto_pad(node).starts_with("SAME"))
                share_padding(s, std::max<std::int64_t>(full - s.input * s.stride, 0), upper);
            s.output = full - s.before - s.after;
        }
        require(s.output >= 1, "the pads ", s.before, " and ", s.after, " leave no output");
        check_table_size(std::max(full, s.output + s.extent()));
        s.after = full - extra[i] - s.before - s.output; // Below zero where the output is extended.
    }
    return slides;
}

Shape output_shape(std::int64_t batch, std::int64_t channels, const Slides& slides) {
    Shape shape = {batch, channels};
    for (const Slide& s : slides) shape.push_back(s.output);
    checked_elements(shape);
    return shape;
}

/// Whether the layers' kernels take this geometry.
bool suits_layers(const Slides& slides) {
    const auto ordinary = [](const Slide& s) {
        return std::max({s.extent(), s.stride, s.dilation, s.before, std::abs(s.after)}) <= 256;
    };
    return slides.size() <= 2 && std::all_of(slides.begin(), slides.end(), ordinary);
}

/// Runs a ConvOp or a PoolOp. One spatial axis is taken as the width.
template <class LayerOp>
Term run_layer(LayerOp op, Term x, std::int64_t channels, const Slides& slides) {
    const Slide rows = slides.size() == 2 ? slides[0] : Slide{};
    const Slide columns = slides.back();
    op.desc.kernel = glm::ivec2(columns.kernel, rows.kernel);
    op.desc.stride = glm::ivec2(columns.stride, rows.stride);
    op.desc.dilation = glm::ivec2(columns.dilation, rows.dilation);
    op.desc.pad = {static_cast<int>(rows.before), static_cast<int>(columns.before), static_cast<int>(rows.after),
                   static_cast<int>(columns.after)};
    const std::int64_t batch = x.shape()[0];
    const Term image = x.reshape({batch, x.shape()[1], rows.input, columns.input});
    const ValueId result = x.graph->layer(std::move(op), image.id, output_shape(batch, channels, {rows, columns}));
    return x.with(result).reshape(output_shape(batch, channels, slides));
}

/// Along `axis`, puts element i at before + i * spacing among `size` positions, and `fill` elsewhere.
Term spread(Term x, int axis, std::int64_t size, std::int64_t before, std::int64_t spacing, float fill) {
    check_table_size(size);
    const std::int64_t count = x.shape()[axis];
    std::vector<int> indices(size, -1);
    for (std::int64_t at = std::max<std::int64_t>(before, 0); at < size; ++at)
        if ((at - before) % spacing == 0 && (at - before) / spacing < count)
            indices[at] = static_cast<int>((at - before) / spacing);
    return x.with(x.graph->lookup(x.id, axis, std::move(indices), fill));
}

/// [N, C, inputs...] as [N, C, outputs..., taps...].
Term slide_over(Term x, const Slides& slides, float fill) {
    for (int i = 0; i < std::ssize(slides); ++i)
        x = spread(x, 2 + i, std::max(slides[i].reach(), slides[i].input), slides[i].before, 1, fill);
    Shape shape = output_shape(x.shape()[0], x.shape()[1], slides);
    Shape strides = dense_strides(x.shape());
    for (std::size_t i = 0; i < slides.size(); ++i) {
        shape.push_back(slides[i].kernel);
        strides.push_back(strides[2 + i] * slides[i].dilation);
        strides[2 + i] *= slides[i].stride;
    }
    return x.with(x.graph->windows(x.id, shape, strides));
}

/// `weights` is [groups, outputs of a group, inputs of a group, taps...].
Term convolve_windows(Term x, Term weights, const Slides& slides) {
    const Shape w = weights.shape();
    const Shape result = output_shape(x.shape()[0], w[0] * w[1], slides);
    const std::int64_t taps = product(w, 3);
    const Term windows = slide_over(x, slides, 0).reshape({result[0], w[0], 1, w[2], product(result, 2), taps});
    return (windows * weights.reshape({1, w[0], w[1], w[2], 1, taps})).reduce(Function::add, {3, 5}).reshape(result);
}

/// A transposed convolution is a plain one, with the kernel reversed, over the input with zeros between its elements.
Term convolve_spread(Term x, Term weights, Slides slides) {
    std::vector<int> order = axis_range(0, weights.rank());
    std::swap(order[1], order[2]);
    weights = weights.transpose(order);
    for (int i = 0; i < std::ssize(slides); ++i) {
        Slide& s = slides[i];
        const std::int64_t size = s.output + s.extent() - 1;
        x = spread(x, 2 + i, size, s.extent() - 1 - s.before, s.stride, 0);
        weights = weights.with(x.graph->slice(weights.id, 3 + i, s.kernel - 1, s.kernel, -1));
        s = {.input = size, .kernel = s.kernel, .dilation = s.dilation, .output = s.output};
    }
    return convolve_windows(x, weights, slides);
}

template <bool transposed>
Term convolution(OnnxNode& node) {
    const Term x = node.input(0, 3);
    const Term weights = node.input(1, 3);
    const Shape w = weights.shape();
    const std::int64_t groups = node.integer("group", 1);
    require(product(w) > 0 && groups >= 1 && w[0] % groups == 0 && x.shape()[1] == (transposed ? w[0] : w[1] * groups),
            "the weights ", describe(w), " in ", groups, " groups do not fit the input ", describe(x.shape()));
    const std::int64_t channels = transposed ? w[1] * groups : w[0];
    const Shape kernel(w.begin() + 2, w.end());
    const Slides slides = transposed ? transposed_slides(node, kernel) : forward_slides(node, kernel);
    const Shape bias_shape = along_axis(x.rank(), 1, channels);
    const Term bias =
        node.has_input(2) ? node.input(2).reshape(bias_shape) : x.with(node.graph.expand(x.number(0).id, bias_shape));

    const auto weight_values = node.graph.values(weights.id);
    const auto bias_values = node.graph.values(bias.id);
    if (weight_values && bias_values && is_float(weights.type()) && is_float(bias.type()) && suits_layers(slides)) {
        node.graph.charge(channels);
        const ConvDesc desc{
            .out_channels = static_cast<int>(channels), .groups = static_cast<int>(groups), .transposed = transposed};
        return run_layer(ConvOp{desc, weight_values, bias_values->floats}, x, channels, slides);
    }
    Shape grouped = w;
    grouped[0] /= groups;
    grouped.insert(grouped.begin(), groups);
    const Term filters = weights.reshape(grouped);
    return (transposed ? convolve_spread(x, filters, slides) : convolve_windows(x, filters, slides)) + bias;
}

/// For each window along an axis, how many of its taps count towards an average.
std::vector<double> counted_taps(const Slide& s, bool count_padding) {
    const std::int64_t low = count_padding ? 0 : s.before;
    const std::int64_t high = s.before + s.input + (count_padding ? s.after : 0);
    std::vector<double> counts;
    for (std::int64_t i = 0; i < s.output; ++i) {
        const auto taps_below = [&](std::int64_t position) {
            return std::clamp<std::int64_t>((position - i * s.stride + s.dilation - 1) / s.dilation, 0, s.kernel);
        };
        counts.push_back(static_cast<double>(taps_below(high) - taps_below(low)));
    }
    return counts;
}

template <PoolKind kind>
Term pool(OnnxNode& node) {
    const Term x = node.input(0, 3);
    const Slides slides = forward_slides(node, node.integers("kernel_shape"));
    const bool count_padding = node.integer("count_include_pad", 0) != 0;
    const auto never_all_padding = [](const Slide& s) { return std::max(s.before, s.after) < s.kernel; };
    const auto unpadded = [](const Slide& s) { return s.before == 0 && s.reach() <= s.input; };
    // As a formula, a 2x2 pool can be computed inside the convolution that reads it.
    const bool tiny = product(node.integers("kernel_shape")) <= k_unrolled_reduction &&
                      std::all_of(slides.begin(), slides.end(), unpadded);
    const auto whole = [](const Slide& s) {
        return s.kernel == s.input && s.reach() == s.input && s.before + s.after == 0;
    };
    if (!tiny && std::ranges::all_of(slides, whole)) {
        const PoolKind global = kind == PoolKind::max ? PoolKind::global_max : PoolKind::global_average;
        if (const auto pooled = as_global_pool(x, global, axis_range(2, x.rank()))) return *pooled;
    }
    if (!tiny && suits_layers(slides) && product(node.integers("kernel_shape")) <= k_max_window_taps &&
        std::all_of(slides.begin(), slides.end(), never_all_padding)) {
        const PoolDesc desc{.kind = kind, .ceil_mode = rounds_up(node), .count_include_pad = count_padding};
        return run_layer(PoolOp{desc}, x, x.shape()[1], slides);
    }
    const bool is_max = kind == PoolKind::max;
    const Term windows = slide_over(x, slides, is_max ? -std::numeric_limits<float>::infinity() : 0);
    Term result = windows.reduce(is_max ? Function::max : Function::add, axis_range(x.rank(), windows.rank()))
                      .reshape(output_shape(x.shape()[0], x.shape()[1], slides));
    if (is_max) return result;
    if (tiny) return result / static_cast<double>(product(windows.shape(), x.rank()));
    for (int i = 0; i < std::ssize(slides); ++i)
        result = result /
                 node.constant(along_axis(x.rank(), 2 + i, slides[i].output), counted_taps(slides[i], count_padding));
    return result;
}

Term local_response_normalization(OnnxNode& node) {
    const Term x = node.input(0, 2);
    const Shape shape = x.shape();
    const std::int64_t size = bounded_list(node, "size", {0}, 1)[0];
    require(product(shape) > 0, "the input ", describe(shape), " is empty");
    const Slide across{.input = shape[1], .kernel = size, .before = (size - 1) / 2, .output = shape[1]};
    const Slide along{.input = product(shape, 2), .output = product(shape, 2)};
    const Term squares = (x * x).reshape({shape[0], 1, across.input, along.input});
    const Term sums = slide_over(squares, {across, along}, 0).reduce(Function::add, {4}).reshape(shape);
    const Term base = sums * (node.number("alpha", 1e-4) / static_cast<double>(size)) + node.number("bias", 1);
    return x / base.apply(Function::pow, node.number("beta", 0.75));
}

constexpr Operator k_window_operators[] = {
    {"AveragePool", 1, "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
     pool<PoolKind::average>},
    {"Conv", 3, "auto_pad dilations group kernel_shape pads strides", convolution<false>},
    {"ConvTranspose", 3, "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
     convolution<true>},
    {"LRN", 1, "alpha beta bias size", local_response_normalization},
    {"MaxPool", 1, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", pool<PoolKind::max>},
};

} // namespace

std::span<const Operator> window_operators() {
    return k_window_operators;
}

} // namespace fn::gfx::detail
