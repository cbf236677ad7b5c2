// Draws the masks of the boxes that were kept. One invocation owns one pixel of the texture; a group shares nothing.
// A mask is linear in the prototypes until its sigmoid, so it is computed only where it is drawn and is never stored.
#include "finite.glsl"
#include "image.glsl"
#include "nn/detectors/kept.glsl"

layout(local_size_x = GROUP, local_size_y = GROUP) in;
layout(binding = 0) writeonly uniform image2D u_image;
layout(location = 1) uniform ivec4 u_image_info;
layout(location = 2) uniform ivec4 u_which; // The first detection, how many, and the tiles across and down
layout(location = 3) uniform vec2 u_picture_size;

const ivec2 k_map = ivec2(MAP_W, MAP_H);

vec4 box_of(int detection) {
    Detection d = detections[detection];
    return vec4(d.x, d.y, d.w, d.h);
}

// At a position in the picture. The prototypes are sampled bilinearly.
float mask_chance(int detection, vec2 position) {
    vec2 at = (position / u_to_picture.zw + u_to_picture.xy) * vec2(k_map) / k_input - 0.5;
    at = clamp(at, vec2(0.0), vec2(k_map - 1));
    ivec2 low = ivec2(at), high = min(low + 1, k_map - 1);
    ivec4 taps = PROTOTYPES + ivec4(low.y, low.y, high.y, high.y) * MAP_W + ivec4(low.x, high.x, low.x, high.x);
    Values weights = values_in_row(ivec3[](MASK_WEIGHTS), int(sources[detection]));
    vec4 sums = vec4(0.0);
    for (int map = 0; map < MAPS; ++map, taps += MAP_W * MAP_H)
        sums += value_at(weights, map) * vec4(outputs[taps.x], outputs[taps.y], outputs[taps.z], outputs[taps.w]);
    vec2 t = at - vec2(low), rows = mix(sums.xz, sums.yw, t.x);
    return finite_or_zero(logistic(mix(rows.x, rows.y, t.y)));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = u_image_info.xy;
    if (any(greaterThanEqual(pixel, size))) return;
    int end = min(u_which.x + u_which.y, int(detection_count));
    float chance = 0.0;
    if (u_which.z > 0) {
        ivec2 side = size / u_which.zw, tile = pixel / side;
        int i = u_which.x + tile.y * u_which.z + tile.x;
        vec2 within = (vec2(pixel - tile * side) + 0.5) / vec2(side);
        if (i < end) chance = mask_chance(i, box_of(i).xy + within * box_of(i).zw);
    } else {
        vec2 position = (vec2(pixel) + 0.5) * u_picture_size / vec2(size);
        for (int i = u_which.x; i < end; ++i) {
            vec4 box = box_of(i);
            if (all(greaterThanEqual(position, box.xy)) && all(lessThan(position, box.xy + box.zw)))
                chance = max(chance, mask_chance(i, position));
        }
    }
    imageStore(u_image, image_texel(u_image_info, pixel), vec4(chance));
}
