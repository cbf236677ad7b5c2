// Repacks a convolution's weights and bias from tensors into the order in which its kernel reads them
// (conv_tile.glsl, depthwise_column.glsl). One invocation owns one vec4 of the result; a group shares nothing.

#include "nn/halves.glsl"

#include "nn/layer_sizes.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 0) writeonly restrict buffer Constants {
    uvec4 constants[];
};
layout(std430, binding = 1) readonly buffer Weights {
    float weights[];
};
layout(std430, binding = 2) readonly buffer Bias {
    uvec4 bias[];
};

// Zero for channels that do not exist or do not share a group. A transposed convolution's kernel is flipped.
float weight(int out_channel, int in_channel, ivec2 tap) {
    int group = out_channel / GROUP_OUT;
    if (out_channel >= OUT_CHANNELS || in_channel / GROUP_IN != group) return 0.0;
    int major = TRANSPOSED == 1 ? in_channel : out_channel;
    int minor = TRANSPOSED == 1 ? out_channel % GROUP_OUT : in_channel % GROUP_IN;
    int minor_slices = divide_up(TRANSPOSED == 1 ? GROUP_OUT : GROUP_IN, 4);
    if (TRANSPOSED == 1) tap = ivec2(KERNEL_W, KERNEL_H) - 1 - tap;
    return weights[(((major * minor_slices + minor / 4) * KERNEL_H + tap.y) * KERNEL_W + tap.x) * 4 + minor % 4];
}

// One position of G g G', the 3x3 kernel g as winograd.comp multiplies by it.
float winograd_weight(int out_channel, int in_channel, ivec2 position) {
    const mat4x3 g = mat4x3(1.0, 0.0, 0.0, 0.5, 0.5, 0.5, 0.5, -0.5, 0.5, 0.0, 0.0, 1.0);
    float sum = 0.0;
    for (int i = 0; i < WINOGRAD_TAPS; ++i)
        sum += g[position.x][i % 3] * g[position.y][i / 3] * weight(out_channel, in_channel, ivec2(i % 3, i / 3));
    return sum;
}

// Takes the next digit off a mixed-radix number.
int digit(inout int index, int radix) {
    int value = index % radix;
    index /= radix;
    return value;
}

// Of an Operand's slice `part`.
vec4 packed_weights(int index, int part) {
    int slice_lane = digit(index, SLICE_LANES);
    int member = digit(index, DEPTHWISE == 1 ? 1 : 4);
    int slice = slice_lane * SLICES + digit(index, SLICES);
    ivec2 tap;
    tap.x = digit(index, TAPS_X);
    tap.y = digit(index, TAPS_Y);
    int step = digit(index, STEPS) * STEP_SLICES + part;
    if (step >= SPAN) return vec4(0.0);

    int block_start = index * SLICES * SLICE_LANES;
    int first_input = min(block_start * 4 / GROUP_OUT * GROUP_IN / 4, IN_SLICES - SPAN);
    vec4 result = vec4(0.0);
    for (int lane = 0; lane < 4; ++lane) {
        ivec2 out_and_in = STEP_SLICES == 1 ? ivec2(lane, member) : ivec2(member, lane); // See Weights.
        int out_channel = (block_start + slice) * 4 + out_and_in.x;
        int in_channel = DEPTHWISE == 1 ? out_channel : (first_input + step) * 4 + out_and_in.y;
        result[lane] =
            WINOGRAD_TAPS > 0 ? winograd_weight(out_channel, in_channel, tap) : weight(out_channel, in_channel, tap);
    }
    return result;
}

void main() {
    int index = int(group_index()) * LANES + int(gl_LocalInvocationID.x);
    if (index < WEIGHT_COUNT) {
        uvec4 operand = uvec4(0u);
        for (int part = 0; part < STEP_SLICES; ++part) {
            vec4 values = packed_weights(index, part);
            operand = STEP_SLICES == 1 ? floatBitsToUint(values) : uvec4(operand.zw, pack_halves(values).yx);
        }
        constants[FIRST + index] = operand;
    } else if (index < WEIGHT_COUNT + BIAS_COUNT) {
        constants[FIRST + index] = HAS_BIAS == 1 ? bias[index - WEIGHT_COUNT] : uvec4(0u);
    }
}
