// Evaluates the mean fit, scaled up bilinearly, on the picture's own colours.
// One invocation owns one pixel of the picture; a group shares nothing.
#include "vision/mask/levels.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_picture;
layout(binding = 1) uniform sampler2D u_means;
layout(binding = 0) writeonly uniform image2D u_target;

layout(location = 0) uniform ivec4 u_picture_info;
layout(location = 1) uniform ivec4 u_target_info;
layout(location = 2) uniform vec2 u_scale; // The mask's size over the picture's.
layout(location = 3) uniform float u_contrast;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, u_target_info.xy))) return;

    vec4 fit = image_bilinear(u_means, ivec4(textureSize(u_means, 0), 0, 0), (vec2(pixel) + 0.5) * u_scale);
    float mask = dot(fit.rgb, unit_levels(image_fetch(u_picture, u_picture_info, pixel).rgbb).rgb) + fit.a;
    mask = clamp((mask - 0.5) * u_contrast + 0.5, 0.0, 1.0);
    imageStore(u_target, image_texel(u_target_info, pixel), vec4(mask, mask, mask, 1.0));
}
