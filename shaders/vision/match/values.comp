// Copies a rectangle of a picture as the values that matching compares: R, G and B, or luma and two zeros; then 1 or
// the picture's ALPHA, or 0 where the MASK is. Integer textures give whole numbers, which floats hold exactly;
// ValueCopier says what they are worth. An invocation owns one pixel.
#include "finite.glsl"
#include "image.glsl"

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(binding = 0) writeonly uniform image2D u_values;
layout(binding = 0) uniform sampler2D u_image;
layout(location = 0) uniform ivec4 u_image_info;
layout(location = 1) uniform ivec4 u_rect;
layout(location = 2) uniform float u_levels; // The top level of an integer texture, or 0.
#if MASK
layout(binding = 1) uniform sampler2D u_mask;
layout(location = 3) uniform ivec4 u_mask_info;
#endif

// No sum of squares of such values overflows.
const float k_largest_value = 1e12;

vec3 values_of(vec3 colour) {
    if (u_levels > 0.0) {
        uvec3 levels = uvec3(colour * u_levels + 0.5);
        return CHANNELS == 3 ? vec3(levels) : vec3(299u * levels.r + 587u * levels.g + 114u * levels.b, 0.0, 0.0);
    }
    colour = vec3(finite_or_zero(colour.r), finite_or_zero(colour.g), finite_or_zero(colour.b));
    colour = clamp(colour, -k_largest_value, k_largest_value);
    // In this form grey keeps its value, and a template gets the same bits as a picture.
    precise float grey = colour.g + 0.299 * (colour.r - colour.g) + 0.114 * (colour.b - colour.g);
    return CHANNELS == 3 ? colour : vec3(grey, 0.0, 0.0);
}

bool counts(ivec2 p) {
#if MASK
    return image_fetch(u_mask, u_mask_info, p).r != 0.0;
#else
    return true;
#endif
}

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(p, u_rect.zw))) return;
    vec4 colour = image_fetch(u_image, u_image_info, u_rect.xy + p);
    float opacity = ALPHA != 0 ? clamp(finite_or_zero(colour.a), 0.0, 1.0) : 1.0;
    imageStore(u_values, p, vec4(values_of(colour.rgb), counts(u_rect.xy + p) ? opacity : 0.0));
}
