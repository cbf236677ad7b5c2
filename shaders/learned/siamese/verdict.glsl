// From the network's best box and the filter's move to a track's box, score and state. One invocation does this.
#include "learned/siamese/joint.glsl"

const uint k_patience = 3u;         // Frames of doubt that make a loss, as in dcf.
const float k_regain = 1.5;         // How many times the score a lost track needs to come back.
const float k_least_side = 4.0;     // k_min_track_size
const float k_same_object = 0.4;    // Two boxes that overlap less are not taken for one object's.
const float k_certain_logit = 10.0; // More than NanoTrack has been seen to give to a look-alike.
const float k_leapt_score = 0.5;    // Even odds.
const vec4 k_most_bias = vec4(0.25, 0.25, 0.5, 0.5);
const vec4 k_most_offset = vec4(1.0);

struct Sight {
    vec4 box;
    float logit;
    float penalty; // 1 for a box of the expected size and aspect.
    float detail;  // 0 where the picture is bare, up to 1.
};

float chance_of(Sight sight) {
    return 1.0 / (1.0 + exp(-sight.logit / k_temperature));
}

// A network has its own idea of where an object ends: it may take in the hair of a face that was given without.
vec4 unbiased(vec4 seen, vec4 expected) {
    vec4 bias = joints[slot].bias * (1.0 - k_bias_fade);
    if (joints[slot].steps++ == 0u && iou(seen, expected) > k_same_object)
        bias = k_bias_share * filter_trust() * clamp(offset_between(seen, expected), -k_most_bias, k_most_bias);
    joints[slot].bias = bias;
    return offset_box(seen, bias);
}

vec4 bounded(vec4 box, vec4 last) {
    vec2 sides = u_follow_size ? clamp(box.zw, min(last.zw, k_least_side), max(last.zw, u_frame_size)) : last.zw;
    return box_around(frame_confine(box_centre(box), sides), sides);
}

// The filter's box goes along with the track's if it found nothing itself, and is drawn a little towards it.
// Says whether the filter has strayed for so long that it must start again.
bool steer_filter(vec4 box, float sure) {
    vec4 offset = filter_found() ? offset_between(box, tracks[slot].box) : joints[slot].filter_offset;
    bool strayed = !filter_found() || iou(box, tracks[slot].box) < k_same_object;
    uint strays = strayed ? joints[slot].strays + uint(sure >= 1.0) : 0u;
    bool restarts = float(strays) >= k_restart_after;
    offset = clamp(offset, -k_most_offset, k_most_offset) * (1.0 - vec2(k_steer_place, k_steer_size).xxyy);
    joints[slot].filter_offset = restarts ? vec4(0.0) : offset;
    joints[slot].filter_state = restarts ? k_tracked : tracks[slot].state;
    joints[slot].strays = restarts ? 0u : strays;
    return restarts;
}

// Says whether the filter must start again from `courses[slot].source`.
bool settle(Sight sight, vec4 expected) {
    vec4 last = joints[slot].last, seen = unbiased(sight.box, expected);
    float trust = filter_trust();
    float sure = sight.detail * clamp(sight.logit / k_sure_logit, 0.0, 1.0), overlap = iou(seen, expected);
    // Near the expected box the network is accurate even when it is unsure. Elsewhere it may have seen a look-alike,
    // of which the filter is the better judge.
    float leap = pow(max(sure, 1e-6), k_leap_power) * (1.0 - k_veto * trust);
    float heard = sight.detail * mix(leap, 1.0, smoothstep(0.0, k_agreement, overlap));
    float score =
        mix(tracks[slot].score, heard * sure, k_network_say) / (joints[slot].state == k_lost ? k_regain : 1.0);

    vec4 box = last;
    bool found = score >= u_lost_below, restarts = false;
    if (found) {
        vec2 rates = mix(vec2(k_place_alone, k_size_alone), vec2(k_place_trusted, k_size_trusted), trust);
        rates *= heard * chance_of(sight) * vec2(1.0, sight.penalty);
        box = bounded(offset_box(expected, rates.xxyy * offset_between(expected, seen)), last);
        restarts = steer_filter(box, sure);
        courses[slot].expected = box_centre(box);
        courses[slot].source = box;
        joints[slot].leapt =
            (joints[slot].leapt || restarts || overlap < k_same_object) && sight.logit < k_certain_logit;
    } else { // The box stays, and the filter goes its own way.
        joints[slot].filter_offset = offset_between(last, tracks[slot].box);
        joints[slot].filter_state = tracks[slot].state;
        courses[slot].expected -= box_centre(tracks[slot].box) - box_centre(last);
    }
    joints[slot].doubts = found ? 0u : joints[slot].doubts + 1u;
    tracks[slot].box = box;
    tracks[slot].shift = box_centre(box) - box_centre(last);
    tracks[slot].score = joints[slot].leapt ? min(score, max(k_leapt_score, u_lost_below)) : score;
    tracks[slot].state = found ? k_tracked : joints[slot].doubts >= k_patience ? k_lost : joints[slot].state;
    return restarts;
}
