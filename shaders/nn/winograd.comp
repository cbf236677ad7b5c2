// 3x3 convolution of stride 1 by Winograd's F(2x2, 3x3) (Lavin and Gray): 16 products for four outputs, not 36.
//
// A patch is 2x2 outputs, made from 4x4 inputs. Transformed, its 16 positions are 16 independent 1x1 convolutions.
// One group owns k_pixels patches in one block of slices. One invocation owns one position (SPLIT is 16) of a tile of
// those (conv_tile.glsl). Each round transforms CHUNK input Operands into shared memory and multiplies them. At the end
// the positions meet in shared memory and are transformed back. The weights were transformed when they were packed.

#include "nn/conv_constants.glsl"

#include "nn/conv_tile.glsl"

const int k_tiles = LANES * SLICE_LANES;
const int k_pitch = k_pixels + (k_tiles < 16 ? LANES : 0); // Positions that are read together lie in different banks.

shared Operand board[BOARD]; // [slice of the round][position][patch]; later [row][invocation]

struct Patch {
    int item; // BATCH or more past the last patch
    ivec2 corner;
};

Patch patch_at(int index) {
    uvec2 grid = uvec2(divide_up(OUT_W, 2), divide_up(OUT_H, 2));
    uint i = uint(index);
    return Patch(int(i / (grid.x * grid.y)), 2 * ivec2(i % grid.x, i / grid.x % grid.y));
}

// For the input transform an invocation owns one row of one patch, in one slice of the round. That row is the sum or
// the difference of two input rows: 0 - 2, 1 + 2, 2 - 1 or 1 - 3.
struct Source {
    int item;
    ivec2 rows; // the first pixel of each
    ivec4 columns;
    vec2 row_signs;    // 0 in the padding
    vec4 column_signs; // 0 in the padding, otherwise 1
};

Source source_at(int first_patch) {
    Patch own = patch_at(first_patch + int(gl_LocalInvocationID.x % uint(k_pixels)));
    int row = int(gl_LocalInvocationID.x / uint(k_pixels) % 4u);
    ivec2 y = own.corner.y - PAD_Y + ivec2(row == 3 ? 1 : row, row == 3 ? 3 : 2 - (row >> 1));
    ivec4 x = own.corner.x - PAD_X + ivec4(0, 1, 2, 3);
    ivec2 held_y = clamp(y, 0, IN_H - 1);
    ivec4 held_x = clamp(x, 0, IN_W - 1);
    return Source(min(own.item, BATCH - 1), held_y * IN_W, held_x,
                  vec2(equal(y, held_y)) * vec2(1.0, row == 1 ? 1.0 : -1.0), vec4(equal(x, held_x)));
}

// a * x + b * y, where a and b are 0, 1 or -1.
#if HALF_ARITHMETIC
uvec4 combine(float a, uvec4 x, float b, uvec4 y) {
    f16vec2 by_x = f16vec2(vec2(a)), by_y = f16vec2(vec2(b));
    for (int i = 0; i < 4; ++i) x[i] = packFloat2x16(by_x * unpackFloat2x16(x[i]) + by_y * unpackFloat2x16(y[i]));
    return x;
}
#elif HALF
uvec4 combine(float a, uvec4 x, float b, uvec4 y) {
    return uvec4(pack_halves(a * unpack_halves(x.xy) + b * unpack_halves(y.xy)),
                 pack_halves(a * unpack_halves(x.zw) + b * unpack_halves(y.zw)));
}
#else
vec4 combine(float a, vec4 x, float b, vec4 y) {
    return a * x + b * y;
}
#endif

Operand inputs_in_flight[8];

void load_inputs(Source source, int turn) {
    int slice = min((turn * CHUNK + int(gl_LocalInvocationID.x / uint(4 * k_pixels))) * k_step_slices, IN_SLICES - 1);
    for (int i = 0; i < 8; ++i)
        inputs_in_flight[i] = load_operand(source.item, slice, source.rows[i / 4] + source.columns[i % 4]);
}

void transform_inputs(Source source) {
    Operand d[4];
    for (int i = 0; i < 4; ++i) {
        vec2 signs = source.row_signs * source.column_signs[i];
        d[i] = combine(signs.x, inputs_in_flight[i], signs.y, inputs_in_flight[4 + i]);
    }
    int at = int(gl_LocalInvocationID.x / uint(k_pixels) * uint(4 * k_pitch) + gl_LocalInvocationID.x % uint(k_pixels));
    board[at] = combine(1.0, d[0], -1.0, d[2]);
    board[at + k_pitch] = combine(1.0, d[1], 1.0, d[2]);
    board[at + 2 * k_pitch] = combine(1.0, d[2], -1.0, d[1]);
    board[at + 3 * k_pitch] = combine(1.0, d[1], -1.0, d[3]);
}

