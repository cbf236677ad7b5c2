// Stores a value that is made of views and element-wise functions of others.
// One invocation owns one vec4 of a sliced result, or one float of a dense one. A group owns LANES in a row.

#include "nn/generated.glsl"
#include "nn/layer_sizes.glsl"

layout(local_size_x = LANES) in;

#if SLICED
vec4 slice_at(uint n, uint s, uint p) {
    BODY
}

void store(uint i) {
    uint plane = i / uint(PIXELS);
    store_slice(OUTPUT_START + i, slice_at(plane / uint(SLICES), plane % uint(SLICES), i % uint(PIXELS)));
}
#else
float element_at(uint i) {
    BODY
}

#ifdef OUTPUT_PLACE_BODY
// The last step of a network with items. It also runs for items that have gone out of use, and zeroes their outputs.
layout(std430, binding = 0) readonly restrict buffer Items {
    uint items_in_use;
};

const uint k_nowhere = ~0u;

// Where element `i` of an item's outputs goes, so that each output is dense over the items.
uint output_place(uint item, uint i) {
    OUTPUT_PLACE_BODY
}

void store(uint i) {
    uint item = gl_WorkGroupID.y, place = output_place(item, i);
    float value = element_at(i);
    if (place != k_nowhere) outputs[place] = item < items_in_use ? value : 0.0;
}
#else
void store(uint i) {
    outputs[(outputs_start + OUTPUT_START) * 4u + i] = element_at(i);
}
#endif
#endif

void main() {
    uint i = group_index() * uint(LANES) + gl_LocalInvocationID.x;
    if (i < uint(COUNT)) store(i);
#if NOTES_OVERFLOW && !SLICED
    // This is the last step of a run: it stores no half, and every step that does has ended.
    if (i == 0u && gl_WorkGroupID.y == 0u) {
        overflowed_last_run = overflowed_this_run;
        overflowed_ever |= overflowed_this_run;
        overflowed_this_run = 0u;
    }
#endif
}
