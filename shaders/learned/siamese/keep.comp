// Keeps each fresh track's template features, in slices as the head takes them, and starts its Joint.
// One invocation owns one slice of one cell; row y of the groups owns item y.
#include "learned/siamese/joint.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 4) readonly restrict buffer Found {
    float found[];
};
layout(std430, binding = 5) writeonly restrict buffer Templates {
    vec4 templates[];
};

layout(location = 1) uniform ivec2 u_features; // Channels and cells.

void main() {
    int item = int(gl_WorkGroupID.y), index = int(gl_GlobalInvocationID.x),
        each = (u_features.x + 3) / 4 * u_features.y;
    slot = slot_of(uint(item));
    if (slot < 0 || index >= each) return;
    vec4 slice = vec4(0.0);
    for (int lane = 0; lane < 4; ++lane) {
        int channel = index / u_features.y * 4 + lane;
        if (channel < u_features.x)
            slice[lane] = found[(item * u_features.x + channel) * u_features.y + index % u_features.y];
    }
    for (int recent = 0; recent < 2; ++recent) templates[(2 * slot + recent) * each + index] = slice;
    if (index == 0)
        joints[slot] = Joint(vec4(0.0), vec4(0.0), vec4(0.0), vec2(0.0), vec2(0.0), vec2(0.0), 0.0, 0.0, k_tracked,
                             k_tracked, 0u, 0u, 0u, 0u, false);
}
