// A box that may become a peak. Merit, then reading order, then size rank them, so no result depends on timing.
#include "vision/peak.glsl"

// x: the rank of peak.glsl, or 0 for no candidate. y: the box's corner. z: 13 bits of its longer side, one that says
// whether it has settled, and nine for each axis of its offset.
#define Candidate uvec3

layout(std430, binding = 0) buffer Kept {
    uvec4 b_kept[];
};

const float k_offset_steps = 510.0;

Candidate make_candidate(float merit, ivec2 corner, int side, bool settled, vec2 offset) {
    uvec2 steps = uvec2(round((offset + 0.5) * k_offset_steps));
    return Candidate(candidate(merit, uint(corner.y << 16 | corner.x)),
                     uint(side) << 19 | uint(settled) << 18 | steps.y << 9 | steps.x);
}

float merit_of(Candidate c) {
    return uintBitsToFloat(c.x >= 0x80000000u ? c.x & 0x7fffffffu : ~c.x);
}

ivec2 corner_of(Candidate c) {
    return ivec2(c.y & 0xffffu, c.y >> 16);
}

int side_of(Candidate c) {
    return int(c.z >> 19);
}

// Its score is exact, and no box beside it is better.
bool is_settled(Candidate c) {
    return (c.z >> 18 & 1u) != 0u;
}

vec2 offset_of(Candidate c) {
    return vec2(ivec2(c.z & 511u, c.z >> 9 & 511u) - int(k_offset_steps) / 2) / k_offset_steps;
}

bool outranks(Candidate a, Candidate b) {
    return a.xy == b.xy ? a.z < b.z : beats(a.xy, b.xy);
}

// The template's shape with this longer side, as scaled_size has it in C++.
ivec2 scaled_size(ivec2 pattern, int side) {
    int longer = max(pattern.x, pattern.y);
    return max((2 * side * pattern + longer) / (2 * longer), 1);
}
