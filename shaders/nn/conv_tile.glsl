// The register tile of the kernels that mix channels.
//
// One group owns k_pixels pixels in one block of k_block output slices. It is LANES invocations across the pixels,
// times SLICE_LANES across the slices, times SPLIT. One invocation owns ROWS pixels that are LANES apart, in SLICES
// slices. A step multiplies one input Operand by its weights, which lie as [SLICES][4][SLICE_LANES].

#include "nn/conv_operands.glsl"

layout(local_size_x = THREADS) in; // LANES * SLICE_LANES * SPLIT

const int k_pixels = LANES * ROWS;
const int k_block = SLICES * SLICE_LANES;
const int k_step_weights = 4 * k_block;

int thread_index() {
    return int(gl_LocalInvocationID.x);
}

int pixel_lane() {
    return paired_lanes(gl_LocalInvocationID.x, LANES, SLICE_LANES).x;
}

int slice_lane() {
    return paired_lanes(gl_LocalInvocationID.x, LANES, SLICE_LANES).y;
}

int split_index() {
    return SPLIT == 1 ? 0 : int(gl_LocalInvocationID.x / uint(LANES * SLICE_LANES));
}

vec4 sums[ROWS * SLICES];

// Steps add to `running`. With half arithmetic that is carried into `sums` after at most CARRY_STEPS of them.
#if HALF_ARITHMETIC
HalfSum running[ROWS * SLICES];

void start_running() {
    for (int i = 0; i < ROWS * SLICES; ++i) running[i] = HalfSum(f16vec4(vec4(0.0)), f16vec4(vec4(0.0)));
}

// After step u of UNROLL.
void carry_sums(int u) {
    if (u % CARRY_STEPS != CARRY_STEPS - 1 && u != UNROLL - 1) return;
    for (int i = 0; i < ROWS * SLICES; ++i) sums[i] += as_floats(running[i]);
    start_running();
}
#else
#define running sums
void start_running() {}
void carry_sums(int u) {}
#endif

// A half that overflowed, as an input or in a running sum, leaves a sum that is not finite.
void check_sums() {
#if HALF
    vec4 all_sums = sums[0];
    for (int i = 1; i < ROWS * SLICES; ++i) all_sums += sums[i];
    if (!is_finite(all_sums)) note_overflow();
#endif
}

// The weights of this invocation's slice s; `at` is where the step's weights start, plus slice_lane().
#define WEIGHT_PLACE(at, s, i) ((at) + (4 * (s) + (i)) * SLICE_LANES)

Weights load_weights(int at, int s) {
    return Weights(weight_at(WEIGHT_PLACE(at, s, 0)), weight_at(WEIGHT_PLACE(at, s, 1)),
                   weight_at(WEIGHT_PLACE(at, s, 2)), weight_at(WEIGHT_PLACE(at, s, 3)));
}

// Whether a slice of a block exists.
bool in_output(int slice) {
    return OUT_SLICES % k_block == 0 || slice < OUT_SLICES;
}
