// Scores a template at every offset of some signals, and finds each signal's best offset.
//
// A group owns a run of offsets in one signal, and walks the template in stages through shared memory. Its invocations
// form columns and slices: a column owns SPAN neighbouring offsets, and a slice every so many blocks of SPAN taps.
// SPAN is odd, so columns read different banks. The last group of a signal to finish picks the peak.
//
// A column's windows share one pivot, and all but their ends; that core is summed once for all of them.
#include "vision/peak.glsl"
#include "vision/pearson.glsl"
#define FINISHED_BINDING 5
#include "last_group.glsl"

layout(local_size_x = THREADS) in;

struct Peak {
    int offset;
    float fraction;
    float score;
};

layout(std430, binding = 0) restrict readonly buffer Signals {
    float b_signals[];
};
layout(std430, binding = 1) restrict readonly buffer Template {
    float b_template[];
};
layout(std430, binding = 2) coherent buffer Scores {
    float b_scores[];
};
layout(std430, binding = 3) coherent buffer Candidates {
    uvec2 b_candidates[];
}; // One for each group.
layout(std430, binding = 4) writeonly buffer Peaks {
    Peak b_peaks[];
};
layout(std430, binding = 6) readonly buffer Means {
    vec2 b_means[];
}; // Wide floats.

layout(location = 0) uniform int u_first_group;
layout(location = 1) uniform ivec4 u_layout; // Groups for each signal; log2 of the columns; samples; taps.
layout(location = 2) uniform ivec2 u_starts; // The first word of the signals, and of the template.
layout(location = 3) uniform bool u_whole_mean;

#define SAMPLES u_layout.z
#define TAPS u_layout.w
#define COLUMNS (1 << u_layout.y)
#define SLICES (THREADS >> u_layout.y)

const int k_stage_taps = STAGE_BLOCKS * SPAN;

shared float s_taps[k_stage_taps];
shared float s_samples[THREADS * SPAN + k_stage_taps]; // At the end, each invocation's products.
shared vec2 s_cores[THREADS];
shared float s_pivots[THREADS];
shared vec2 s_tap_sums[THREADS]; // Of each slice.

int g_signal;

float sample_at(int i) {
    return finite_or_zero(b_signals[u_starts.x + g_signal * SAMPLES + min(i, SAMPLES - 1)]);
}

float tap_at(int i) {
    return finite_or_zero(b_template[u_starts.y + min(i, TAPS - 1)]);
}

// Three places spread over `first` to `end`.
ivec3 spread(int first, int end) {
    return first + ivec3(1, 2, 3) * (end - first) / 4;
}

// Loads come before stores, a few at a time, so that they overlap.
void load_stage(int first_offset, int first_tap, int blocks, float tap_pivot) {
    const int loads = 3;
    int sample_count = (COLUMNS + blocks) * SPAN;
    for (int first = int(gl_LocalInvocationIndex); first < sample_count; first += loads * THREADS) {
        float taps[loads], samples[loads];
        for (int j = 0; j < loads; ++j) {
            taps[j] = tap_at(first_tap + first + j * THREADS);
            samples[j] = sample_at(first_offset + first_tap + first + j * THREADS);
        }
        for (int j = 0; j < loads; ++j) {
            int i = first + j * THREADS;
            if (i < k_stage_taps) s_taps[i] = first_tap + i < TAPS ? taps[j] - tap_pivot : 0.0;
            if (i < sample_count) s_samples[i] = samples[j];
        }
    }
}

vec2 tap_moments(int block) {
    vec2 sums = vec2(0.0);
    for (int i = 0; i < SPAN; ++i) sums += moments(s_taps[block * SPAN + i]);
    return sums;
}

// Adds one block's products, and gives the moments of the samples under it at the column's first offset.
vec2 add_block(inout float products[SPAN], int column, int block, float pivot) {
    float x[2 * SPAN - 1];
    for (int i = 0; i < 2 * SPAN - 1; ++i) x[i] = s_samples[(column + block) * SPAN + i] - pivot;
    vec2 sums = vec2(0.0);
    for (int i = 0; i < SPAN; ++i) {
        float tap = s_taps[block * SPAN + i];
        for (int k = 0; k < SPAN; ++k) products[k] += tap * x[i + k];
        sums += moments(x[i]);
    }
    return sums;
}

