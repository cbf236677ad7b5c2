// For a step that does not run camera.comp, as when tracks are catching up. One group.
layout(local_size_x = 64) in;

#include "vision/identities/carry.glsl"

layout(std430, binding = 7) readonly buffer Motions {
    Motion motions[];
};

layout(location = 1) uniform ivec2 u_row_and_count;

void main() {
    carry_boxes(motions[u_row_and_count.x], u_row_and_count.y);
}
