// Writes how many items are in use into the indirect command of each dispatch of a network.
// One group; an invocation owns every LANES-th command.
#include "group.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 0) restrict buffer Commands {
    uint items_in_use;
    uvec4 commands[]; // The groups along x, y and z; then 1 for the step that writes the outputs.
};
layout(std430, binding = 1) readonly buffer Words {
    uint words[];
};

layout(location = 0) uniform int u_max_items;
layout(location = 1) uniform int u_count_at; // Among the words; -1 for all items.

void main() {
    uint before = items_in_use;
    uint now = min(u_count_at < 0 ? ~0u : words[u_count_at], uint(u_max_items));
    for (int i = int(gl_LocalInvocationID.x); i < commands.length(); i += LANES)
        commands[i].y = commands[i].w == 1u ? max(now, before) : now;
    memoryBarrierBuffer();
    group_sync();
    if (gl_LocalInvocationID.x == 0u) items_in_use = now;
}
