// Ends a step: steers the listed tracks, notes where they are for detections that come late, and takes the pan.
//
// One group; an invocation owns every 256th item of the list.
layout(local_size_x = 256) in;

#include "vision/tracker/history.glsl"
#include "vision/tracker/pan.glsl"
#include "vision/tracker/steer.glsl"

layout(location = 0) uniform bool u_all_tracks; // Otherwise some are catching up, and the pan stays.
layout(location = 1) uniform uint u_frame;
layout(location = 2) uniform int u_history_row;

bool is_listed(int item) {
    return item < tracks.length() && listed[item] >= 0;
}

void record(int slot) {
    Track track = tracks[slot];
    history[history_index(u_history_row, slot)] = box_around(courses[slot].expected, track.box.zw);
    tracks[slot].age = uint(max(int(u_frame - courses[slot].born_on), 0));
    if (track.state == k_tracked) share_shift(track.shift, track.score);
}

void main() {
    int own = int(gl_LocalInvocationIndex), stride = int(gl_WorkGroupSize.x);
    if (own == 0) s_reckoned_count = 0;
    open_pan();
    group_sync();
    for (int i = own; is_listed(i); i += stride) share_reckoning(i, u_frame);
    group_sync();
    for (int i = own; is_listed(i); i += stride) {
        steer(i, u_frame);
        record(listed[i]);
    }
    vec2 median = median_shift();
    if (own == 0 && u_all_tracks) pan = median;
}
