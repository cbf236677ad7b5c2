// Folds each row of a generated value with COMBINE.
// One invocation owns every ROW_LANES-th element of a row. A group owns LANES / ROW_LANES rows, and folds the lanes of
// each in a tree.

#include "nn/generated.glsl"
#include "nn/layer_sizes.glsl"

layout(local_size_x = LANES) in;

shared float partial[LANES];

float element_at(uint i) {
    BODY
}

void main() {
    uint lanes = uint(ROW_LANES); // A power of two, and at most ROW_LENGTH.
    uint me = gl_LocalInvocationID.x;
    uint lane = me % lanes;
    uint row = group_index() * (uint(LANES) / lanes) + me / lanes;

    uint first = min(row, uint(ROWS - 1)) * uint(ROW_LENGTH);
    vec4 folded = vec4(element_at(first + lane));
    for (int turn = 1; turn < TURNS; ++turn) {
        uint i = lane + uint(turn) * lanes;
        if (i < uint(ROW_LENGTH)) folded = COMBINE(folded, vec4(element_at(first + i)));
    }

    for (uint width = lanes / 2u; width > 0u; width /= 2u) {
        if (lane >= width && lane < 2u * width) partial[me] = folded.x;
        group_sync();
        if (lane < width) folded = COMBINE(folded, vec4(partial[me + width]));
    }
    if (lane == 0u && row < uint(ROWS)) outputs[(outputs_start + OUTPUT_START) * 4u + row] = folded.x;
}
