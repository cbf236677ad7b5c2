// The merit of a window from weighted sums over one channel at a time. Higher is better.
//
// A tap has a weight w, a transparency u, and t, which is its opacity times its distance from the template's mean
// colour. Over a flat ground the window is then t, plus some of u, plus a constant. Correlation fits all three by least
// squares; a squared DIFFERENCE fits only u. With no ALPHA, u is 0 and these are the ordinary scores.
#include "vision/pearson.glsl"

layout(location = 1) uniform float u_least_weight; // 1 if transparent taps count in full, or 0.
#if DIFFERENCE
layout(location = 6) uniform vec4 u_colour; // The template's mean.
// The template's unit in the picture's, and the square of the picture's times the template's area.
layout(location = 2) uniform vec2 u_units;
#endif

// What is left of a sum of squares is rounding if it is less than this share of it.
const float k_window_rounding = 1e-5, k_tap_rounding = 1e-4, k_difference_rounding = 3e-6;

struct TapSums {
    vec3 plain;    // Of w, w t and w u.
    vec3 products; // Of w t t, w t u and w u u.
};

// Gives w, w t and w u of one cell of the template, and adds them to `sums`.
vec3 weigh_tap(vec4 cell, int channel, inout TapSums sums) {
    float t = cell[channel], u = ALPHA != 0 ? 1.0 - cell.a : 0.0;
    vec3 weighted = (ALPHA != 0 ? max(1.0 - u, u_least_weight) : 1.0) * vec3(1.0, t, u);
    sums.plain += weighted;
    sums.products += weighted.yyz * vec3(t, u, u);
    return weighted;
}

// `sums` are of w x, w x x, w t x and w u x, where x is a pixel less `pivot`. The results of all channels add up.
#if DIFFERENCE

vec4 channel_fit(vec4 sums, float pivot, TapSums taps, int channel) {
    float k = u_units.x, c = pivot - k * u_colour[channel];
    float squares = sums.y + k * k * taps.products.x + c * c * taps.plain.x;
    float left = squares - 2.0 * k * sums.z + 2.0 * c * (sums.x - k * taps.plain.y);
    float along_u = sums.w - k * taps.products.y + c * taps.plain.z;
    if (taps.products.z > 0.0) left -= along_u * (along_u / taps.products.z);
    return vec4(left, squares, 0.0, 0.0);
}

float merit(vec4 fit, ivec2 cells) {
    return fit.x <= k_difference_rounding * fit.y ? 0.0 : -min(fit.x / float(cells.x * cells.y) * u_units.y, 3e38);
}

#else

// The window's energy; how much of it u explains; its product with the rest of t; and the energy of that rest.
vec4 channel_fit(vec4 sums, float pivot, TapSums taps, int channel) {
    vec3 means = taps.plain.x > 0.0 ? vec3(sums.x, taps.plain.yz) / taps.plain.x : vec3(0.0);
    vec3 window = sums.yzw - sums.x * means; // x x, x t and x u, about their means.
    vec3 own = taps.products - taps.plain.yyz * means.yzz;
    if (window.x <= k_window_rounding * sums.y) window = vec3(0.0);
    float per_u = own.z > k_tap_rounding * taps.products.z ? 1.0 / own.z : 0.0;
    vec2 rest = vec2(window.y, own.x) - own.y * per_u * vec2(window.z, own.y);
    return vec4(window.x, window.z * (window.z * per_u), rest.y > k_tap_rounding * taps.products.x ? rest : vec2(0.0));
}

// The colours count against the score when they are inverted.
float merit(vec4 fit, ivec2 cells) {
    float count = float(cells.x * cells.y);
    if (fit.x <= count * k_least_variance) return 0.0;
    float by_colour = fit.w > count * k_least_variance ? pearson(fit.z * inversesqrt(fit.w), fit.x, count) : 0.0;
    float share = by_colour * abs(by_colour) + fit.y / fit.x;
    float score = fit.y > 0.0 ? sign(share) * sqrt(abs(share)) : by_colour;
    return score > 1.0 - k_window_rounding ? 1.0 : score; // So that copies tie.
}

#endif
