// The mean of the fits of all the windows that hold a pixel of the mask.
// One invocation owns one such pixel; a group shares nothing.

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_fits;
layout(binding = 0, rgba32f) writeonly uniform image2D u_means;

layout(location = 0) uniform int u_radius;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = textureSize(u_fits, 0);
    if (any(greaterThanEqual(cell, size))) return;
    ivec2 first = max(cell - u_radius, 0), last = min(cell + u_radius, size - 1);

    vec4 sum = vec4(0.0);
    for (int y = first.y; y <= last.y; ++y)
        for (int x = first.x; x <= last.x; ++x) sum += texelFetch(u_fits, ivec2(x, y), 0);
    imageStore(u_means, cell, sum / float((last.x - first.x + 1) * (last.y - first.y + 1)));
}
