// Tests on a float's bits. GLSL lets a compiler assume that there is no NaN, so comparisons and isnan are not enough.

// Exporters mask with exactly this, so a search for the largest value must not start above it.
#define LOWEST_FLOAT uintBitsToFloat(0xff7fffffu)

bool is_finite(float x) {
    return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u;
}

bool is_finite(vec4 v) {
    return all(lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec4(0x7f800000u)));
}

bool is_nan(float x) {
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bvec4 is_nan(vec4 v) {
    return greaterThan(floatBitsToUint(v) & 0x7fffffffu, uvec4(0x7f800000u));
}

float finite_or_zero(float x) {
    return is_finite(x) ? x : 0.0;
}
