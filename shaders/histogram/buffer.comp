// Adds the floats of a buffer to a histogram of BINS bins.
// A group owns every gl_NumWorkGroups.x-th run of THREADS * LOADS vec4s. An invocation owns LOADS vec4s of a run, and
// loads them all before it counts any, to keep the memory busy.
#include "histogram/axis.glsl"

layout(local_size_x = THREADS) in;

layout(std430, binding = 0) buffer Record {
    uint b_record[];
};
layout(std430, binding = 1) readonly buffer Quads {
    vec4 b_quads[];
};
layout(std430, binding = 2) readonly buffer Samples {
    float b_samples[];
}; // The same range as Quads.

layout(location = 0) uniform vec4 u_axis_estimate;
layout(location = 1) uniform uint u_samples;
layout(location = 2) uniform bool u_search;

void add_to_total(uint slot, uint count) {
    uint before = atomicAdd(b_record[slot], count);
    if (before + count < before) atomicOr(b_record[uint(BINS) + k_overflowed], 1u);
}

#include "histogram/count.glsl"

void main() {
    const uint run_quads = uint(THREADS * LOADS);
    Axis axis = make_axis(uint(BINS), k_floats, 0u, u_axis_estimate);
    uint whole_runs = u_search ? 0u : u_samples / (4u * run_quads);

    counting_begin();
    for (uint run = gl_WorkGroupID.x; run < whole_runs; run += gl_NumWorkGroups.x) {
        vec4 quads[LOADS];
        for (int i = 0; i < LOADS; ++i)
            quads[i] = b_quads[run * run_quads + uint(i * THREADS) + gl_LocalInvocationIndex];
        for (int i = 0; i < LOADS; ++i) {
            for (int lane = 0; lane < 4; ++lane) count(bin_of(axis, quads[i][lane], 1.0));
        }
    }
    uint rest = whole_runs * 4u * run_quads + gl_GlobalInvocationID.x;
    for (uint i = rest; i < u_samples; i += gl_NumWorkGroups.x * uint(THREADS)) {
        count(u_search ? search_bin(axis, b_samples[i], 1.0) : bin_of(axis, b_samples[i], 1.0));
    }
    counting_end();
}
