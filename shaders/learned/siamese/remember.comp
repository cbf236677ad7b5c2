// Moves each track's recent features towards those that the search has where the object was found.
// One invocation owns one slice of one cell; row y of the groups owns item y.
#include "learned/siamese/joint.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 4) readonly restrict buffer Searches {
    vec4 searches[];
};
layout(std430, binding = 5) restrict buffer Templates {
    vec4 templates[]; // For each track, the first frame's features and then the recent ones.
};

layout(location = 1) uniform ivec4 u_features; // Slices; cells along a side of the template, and of the search.

void main() {
    int item = int(gl_WorkGroupID.y), index = int(gl_GlobalInvocationID.x);
    int side = u_features.y, wide = u_features.z, each = u_features.x * side * side;
    slot = slot_of(uint(item));
    if (slot < 0 || index >= each || joints[slot].lesson == 0.0) return;
    vec2 room = vec2(wide - side), corner = clamp(0.5 * room + joints[slot].found_cells, vec2(0.0), room);
    ivec2 near = ivec2(corner) + ivec2(index % side, index / side % side), far = min(near + 1, wide - 1);
    ivec2 rows = ((item * u_features.x + index / (side * side)) * wide + ivec2(near.y, far.y)) * wide;
    vec2 share = fract(corner);
    vec4 seen = mix(mix(searches[rows.x + near.x], searches[rows.x + far.x], share.x),
                    mix(searches[rows.y + near.x], searches[rows.y + far.x], share.x), share.y);
    int at = (2 * slot + 1) * each + index;
    templates[at] = mix(templates[at], seen, joints[slot].lesson);
}
