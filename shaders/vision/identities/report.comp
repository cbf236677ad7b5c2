// Ends a step: moves the estimates on to this frame with what the method found, forgets tracks, and publishes the rest.
//
// One group, as slots.glsl shares it out.
#include "vision/camera/motion.glsl"
#include "vision/identities/publish.glsl"
#include "vision/tracker/pan.glsl"

layout(std430, binding = 7) readonly buffer Motions {
    Motion motions[];
};

layout(location = 0) uniform bool u_all_tracks; // Otherwise those of a late keyframe are catching up.
layout(location = 2) uniform ivec2 u_rows;      // Of the frame before, and of this one.
layout(location = 5) uniform uint u_remember;
layout(location = 6) uniform float u_lost_below;

// The followed objects of the frame before, as far as the last slot that has one.
shared vec4 s_places[k_max_tracks];
shared int s_place_count;

float crowding(int slot) {
    float covered = 0.0;
    for (int i = 0; i < s_place_count; i += 4) // Four reads in flight. A place past the count has no area.
        for (int j = 0; j < 4; ++j)
            covered = max(covered, float(i + j != slot) * common_area(s_places[slot], s_places[i + j]));
    return covered / (s_places[slot].z * s_places[slot].w);
}

Estimate step_on(int slot, Life life, Estimate before, Motion motion) {
    Track found = tracks[slot];
    bool followed = is_followed(life, before);
    Estimate e = advanced(before, motion.shift, motion.turn, u_size);
    if (life.detections == 0u && followed) {
        e = first_estimate(place_of(found.box), 1.0);
        e.score = found.score;
        e.since = before.since + 1.0;
        return e;
    }
    if (followed && found.score >= u_lost_below) return sighted(e, place_of(found.box), found.score, crowding(slot));
    return unsighted(e, followed ? found.score : 0.0);
}

// Its roll is under 30 degrees, where this series for the arc tangent is exact to a float. GLSL's atan need not be.
void publish_motion(Motion motion) {
    float zoom = length(motion.turn), t = motion.turn.y / (motion.turn.x + zoom), s = t * t;
    float roll = 2.0 * t * (1.0 - s * (1.0 / 3.0 - s * (1.0 / 5.0 - s * (1.0 / 7.0 - s / 9.0))));
    store_vector(camera_word(), motion.shift);
    store_vector(camera_word() + 2, vec2(zoom, roll));
    result_words[camera_word() + 4] = floatBitsToUint(motion.confidence);
    result_words[camera_word() + 5] = motion.cut;
}

void move_on(int slot, Life life, Estimate before, Motion motion) {
    Estimate e = step_on(slot, life, before, motion);
    estimates[estimate_index(u_rows.y, slot)] = e;
    tracks[slot].age = uint(max(int(u_frame - courses[slot].born_on), 0));
    vec4 place = best_place(life, e);
    bool shown = shows(slot, life, e, place);
    if (motion.cut != 0u && life.detections > 0u) lives[slot].cut_off = 1u;
    lives[slot].hidden_for = shown || life.class_id == k_no_class ? 0u : life.hidden_for + 1u;
    if (!shown || life.id == 0u) return;
    vec2 shift = place.xy - best_place(life, before).xy;
    store_vector(track_word(slot) + 4, shift);
    share_shift(shift, e.score);
}

void main() {
    if (own_index() == 0) s_place_count = 0;
    open_pan();
    open_identities();
    // Every load has a slot in range, so that none waits to learn whether its slot is in use.
    int last_slot = tracks.length() - 1;
    EACH_OWNED(own) {
        Life life = lives[min(own, last_slot)];
        Estimate before = estimates[estimate_index(u_rows.x, min(own, last_slot))];
        bool followed = has_track(own) && is_followed(life, before);
        s_places[own] = followed ? best_place(life, before) : vec4(0.0);
        if (followed) atomicMax(s_place_count, own + 1);
    }
    group_sync();

    Motion motion = motions[u_rows.y];
    EACH_OWNED(own) {
        Life life = lives[min(own, last_slot)];
        Estimate before = estimates[estimate_index(u_rows.x, min(own, last_slot))];
        if (has_track(own) && (u_all_tracks || life.detection >= 0)) move_on(own, life, before, motion);
    }
    // Tracks that are catching up stay listed until they have.
    if (u_rows.y != u_last_row) return;
    EACH_OWNED(own) {
        if (has_track(own) && (lives[own].cut_off != 0u || lives[own].hidden_for > u_remember)) end_identity(own);
    }
    close_identities();
    vec2 median = median_shift();
    if (own_index() != 0 || !u_all_tracks) return;
    store_vector(0, median);
    publish_motion(motion);
}
