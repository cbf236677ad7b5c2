// Takes slices of floats to halves and back. One invocation owns one slice.
#include "nn/halves.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) restrict buffer Values {
    vec4 values[];
};
// They are read back, as in a network: a compiler may take packing and unpacking at once for no change.
layout(std430, binding = 1) volatile restrict buffer Halves {
    uvec2 halves[];
};

void main() {
    uint own = gl_GlobalInvocationID.x;
    halves[own] = pack_halves(values[own]);
    values[own] = unpack_halves(halves[own]);
}
