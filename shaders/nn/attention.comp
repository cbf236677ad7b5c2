// Attention, softmax(scale * Q K' + bias) V, with no matrix of scores in memory (the online softmax of Milakov and
// Gimelshein). Tokens are pixels, and each head is an item.
//
// One group owns 4 * QUADS queries of one head, and VALUE_LANES slices of their results. It takes the keys LANES at a
// time. First an invocation owns one key, and finds its score for each query. Once the group knows the largest scores
// so far, an invocation owns one slice of the values of every k_parts-th key, and adds them to sums that it has scaled
// down to those largest scores. At the end the parts of the sums meet in shared memory.
//
// A vec4 of scores, weights or totals holds the four queries of a quad.
//
// Keys and values are asked for a barrier before their use, or NVIDIA's compiler would wait for each in turn.

#include "nn/layer_io.glsl"

layout(local_size_x = LANES) in;

const int k_queries = 4 * QUADS;
const int k_parts = LANES / VALUE_LANES;
const int k_peak_lanes = 16;

shared vec4 queries[QUERY_ROOM * k_queries]; // [slice][quad][lane of the slice], scaled
shared vec4 board[4 * LANES];                // [quad][key]; later [query of a quad][invocation]
shared vec4 peaks[QUADS * k_peak_lanes];
shared float part_totals[4 * k_parts]; // Not vec4: NVIDIA picks a lane of one with branches.

int item, first_query, first_slice, lane;
vec4 peak[QUADS], totals[QUADS];
mat4 sums[QUADS]; // A column for each query.
vec4 keys[KEY_CHUNK], values[VALUE_CHUNK];

// With zeros for the slices by which the last pass overhangs.
void load_queries() {
    for (int i = lane; i < KEY_PASSES * KEY_CHUNK * QUADS; i += LANES) {
        int slice = i / QUADS;
        mat4 quad;
        for (int j = 0; j < 4; ++j) {
            vec4 v = load_input(item, min(slice, IN_SLICES - 1), min(first_query + 4 * (i % QUADS) + j, IN_W - 1));
            quad[j] = or_zero(Tap(v * intBitsToFloat(SCALE_BITS), slice < IN_SLICES));
        }
        for (int c = 0; c < 4; ++c) queries[4 * i + c] = transpose(quad)[c];
    }
}

void fetch_keys(int key, int pass) {
    for (int c = 0; c < KEY_CHUNK; ++c)
        keys[c] = load_second(item, min(pass * KEY_CHUNK + c, IN_SLICES - 1), min(key, KEYS - 1));
}

// Within a round.
int value_key(int pass, int c) {
    return (pass * VALUE_CHUNK + c) * k_parts + lane % k_parts;
}

void fetch_values(int first_key, int pass) {
    int slice = min(first_slice + lane / k_parts, OUT_SLICES - 1);
    for (int c = 0; c < VALUE_CHUNK; ++c)
        values[c] = load_third(item, slice, min(first_key + value_key(pass, c), KEYS - 1));
}

void score(int key, out vec4 scores[QUADS]) {
    for (int q = 0; q < QUADS; ++q) {
#if HAS_BIAS
        scores[q] = load_fourth(item, min(first_query / 4 + q, (IN_W - 1) / 4), min(key, KEYS - 1));
#else
        scores[q] = vec4(0.0);
#endif
    }
    for (int pass = 0; pass < KEY_PASSES; pass += KEY_PASSES_STEP) {
        if (pass > 0) fetch_keys(key, pass);
        for (int c = 0; c < KEY_CHUNK; ++c) {
            for (int q = 0; q < QUADS; ++q) {
                int at = (pass * KEY_CHUNK + c) * k_queries + 4 * q;
                for (int i = 0; i < 4; ++i) scores[q] += queries[at + i] * keys[c][i];
            }
        }
    }
    for (int q = 0; q < QUADS; ++q) scores[q] = mix(-INFINITE_LANES, scores[q], bvec4(key < KEYS));
}

