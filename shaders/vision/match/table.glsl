// The summed-area table of a picture: each texel has the sums over all pixels up to and including its own. The sums
// are of the squares over all channels, then of each channel.
//
// They are signed 64-bit integers, so the differences that give a window's sums are exact however large the picture is.
// Their units follow from the energy of the picture's strongest row, so that the sums of any picture just fit.
#include "uint64.glsl"
#include "vision/match/pivot.glsl"
#include "wide.glsl"

const int k_sums = CHANNELS + 1;

struct Sums {
    uvec2 of[k_sums];
};

layout(rgba32ui, binding = 1) uniform uimage2D u_table;
#if CHANNELS == 3
layout(rgba32ui, binding = 2) uniform uimage2D u_table_more;
#endif

layout(std430, binding = 2) buffer StrongestRow {
    uint b_strongest_so_far; // A float's bits. The pass along the rows raises it, and normalise.comp clears it.
    float b_strongest_row;   // The same, which the pass along the columns leaves for normalise.comp.
};

Sums no_sums() {
    Sums sums;
    for (int i = 0; i < k_sums; ++i) sums.of[i] = uvec2(0u);
    return sums;
}

Sums table_load(ivec2 p) {
    uvec4 words = imageLoad(u_table, p);
#if CHANNELS == 3
    uvec4 more = imageLoad(u_table_more, p);
    return Sums(uvec2[](words.xy, words.zw, more.xy, more.zw));
#else
    return Sums(uvec2[](words.xy, words.zw));
#endif
}

void table_store(ivec2 p, Sums sums) {
    imageStore(u_table, p, uvec4(sums.of[0], sums.of[1]));
#if CHANNELS == 3
    imageStore(u_table_more, p, uvec4(sums.of[2], sums.of[3]));
#endif
}

// The base 2 logarithm of what the high word counts: in the sum of squares, and in the others. No sum then reaches
// 2^30 of these, since a row's sum is at most the root of its length times its energy.
ivec2 table_exponents(float strongest_row) {
    ivec2 size_bits = findMSB(imageSize(u_table)) + 1;
    // The floor keeps every unit and its inverse a normal float.
    int row_bits = max((floatBitsToInt(strongest_row) >> 23) - 126, -96);
    return ivec2(row_bits, (row_bits + size_bits.x + 1) >> 1) + size_bits.y - 30;
}

float power_of_two(int exponent) {
    return intBitsToFloat((exponent + 127) << 23);
}
