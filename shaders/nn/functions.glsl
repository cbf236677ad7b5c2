// The element-wise functions of graphs and layers, one for each Function of graph_data.h. For one float, take `.x`.
// Outside its domain a function gives what C's does, which GLSL's own leave undefined.

const vec4 k_zero = vec4(0.0);
#define NAN_LANES vec4(uintBitsToFloat(0x7FC00000u))
#define INFINITE_LANES vec4(uintBitsToFloat(0x7F800000u))

#define op_copy(a) (a)
#define op_abs abs
#define op_exp exp
#define op_sin sin
#define op_cos cos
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

// A negative base needs a whole exponent, and an odd one keeps its sign.
vec4 op_pow(vec4 a, vec4 b) {
    vec4 magnitude = mix(pow(abs(a), b), mix(k_zero, INFINITE_LANES, lessThan(b, k_zero)), equal(a, k_zero));
    vec4 negative = mix(magnitude, -magnitude, notEqual(fract(b * 0.5), k_zero));
    vec4 power = mix(magnitude, mix(NAN_LANES, negative, equal(b, floor(b))), lessThan(a, k_zero));
    return mix(mix(power, a * a, equal(b, vec4(2.0))), vec4(1.0), equal(b, k_zero));
}