// Leaves each invocation's sums in shared memory.
void sum_products(int first_offset) {
    int me = int(gl_LocalInvocationIndex);
    int column = me & (COLUMNS - 1);
    ivec3 at = spread(0, TAPS);
    float tap_pivot = MEDIAN(tap_at(at.x), tap_at(at.y), tap_at(at.z));
    at = first_offset + column * SPAN + spread(SPAN - 1, TAPS);
    float pivot = MEDIAN(sample_at(at.x), sample_at(at.y), sample_at(at.z));

    // Each stage is summed apart, so that no float sum has many terms.
    float products[SPAN];
    for (int k = 0; k < SPAN; ++k) products[k] = 0.0;
    vec2 core = vec2(0.0), tap_sums = vec2(0.0);
    for (int first_tap = 0; first_tap < TAPS; first_tap += k_stage_taps) {
        int blocks = min(STAGE_BLOCKS, (TAPS - first_tap + SPAN - 1) / SPAN);
        load_stage(first_offset, first_tap, blocks, tap_pivot);
        group_sync();
        float stage_products[SPAN];
        for (int k = 0; k < SPAN; ++k) stage_products[k] = 0.0;
        vec2 stage_core = vec2(0.0), stage_taps = vec2(0.0);
        for (int block = me >> u_layout.y; block < blocks; block += SLICES) {
            vec2 sums = add_block(stage_products, column, block, pivot);
            int tap = first_tap + block * SPAN;
            if (tap > 0 && tap + SPAN <= TAPS) stage_core += sums;
            if (column == 0) stage_taps += tap_moments(block);
        }
        for (int k = 0; k < SPAN; ++k) products[k] += stage_products[k];
        core += stage_core;
        tap_sums += stage_taps;
        group_sync();
    }
    for (int k = 0; k < SPAN; ++k) s_samples[me * SPAN + k] = products[k];
    s_cores[me] = core;
    s_pivots[me] = pivot;
    if (column == 0) s_tap_sums[me >> u_layout.y] = tap_sums;
    group_sync();
}

// Of the group's offset `i`: the sums of all slices, and the two ends of the window.
float score_at(int first_offset, int i) {
    int column = i / SPAN, k = i % SPAN, start = first_offset + column * SPAN;
    float pivot = s_pivots[column], product = 0.0;
    vec2 sums = vec2(0.0), tap_sums = vec2(0.0);
    for (int j = 0; j < 3 * SPAN - 2; ++j) {
        int at = j < SPAN ? j : (TAPS / SPAN - 1) * SPAN + j;
        float x = sample_at(start + at) - pivot;
        sums += moments(at >= k && at < k + TAPS ? x : 0.0);
    }
    for (int slice = 0; slice < SLICES; ++slice) {
        product += s_samples[slice * COLUMNS * SPAN + i];
        sums += s_cores[slice * COLUMNS + column];
        tap_sums += s_tap_sums[slice];
    }

    float count = float(TAPS), tap_energy = energy(tap_sums, count), window_energy = energy(sums, count);
    if (u_whole_mean) {
        precise float from_mean = (pivot - b_means[g_signal].x) - b_means[g_signal].y;
        float level = from_mean + sums.x / count;
        window_energy += count * level * level;
    }
    if (tap_energy <= count * k_least_variance) return 0.0;
    return pearson((product - tap_sums.x * (sums.x / count)) * inversesqrt(tap_energy), window_energy, count);
}

void write_peak(int offsets) {
    uvec2 best = k_no_candidate;
    for (int i = int(gl_LocalInvocationIndex); i < u_layout.x; i += THREADS) {
        best = better(best, b_candidates[g_signal * u_layout.x + i]);
    }
    int offset = int(group_best(best).y);
    if (gl_LocalInvocationIndex != 0u) return;
    ivec3 at = g_signal * offsets + clamp(offset + ivec3(-1, 0, 1), 0, offsets - 1);
    float fraction = peak_fraction(b_scores[at.x], b_scores[at.y], b_scores[at.z]);
    b_peaks[g_signal] = Peak(offset, at.z - at.x == 2 ? fraction : 0.0, b_scores[at.y]);
}

void main() {
    int group = u_first_group + int(gl_WorkGroupID.x), offsets = SAMPLES - TAPS + 1;
    g_signal = group / u_layout.x;
    int first_offset = group % u_layout.x * COLUMNS * SPAN;
    sum_products(first_offset);

    uvec2 best = k_no_candidate;
    for (int i = int(gl_LocalInvocationIndex); i < min(COLUMNS * SPAN, offsets - first_offset); i += THREADS) {
        float score = score_at(first_offset, i);
        b_scores[g_signal * offsets + first_offset + i] = score;
        best = better(best, candidate(score, uint(first_offset + i)));
    }
    best = group_best(best);
    if (gl_LocalInvocationIndex == 0u) b_candidates[group] = best;
    if (is_last_group(uint(g_signal), uint(u_layout.x))) write_peak(offsets);
}
