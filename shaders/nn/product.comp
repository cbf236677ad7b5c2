// The product of two computed matrices, as a 1x1 convolution whose weights are the second: output channel n of pixel m
// is the sum over k of the first's channel k of pixel m, times the second's channel n of pixel k.
//
// One group owns consecutive pixels of one block of slices of one item, and one invocation a tile of those
// (conv_product.glsl). A step is one slice of the first matrix.

#include "nn/layer_io.glsl"

const bool k_costly_gather = false;

vec4 channel_bias(int first, int slice) {
    return vec4(0.0);
}

vec4 weight_at(int index);

#include "nn/conv_product.glsl"

int item, block, first_pixel;

// In the order of conv_tile.glsl, from the block's first.
vec4 weight_at(int index) {
    uint i = uint(index), lanes = uint(SLICE_LANES);
    int slice = block * k_block + int(i % lanes * uint(SLICES) + i / (4u * lanes) % uint(SLICES));
    int k = int(i / uint(k_step_weights) * 4u + i / lanes % 4u);
    return or_zero(Tap(load_second(item, min(slice, OUT_SLICES - 1), min(k, DEPTH - 1)), DEPTH % 4 == 0 || k < DEPTH));
}

int packed_step(int step) {
    return step;
}

Tap gather(int step, int pixel) {
    return Tap(load_input(item, step, min(first_pixel + pixel, IN_W - 1)), true);
}

void deliver(vec4 sum, int pixel, int slice) {
    if (first_pixel + pixel < IN_W && in_output(block * k_block + slice))
        store_output(item, block * k_block + slice, first_pixel + pixel, sum);
}

void main() {
    uint tiles = uint(divide_up(IN_W, k_pixels)), tile = group_index() / uint(BLOCKS);
    block = int(group_index() % uint(BLOCKS));
    item = int(tile / tiles);
    first_pixel = int(tile % tiles) * k_pixels;
    multiply(0, 0, 0);
}
