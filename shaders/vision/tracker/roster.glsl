// The slots under the rules of overlap, where the host sees the method's own tracks.
#include "vision/tracker/history.glsl"
#include "vision/tracker/reckon.glsl"
#include "vision/tracker/slots.glsl"

void begin_track(int slot, vec4 source, vec4 start, int class_id, uint id) {
    new_track(slot, source, start, class_id, id);
    // A late detection from before its time finds it here, and not the slot's last owner.
    for (int i = slot; i < history.length(); i += tracks.length()) history[i] = start;
}

void retire_track(int slot) {
    end_track(slot);
    store_details(slot, 0.0, 0u);
}

void close_roster() {
    if (has_track(own_index())) list_track(own_index());
    close_list();
    close_fresh();
    if (own_index() == 0) LIVE_COUNT = uint(s_live);
}
