// A depthwise convolution and the 1x1 convolution after it, in one dispatch.
//
// One group owns consecutive pixels of one block of output slices, and one invocation a tile of those
// (conv_product.glsl). A step is one input Operand, and the inputs that the group stages are the depthwise results.

#include "nn/conv_constants.glsl"

const bool k_costly_gather = true;

#include "nn/conv_columns.glsl"
#include "nn/conv_product.glsl"
#include "nn/depthwise_column.glsl"

int block, first_pixel;

int packed_step(int step) {
    return step;
}

vec4 depthwise_result(Column column, int slice) {
    vec4 results[1];
    depthwise_column(column, slice, FIRST_AT, constants[FIRST_BIAS_AT + slice], results);
    return between(column.item, slice, column.index, results[0]);
}

OperandTap gather(int step, int pixel) {
    Column column = column_at(first_pixel + pixel);
#if HALF
    uvec2 first = pack_halves(depthwise_result(column, 2 * step));
    return OperandTap(uvec4(first, pack_halves(depthwise_result(column, second_slice(2 * step)))), true);
#else
    return Tap(depthwise_result(column, step), true);
#endif
}

void deliver(vec4 sum, int pixel, int slice) {
    Column column = column_at(first_pixel + pixel);
    if (column.live && in_output(block * k_block + slice))
        finish(sum, column.item, block * k_block + slice, column.index);
}

void main() {
    block = int(group_index() % uint(BLOCKS));
    first_pixel = int(group_index() / uint(BLOCKS)) * k_pixels;
    multiply(block, 0, BIAS_AT);
}
