// Moves the method's boxes as the camera moved the picture, so that it searches where a still object would be.
//
// An invocation owns one item of the list.
#include "vision/camera/motion.glsl"
#include "vision/identities/estimate.glsl"
#include "vision/tracker/frame.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 7) readonly buffer Motions {
    Motion motions[];
};

layout(location = 2) uniform int u_row;

void main() {
    int item = int(gl_GlobalInvocationID.x), slot = item < tracks.length() ? listed[item] : -1;
    if (slot < 0) return;
    Motion motion = motions[u_row];
    vec4 place = place_of(tracks[slot].box), carried = carried_place(place, motion.shift, motion.turn, u_frame_size);
    vec2 sides = u_follow_size ? clamp(carried.zw, MIN_SIZE, MAX_SIZE) : place.zw;
    vec2 centre = frame_confine(carried.xy, sides);
    tracks[slot].box = box_around(centre, sides);
    courses[slot].expected += centre - place.xy;
}
