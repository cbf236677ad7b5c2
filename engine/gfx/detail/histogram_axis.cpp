#include "gfx/detail/histogram_axis.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>

namespace fn::gfx::detail {

namespace {

/// How many edges `numerator / denominator` reaches: none below the range, and all `bins + 1` above it.
int edges_reached(const HistogramAxis& axis, double numerator, double denominator = 1) {
    const double low = axis.low * denominator, high = axis.high * denominator;
    if (numerator < low) return 0;
    if (numerator >= high) return numerator == high && axis.closed ? axis.bins : axis.bins + 1;
    const double position = (numerator - low) * axis.bins / ((axis.high - axis.low) * denominator);
    return std::min(static_cast<int>(position) + 1, axis.bins);
}

double edge_value(const HistogramAxis& axis, int edge) {
    return edge == axis.bins ? axis.high : axis.low + (axis.high - axis.low) * edge / axis.bins;
}

/// Turns a float's bits into its order, and back.
int flip_negative(int word) {
    return word < 0 ? word ^ INT32_MAX : word;
}

int float_order(float x) {
    return flip_negative(std::bit_cast<int>(x));
}

float float_of_order(std::int64_t order) {
    return std::bit_cast<float>(flip_negative(static_cast<int>(order)));
}

/// Bisects, as `x - low` in doubles may move an edge near zero by many floats. Any other is next to its rounded value.
glm::ivec2 float_edge(const HistogramAxis& axis, int edge) {
    const auto reaches = [&](std::int64_t order) { return edges_reached(axis, float_of_order(order)) > edge; };
    const std::int64_t guess =
        float_order(static_cast<float>(std::clamp<double>(edge_value(axis, edge), -FLT_MAX, FLT_MAX)));
    std::int64_t under = reaches(guess - 1) ? float_order(-INFINITY) : guess - 1;
    std::int64_t least = reaches(guess + 1) ? guess + 1 : float_order(INFINITY);
    while (least - under > 1) {
        const std::int64_t middle = under + (least - under) / 2;
        (reaches(middle) ? least : under) = middle;
    }
    return {least, 0};
}

/// Rounded down, so that a ratio which is exactly on the edge reaches it however the kernel's product rounds.
glm::ivec2 float_ratio_edge(const HistogramAxis& axis, int edge) {
    const double exact = edge_value(axis, edge);
    const auto rounded = static_cast<float>(exact);
    return {std::bit_cast<int>(rounded > exact ? std::nextafter(rounded, -INFINITY) : rounded),
            edge == axis.bins && axis.closed};
}

/// Closes in from both sides, down the Stern-Brocot tree, until no ratio with an allowed denominator lies between.
glm::ivec2 integer_ratio_edge(const HistogramAxis& axis, int edge) {
    const auto reaches = [&](glm::ivec2 ratio) { return edges_reached(axis, ratio.x, ratio.y) > edge; };
    glm::ivec2 under(0, 1), least(1, 1);
    if (reaches(under)) return under;
    if (!reaches(least)) return {2, 1};
    while (under.y + least.y <= axis.max_denominator) {
        const bool side = reaches(under + least);
        glm::ivec2& moving = side ? least : under;
        // Doubling strides, as a run of steps to one side may be as long as the largest denominator.
        for (glm::ivec2 stride = side ? under : least;
             moving.y + stride.y <= axis.max_denominator && reaches(moving + stride) == side; stride *= 2) {
            moving += stride;
        }
    }
    return least;
}

double axis_scale(const HistogramAxis& axis) {
    return axis.bins / (axis.high - axis.low);
}

/// How far the kernel's estimate may be off, in bins. It allows for a quotient that is 2.5 units in the last place off
/// and for subnormal numbers taken as zero, as GLSL does.
double estimate_error(const HistogramAxis& axis) {
    const double scale = axis_scale(axis), largest = std::max(std::abs(axis.low), std::abs(axis.high));
    if (scale < FLT_MIN || scale > 1 / FLT_MIN || largest > FLT_MAX || axis.high - axis.low > FLT_MAX) return INFINITY;
    const bool exact_operands = axis.values == AxisValues::floats && static_cast<float>(axis.low) == axis.low;
    int exponent = 0;
    const bool only_shifts = exact_operands && axis.low == 0 && scale >= 1 && std::frexp(scale, &exponent) == 0.5;
    if (only_shifts && !axis.closed) return 0;
    return 4 * FLT_EPSILON * (axis.bins + (exact_operands ? 0 : largest * scale)) + 3 * FLT_MIN * scale;
}

} // namespace

int axis_word(const HistogramAxis& axis, double value) {
    const int reached = edges_reached(axis, value);
    return reached == 0 ? axis.bins : reached > axis.bins ? axis.bins + 1 : reached - 1;
}

std::vector<glm::ivec2> axis_edges(const HistogramAxis& axis) {
    const auto find = axis.values == AxisValues::floats         ? float_edge
                      : axis.values == AxisValues::float_ratios ? float_ratio_edge
                                                                : integer_ratio_edge;
    std::vector<glm::ivec2> edges(axis.bins + 1);
    for (int edge = 0; edge <= axis.bins; ++edge) edges[edge] = find(axis, edge);
    return edges;
}

glm::vec4 axis_estimate(const HistogramAxis& axis) {
    return axis_needs_search(axis) ? glm::dvec4(0) : glm::dvec4(axis.low, axis_scale(axis), estimate_error(axis), 0);
}

bool axis_needs_search(const HistogramAxis& axis) {
    return estimate_error(axis) >= 0.5;
}

} // namespace fn::gfx::detail
