// The statistics of a template, for template.glsl.
// An invocation owns every so many taps. Statistics merge by Chan's rule, which cancels nothing; the last group to
// finish merges those of all groups.
#include "vision/match/template.glsl"
#define FINISHED_BINDING 2
#include "last_group.glsl"

layout(local_size_x = THREADS) in;

// THREADS records: one for each group, then zeros. At the end, the first is of all groups.
layout(std430, binding = 1) coherent buffer Groups {
    TapStatistics b_groups[];
};

#define Partial TapStatistics
Partial combine(Partial a, Partial b) {
    // A share of 1 may not be exact, and a flat template must have no energy at all.
    if (a.count == 0u) return b;
    if (b.count == 0u) return a;
    vec2 share = wide_divide(wide(b.count), wide(a.count + b.count));
    float squares = 0.0;
    for (int channel = 0; channel < 3; ++channel) {
        vec2 step = wide_add(b.mean[channel], -a.mean[channel]);
        a.mean[channel] = wide_add(a.mean[channel], wide_multiply(step, share));
        squares += step.x * step.x;
    }
    a.energy = wide_add(wide_add(a.energy, b.energy), vec2(squares * (float(a.count) * share.x), 0.0));
    a.count += b.count;
    a.anchor = max(a.anchor, b.anchor);
    return a;
}
#include "reduce.glsl"

Partial of_taps(vec3 value, uint count, uint anchor) {
    return Partial(vec2[](vec2(value.r, 0.0), vec2(value.g, 0.0), vec2(value.b, 0.0)), vec2(0.0), vec2(0.0), count,
                   anchor);
}

void main() {
    uint me = gl_LocalInvocationIndex, groups = gl_NumWorkGroups.x;
    Partial mine = of_taps(vec3(0.0), 0u, 0u);
    ivec2 size = textureSize(u_taps, 0);
    for (int i = int(gl_GlobalInvocationID.x); i < size.x * size.y; i += int(groups) * THREADS) {
        vec4 tap = texelFetch(u_taps, ivec2(i % size.x, i / size.x), 0);
        if (tap.a != 0.0) mine = combine(mine, of_taps(tap.rgb, 1u, uint(i)));
    }
    mine = group_reduce(mine);
    if (me == 0u) b_groups[gl_WorkGroupID.x] = mine;
    if (is_last_group(0u, groups)) {
        mine = b_groups[me]; // NVIDIA refuses a coherent struct as an argument.
        mine = group_reduce(mine);
        mine.inverse_count = wide_divide(vec2(1.0, 0.0), wide(max(mine.count, 1u)));
        if (me == 0u) b_groups[0] = mine;
    }
}
