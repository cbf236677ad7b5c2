// Reading a detector's outputs as a DetectorHeadDesc describes them; head_layout.cpp writes the defines. A field, such
// as BOX, is an ivec3 for each level: where its first value lies, and the steps to the next row and the next column.

layout(std430, binding = 0) readonly buffer Outputs {
    float outputs[];
};
layout(std430, binding = 2) readonly buffer Tables {
    uint classes_left_out[CLASS_WORDS];
    vec4 anchors[]; // The origin, then the unit
};

// BoxCoding
const int k_centre_size = 0, k_corners = 1, k_log_size = 2, k_distances = 3, k_squashed = 4;

const vec2 k_input = vec2(INPUT_W, INPUT_H);
const int k_level_starts[LEVELS] = int[](LEVEL_STARTS);

// The values of one field in one row.
struct Values {
    int first, step;
};

Values values_in_row(const ivec3 field[LEVELS], int row) {
    ivec3 place = field[0];
    int start = 0;
    for (int level = 1; level < LEVELS; ++level) {
        if (row < k_level_starts[level]) break;
        place = field[level];
        start = k_level_starts[level];
    }
    return Values(place.x + (row - start) * place.y, place.z);
}

float value_at(Values values, int column) {
    return outputs[values.first + column * values.step];
}

vec2 pair_at(Values values, int column) {
    return vec2(value_at(values, column), value_at(values, column + 1));
}

float logistic(float x) {
    return 1.0 / (1.0 + exp(-x));
}

// With no anchors, every row has the same.
vec4 anchor_of(int row) {
    if (CODING >= k_log_size) return anchors[row];
    return vec4(0.0, 0.0, NORMALISED == 1 ? k_input : vec2(1.0));
}

// A centre or a point, in the input's pixels.
vec2 decode_position(vec4 anchor, vec2 coded) {
    return anchor.xy + coded * anchor.zw * (CODING >= k_log_size ? CENTRE_GAIN : 1.0);
}
