// The part of decoding that all families share. One invocation owns one place of the model's output, and appends it to
// the candidates if its score is high enough. A family's shader includes this and defines `decode`.
//
// Defines: PLACES, CLASSES, INPUT_W and INPUT_H, and OUTPUT_0, OUTPUT_1...: where each output starts in `outputs`.
#include "box.glsl"
#include "finite.glsl"
#include "nn/detectors/candidates.glsl"

layout(local_size_x = 128) in;
layout(location = 0) uniform float u_min_score;
layout(std430, binding = 0) readonly buffer Outputs {
    float outputs[];
};

const ivec2 k_input = ivec2(INPUT_W, INPUT_H);

// Fills in the box, the score and the class. It may stop once it knows that the score is not above u_min_score.
void decode(int place, inout Candidate candidate);

vec2 output_pair(int first, int step) {
    return vec2(outputs[first], outputs[first + step]);
}

// The first of the greatest among CLASSES values that lie `step` apart.
float best_class(int first, int step, out int class_id) {
    float best = outputs[first];
    class_id = 0;
    for (int c = 1; c < CLASSES; ++c) {
        float value = outputs[first + c * step];
        if (value > best) {
            best = value;
            class_id = c;
        }
    }
    return best;
}

// A cell of the grids of stride 8, 16 and 32, whose places follow one another, each grid row by row.
struct Cell {
    int level, index;
    vec2 position; // Column and row
    float stride;
};

Cell pyramid_cell(int place) {
    int level = 0;
    ivec2 grid = k_input / 8;
    for (; level < 2 && place >= grid.x * grid.y; ++level) {
        place -= grid.x * grid.y;
        grid /= 2;
    }
    return Cell(level, place, vec2(place % grid.x, place / grid.x), float(8 << level));
}

// From four values: the centre's offset in cells, and the logarithm of the size in cells.
vec4 pyramid_box(Cell cell, int first) {
    return box_around(cell.position + output_pair(first, 1), exp(output_pair(first + 2, 1))) * cell.stride;
}

void main() {
    int place = int(gl_GlobalInvocationID.x);
    if (place >= PLACES) return;
    Candidate candidate = Candidate(vec4(0.0), 0.0, 0, uint(place));
    decode(place, candidate);
    vec4 box = candidate.box;
    bool sound = is_finite(dot(box, box) + candidate.score) && box.z > 0.0 && box.w > 0.0;
    if (sound && candidate.score > u_min_score) candidates[atomicAdd(candidate_count, 1u)] = candidate;
}
