// Reading a BoxBuffer, whoever made it. Define BOXES_BINDING, and BOXES_LOCATION for two uniforms in a row.
// BoxSource::bind sets all three.

layout(std430, binding = BOXES_BINDING) readonly buffer BoxWords {
    uint b_box_words[];
};

// Places are those of words, and -1 for what the buffer lacks.
layout(location = BOXES_LOCATION) uniform ivec4 u_box_list[2];
#define BOX_ROOM u_box_list[0].x
#define BOX_COUNT_AT u_box_list[0].y
#define BOX_STRIDE u_box_list[0].z
#define BOX_STATE_AT u_box_list[0].w
#define BOX_FIELDS_AT u_box_list[1] // The box, the score, the class and the id.

uint box_word(int record, int first, uint absent) {
    return first < 0 ? absent : b_box_words[first + record * BOX_STRIDE];
}

// No record from this one on is in use.
int box_count() {
    return int(min(box_word(0, BOX_COUNT_AT, ~0u), uint(BOX_ROOM)));
}

bool box_in_use(int record) {
    return record < box_count() && box_word(record, BOX_STATE_AT, 1u) == 1u;
}

// These take a record that is in use. Its numbers may be anything, NaN too.

vec4 box_at(int record) {
    int at = BOX_FIELDS_AT.x + record * BOX_STRIDE;
    return uintBitsToFloat(uvec4(b_box_words[at], b_box_words[at + 1], b_box_words[at + 2], b_box_words[at + 3]));
}

float box_score(int record) {
    return uintBitsToFloat(box_word(record, BOX_FIELDS_AT.y, floatBitsToUint(1.0)));
}

int box_class(int record) {
    return int(box_word(record, BOX_FIELDS_AT.z, 0u));
}

uint box_id(int record) {
    return box_word(record, BOX_FIELDS_AT.w, 0u);
}
