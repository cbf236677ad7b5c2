// The running state of a pool: a sum, or with MAXIMUM the largest value so far and, with ARGMAX, its pixel.

#include "nn/layer_io.glsl"

#if ARGMAX
layout(std430, binding = 0) writeonly restrict buffer Argmax {
    vec4 argmax[];
};
#endif

struct Pooled {
    vec4 value;
    vec4 pixel;
    vec4 sizes; // The sum of the magnitudes, which is NaN if and only if one of the values is.
};

const float k_no_pixel = 1e30;

Pooled nothing_pooled() {
    return Pooled(vec4(MAXIMUM == 1 ? uintBitsToFloat(0xff800000u) : 0.0), vec4(k_no_pixel), vec4(0.0));
}

Pooled pooled_tap(Tap tap, int pixel) {
    vec4 value = mix(nothing_pooled().value, tap.value, bvec4(tap.present));
    return Pooled(value, vec4(tap.present ? float(pixel) : k_no_pixel), abs(value));
}

// A NaN beats any number, and of equals the earlier pixel wins, so the order of merging does not matter.
void merge(inout Pooled into, Pooled other) {
#if ARGMAX
    for (int i = 0; i < 4; ++i) {
        float a = into.value[i];
        float b = other.value[i];
        bool earlier = other.pixel[i] < into.pixel[i];
        bool wins = is_nan(b) ? !is_nan(a) || earlier : !is_nan(a) && (b > a || (b == a && earlier));
        into.value[i] = wins ? b : a;
        into.pixel[i] = wins ? other.pixel[i] : into.pixel[i];
    }
#elif MAXIMUM
    into.value = max(into.value, other.value);
    into.sizes += other.sizes;
#else
    into.value += other.value;
#endif
}

vec4 pooled_value(Pooled pooled) {
    return MAXIMUM == 1 && ARGMAX == 0 ? mix(pooled.value, pooled.sizes, is_nan(pooled.sizes)) : pooled.value;
}

void store_pooled(int item, int slice, int pixel, Pooled pooled, float divisor) {
    store_output(item, slice, pixel, MAXIMUM == 1 ? pooled_value(pooled) : pooled.value / divisor);
#if ARGMAX
    vec4 found = mix(pooled.pixel, vec4(-1.0), equal(pooled.pixel, vec4(k_no_pixel)));
    argmax[(item * OUT_SLICES + slice) * (OUT_H * OUT_W) + pixel] =
        mix(vec4(0.0), found, live_lanes(slice, OUT_CHANNELS));
#endif
}
