// A Gaussian along one axis, out to three deviations. Cells outside count as nothing, weight and all.
// One invocation owns one cell; a group shares nothing.

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_from;
layout(binding = 0, rgba16f) writeonly uniform image2D u_to;

layout(location = 0) uniform ivec4 u_cells; // How many there are across and down, and the step along the axis.
layout(location = 1) uniform float u_deviation;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, u_cells.xy))) return;

    int reach = int(ceil(3.0 * u_deviation));
    float falloff = -0.5 / (u_deviation * u_deviation), total = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = -reach; i <= reach; ++i) {
        ivec2 at = cell + i * u_cells.zw;
        if (any(lessThan(at, ivec2(0))) || any(greaterThanEqual(at, u_cells.xy))) continue;
        float weight = exp(falloff * float(i * i));
        sum += weight * texelFetch(u_from, at, 0);
        total += weight;
    }
    imageStore(u_to, cell, sum / total);
}
