// Puts the masked picture over its own blurred cells or, without BLURRED, over another picture.
// One invocation owns one pixel; a group shares nothing.
#include "vision/background/inputs.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 2) uniform sampler2D u_behind;
layout(binding = 0) writeonly uniform image2D u_target;

layout(location = 3) uniform ivec4 u_behind_info;
layout(location = 4) uniform vec4 u_window; // In the pixels behind: the picture's corner, and the size of its pixel.
layout(location = 5) uniform ivec4 u_target_info;

vec4 behind(vec2 position) {
    if (BLURRED == 0) return image_bilinear(u_behind, u_behind_info, position);
    // The cells are smooth, so the sampler's own coarse weights will do. They may fill only a part of their texture.
    vec2 inside = clamp(position, vec2(0.5), vec2(u_behind_info.xy) - 0.5);
    vec4 weighted = textureLod(u_behind, inside / vec2(textureSize(u_behind, 0)), 0.0);
    return vec4(weighted.rgb / max(weighted.a, 1e-6), 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, u_target_info.xy))) return;

    vec4 front = masked_pixel(pixel), back = behind(u_window.xy + (vec2(pixel) + 0.5) * u_window.zw);
    if (!is_finite(front)) front = vec4(0.0);
    float showing = (1.0 - front.a) * back.a, alpha = front.a + showing;
    vec3 colour = showing > 0.0 ? mix(front.rgb, back.rgb, showing / alpha) : front.rgb;
    imageStore(u_target, image_texel(u_target_info, pixel), vec4(colour, alpha));
}
