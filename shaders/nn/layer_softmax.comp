// Softmax across channels, its backward pass, and softmax cross-entropy, chosen by PASS.
//
// SPLIT invocations own one pixel, each taking every SPLIT-th slice; one group owns LANES pixels. They find the largest
// logit, then the sums, then write. The backward pass works the softmax out again rather than keep it.

#include "finite.glsl"
#include "nn/layer_sizes.glsl"

layout(local_size_x = THREADS) in; // LANES * SPLIT

layout(std430, binding = 0) writeonly buffer Result {
    vec4 results[];
};
layout(std430, binding = 1) readonly buffer Logits {
    vec4 logits[];
};
layout(std430, binding = 2) readonly buffer Weights {
    vec4 weights[];
}; // the output's gradient, or the targets
layout(std430, binding = 3) writeonly buffer Loss {
    vec4 losses[];
};

const int k_forward = 0;
const int k_backward = 1;
const int k_cross_entropy = 2;

shared vec4 board[THREADS];

// The largest, or the sum, of the values of a pixel's invocations. Uniform control flow only.
vec4 across_split(vec4 value, bool largest) {
    if (SPLIT == 1) return value;
    int lane = int(gl_LocalInvocationID.x) % LANES;
    group_sync();
    board[gl_LocalInvocationID.x] = value;
    group_sync();
    vec4 all = board[lane];
    for (int i = 1; i < SPLIT; ++i) all = largest ? max(all, board[i * LANES + lane]) : all + board[i * LANES + lane];
    return all;
}

float total(vec4 v) {
    return (v.x + v.y) + (v.z + v.w);
}

void main() {
    int index = int(group_index()) * LANES + int(gl_LocalInvocationID.x) % LANES;
    int start = int(gl_LocalInvocationID.x) / LANES;
    int slices = index < PIXELS ? divide_up(CHANNELS, 4) : 0;
    int first = index / PLANE * slices * PLANE + index % PLANE;

    vec4 peaks = vec4(LOWEST_FLOAT);
    for (int s = start; s < slices; s += SPLIT)
        peaks = max(peaks, mix(vec4(LOWEST_FLOAT), logits[first + s * PLANE], live_lanes(s, CHANNELS)));
    peaks = across_split(peaks, true);
    float peak = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));

    vec4 sums = vec4(0.0); // of exp(x), of exp(x) w, of w, and of x w
    for (int s = start; s < slices; s += SPLIT) {
        vec4 x = logits[first + s * PLANE] - peak;
        vec4 e = mix(vec4(0.0), exp(x), live_lanes(s, CHANNELS));
        vec4 w = PASS == k_forward ? vec4(0.0) : weights[first + s * PLANE];
        // A logit of minus infinity is harmless where its target is zero.
        sums += vec4(total(e), dot(e, w), total(w), total(mix(x * w, vec4(0.0), equal(w, vec4(0.0)))));
    }
    sums = across_split(sums, false);

    for (int s = start; s < slices; s += SPLIT) {
        int at = first + s * PLANE;
        vec4 result = exp(logits[at] - peak) / sums.x;
        if (PASS == k_backward) result *= weights[at] - sums.y / sums.x;
        if (PASS == k_cross_entropy) result = (result * sums.z - weights[at]) / float(PIXELS);
        results[at] = mix(vec4(0.0), result, live_lanes(s, CHANNELS));
    }
    if (PASS == k_cross_entropy && start == 0 && index < PIXELS)
        losses[index] = vec4(sums.z * log(sums.x) - sums.w, 0.0, 0.0, 0.0);
}
