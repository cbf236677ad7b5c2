// What speaks for a detection being a track's object rather than a new one. A pair can be matched if its gain is above
// 0.
#include "vision/identities/life.glsl"

const float k_leap = 0.08;        // Of the picture's longer side: how far an object leaps in a frame, when it does.
const float k_unknown_pace = 0.4; // The share of k_leap_cost that a small object pays before its pace is known.
const float k_other_class_cost = 1.5;
const float k_senior = 30.0;                        // Detections.
const float k_most_look = 1.5, k_least_look = -2.5; // Of the logarithm of a look's distance, from even odds.

// Three accounts of where the object went.
struct Accounts {
    Estimate followed; // Where the method and its course agree.
    Estimate blind;    // The method slipped.
    Estimate leapt;    // It is faster than could be known, or frames were lost.
    float leap_cost;
};

Accounts accounts_of(Life life, Estimate e, vec2 picture) {
    Accounts accounts;
    accounts.followed = fused(e);
    accounts.blind = accounts.leapt = e;
    accounts.leap_cost = k_leap_cost;
    float leap = k_leap * max(picture.x, picture.y), frames = max(e.since, 1.0);
    if (life.detections == 1u && life.missed == 0u && max(e.place.z, e.place.w) < leap) {
        vec4 pace_variance = both(squared(leap), 0.0);
        accounts.leapt.place_variance += squared(frames) * pace_variance;
        accounts.leapt.shared_variance += frames * pace_variance;
        accounts.leapt.pace_variance += pace_variance;
        // It has not leapt if the method still sees it.
        accounts.leap_cost *= mix(k_unknown_pace - 1.0, 1.0, e.unseen > 0.0 ? 0.0 : e.score);
    } else {
        accounts.leapt.place_variance += both(squared(leap), 0.0);
    }
    return accounts;
}

// Errors have heavy tails, as detectors cut boxes short and objects turn round. The area in which the object may be
// costs what it does in a likelihood. Any less, and tracks that were long hidden take detections from those in sight.
float place_gain(Estimate e, Clue clue) {
    vec4 place = clue.place, variance = e.place_variance + detection_variance(e.place, clue.error),
         off = place - e.place;
    // Sides are compared by their ratio, so that half is as far off as double.
    off = vec4(off.x, off.y, e.place.z * log(place.z / e.place.z), e.place.w * log(place.w / e.place.w));
    vec4 errors = squared(off) / (k_tail * variance);
    return k_overlap_gain * overlap_of(e.place, place) -
           log(sqrt(variance.x) * sqrt(variance.y) / (e.place.z * e.place.w)) -
           k_centre_cost * log(1.0 + errors.x + errors.y) - k_side_cost * log(1.0 + errors.z + errors.w);
}

// Of the three accounts, in order.
vec3 place_gains(Accounts accounts, Clue clue) {
    return vec3(place_gain(accounts.followed, clue), place_gain(accounts.blind, clue) - k_blind_cost,
                place_gain(accounts.leapt, clue) - accounts.leap_cost);
}

Estimate best_account(Accounts accounts, Clue clue) {
    vec3 gains = place_gains(accounts, clue);
    if (gains.x >= max(gains.y, gains.z)) return accounts.followed;
    if (gains.y >= gains.z) return accounts.blind;
    return accounts.leapt;
}

// All of the gain but the look's.
float course_gain(Life life, Accounts accounts, Clue clue) {
    vec3 gains = place_gains(accounts, clue);
    float weakness = -log(0.05 + 0.95 * clue.confidence);
    float gain =
        k_base_gain + max(gains.x, max(gains.y, gains.z)) - (k_weak_cost + k_shadow_cost * clue.shadow) * weakness;
    if (life.class_id >= 0 && life.class_id != clue.class_id) gain -= k_other_class_cost;
    if (life.id == 0u) gain -= k_tentative_cost;
    if (life.missed > 0u) gain -= k_hidden_cost + k_weak_return_cost * weakness;
    return gain;
}

float likeness_gain(float cosine, float even_odds) {
    return clamp(log(even_odds / max(1.0 - cosine, 1e-4)), k_least_look, k_most_look);
}

// From the dot products of the two parts of a look. The network's is 0 if either look has none.
float look_gain(float colours, float network) {
    float gain = k_colour_gain * likeness_gain(colours, k_same_colours);
    return network == 0.0 ? gain : k_colours_beside * gain + k_network_gain * likeness_gain(network, k_same_network);
}

// A box that overlaps a better one partly shows the other object.
float look_share(Clue clue) {
    return 1.0 - 0.5 * clue.shadow;
}

// Of two tracks that could take a detection, the younger is often a twin that one odd box began. So the older goes
// first.
float priority(Life life, float gain) {
    return gain + k_seniority * log(min(float(life.detections) + 1.0, k_senior));
}
