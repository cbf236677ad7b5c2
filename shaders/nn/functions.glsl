// The element-wise functions of graphs and layers, one for each Function of graph_data.h. For one float, take `.x`.
// Outside its domain a function gives what C's does, which GLSL's own leave undefined.
#include "trigonometry.glsl"

const vec4 k_zero = vec4(0.0);
#define NAN_LANES vec4(uintBitsToFloat(0x7FC00000u))
#define INFINITE_LANES vec4(uintBitsToFloat(0x7F800000u))

#define op_copy(a) (a)
#define op_abs abs
#define op_exp exp
#define op_floor floor
#define op_ceil ceil
#define op_round roundEven
#define op_trunc trunc
#define op_add(a, b) ((a) + (b))
#define op_sub(a, b) ((a) - (b))
#define op_mul(a, b) ((a) * (b))
#define op_div(a, b) ((a) / (b))
#define op_min min
#define op_max max
#define op_less(a, b) vec4(lessThan(a, b))
#define op_equal(a, b) vec4(equal(a, b))
#define op_select(condition, yes, no) mix(no, yes, bvec4(condition))

vec4 op_log(vec4 a) {
    return mix(mix(log(a), -INFINITE_LANES, equal(a, k_zero)), NAN_LANES, lessThan(a, k_zero));
}

vec4 op_sqrt(vec4 a) {
    return mix(sqrt(a), NAN_LANES, lessThan(a, k_zero));
}

vec4 op_sin(vec4 a) {
    return vec4(cos_sin(a.x).y, cos_sin(a.y).y, cos_sin(a.z).y, cos_sin(a.w).y);
}

vec4 op_cos(vec4 a) {
    return vec4(cos_sin(a.x).x, cos_sin(a.y).x, cos_sin(a.z).x, cos_sin(a.w).x);
}

vec4 op_sigmoid(vec4 a) {
    return 1.0 / (1.0 + exp(min(-a, 87.0)));
}

// Some drivers' own tanh overflows to NaN. Near zero the quotient cancels, and the series takes over.
vec4 op_tanh(vec4 a) {
    vec4 e = exp(2.0 * clamp(a, -15.0, 15.0));
    return mix((e - 1.0) / (e + 1.0), a - a * a * a / 3.0, lessThan(abs(a), vec4(0.03)));
}

// 1 - erf(|a|), within 1.5e-7 (Abramowitz and Stegun, 7.1.26).
vec4 erf_tail(vec4 a) {
    vec4 t = 1.0 / (1.0 + 0.3275911 * abs(a));
    vec4 series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return series * exp(-a * a);
}

// Near zero the difference cancels, and the series takes over.
vec4 op_erf(vec4 a) {
    return mix(sign(a) * (1.0 - erf_tail(a)), 1.128379167 * (a - a * a * a / 3.0), lessThan(abs(a), vec4(0.03)));
}

uvec4 magnitude_bits(vec4 a) {
    return floatBitsToUint(a) & 0x7FFFFFFFu;
}

// The 24 bits of a normal float's significand.
uvec4 significand(uvec4 bits) {
    return (bits & 0x7FFFFFu) | 0x800000u;
}

vec4 with_sign_of(uvec4 magnitude, uvec4 signed_bits) {
    return uintBitsToFloat(magnitude | (signed_bits & 0x80000000u));
}

vec4 op_is_nan(vec4 a) {
    return vec4(greaterThan(magnitude_bits(a), uvec4(0x7F800000u)));
}

// packHalf2x16 may round either way. Below 2^-14 half floats are the multiples of 2^-24.
vec4 op_to_half(vec4 a) {
    uvec4 bits = magnitude_bits(a);
    vec4 rounded = uintBitsToFloat((bits + 0xFFFu + ((bits >> 13) & 1u)) & ~0x1FFFu);
    vec4 small = roundEven(abs(a) * 16777216.0) * (1.0 / 16777216.0);
    rounded = mix(rounded, small, lessThan(bits, uvec4(0x38800000u)));
    rounded = mix(rounded, INFINITE_LANES, greaterThanEqual(bits, uvec4(0x477FF000u)));
    return mix(with_sign_of(floatBitsToUint(rounded), floatBitsToUint(a)), a, bvec4(op_is_nan(a)));
}

