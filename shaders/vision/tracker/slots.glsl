// Beginning, refreshing and ending tracks, for the kernels that decide which slots are in use, under either rules.
//
// They run as one group. Invocation i owns slot i and request i, and with more TURNS every LANES-th after them.
#include "group.glsl"
#include "vision/tracker/tracks.glsl"

const int k_max_tracks = 1024;

// Their product is no less than the number of slots or requests.
#ifndef LANES
#define LANES 1024
#define TURNS 1
#endif
layout(local_size_x = LANES) in;

#define EACH_OWNED(own) for (int own = own_index(), turn = 0; turn < TURNS; own += LANES, ++turn)

// The slots that begin or are refreshed, and then -1.
layout(std430, binding = 5) writeonly buffer Fresh {
    int fresh[];
};

// The results, as ResultLayout in tracker_rules.h has them.
layout(std430, binding = 6) buffer ResultWords {
    uint result_words[];
};
#define LIVE_COUNT result_words[2]
#define UNPLACED result_words[3]
#define TENTATIVE_COUNT result_words[result_words.length() - 3]
#define FOLLOWED_COUNT result_words[result_words.length() - 2]
#define LAST_ID result_words[result_words.length() - 1]

layout(location = 1) uniform uint u_frame;

shared int s_newcomers[k_max_tracks]; // The requests that want a slot, in order.
shared int s_live, s_fresh;
shared uint s_free[k_max_tracks / 32], s_wanted[k_max_tracks / 32];

int own_index() {
    return int(gl_LocalInvocationIndex);
}

bool has_track(int slot) {
    return slot < tracks.length() && tracks[slot].state != k_empty;
}

void open_roster() {
    if (own_index() < s_free.length()) s_free[own_index()] = s_wanted[own_index()] = 0u;
    if (own_index() == 0) s_live = s_fresh = 0;
    group_sync();
}

// The method follows the tracks that are listed.
void list_track(int slot) {
    listed[atomicAdd(s_live, 1)] = slot;
}

void close_list() {
    group_sync();
    EACH_OWNED(own) {
        if (own >= s_live && own < tracks.length()) listed[own] = -1;
    }
    if (own_index() == 0) FOLLOWED_COUNT = uint(s_live);
}

// After close_list.
void close_fresh() {
    EACH_OWNED(own) {
        if (own >= s_fresh && own < tracks.length()) fresh[own] = -1;
    }
}

int track_word(int slot) {
    return 4 + 12 * slot;
}

int camera_word() {
    return (track_word(tracks.length()) + 63) / 64 * 64;
}

void store_details(int slot, float score, uint detections) {
    result_words[camera_word() + 6 + 2 * slot] = floatBitsToUint(score);
    result_words[camera_word() + 7 + 2 * slot] = detections;
}

void end_track(int slot) {
    tracks[slot] = Track(vec4(0.0), vec2(0.0), 0.0, k_empty, 0u, 0, 0u, 0u);
}

// The appearance comes from `source`, and the search begins at `start`.
void refresh_track(int slot, vec4 source, vec4 start) {
    tracks[slot].box = start;
    tracks[slot].score = 1.0;
    tracks[slot].state = k_tracked;
    tracks[slot].missed = 0u;
    courses[slot].hidden = 0u;
    courses[slot].source = source;
    courses[slot].expected = box_centre(start);
    fresh[atomicAdd(s_fresh, 1)] = slot;
}

void new_track(int slot, vec4 source, vec4 start, int class_id, uint id) {
    tracks[slot] = Track(vec4(0.0), vec2(0.0), 0.0, k_empty, id, class_id, 0u, 0u);
    courses[slot] = Course(vec4(0.0), vec2(0.0), vec2(0.0), vec2(0.0), 0u, u_frame, vec2(0.0), 0.0, 0.0, 0u);
    refresh_track(slot, source, start);
}

// The bits of `word`, which is word `index` of a set, that come before member `member`.
int members_before(uint word, int index, int member) {
    return bitCount(bitfieldExtract(word, 0, clamp(member - 32 * index, 0, 32)));
}

// How many slots before `index` are free, and how many requests before it want one.
ivec2 ranks_of(int index) {
    ivec2 ranks = ivec2(0);
    for (int i = 0; i * 32 < index; ++i)
        ranks += ivec2(members_before(s_free[i], i, index), members_before(s_wanted[i], i, index));
    return ranks;
}

void want_slot(int request) {
    atomicOr(s_wanted[request / 32], 1u << (request % 32));
}

// Hands at most `most` free slots, in order, to those of the first `requests` that want one. Gives how many found room.
int place_newcomers(int requests, int most) {
    EACH_OWNED(own) {
        if (own < tracks.length() && !has_track(own)) atomicOr(s_free[own / 32], 1u << (own % 32));
    }
    group_sync();
    EACH_OWNED(own) {
        if (bitfieldExtract(s_wanted[own / 32], own % 32, 1) != 0u) s_newcomers[ranks_of(own).y] = own;
    }
    ivec2 total = ranks_of(max(tracks.length(), requests));
    group_sync();
    return min(min(total.x, total.y), most);
}

// After that, the rank in `s_newcomers` of the request that a slot received, or -1.
int newcomer_rank(int slot, int placed) {
    if (bitfieldExtract(s_free[slot / 32], slot % 32, 1) == 0u) return -1;
    int rank = ranks_of(slot).x;
    return rank < placed ? rank : -1;
}
