// Which bin a value falls in. A float estimate settles most values; those near an edge are decided in doubles.
#include "finite.glsl"

// What a value outside the bins gives, added to the number of bins. This is also their order in a record.
const uint k_below = 0u;
const uint k_above = 1u;
const uint k_nan = 2u;
const uint k_overflowed = 3u;
const uint k_record_tail = 4u;

struct Axis {
    uint bins;
    bool closed;   // Whether `high` itself is in the last bin.
    float origin;  // `low`, rounded.
    float scale;   // Bins for each unit, rounded.
    float trusted; // The estimate is right if it lies nearer than this to the middle of a bin.
    double low;
    double high;
    double exact_scale;
};

// From the two uniforms that set_axis gives.
Axis make_axis(uint bins, vec4 estimate, uvec4 range) {
    double low = packDouble2x32(range.xy);
    double high = packDouble2x32(range.zw);
    return Axis(bins, estimate.w != 0.0, estimate.x, estimate.y, estimate.z, low, high, double(bins) / (high - low));
}

uint exact_bin(Axis axis, float numerator, float denominator) {
    if (is_nan(numerator)) return axis.bins + k_nan;
    double value = double(numerator);
    double low = axis.low * double(denominator);
    double high = axis.high * double(denominator);
    if (value < low) return axis.bins + k_below;
    if (value >= high) return axis.closed && value == high ? axis.bins - 1u : axis.bins + k_above;

    // Find the nearest edge, then the side of it, by products that do not round where a quotient would.
    uint edge = uint((value - low) * axis.exact_scale / double(denominator) + 0.5lf);
    bool under = (value - low) * double(axis.bins) < double(edge) * (high - low);
    return min(under ? edge - 1u : edge, axis.bins - 1u);
}

// The bin of `numerator / denominator`, which stay apart so that a ratio of integers is binned exactly.
uint bin_of(Axis axis, float numerator, float denominator) {
    float value = numerator / denominator;
    float position = (value - axis.origin) * axis.scale;
    bool inside = is_finite(position) && value >= axis.origin && position < float(axis.bins);
    if (inside && abs(fract(position) - 0.5) < axis.trusted) return uint(position);
    return exact_bin(axis, numerator, denominator);
}
