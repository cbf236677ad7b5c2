// The host's own changes to the set of tracks. One group; an invocation owns one slot and one request.
#define REQUESTS_BINDING 4
#include "vision/tracker/requests.glsl"
#include "vision/tracker/roster.glsl"

void rescale_track(int slot) {
    rescale_course(slot);
    for (int i = slot; i < history.length(); i += tracks.length()) history[i] *= u_scale.xyxy;
}

void main() {
    int own = own_index();
    open_roster();
    if (has_track(own)) {
        if (u_action == k_refresh && is_named(own)) {
            refresh_track(own, requests[0].source, requests[0].start);
            forget_detections(own);
        }
        if (u_action == k_remove && is_named(own)) retire_track(own);
        if (u_action == k_rescale) rescale_track(own);
    }

    int rank = newcomer_rank(own, place_requests());
    if (rank >= 0) {
        Request request = requests[rank];
        begin_track(own, request.source, request.start, request.class_id, request.id);
    }
    close_roster();
}
