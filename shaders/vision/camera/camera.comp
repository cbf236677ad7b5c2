// The camera's motion from the last update's picture to this one's.
//
// One group follows one patch of a grid, and the last group to finish fits the motion to them all. It also
// carries the tracks' boxes, which saves a dispatch and its barrier.
layout(local_size_x = 64) in;

#define FINISHED_BINDING 4
#include "last_group.glsl"
#include "vision/camera/motion.glsl"
#include "vision/camera/sum.glsl"
#include "vision/identities/carry.glsl"
// After the sums.
#include "vision/camera/patch.glsl"
// After the patches, which it reads.
#include "vision/camera/fit.glsl"

layout(std430, binding = 3) coherent buffer Patches {
    Patch patches[];
};

layout(std430, binding = 5) writeonly buffer Motions {
    Motion motions[];
};

layout(location = 1) uniform ivec2 u_row_and_count;

void main() {
    int index = int(gl_WorkGroupID.x), own = int(gl_LocalInvocationIndex);
    // 16 along the longer side and 8 across. Odd rows are staggered, so that an upright edge meets few patches.
    vec2 place =
        vec2(float(index % 16) + 0.75 + 0.5 * float(index / 16 % 2), float(index / 16) + 0.75) / vec2(17.0, 8.5);
    Patch found = follow_patch(u_picture.xy * (u_picture.x >= u_picture.y ? place : place.yx));
    if (own == 0) patches[index] = found;
    if (!is_last_group(0u, uint(k_patches))) return;
    Motion motion = fit_motion(Patch[](patches[own], patches[own + 64]));
    if (own == 0) motions[u_row_and_count.x] = motion;
    carry_boxes(motion, u_row_and_count.y);
}
