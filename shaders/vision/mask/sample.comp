// Brings the picture down to the mask's size, and steadies the mask where the colour has not changed since last frame.
// One invocation owns one pixel of the mask; a group shares nothing.
#include "vision/mask/levels.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_picture;
layout(binding = 1) uniform sampler2D u_mask;
layout(binding = 2) uniform sampler2D u_last;
layout(binding = 0, rgba32f) writeonly uniform image2D u_samples;

layout(location = 0) uniform ivec4 u_picture_info;
layout(location = 1) uniform ivec4 u_mask_info;
layout(location = 2) uniform float u_steadiness; // 0 if `u_last` holds nothing.

// Along each axis. That takes out most of a camera's noise, and reads half of a 1080p frame for a mask of 256x256.
const int k_taps = 4;
// A change of colour by this much leaves 1 / e of the history. The noise of a mean of 16 pixels is well under it.
const float k_motion = 0.05;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, u_mask_info.xy))) return;

    vec3 colour = vec3(0.0);
    for (int i = 0; i < k_taps * k_taps; ++i) {
        uvec2 tap = uvec2(cell * k_taps + ivec2(i % k_taps, i / k_taps));
        uvec2 pixel = (2u * tap + 1u) * uvec2(u_picture_info.xy) / uvec2(2 * k_taps * u_mask_info.xy);
        colour += unit_levels(image_fetch(u_picture, u_picture_info, ivec2(pixel)).rgbb).rgb;
    }
    colour /= float(k_taps * k_taps);

    float mask = mask_at(u_mask, u_mask_info, vec2(1.0), cell);
    if (u_steadiness > 0.0) {
        vec4 last = texelFetch(u_last, cell, 0);
        vec3 change = (colour - last.rgb) / k_motion;
        mask = mix(mask, last.a, u_steadiness * exp(-dot(change, change)));
    }
    imageStore(u_samples, cell, vec4(colour, mask));
}
