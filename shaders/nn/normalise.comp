// A softmax across the channels of each pixel or, without SOFTMAX, a layer norm before its scale and shift.
//
// SPLIT invocations own one pixel, each keeping every SPLIT-th slice in its registers, so the input is read once. One
// group owns LANES / SPLIT pixels. They find the largest value or the mean, then the sum of the powers or of the
// squares.

#include "nn/layer_io.glsl"

layout(local_size_x = LANES) in;

shared float board[LANES];

const int k_radix = 16;

// Neighbouring invocations read neighbouring memory: the next pixel, or the next slice where a plane has one pixel.
int split_stride() {
    return IN_W == 1 ? 1 : LANES / SPLIT;
}

// The largest or the sum of the values of a pixel's invocations, in all of them. Uniform control flow only.
float across_split(float value, bool largest) {
    int lane = int(gl_LocalInvocationID.x);
    for (int span = 1; span < SPLIT; span *= k_radix) {
        int count = min(k_radix, SPLIT / span), stride = span * split_stride();
        int first = lane - lane / stride % count * stride;
        group_sync();
        board[lane] = value;
        group_sync();
        value = board[first];
        for (int i = 1; i < k_radix; ++i)
            if (i < count) value = largest ? max(value, board[first + i * stride]) : value + board[first + i * stride];
    }
    return value;
}

float total(vec4 v) {
    return (v.x + v.y) + (v.z + v.w);
}

void main() {
    int lane = int(gl_LocalInvocationID.x), part = lane / split_stride() % SPLIT;
    int index = int(group_index()) * (LANES / SPLIT) + (IN_W == 1 ? lane / SPLIT : lane % (LANES / SPLIT));
    int held = min(index, BATCH * IN_W - 1), item = held / IN_W, pixel = held % IN_W;

    const bool softmax = SOFTMAX == 1;
    vec4 values[TURNS], first = vec4(softmax ? LOWEST_FLOAT : 0.0);
    for (int turn = 0; turn < TURNS; ++turn) {
        int slice = turn * SPLIT + part;
        values[turn] = load_input(item, min(slice, IN_SLICES - 1), pixel);
        vec4 merged = softmax ? max(first, values[turn]) : first + values[turn];
        first = mix(first, merged, live_lanes(slice, OUT_CHANNELS));
    }
    float centre = across_split(softmax ? max(max(first.x, first.y), max(first.z, first.w)) : total(first), softmax);
    if (!softmax) centre /= float(OUT_CHANNELS);

    vec4 second = vec4(0.0);
    for (int turn = 0; turn < TURNS; ++turn) {
        vec4 v = values[turn] - centre;
        values[turn] = softmax ? exp(v) : v;
        second += mix(vec4(0.0), softmax ? values[turn] : v * v, live_lanes(turn * SPLIT + part, OUT_CHANNELS));
    }
    float sum = across_split(total(second), false);
    float factor = softmax ? 1.0 / sum : inversesqrt(sum / float(OUT_CHANNELS) + intBitsToFloat(EPSILON_BITS));

    for (int turn = 0; turn < TURNS; ++turn)
        if (index == held && turn * SPLIT + part < IN_SLICES)
            store_output(item, turn * SPLIT + part, pixel, values[turn] * factor);
}
