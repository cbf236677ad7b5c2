// GridSample: a weighted sum of gathered pixels, whose positions and weights are formulas of the grid.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>

namespace fn::gfx::detail {
namespace {

/// Each is a load for every output value. This allows cubic sampling of volumes.
constexpr std::size_t k_max_samples = 64;

struct Sample {
    Term position; ///< Negative where the sample is padding.
    Term weight;
};

/// Where a whole position lies once the padding is applied; `nowhere` for zeros.
Term padded_sample(Term position, double size, std::string_view padding, bool corners, double nowhere) {
    const Term clamped = position.clamp(0, size - 1);
    if (padding == "zeros") return clamped.apply(Function::equal, position).select(position, position.number(nowhere));
    if (padding == "border" || size == 1) return clamped;
    // The mirrors stand on the outer pixels' centres, or else on their edges.
    const double period = corners ? 2 * size - 2 : 2 * size;
    const double edge = corners ? 0 : 1;
    const Term folded = position.apply(Function::max, position * -1 - edge).apply(Function::fmod, period);
    return folded.apply(Function::min, folded * -1 + (period - edge));
}

/// Along one axis, from a coordinate in pixels.
std::vector<Sample> samples_around(Term centre, std::string_view mode) {
    if (mode == "nearest") return {{centre.apply(Function::round), centre.number(1)}};
    const Term before = centre.apply(Function::floor);
    const Term t = centre - before;
    const Term rest = t * -1 + 1;
    if (mode.ends_with("linear")) return {{before, rest}, {before + 1, t}};
    constexpr double a = -0.75; // Keys' cubic.
    const auto inner = [](Term d) { return (d * (a + 2) - (a + 3)) * d * d + 1; };
    return {{before - 1, t * rest * rest * a},
            {before, inner(t)},
            {before + 1, inner(rest)},
            {before + 2, rest * t * t * a}};
}

Term grid_sample(OnnxNode& node) {
    const Term x = node.input(0, 3);
    const Term grid = node.input(1, 3);
    const Shape from = x.shape();
    const int axes = x.rank() - 2;
    Shape shape = grid.shape();
    require(grid.rank() == x.rank() && shape[0] == from[0] && shape.back() == axes && product(from) > 0, "the grid ",
            describe(shape), " does not fit the input ", describe(from));
    const std::string_view mode = node.choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
    const std::string_view padding = node.choice("padding_mode", {"zeros", "border", "reflection"});
    const bool corners = node.integer("align_corners", 0) != 0;
    shape.pop_back();
    const std::int64_t points = product(shape, 1);
    const std::int64_t pixels = product(from, 2);
    const Term coordinates = grid.cast(ElementType::float32).reshape({from[0], points, axes});

    std::vector<Sample> samples;
    for (int axis = 2; axis < x.rank(); ++axis) { // The grid lists the innermost axis first.
        const auto size = static_cast<double>(from[axis]);
        const Term unit = coordinates.slice(2, x.rank() - 1 - axis, 1).reshape({from[0], 1, points}) + 1;
        const Term centre = corners ? unit * 0.5 * (size - 1) : (unit * size - 1) * 0.5;
        std::vector<Sample> joined;
        for (const auto& [whole, weight] : samples_around(centre, mode)) {
            const Term position = padded_sample(whole, size, padding, corners, -static_cast<double>(pixels));
            if (axis == 2) joined.push_back({position, weight});
            for (const Sample& outer : samples)
                joined.push_back({outer.position * size + position, outer.weight * weight});
        }
        require_at_most(joined.size(), k_max_samples, "the number of pixels in one sample");
        samples = std::move(joined);
    }
    const Term plane = x.cast(is_float(x.type()) ? x.type() : ElementType::float32).reshape({from[0], from[1], pixels});
    Term total = plane.gather(2, samples[0].position) * samples[0].weight;
    for (const auto& [position, weight] : std::span(samples).subspan(1))
        total = total + plane.gather(2, position) * weight;
    shape.insert(shape.begin() + 1, from[1]);
    return total.reshape(shape).cast(x.type());
}

constexpr Operator k_sampling_operators[] = {
    {"GridSample", 2, "align_corners mode padding_mode", grid_sample},
};

} // namespace

std::span<const Operator> sampling_operators() {
    return k_sampling_operators;
}

} // namespace fn::gfx::detail
