// A convolution's constants are one buffer: its packed weights, then from BIAS_AT a bias for each slice or, with
// POSITION_BIAS, for each output position. Those of a fused pair's first convolution follow, from FIRST_AT.

#include "nn/layer_io.glsl"

layout(std430, binding = 0) readonly restrict buffer Constants {
    vec4 constants[];
};

#define weight_at(index) bits_as_operand(constants[index])

// A sum starts from this, so that the load overlaps the others.
vec4 channel_bias(int first, int slice) {
    return POSITION_BIAS == 1 ? vec4(0.0) : constants[first + min(slice, OUT_SLICES - 1)];
}

void finish(vec4 sum, int item, int slice, int pixel) {
    if (POSITION_BIAS == 1) sum += constants[BIAS_AT + slice * (OUT_H * OUT_W) + pixel];
    store_output(item, slice, pixel, sum);
}
