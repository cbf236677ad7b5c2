// Copies dense floats in NCHW order into a tensor. One invocation owns one slice of one pixel; a group shares nothing.
#include "group.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 0) writeonly restrict buffer Tensor {
    vec4 tensor[];
};
layout(std430, binding = 1) readonly restrict buffer Floats {
    float floats[];
};

layout(location = 0) uniform uvec4 u_tensor; // Channels, slices, the pixels of a plane, and all its vec4.

void main() {
    uint i = linear_group() * uint(LANES) + gl_LocalInvocationID.x;
    if (i >= u_tensor.w) return;
    uint plane = i / u_tensor.z, item = plane / u_tensor.y;
    uvec4 channels = plane % u_tensor.y * 4u + uvec4(0u, 1u, 2u, 3u);
    uvec4 at = (item * u_tensor.x + min(channels, u_tensor.x - 1u)) * u_tensor.z + i % u_tensor.z;
    vec4 values = vec4(floats[at.x], floats[at.y], floats[at.z], floats[at.w]);
    tensor[i] = mix(vec4(0.0), values, lessThan(channels, u_tensor.xxxx));
}
