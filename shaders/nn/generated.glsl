// What the code from a network's planner reads and writes. nn/detail/plan/expression.h describes that code.
// Binding 0 is left to a layer's weights.

#include "nn/halves.glsl"

#include "nn/functions.glsl"

// Where tensors start in their pages, in slices, and sizes.
uniform int u_numbers[NUMBER_COUNT];

// With ITEMS, row y of the groups runs the graph for item y, which has its own part of every page.
#if ITEMS
uniform int u_item_vectors[1 + PAGES]; // The size of that part: of the output's page, then of the others.
#define ITEM_START(k) (gl_WorkGroupID.y * uint(u_item_vectors[k]))
#else
#define ITEM_START(k) 0u
#endif
#define outputs_start ITEM_START(0)
#define page0_start ITEM_START(1)
#define page1_start ITEM_START(2)
#define page2_start ITEM_START(3)
#define page3_start ITEM_START(4)
#define page4_start ITEM_START(5)
#define VECTOR_AT(page, index) page[page##_start + (index)]

// A page is a buffer of tensors, all of floats or all of halves. The output's may also be read, but never where this
// step writes.
layout(std430, binding = 1) writeonly restrict buffer Outputs {
    OUTPUT_TYPE outputs[];
};
#if PAGES > 0
layout(std430, binding = 3) readonly restrict buffer Page0 {
    PAGE0_SLICE page0[];
};
#endif
#if PAGES > 1
layout(std430, binding = 4) readonly restrict buffer Page1 {
    PAGE1_SLICE page1[];
};
#endif
#if PAGES > 2
layout(std430, binding = 5) readonly restrict buffer Page2 {
    PAGE2_SLICE page2[];
};
#endif
#if PAGES > 3
layout(std430, binding = 6) readonly restrict buffer Page3 {
    PAGE3_SLICE page3[];
};
#endif
#if PAGES > 4
layout(std430, binding = 7) readonly restrict buffer Page4 {
    PAGE4_SLICE page4[];
};
#endif

#if HAS_CONSTANTS
layout(std430, binding = 2) readonly restrict buffer GeneratedConstants {
    uvec4 constant_words[];
};
#endif

// Picking one lane of a vec4 at run time is slow. Where eight blocks allow it, each is declared again as single words.
#if WORD_BLOCKS
#if PAGES > 0
layout(std430, binding = 3) readonly restrict buffer Words0 {
    PAGE0_WORD page0_words[];
};
#endif
#if PAGES > 1
layout(std430, binding = 4) readonly restrict buffer Words1 {
    PAGE1_WORD page1_words[];
};
#endif
#if HAS_CONSTANTS
layout(std430, binding = 2) readonly restrict buffer GeneratedWords {
    uint single_words[];
};
#endif
#define FLOAT_AT(page, index) page##_words[page##_start * 4u + (index)]
#define HALF_AT(page, index) half_in(page##_words[page##_start * 2u + (index) / 2u], index)
#define constant_word(start, index) single_words[(start)*4u + (index)]
#else
#define FLOAT_AT(page, index) page[page##_start + (index) / 4u][(index)&3u]
#define HALF_AT(page, index) half_in(page[page##_start + (index) / 4u][(index) / 2u & 1u], index)
#define constant_word(start, index) constant_words[(start) + (index) / 4u][(index)&3u]
#endif

// In place of a fifth page. OverflowWords in gfx/detail/overflow.h.
#if NOTES_OVERFLOW
layout(std430, binding = 7) restrict buffer Overflow {
    uint overflowed_last_run, overflowed_ever, overflowed_this_run;
};

// A run's last step moves the note of the earlier ones to the first two words. If it is a layer it may overflow itself,
// so there it only ever sets them. Any earlier step that stores the first slice of a page of halves clears the first.
void note_overflow() {
#ifdef DENSE_PIXELS
    overflowed_last_run = overflowed_ever = 1u;
#else
    overflowed_this_run = 1u;
#endif
}
#endif

#ifdef DENSE_PIXELS
// For a step whose slices are the network's output.
void store_slice(uint index, vec4 v) {
    uint slices = (DENSE_CHANNELS + 3u) / 4u, plane = index / DENSE_PIXELS, channel = plane % slices * 4u;
    uint first = (plane / slices * DENSE_CHANNELS + channel) * DENSE_PIXELS + index % DENSE_PIXELS;
    for (uint i = 0u; i < 4u; ++i)
        if (channel + i < DENSE_CHANNELS) outputs[first + i * DENSE_PIXELS] = v[i];
#if NOTES_OVERFLOW
    if (index == 0u && atomicExchange(overflowed_this_run, 0u) != 0u) note_overflow();
#endif
}
#elif SLICED
void store_slice(uint index, vec4 v) {
#if HALF_OUTPUT
    uvec2 halves = pack_halves(v);
    VECTOR_AT(outputs, index) = halves;
    if (index == 0u) overflowed_last_run = 0u;
    if (!are_finite(halves)) note_overflow();
#else
    VECTOR_AT(outputs, index) = v;
#endif
}
#endif

vec4 zero_past(vec4 v, uint slice, uint channels) {
    return mix(vec4(0.0), v, lessThan(slice * 4u + uvec4(0u, 1u, 2u, 3u), uvec4(channels)));
}
