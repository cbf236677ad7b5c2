// YUV to RGB in integers, so that every driver gives the same levels. docs/pictures.md has the definition.
//
// STEP_X by STEP_Y pixels share a chroma sample. SWAPPED: V comes before U in two planes, or chroma before luma in one.
// DEEP: samples lie in 16-bit words, and RGB has 16 bits.
#include "picture/planes.glsl"

// In quarters, how far a block's two columns, then its two rows, lie from one chroma sample towards the next.
layout(location = 3) uniform ivec4 u_weights;
layout(location = 4) uniform ivec4 u_codes;        // The bits below a sample, the top value, black, and no colour.
layout(location = 5) uniform ivec4 u_chroma_gains; // V in red, U and V in green, U in blue; times 2^18.
layout(location = 6) uniform int u_luma_gain;      // Times 2^18.

const int k_white = DEEP != 0 ? 65535 : 255;

// 2x2 pixels, row by row: luma above black, and chroma about its middle in sixteenths.
struct YuvBlock {
    ivec4 y, u, v;
};

// Adding 2^23 rounds into the low bits, faster than a conversion does.
ivec4 samples_of(vec4 texels) {
    ivec4 words = floatBitsToInt(texels * float(k_white) + 8388608.0) & k_white;
    return DEEP != 0 ? min(words >> u_codes.x, u_codes.y) : words;
}

ivec4 interpolated(ivec4 samples, ivec4 weights) {
    ivec4 rows = 4 * samples.xxzz + weights.xyxy * (samples.yyww - samples.xxzz);
    return 4 * rows.xyxy + weights.zzww * (rows.zwzw - rows.xyxy) - 16 * u_codes.w;
}

// Of the block that holds `texel`. The pixels from an odd texel lie between the same four chroma samples.
ivec2 block_start(ivec2 texel) {
    return ((texel + 1) & ~1) - 1;
}

// `first` is the start of a block. Pixels outside the part get values that mean nothing.
YuvBlock yuv_block(ivec2 first) {
    const ivec2 halved = ivec2(STEP_X, STEP_Y) - 1;
    ivec2 chroma = first >> halved;
    // A sample outside the part is a decoder's padding or another picture's, and gives its weight to its neighbour.
    ivec4 weights = max(u_weights, 4 * ivec2(lessThan(chroma, u_part.xy >> halved)).xxyy);
    weights *= ivec2(lessThan(chroma, (u_part.xy + u_part.zw - 1) >> halved)).xxyy;

#if PLANES == 1
    vec4 even = GATHER(u_plane_0, chroma, SWAPPED), odd = GATHER(u_plane_0, chroma, 2 + SWAPPED);
    vec4 y = vec4(odd.x, even.y, odd.z, even.w);
    vec4 u = GATHER(u_plane_0, chroma, 1 - SWAPPED), v = GATHER(u_plane_0, chroma, 3 - SWAPPED);
#elif PLANES == 2
    vec4 y = GATHER(u_plane_0, first, 0);
    vec4 u = GATHER(u_plane_1, chroma, SWAPPED), v = GATHER(u_plane_1, chroma, 1 - SWAPPED);
#else
    vec4 y = GATHER(u_plane_0, first, 0), u = GATHER(u_plane_1, chroma, 0), v = GATHER(u_plane_2, chroma, 0);
#endif
    return YuvBlock(samples_of(y) - u_codes.z, interpolated(samples_of(u), weights),
                    interpolated(samples_of(v), weights));
}

ivec3 chroma_terms(ivec4 gains, int u, int v) {
    return ivec3(gains.x * v, gains.y * u + gains.z * v, gains.w * u);
}

// Rounding down a part of a sum of integers, and then the sum, is rounding down once.
uvec3 yuv_levels(int y, int u, int v) {
#if DEEP
    // The products need 40 bits, so the gains' last nine bits are multiplied apart.
    ivec3 high = (u_luma_gain >> 9) * 16 * y + chroma_terms(u_chroma_gains >> 9, u, v);
    ivec3 low = (u_luma_gain & 511) * 16 * y + chroma_terms(u_chroma_gains & 511, u, v);
    ivec3 levels = (high + (low >> 9) + (1 << 12)) >> 13;
#else
    ivec3 levels = (u_luma_gain * y + (1 << 17) + (chroma_terms(u_chroma_gains, u, v) >> 4)) >> 18;
#endif
    return uvec3(clamp(levels, 0, k_white));
}
