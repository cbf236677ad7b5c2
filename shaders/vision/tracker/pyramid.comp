// Copies a picture into seven box-filtered levels, upright and in the range 0 to 1, padded with its edge.
//
// One group owns 64x64 pixels. An invocation owns four blocks of 2x2, placed so that its neighbours write beside it
// (a block of 4x4 is three times slower on NVIDIA), and then a texel of each level from 2 up.
// SRGB: the fetch must undo the sampler's decoding. HDR: the values are linear light, and are put on a log scale.
#include "finite.glsl"
#include "group.glsl"
#include "image.glsl"

layout(local_size_x = 8, local_size_y = 32) in;

layout(binding = 0) uniform sampler2D u_image;
layout(location = 0) uniform ivec4 u_image_info;
layout(binding = 0) writeonly uniform image2D u_levels[7];

shared vec3 s_odd_level[32 * 32], s_even_level[16 * 16];

vec3 pixel(ivec2 p) {
    // A constant flag lets a software renderer drop the curve.
    int flags = (u_image_info.z & (k_image_flipped | k_image_grey)) | (SRGB != 0 ? k_image_encode_srgb : 0);
    vec3 colour = image_fetch_clamped(u_image, ivec4(u_image_info.xy, flags, 0), p).rgb;
#if HDR
    const float k_gain = 32.0, k_brightest = 1000.0;
    colour = mix(clamp(colour, 0.0, k_brightest), vec3(0.0), is_nan(colour.rgbb).rgb);
    colour = log2(1.0 + k_gain * colour) / log2(1.0 + k_gain * k_brightest);
#endif
    return colour;
}

ivec2 corner(int i) {
    return ivec2(i & 1, i >> 1);
}

void store(int level, ivec2 in_tile, vec3 colour) {
    imageStore(u_levels[level], ivec2(gl_WorkGroupID.xy) * (64 >> level) + in_tile, vec4(colour, 1.0));
}

void copy_and_halve() {
    ivec2 blocks[4];
    vec3 colours[16];
    for (int i = 0; i < 4; ++i) blocks[i] = ivec2(gl_LocalInvocationID.xy) + ivec2(8 * i, 0);
    for (int i = 0; i < 16; ++i) colours[i] = pixel(64 * ivec2(gl_WorkGroupID.xy) + 2 * blocks[i / 4] + corner(i % 4));
    for (int i = 0; i < 4; ++i) {
        vec3 mean = vec3(0.0);
        for (int j = 0; j < 4; ++j) {
            store(0, 2 * blocks[i] + corner(j), colours[4 * i + j]);
            mean += 0.25 * colours[4 * i + j];
        }
        store(1, blocks[i], mean);
        s_odd_level[32 * blocks[i].y + blocks[i].x] = mean;
    }
}

void halve(int level) {
    int own = int(gl_LocalInvocationIndex), side = 64 >> level;
    bool odd = level % 2 == 1;
    group_sync();
    if (own >= side * side) return;
    ivec2 texel = ivec2(own % side, own / side);
    vec3 mean = vec3(0.0);
    for (int i = 0; i < 4; ++i) {
        ivec2 below = 2 * texel + corner(i);
        mean += 0.25 * (odd ? s_even_level[2 * side * below.y + below.x] : s_odd_level[2 * side * below.y + below.x]);
    }
    store(level, texel, mean);
    if (odd) s_odd_level[own] = mean;
    if (!odd) s_even_level[own] = mean;
}

void main() {
    copy_and_halve();
    halve(2);
    halve(3);
    halve(4);
    halve(5);
    halve(6);
}
