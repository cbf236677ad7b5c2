// Resize and Upsample, one axis at a time: the positions and weights of the taps are worked out here, and the GPU
// looks them up and sums them.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fn::gfx::detail {
namespace {

/// Coordinates are floats, as in the model, so that a position half-way between two elements stays exactly there.
struct ResizedAxis {
    int axis = 0;
    std::int64_t input = 0;
    std::int64_t output = 0;
    float scale = 1;
    float crop_start = 0;
    float crop_end = 1;
};

struct ResizeFilter {
    std::string_view mode;
    std::string_view coordinates;
    std::string_view rounding;
    double cubic_a;
    bool antialias;
    bool exclude_outside;
};

ResizeFilter read_filter(const OnnxNode& node, bool legacy) {
    const std::string_view coordinates =
        node.choice("coordinate_transformation_mode",
                    {legacy ? "asymmetric" : "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                     "align_corners", "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
    const std::string_view rounding = node.choice(
        "nearest_mode", {legacy ? "towards_larger" : "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    return {node.choice("mode", {"nearest", "linear", "bilinear", "cubic"}),
            coordinates,
            rounding,
            node.number("cubic_coeff_a", -0.75),
            node.integer("antialias", 0) != 0,
            node.integer("exclude_outside", 0) != 0};
}

std::int64_t checked_size(float size) {
    require(size >= 1 && size <= k_max_table, "an output size of ", size, " is outside the limits of 1 to ",
            k_max_table);
    return static_cast<std::int64_t>(size);
}

void fit_sizes(const OnnxNode& node, const Shape& sizes, std::vector<ResizedAxis>& axes) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i].output = checked_size(static_cast<float>(sizes[i]));
        axes[i].scale = static_cast<float>(sizes[i]) / static_cast<float>(axes[i].input);
    }
    const std::string_view policy = node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
    if (policy == "stretch") return;
    const auto [low, high] =
        std::minmax_element(axes.begin(), axes.end(), [](const auto& a, const auto& b) { return a.scale < b.scale; });
    const float scale = policy == "not_larger" ? low->scale : high->scale;
    for (ResizedAxis& axis : axes) {
        axis.scale = scale;
        axis.output = checked_size(std::round(scale * static_cast<float>(axis.input)));
    }
}

std::vector<ResizedAxis> read_axes(const OnnxNode& node, bool legacy, bool crops) {
    const Term x = node.input(0, 1);
    require(product(x.shape()) > 0, "the input ", describe(x.shape()), " is empty");
    std::vector<ResizedAxis> axes;
    for (const int axis : node.has("axes") ? checked_axes(node.integers("axes"), x.rank()) : axis_range(0, x.rank()))
        axes.push_back({.axis = axis, .input = x.shape()[axis]});

    const std::vector<double> scales = node.has("scales") ? node.numbers("scales") : node.known_numbers(legacy ? 1 : 2);
    const Shape sizes = node.known_integers(3);
    require(scales.empty() != sizes.empty() && scales.size() + sizes.size() == axes.size(), "it needs either ",
            axes.size(), " scales or as many sizes, and has ", scales.size(), " and ", sizes.size());
    if (!sizes.empty()) fit_sizes(node, sizes, axes);
    for (std::size_t i = 0; i < scales.size(); ++i) {
        axes[i].scale = static_cast<float>(scales[i]);
        axes[i].output = checked_size(axes[i].scale * static_cast<float>(axes[i].input));
    }
    if (!crops) return axes;
    const std::vector<double> roi = node.known_numbers(1);
    require(roi.size() == 2 * axes.size(), "roi has ", roi.size(), " values, not ", 2 * axes.size());
    for (const double edge : roi) require(std::abs(edge) <= 1e6, "roi holds ", edge, ", past the limit of 1e6");
    for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i].crop_start = static_cast<float>(roi[i]);
        axes[i].crop_end = static_cast<float>(roi[axes.size() + i]);
    }
    return axes;
}

/// Where output element `index` lies among the input's.
float source_position(const ResizedAxis& a, std::string_view coordinates, std::int64_t index) {
    const auto x = static_cast<float>(index);
    const auto input = static_cast<float>(a.input);
    const auto output = static_cast<float>(a.output);
    const float centred = (x + 0.5f) / a.scale - 0.5f;
    if (coordinates == "half_pixel") return centred;
    if (coordinates == "half_pixel_symmetric") {
        const float offset = input / 2 * (1 - output / (a.scale * input));
        return static_cast<float>(offset + (x + 0.5) / a.scale - 0.5);
    }
    if (coordinates == "pytorch_half_pixel") return a.output > 1 ? centred : 0;
    if (coordinates == "align_corners") return a.output > 1 ? x * (input - 1) / (output - 1) : 0;
    if (coordinates == "asymmetric") return x / a.scale;
    if (coordinates == "tf_half_pixel_for_nn") return (x + 0.5f) / a.scale;
    if (a.output == 1) return (a.crop_start + a.crop_end) / 2 * (input - 1);
    return a.crop_start * (input - 1) + x * (a.crop_end - a.crop_start) * (input - 1) / (output - 1);
}

int clamped_index(const ResizedAxis& a, double position) {
    return static_cast<int>(std::clamp(position, 0.0, static_cast<double>(a.input - 1)));
}

