// A convolution as the product of a matrix of inputs, [step][pixel], and one of weights, tiled as in conv_tile.glsl.
//
// The STEPS steps go in ROUNDS rounds, in each of which an invocation takes every SPLIT-th of k_depth steps. With STAGE
// the group loads a round's inputs and weights into shared memory together, each value once, and the next round's are
// on their way while it multiplies. So a small layer waits for memory once. Without it an invocation loads its own.

#include "nn/conv_tile.glsl"
#ifdef EPSILON_BITS
#include "nn/conv_statistics.glsl"
#else
void measure_pixels() {}
#define standardised(v, pixel) (v)
#endif

// The including shader gives these three, where `pixel` counts within the group and `slice` within the block. It also
// sets k_costly_gather, with which an invocation that has nothing to stage skips gather().
OperandTap gather(int step, int pixel);
int packed_step(int step);
void deliver(vec4 sum, int pixel, int slice);

const int k_depth = SPLIT * CHUNK;
const int k_inputs = k_depth * k_pixels;
const int k_weights = k_depth * k_step_weights;

#if STAGE || SPLIT > 1
shared Operand board[BOARD]; // a round's inputs and weights; later the parts of the sums
#endif

// Steps past the last repeat it, and count for nothing.
int bounded_step(int step) {
    return EVEN_STEPS == 1 ? step : min(step, STEPS - 1);
}

OperandTap input_of(int step, int pixel) {
    OperandTap tap = gather(bounded_step(step), pixel);
    return OperandTap(tap.value, tap.present && (EVEN_STEPS == 1 || step < STEPS));
}

// The first use of a load, so the place where it is waited for.
Operand operand_of(OperandTap tap, int pixel) {
    return or_zero(OperandTap(standardised(tap.value, pixel), tap.present));
}

#if STAGE
const int k_input_jobs = (k_inputs + THREADS - 1) / THREADS;
const int k_weight_jobs = (k_weights + THREADS - 1) / THREADS;
OperandTap fetched_inputs[k_input_jobs];
Operand fetched_weights[k_weight_jobs];

// The invocations share out a matrix of k_depth rows of `width` values. This is the column and the row of one's job.
// A job past the end falls in the last row.
ivec2 job_place(int job, int width) {
    uint i = gl_LocalInvocationID.x + uint(job * THREADS % width);
    int row = int(i / uint(width)) + job * THREADS / width;
    return ivec2(i % uint(width), job < k_depth * width / THREADS ? row : min(row, k_depth - 1));
}

bool has_job(int job, int count) {
    return job < count / THREADS || thread_index() < count % THREADS;
}

void fetch(int weights, int turn) {
    for (int job = 0; job < k_weight_jobs; ++job) {
        ivec2 at = job_place(job, k_step_weights);
        int step = packed_step(bounded_step(turn * k_depth + at.y));
        fetched_weights[job] = weight_at(weights + step * k_step_weights + at.x);
    }
    for (int job = 0; job < k_input_jobs; ++job) {
        ivec2 at = job_place(job, k_pixels);
        if (!k_costly_gather || has_job(job, k_inputs)) fetched_inputs[job] = input_of(turn * k_depth + at.y, at.x);
    }
}

void stage() {
    for (int job = 0; job < k_weight_jobs; ++job)
        if (has_job(job, k_weights)) board[k_inputs + job * THREADS + thread_index()] = fetched_weights[job];
    for (int job = 0; job < k_input_jobs; ++job)
        if (has_job(job, k_inputs))
            board[job * THREADS + thread_index()] = operand_of(fetched_inputs[job], job_place(job, k_pixels).x);
}

Weights staged_weights(int at, int s) {
    return Weights(board[WEIGHT_PLACE(at, s, 0)], board[WEIGHT_PLACE(at, s, 1)], board[WEIGHT_PLACE(at, s, 2)],
                   board[WEIGHT_PLACE(at, s, 3)]);
}
#endif

void take_step(int weights, int turn, int step) {
    Operand values[ROWS];
    Weights w[SLICES];
#if STAGE
    for (int r = 0; r < ROWS; ++r) values[r] = board[step * k_pixels + pixel_lane() + r * LANES];
    for (int s = 0; s < SLICES; ++s) w[s] = staged_weights(k_inputs + step * k_step_weights + slice_lane(), s);
#else
    step += turn * k_depth;
    weights += packed_step(bounded_step(step)) * k_step_weights + slice_lane();
    for (int s = 0; s < SLICES; ++s) w[s] = load_weights(weights, s);
    for (int r = 0; r < ROWS; ++r) {
        int pixel = pixel_lane() + r * LANES;
        values[r] = operand_of(input_of(step, pixel), pixel);
    }
#endif
    for (int i = 0; i < ROWS * SLICES; ++i) multiply_add(running[i], w[i % SLICES], values[i / SLICES]);
}

// The SPLIT invocations of a tile add up its sums in turn.
void deliver_sums() {
#if SPLIT > 1
    if (STAGE == 1) group_sync();
    for (int i = 0; i < ROWS * SLICES; ++i) board[i * THREADS + thread_index()] = bits_as_operand(sums[i]);
    group_sync();
    for (int turn = 0; turn < ROWS * SLICES; turn += SPLIT) {
        uint i = uint(turn + split_index());
        if (i < uint(ROWS * SLICES)) {
            int first = int(i * uint(THREADS) + gl_LocalInvocationID.x % uint(LANES * SLICE_LANES));
            vec4 sum = bits_as_floats(board[first]);
            for (int part = 1; part < SPLIT; ++part) sum += bits_as_floats(board[first + part * LANES * SLICE_LANES]);
            deliver(sum, pixel_lane() + int(i / uint(SLICES)) * LANES, slice_lane() * SLICES + int(i % uint(SLICES)));
        }
    }
#else
    for (int i = 0; i < ROWS * SLICES; ++i)
        deliver(sums[i], pixel_lane() + i / SLICES * LANES, slice_lane() * SLICES + i % SLICES);
#endif
}

// `weights` and `bias` are where the convolution's own start among the constants. Uniform control flow only.
void multiply(int block, int weights, int bias) {
    weights += block * PACKED_STEPS * k_step_weights;
    vec4 biases[SLICES];
    for (int s = 0; s < SLICES; ++s) biases[s] = channel_bias(bias, block * k_block + slice_lane() * SLICES + s);
#if STAGE
    fetch(weights, 0);
#endif
    measure_pixels();
    for (int i = 0; i < ROWS * SLICES; ++i) sums[i] = or_zero(Tap(biases[i % SLICES], split_index() == 0));

    for (int turn = 0; turn < ROUNDS; turn += ROUNDS_STEP) {
#if STAGE
        if (turn > 0) group_sync();
        stage();
        group_sync();
        if (turn + 1 < ROUNDS) fetch(weights, turn + 1);
#endif
        for (int pass = 0; pass < PASSES; pass += PASSES_STEP) { // PASSES * UNROLL is CHUNK
            start_running();
            for (int u = 0; u < UNROLL; ++u) {
                take_step(weights, turn, (pass * UNROLL + u) * SPLIT + split_index());
                carry_sums(u);
            }
        }
    }
    check_sums();
    deliver_sums();
}
