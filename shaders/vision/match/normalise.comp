// Turns the products of fourier.comp into scores, with each window's sums from the summed-area table.
//
// The sum under a mask is a weighted sum of the table at the corners of the mask's outline; a whole rectangle has four.
// A group owns a run of places in a row. An invocation owns one place, and all the corners unless there are very many.
#include "vision/match/table.glsl"
#include "vision/match/template.glsl"

layout(local_size_x = THREADS) in;

layout(r32f, binding = 0) uniform image2D u_scores;
layout(std430, binding = 1) readonly buffer Corners {
    uvec4 b_corners[];
}; // Each has 15 bits of x, 15 of y, 2 of weight.

layout(location = 0) uniform int u_first_group;
layout(location =
           3) uniform ivec4 u_layout; // Places across; log2 of a group's places; quads of corners; pixels of a tile.
#if DIFFERENCE
layout(location = 4) uniform vec2 u_units; // The template's unit in the picture's, and the square of the picture's.
#endif

#define Partial Sums
Partial combine(Partial a, Partial b) {
    for (int i = 0; i < k_sums; ++i) a.of[i] = u64_add(a.of[i], b.of[i]);
    return a;
}
#include "reduce.glsl"

// Bounds on rounding, as shares of a row's energy and of a tile's deviation.
const float k_row_rounding = 1e-14;
const float k_fourier_rounding = 5e-7;

// Outside the table, a load gives zero.
Sums add_corner(Sums sums, ivec2 place, uint corner) {
    Sums term = table_load(place + ivec2(corner & 0x7fffu, corner >> 15u & 0x7fffu) - 1);
    uint weight = corner >> 30u; // Stands for -2, -1, 1 or 2.
    for (int i = 0; i < k_sums; ++i) {
        uvec2 part = weight == 0u || weight == 3u ? u64_add(term.of[i], term.of[i]) : term.of[i];
        sums.of[i] = weight < 2u ? u64_subtract(sums.of[i], part) : u64_add(sums.of[i], part);
    }
    return sums;
}

// A sum of the table as a wide float, from three pieces that floats hold exactly.
vec2 sum_value(uvec2 sum, int exponent) {
    float top = float(int(sum.y) >> 10) * 1024.0;
    float middle = float((sum.y & 0x3ffu) << 11u | sum.x >> 21u) * (1.0 / 2048.0);
    float bottom = float(sum.x & 0x1fffffu) * (1.0 / 4294967296.0);
    vec2 upper = wide_ordered_sum(top, middle);
    precise float rest = upper.y + bottom;
    return wide_ordered_sum(upper.x, rest) * power_of_two(exponent);
}

// Only the sums along the rows were rounded, at each end of each run of the mask. Rows that are alike round alike.
float table_error(float picture_energy, int exponent) {
    vec2 size = vec2(textureSize(u_taps, 0));
    float rows_energy = min(size.y * b_strongest_row, picture_energy);
    float last_place = power_of_two(exponent) * (1.0 / 4294967296.0);
    return (k_row_rounding * rows_energy + size.y * last_place) * sqrt(min(float(4 * u_layout.z), size.x + 1.0));
}

float score(float product, Sums sums) {
    ivec2 exponents = table_exponents(b_strongest_row);
    vec2 window_energy = sum_value(sums.of[0], exponents.x), means[CHANNELS];
    for (int channel = 0; channel < CHANNELS; ++channel) {
        vec2 total = sum_value(sums.of[1 + channel], exponents.y);
        means[channel] = wide_multiply(total, b_template.inverse_count);
        window_energy = wide_add(window_energy, -wide_multiply(total, means[channel]));
    }
    float count = float(b_template.count);
    float picture_energy = sum_value(table_load(imageSize(u_table) - 1).of[0], exponents.x).x;
    float energy_error = table_error(picture_energy, exponents.x);
    float product_error = k_fourier_rounding * sqrt(picture_energy / float(u_layout.w)) * sqrt(count);
#if DIFFERENCE
    vec3 pivot = picture_pivot();
    float steps = 0.0;
    for (int channel = 0; channel < CHANNELS; ++channel) {
        vec2 tap_mean = wide_multiply(b_template.mean[channel], vec2(u_units.x, 0.0));
        float step = wide_add(means[channel], wide_add(vec2(pivot[channel], 0.0), -tap_mean)).x;
        steps += step * step;
    }
    // These cancel where the template matches, but the product is no more than a float either.
    float tap_norm = u_units.x * sqrt(b_template.energy.x);
    precise float difference = window_energy.x + tap_norm * (tap_norm - 2.0 * product) + count * steps;
    float error = energy_error + 2.0 * tap_norm * (product_error + (1.0 - k_perfect) * tap_norm);
    return difference <= error ? 0.0 : min(difference * u_units.y, 3e38);
#else
    // A window that is fainter than the rounding counts as flat.
    bool faint = window_energy.x <= 10.0 * energy_error + 100.0 * product_error * product_error;
    return faint ? 0.0 : match_correlation(product, window_energy.x);
#endif
}

void main() {
    int me = int(gl_LocalInvocationIndex), group = u_first_group + int(gl_WorkGroupID.x);
    int run = 1 << u_layout.y, runs = (u_layout.x + run - 1) >> u_layout.y;
    ivec2 place = ivec2(group % runs * run + (me & (run - 1)), group / runs);
    bool inside = place.x < u_layout.x;
    if (group == 0 && me == 0) b_strongest_so_far = 0u;

    Sums sums = no_sums();
    for (int i = me >> u_layout.y; inside && i < u_layout.z; i += THREADS >> u_layout.y) {
        uvec4 quad = b_corners[i];
        for (int j = 0; j < 4; ++j) sums = add_corner(sums, place, quad[j]);
    }
    if (run < THREADS) sums = group_reduce_columns(sums, uint(run));
    if (inside && me < run) imageStore(u_scores, place, vec4(score(imageLoad(u_scores, place).x, sums)));
}
