// The sums of one round of round.glsl.
//
// A group owns one band (x), one channel of one size (y) and one candidate (z). A band is every so many chunks of the
// grid. All invocations load a chunk; then five in eight each own one of its rows under one row of places.
layout(local_size_x = 256) in;

#include "vision/match/search/round.glsl"

const int k_tap_pitch = k_chunk / 4, k_pitch = k_tap_pitch + 1;

#define SPAN k_shifts
#define TAP_QUADS (k_chunk * k_tap_pitch)
#define PIXEL_QUADS ((k_chunk + 2 * k_reach) * k_pitch)
#include "vision/match/search/sums.glsl"

layout(binding = 0) uniform sampler2D u_values;
layout(binding = 1) uniform sampler2D u_taps;
layout(location = 4) uniform vec2 u_anchor; // A point of the template whose pixel makes a good pivot, from 0 to 1.

// `cells` of the chunk that starts at `first` lie inside the grid.
void load_chunk(Trial trial, int channel, ivec2 first, ivec2 cells, inout TapSums sums) {
    int me = int(gl_LocalInvocationIndex);
    mat4x3 taps = mat4x3(0.0);
    for (int j = 0; j < 4; ++j) {
        ivec2 cell = ivec2(me % k_tap_pitch * 4 + j, me / k_tap_pitch);
        if (all(lessThan(cell, cells)))
            taps[j] = weigh_tap(template_cell(u_taps, trial.grid, first + cell), channel, sums);
    }
    put_taps(me, taps);
    for (int i = me; i < (cells.y + 2 * k_reach) * k_pitch; i += 256) {
        vec4 quad = vec4(0.0);
        for (int j = 0; j < 4; ++j) {
            ivec2 cell = ivec2(i % k_pitch * 4 + j, i / k_pitch);
            if (cell.x < cells.x + 2 * k_reach)
                quad[j] = picture_cell(u_values, trial.grid, trial.corner, first + cell - k_reach)[channel];
        }
        s_pixels[i] = quad;
    }
}

void main() {
    int me = int(gl_LocalInvocationIndex), band = int(gl_WorkGroupID.x);
    int size_index = int(gl_WorkGroupID.y) / CHANNELS, channel = int(gl_WorkGroupID.y) % CHANNELS;
    Trial trial = make_trial(b_kept[u_round.x + int(gl_WorkGroupID.z)].xyz, size_index);
    int chunks = trial.chunks.x * trial.chunks.y;
    if (!trial.wanted || band >= chunks) return;

    // One pixel, so that every band has the same bits.
    float pivot = texelFetch(u_values, trial.corner + ivec2(u_anchor * vec2(trial.size)), 0)[channel];
    int shift = me % 8, row = me / 8;
    TapSums taps = TapSums(vec3(0.0), vec3(0.0));
    clear_sums();
    for (int chunk = band; chunk < chunks; chunk += u_round.z) {
        ivec2 first = ivec2(chunk % trial.chunks.x, chunk / trial.chunks.x) * k_chunk;
        ivec2 cells = min(trial.grid.cells - first, k_chunk);
        load_chunk(trial, channel, first, cells, taps);
        group_sync();
        if (shift < k_shifts && row < cells.y)
            add_row((row + shift) * k_pitch, row * k_tap_pitch, (cells.x + 3) / 4, pivot);
        group_sync();
    }

    int record = record_at(size_index, channel, band);
    for (int k = 0; k < k_shifts; ++k) {
        vec4 sums = group_reduce_columns(g_sums[k], 8u);
        if (me < k_shifts) b_records[record + me * k_shifts + k] = sums;
    }
    taps = group_tap_sums(taps);
    if (me == 0) {
        b_records[record + k_record - 2] = vec4(taps.plain, 0.0);
        b_records[record + k_record - 1] = vec4(taps.products, pivot);
    }
}
