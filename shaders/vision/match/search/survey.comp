// Scores every place of one size of the template on a reduced grid, and lists the local maxima that beat the worst
// candidate kept so far.
//
// A group owns a tile of 64x32 places, with the cells under them in shared memory. An invocation owns eight places of a
// row, and at the end a block of 4x2, of which it lists the best maximum.
layout(local_size_x = 256) in;

const ivec2 k_tile = ivec2(64, 32);
const int k_tap_pitch = SURVEY_CELLS / 4, k_pitch = (k_tile.x / 4 + k_tap_pitch) | 1;

#define SPAN 8
#define TAP_QUADS (SURVEY_CELLS * k_tap_pitch)
#define PIXEL_QUADS ((k_tile.y + SURVEY_CELLS - 1) * k_pitch)
#include "vision/match/search/candidate.glsl"
#include "vision/match/search/cells.glsl"
#include "vision/match/search/sums.glsl"

layout(binding = 2) uniform sampler2D u_picture_cells;
layout(binding = 3) uniform sampler2D u_template_cells;
layout(std430, binding = 1) buffer Found {
    uint b_found_count;
    uvec4 b_found[];
};

layout(location = 0) uniform ivec4 u_job;   // Places across and down; the first tile; how many candidates are kept.
layout(location = 3) uniform ivec4 u_sizes; // Of the box, and of the picture.
layout(location = 4) uniform vec2 u_anchor; // A point of the template whose pixel makes a good pivot, from 0 to 1.

shared TapSums s_tap_sums; // Kept in registers through the inner loop, these would spill on Intel.

float shared_value(ivec2 p) {
    return s_pixels[p.y * k_pitch + p.x / 4][p.x % 4];
}

TapSums load_channel(ivec2 corner, ivec2 cells, int channel) {
    TapSums sums = TapSums(vec3(0.0), vec3(0.0));
    int me = int(gl_LocalInvocationIndex);
    if (me < cells.y * k_tap_pitch) {
        mat4x3 taps = mat4x3(0.0);
        for (int j = 0; j < 4; ++j) {
            ivec2 cell = ivec2(me % k_tap_pitch * 4 + j, me / k_tap_pitch);
            if (cell.x < cells.x) taps[j] = weigh_tap(texelFetch(u_template_cells, cell, 0), channel, sums);
        }
        put_taps(me, taps);
    }
    for (int i = me; i < (k_tile.y + cells.y - 1) * k_pitch; i += 256) {
        vec4 quad;
        for (int j = 0; j < 4; ++j) {
            ivec2 cell = corner + ivec2(i % k_pitch * 4 + j, i / k_pitch);
            quad[j] = texelFetch(u_picture_cells, min(cell, u_job.xy + cells - 2), 0)[channel];
        }
        s_pixels[i] = quad;
    }
    return group_tap_sums(sums);
}

// Only the tile's own places are compared, so a few slopes at its edges pass too.
bool is_maximum(ivec2 p, ivec2 last) {
    float highest = shared_value(p);
    for (int y = max(p.y - 1, 0); y <= min(p.y + 1, last.y); ++y)
        for (int x = -1; x <= 1; ++x) highest = max(highest, shared_value(ivec2(clamp(p.x + x, 0, last.x), y)));
    return shared_value(p) == highest;
}

void list_best(ivec2 corner, vec2 pitch) {
    int me = int(gl_LocalInvocationIndex);
    ivec2 last = min(u_job.xy - corner, k_tile) - 1, block = ivec2(me % 16 * 4, me / 16 * 2), p;
    Candidate bar = b_kept[u_job.w - 1].xyz, best = bar;
    for (p.y = block.y; p.y <= min(block.y + 1, last.y); ++p.y) {
        for (p.x = block.x; p.x <= min(block.x + 3, last.x); ++p.x) {
            ivec2 pixel = min(ivec2(vec2(corner + p) * pitch + 0.5), u_sizes.zw - u_sizes.xy);
            Candidate here = make_candidate(shared_value(p), pixel, max(u_sizes.x, u_sizes.y), false, vec2(0.0));
            if (outranks(here, best) && is_maximum(p, last)) best = here;
        }
    }
    if (best != bar) b_found[atomicAdd(b_found_count, 1u)] = uvec4(best, 0u);
}

void main() {
    int me = int(gl_LocalInvocationIndex), tile = u_job.z + int(gl_WorkGroupID.x);
    int tiles_across = (u_job.x + k_tile.x - 1) / k_tile.x;
    ivec2 corner = ivec2(tile % tiles_across, tile / tiles_across) * k_tile;
    // Neighbouring invocations own different rows, which the odd pitch puts in different banks.
    ivec2 own = ivec2(me / k_tile.y * SPAN, me % k_tile.y);
    int first = own.y * k_pitch + own.x / 4;
    Grid grid = make_grid(u_sizes.xy, u_sizes.xy, SURVEY_CELLS);

    vec4 fits[SPAN];
    for (int k = 0; k < SPAN; ++k) fits[k] = vec4(0.0);
    for (int channel = 0; channel < CHANNELS; ++channel) {
        TapSums taps = load_channel(corner, grid.cells, channel);
        if (me == 0) s_tap_sums = taps;
        float pivot = shared_value(own + ivec2(SPAN / 2, 0) + ivec2(u_anchor * vec2(grid.cells)));
        clear_sums();
        for (int row = 0; row < grid.cells.y; ++row)
            add_row(first + row * k_pitch, row * k_tap_pitch, (grid.cells.x + 3) / 4, pivot);
        group_sync();
        for (int k = 0; k < SPAN; ++k)
            fits[k] = (CHANNELS > 1 ? fits[k] : vec4(0.0)) + channel_fit(g_sums[k], pivot, s_tap_sums, channel);
    }
    for (int i = 0; i < SPAN / 4; ++i) {
        vec4 merits;
        for (int j = 0; j < 4; ++j) merits[j] = merit(fits[4 * i + j], grid.cells);
        s_pixels[first + i] = merits;
    }
    group_sync();
    list_best(corner, grid.pitch);
}
