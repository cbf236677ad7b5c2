// Half floats in memory: a slice is a uvec2. This comes first in a shader, as it may enable an extension.

#ifndef HALF
#define HALF 0 // Whether a convolution's weights and inputs are halves.
#define HALF_ARITHMETIC 0
#endif

#if HALF_ARITHMETIC
#ifdef GL_AMD_gpu_shader_half_float
#extension GL_AMD_gpu_shader_half_float : require
#else
#extension GL_NV_gpu_shader5 : require
#endif
#endif

// Rounds to the eleven bits of a half, and gives infinity for NaN and from 65,520 on. That is told from the bits, as
// a compiler may assume that a comparison meets no NaN.
vec4 nearest_halves(vec4 v) {
    uvec4 bits = floatBitsToUint(v);
    vec4 rounded = uintBitsToFloat((bits + 0x1000u) & ~0x1FFFu);
    return mix(vec4(uintBitsToFloat(0x7F800000u)), rounded, lessThan(bits & 0x7FFFFFFFu, uvec4(0x477FF000u)));
}

#ifdef SOFTWARE
// Mesa 22's llvmpipe writes GLSL's own conversions out with branches, which are slow to compile and to run. The
// exponents' biases differ by 112, and a half below 2^-14 is a multiple of 2^-24.
vec4 unpack_halves(uvec2 halves) {
    uvec4 words = halves.xxyy << uvec4(16u, 0u, 16u, 0u), size = words >> 16 & 0x7FFFu;
    uvec4 bias = uvec4(greaterThanEqual(size, uvec4(0x7C00u))) * (112u << 23) + (112u << 23);
    vec4 v = mix(uintBitsToFloat((size << 13) + bias), vec4(ivec4(size)) * exp2(-24.0), lessThan(size, uvec4(0x400u)));
    return uintBitsToFloat(floatBitsToUint(v) | words & 0x80000000u);
}

uvec2 pack_halves(vec4 v) {
    v = nearest_halves(v);
    vec4 size = min(abs(v), 65536.0);
    vec4 normal = vec4(ivec4(floatBitsToUint(size) >> 13) - (112 << 10));
    uvec4 bits = uvec4(ivec4(mix(normal, size * exp2(24.0) + 0.5, lessThan(size, vec4(exp2(-14.0))))));
    bits |= floatBitsToUint(v) >> 16 & 0x8000u;
    return bits.xz | bits.yw << 16;
}
#else
vec4 unpack_halves(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// packHalf2x16 may round towards zero, as AMD's does, which would shrink the values in every layer and hide an
// overflow. So it is given nothing to round.
uvec2 pack_halves(vec4 v) {
#ifndef __GLSL_CG_DATA_TYPES // NVIDIA's compiler alone defines it, and rounds to the nearest.
    v = nearest_halves(v);
#endif
    return uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw));
}
#endif

// An exponent of all ones carries into the place of the sign.
bool are_finite(uvec2 halves) {
    uvec2 carried = (halves & 0x7C007C00u) + 0x04000400u;
    return ((carried.x | carried.y) & 0x80008000u) == 0u;
}

// Half number `index` of an array, from the word that holds it.
float half_in(uint word, uint index) {
    return unpack_halves(uvec2(word >> (16u * (index & 1u)), 0u)).x;
}
