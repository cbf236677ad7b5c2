// The mean of each signal, as a wide float. A few groups share a signal, and the last to finish adds up their sums.
#include "finite.glsl"
#include "wide.glsl"
#define FINISHED_BINDING 5
#include "last_group.glsl"

layout(local_size_x = THREADS) in;

layout(std430, binding = 0) readonly buffer Signals {
    float b_signals[];
};
layout(std430, binding = 3) coherent buffer Sums {
    vec2 b_sums[];
}; // One for each group.
layout(std430, binding = 6) writeonly buffer Means {
    vec2 b_means[];
};

layout(location = 0) uniform int u_first_group;
layout(location = 1) uniform ivec4 u_layout; // Groups for each signal, at most THREADS; samples; the first word.

// 2^-29. A signal has at most 2^29 samples, so their sum times this cannot overflow.
const float k_shrink = 1.0 / 536870912.0;

#define Partial vec2
Partial combine(Partial a, Partial b) {
    return wide_add(a, b);
}
#include "reduce.glsl"

void main() {
    int me = int(gl_LocalInvocationIndex), group = u_first_group + int(gl_WorkGroupID.x);
    int groups = u_layout.x, samples = u_layout.y, signal = group / groups;
    vec2 sum = vec2(0.0);
    for (int i = group % groups * THREADS + me; i < samples; i += groups * THREADS) {
        sum = wide_add(sum, vec2(finite_or_zero(b_signals[u_layout.z + signal * samples + i]) * k_shrink, 0.0));
    }
    sum = group_reduce(sum);
    if (me == 0) b_sums[group] = sum;
    if (is_last_group(uint(signal), uint(groups))) {
        sum = group_reduce(me < groups ? b_sums[signal * groups + me] : vec2(0.0));
        if (me == 0) b_means[signal] = wide_divide(sum, wide(uint(samples))) * (1.0 / k_shrink);
    }
}
