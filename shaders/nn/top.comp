// The positions of the COUNT largest values of each row, in order. Of equal values the earlier comes first.
//
// With SHORT_ROWS one invocation owns one element and counts those before it; a group shares nothing.
// Otherwise a group owns LANES ranks of one row. It finds the keys at both ends of that stretch by radix selection,
// collects the elements between them, and each invocation ranks one of those.

#include "nn/generated.glsl"
#include "nn/layer_sizes.glsl"

layout(local_size_x = LANES) in;

float element_at(uint i){BODY}

// No two of a row are equal, and the smaller comes first: the value's order in x, and the position in y.
uvec2 key_at(uint row, uint position) {
    uint bits = floatBitsToUint(element_at(row * uint(ROW_LENGTH) + position));
    uint size = bits & 0x7FFFFFFFu;
    uint order = bits > 0x80000000u ? bits : 0x7FFFFFFFu - size;
    return uvec2(size > 0x7F800000u ? 0u : order, position);
}

bool precedes(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

void store(uint row, uint rank, uint position) {
    outputs[(outputs_start + OUTPUT_START) * 4u + row * uint(COUNT) + rank] = float(position);
}

#if SHORT_ROWS
void main() {
    uint i = group_index() * uint(LANES) + gl_LocalInvocationID.x;
    uint row = i / uint(ROW_LENGTH);
    if (row >= uint(ROWS)) return;
    uvec2 own = key_at(row, i - row * uint(ROW_LENGTH));
    uint rank = 0u;
    for (uint other = 0u; other < uint(ROW_LENGTH); ++other) rank += precedes(key_at(row, other), own) ? 1u : 0u;
    if (rank < uint(COUNT)) store(row, rank, own.y);
}
#else
shared uint bins[256];
shared uint sixteens[16]; // Sums of bins, so that finding one takes 32 steps.
shared uvec2 collected[LANES];
shared uint collected_count;

// A key that exactly `rank` keys of the row precede, for a rank below the row's length. It is found a byte at a time:
// four of the value, then three of the position.
uvec2 boundary(uint row, uint rank) {
    uint me = gl_LocalInvocationID.x;
    uvec2 prefix = uvec2(0u), mask = uvec2(0u);
    for (uint pass = 0u; pass < 7u && rank > 0u; ++pass) {
        uint shift = pass < 4u ? 24u - 8u * pass : 48u - 8u * pass;
        uvec2 word = pass < 4u ? uvec2(1u, 0u) : uvec2(0u, 1u);
        if (me < 256u) bins[me] = 0u;
        group_sync();
        for (uint position = me; position < uint(ROW_LENGTH); position += uint(LANES)) {
            uvec2 key = key_at(row, position);
            if ((key & mask) == prefix) atomicAdd(bins[((pass < 4u ? key.x : key.y) >> shift) & 255u], 1u);
        }
        group_sync();
        if (me < 16u) {
            uint sum = 0u;
            for (uint i = 0u; i < 16u; ++i) sum += bins[me * 16u + i];
            sixteens[me] = sum;
        }
        group_sync();
        uint bin = 0u;
        for (; bin < 240u && sixteens[bin / 16u] <= rank; bin += 16u) rank -= sixteens[bin / 16u];
        for (; bin < 255u && bins[bin] <= rank; ++bin) rank -= bins[bin];
        prefix |= word * (bin << shift);
        mask |= word * (255u << shift);
        group_sync();
    }
    return prefix;
}

void main() {
    uint me = gl_LocalInvocationID.x;
    uint stretches = uint(divide_up(COUNT, LANES));
    uint row = group_index() / stretches;
    uint first = group_index() % stretches * uint(LANES);
    uint size = min(uint(COUNT) - first, uint(LANES));

    uvec2 from = boundary(row, first);
    bool is_last = first + size == uint(ROW_LENGTH);
    uvec2 to = boundary(row, is_last ? 0u : first + size);
    if (me == 0u) collected_count = 0u;
    group_sync();
    for (uint position = me; position < uint(ROW_LENGTH); position += uint(LANES)) {
        uvec2 key = key_at(row, position);
        if (!precedes(key, from) && (is_last || precedes(key, to)))
            collected[min(atomicAdd(collected_count, 1u), uint(LANES) - 1u)] = key;
    }
    group_sync();
    if (me >= size) return;
    uvec2 own = collected[me];
    uint rank = first;
    for (uint other = 0u; other < size; ++other) rank += precedes(collected[other], own) ? 1u : 0u;
    store(row, rank, own.y);
}
#endif
