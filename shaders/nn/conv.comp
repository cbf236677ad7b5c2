// Direct convolution: any kernel, stride, dilation and groups; also dense layers and transposed convolutions.
//
// One group owns consecutive pixels of one block of slices, and one invocation a tile of those (conv_product.glsl).
// A step is one tap of one input Operand. With groups, a block reads only the SPAN input slices that its channels can
// see, and its weights are zero where groups differ.
//
// A transposed convolution is an ordinary one, flipped, over an input spread out UP times. Its output falls into
// UP_X x UP_Y phases. A group works in one, and takes only the taps that meet the input's pixels: every PERIOD-th.

#include "nn/conv_constants.glsl"

const bool k_costly_gather = false;

#include "nn/conv_columns.glsl"
#include "nn/conv_product.glsl"

int block, first_pixel, first_input;
ivec2 phase, first_tap;

// Steps run along the kernel's x, then its y, then the input.
ivec3 tap_and_slice(int step) {
    uint i = uint(step);
    ivec3 place = ivec3(i % uint(TAPS_X), i / uint(TAPS_X) % uint(TAPS_Y), i / uint(TAPS_X * TAPS_Y));
#if SPREAD
    place.xy = first_tap + place.xy * ivec2(PERIOD_X, PERIOD_Y);
#endif
    return place;
}

int packed_step(int step) {
#if SPREAD
    ivec3 place = tap_and_slice(step);
    step = (place.z * KERNEL_H + min(place.y, KERNEL_H - 1)) * KERNEL_W + min(place.x, KERNEL_W - 1);
#endif
    return step;
}

OperandTap gather(int step, int pixel) {
    Column column = column_at(first_pixel + pixel);
#if POINTWISE
    return OperandTap(load_operand(column.item, step * k_step_slices, column.index), true);
#else
    ivec3 place = tap_and_slice(step);
    ivec2 corner = column.top * ivec2(STRIDE_X, STRIDE_Y) - ivec2(PAD_X, PAD_Y);
    ivec2 reach = place.xy * ivec2(DILATION_X, DILATION_Y);
    bool meets = true;
#if SPREAD
    uvec2 spread = uvec2(reach + phase + ivec2(SHIFT_X, SHIFT_Y));
    meets = spread % uvec2(UP_X, UP_Y) == uvec2(0u) && place.x < KERNEL_W && place.y < KERNEL_H;
    reach = ivec2(spread / uvec2(UP_X, UP_Y));
#endif
    ivec2 at = corner + reach, held = held_inside(at);
    return OperandTap(load_operand(column.item, first_input + place.z * k_step_slices, held.y * IN_W + held.x),
                      held.x == at.x && held.y == at.y && meets);
#endif
}

#ifdef EPSILON_BITS
vec4 unstandardised(int slice, int pixel) {
    Column column = column_at(first_pixel + pixel);
    return load_input(column.item, slice, column.index);
}
#endif

void deliver(vec4 sum, int pixel, int slice) {
    Column column = column_at(first_pixel + pixel);
#if SPREAD
    ivec2 at = column.top * ivec2(UP_X, UP_Y) + phase;
    column.live = column.live && at.x < OUT_W && at.y < OUT_H;
    column.index = at.y * OUT_W + at.x;
#endif
    if (column.live && in_output(block * k_block + slice))
        finish(sum, column.item, block * k_block + slice, column.index);
}

void main() {
    uint group = group_index();
    block = int(group % uint(BLOCKS));
    group /= uint(BLOCKS);
#if SPREAD
    uvec2 up = uvec2(UP_X, UP_Y), period = uvec2(PERIOD_X, PERIOD_Y);
    phase = ivec2(group % up.x, group / up.x % up.y);
    group /= up.x * up.y;
    // Solves tap * dilation + phase + shift = 0, modulo up.
    uvec2 offset = uvec2(phase + ivec2(SHIFT_X, SHIFT_Y)) % up / (up / period);
    first_tap = ivec2((period - offset) * uvec2(INVERSE_X, INVERSE_Y) % period);
#endif
    first_pixel = int(group) * k_pixels;
    first_input = SPAN == IN_SLICES ? 0 : min(block * k_block * 4 / GROUP_OUT * GROUP_IN / 4, IN_SLICES - SPAN);
    multiply(block, 0, BIAS_AT);
}