// Leaves each key's weights on the board. Uniform control flow only.
void weigh(vec4 scores[QUADS]) {
    for (int q = 0; q < QUADS; ++q) board[q * LANES + lane] = scores[q];
    group_sync();
    if (lane < QUADS * k_peak_lanes) {
        int first = lane / k_peak_lanes * LANES + lane % k_peak_lanes;
        vec4 largest = board[first];
        for (int i = 1; i < LANES / k_peak_lanes; ++i) largest = max(largest, board[first + i * k_peak_lanes]);
        peaks[lane] = largest;
    }
    group_sync();
    for (int q = 0; q < QUADS; ++q) {
        vec4 largest = peak[q];
        for (int i = 0; i < k_peak_lanes; ++i) largest = max(largest, peaks[q * k_peak_lanes + i]);
        vec4 fade = exp(peak[q] - largest);
        peak[q] = largest;
        totals[q] *= fade;
        for (int j = 0; j < 4; ++j) sums[q][j] *= fade[j];
        board[q * LANES + lane] = exp(scores[q] - largest);
    }
    group_sync();
}

void add_values(int first_key) {
    for (int pass = 0; pass < VALUE_PASSES; pass += VALUE_PASSES_STEP) { // VALUE_PASSES * VALUE_CHUNK is VALUE_LANES
        if (pass > 0) fetch_values(first_key, pass);
        for (int c = 0; c < VALUE_CHUNK; ++c) {
            for (int q = 0; q < QUADS; ++q) {
                vec4 weights = board[q * LANES + value_key(pass, c)];
                totals[q] += weights;
                for (int j = 0; j < 4; ++j) sums[q][j] += values[c] * weights[j];
            }
        }
    }
}

// An invocation owns one slice of one query of the quad. Uniform control flow only.
void deliver(int quad, mat4 own_sums, vec4 own_totals) {
    for (int j = 0; j < 4; ++j) board[j * LANES + lane] = own_sums[j];
    if (lane < k_parts)
        for (int j = 0; j < 4; ++j) part_totals[4 * lane + j] = own_totals[j];
    group_sync();
    int j = lane % 4, query = first_query + 4 * quad + j, slice = first_slice + lane / 4;
    if (lane < 4 * VALUE_LANES && query < IN_W && slice < OUT_SLICES) {
        vec4 sum = vec4(0.0);
        float total = 0.0;
        for (int i = 0; i < k_parts; ++i) {
            // Each starts at a part of its own, and so in a bank of its own.
            sum += board[j * LANES + lane / 4 * k_parts + ((i + lane) & (k_parts - 1))];
            total += part_totals[4 * i + j];
        }
        bool has_no_keys = ZERO_FOR_NAN == 1 && (total == 0.0 || is_nan(total));
        store_output(item, slice, query, has_no_keys ? vec4(0.0) : sum / total);
    }
    group_sync();
}

void main() {
    uint tiles = uint(divide_up(IN_W, k_queries)), blocks = uint(divide_up(OUT_SLICES, VALUE_LANES));
    lane = int(gl_LocalInvocationID.x);
    first_query = int(group_index() % tiles) * k_queries;
    first_slice = int(group_index() / tiles % blocks) * VALUE_LANES;
    item = int(group_index() / (tiles * blocks));

    fetch_keys(lane, 0);
    load_queries();
    for (int q = 0; q < QUADS; ++q) {
        peak[q] = vec4(LOWEST_FLOAT); // Finite, or a round of masked keys would subtract infinity from itself.
        totals[q] = vec4(0.0);
        sums[q] = mat4(0.0);
    }
    group_sync();
    for (int turn = 0; turn < ROUNDS; turn += ROUNDS_STEP) {
        vec4 scores[QUADS];
        score(turn * LANES + lane, scores);
        fetch_values(turn * LANES, 0);
        weigh(scores);
        add_values(turn * LANES);
        if (turn + 1 < ROUNDS) fetch_keys((turn + 1) * LANES + lane, 0);
        group_sync();
    }
    for (int q = 0; q < QUADS; ++q) deliver(q, sums[q], totals[q]);
}
