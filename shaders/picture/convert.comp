// Makes upright RGB of a part of a picture, however it is stored. PLANES is 0 for RGB, and TRANSPOSE is set for a
// quarter turn.
//
// A group owns a tile of the result, and an invocation pixels of it that lie a group's width and height apart. For YUV
// the group first converts the stored pixels under its tile into shared memory, in blocks that share their chroma
// samples. Those start at odd texels, and storing them straight to the texture takes NVIDIA 40% longer.
#include "group.glsl"
#include "image.glsl"
#include "picture/hdr.glsl"
#include "picture/planes.glsl"
#include "picture/yuv.glsl"

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(binding = 0) writeonly uniform image2D u_rgb;
layout(location = 1) uniform ivec4 u_place; // Where the part's first texel goes, and the direction of each axis there.

const ivec2 k_threads = ivec2(THREADS_X, THREADS_Y), k_tile = ivec2(TILE);

// Of a pixel of the result, or of a size.
ivec2 as_stored(ivec2 p) {
    return TRANSPOSE != 0 ? p.yx : p;
}

ivec2 texel_of(ivec2 pixel) {
    return u_part.xy + as_stored((pixel - u_place.xy) * u_place.zw);
}

#if PLANES > 0

const ivec2 k_blocks = k_tile / 2 + 1;
const int k_pitch = 2 * k_blocks.x + 1, k_slots = 2 * k_blocks.y * k_pitch;

shared uint s_levels[(1 + DEEP) * k_slots]; // R, G and B in one word; or R and G, and further on B.
ivec2 g_first;                              // The texel of the first slot.

void load_tile(ivec2 corner) {
    g_first = block_start(min(texel_of(corner), texel_of(corner + k_tile - 1)));
    for (int i = int(gl_LocalInvocationIndex); i < k_blocks.x * k_blocks.y; i += THREADS_X * THREADS_Y) {
        ivec2 at = 2 * ivec2(i % k_blocks.x, i / k_blocks.x);
        YuvBlock block = yuv_block(g_first + at);
        for (int j = 0; j < 4; ++j) {
            uvec3 rgb = yuv_levels(block.y[j], block.u[j], block.v[j]);
            int slot = (at.y + j / 2) * k_pitch + at.x + j % 2;
            s_levels[slot] = DEEP != 0 ? rgb.r | rgb.g << 16 : rgb.r | rgb.g << 8 | rgb.b << 16;
            if (DEEP != 0) s_levels[DEEP * k_slots + slot] = rgb.b;
        }
    }
    group_sync();
}

vec4 colour_at(ivec2 texel) {
    int slot = (texel.y - g_first.y) * k_pitch + texel.x - g_first.x;
    if (DEEP == 0) return vec4(unpackUnorm4x8(s_levels[slot]).rgb, 1.0);
    return vec4(unpackUnorm2x16(s_levels[slot]), unpackUnorm2x16(s_levels[DEEP * k_slots + slot]).x, 1.0);
}

#else

void load_tile(ivec2 corner) {}

vec4 colour_at(ivec2 texel) {
    return image_colour(FORMAT_FLAGS, first_plane_texel(clamp(texel, u_part.xy, u_part.xy + u_part.zw - 1)));
}

#endif

void main() {
    const ivec2 span = k_tile / k_threads;
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * k_tile;
    load_tile(corner);
    for (int i = 0; i < span.x * span.y; ++i) {
        ivec2 pixel = corner + ivec2(gl_LocalInvocationID.xy) + ivec2(i % span.x, i / span.x) * k_threads;
        vec4 colour = colour_at(texel_of(pixel));
        if (TRANSFER != 0) colour.rgb = ordinary_range(colour.rgb, TRANSFER);
        if (all(lessThan(pixel, as_stored(u_part.zw)))) imageStore(u_rgb, pixel, colour);
    }
}
