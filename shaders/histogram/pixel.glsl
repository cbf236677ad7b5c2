// The values of a pixel that a histogram can count. LEVELS is the top level of an integer texture, or 0 for others.
#include "finite.glsl"
#include "image.glsl"

// As Channel.
const int k_luma = 3;
const int k_hue = 4;
const int k_saturation = 5;
const int k_log_luminance = 6;

float smallest(vec3 v) {
    return min(v.r, min(v.g, v.b));
}

float largest(vec3 v) {
    return max(v.r, max(v.g, v.b));
}

// R, G, B and luma of an integer texture. Adding 2^23 rounds into the low bits, faster than a conversion does.
uvec4 pixel_levels(vec3 colour) {
    uvec3 rgb = floatBitsToUint(colour * float(LEVELS) + 8388608.0) & uint(LEVELS);
    return uvec4(rgb, luma8(rgb));
}

// The clamp undoes rounding, so that grey keeps its value and white stays in the last bin.
float weighted_mean(vec3 colour, vec3 weights) {
    float mean = dot(colour, weights);
    return is_finite(mean) ? clamp(mean, smallest(colour), largest(colour)) : mean;
}

// Exact at powers of two.
float stops(float luminance) {
    if (!is_finite(luminance)) return luminance;
    if (luminance <= 0.0) return uintBitsToFloat(0xff800000u);
    int exponent;
    float mantissa = 2.0 * frexp(luminance, exponent);
    return float(exponent - 1) + (mantissa > 1.0 ? max(log2(mantissa), 0.0) : 0.0);
}

vec2 hue_ratio(vec3 c) {
    float top = largest(c);
    float chroma = top - smallest(c);
    if (chroma == 0.0) return vec2(0.0, 1.0);
    float angle = c.r == top ? c.g - c.b : c.g == top ? 2.0 * chroma + (c.b - c.r) : 4.0 * chroma + (c.r - c.g);
    return vec2(angle < 0.0 ? angle + 6.0 * chroma : angle, 6.0 * chroma);
}

vec2 saturation_ratio(vec3 c) {
    return largest(c) > 0.0 ? vec2(largest(c) - smallest(c), largest(c)) : vec2(0.0, 1.0);
}

// A numerator and a denominator. R, G, B and luma of an integer texture are in levels.
vec2 channel_value(int channel, vec3 colour) {
    if (channel == k_log_luminance) return vec2(stops(weighted_mean(colour, vec3(0.2126, 0.7152, 0.0722))), 1.0);
#if LEVELS > 0
    vec4 value = vec4(pixel_levels(colour));
#else
    vec4 value = vec4(colour, weighted_mean(colour, vec3(0.299, 0.587, 0.114)));
    if (channel > k_luma && !is_finite(value.a)) return vec2(uintBitsToFloat(0x7fc00000u), 1.0);
    // GLSL leaves a quotient open when the divisor is near the largest float.
    if (channel > k_luma && largest(abs(colour)) > 1e36) value *= 1.0 / 1024.0;
#endif
    if (channel == k_hue) return hue_ratio(value.rgb);
    if (channel == k_saturation) return saturation_ratio(value.rgb);
    return vec2(value[min(channel, k_luma)], 1.0);
}
