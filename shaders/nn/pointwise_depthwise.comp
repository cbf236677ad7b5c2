// A 1x1 convolution and the depthwise convolution after it, in one dispatch.
//
// One group owns a patch of PATCH_W x PATCH_H output pixels in one block of slices. Each invocation first owns a tile
// of the 1x1 convolution over the patch's halo (conv_product.glsl), and leaves it in shared memory. Then the
// invocations share out the patch's depthwise results.

#include "nn/conv_constants.glsl"

const bool k_costly_gather = false;

#include "nn/conv_product.glsl"

const int k_halo_w = (PATCH_W - 1) * STRIDE_X + (KERNEL_W - 1) * DILATION_X + 1;
const int k_patch = PATCH_W * PATCH_H;
const int k_taps = KERNEL_W * KERNEL_H;
const int k_constants = k_block * (k_taps + 1);

shared vec4 middle[k_block * k_pixels];
shared vec4 depthwise_constants[k_constants]; // each slice's taps, then its bias

int item, block;
ivec2 patch_corner;

ivec2 halo_pixel(int pixel) {
    ivec2 within = ivec2(uint(pixel) % uint(k_halo_w), uint(pixel) / uint(k_halo_w));
    return patch_corner * ivec2(STRIDE_X, STRIDE_Y) - ivec2(PAD_X, PAD_Y) + within;
}

int nearest_input(ivec2 at) {
    at = clamp(at, ivec2(0), ivec2(IN_W, IN_H) - 1);
    return at.y * IN_W + at.x;
}

int packed_step(int step) {
    return step;
}

OperandTap gather(int step, int pixel) {
    return OperandTap(load_operand(item, step * k_step_slices, nearest_input(halo_pixel(pixel))), true);
}

// The depthwise convolution pads with zeros, not with what the 1x1 one makes of zeros.
void deliver(vec4 sum, int pixel, int slice) {
    ivec2 at = halo_pixel(pixel);
    vec4 value = between(item, min(block * k_block + slice, OUT_SLICES - 1), nearest_input(at), sum);
    middle[slice * k_pixels + pixel] = or_zero(Tap(value, inside(at.x, IN_W) && inside(at.y, IN_H)));
}

vec4 depthwise_constant(uint i) {
    int slice = min(block * k_block + int(i / uint(k_taps + 1)), OUT_SLICES - 1);
    int tap = int(i % uint(k_taps + 1));
    return constants[tap < k_taps ? slice * k_taps + tap : BIAS_AT + slice];
}

void depthwise_output(uint i) {
    int slice = int(i / uint(k_patch));
    ivec2 within = ivec2(i % uint(PATCH_W), i % uint(k_patch) / uint(PATCH_W));
    ivec2 at = patch_corner + within;
    int corner = slice * k_pixels + within.y * STRIDE_Y * k_halo_w + within.x * STRIDE_X;
    vec4 sum = depthwise_constants[slice * (k_taps + 1) + k_taps];
    for (int ky = 0; ky < KERNEL_H; ++ky)
        for (int kx = 0; kx < KERNEL_W; ++kx)
            sum += middle[corner + ky * DILATION_Y * k_halo_w + kx * DILATION_X] *
                   depthwise_constants[slice * (k_taps + 1) + ky * KERNEL_W + kx];
    if (at.x < OUT_W && at.y < OUT_H && in_output(block * k_block + slice))
        finish(sum, item, block * k_block + slice, at.y * OUT_W + at.x);
}

void main() {
    uvec2 patches = uvec2(divide_up(OUT_W, PATCH_W), divide_up(OUT_H, PATCH_H));
    uint patch_index = group_index() / uint(BLOCKS);
    block = int(group_index() % uint(BLOCKS));
    item = BATCH == 1 ? 0 : int(patch_index / (patches.x * patches.y));
    patch_corner = ivec2(patch_index % patches.x, patch_index / patches.x % patches.y) * ivec2(PATCH_W, PATCH_H);

    // An invocation has at most one of these, and its load is in flight during the product.
    vec4 fetched = depthwise_constant(gl_LocalInvocationID.x);
    multiply(block, FIRST_AT, FIRST_BIAS_AT);
    if (thread_index() < k_constants) depthwise_constants[thread_index()] = fetched;
    group_sync();
    for (int turn = 0; turn < OUTPUT_TURNS; turn += OUTPUT_TURNS_STEP) {
        int i = turn * THREADS + thread_index();
        if (i < k_block * k_patch) depthwise_output(uint(i));
    }
}
