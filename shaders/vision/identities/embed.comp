// Puts a network's description of each crop into its detection's look, as a unit vector. One that is not finite is left
// out. One group owns one crop, and an invocation every 64th quad.
layout(local_size_x = 64) in;

#define Partial float
Partial combine(Partial a, Partial b) {
    return a + b;
}

#include "finite.glsl"
#include "nn/crops/records.glsl"
#include "reduce.glsl"
#include "vision/identities/looks.glsl"

layout(std430, binding = 4) readonly buffer Descriptions {
    float descriptions[];
};

vec4 quad_of(int item, int quad) {
    vec4 values;
    for (int i = 0; i < 4; ++i) values[i] = 4 * quad + i < WIDTH ? descriptions[item * WIDTH + 4 * quad + i] : 0.0;
    return values;
}

void main() {
    int item = int(gl_WorkGroupID.x), own = int(gl_LocalInvocationIndex);
    if (uint(item) >= crop_count) return;
    float squares = 0.0;
    for (int i = own; i < NETWORK_QUADS; i += 64) squares += dot(quad_of(item, i), quad_of(item, i));
    squares = group_reduce(squares);
    if (!is_finite(squares) || squares < 1e-20) return;
    int first = detection_look(int(crops[item].record)) + k_colour_quads;
    for (int i = own; i < NETWORK_QUADS; i += 64) looks[first + i] = quad_of(item, i) * inversesqrt(squares);
}
