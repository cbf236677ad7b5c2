// Pairs tracks with detections, best gains first, and then corrects, misses, begins and names tracks.
//
// Each track offers itself to its best detection, and to its next whenever a better offer pushes it out, until none is.
// One group; an invocation owns one slot and one detection.
#include "vision/identities/keyframe.glsl"
#include "vision/identities/publish.glsl"

layout(location = 2) uniform int u_row; // The keyframe's.

shared uint s_held[k_max_detections]; // The best offer that each detection has had.
shared uint s_named[k_max_detections / 32];
shared int s_last_round, s_newcomer_count, s_match_count, s_surprises;

const float k_surprise_steps = 65536.0; // Their sum is an integer, so that its order does not matter.

// Gives the detection of this invocation's slot, or -1.
int pair_up() {
    int own = own_index(), next = first_choice(own);
    uint choice = owns_track() ? choices[next] : 0u;
    for (int round = 0;; ++round) {
        bool offered = false;
        while (choice != 0u) {
            uint mine = offer(choice >> 10, own), held = atomicMax(s_held[partner_of(choice)], mine);
            offered = mine > held;
            if (mine >= held) break;
            choice = choices[++next];
        }
        if (offered) atomicMax(s_last_round, round);
        group_sync();
        bool settled = s_last_round < round;
        group_sync();
        if (settled) break;
    }
    return choice != 0u ? partner_of(choice) : -1;
}

// A detection that is left begins no track on top of one that was taken, though that may score less.
bool is_newcomer(int detection) {
    if (sightings[detection].state != k_usable || s_held[detection] != 0u || !can_begin(clue_at(detection)))
        return false;
    vec4 place = place_of(sightings[detection].box);
    for (int i = 0; i < sighting_count; ++i) {
        if (s_held[i] != 0u && overlap_of(place, place_of(sightings[i].box)) > k_twin) return false;
    }
    return true;
}

Life with_detection(Life life, int detection) {
    life = after_detection(life, clue_at(detection));
    life.detection = detection;
    return life;
}

void correct(int slot, int detection) {
    Life life = lives[slot];
    Clue clue = clue_at(detection);
    Estimate e = first_estimate(clue.place, clue.error);
    if (life.detections > 0u) {
        e = best_account(accounts_of(life, estimates[estimate_index(u_row, slot)], u_size), clue);
        atomicAdd(s_surprises, int(floor(k_surprise_steps * error_surprise(e, clue.place, clue.error) + 0.5)));
        atomicAdd(s_match_count, 1);
        e = detected(e, clue.place, clue.error);
    }
    estimates[estimate_index(u_row, slot)] = e;
    lives[slot] = with_detection(life, detection);
    refresh_track(slot, box_of(e.place), box_of(e.place));
    courses[slot].velocity = e.pace.xy;
}

void miss(int slot) {
    lives[slot].detection = -1;
    bool began_later = int(courses[slot].born_on - u_frame) > 0;
    if (lives[slot].class_id == k_no_class || began_later) return;
    lives[slot] = after_miss(lives[slot], uintBitsToFloat(choices[first_choice(slot) - 1]));
    if (lives[slot].id == 0u) end_identity(slot);
}

// Tracks that are now proven take ids in the order of their detections, for as long as there are ids. Gives how many.
uint name_tracks(int detection, uint last_id) {
    int own = own_index();
    bool proven = detection >= 0 && lives[own].id == 0u && is_proven(lives[own]);
    if (proven) atomicOr(s_named[detection / 32], 1u << (detection % 32));
    group_sync();
    int rank = 0, total = 0;
    for (int i = 0; i * 32 < sighting_count; ++i) {
        rank += members_before(s_named[i], i, detection);
        total += bitCount(s_named[i]);
    }
    if (proven && uint(rank) < ~0u - last_id) tracks[own].id = lives[own].id = last_id + 1u + uint(rank);
    return min(uint(total), ~0u - last_id);
}

void main() {
    int own = own_index();
    uint last_id = LAST_ID;
    s_held[own] = 0u;
    if (own < s_named.length()) s_named[own] = 0u;
    if (own == 0) s_last_round = -1, s_newcomer_count = s_match_count = s_surprises = 0;
    open_identities();

    int detection = pair_up();
    if (detection >= 0) correct(own, detection);
    if (detection < 0 && owns_track()) miss(own);

    bool newcomer = own < sighting_count && is_newcomer(own);
    if (newcomer) atomicAdd(s_newcomer_count, 1);
    if (own < sighting_count && sightings[own].state == k_unusable) atomicAdd(UNPLACED, 1u);
    group_sync();
    float idleness = 0.0;
    if (owns_track() && !is_followed(lives[own], estimates[estimate_index(u_row, own)]))
        idleness = 1.0 + estimates[estimate_index(u_row, own)].since;
    make_room(s_newcomer_count, idleness);
    int placed, rank = place_newcomers(sighting_count, newcomer, k_max_tracks, placed);
    if (rank >= 0) {
        detection = s_newcomers[rank];
        vec4 box = sightings[detection].box * u_picture.zwzw;
        begin_identity(own, box, box, with_detection(new_life(0u, k_no_class), detection), clue_at(detection).error);
    }
    uint named = name_tracks(detection, last_id);

    close_identities(); // Its barrier also keeps LAST_ID until every invocation has read it.
    close_fresh();
    if (own == 0) {
        atomicAdd(UNPLACED, uint(s_newcomer_count - placed));
        LAST_ID += named;
        noise = learned_noise(noise, float(s_surprises) / k_surprise_steps, float(s_match_count));
    }
}
