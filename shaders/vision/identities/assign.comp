// Pairs tracks with detections, best gains first, and then corrects, misses, begins and names tracks.
//
// Each track offers itself to its best detection, and to its next whenever a better offer pushes it out, until none is.
// One group, as slots.glsl shares it out; the requests are detections.
#include "vision/identities/keyframe.glsl"
#include "vision/identities/publish.glsl"

layout(location = 2) uniform int u_row; // The keyframe's.

shared uint s_held[k_max_detections]; // The best offer that each detection has had.
shared uint s_choice[k_max_tracks];   // What each slot offers itself to, or 0,
shared int s_cursor[k_max_tracks];    // and where that is among the choices.
shared uint s_named[k_max_detections / 32];
shared int s_last_round, s_match_count, s_surprises;

const float k_surprise_steps = 65536.0; // Their sum is an integer, so that its order does not matter.

// Goes down a slot's choices until one holds its offer. Says whether that pushed in anew.
// As a `for` that steps the shared variables and returns from inside, NVIDIA's driver 580 loses the choice.
bool make_offer(int slot) {
    bool offered = false;
    uint choice = s_choice[slot];
    int next = s_cursor[slot];
    while (choice != 0u) {
        uint mine = offer(choice >> 10, slot), held = atomicMax(s_held[partner_of(choice)], mine);
        offered = mine > held;
        if (mine >= held) break;
        choice = choices[++next];
    }
    s_choice[slot] = choice;
    s_cursor[slot] = next;
    return offered;
}

// Leaves each slot's pair in s_choice.
void pair_up() {
    EACH_OWNED(own) {
        s_cursor[own] = first_choice(own);
        s_choice[own] = has_track(own) ? choices[first_choice(own)] : 0u;
    }
    for (int round = 0;; ++round) {
        bool offered = false;
        EACH_OWNED(own) {
            if (make_offer(own)) offered = true;
        }
        if (offered) atomicMax(s_last_round, round);
        group_sync();
        bool settled = s_last_round < round;
        group_sync();
        if (settled) break;
    }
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

// The detection that has just proven a slot's track, or -1.
int proof_of(int slot) {
    return has_track(slot) && lives[slot].id == 0u && is_proven(lives[slot]) ? lives[slot].detection : -1;
}

uint named_before(int detection) {
    int rank = 0;
    for (int i = 0; i * 32 < detection; ++i) rank += members_before(s_named[i], i, detection);
    return uint(rank);
}

// Tracks that are now proven take ids in the order of their detections, for as long as there are ids. Gives how many.
uint name_tracks(uint last_id) {
    EACH_OWNED(own) {
        int detection = proof_of(own);
        if (detection >= 0) atomicOr(s_named[detection / 32], 1u << (detection % 32));
    }
    group_sync();
    EACH_OWNED(own) {
        int detection = proof_of(own);
        uint rank = named_before(detection);
        if (detection >= 0 && rank < ~0u - last_id) tracks[own].id = lives[own].id = last_id + 1u + rank;
    }
    return min(named_before(sighting_count), ~0u - last_id);
}

// Tracks that the method no longer follows give way to newcomers, the longest unseen first.
float idleness_of(int slot) {
    if (!has_track(slot)) return 0.0;
    Estimate e = estimates[estimate_index(u_row, slot)];
    return is_followed(lives[slot], e) ? 0.0 : 1.0 + e.since;
}

void main() {
    uint last_id = LAST_ID;
    EACH_OWNED(own) {
        s_held[own] = 0u;
    }
    if (own_index() < s_named.length()) s_named[own_index()] = 0u;
    if (own_index() == 0) s_last_round = -1, s_match_count = s_surprises = 0;
    open_identities();

    pair_up();
    EACH_OWNED(own) {
        if (s_choice[own] != 0u) correct(own, partner_of(s_choice[own]));
        if (s_choice[own] == 0u && has_track(own)) miss(own);
        share_idleness(own, idleness_of(own));
        if (own < sighting_count && is_newcomer(own)) want_slot(own);
        if (own < sighting_count && sightings[own].state == k_unusable) atomicAdd(UNPLACED, 1u);
    }
    group_sync();
    int newcomers = ranks_of(sighting_count).y;
    make_room(newcomers);
    int placed = place_newcomers(sighting_count, k_max_tracks);
    EACH_OWNED(own) {
        int rank = newcomer_rank(own, placed);
        if (rank < 0) continue;
        int detection = s_newcomers[rank];
        vec4 box = sightings[detection].box * u_picture.zwzw;
        begin_identity(own, box, box, with_detection(new_life(0u, k_no_class), detection), clue_at(detection).error);
    }
    uint named = name_tracks(last_id);

    close_identities(); // Its barrier also keeps LAST_ID until every invocation has read it.
    close_fresh();
    if (own_index() == 0) {
        atomicAdd(UNPLACED, uint(newcomers - placed));
        LAST_ID += named;
        noise = learned_noise(noise, float(s_surprises) / k_surprise_steps, float(s_match_count));
    }
}
