// The textures of a picture, behind names that are the same for each TARGET, which is a TextureTarget.
//
// GATHER gives one channel of the 2x2 texels that start at `first`, row by row. It asks at the point where they meet,
// which is half a texel from any other answer.

layout(location = 0) uniform ivec4 u_part; // x, y, w, h in pixels from texel (0, 0)

#if TARGET == 0
#define PLANE sampler2D
#define MEETING_POINT(plane, first) (vec2(first + 1) / vec2(textureSize(plane, 0)))
#elif TARGET == 1
#define PLANE sampler2DRect
#define MEETING_POINT(plane, first) vec2(first + 1)
#else
#define PLANE sampler2DArray
#define MEETING_POINT(plane, first) vec3(vec2(first + 1) / vec2(textureSize(plane, 0).xy), u_layer)
layout(location = 2) uniform int u_layer;
#endif
#define GATHER(plane, first, channel) textureGather(plane, MEETING_POINT(plane, first), channel).wzxy

layout(binding = 0) uniform PLANE u_plane_0;
layout(binding = 1) uniform PLANE u_plane_1;
layout(binding = 2) uniform PLANE u_plane_2;

vec4 first_plane_texel(ivec2 texel) {
#if TARGET == 0
    return texelFetch(u_plane_0, texel, 0);
#elif TARGET == 1
    return texelFetch(u_plane_0, texel);
#else
    return texelFetch(u_plane_0, ivec3(texel, u_layer), 0);
#endif
}
