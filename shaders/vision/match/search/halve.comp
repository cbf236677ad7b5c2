// Writes one mipmap level for cells.glsl: the means of 2x2 texels of the level before. An odd last row or column is
// left out, so that every texel covers whole pixels. One invocation owns one texel.
layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(binding = 0) uniform sampler2D u_source;
layout(binding = 0) writeonly uniform image2D u_halved;
layout(location = 0) uniform int u_level; // The one that is read.

vec4 finer(ivec2 p) {
    return 0.25 * texelFetch(u_source, min(p, textureSize(u_source, u_level) - 1), u_level);
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), p = 2 * texel;
    if (any(greaterThanEqual(texel, imageSize(u_halved)))) return;
    imageStore(u_halved, texel, (finer(p) + finer(p + ivec2(1, 0))) + (finer(p + ivec2(0, 1)) + finer(p + 1)));
}
