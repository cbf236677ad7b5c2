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

vec4 unpack_halves(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// The nearest halves, and infinity for NaN and for what is too large. packHalf2x16 may round towards zero, as AMD's
// does, which would shrink the values in every layer and hide an overflow. So it is given nothing to round.
uvec2 pack_halves(vec4 v) {
    vec4 rounded = uintBitsToFloat((floatBitsToUint(v) + 0x1000u) & ~0x1FFFu);
    v = mix(vec4(uintBitsToFloat(0x7F800000u)), rounded, lessThan(abs(v), vec4(65520.0)));
    return uvec2(packHalf2x16(v.xy), packHalf2x16(v.zw));
}

// An exponent of all ones carries into the place of the sign.
bool are_finite(uvec2 halves) {
    uvec2 carried = (halves & 0x7C007C00u) + 0x04000400u;
    return ((carried.x | carried.y) & 0x80008000u) == 0u;
}

// Half number `index` of an array, from the word that holds it.
float half_in(uint word, uint index) {
    return unpackHalf2x16(word >> (16u * (index & 1u))).x;
}
