// Sines and cosines. GLSL leaves the precision of its own open: older Intel chips are off by 3e-5, and every GPU by
// more the larger the angle is.

// The cosine and the sine of `x` less some quarter turns, by Taylor's series: to 3e-8 within an eighth of a turn.
vec2 cos_sin_near(float x, int quarters) {
    vec2 series = vec2(1.0 / 40320.0, 1.0 / 362880.0);
    series = series * (x * x) - vec2(1.0 / 720.0, 1.0 / 5040.0);
    series = series * (x * x) + vec2(1.0 / 24.0, 1.0 / 120.0);
    series = series * (x * x) - vec2(1.0 / 2.0, 1.0 / 6.0);
    vec2 phase = (series * (x * x) + 1.0) * vec2(1.0, x);
    if ((quarters & 1) != 0) phase = vec2(phase.y, -phase.x);
    return (quarters & 2) != 0 ? -phase : phase;
}

// 32 bits of 1 / (2 pi), of which the first is worth 2^(31 - `first`).
uint turn_bits(uint first) {
    const uint words[7] = uint[](0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    uint shift = first & 31u;
    return words[first >> 5u] << shift | words[(first >> 5u) + 1u] >> 1u >> (31u - shift);
}

// Of any float, to 2e-7; NaN if it is not finite. The significand times 64 bits of 1 / (2 pi) wraps at whole turns
// (Payne and Hanek).
vec2 cos_sin(float angle) {
    uint bits = floatBitsToUint(angle) & 0x7fffffffu;
    uint digits = bits & 0x7fffffu | 0x800000u, first = max(bits >> 23u, 126u) - 118u;
    uint turns, finer;
    umulExtended(digits, turn_bits(first + 32u), turns, finer);
    turns += digits * turn_bits(first);
    uint quarters = (turns + 0x20000000u) >> 30u;
    float rest = float(int(turns - (quarters << 30u))) * (6.28318530718 / 4294967296.0);
    bool small = abs(angle) < 0.75;
    vec2 result = cos_sin_near(small ? abs(angle) : rest, small ? 0 : -int(quarters));
    return bits < 0x7f800000u ? vec2(result.x, angle < 0.0 ? -result.y : result.y) : vec2(uintBitsToFloat(0x7fc00000u));
}