// The GPU's quotient of the significands is a few units off at most, so its remainder is exact in 32 bits, although
// both products overflow. Zeros, infinities, NaN and what is not a normal float keep the GPU's own result.
vec4 op_exact_div(vec4 a, vec4 b) {
    uvec4 x = magnitude_bits(a), y = magnitude_bits(b);
    uvec4 divisor = significand(y);
    uvec4 doubled = uvec4(lessThan(significand(x), divisor));
    uvec4 dividend = significand(x) << doubled;
    uvec4 q = uvec4(vec4(dividend) / vec4(divisor) * 8388608.0);
    q += uvec4(ivec4(roundEven(vec4(ivec4((dividend << 23) - q * divisor)) / vec4(divisor))));
    ivec4 twice_rest = 2 * ivec4((dividend << 23) - q * divisor);
    q += uvec4(greaterThan(twice_rest, ivec4(divisor))) - uvec4(lessThan(twice_rest, -ivec4(divisor)));
    uvec4 exponent = (x >> 23) - (y >> 23) + 126u - doubled; // Less one, which the significand's top bit adds.
    bvec4 normal = lessThan(max(max((x >> 23) - 1u, (y >> 23) - 1u), exponent), uvec4(254u));
    return mix(a / b, with_sign_of((exponent << 23) + q, floatBitsToUint(a) ^ floatBitsToUint(b)), normal);
}

vec4 op_quotient(vec4 a, vec4 b) {
    return vec4(uvec4(abs(a)) / max(uvec4(abs(b)), 1u)) * sign(a) * sign(b);
}

// Long division of the significands, eight bits a turn.
vec4 op_fmod(vec4 a, vec4 b) {
    uvec4 x = magnitude_bits(a), y = magnitude_bits(b);
    uvec4 divisor = significand(y);
    uvec4 rest = significand(x) % divisor;
    uvec4 left = max(x >> 23, y >> 23) - (y >> 23);
    while (left != uvec4(0u)) {
        uvec4 bits = min(left, 8u);
        rest = (rest << bits) % divisor;
        left -= bits;
    }
    vec4 size = vec4(rest) * (1.0 / 8388608.0) * uintBitsToFloat(y & 0x7F800000u);
    vec4 result = mix(with_sign_of(floatBitsToUint(size), floatBitsToUint(a)), a, lessThan(x, y));
    result = mix(result, NAN_LANES, greaterThanEqual(x, uvec4(0x7F800000u)));
    return mix(result, NAN_LANES, greaterThanEqual(y - 1u, uvec4(0x7F800000u))); // Zero, or NaN.
}

// By squaring, for a whole exponent below 128: exact whenever a float holds the result.
vec4 whole_power(vec4 a, uvec4 exponent) {
    vec4 power = vec4(1.0);
    for (int bit = 0; bit < 7; ++bit) {
        power = mix(power, power * a, bvec4((exponent >> bit) & 1u));
        a *= a;
    }
    return power;
}

// A negative base needs a whole exponent, and an odd one keeps its sign.
vec4 op_pow(vec4 a, vec4 b) {
    vec4 magnitude = mix(pow(abs(a), b), mix(k_zero, INFINITE_LANES, lessThan(b, k_zero)), equal(a, k_zero));
    vec4 negative = mix(magnitude, -magnitude, notEqual(fract(b * 0.5), k_zero));
    vec4 power = mix(magnitude, mix(NAN_LANES, negative, equal(b, floor(b))), lessThan(a, k_zero));
    uvec4 exponent = uvec4(min(abs(b), 127.0));
    vec4 whole = whole_power(a, exponent);
    return mix(power, mix(whole, 1.0 / whole, lessThan(b, k_zero)), equal(vec4(exponent), abs(b)));
}
