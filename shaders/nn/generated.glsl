// What the code from a network's planner reads and writes. nn/detail/plan/expression.h describes that code.
// Binding 0 is left to a layer's weights.

#include "nn/functions.glsl"

// Where tensors start in their pages, in vec4, and sizes.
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

// A page is a buffer of tensors. The output's may also be read, but never where this step writes.
layout(std430, binding = 1) writeonly restrict buffer Outputs {
    OUTPUT_TYPE outputs[];
};
#if PAGES > 0
layout(std430, binding = 3) readonly restrict buffer Page0 {
    vec4 page0[];
};
#endif
#if PAGES > 1
layout(std430, binding = 4) readonly restrict buffer Page1 {
    vec4 page1[];
};
#endif
#if PAGES > 2
layout(std430, binding = 5) readonly restrict buffer Page2 {
    vec4 page2[];
};
#endif
#if PAGES > 3
layout(std430, binding = 6) readonly restrict buffer Page3 {
    vec4 page3[];
};
#endif
#if PAGES > 4
layout(std430, binding = 7) readonly restrict buffer Page4 {
    vec4 page4[];
};
#endif

#if HAS_CONSTANTS
layout(std430, binding = 2) readonly restrict buffer GeneratedConstants {
    uvec4 constant_words[];
};
#endif

// Picking one lane of a vec4 at run time is slow. Where eight blocks allow it, each is declared again as single words.
#if PAGES <= 2
#if PAGES > 0
layout(std430, binding = 3) readonly restrict buffer Floats0 {
    float page0_floats[];
};
#endif
#if PAGES > 1
layout(std430, binding = 4) readonly restrict buffer Floats1 {
    float page1_floats[];
};
#endif
#if HAS_CONSTANTS
layout(std430, binding = 2) readonly restrict buffer GeneratedWords {
    uint single_words[];
};
#endif
#define FLOAT_AT(page, index) page##_floats[page##_start * 4u + (index)]
#define constant_word(start, index) single_words[(start)*4u + (index)]
#else
#define FLOAT_AT(page, index) page[page##_start + (index) / 4u][(index)&3u]
#define constant_word(start, index) constant_words[(start) + (index) / 4u][(index)&3u]
#endif

// Four channels from anywhere in a page. `starts` counts floats, up to each one's first pixel.
#define PICK_CHANNEL(page, start, pixel) FLOAT_AT(page, (start) + (pixel)*4u)
#define PICK_PAIR(page, starts, pixel) vec2(PICK_CHANNEL(page, starts.x, pixel), PICK_CHANNEL(page, starts.y, pixel))
#define PICK_CHANNELS(page, starts, pixel) vec4(PICK_PAIR(page, starts.xy, pixel), PICK_PAIR(page, starts.zw, pixel))

vec4 zero_past(vec4 v, uint slice, uint channels) {
    return mix(vec4(0.0), v, lessThan(slice * 4u + uvec4(0u, 1u, 2u, 3u), uvec4(channels)));
}
