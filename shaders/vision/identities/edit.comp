// The host's own changes to the set of tracks. One group, as slots.glsl shares it out.
#define REQUESTS_BINDING 7
#include "vision/identities/publish.glsl"
#include "vision/tracker/requests.glsl"

void rescale_identity(int slot) {
    vec4 scale = u_scale.xyxy;
    rescale_course(slot);
    for (int i = slot; i < estimates.length(); i += tracks.length()) {
        estimates[i].place *= scale;
        estimates[i].pace *= scale;
        estimates[i].sight *= scale;
        estimates[i].place_variance *= scale * scale;
        estimates[i].shared_variance *= scale * scale;
        estimates[i].pace_variance *= scale * scale;
        estimates[i].sight_variance *= scale * scale;
    }
    for (int i = 0; i < 4; ++i) {
        int word = track_word(slot) + i;
        result_words[word] = floatBitsToUint(uintBitsToFloat(result_words[word]) * scale[i]);
    }
}

void refresh_identity(int slot, Request request) {
    refresh_track(slot, request.source, request.start);
    estimates[estimate_index(u_last_row, slot)] = first_estimate(place_of(request.start), 1.0);
    lives[slot].missed = lives[slot].covered = lives[slot].hidden_for = 0u;
}

void main() {
    open_identities();
    EACH_OWNED(own) {
        if (has_track(own)) {
            if (u_action == k_refresh && is_named(own)) refresh_identity(own, requests[0]);
            if (u_action == k_remove && is_named(own)) end_identity(own);
            if (u_action == k_rescale) rescale_identity(own);
        }
        // The host cannot see tentative tracks, so they give way to its own.
        share_idleness(own, has_track(own) && lives[own].id == 0u ? 1.0 : 0.0);
    }
    group_sync();
    make_room(added_count());

    int placed = place_requests();
    EACH_OWNED(own) {
        int rank = newcomer_rank(own, placed);
        if (rank < 0) continue;
        Request request = requests[rank];
        begin_identity(own, request.source, request.start, new_life(request.id, request.class_id), 1.0);
    }
    close_identities();
    close_fresh();
}
