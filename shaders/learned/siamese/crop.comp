// Fills a network's batch with each listed track's template or, with SEARCH, its search, and counts the items.
// One invocation owns one pixel, and layer z of the groups owns item z. With SEARCH that layer also mixes the track's
// first and recent features into the head's input.
#include "learned/siamese/joint.glsl"
#include "learned/siamese/window.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

layout(std430, binding = 4) writeonly restrict buffer Crops {
    vec4 crops[];
};
layout(std430, binding = 5) writeonly restrict buffer Count {
    uint items_in_use;
};
#if SEARCH
layout(std430, binding = 6) readonly restrict buffer Templates {
    vec4 templates[];
};
layout(std430, binding = 7) writeonly restrict buffer Features {
    vec4 features[];
};
#endif

layout(location = 2) uniform vec4 u_crop; // Its side; the value of white; 1 for BGR.

// The networks were trained with the picture's mean colour outside it. The pyramid's last level is near enough.
vec3 mean_colour() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 16; ++i) sum += frame_sample((vec2(i % 4, i / 4) + 0.5) / 4.0 * u_frame_size, 6.0);
    return sum / 16.0;
}

// The list ends at its first -1.
void count_items(uint item) {
    if (slot < 0 ? item == 0u : item + 1u == gl_NumWorkGroups.z || slot_of(item + 1u) < 0)
        items_in_use = slot < 0 ? 0u : item + 1u;
}

void main() {
    uint item = gl_WorkGroupID.z;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    slot = slot_of(item);
    if (pixel == ivec2(0)) count_items(item);
    int side = int(u_crop.x);
    if (slot < 0 || pixel.x >= side || pixel.y >= side) return;
    int index = pixel.y * side + pixel.x;
#if SEARCH
    vec4 box = expected_box();
    int each = templates.length() / (2 * tracks.length());
    for (int i = index; i < each; i += side * side)
        features[int(item) * each + i] =
            mix(templates[2 * slot * each + i], templates[(2 * slot + 1) * each + i], k_recent_share);
#else
    vec4 box = courses[slot].source;
#endif

    vec2 spacing = window_sides(box.zw) / u_crop.x;
    vec2 position = box_centre(box) + (vec2(pixel) + 0.5 - 0.5 * u_crop.x) * spacing;
    // Half a level sharper than would never alias: the networks were trained on crops with no prefilter.
    vec3 colour = position == clamp(position, vec2(0.0), u_frame_size)
                      ? frame_sample(position, frame_level(sqrt(0.5) * spacing))
                      : mean_colour();
    crops[int(item) * side * side + index] = vec4(u_crop.y * (u_crop.z == 1.0 ? colour.bgr : colour), 0.0);
}
