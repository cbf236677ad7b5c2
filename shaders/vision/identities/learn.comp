// Moves the look of each listed track towards its detection's.
//
// One group owns one track, and an invocation every 64th quad of its look.
layout(local_size_x = 64) in;

#define Partial vec2
Partial combine(Partial a, Partial b) {
    return a + b;
}

#include "reduce.glsl"
#include "vision/identities/looks.glsl"
#include "vision/identities/state.glsl"

vec4 blended(int slot, Life life, int quad) {
    vec4 seen = looks[detection_look(life.detection) + quad];
    return life.detections == 1u ? seen : mix(looks[slot_look(slot) + quad], seen, life.look_rate);
}

void main() {
    int slot = listed[gl_WorkGroupID.x], own = int(gl_LocalInvocationIndex);
    if (slot < 0) return;
    Life life = lives[slot];
    vec2 squares = vec2(0.0); // Of the colours and of the network's part.
    for (int i = own; i < k_look_quads; i += 64) {
        vec4 quad = blended(slot, life, i);
        squares += dot(quad, quad) * (i < k_colour_quads ? vec2(1.0, 0.0) : vec2(0.0, 1.0));
    }
    vec2 scales = inversesqrt(max(group_reduce(squares), 1e-20));
    for (int i = own; i < k_look_quads; i += 64)
        looks[slot_look(slot) + i] = blended(slot, life, i) * (i < k_colour_quads ? scales.x : scales.y);
}
