// Scales the planes that a picture model gave to a texture of any size, and colours them.
// One invocation owns one pixel of the texture; a group shares nothing.
//
// SCALING is a PictureScaling, PALETTE a Palette, and CHANNELS the number of planes: 1, 3 or 4.
#include "image.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) writeonly uniform image2D u_target;
layout(std430, binding = 0) readonly restrict buffer Planes {
    float planes[];
};

layout(location = 0) uniform ivec4 u_target_info;
layout(location = 1) uniform ivec4 u_planes; // Width, height, the number of classes, and the chosen one or -1.
layout(location = 2) uniform vec4 u_window;  // In the planes' pixels: the target's corner, and the size of its pixel.
layout(location = 3) uniform ivec4 u_filled; // The first and the last pixel of the planes that is no letterbox.
layout(location = 4) uniform vec2 u_range;   // The value that becomes 0, and the gain.

const int k_heat = 1, k_classes = 2;

// The four pixels around a position, row by row, and the position among them.
struct Taps {
    ivec4 at;
    vec2 t;
};

Taps taps_at(vec2 position) {
    vec2 corner = floor(position - 0.5);
    ivec2 low = clamp(ivec2(corner), u_filled.xy, u_filled.zw);
    ivec2 high = clamp(ivec2(corner) + 1, u_filled.xy, u_filled.zw);
    return Taps(ivec4(low.y, low.y, high.y, high.y) * u_planes.x + ivec4(low.x, high.x, low.x, high.x),
                position - 0.5 - corner);
}

float blend(vec4 values, vec2 t) {
    vec2 rows = values.xz + (values.yw - values.xz) * t.x;
    return rows.x + (rows.y - rows.x) * t.y;
}

vec4 plane_values(Taps taps, int plane) {
    ivec4 at = taps.at + plane * u_planes.x * u_planes.y;
    return vec4(planes[at.x], planes[at.y], planes[at.z], planes[at.w]);
}

#if SCALING == 2

layout(std430, binding = 1) readonly restrict buffer Scores {
    float scores[];
};

// A class that is best at all four taps is best between them, so only borders need the scores.
float class_at(Taps taps) {
    vec4 numbers = plane_values(taps, 0);
    if (numbers == numbers.xxxx) return numbers.x;
    int best = 0;
    float best_score = 0.0;
    for (int i = 0; i < u_planes.z; ++i) {
        ivec4 at = taps.at + i * u_planes.x * u_planes.y;
        float score = blend(vec4(scores[at.x], scores[at.y], scores[at.z], scores[at.w]), taps.t);
        if (i == 0 || score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return float(best);
}

#else

float class_at(Taps taps) {
    ivec2 row = taps.t.y < 0.5 ? taps.at.xy : taps.at.zw;
    return planes[taps.t.x < 0.5 ? row.x : row.y];
}

#endif

// Straight lines between five colours, each lighter than the last.
vec3 heat(float level) {
    vec4 along = clamp(4.0 * level - vec4(0.0, 1.0, 2.0, 3.0), 0.0, 1.0);
    vec3 colour = along.x * vec3(0.3, 0.05, 0.45);
    colour = mix(colour, vec3(0.75, 0.2, 0.35), along.y);
    colour = mix(colour, vec3(1.0, 0.55, 0.05), along.z);
    return mix(colour, vec3(1.0, 1.0, 0.7), along.w);
}

// Hues a golden section apart, so that near numbers differ most.
vec3 class_colour(float number) {
    vec3 hue = clamp(abs(6.0 * fract(0.618034 * number + vec3(3.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0, 0.0, 1.0);
    return number == 0.0 ? vec3(0.0) : 0.25 + 0.75 * hue;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, u_target_info.xy))) return;
    Taps taps = taps_at(u_window.xy + (vec2(pixel) + 0.5) * u_window.zw);

    vec4 values = vec4(0.0);
    if (SCALING == 0) {
        for (int i = 0; i < CHANNELS; ++i) values[i] = blend(plane_values(taps, i), taps.t);
    } else {
        values.x = class_at(taps);
        if (u_planes.w >= 0) values.x = values.x == float(u_planes.w) ? 1.0 : 0.0;
    }

    vec4 colour = (values - u_range.x) * u_range.y;
    if (CHANNELS < 4) colour.a = 1.0;
    if (CHANNELS == 1) colour.rgb = PALETTE == k_heat ? heat(colour.r) : colour.rrr;
    if (PALETTE == k_classes) colour.rgb = class_colour(values.x);
    imageStore(u_target, image_texel(u_target_info, pixel), CHANNELS > 1 && BGR != 0 ? colour.bgra : colour);
}
