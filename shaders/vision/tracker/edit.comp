// The host's own changes to the set of tracks. One group; an invocation owns one slot and one request.
#include "vision/tracker/roster.glsl"

const int k_add = 0, k_refresh = 1, k_remove = 2, k_rescale = 3;

// A box from the host.
struct Request {
    vec4 source;
    vec4 start;
    int class_id;
    uint id;
};

layout(std430, binding = 4) readonly buffer Requests {
    Request requests[];
};

layout(location = 0) uniform int u_requests;
layout(location = 2) uniform int u_action;
layout(location = 3) uniform vec2 u_scale;

void rescale_track(int slot) {
    tracks[slot].box *= u_scale.xyxy;
    for (int i = slot; i < history.length(); i += tracks.length()) history[i] *= u_scale.xyxy;
    courses[slot].expected *= u_scale;
    courses[slot].velocity *= u_scale;
    courses[slot].pace *= u_scale;
    courses[slot].detected_at *= u_scale;
}

void main() {
    int own = own_index();
    open_roster();
    if (owns_track()) {
        bool named = u_requests > 0 && tracks[own].id == requests[0].id;
        if (u_action == k_refresh && named) {
            refresh_track(own, requests[0].source, requests[0].start);
            forget_detections(own);
        }
        if (u_action == k_remove && named) end_track(own);
        if (u_action == k_rescale) rescale_track(own);
    }

    int added = u_action == k_add ? u_requests : 0, placed;
    int rank = place_newcomers(added, own < added, added, placed);
    if (rank >= 0) {
        Request request = requests[rank];
        begin_track(own, request.source, request.start, request.class_id, request.id);
    }
    if (own == 0 && added > 0) {
        LAST_ID = requests[added - 1].id;
        unplaced += uint(added - placed);
    }
    close_roster();
}
