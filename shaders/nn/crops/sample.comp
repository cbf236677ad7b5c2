// Crops boxes out of a picture into a batch. Every group first chooses the boxes for itself, which costs less than a
// dispatch and a barrier would. Then one group owns every gl_NumWorkGroups-th tile of the items in use, and one
// invocation a pixel of the tile. The first group also writes the records.
//
// A pixel is the mean over its footprint in the picture. That is cut into cells of one source pixel, the last of each
// axis narrower, and each is sampled bilinearly at its centre. So the result changes smoothly with a box's size, and is
// the exact mean where the cells lie on pixels.

layout(local_size_x = TILE, local_size_y = TILE) in;

#define BOXES_BINDING 1
#define BOXES_LOCATION 1
#include "nn/crops/choose.glsl"
#include "nn/crops/records.glsl"
#include "nn/picture_channels.glsl"
#include "trigonometry.glsl"

layout(binding = 0) uniform sampler2D u_image;
layout(std430, binding = 2) readonly buffer Turns {
    float turns[];
};
layout(std430, binding = 3) writeonly restrict buffer Batch {
    vec4 batch[];
};

layout(location = 0) uniform ivec4 u_image_info;
layout(location = 3) uniform ivec4 u_turns; // The first word of the angle or point, and of the second; the stride.
layout(location = 4) uniform vec4 u_shape;  // The angle's cosine and sine; the growth; 1 for square pixels.
layout(location = 5) uniform ivec4 u_batch; // Width, height, channels; 1 for BGR.
layout(location = 6) uniform vec4 u_mean;
layout(location = 7) uniform vec4 u_scale;
layout(location = 8) uniform vec4 u_fill;

const Crop k_no_crop = Crop(vec2(0.0), vec2(0.0), vec2(0.0), 0.0, 0.0, 0.0, 0.0, 0.0, 0, 0u, 0u);

// A unit vector.
vec2 own_turn(int record) {
    if (u_turns.x < 0) return vec2(1.0, 0.0);
    ivec2 at = u_turns.xy + record * u_turns.z;
    vec2 line;
    if (u_turns.y >= 0) {
        vec4 ends = vec4(turns[at.x], turns[at.x + 1], turns[at.y], turns[at.y + 1]);
        line = is_finite(ends) ? ends.zw - ends.xy : vec2(0.0);
    } else {
        line = cos_sin(finite_or_zero(turns[at.x]));
    }
    float squared = dot(line, line);
    return is_finite(squared) && squared > 1e-30 ? line * inversesqrt(squared) : vec2(1.0, 0.0);
}

Crop crop_of(int record) {
    Crop crop = k_no_crop;
    crop.score = box_score(record);
    crop.class_id = box_class(record);
    crop.id = box_id(record);
    crop.record = uint(record);
    vec4 box = box_at(record);
    if (!is_sound(box)) return crop;

    vec2 size = vec2(u_batch.xy), spacing = box.zw * u_shape.z / size;
    if (u_shape.w == 1.0) spacing = vec2(max(spacing.x, spacing.y));
    vec2 turn = mat2(u_shape.x, u_shape.y, -u_shape.y, u_shape.x) * own_turn(record);
    crop.right = turn * spacing.x;
    crop.down = vec2(-turn.y, turn.x) * spacing.y;
    crop.origin = box_centre(box) - 0.5 * (size.x * crop.right + size.y * crop.down);
    crop.x = box.x, crop.y = box.y, crop.w = box.z, crop.h = box.w;
    return crop;
}

// How much of something that is `extent` wide and high lies inside the picture.
float share_inside(vec2 centre, vec2 extent) {
    vec2 share = clamp(min(centre, vec2(u_image_info.xy) - centre) / max(extent, 1e-6) + 0.5, 0.0, 1.0);
    return share.x * share.y;
}

vec4 sample_pixel(Crop crop, ivec2 pixel) {
    vec4 box = vec4(crop.x, crop.y, crop.w, crop.h);
    vec2 centre = crop_to_picture(crop, vec2(pixel) + 0.5), picture_size = vec2(u_image_info.xy);
    if (crop.w == 0.0 || !box_touches(box, picture_size) ||
        share_inside(centre, abs(crop.right) + abs(crop.down)) == 0.0)
        return u_fill;

    vec2 cells = clamp(vec2(length(crop.right), length(crop.down)), 1.0, float(MAX_TAPS));
    vec2 right = crop.right / cells.x, down = crop.down / cells.y;
    vec4 sum = vec4(0.0);
    float inside = 0.0;
    for (float v = 0.0; v < cells.y; ++v) {
        for (float u = 0.0; u < cells.x; ++u) {
            vec2 cell = min(cells - vec2(u, v), 1.0), away = vec2(u, v) + 0.5 * (cell - cells);
            vec2 position = centre + away.x * right + away.y * down;
            float weight = cell.x * cell.y * share_inside(position, min(cell.x * abs(right) + cell.y * abs(down), 1.0));
            vec4 colour = image_bilinear(u_image, u_image_info, clamp(position, vec2(0.0), picture_size));
            sum += weight > 0.0 ? weight * colour : vec4(0.0);
            inside += weight;
        }
    }
    float area = cells.x * cells.y;
    return (in_channel_order(sum, u_batch.z, u_batch.w == 1) + (area - inside) * u_fill) / area;
}

void write_records(int count, int wanted) {
    for (int item = int(gl_LocalInvocationIndex); item < crops.length(); item += k_lanes)
        crops[item] = item < count ? crop_of(s_records[item]) : k_no_crop;
    if (gl_LocalInvocationIndex == 0u) {
        crop_count = uint(count);
        left_out = uint(wanted - count);
    }
}

void main() {
    int wanted = choose_boxes(crops.length(), vec2(u_image_info.xy)), count = min(wanted, crops.length());
    if (linear_group() == 0u) write_records(count, wanted);

    ivec2 tiles = (u_batch.xy + TILE - 1) / TILE;
    int groups = int(gl_NumWorkGroups.x * gl_NumWorkGroups.y);
    for (int tile = int(linear_group()); tile < count * tiles.x * tiles.y; tile += groups) {
        int item = tile / (tiles.x * tiles.y);
        ivec2 pixel = ivec2(tile % tiles.x, tile / tiles.x % tiles.y) * TILE + ivec2(gl_LocalInvocationID.xy);
        if (any(greaterThanEqual(pixel, u_batch.xy))) continue;
        vec4 value = sample_pixel(crop_of(s_records[item]), pixel);
        batch[(item * u_batch.y + pixel.y) * u_batch.x + pixel.x] = normalised(value, u_batch.z, u_mean, u_scale);
    }
}
