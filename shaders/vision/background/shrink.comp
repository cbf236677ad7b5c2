// The mean of a square cell of pixels, each weighted by how much it is background, and the mean weight.
// One invocation owns one cell; a group shares nothing. Past the picture's border, its last pixel repeats.
#include "vision/background/inputs.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0, rgba16f) writeonly uniform image2D u_cells;
layout(location = 3) uniform int u_side;

// Along each axis. A larger cell is sampled evenly.
const int k_max_taps = 8;
// What is kept still counts this much, so that deep inside it there is a colour and no division by zero.
const float k_least_weight = 1.0 / 256.0;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell * u_side, u_picture_info.xy))) return;

    int taps = min(u_side, k_max_taps);
    vec4 sum = vec4(0.0);
    for (int y = 0; y < taps; ++y) {
        for (int x = 0; x < taps; ++x) {
            ivec2 pixel = cell * u_side + (2 * ivec2(x, y) + 1) * u_side / (2 * taps);
            vec4 masked = masked_pixel(min(pixel, u_picture_info.xy - 1));
            if (is_finite(masked)) sum += max(1.0 - masked.a, k_least_weight) * vec4(masked.rgb, 1.0);
        }
    }
    imageStore(u_cells, cell, sum / float(taps * taps));
}
