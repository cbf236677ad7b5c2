// A picture and its mask.
#include "vision/mask/levels.glsl"

layout(binding = 0) uniform sampler2D u_picture;
layout(binding = 1) uniform sampler2D u_mask;

layout(location = 0) uniform ivec4 u_picture_info;
layout(location = 1) uniform ivec4 u_mask_info;
layout(location = 2) uniform vec2 u_mask_scale;

// The colour, and how much of it is kept.
vec4 masked_pixel(ivec2 pixel) {
    return vec4(image_fetch(u_picture, u_picture_info, pixel).rgb, mask_at(u_mask, u_mask_info, u_mask_scale, pixel));
}
