// A template: its taps as values.comp gives them, and their statistics from template.comp.
#include "vision/pearson.glsl"
#include "wide.glsl"

// Each vec2 is a wide float.
struct TapStatistics {
    vec2 mean[3];
    vec2 energy;        // The sum of squares about the mean, over all channels.
    vec2 inverse_count; // Set only in the record of the whole template.
    uint count;
    uint anchor; // The index of the last tap that counts.
};

layout(binding = 1) uniform sampler2D u_taps;
layout(std430, binding = 0) readonly buffer Statistics {
    TapStatistics b_template;
};

// Scores this near to 1 differ only by rounding. Making them 1 lets copies of the template tie.
const float k_perfect = 1.0 - 3e-6;

float match_correlation(float product, float window_energy) {
    float score = pearson(product, window_energy, float(b_template.count));
    return score > k_perfect ? 1.0 : score;
}

// For unit_tap: the channel's mean as the sum of two floats, and the scale to unit energy, which is 0 if there is none.
vec3 tap_scaling(int channel) {
    float tap_energy = b_template.energy.x;
    bool flat_taps = tap_energy <= float(b_template.count) * k_least_variance;
    return vec3(b_template.mean[channel], flat_taps ? 0.0 : inversesqrt(tap_energy));
}

// One channel of a tap of the template with no mean and unit energy.
float unit_tap(vec4 tap, int channel, vec3 scaling) {
    precise float centred = (tap[channel] - scaling.x) - scaling.y;
    return centred * scaling.z * tap.a;
}
