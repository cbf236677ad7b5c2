// Which bin a value falls in. A float estimate settles most values. Those near an edge are compared with the edge
// itself, which the CPU has put in a form that needs no rounding and no division.
#include "finite.glsl"
#include "histogram/record.glsl"
#include "uint64.glsl"

// For each axis, where each bin starts and then where the last one ends.
layout(std430, binding = 4) restrict readonly buffer Edges {
    ivec2 b_edges[];
};

// As AxisValues, which says what an edge holds for each.
const int k_floats = 0;
const int k_float_ratios = 1;
const int k_integer_ratios = 2;

struct Axis {
    uint bins;
    int values;
    uint first_edge;
    float origin; // The bottom of the range, rounded.
    float scale;  // Bins for each unit, rounded.
    float doubt;  // The estimate cannot tell on which side of an edge a value lies that is nearer than this, in bins.
};

// `estimate` is from axis_estimate.
Axis make_axis(uint bins, int values, uint first_edge, vec4 estimate) {
    return Axis(bins, values, first_edge, estimate.x, estimate.y, estimate.z);
}

// Orders floats by value, with -0 just under 0, even where the GPU takes subnormal ones for zero.
int float_order(float x) {
    int bits = floatBitsToInt(x);
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

bool reaches(Axis axis, uint index, float numerator, float denominator) {
    ivec2 edge = b_edges[axis.first_edge + index];
    if (axis.values == k_floats) return float_order(numerator) >= edge.x;
    if (axis.values == k_float_ratios) {
        precise float bound = intBitsToFloat(edge.x) * denominator;
        return edge.y != 0 ? numerator > bound : numerator >= bound;
    }
    return !u64_less(u64_multiply(uint(numerator), uint(edge.y)), u64_multiply(uint(edge.x), uint(denominator)));
}

// The bin of `numerator / denominator`, which stay apart so that a ratio of integers is binned exactly.
uint bin_of(Axis axis, float numerator, float denominator) {
    // Adding this rounds into the low bits, faster than a conversion does. Anything far outside gives a large
    // `nearest`.
    const float rounder = 12582912.0;
    float value = axis.values == k_floats ? numerator : numerator / denominator;
    precise float position = (value - axis.origin) * axis.scale;
    precise float rounded = position + rounder;
    precise float past_nearest = position - (rounded - rounder);
    uint nearest = floatBitsToUint(rounded) - floatBitsToUint(rounder);

    uint bin = past_nearest < 0.0 ? nearest - 1u : nearest;
    if (abs(past_nearest) < axis.doubt && nearest <= axis.bins) {
        bin = reaches(axis, nearest, numerator, denominator) ? nearest : nearest - 1u;
    }
    if (bin < axis.bins) return bin;
    return axis.bins + (is_nan(numerator) ? k_nan : position < 0.5 ? k_below : k_above);
}

// The same with no estimate, for an axis of which axis_needs_search is true.
uint search_bin(Axis axis, float numerator, float denominator) {
    if (is_nan(numerator)) return axis.bins + k_nan;
    uint reached = 0u, end = axis.bins + 1u;
    while (reached < end) {
        uint middle = (reached + end) / 2u;
        if (reaches(axis, middle, numerator, denominator)) {
            reached = middle + 1u;
        } else {
            end = middle;
        }
    }
    return reached == 0u ? axis.bins + k_below : reached > axis.bins ? axis.bins + k_above : reached - 1u;
}
