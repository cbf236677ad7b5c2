// Makes peaks of the sorted candidates, leaving out each that is near a better peak.
// One group does it all, and an invocation owns every THREADS-th candidate.
#include "vision/match/peak_record.glsl"
#include "vision/match/search/candidate.glsl"

layout(local_size_x = THREADS) in;

layout(std430, binding = 1) writeonly buffer Peaks {
    Peak b_peaks[];
};

layout(location = 0) uniform ivec4 u_sizes;  // The template's; the least distance between peaks, or 0 for the default.
layout(location = 1) uniform vec2 u_sense;   // 1 if higher scores are better, or -1; the least merit of a peak.
layout(location = 2) uniform ivec2 u_counts; // Of candidates, and of records for peaks.

shared int s_next;

ivec4 box_of(Candidate c) {
    return ivec4(corner_of(c), scaled_size(u_sizes.xy, side_of(c)));
}

// By their centres, in half pixels. The default is half the larger box, which keeps a detail of a match from passing
// for another.
bool is_near(ivec4 a, ivec4 b) {
    ivec2 least = u_sizes.z > 0 ? u_sizes.zw : (max(a.zw, b.zw) + 1) / 2;
    return all(lessThan(abs(2 * (a.xy - b.xy) + a.zw - b.zw), 2 * least));
}

void main() {
    int me = int(gl_LocalInvocationIndex);
    uint left = 0u; // Bit i is for this invocation's candidate i.
    for (int i = 0; me + i * THREADS < u_counts.x; ++i) {
        Candidate c = b_kept[me + i * THREADS].xyz;
        left |= uint(c.x != 0u && merit_of(c) >= u_sense.y) << i;
    }
    int peak = 0;
    for (; peak < u_counts.y; ++peak) {
        if (me == 0) s_next = u_counts.x;
        group_sync();
        if (left != 0u) atomicMin(s_next, me + findLSB(left) * THREADS);
        group_sync();
        int next = s_next;
        group_sync();
        if (next == u_counts.x) break;

        Candidate best = b_kept[next].xyz;
        float score = merit_of(best) == 0.0 ? 0.0 : u_sense.x * merit_of(best); // Never -0.
        if (me == 0) b_peaks[peak] = Peak(vec4(box_of(best)), offset_of(best), score, 1u);
        for (int i = 0; left >> i != 0u; ++i)
            if (is_near(box_of(b_kept[me + i * THREADS].xyz), box_of(best))) left &= ~(1u << i);
    }
    for (peak += me; peak < u_counts.y; peak += THREADS) b_peaks[peak] = Peak(vec4(0.0), vec2(0.0), 0.0, 0u);
}
