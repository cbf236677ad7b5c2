// What joins the network to dcf, the filter.
//
// The filter has a box of its own, kept as an offset from the track's. It is lent the track for its move, and the
// network then searches round the place that this suggests. So the network can move the track's box without pulling the
// filter off what it has learned.
#include "vision/tracker/frame.glsl"

int slot;

#include "learned/siamese/settings.glsl"

struct Joint {
    vec4 last;          // The track's box before this frame,
    vec4 lent;          // and the filter's.
    vec4 filter_offset; // From the track's box to the filter's, between frames.
    vec2 grown;         // The logarithms of the track's sides, less those when it began or was refreshed.
    vec2 wander;        // From the track's box to the network's search, in its sides, while it is not found.
    vec2 found_cells;   // From the search's centre to the object's,
    float lesson;       // and the share of the recent features that those there replace.
    float accord;       // The usual overlap of the filter's box with the network's.
    uint state;         // The track's, while it is lent.
    uint filter_state;
    uint sights;  // Frames with the object, since the track began or was refreshed,
    uint lessons; // and those of them that the recent features have learned from.
    uint doubts;  // Frames in a row with too low a score.
    uint strays;  // Frames in a row in which the network was sure and the filter was not on its box.
    bool leapt;   // Onto what may be another object, and the network has not been certain since.
};

layout(std430, binding = 3) buffer Joints {
    Joint joints[];
};

layout(location = 0) uniform int u_first; // The place in the list of item 0.

// -1 past the last.
int slot_of(uint item) {
    int place = u_first + int(item);
    return place < listed.length() ? listed[place] : -1;
}

// An offset is a shift of the centre, in the sides of the box that it starts from, and then the logarithm of the
// sides' growth.
vec4 offset_between(vec4 from, vec4 to) {
    return vec4((box_centre(to) - box_centre(from)) / from.zw, log(to.zw / from.zw));
}

vec4 offset_box(vec4 box, vec4 offset) {
    return box_around(box_centre(box) + offset.xy * box.zw, box.zw * exp(offset.zw));
}

// The rest are for after the filter's move.

bool filter_found() {
    return tracks[slot].score >= u_lost_below;
}

float filter_trust() {
    return filter_found() ? smoothstep(0.0, k_full_trust, tracks[slot].score) : 0.0;
}

// The track's box, moved and grown as the filter's was. A lost track's goes wherever the filter is searching.
vec4 expected_box() {
    Joint joint = joints[slot];
    float share = joint.state == k_lost ? 1.0 : mix(k_doubted_shift, 1.0, filter_trust());
    vec2 shift = share * (courses[slot].expected - box_centre(joint.lent)) + joint.wander * joint.last.zw;
    return box_around(box_centre(joint.last) + shift,
                      joint.last.zw * pow(tracks[slot].box.zw / joint.lent.zw, vec2(share * k_filter_growth)));
}
