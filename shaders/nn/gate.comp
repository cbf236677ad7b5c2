// The gate of a squeeze-and-excite block: the mean of each plane, and then one or two fully connected layers.
//
// One group owns SHARE slices of one item's gate, and computes all that comes before the last layer for itself. In each
// stage a team of neighbouring invocations owns one slice of the result, and an invocation every TEAM-th term of its
// sum. The first invocations then add the teams' terms up, one slice each, so that the other warps only wait.

#include "nn/layer_io.glsl"

layout(local_size_x = LANES) in;

// For each layer: four planes, which are the columns of a 4x4 block for each slice out and in, and then the bias.
layout(std430, binding = 0) readonly restrict buffer Weights {
    vec4 weights[];
};

shared vec4 terms[LANES + MAX_SLICES]; // [slice][member], with one spare in each row, so that rows differ in bank
shared vec4 layer_inputs[MAX_SLICES];

const int k_fold = 16; // The most terms that one invocation adds. No team is larger than its square.

int lane;

// Slice `lane` of the teams' sums, in the first `slices` invocations. Uniform control flow only.
vec4 team_sum(vec4 term, int slices, int team) {
    if (lane < slices * team) terms[lane + lane / team] = term;
    group_sync();
    int parts = team > k_fold ? divide_up(team, k_fold) : team, row = lane % slices * (team + 1), part = lane / slices;
    vec4 sum = vec4(0.0);
    if (team > k_fold) {
        if (part < parts) {
            for (int i = 0; i < k_fold; ++i)
                if (i * parts + part < team) sum += terms[row + i * parts + part];
            terms[row + part] = sum;
        }
        group_sync();
    }
    if (part == 0)
        for (int i = team > k_fold ? 1 : 0; i < parts; ++i) sum += terms[row + i];
    return sum;
}

void take_means(int item) {
    int slice = min(lane / MEAN_TEAM, IN_SLICES - 1), member = lane % MEAN_TEAM, pixels = IN_H * IN_W;
    vec4 sum = vec4(0.0);
    for (int turn = 0; turn < ROUNDS; turn += ROUNDS_STEP) {
        for (int c = 0; c < CHUNK; ++c) {
            int pixel = (turn * CHUNK + c) * MEAN_TEAM + member;
            sum += or_zero(Tap(load_input(item, slice, min(pixel, pixels - 1)), pixel < pixels));
        }
    }
    if (pixels > 1) sum = team_sum(sum, IN_SLICES, MEAN_TEAM);
    if (lane < IN_SLICES) layer_inputs[lane] = sum / float(pixels);
    group_sync();
}

// The group computes `slices` of its outputs, from `first_slice`.
struct Layer {
    int at, slices_in, slices_out, first_slice, slices, team;
};

mat4 block_of(Layer layer, int turn) {
    int slice = min(layer.first_slice + lane / layer.team, layer.slices_out - 1);
    int at = layer.at + slice * layer.slices_in + min(turn * layer.team + lane % layer.team, layer.slices_in - 1);
    int plane = layer.slices_in * layer.slices_out;
    return mat4(weights[at], weights[at + plane], weights[at + 2 * plane], weights[at + 3 * plane]);
}

vec4 bias_of(Layer layer) {
    int slice = min(layer.first_slice + lane, layer.slices_out - 1);
    return weights[layer.at + 4 * layer.slices_in * layer.slices_out + slice];
}

// As team_sum, with no bias.
vec4 connect(Layer layer, mat4 first_block) {
    vec4 sum = vec4(0.0);
    if (lane < layer.slices * layer.team) {
        for (int turn = 0; turn < divide_up(layer.slices_in, layer.team); ++turn) {
            int from = turn * layer.team + lane % layer.team;
            mat4 block = turn == 0 ? first_block : block_of(layer, turn);
            sum += or_zero(Tap(block * layer_inputs[min(from, layer.slices_in - 1)], from < layer.slices_in));
        }
    }
    return team_sum(sum, layer.slices, layer.team);
}

void main() {
    lane = int(gl_LocalInvocationID.x);
    int shares = divide_up(OUT_SLICES, SHARE), item = int(group_index()) / shares;
    // The first weights of each layer are on their way with the planes, so a small gate waits for memory once.
    Layer last = Layer(LAST_AT, HIDDEN_SLICES, OUT_SLICES, int(group_index()) % shares * SHARE, SHARE, OUT_TEAM);
    mat4 last_block = block_of(last, 0);
    vec4 last_bias = bias_of(last);
#if LAYERS == 2
    Layer first = Layer(0, IN_SLICES, HIDDEN_SLICES, 0, HIDDEN_SLICES, HIDDEN_TEAM);
    mat4 first_block = block_of(first, 0);
    vec4 first_bias = bias_of(first);
#endif
    take_means(item);
#if LAYERS == 2
    vec4 hidden = connect(first, first_block) + first_bias;
    if (lane < HIDDEN_SLICES) layer_inputs[lane] = between(item, lane, 0, hidden);
    group_sync();
#endif
    vec4 result = connect(last, last_block) + last_bias;
    if (lane < SHARE && last.first_slice + lane < OUT_SLICES) store_output(item, last.first_slice + lane, 0, result);
}
