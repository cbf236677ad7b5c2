// Scores a template of WIDTH by HEIGHT by the direct sum.
//
// A group owns a tile of places, and holds the pixels under them in shared memory, one channel at a time. An invocation
// owns SPAN neighbouring places of a row, and slides their pixels through registers. Neighbouring invocations own
// different rows, which an odd pitch puts in different banks.
//
// With SHARED_PIVOT, an invocation's windows overlap and have no mask, so they share a pivot and most of their sums.
// Otherwise every window is summed alone: about a pivot of its own, or as a squared DIFFERENCE.
#include "group.glsl"
#include "vision/match/template.glsl"

layout(local_size_x = TILE_Y, local_size_y = SPANS) in;

layout(binding = 0) uniform sampler2D u_values;
layout(r32f, binding = 0) writeonly uniform image2D u_scores;
layout(location = 0) uniform int u_first_group;
#if DIFFERENCE
layout(location = 3) uniform vec2 u_units; // The template's unit in the picture's, and the square of the picture's.
#endif

const int k_threads = SPANS * TILE_Y;
const int k_tap_quads = (WIDTH + 3) / 4;
const int k_row_quads = TILE_X / 4 + k_tap_quads;
const int k_pitch = k_row_quads | 1;
const int k_row_pairs = (TILE_Y + HEIGHT) / 2;
// Stands for a tap that does not count.
const float k_left_out = SHARED_PIVOT != 0 ? 0.0 : 1e30;

shared vec4 s_pixels[2 * k_row_pairs * k_pitch]; // At the end, the scores.
shared vec4 s_taps[HEIGHT * k_tap_quads];

float g_products[SPAN];
float g_energies[SPAN];

// With FEW_REGISTERS, a loop's count that the compiler cannot know, so that it holds the values of one turn only.
#if FEW_REGISTERS
#define ROLLED(count) (count + (u_first_group >> 31))
#else
#define ROLLED(count) count
#endif

float prepared_tap(ivec2 p, int channel, vec3 scaling) {
    vec4 tap = texelFetch(u_taps, ivec2(min(p.x, WIDTH - 1), p.y), 0);
#if DIFFERENCE
    float value = tap[channel] * u_units.x;
#else
    float value = unit_tap(tap, channel, scaling);
#endif
    return p.x < WIDTH && tap.a != 0.0 ? value : k_left_out;
}

// The four pixels from `p` to `p + 1`, in textureGather's order. Outside the picture, the nearest.
vec4 gather(ivec2 p, int channel) {
    vec2 at = vec2(p + 1) / vec2(textureSize(u_values, 0));
    if (CHANNELS == 1 || channel == 0) return textureGather(u_values, at, 0);
    return channel == 1 ? textureGather(u_values, at, 1) : textureGather(u_values, at, 2);
}

void load_channel(ivec2 corner, int channel) {
    vec3 scaling = tap_scaling(channel);
    for (int i = int(gl_LocalInvocationIndex); i < HEIGHT * k_tap_quads; i += k_threads) {
        vec4 quad;
        for (int j = 0; j < 4; ++j) {
            quad[j] = prepared_tap(ivec2(i % k_tap_quads * 4 + j, i / k_tap_quads), channel, scaling);
        }
        s_taps[i] = quad;
    }
    // Blocks of 4 by 2 pixels. A fixed number of turns lets the compiler overlap their fetches.
    const int blocks = k_row_pairs * k_row_quads;
    for (int turn = 0; turn < ROLLED((blocks + k_threads - 1) / k_threads); ++turn) {
        int i = turn * k_threads + int(gl_LocalInvocationIndex);
        ivec2 at = ivec2(i % k_row_quads, i / k_row_quads * 2), p = corner + at * ivec2(4, 1);
        vec4 left = gather(p, channel), right = gather(p + ivec2(2, 0), channel);
        if (i >= blocks) continue;
        s_pixels[at.y * k_pitch + at.x] = vec4(left.wz, right.wz);
        s_pixels[(at.y + 1) * k_pitch + at.x] = vec4(left.xy, right.xy);
    }
}

// Pixel `p` of the window that starts at quad `first`.
float window_pixel(int first, ivec2 p) {
    return s_pixels[first + p.y * k_pitch + p.x / 4][p.x % 4];
}

#define LANE(quads, i) quads[(i) / 4][(i) % 4]

#if SHARED_PIVOT

float core_pixel(int first, int quarters) {
    return window_pixel(first, ivec2(SPAN - 1, 0) + ivec2(WIDTH - SPAN + 1, HEIGHT) * quarters / 4);
}

