// The inner loop of the search: one row of taps under SPAN neighbouring places, from shared memory.
// Define SPAN (up to 8), and the sizes TAP_QUADS and PIXEL_QUADS. Four neighbours in a row share a quad.
#include "vision/match/search/fit.glsl"

#define Partial vec4
Partial combine(Partial a, Partial b) {
    return a + b;
}
#include "reduce.glsl"

shared vec4 s_pixels[PIXEL_QUADS];
shared vec4 s_weights[TAP_QUADS], s_colours[TAP_QUADS], s_grounds[TAP_QUADS]; // w, w t and w u.

vec4 g_sums[SPAN]; // As channel_fit takes them.

void clear_sums() {
    for (int k = 0; k < SPAN; ++k) g_sums[k] = vec4(0.0);
}

// The columns are the four taps, as weigh_tap gives them.
void put_taps(int quad, mat4x3 taps) {
    mat3x4 rows = transpose(taps);
    s_weights[quad] = rows[0];
    s_colours[quad] = rows[1];
    s_grounds[quad] = rows[2];
}

TapSums group_tap_sums(TapSums mine) {
    vec4 plain = group_reduce(vec4(mine.plain, 0.0)), products = group_reduce(vec4(mine.products, 0.0));
    return TapSums(plain.xyz, products.xyz);
}

void add_row(int first_pixels, int first_taps, int quads, float pivot) {
    const int reach = (SPAN + 6) / 4;
    for (int quad = 0; quad < quads; ++quad) {
        vec4 w = s_weights[first_taps + quad], t = s_colours[first_taps + quad];
        vec4 u = ALPHA != 0 ? s_grounds[first_taps + quad] : vec4(0.0), x[reach];
        for (int i = 0; i < reach; ++i) x[i] = s_pixels[first_pixels + quad + i] - pivot;
        for (int k = 0; k < SPAN; ++k) {
            for (int j = 0; j < 4; ++j) {
                float value = x[(j + k) / 4][(j + k) % 4];
                g_sums[k].xyz += vec3(w[j], w[j], t[j]) * vec3(moments(value), value);
                if (ALPHA != 0) g_sums[k].w += u[j] * value;
            }
        }
    }
}
