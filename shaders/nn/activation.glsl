// Activations and their derivatives. ACTIVATION is an ActivationKind, and ALPHA_BETA its parameters.
#include "nn/functions.glsl"

// The normal distribution function.
vec4 normal_cdf(vec4 x) {
    vec4 tail = 0.5 * erf_tail(0.70710678 * x);
    return mix(1.0 - tail, tail, lessThan(x, vec4(0.0)));
}

// 1 strictly between low and high, otherwise 0.
vec4 within(vec4 x, float low, float high) {
    return vec4(greaterThan(x, vec4(low))) * vec4(lessThan(x, vec4(high)));
}

vec4 activate(vec4 x) {
#if ACTIVATION == 1 // relu
    return max(x, 0.0);
#elif ACTIVATION == 2  // leaky_relu
    return mix(x, ALPHA_BETA.x * x, lessThan(x, vec4(0.0)));
#elif ACTIVATION == 3  // clip
    return min(max(x, ALPHA_BETA.x), ALPHA_BETA.y);
#elif ACTIVATION == 4  // sigmoid
    return op_sigmoid(x);
#elif ACTIVATION == 5  // tanh
    return op_tanh(x);
#elif ACTIVATION == 6  // silu
    return x * op_sigmoid(x);
#elif ACTIVATION == 7  // hard_sigmoid
    return clamp(ALPHA_BETA.x * x + ALPHA_BETA.y, 0.0, 1.0);
#elif ACTIVATION == 8  // hard_swish
    return x * clamp(x * (1.0 / 6.0) + 0.5, 0.0, 1.0);
#elif ACTIVATION == 9  // elu
    return mix(x, ALPHA_BETA.x * (exp(min(x, 0.0)) - 1.0), lessThan(x, vec4(0.0)));
#elif ACTIVATION == 10 // gelu
    return x * normal_cdf(x);
#else
    return x;
#endif
}

vec4 activation_slope(vec4 x) {
#if ACTIVATION == 1 // relu
    return vec4(greaterThan(x, vec4(0.0)));
#elif ACTIVATION == 2  // leaky_relu
    return mix(vec4(ALPHA_BETA.x), vec4(1.0), greaterThan(x, vec4(0.0)));
#elif ACTIVATION == 3  // clip
    return within(x, ALPHA_BETA.x, ALPHA_BETA.y);
#elif ACTIVATION == 4  // sigmoid
    return op_sigmoid(x) * op_sigmoid(-x);
#elif ACTIVATION == 5  // tanh
    return 4.0 * op_sigmoid(2.0 * x) * op_sigmoid(-2.0 * x);
#elif ACTIVATION == 6  // silu
    return op_sigmoid(x) * (1.0 + x * op_sigmoid(-x));
#elif ACTIVATION == 7  // hard_sigmoid
    return ALPHA_BETA.x * within(ALPHA_BETA.x * x + ALPHA_BETA.y, 0.0, 1.0);
#elif ACTIVATION == 8  // hard_swish
    return within(x, -3.0, 3.0) * (x * (1.0 / 3.0) + 0.5) + step(3.0, x);
#elif ACTIVATION == 9  // elu
    return mix(ALPHA_BETA.x * exp(min(x, 0.0)), vec4(1.0), greaterThan(x, vec4(0.0)));
#elif ACTIVATION == 10 // gelu
    return normal_cdf(x) + x * 0.39894228 * exp(-0.5 * x * x);
#else
    return vec4(1.0);
#endif
}
