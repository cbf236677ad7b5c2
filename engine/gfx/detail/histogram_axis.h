// Which bin a value falls in: the definition, in doubles, and what histogram/axis.glsl needs to follow it without them.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <vector>

namespace fn::gfx::detail {

/// What a kernel bins, which decides what an edge holds.
enum class AxisValues {
    floats,         ///< The least float that reaches the edge, as `float_order` gives it.
    float_ratios,   ///< The bits of the edge rounded down; and 1 if a value must pass it, or 0 if it may equal it.
    integer_ratios, ///< From 0 to 1. The numerator and denominator of the least ratio that reaches the edge.
};

struct HistogramAxis {
    int bins = 0;
    double low = 0;
    double high = 1;
    bool closed = true; ///< Whether `high` itself is in the last bin.
    AxisValues values = AxisValues::floats;
    int max_denominator = 1; ///< Of integer ratios.

    bool operator==(const HistogramAxis&) const = default;
};

/// The storage block that holds the edges.
inline constexpr int k_edges_binding = 4;

/// The word of a record that counts `value`, which is not NaN.
int axis_word(const HistogramAxis& axis, double value);

/// `bins + 1` edges.
std::vector<glm::ivec2> axis_edges(const HistogramAxis& axis);

/// The uniform that `make_axis` takes.
glm::vec4 axis_estimate(const HistogramAxis& axis);

/// Whether floats cannot even tell a value's nearest edge, as when the range is wider than the largest of them or the
/// bins are only a few of them wide. Each value must then be searched for among the edges.
bool axis_needs_search(const HistogramAxis& axis);

} // namespace fn::gfx::detail
