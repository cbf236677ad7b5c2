// The median of the confident tracks' shifts, by counting how many lie below each. For one group, of up to 1,024
// tracks.
#include "group.glsl"

const float k_confident = 0.5;

shared vec2 s_shifts[1024];
shared int s_shift_count;
shared vec2 s_middle[2];

// A barrier must follow.
void open_pan() {
    if (gl_LocalInvocationIndex != 0u) return;
    s_shift_count = 0;
    s_middle[0] = s_middle[1] = vec2(0.0);
}

void share_shift(vec2 shift, float score) {
    if (score >= k_confident) s_shifts[atomicAdd(s_shift_count, 1)] = shift;
}

// Offers shift `i` as the lower and the upper middle value of each axis. Its index breaks ties.
void offer_median(int i) {
    vec2 shift = s_shifts[i];
    ivec2 rank = ivec2(0);
    for (int j = 0; j < s_shift_count; ++j) {
        rank += j < i ? ivec2(lessThanEqual(s_shifts[j], shift)) : ivec2(lessThan(s_shifts[j], shift));
    }
    for (int side = 0; side < 2; ++side) {
        if (rank.x == (s_shift_count - 1 + side) / 2) s_middle[side].x = shift.x;
        if (rank.y == (s_shift_count - 1 + side) / 2) s_middle[side].y = shift.y;
    }
}

// Call it in uniform control flow only.
vec2 median_shift() {
    group_sync();
    for (int i = int(gl_LocalInvocationIndex); i < s_shift_count; i += int(gl_WorkGroupSize.x)) offer_median(i);
    group_sync();
    return 0.5 * (s_middle[0] + s_middle[1]);
}
