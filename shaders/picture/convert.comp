// Makes upright RGB of a part of a picture, however it is stored.
//
// One invocation owns 2x2 stored pixels that start at an odd texel, since those lie between the same four chroma
// samples. A group shares nothing. PLANES is 0 for RGB, and TRANSPOSE is set for a quarter turn.
#include "image.glsl"
#include "picture/hdr.glsl"
#include "picture/planes.glsl"
#include "picture/yuv.glsl"

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(binding = 0) writeonly uniform image2D u_rgb;
layout(location = 1) uniform ivec4 u_place; // Where the part's first texel goes, and the direction of each axis there.

void main() {
    ivec2 first = ((u_part.xy + 1) & ~1) - 1 + 2 * ivec2(gl_GlobalInvocationID.xy);
#if PLANES > 0
    YuvBlock block = yuv_block(first);
#endif
    for (int i = 0; i < 4; ++i) {
        ivec2 in_part = first + ivec2(i & 1, i >> 1) - u_part.xy;
#if PLANES > 0
        vec4 colour = vec4(yuv_colour(block.y[i], block.u[i], block.v[i]), 1.0);
#else
        vec4 colour =
            image_colour(FORMAT_FLAGS, first_plane_texel(u_part.xy + clamp(in_part, ivec2(0), u_part.zw - 1)));
#endif
        if (TRANSFER != 0) colour.rgb = ordinary_range(colour.rgb, TRANSFER);
        if (all(lessThan(uvec2(in_part), uvec2(u_part.zw))))
            imageStore(u_rgb, u_place.xy + u_place.zw * (TRANSPOSE != 0 ? in_part.yx : in_part), colour);
    }
}
