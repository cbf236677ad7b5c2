// The three functions of layer_io.glsl for a step of a network, around the bodies that its planner wrote.
// Each takes item n, slice s and pixel p.

#include "nn/generated.glsl"

vec4 generated_input(uint n, uint s, uint p){INPUT_BODY}

vec4 generated_between(uint n, uint s, uint p, vec4 v){BETWEEN_BODY}

vec4 generated_output(uint n, uint s, uint p, vec4 v){OUTPUT_BODY}

// The slices of one dispatch may belong to several tensors.
uint generated_place(uint n, uint s, uint p){PLACE_BODY}

vec4 load_input(int item, int slice, int pixel) {
    return generated_input(uint(item), uint(slice), uint(pixel));
}

vec4 between(int item, int slice, int pixel, vec4 v) {
    return generated_between(uint(item), uint(slice), uint(pixel), v);
}

void store_output(int item, int slice, int pixel, vec4 v) {
    uvec3 at = uvec3(item, slice, pixel);
    VECTOR_AT(outputs, generated_place(at.x, at.y, at.z)) = generated_output(at.x, at.y, at.z, v);
}
