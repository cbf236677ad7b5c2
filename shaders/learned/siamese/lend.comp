// Puts the filter's own box and state into each listed track, for its move. One invocation owns one track.
#include "learned/siamese/joint.glsl"

layout(local_size_x = LANES) in;

void main() {
    slot = slot_of(gl_GlobalInvocationID.x);
    if (slot < 0) return;
    vec4 last = tracks[slot].box, lent = offset_box(last, joints[slot].filter_offset);
    joints[slot].last = last;
    joints[slot].lent = lent;
    joints[slot].state = tracks[slot].state;
    tracks[slot].box = lent;
    tracks[slot].state = joints[slot].filter_state;
    courses[slot].expected += box_centre(lent) - box_centre(last);
}
