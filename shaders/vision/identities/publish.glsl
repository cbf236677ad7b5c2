// What the host sees of the tracks, and which of them the method follows. For the kernels of slots.glsl.
#include "vision/identities/state.glsl"
#include "vision/tracker/slots.glsl"

layout(location = 3) uniform int u_last_row; // The last update's.
layout(location = 4) uniform vec2 u_size;    // Of its picture.

shared int s_public, s_tentative;
shared float s_idleness[k_max_tracks];

void open_identities() {
    if (own_index() == 0) s_public = s_tentative = 0;
    open_roster();
}

// A box of the host's own is shown as the method says, until a detector misses it.
bool shows(int slot, Life life, Estimate e, vec4 place) {
    if (life.detections > 0u) return is_shown(life, e, place, u_size);
    return life.missed == 0u && tracks[slot].state == k_tracked;
}

vec4 best_place(Life life, Estimate e) {
    return life.detections > 0u ? fused(e).place : e.place;
}

void store_vector(int word, vec2 v) {
    result_words[word] = floatBitsToUint(v.x);
    result_words[word + 1] = floatBitsToUint(v.y);
}

// A lost track's box stays as it was. The shift is left to the kernel that knows it.
void publish_track(int slot, Life life, Estimate e) {
    int word = track_word(slot);
    vec4 place = best_place(life, e);
    bool shown = shows(slot, life, e, place);
    if (shown || result_words[word + 8] != life.id) {
        store_vector(word, box_of(place).xy);
        store_vector(word + 2, place.zw);
    }
    if (!shown) store_vector(word + 4, vec2(0.0));
    result_words[word + 6] = floatBitsToUint(is_followed(life, e) ? e.score : 0.0);
    result_words[word + 7] = shown ? k_tracked : k_lost;
    result_words[word + 8] = life.id;
    result_words[word + 9] = uint(life.class_id);
    result_words[word + 10] = tracks[slot].age;
    result_words[word + 11] = life.missed;
    store_details(slot, life.score, life.detections);
}

void unpublish(int slot) {
    for (int i = 0; i < 12; ++i) result_words[track_word(slot) + i] = 0u;
    store_details(slot, 0.0, 0u);
}

void end_identity(int slot) {
    end_track(slot);
    unpublish(slot);
}

// Every row gets the estimate, so that a late detection from before its time does not find the slot's last owner.
void begin_identity(int slot, vec4 source, vec4 start, Life life, float error) {
    new_track(slot, source, start, life.class_id, life.id);
    lives[slot] = life;
    Estimate e = first_estimate(place_of(start), error);
    for (int i = slot; i < estimates.length(); i += tracks.length()) estimates[i] = e;
}

// For make_room, of every slot that an invocation owns.
void share_idleness(int slot, float idleness) {
    s_idleness[slot] = slot >= tracks.length() ? 0.0 : has_track(slot) ? idleness : 1e30;
}

// After a barrier, ends tracks until `wanted` slots are free: the idlest first, and none whose idleness is 0.
void make_room(int wanted) {
    EACH_OWNED(own) {
        float idleness = s_idleness[own];
        if (wanted == 0 || idleness == 0.0 || !has_track(own)) continue;
        int before = 0;
        for (int i = 0; i < tracks.length(); ++i)
            before += int(s_idleness[i] > idleness || (s_idleness[i] == idleness && i < own));
        if (before < wanted) end_identity(own);
    }
}

// Publishes every track as it is on the last update, and lists those that the method follows.
void close_identities() {
    EACH_OWNED(own) {
        if (!has_track(own)) continue;
        Life life = lives[own];
        Estimate e = estimates[estimate_index(u_last_row, own)];
        if (is_followed(life, e)) list_track(own);
        if (life.id != 0u) publish_track(own, life, e);
        if (life.id != 0u) atomicAdd(s_public, 1);
        if (life.id == 0u) atomicAdd(s_tentative, 1);
    }
    close_list();
    if (own_index() != 0) return;
    LIVE_COUNT = uint(s_public);
    TENTATIVE_COUNT = uint(s_tentative);
}
