// Histograms of the CHANNELS in CHANNEL_LIST, over a rectangle of a picture or over each of many boxes.
// Row y of the groups owns box y, and a group every gl_NumWorkGroups.x-th tile of it. An invocation owns SPAN_X by
// SPAN_Y pixels of a tile, a group's width and height apart.
//
// The groups add into a scratch buffer. The last of a box to finish moves the sums to the result and leaves zeros
// behind, so that no clear has to be dispatched and waited for.
//
// With BY_LEVEL the slots are the 256 levels of each channel, which go to their bins only when a group is done, and
// b_edges holds the word of each level. Otherwise they are the words of the box's records. ROWS is 0 for 1-D
// histograms.
#include "histogram/axis.glsl"
#include "histogram/pixel.glsl"
#define FINISHED_BINDING 2
#include "last_group.glsl"

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(std430, binding = 0) writeonly buffer Records {
    uint b_records[];
};
layout(std430, binding = 1) coherent buffer Sums {
    uint b_sums[];
};
layout(binding = 0) uniform sampler2D u_image;
layout(location = 0) uniform ivec4 u_image_info;
layout(location = 1) uniform ivec4 u_bounds; // Left, top, right, bottom; inside the picture.
layout(location = 2) uniform vec4 u_axis_estimate[CHANNELS];
#if ROWS > 0
layout(location = 10) uniform vec4 u_rows_estimate;
#endif
#if MASK
layout(binding = 1) uniform sampler2D u_mask;
layout(location = 12) uniform ivec4 u_mask_info;
#endif
#if BOXES
#define BOXES_BINDING 3
#define BOXES_LOCATION 13
#include "box_buffer.glsl"
#endif

const int k_channels[CHANNELS] = int[](CHANNEL_LIST);
const uint k_bins = uint(BINS * (ROWS > 0 ? ROWS : 1));
const uint k_record = k_bins + k_record_tail;
const uint k_box_words = uint(CHANNELS) * k_record;

// The word of the level in this invocation's slots, which lie a multiple of 256 apart. Read early, to hide the wait.
uint g_level_word;

void add_to_total(uint slot, uint count) {
#if BY_LEVEL
    slot = slot / 256u * k_record + g_level_word;
#endif
    atomicAdd(b_sums[gl_WorkGroupID.y * k_box_words + slot], count);
}

#include "histogram/count.glsl"

// `index` is the place of the axis among those in b_edges.
uint bin_of_pixel(int index, int channel, uint bins, vec4 estimate, vec3 colour) {
    int values = channel != k_hue && channel != k_saturation ? k_floats
                 : LEVELS > 0                                ? k_integer_ratios
                                                             : k_float_ratios;
    vec2 value = channel_value(channel, colour);
    Axis axis = make_axis(bins, values, uint(index * (BINS + 1)), estimate);
#if SEARCH
    return search_bin(axis, value.x, value.y);
#else
    return bin_of(axis, value.x, value.y);
#endif
}

// The word of a record that counts this pixel.
uint record_word(int channel, vec3 colour) {
    uint column = bin_of_pixel(channel, k_channels[channel], uint(BINS), u_axis_estimate[channel], colour);
#if ROWS > 0
    uint row = bin_of_pixel(CHANNELS, ROW_CHANNEL, uint(ROWS), u_rows_estimate, colour);
    ivec2 outlier = ivec2(column, row) - ivec2(BINS, ROWS);
    if (any(equal(outlier, ivec2(k_nan)))) return k_bins + k_nan;
    if (any(equal(outlier, ivec2(k_below)))) return k_bins + k_below;
    if (any(equal(outlier, ivec2(k_above)))) return k_bins + k_above;
    return row * uint(BINS) + column;
#else
    return column;
#endif
}

void count_pixel(vec3 colour) {
    for (int channel = 0; channel < CHANNELS; ++channel) {
#if BY_LEVEL
        count(uint(channel) * 256u + pixel_levels(colour)[k_channels[channel]]);
#else
        count(uint(channel) * k_record + record_word(channel, colour));
#endif
    }
}

bool is_selected(ivec2 pixel) {
#if MASK
    return image_fetch(u_mask, u_mask_info, pixel).r != 0.0;
#else
    return true;
#endif
}

// The pixels of this group's box, as u_bounds has them.
ivec4 box_bounds() {
#if BOXES
    if (!box_in_use(int(gl_WorkGroupID.y))) return ivec4(0);
    vec4 box = box_at(int(gl_WorkGroupID.y));
    precise vec4 edges = vec4(box.xy, box.xy + box.zw);
    if (!is_finite(edges.z) || !is_finite(edges.w)) return ivec4(0);
    return ivec4(clamp(ceil(edges - 0.5), vec4(u_bounds.xyxy), vec4(u_bounds.zwzw)));
#else
    return gl_WorkGroupID.y == 0u ? u_bounds : ivec4(0);
#endif
}

// All fetches come before the first count, so that they overlap.
void count_tile(ivec2 corner, ivec2 end) {
    // The format is a constant, which keeps its branches out of the loop.
    ivec4 info = ivec4(u_image_info.xy, (u_image_info.z & k_image_flipped) | FORMAT_FLAGS, 0);
    vec3 colours[SPAN_X * SPAN_Y];
    bool wanted[SPAN_X * SPAN_Y];
    for (int i = 0; i < SPAN_X * SPAN_Y; ++i) {
        ivec2 pixel = corner + ivec2(gl_LocalInvocationID.xy) + ivec2(i % SPAN_X * THREADS_X, i / SPAN_X * THREADS_Y);
        colours[i] = image_fetch(u_image, info, min(pixel, end - 1)).rgb;
        wanted[i] = is_selected(min(pixel, end - 1)) && all(lessThan(pixel, end));
    }
    for (int i = 0; i < SPAN_X * SPAN_Y; ++i) {
        if (wanted[i]) count_pixel(colours[i]);
    }
}

void move_sums(uint box) {
    for (uint word = gl_LocalInvocationIndex; word < k_box_words; word += k_group_size) {
        b_records[box * k_box_words + word] = atomicExchange(b_sums[box * k_box_words + word], 0u);
    }
}

void main() {
    const ivec2 tile_size = ivec2(THREADS_X * SPAN_X, THREADS_Y * SPAN_Y);
#if BY_LEVEL
    g_level_word = uint(b_edges[gl_LocalInvocationIndex % 256u].x);
#endif
    ivec4 bounds = box_bounds();
    ivec2 tiles = (max(bounds.zw - bounds.xy, 0) + tile_size - 1) / tile_size;

    counting_begin();
    for (int tile = int(gl_WorkGroupID.x); tile < tiles.x * tiles.y; tile += int(gl_NumWorkGroups.x)) {
        count_tile(bounds.xy + ivec2(tile % tiles.x, tile / tiles.x) * tile_size, bounds.zw);
    }
    counting_end();
    if (is_last_group(gl_WorkGroupID.y, gl_NumWorkGroups.x)) move_sums(gl_WorkGroupID.y);
}
