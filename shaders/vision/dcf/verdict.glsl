// From the best places of a frame's windows to a track's box, score and state. One invocation does this for a track.
#include "vision/dcf/geometry.glsl"
#include "vision/dcf/search.glsl"

const uint k_patience = 3u;             // Frames of doubt that make a loss.
const float k_default_lost_below = 0.3; // TrackerDesc's

// 1 for the object as it usually looks. Colour has a bounded say, as a change of light can spoil it at once.
float likeness(Candidate candidate) {
    // A filter can be fitted to anything, even to noise. Only a later frame shows that it has learned an object.
    if (models[slot].sights == 0u && candidate.peak < k_least_peak) return 0.0;
    float colour = clamp(candidate.colour / models[slot].usual_colour, k_least_colour, k_most_colour);
    return max(candidate.peak, 0.0) / models[slot].usual_peak * pow(colour, k_colour_trust);
}

float score_of(float like) {
    return clamp(pow(like + 1e-9, log(k_default_lost_below) / log(k_doubt_below)), 0.0, 1.0);
}

// The best of several thousand places on mere background comes close to the default limit, so under that the score
// falls steeply.
float steepened(float score) {
    float share = min(score / k_default_lost_below, 1.0);
    return score * share * share;
}

float sizes_apart(vec2 a, vec2 b) {
    return distance(a, b) / size_of(tracks[slot].box.zw);
}

// Whether a candidate is another object. One that the first wide search finds further off than the object can have
// gone is remembered as such, and followed for as long as the object is missing.
bool is_rival(Candidate candidate) {
    if (likeness(candidate) < k_doubt_below) return false;
    uint count = models[slot].rival_count, room = uint(models[slot].rivals.length());
    for (uint i = 0u; i < min(count, room); ++i) {
        if (sizes_apart(candidate.centre, models[slot].rivals[i]) > k_rival_reach) continue;
        models[slot].rivals[i] = candidate.centre;
        return true;
    }
    if (models[slot].doubts >= uint(k_search_turns) || likeness(candidate) < k_jump_above) return false;
    if (sizes_apart(candidate.centre, predicted_centre()) < k_leap) return false;
    models[slot].rivals[count % room] = candidate.centre;
    models[slot].rival_count = count + 1u;
    return true;
}

// All loads come first, as none starts before an earlier store.
void follow(Candidate candidate, float like) {
    vec4 box = tracks[slot].box;
    vec2 centre = frame_confine(candidate.centre, box.zw), shift = centre - box_centre(box);
    vec2 velocity = mix(courses[slot].velocity, shift / float(models[slot].doubts + 1u), k_velocity_rate);
    Pose found = pose_at(centre, box);
    uint sights = models[slot].sights + 1u;
    float lesson = clamp((like - k_doubt_below) / k_learn_ramp, 0.0, 1.0), lessons = models[slot].lessons + lesson;
    vec2 usual = mix(vec2(models[slot].usual_peak, models[slot].usual_colour), vec2(candidate.peak, candidate.colour),
                     max(k_peak_rate, 1.0 / float(sights + 1u)));

    tracks[slot].box.xy = box.xy + shift;
    tracks[slot].shift = shift;
    tracks[slot].state = k_tracked;
    courses[slot].expected = centre;
    courses[slot].velocity = velocity;
    models[slot].found = found;
    models[slot].peak = candidate.peak;
    models[slot].usual_peak = max(usual.x, k_least_peak);
    models[slot].usual_colour = max(usual.y, 0.05);
    models[slot].lesson = lesson;
    models[slot].lessons = lessons;
    models[slot].sights = sights;
    models[slot].doubts = models[slot].rival_count = 0u;
}

// The box stays. The search moves on as the object was moving, and leans towards a near miss.
void coast(Candidate candidate, float like) {
    float lean = k_lean * min(like / k_doubt_below, 1.0);
    vec2 expected = mix(courses[slot].expected + courses[slot].velocity, candidate.centre, lean);
    vec4 box = tracks[slot].box;
    vec2 roam = vec2(k_roam * size_of(box.zw));
    expected = clamp(expected, box_centre(box) - roam, box_centre(box) + roam);
    courses[slot].expected = clamp(expected, vec2(0.0), u_frame_size);
    courses[slot].velocity *= k_coasting;
    tracks[slot].shift = vec2(0.0);
    models[slot].lesson = 0.0;
    if (++models[slot].doubts >= k_patience) tracks[slot].state = k_lost;
}

void settle(Candidate candidate) {
    // At first it takes more to come back than to stay.
    float wariness =
        tracks[slot].state == k_lost ? max(k_regain - k_relief * float(models[slot].doubts), k_least_wariness) : 1.0;
    float like = likeness(candidate), score = score_of(like / wariness);
    float recent_score = mix(models[slot].recent_score, score, k_recent_rate);
    score = steepened(score);
    if (score >= u_lost_below) {
        follow(candidate, like);
    } else {
        coast(candidate, like);
    }
    tracks[slot].score = score;
    models[slot].recent_score = recent_score;
}

// A place in a wide window must be good in itself, and better than the near one.
Candidate best_of_all(inout bool jumped) {
    Candidate best = Candidate(predicted_centre(), 0.0, 0.0, 0.0);
    float to_beat = 0.0;
    for (int i = 0; i <= k_wide_windows; ++i) {
        Candidate candidate = findings[slot].candidates[i];
        bool near = i == 0, rival = (!near || models[slot].doubts > 0u) && is_rival(candidate);
        if (rival || candidate.merit <= to_beat || (!near && likeness(candidate) < k_jump_above)) continue;
        best = candidate;
        to_beat = candidate.merit;
        jumped = !near;
    }
    return best;
}

bool needs_wide_search(Candidate near) {
    float like = likeness(near);
    return like < k_search_below || steepened(score_of(like)) < u_lost_below || models[slot].doubts > 0u;
}

// Takes the best place of one window. The last of a track's windows decides.
void judge(Candidate candidate, int window) {
    if (u_purpose != k_near) {
        findings[slot].candidates[window] = candidate;
        if (!finishes_last(k_wide_windows + int(u_purpose == k_everywhere))) return;
        candidate = findings[slot].candidates[0];
    }
    bool jumped = false;
    if (u_purpose == k_wide || needs_wide_search(candidate)) {
        if (u_purpose == k_near) {
            findings[slot].candidates[0] = candidate;
            searching[atomicAdd(search_groups[0][0], 1u)] = slot;
            atomicAdd(search_groups[1][0], 1u);
            return;
        }
        candidate = best_of_all(jumped);
    }
    settle(candidate);
    models[slot].jumped = jumped;
}
