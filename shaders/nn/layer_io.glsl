// How a forward kernel reaches its tensors. `pixel` is y * width + x, and every argument is in range.
//
//   load_input    a slice of the input
//   load_halves   the same as halves, which costs nothing more if it is stored so
//   between       turns the first result of a fused pair of convolutions into the second's input
//   store_output  takes a result, bias included, through the residual and the activation to the output
//   note_overflow says that a half was not finite
//
// With GENERATED_IO they are a network's, from generated_io.glsl. Those below serve a layer that is called directly.

#include "nn/halves.glsl"

#include "finite.glsl"
#include "nn/functions.glsl" // For both branches, as a file is included only at its first mention.
#include "nn/layer_sizes.glsl"

#ifdef GENERATED_IO
#include "nn/generated_io.glsl"
#else
#include "nn/activation.glsl"

// Only the tests and the timing of tiles have HALF here. Their input is halves, as it would be in a network.
layout(std430, binding = 1) readonly restrict buffer Input {
#if HALF
    uvec2 inputs[];
#else
    vec4 inputs[];
#endif
};
layout(std430, binding = 2) writeonly buffer Output {
    vec4 outputs[];
};
layout(std430, binding = 3) readonly buffer Residual {
    vec4 residuals[];
};

#if HALF
uvec2 load_halves(int item, int slice, int pixel) {
    return inputs[(item * IN_SLICES + slice) * (IN_H * IN_W) + pixel];
}

vec4 load_input(int item, int slice, int pixel) {
    return unpack_halves(load_halves(item, slice, pixel));
}
#else
vec4 load_input(int item, int slice, int pixel) {
    return inputs[(item * IN_SLICES + slice) * (IN_H * IN_W) + pixel];
}
#endif

void note_overflow() {}

vec4 between(int item, int slice, int pixel, vec4 v) {
    return activate(v);
}

void store_output(int item, int slice, int pixel, vec4 v) {
    int at = (item * OUT_SLICES + slice) * (OUT_H * OUT_W) + pixel;
#if RESIDUAL_BEFORE
    v += residuals[at];
#endif
    v = activate(v);
#if RESIDUAL_AFTER
    v += residuals[at];
#endif
    outputs[at] = OUT_CHANNELS % 4 == 0 ? v : mix(vec4(0.0), v, live_lanes(slice, OUT_CHANNELS));
}
#endif
