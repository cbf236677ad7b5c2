// A picture as values.comp gives it, and the pivot about which the Fourier method takes it.
#include "vision/pearson.glsl"

layout(binding = 0) uniform sampler2D u_values;

// Right of the picture or below it, the nearest pixel.
vec3 picture_values(ivec2 p) {
    vec3 values = texelFetch(u_values, min(p, textureSize(u_values, 0) - 1), 0).rgb;
    return CHANNELS == 3 ? values : vec3(values.r, 0.0, 0.0);
}

// What is taken from every pixel before it is summed or transformed.
vec3 picture_pivot() {
    ivec2 size = textureSize(u_values, 0);
    vec3 a = picture_values(size / 4), b = picture_values(size / 2), c = picture_values(size * 3 / 4);
    return MEDIAN(a, b, c);
}
