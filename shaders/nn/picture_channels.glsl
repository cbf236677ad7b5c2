// From a picture's colour to one pixel of a tensor of 1, 3 or 4 channels.
#include "image.glsl"

vec4 in_channel_order(vec4 colour, int channels, bool bgr) {
    return channels == 1 ? vec4(luma(colour.rgb)) : bgr ? colour.bgra : colour;
}

vec4 normalised(vec4 value, int channels, vec4 mean, vec4 scale) {
    return mix(vec4(0.0), (value - mean) * scale, lessThan(ivec4(0, 1, 2, 3), ivec4(channels)));
}