void add_channel(int first) {
    float pivot = MEDIAN(core_pixel(first, 1), core_pixel(first, 2), core_pixel(first, 3));
    // The moments of the columns that all the windows cover, and of each column to the left and to the right of them.
    vec2 core = vec2(0.0), left[SPAN - 1], right[SPAN - 1];
    for (int k = 0; k < SPAN - 1; ++k) left[k] = right[k] = vec2(0.0);

    for (int row = 0; row < ROLLED(HEIGHT); ++row) {
        vec4 x[k_tap_quads + SPAN / 4];
        for (int i = 0; i < k_tap_quads + SPAN / 4; ++i) x[i] = s_pixels[first + row * k_pitch + i] - pivot;
        for (int i = 0; i < k_tap_quads; ++i) {
            vec4 taps = s_taps[row * k_tap_quads + i];
            for (int k = 0; k < SPAN; ++k) {
                for (int j = 0; j < 4; ++j) g_products[k] += taps[j] * LANE(x, 4 * i + j + k);
            }
        }
        vec2 row_core = vec2(0.0);
        for (int i = SPAN - 1; i < WIDTH; ++i) row_core += moments(LANE(x, i));
        core += row_core;
        for (int k = 0; k < SPAN - 1; ++k) {
            left[k] += moments(LANE(x, k));
            right[k] += moments(LANE(x, WIDTH + k));
        }
    }

    for (int k = SPAN - 3; k >= 0; --k) left[k] += left[k + 1];
    for (int k = 0; k < SPAN - 1; ++k) {
        g_energies[k] += energy(core + left[k], float(WIDTH * HEIGHT));
        core += right[k];
    }
    g_energies[SPAN - 1] += energy(core, float(WIDTH * HEIGHT));
}

#else

void add_channel(int first) {
    int anchor = int(b_template.anchor);
    float pivots[SPAN];
    vec2 sums[SPAN];
    for (int k = 0; k < SPAN; ++k) {
        pivots[k] = window_pixel(first, ivec2(anchor % WIDTH + k, anchor / WIDTH));
        sums[k] = vec2(0.0);
    }
    for (int row = 0; row < ROLLED(HEIGHT); ++row) {
        vec2 row_sums[SPAN];
        for (int k = 0; k < SPAN; ++k) row_sums[k] = vec2(0.0);
        for (int quad = 0; quad < ROLLED(k_tap_quads); ++quad) {
            vec4 taps = s_taps[row * k_tap_quads + quad], x[1 + SPAN / 4];
            for (int i = 0; i <= SPAN / 4; ++i) x[i] = s_pixels[first + row * k_pitch + quad + i];
            for (int j = 0; j < 4; ++j) {
                if (taps[j] == k_left_out) continue;
                for (int k = 0; k < SPAN; ++k) {
                    float value = LANE(x, j + k) - (DIFFERENCE != 0 ? taps[j] : pivots[k]);
                    g_products[k] += taps[j] * value;
                    row_sums[k] += moments(value);
                }
            }
        }
        for (int k = 0; k < SPAN; ++k) sums[k] += row_sums[k];
    }
    for (int k = 0; k < SPAN; ++k) {
        g_energies[k] += DIFFERENCE != 0 ? sums[k].y : energy(sums[k], max(float(b_template.count), 1.0));
    }
}

#endif

float score(int k) {
#if DIFFERENCE
    return min(g_energies[k] * u_units.y, 3e38);
#else
    return match_correlation(g_products[k], g_energies[k]);
#endif
}

void main() {
    int me = int(gl_LocalInvocationIndex), group = u_first_group + int(gl_WorkGroupID.x);
    ivec2 places = textureSize(u_values, 0) - ivec2(WIDTH, HEIGHT) + 1;
    int tiles_across = (places.x + TILE_X - 1) / TILE_X;
    ivec2 corner = ivec2(group % tiles_across * TILE_X, group / tiles_across * TILE_Y);
    int first = me % TILE_Y * k_pitch + me / TILE_Y * (SPAN / 4);

    for (int k = 0; k < SPAN; ++k) g_products[k] = g_energies[k] = 0.0;
    for (int channel = 0; channel < CHANNELS; ++channel) {
        load_channel(corner, channel);
        group_sync();
        add_channel(first);
        group_sync();
    }

    // Through shared memory, so that neighbouring invocations store neighbouring scores.
    for (int i = 0; i < SPAN / 4; ++i) {
        s_pixels[first + i] = vec4(score(4 * i), score(4 * i + 1), score(4 * i + 2), score(4 * i + 3));
    }
    group_sync();
    for (int i = me; i < TILE_X * TILE_Y; i += k_threads) {
        ivec2 p = ivec2(i % TILE_X, i / TILE_X);
        if (all(lessThan(corner + p, places))) imageStore(u_scores, corner + p, vec4(window_pixel(0, p)));
    }
}
