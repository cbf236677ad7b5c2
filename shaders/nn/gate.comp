// The gate of a squeeze-and-excite block: the mean of each plane, and then one or two fully connected layers.
// One group owns one item. In each of the three stages a team of neighbouring invocations owns one slice of the result,
// and an invocation every TEAM-th term of its sum. Results pass from stage to stage in shared memory.

#include "nn/layer_io.glsl"

layout(local_size_x = LANES) in;

// For each layer: four planes, which are the columns of a 4x4 block for each slice out and in, and then the bias.
layout(std430, binding = 0) readonly restrict buffer Weights {
    vec4 weights[];
};

shared vec4 partial_sums[LANES];
shared vec4 layer_inputs[2][MAX_SLICES];

// The sum over a team, whose size is a power of two, in its first invocation. Eight to one, as in pool_global.comp.
vec4 team_sum(vec4 sum, int lane, int team) {
    int member = lane & (team - 1);
    for (int count = team; count > 1; count = divide_up(count, 8)) {
        int kept = divide_up(count, 8);
        if (member >= kept && member < count) partial_sums[lane] = sum;
        group_sync();
        if (member < kept)
            for (int i = 1; i < 8; ++i)
                if (member + i * kept < count) sum += partial_sums[lane + i * kept];
    }
    return sum;
}

void take_means(int item, int lane) {
    int slice = lane / MEAN_TEAM, member = lane % MEAN_TEAM, pixels = IN_H * IN_W;
    vec4 sum = vec4(0.0);
    for (int turn = 0; turn < ROUNDS; turn += ROUNDS_STEP) {
        for (int c = 0; c < CHUNK; ++c) {
            int pixel = (turn * CHUNK + c) * MEAN_TEAM + member;
            sum += or_zero(Tap(load_input(item, min(slice, IN_SLICES - 1), min(pixel, pixels - 1)), pixel < pixels));
        }
    }
    sum = team_sum(sum, lane, MEAN_TEAM);
    if (member == 0 && slice < IN_SLICES) layer_inputs[0][slice] = sum / float(pixels);
    group_sync();
}

// Slice lane / team of a layer's result, in the first invocation of its team.
vec4 connect(int layer, int first, int slices_in, int slices_out, int lane, int team) {
    int slice = min(lane / team, slices_out - 1), plane = slices_in * slices_out;
    vec4 bias = weights[first + 4 * plane + slice], sum = vec4(0.0);
    for (int turn = 0; turn < divide_up(slices_in, team); ++turn) {
        int from = turn * team + lane % team, at = first + slice * slices_in + min(from, slices_in - 1);
        mat4 block = mat4(weights[at], weights[at + plane], weights[at + 2 * plane], weights[at + 3 * plane]);
        sum += or_zero(Tap(block * layer_inputs[layer][min(from, slices_in - 1)], from < slices_in));
    }
    return team_sum(sum, lane, team) + bias;
}

void main() {
    int lane = int(gl_LocalInvocationID.x), item = int(group_index());
    take_means(item, lane);
#if LAYERS == 2
    vec4 hidden = connect(0, 0, IN_SLICES, HIDDEN_SLICES, lane, HIDDEN_TEAM);
    if (lane % HIDDEN_TEAM == 0 && lane / HIDDEN_TEAM < HIDDEN_SLICES)
        layer_inputs[1][lane / HIDDEN_TEAM] = between(item, lane / HIDDEN_TEAM, 0, hidden);
    group_sync();
#endif
    vec4 result = connect(LAYERS - 1, LAST_AT, HIDDEN_SLICES, OUT_SLICES, lane, OUT_TEAM);
    if (lane % OUT_TEAM == 0 && lane / OUT_TEAM < OUT_SLICES) store_output(item, lane / OUT_TEAM, 0, result);
}
