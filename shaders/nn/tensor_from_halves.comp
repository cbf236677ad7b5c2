// Copies slices of halves into a tensor. One invocation owns one slice of one pixel; a group shares nothing.
#include "nn/halves.glsl"

#include "group.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 0) writeonly restrict buffer Tensor {
    vec4 tensor[];
};
layout(std430, binding = 1) readonly restrict buffer Page {
    uvec2 page[];
};

layout(location = 0) uniform ivec2 u_slices; // The first in the page, and their number.

void main() {
    int i = int(linear_group()) * LANES + int(gl_LocalInvocationID.x);
    if (i < u_slices.y) tensor[i] = unpack_halves(page[u_slices.x + i]);
}