Weights weights[SLICES];

void ask_for_weights(int block, int step) {
    int at =
        ((block * PACKED_STEPS + min(step, PACKED_STEPS - 1)) * 16 + split_index()) * k_step_weights + slice_lane();
    for (int s = 0; s < SLICES; ++s) weights[s] = load_weights(at, s);
}

// Zero, though the compiler cannot tell. The groups share out one load from each 64 bytes of the weights, which are
// then all on their way to the cache at once. Otherwise each step would wait for memory in its turn.
float touch_weights() {
    uint bits = 0u, each = gl_NumWorkGroups.x * uint(THREADS);
    for (uint i = 0u; i < 2u; ++i)
        bits |= floatBitsToUint(constants[min(4u * (gl_GlobalInvocationID.x + i * each), uint(BIAS_AT))].x);
    return uintBitsToFloat(bits & uint(u_sizes[0] >> 31));
}

// Ends by asking for the next step's weights, so that those of a round's first step arrive during its transform.
void take_step(int block, int turn, int c) {
    for (int r = 0; r < ROWS; ++r) {
        Operand v = board[(c * 16 + split_index()) * k_pitch + pixel_lane() + r * LANES];
        for (int s = 0; s < SLICES; ++s) multiply_add(running[r * SLICES + s], weights[s], v);
    }
    ask_for_weights(block, turn * CHUNK + c + 1);
}

// Makes one column of a patch's outputs from the 16 positions that lie k_tiles apart from `first`.
void transform_output(int first, int x, Patch target, int slice, vec4 bias) {
    float later = x == 0 ? 1.0 : -1.0;
    vec4 m[4];
    for (int i = 0; i < 4; ++i) {
        int at = first + (4 * i + x) * k_tiles;
        m[i] = bits_as_floats(board[at]) +
               later * (bits_as_floats(board[at + k_tiles]) + bits_as_floats(board[at + 2 * k_tiles]));
    }
    ivec2 at = target.corner + ivec2(x, 0);
    if (target.item < BATCH && in_output(slice) && at.x < OUT_W) {
        finish(bias + m[0] + m[1] + m[2], target.item, slice, at.y * OUT_W + at.x);
        if (at.y + 1 < OUT_H) finish(bias + m[1] - m[2] - m[3], target.item, slice, (at.y + 1) * OUT_W + at.x);
    }
}

// EXCHANGE sums of every invocation at a time.
void deliver_sums(int block, int first_patch) {
    uint tile = gl_LocalInvocationID.x / 2u % uint(k_tiles);
    ivec2 lanes = paired_lanes(tile, LANES, SLICE_LANES);
    int mine = int(gl_LocalInvocationID.x / uint(2 * k_tiles));
    int slice = block * k_block + lanes.y * SLICES + mine % SLICES;
    vec4 bias = channel_bias(BIAS_AT, slice);
    for (int first = 0; first < ROWS * SLICES; first += EXCHANGE) {
        group_sync();
        for (int i = 0; i < EXCHANGE; ++i) board[i * THREADS + thread_index()] = bits_as_operand(sums[first + i]);
        group_sync();
        Patch target = patch_at(first_patch + (first + mine) / SLICES * LANES + lanes.x);
        if (mine < EXCHANGE) transform_output(mine * THREADS + int(tile), thread_index() & 1, target, slice, bias);
    }
}

void main() {
    int block = int(group_index() % uint(BLOCKS));
    int first_patch = int(group_index() / uint(BLOCKS)) * k_pixels;
    Source source = source_at(first_patch);

    for (int i = 0; i < ROWS * SLICES; ++i) sums[i] = vec4(0.0);
    ask_for_weights(block, 0);
    sums[0].x = touch_weights();
    for (int turn = 0; turn < ROUNDS; turn += ROUNDS_STEP) {
        load_inputs(source, turn);
        if (turn > 0) group_sync();
        if (THREADS == 4 * k_pixels * CHUNK || thread_index() < 4 * k_pixels * CHUNK) transform_inputs(source);
        group_sync();
        for (int pass = 0; pass < PASSES; pass += PASSES_STEP) {
            start_running();
            for (int u = 0; u < UNROLL; ++u) {
                take_step(block, turn, pass * UNROLL + u);
                carry_sums(u);
            }
        }
    }
    check_sums();
    deliver_sums(block, first_patch);
}
