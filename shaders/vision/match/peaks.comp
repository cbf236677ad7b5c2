// Picks one peak of a score map in each dispatch.
//
// A group owns a tile of the map and finds its best candidate; an invocation owns part of a column. The last group to
// finish takes the best of all tiles. The first dispatch covers the map. With MANY peaks, a candidate is a local
// maximum that is not near an earlier peak, so each later dispatch covers only the tiles near the newest one.
#include "vision/match/peak_record.glsl"
#include "vision/peak.glsl"
#define FINISHED_BINDING 2
#include "last_group.glsl"

layout(local_size_x = TILE_X, local_size_y = STRIPS) in;

layout(binding = 0) uniform sampler2D u_scores;
layout(std430, binding = 0) buffer Peaks {
    Peak b_peaks[];
};
layout(std430, binding = 1) coherent buffer Candidates {
    uvec2 b_candidates[];
}; // One for each tile.

layout(location = 0) uniform ivec4 u_sizes; // Of the map, and of the template.
layout(location = 1) uniform vec2 u_sense;  // 1 if higher scores are better, or -1; the least merit of a peak.
#if MANY
layout(location = 2) uniform ivec4 u_round; // The least distance between peaks; how many there are so far.
#endif

const int k_threads = TILE_X * STRIPS;
const int k_strip = TILE_Y / STRIPS;

uint pack_place(ivec2 p) {
    return uint(p.y << 16 | p.x);
}

ivec2 unpack_place(uint place) {
    return ivec2(place & 0xffffu, place >> 16u);
}

// Higher is better. Outside the map, that of the nearest place.
float merit(ivec2 p) {
    return u_sense.x * texelFetch(u_scores, clamp(p, ivec2(0), u_sizes.xy - 1), 0).x;
}

#if MANY

shared uint s_near[MAX_PEAKS]; // The earlier peaks that reach this tile.
shared uint s_near_count;

int peak_index() {
    return u_round.z;
}

ivec2 first_tile(ivec2 tiles) {
    ivec2 reach = max(ivec2(b_peaks[max(u_round.z - 1, 0)].box.xy) - u_round.xy + 1, 0);
    return min(reach / ivec2(TILE_X, TILE_Y), tiles - ivec2(gl_NumWorkGroups.xy));
}

void gather_near_peaks(ivec2 corner) {
    if (gl_LocalInvocationIndex == 0u) s_near_count = 0u;
    group_sync();
    for (int i = int(gl_LocalInvocationIndex); i < u_round.z; i += k_threads) {
        ivec2 p = ivec2(b_peaks[i].box.xy), nearest = clamp(p, corner, corner + ivec2(TILE_X, TILE_Y) - 1);
        if (b_peaks[i].found != 0u && all(lessThan(abs(p - nearest), u_round.xy))) {
            s_near[atomicAdd(s_near_count, 1u)] = pack_place(p);
        }
    }
    group_sync();
}

// Bit i says whether the place i below `top` is a candidate.
uint candidates(ivec2 corner, ivec2 top, float merits[k_strip]) {
    float rows[k_strip + 2];
    for (int i = 0; i < k_strip + 2; ++i) {
        ivec2 p = top + ivec2(0, i - 1);
        rows[i] = max(merit(p), max(merit(p - ivec2(1, 0)), merit(p + ivec2(1, 0))));
    }
    uint bits = 0u;
    for (int i = 0; i < k_strip; ++i) bits |= uint(merits[i] >= max(rows[i], max(rows[i + 1], rows[i + 2]))) << i;

    gather_near_peaks(corner);
    for (uint i = 0u; i < s_near_count; ++i) {
        ivec2 p = unpack_place(s_near[i]) - top;
        ivec2 covered = clamp(ivec2(p.y - u_round.y + 1, p.y + u_round.y), 0, k_strip);
        if (abs(p.x) < u_round.x) bits &= ~((1u << covered.y) - (1u << covered.x));
    }
    return bits;
}

#else

int peak_index() {
    return 0;
}

ivec2 first_tile(ivec2 tiles) {
    return ivec2(0);
}

uint candidates(ivec2 corner, ivec2 top, float merits[k_strip]) {
    return ~0u;
}

#endif

uvec2 best_in_tile(ivec2 corner) {
    ivec2 top = corner + ivec2(gl_LocalInvocationID.xy) * ivec2(1, k_strip);
    float merits[k_strip];
    for (int i = 0; i < k_strip; ++i) merits[i] = merit(top + ivec2(0, i));
    uint bits = candidates(corner, top, merits);
    uvec2 best = k_no_candidate;
    for (int i = 0; i < k_strip; ++i) {
        ivec2 p = top + ivec2(0, i);
        if ((bits >> i & 1u) != 0u && all(lessThan(p, u_sizes.xy)))
            best = better(best, candidate(merits[i], pack_place(p)));
    }
    return group_best(best);
}

Peak make_peak(uvec2 best) {
    ivec2 p = unpack_place(best.y);
    float top = merit(p);
    if (best == k_no_candidate || top < u_sense.y) return Peak(vec4(0.0), vec2(0.0), 0.0, 0u);
    vec2 offset = vec2(peak_fraction(merit(p - ivec2(1, 0)), top, merit(p + ivec2(1, 0))),
                       peak_fraction(merit(p - ivec2(0, 1)), top, merit(p + ivec2(0, 1))));
    bvec2 between = greaterThan(min(p, u_sizes.xy - 1 - p), ivec2(0));
    return Peak(vec4(p, u_sizes.zw), mix(vec2(0.0), offset, between), u_sense.x * top, 1u);
}

void main() {
    ivec2 tiles = (u_sizes.xy + ivec2(TILE_X, TILE_Y) - 1) / ivec2(TILE_X, TILE_Y);
    ivec2 tile = first_tile(tiles) + ivec2(gl_WorkGroupID.xy);
    uvec2 best = best_in_tile(tile * ivec2(TILE_X, TILE_Y));
    if (gl_LocalInvocationIndex == 0u) b_candidates[tile.y * tiles.x + tile.x] = best;

    if (is_last_group(0u, gl_NumWorkGroups.x * gl_NumWorkGroups.y)) {
        for (int i = int(gl_LocalInvocationIndex); i < tiles.x * tiles.y; i += k_threads) {
            best = better(best, b_candidates[i]);
        }
        best = group_best(best);
        if (gl_LocalInvocationIndex == 0u) b_peaks[peak_index()] = make_peak(best);
    }
}
