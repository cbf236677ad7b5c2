// One invocation owns one row of the model's outputs, and appends its box to the candidates if its score is high enough
// and its class is wanted. A group shares nothing.
#include "nn/detectors/append.glsl"
#include "nn/detectors/head.glsl"

// A NaN stays one.
float as_score(float value, float power) {
    if (is_nan(value)) return value;
    if (LOGITS == 1) value = logistic(value);
    return power == 1.0 ? value : pow(max(value, 1e-30), power);
}

// The score of the row's class: the one that it names, or else the first of the best. -1 is no class.
float class_score(int row, out int class_id) {
    Values scores = values_in_row(ivec3[](SCORES), row);
    float best = value_at(scores, 0);
#ifdef CLASS_ID
    float number = value_at(values_in_row(ivec3[](CLASS_ID), row), 0);
    class_id = is_finite(number) && number > -0.5 && number < float(CLASSES) - 0.5 ? int(number + 0.5) : -1;
#else
    class_id = 0;
    for (int c = 1; c < CLASSES; ++c) {
        float value = value_at(scores, c);
        if (value > best) {
            best = value;
            class_id = c;
        }
    }
#endif
    return as_score(best, CLASS_POWER);
}

vec4 decode_box(int row) {
    Values values = values_in_row(ivec3[](BOX), row);
    vec2 ab = pair_at(values, 0), cd = pair_at(values, 2);
    vec4 anchor = anchor_of(row);
    if (CODING == k_centre_size) return box_around(ab * anchor.zw, cd * anchor.zw);
    if (CODING == k_corners) return vec4(ab, cd - ab) * anchor.zwzw;
    if (CODING == k_log_size) return box_around(decode_position(anchor, ab), exp(cd * SIZE_GAIN) * anchor.zw);
    if (CODING == k_distances) return vec4(anchor.xy - ab * anchor.zw, (ab + cd) * anchor.zw);
    vec2 offset = tanh(clamp(ab, -10.0, 10.0)); // Some drivers' tanh overflows.
    return box_around(anchor.xy + offset * anchor.zw, vec2(logistic(cd.x), logistic(cd.y)) * k_input);
}

void main() {
    int row = int(gl_GlobalInvocationID.x);
    if (row >= ROWS) return;
#ifdef OVERFLOW
    if (row == 0) candidates_lost = outputs[OVERFLOW] != 0.0 ? 1u : 0u;
#endif
    float score = 1.0;
#ifdef OBJECT
    score = as_score(value_at(values_in_row(ivec3[](OBJECT), row), 0), OBJECT_POWER);
    if (score <= u_min_score) return; // Most rows end here, before their classes are read.
#endif
    int class_id;
    score *= class_score(row, class_id);
    if (class_id < 0 || !(score > u_min_score)) return;
    if ((classes_left_out[class_id >> 5] >> (class_id & 31) & 1u) != 0u) return;
    append_candidate(Candidate(decode_box(row), score, class_id, uint(row)));
}
