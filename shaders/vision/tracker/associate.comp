// Matches one keyframe's detections with the tracks as they were on that frame, best pairs first: in each round, a
// track and a detection that each prefer the other are paired. Then refreshes, retires and begins tracks.
//
// One group; an invocation owns one slot, one detection and every 1024th pair.
#define BOXES_BINDING 4
#define BOXES_LOCATION 6
#include "box_buffer.glsl"
#include "finite.glsl"
#include "vision/tracker/roster.glsl"

layout(location = 2) uniform int u_history_row;
layout(location = 3) uniform float u_min_iou;
layout(location = 4) uniform uint u_max_missed;
layout(location = 5) uniform vec4 u_picture; // The keyframe's size, then what turns its pixels into the tracks'.

const uint k_taken = ~0u;

// The best offer so far to each slot and to each detection; 0 for none.
shared uint s_slot_offers[k_max_tracks], s_detection_offers[k_max_tracks];
shared int s_last_round; // That left an offer unsettled.

// Each detection is loaded once, as its buffer may lie across the bus. OpenGL's least shared memory has no room for the
// classes, so they borrow that of the newcomers until the pairs are made.
shared vec4 s_detected[k_max_tracks];
#define s_classes s_newcomers

// Says whether it can be followed, by the rule of gpu_tracker_add.
bool share_detection(int detection) {
    vec4 box = box_at(detection);
    s_detected[detection] = box * u_picture.zwzw;
    s_classes[detection] = box_class(detection);
    return is_finite(box) && min(box.z, box.w) >= MIN_SIZE && max(box.z, box.w) <= MAX_SIZE &&
           box_touches(box, u_picture.xy) && s_classes[detection] >= 0;
}

// From 1 to 2 for an overlap with the track, where it was followed or reckoned to be. Failing that, up to 1 for a box
// of its class and about its size that is less than its size away, as after a slip or an occlusion. Otherwise 0.
float affinity(int slot, int detection) {
    int class_id = tracks[slot].class_id;
    if (class_id != k_no_class && class_id != s_classes[detection]) return 0.0;
    vec4 box = s_detected[detection], followed = history[history_index(u_history_row, slot)];
    vec4 reckoned = can_reckon(slot) ? box_around(reckoned_centre(slot, u_frame), followed.zw) : followed;
    vec2 overlaps = vec2(iou(followed, box), iou(reckoned, box));
    if (max(overlaps.x, overlaps.y) >= u_min_iou) return 1.0 + 0.5 * (overlaps.x + overlaps.y);

    float ratio = box_size(followed) / box_size(box);
    if (class_id == k_no_class || max(ratio, 1.0 / ratio) > 2.0) return 0.0;
    float apart = min(distance(box_centre(followed), box_centre(box)), distance(box_centre(reckoned), box_centre(box)));
    return max(1.0 - apart / box_size(box), 0.0);
}

// Offers are ordered by affinity, and then by the lower index of the partner.
uint offer(float value, int partner) {
    return uint(value * 1e6) << 10 | uint(k_max_tracks - 1 - partner);
}

int partner_of(uint offer) {
    return k_max_tracks - 1 - int(offer & 1023u);
}

// Every pair of a track and a detection that are both still free.
void make_offers(int live, int detections) {
    for (int pair = own_index(); pair < live * detections; pair += k_max_tracks) {
        int slot = listed[pair / detections], detection = pair % detections;
        if (s_slot_offers[slot] == k_taken || s_detection_offers[detection] == k_taken) continue;
        float value = affinity(slot, detection);
        if (value == 0.0) continue;
        atomicMax(s_slot_offers[slot], offer(value, detection));
        atomicMax(s_detection_offers[detection], offer(value, slot));
    }
}

// Gives the detection of this invocation's slot, or -1. `usable` is of its detection.
// Leaves k_taken as the offer of each detection that is paired or cannot be.
int pair_up(int detections, bool usable) {
    int own = own_index(), live = int(live_count), partner = -1;
    s_slot_offers[own] = 0u;
    s_detection_offers[own] = usable ? 0u : k_taken;
    if (own == 0) s_last_round = -1;
    group_sync();
    // Each round settles one more layer of boxes that lie on top of each other, and at least one pair.
    for (int round = 0; s_last_round == round - 1; ++round) {
        make_offers(live, detections);
        group_sync();
        bool offered = partner < 0 && s_slot_offers[own] != 0u;
        int choice = partner_of(s_slot_offers[own]);
        bool mutual = offered && partner_of(s_detection_offers[choice]) == own;
        group_sync();
        if (s_detection_offers[own] != k_taken) s_detection_offers[own] = 0u;
        group_sync();
        if (mutual) {
            partner = choice;
            s_detection_offers[choice] = k_taken;
        } else if (offered) {
            atomicMax(s_last_round, round);
        }
        s_slot_offers[own] = partner < 0 ? 0u : k_taken;
        group_sync();
    }
    return partner;
}

void miss(int slot) {
    bool began_later = int(courses[slot].born_on - u_frame) > 0;
    if (tracks[slot].class_id == k_no_class || began_later) return;
    if (++tracks[slot].missed >= u_max_missed) retire_track(slot);
}

void main() {
    int own = own_index(), detections = box_count();
    uint last_id = LAST_ID;
    open_roster();

    bool given = box_in_use(own), usable = given && share_detection(own);
    if (given && !usable) atomicAdd(unplaced, 1u);
    int partner = pair_up(detections, usable);
    if (partner >= 0) {
        refresh_track(own, s_detected[partner], s_detected[partner]);
        tracks[own].class_id = s_classes[partner];
    } else if (has_track(own)) {
        miss(own);
    }

    if (s_detection_offers[own] != k_taken) want_slot(own);
    int ids_left = int(min(~0u - last_id, uint(k_max_tracks)));
    int placed = place_newcomers(detections, ids_left), rank = newcomer_rank(own, placed);
    if (rank >= 0) {
        partner = s_newcomers[rank];
        begin_track(own, s_detected[partner], s_detected[partner], box_class(partner), last_id + 1u + uint(rank));
    }
    if (partner >= 0) {
        history[history_index(u_history_row, own)] = s_detected[partner];
        store_details(own, box_score(partner), result_words[camera_word() + 7 + 2 * own] + 1u);
        note_detection(own, box_centre(s_detected[partner]), u_frame);
    }

    close_roster(); // Its barrier also keeps LAST_ID until every invocation has read it.
    if (own == 0) {
        atomicAdd(unplaced, uint(ranks_of(detections).y - placed));
        LAST_ID += uint(placed);
    }
}
