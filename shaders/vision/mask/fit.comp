// Fits the mask in a window as gains . colour + offset, by least squares with a penalty on the gains.
// One invocation owns the window around one pixel of the mask, cut at the borders; a group shares nothing.

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_samples; // Colour and mask.
layout(binding = 0, rgba32f) writeonly uniform image2D u_fits;

layout(location = 0) uniform int u_radius;
layout(location = 1) uniform float u_penalty;

// Solves a symmetric, positive definite system as L D L^T. `upper` holds the entries 01, 02 and 12.
vec3 solve(vec3 diagonal, vec3 upper, vec3 right) {
    vec2 first = upper.xy / diagonal.x;
    float pivot = diagonal.y - first.x * upper.x;
    float second = (upper.z - first.x * upper.y) / pivot;
    right.yz -= first * right.x;
    float z = (right.z - second * right.y) / (diagonal.z - first.y * upper.y - second * second * pivot);
    float y = right.y / pivot - second * z;
    return vec3(right.x / diagonal.x - first.x * y - first.y * z, y, z);
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy), size = textureSize(u_samples, 0);
    if (any(greaterThanEqual(cell, size))) return;
    ivec2 first = max(cell - u_radius, 0), last = min(cell + u_radius, size - 1);

    // Moments are taken about the centre's sample, so that little cancels.
    vec4 centre = texelFetch(u_samples, cell, 0), sum = vec4(0.0);
    vec3 squares = vec3(0.0), pairs = vec3(0.0), with_mask = vec3(0.0);
    for (int y = first.y; y <= last.y; ++y) {
        for (int x = first.x; x <= last.x; ++x) {
            vec4 v = texelFetch(u_samples, ivec2(x, y), 0) - centre;
            sum += v;
            squares += v.rgb * v.rgb;
            pairs += v.rrg * v.gbb;
            with_mask += v.rgb * v.a;
        }
    }
    float share = 1.0 / float((last.x - first.x + 1) * (last.y - first.y + 1));
    vec4 mean = sum * share;
    vec3 gains = solve(squares * share - mean.rgb * mean.rgb + u_penalty, pairs * share - mean.rrg * mean.gbb,
                       with_mask * share - mean.rgb * mean.a);
    mean += centre;
    imageStore(u_fits, cell, vec4(gains, mean.a - dot(gains, mean.rgb)));
}
