// Moves the method's boxes as the camera moved the picture, so that it searches where a still object would be.
#include "vision/camera/motion.glsl"
#include "vision/identities/estimate.glsl"
#include "vision/tracker/frame.glsl"

// For a group that owns the first `count` items of the list.
void carry_boxes(Motion motion, int count) {
    for (int item = int(gl_LocalInvocationIndex); item < count; item += int(gl_WorkGroupSize.x)) {
        int slot = listed[item];
        if (slot < 0) return;
        vec4 place = place_of(tracks[slot].box);
        vec4 carried = carried_place(place, motion.shift, motion.turn, u_frame_size);
        vec2 sides = u_follow_size ? clamp(carried.zw, MIN_SIZE, MAX_SIZE) : place.zw;
        vec2 centre = frame_confine(carried.xy, sides);
        tracks[slot].box = box_around(centre, sides);
        courses[slot].expected += centre - place.xy;
    }
}
