// From the network's best box and the filter's move to a track's box, score and state. One invocation does this.
#include "learned/siamese/joint.glsl"

const uint k_patience = 3u;         // Frames of doubt that make a loss, as in dcf.
const float k_regain = 1.5;         // How many times the score a lost track needs to come back.
const float k_least_side = 4.0;     // k_min_track_size
const float k_same_object = 0.4;    // Two boxes that overlap less are not taken for one object's.
const float k_certain_logit = 10.0; // More than NanoTrack has been seen to give to a look-alike.
const float k_leapt_score = 0.5;    // Even odds.
const float k_leap_ramp = 3.0;      // In logits, on either side of the one at which a leap is half heard.
const float k_accord_rate = 0.02;   // So the usual overlap is that of about two seconds.
const float k_overlap_ramp = 0.15;  // On either side of an overlap at which the filter's say is halved.
const vec4 k_most_offset = vec4(1.0);
const float k_most_wander = 3.0; // In sides: about as far as the filter searches.

struct Sight {
    vec4 box;
    float logit;
    float penalty; // 1 for a box of the expected size and aspect.
    float detail;  // 0 where the picture is bare, up to 1.
};

float chance_of(Sight sight) {
    return 1.0 / (1.0 + exp(-sight.logit / k_temperature));
}

// Near the expected box the network is accurate even when it is unsure. Elsewhere it may have seen a look-alike, of
// which the filter is the better judge.
float hearing(Sight sight, float overlap) {
    float witness = filter_found() ? smoothstep(0.0, k_witness, tracks[slot].score) : 0.0;
    float leap = smoothstep(-k_leap_ramp, k_leap_ramp, sight.logit - k_leap_logit - k_veto * witness);
    return sight.detail * mix(leap, 1.0, smoothstep(0.0, k_agreement, overlap));
}

// A network has its own idea of where an object ends: it may take in the hair of a face that was given without. The
// filter keeps to the box that was given, for as long as the object keeps its size and shape. From 0 to 1.
float rigidity(vec4 box) {
    float change = (abs(joints[slot].grown.x) + abs(joints[slot].grown.y)) / k_rigid_change;
    vec2 overlaps = vec2(joints[slot].accord - k_accord, iou(box, tracks[slot].box) - k_same_object);
    vec2 agreed = smoothstep(-k_overlap_ramp, k_overlap_ramp, overlaps);
    return filter_found() ? exp(-change * change) * agreed.x * agreed.y : 0.0;
}

// `rates` are of the centre and of the sides.
vec4 towards(vec4 from, vec4 to, vec2 rates) {
    return offset_box(from, rates.xxyy * offset_between(from, to));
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

// The box of a track that was found. `say` is the network's.
vec4 follow(Sight sight, vec4 expected, float say) {
    float size_rate = sight.penalty * mix(k_size_alone, k_size_trusted, filter_trust());
    vec4 box = towards(expected, sight.box, say * vec2(k_place_rate, size_rate));
    float overlap = filter_found() ? iou(sight.box, tracks[slot].box) : 0.0;
    joints[slot].accord = mix(joints[slot].accord, overlap, max(k_accord_rate, 1.0 / float(++joints[slot].sights)));
    box = bounded(towards(box, tracks[slot].box, rigidity(box) * vec2(k_rigid_place, k_rigid_size)), joints[slot].last);
    joints[slot].grown += log(box.zw / joints[slot].last.zw);
    joints[slot].wander = vec2(0.0);
    courses[slot].expected = box_centre(box);
    courses[slot].source = box;
    return box;
}

// The box stays. The filter goes its own way, and the network's search goes with whatever it half sees.
void coast(Sight sight, vec4 expected, float say) {
    vec4 last = joints[slot].last;
    vec2 step = k_wander_rate * say * (box_centre(sight.box) - box_centre(expected)) / last.zw;
    joints[slot].wander = clamp(joints[slot].wander + step, -k_most_wander, k_most_wander);
    joints[slot].filter_offset = offset_between(last, tracks[slot].box);
    joints[slot].filter_state = tracks[slot].state;
    courses[slot].expected -= box_centre(tracks[slot].box) - box_centre(last);
}

// For remember.comp.
void set_lesson(bool learns) {
    joints[slot].lessons += uint(learns);
    joints[slot].lesson = learns ? max(k_recent_rate, 1.0 / (k_first_weight + float(joints[slot].lessons))) : 0.0;
}

// Says whether the filter must start again from `courses[slot].source`.
bool settle(Sight sight, vec4 expected) {
    float sure = sight.detail * clamp(sight.logit / k_sure_logit, 0.0, 1.0), overlap = iou(sight.box, expected);
    float heard = hearing(sight, overlap);
    float score =
        mix(tracks[slot].score, heard * sure, k_network_say) / (joints[slot].state == k_lost ? k_regain : 1.0);

    vec4 last = joints[slot].last, box = last;
    bool found = score >= u_lost_below, restarts = false;
    if (found) {
        box = follow(sight, expected, heard * chance_of(sight));
        restarts = steer_filter(box, sure);
        joints[slot].leapt =
            (joints[slot].leapt || restarts || overlap < k_same_object) && sight.logit < k_certain_logit;
    } else {
        coast(sight, expected, heard * chance_of(sight));
    }
    set_lesson(found && overlap > k_same_object && sight.logit > k_learn_logit);
    joints[slot].doubts = found ? 0u : joints[slot].doubts + 1u;
    tracks[slot].box = box;
    tracks[slot].shift = box_centre(box) - box_centre(last);
    tracks[slot].score = joints[slot].leapt ? min(score, max(k_leapt_score, u_lost_below)) : score;
    tracks[slot].state = found ? k_tracked : joints[slot].doubts >= k_patience ? k_lost : joints[slot].state;
    return restarts;
}
