// Takes slices of floats to halves and back. One invocation owns one slice.
#include "nn/halves.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) restrict buffer Values {
    vec4 values[];
};
layout(std430, binding = 1) writeonly restrict buffer Halves {
    uvec2 halves[];
};

void main() {
    uvec2 pairs = pack_halves(values[gl_GlobalInvocationID.x]);
    halves[gl_GlobalInvocationID.x] = pairs;
    values[gl_GlobalInvocationID.x] = unpack_halves(pairs);
}
