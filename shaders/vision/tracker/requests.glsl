// The host's changes to the set of tracks. Define REQUESTS_BINDING.
#include "vision/tracker/slots.glsl"

const int k_add = 0, k_refresh = 1, k_remove = 2, k_rescale = 3;

// A box from the host.
struct Request {
    vec4 source;
    vec4 start;
    int class_id;
    uint id;
};

layout(std430, binding = REQUESTS_BINDING) readonly buffer Requests {
    Request requests[];
};

layout(location = 7) uniform int u_requests;
layout(location = 8) uniform int u_action;
layout(location = 9) uniform vec2 u_scale;

bool is_named(int slot) {
    return u_requests > 0 && tracks[slot].id == requests[0].id;
}

int added_count() {
    return u_action == k_add ? u_requests : 0;
}

void rescale_course(int slot) {
    tracks[slot].box *= u_scale.xyxy;
    courses[slot].expected *= u_scale;
    courses[slot].velocity *= u_scale;
    courses[slot].pace *= u_scale;
    courses[slot].detected_at *= u_scale;
}

// Gives how many found room.
int place_requests() {
    int added = added_count();
    EACH_OWNED(own) {
        if (own < added) want_slot(own);
    }
    int placed = place_newcomers(added, added);
    if (own_index() == 0 && added > 0) {
        LAST_ID = requests[added - 1].id;
        UNPLACED += uint(added - placed);
    }
    return placed;
}
