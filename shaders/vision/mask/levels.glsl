// Reading masks, and the pictures that guide them.
#include "finite.glsl"
#include "image.glsl"

// From 0 to 1. What is not finite counts as 0, so that it cannot spread over a window or stay in the history.
vec4 unit_levels(vec4 texel) {
    return is_finite(texel) ? clamp(texel, 0.0, 1.0) : vec4(0.0);
}

// At the centre of a pixel of a picture. `scale` is the mask's size over the picture's.
float mask_at(sampler2D mask, ivec4 info, vec2 scale, ivec2 pixel) {
    vec4 texel =
        scale == vec2(1.0) ? image_fetch(mask, info, pixel) : image_bilinear(mask, info, (vec2(pixel) + 0.5) * scale);
    return unit_levels(texel.rrrr).r;
}
