// The functions of layer_io.glsl for a step of a network, around the bodies that its planner wrote.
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

#if HALF
uvec2 generated_halves(uint n, uint s, uint p){HALVES_BODY}

uvec2 load_halves(int item, int slice, int pixel) {
    return generated_halves(uint(item), uint(slice), uint(pixel));
}
#endif

// The further operands of a product or of attention.
#ifdef SECOND_BODY
vec4 generated_second(uint n, uint s, uint p){SECOND_BODY}
#define load_second(item, slice, pixel) generated_second(uint(item), uint(slice), uint(pixel))
#endif
#ifdef THIRD_BODY
vec4 generated_third(uint n, uint s, uint p){THIRD_BODY}
#define load_third(item, slice, pixel) generated_third(uint(item), uint(slice), uint(pixel))
#endif
#ifdef FOURTH_BODY
vec4 generated_fourth(uint n, uint s, uint p){FOURTH_BODY}
#define load_fourth(item, slice, pixel) generated_fourth(uint(item), uint(slice), uint(pixel))
#endif

vec4 between(int item, int slice, int pixel, vec4 v) {
    return generated_between(uint(item), uint(slice), uint(pixel), v);
}

void store_output(int item, int slice, int pixel, vec4 v) {
    uvec3 at = uvec3(item, slice, pixel);
    store_slice(generated_place(at.x, at.y, at.z), generated_output(at.x, at.y, at.z, v));
}