Term resize_nearest(Term x, const ResizedAxis& a, const ResizeFilter& filter) {
    const auto rounded = [&](double position) {
        constexpr double tie = 1e-6; // As near to half-way as ONNX Runtime takes for a tie that rounding has moved.
        if (filter.rounding == "round_prefer_floor") return std::ceil(position - 0.5 - tie);
        if (filter.rounding == "round_prefer_ceil") return std::floor(position + 0.5 + tie);
        const bool up = filter.rounding == "ceil" || (filter.rounding == "towards_larger" && a.scale < 1);
        return up ? std::ceil(position) : std::floor(position);
    };
    std::vector<int> indices;
    indices.reserve(a.output);
    for (std::int64_t i = 0; i < a.output; ++i)
        indices.push_back(clamped_index(a, rounded(source_position(a, filter.coordinates, i))));
    return x.with(x.graph->lookup(x.id, a.axis, std::move(indices)));
}

/// A triangle, or Keys' cubic.
double tap_weight(const ResizeFilter& filter, double distance) {
    const double d = std::abs(distance);
    const double a = filter.cubic_a;
    if (filter.mode != "cubic") return std::max(1 - d, 0.0);
    if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

Term resize_weighted(const OnnxNode& node, Term x, const ResizedAxis& a, const ResizeFilter& filter) {
    const double shrink = filter.antialias ? std::min(a.scale, 1.0f) : 1;
    const auto radius = static_cast<std::int64_t>(std::ceil((filter.mode == "cubic" ? 2 : 1) / shrink));
    check_table_size(a.output * 2 * radius);
    std::vector<int> indices;
    std::vector<double> weights;
    for (std::int64_t i = 0; i < a.output; ++i) {
        const double centre = source_position(a, filter.coordinates, i);
        for (std::int64_t tap = 1 - radius; tap <= radius; ++tap) {
            const double position = std::floor(centre) + static_cast<double>(tap);
            indices.push_back(clamped_index(a, position));
            const bool excluded = filter.exclude_outside && indices.back() != position;
            weights.push_back(excluded ? 0 : tap_weight(filter, (position - centre) * shrink));
        }
        const auto window = std::span(weights).last(2 * radius);
        const double total = std::accumulate(window.begin(), window.end(), 0.0);
        for (double& weight : window) weight = total == 0 ? 0 : weight / total;
    }

    Shape result = x.shape();
    result[a.axis] = a.output;
    Shape tapped = result;
    tapped.insert(tapped.begin() + a.axis + 1, 2 * radius);
    Shape weight_shape = along_axis(x.rank() + 1, a.axis, a.output);
    weight_shape[a.axis + 1] = 2 * radius;
    const Term taps = x.with(x.graph->lookup(x.id, a.axis, std::move(indices))).reshape(tapped);
    return (taps * node.constant(weight_shape, weights)).reduce(Function::add, {a.axis + 1}).reshape(result);
}

Term extrapolate(const OnnxNode& node, Term x, const ResizedAxis& a, const ResizeFilter& filter) {
    std::vector<double> inside;
    for (std::int64_t i = 0; i < a.output; ++i) {
        const float position = source_position(a, filter.coordinates, i);
        inside.push_back(position >= 0 && position <= static_cast<float>(a.input - 1) ? 1 : 0);
    }
    const Term mask = node.constant(along_axis(x.rank(), a.axis, a.output), inside);
    return mask.select(x, x.number(node.number("extrapolation_value", 0)));
}

/// `legacy` is Upsample, and Resize before opset 11: the scales come second, and corners are not centred.
Term resize(const OnnxNode& node, bool legacy) {
    const ResizeFilter filter = read_filter(node, legacy);
    const bool crops = filter.coordinates == "tf_crop_and_resize";
    std::vector<ResizedAxis> axes = read_axes(node, legacy, crops);
    std::erase_if(axes, [](const ResizedAxis& a) {
        return a.output == a.input && a.scale == 1 && a.crop_start == 0 && a.crop_end == 1;
    });
    // There ONNX's reference aligns the corner of a fractional size, and ONNX Runtime that of the whole one.
    const auto shrinks_unevenly = [](const ResizedAxis& a) {
        return a.scale < 1 && a.scale * static_cast<float>(a.input) - static_cast<float>(a.output) > 0.01f;
    };
    if (filter.coordinates == "align_corners" && std::any_of(axes.begin(), axes.end(), shrinks_unevenly))
        refuse(StatusCode::unsupported,
               "align_corners is ambiguous where scales shrink to a fractional size; give sizes");
    const ElementType type = node.input(0).type();
    const bool rounds = filter.mode != "nearest" && !is_float(type);
    Term x = rounds ? node.input(0).cast(ElementType::float32) : node.input(0);
    for (const ResizedAxis& a : axes)
        x = filter.mode == "nearest" ? resize_nearest(x, a, filter) : resize_weighted(node, x, a, filter);
    if (crops)
        for (const ResizedAxis& a : axes) x = extrapolate(node, x, a, filter);
    if (const auto range = narrow_range(type); range && rounds) x = x.clamp(range->low, range->high);
    return rounds ? x.apply(Function::round).retype(type) : x;
}

constexpr Operator k_resize_operators[] = {
    {"Resize", 4,
     "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
     "keep_aspect_ratio_policy mode nearest_mode",
     [](OnnxNode& n) { return resize(n, n.opset < 11); }},
    {"Upsample", 2, "mode scales", [](OnnxNode& n) { return resize(n, true); }},
};

} // namespace

std::span<const Operator> resize_operators() {
    return k_resize_operators;
}

} // namespace fn::gfx::detail
