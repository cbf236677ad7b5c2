// A track's life: tentative until its detections prove it, then shown or hidden, and at last forgotten.
#include "vision/identities/estimate.glsl"

struct Life {
    uint id; // 0 while it is tentative.
    int class_id;
    float class_lead; // The votes by which its class leads.
    float score;      // Of its last detection, as given.
    float belief;     // The sum of its detections' evidence.
    uint detections;  // With none, it is the host's own box, and goes where the method says.
    uint missed;      // Keyframes in a row.
    uint covered;     // It was missed where another track was found.
    uint hidden_for;  // Frames in a row.
    uint cut_off;     // The scene has changed since its last detection.
    int detection;    // Of the last keyframe, or -1.
    float look_rate;  // At which it learns that one's look.
};

const float k_blind_frames = 4.0; // For which a track that the method has lost goes on at its pace, shown.
const float k_twin = 0.7;         // The overlap of two boxes on one object.
const float k_least_evidence = 0.03;
const float k_most_lead = 4.0; // So a class that was wrong is put right in about five keyframes.

// Scores are judged against their source's own range, from `least`, which is 0 unless one was negative, to `top`.
float confidence_of(float score, float least, float top) {
    return top > least ? clamp((score - least) / (top - least), 0.0, 1.0) : 1.0;
}

// A detection, as the rules see it.
struct Clue {
    vec4 place;
    int class_id;
    float score, confidence;
    float error;  // For detection_variance.
    float shadow; // Its greatest overlap with one that scores better.
};

Clue clue_of(vec4 box, int class_id, float score, float confidence, float shadow, float noise) {
    Clue clue;
    clue.place = place_of(box);
    clue.class_id = class_id;
    clue.score = score;
    clue.confidence = confidence;
    clue.error = exp(noise) * (1.0 + k_weak_noise * (1.0 - confidence));
    clue.shadow = shadow;
    return clue;
}

// Whether it can begin a track: it is not weak, and not a second box on an object.
bool can_begin(Clue clue) {
    return clue.confidence >= k_weak && clue.shadow <= k_twin;
}

Life new_life(uint id, int class_id) {
    Life life;
    life.id = id;
    life.class_id = class_id;
    life.class_lead = life.score = life.belief = life.look_rate = 0.0;
    life.detections = life.missed = life.covered = life.hidden_for = life.cut_off = 0u;
    life.detection = -1;
    return life;
}

// Clutter is often seen again and again with a middling score, so that proves little. It does in the end.
float evidence(float confidence) {
    return confidence < k_weak ? confidence - k_weak
                               : k_least_evidence + squared((confidence - k_weak) / (1.0 - k_weak));
}

Life after_detection(Life life, Clue clue) {
    life.class_lead += clue.class_id == life.class_id ? clue.confidence : -clue.confidence;
    if (life.class_lead < 0.0 || life.class_id < 0) life.class_id = clue.class_id;
    life.class_lead = min(abs(life.class_lead), k_most_lead);
    life.score = clue.score;
    life.belief = clamp(life.belief + evidence(clue.confidence), 0.0, k_mature + k_proof);
    life.detections += 1u;
    life.look_rate = max(k_look_rate, 1.0 / float(life.detections)) * squared(clue.confidence * (1.0 - clue.shadow));
    life.missed = life.covered = life.hidden_for = life.cut_off = 0u;
    return life;
}

// `overlap` is its greatest with a detection that is not weak.
Life after_miss(Life life, float overlap) {
    life.missed += 1u;
    if (overlap > k_covered) life.covered = 1u;
    return life;
}

bool is_proven(Life life) {
    return life.belief >= k_proof;
}

// Whether the method goes on following it. Otherwise it waits for a detection.
bool is_followed(Life life, Estimate e) {
    float grace = min(life.belief / k_mature, 1.0), spent = max(e.since / k_grace, float(life.missed) / k_misses);
    return life.missed == 0u || (life.covered == 0u && spent <= grace && e.drift <= squared(k_shown_drift));
}

// `place` is the fused one.
bool is_shown(Life life, Estimate e, vec4 place, vec2 picture) {
    bool inside =
        common_area(place, vec4(0.5 * picture, picture)) >= k_inside * min(place.z * place.w, picture.x * picture.y);
    return e.since == 0.0 || (is_followed(life, e) && e.unseen <= k_blind_frames && inside);
}
