// Resamples a window to 129x129 and describes it as 32x32 cells of 16 channels:
//
//     slices 0 and 1   gradient energy in eight orientations, normalised and clipped as in Felzenszwalb's HOG
//     slice 2          the same in four signed directions
//     slice 3          grey, two opponent colours, and the chance of being the object
//
// Cell (16, 16) is on the window's centre. Row 0 and column 0 are incomplete, and the kernels that follow drop them.
// A mosaic is 4x2 tiles of 8x8 such cells: the object alone, at eight steps of its size, aspect or angle.
//
// One group owns a strip: eight rows of a window or, with MOSAIC, of a mosaic. An invocation owns the block of 4x4
// gradients between four cells, and then the first of those cells.
#include "group.glsl"
#include "vision/dcf/colours.glsl"
#include "vision/dcf/geometry.glsl"
#include "vision/dcf/search.glsl"

// A cell needs the blocks of two rows above it and one below, so the strips of a window overlap. Tiles stand alone.
#if MOSAIC
#define ROWS 8
#else
#define ROWS 11
#endif
const int k_strip_rows = 8, k_rows_above = MOSAIC != 0 ? 0 : 2;
const int k_part_side = MOSAIC != 0 ? k_tile_side : k_side; // Of a window or tile, in cells.

layout(local_size_x = 32, local_size_y = ROWS) in;

const int k_cell = 4; // In samples.

shared uvec4 s_rightwards[k_side * ROWS];
shared uvec2 s_downwards[k_side * ROWS];

struct Block {
    vec2 corner;
    mat2 steps; // From samples to pixels.
    float level;
};

// What a block gives to the four cells around it.
struct Shares {
    vec4 top_left, top_right, bottom_left, bottom_right;
};

const Shares k_no_shares = Shares(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));

ivec2 cell;

uvec4 gradients[k_cell] = uvec4[](uvec4(0u), uvec4(0u), uvec4(0u), uvec4(0u)); // Pairs of half floats.

int own_tile() {
    return (cell.y >> 3) * 4 + (cell.x >> 3);
}

Block own_block(vec2 centre, float angle, vec2 cell_sides) {
    mat2 axes = turned_axes(angle, cell_sides);
    vec2 corner = centre + axes * vec2((cell & (k_part_side - 1)) - k_part_side / 2);
    return Block(corner, axes / float(k_cell), frame_level(cell_sides / float(k_cell)));
}

// Rows move up by one. A loop over them then needs no index, which would take them out of registers.
void push_gradients(uvec4 row) {
    gradients = uvec4[](gradients[1], gradients[2], gradients[3], row);
}

// `depth` runs from 0 to 1 down the block.
void share_row(inout Shares shares, vec4 left, vec4 right, float depth) {
    shares.top_left += (1.0 - depth) * left;
    shares.top_right += (1.0 - depth) * right;
    shares.bottom_left += depth * left;
    shares.bottom_right += depth * right;
}

// The sum of the four shares of this invocation's cell.
vec4 gather(Shares shares) {
    int own = int(gl_LocalInvocationIndex);
    s_rightwards[own] = uvec4(pack(shares.top_right), pack(shares.bottom_right));
    group_sync();
    uvec4 from_left = s_rightwards[max(own - 1, 0)];
    s_downwards[own] = pack(shares.bottom_left + unpack(from_left.zw));
    group_sync();
    return shares.top_left + unpack(from_left.xy) + unpack(s_downwards[max(own - k_side, 0)]);
}

// Across a square of four samples, in the colour channel where it is steepest.
vec2 gradient(vec3 top_left, vec3 top_right, vec3 bottom_left, vec3 bottom_right) {
    vec3 falling = bottom_right - top_left, rising = top_right - bottom_left;
    vec3 x = falling + rising, y = falling - rising, steepness = x * x + y * y;
    vec2 best = steepness.r > steepness.g ? vec2(x.r, y.r) : vec2(x.g, y.g);
    return steepness.b > max(steepness.r, steepness.g) ? vec2(x.b, y.b) : best;
}

// Fills `gradients`, and gives the four samples at odd places.
uvec4 sample_block(Block block) {
    uvec4 colours = uvec4(0u);
    vec3 above[k_cell + 1], row[k_cell + 1];
    for (int x = 0; x <= k_cell; ++x) row[x] = vec3(0.0);
    for (int y = 0; y <= k_cell; ++y) {
        for (int x = 0; x <= k_cell; ++x) {
            above[x] = row[x]; // Copied whole before this loop, the array gives wrong gradients on Mesa 25.0.
            row[x] = frame_sample(block.corner + block.steps * vec2(x, y), block.level);
        }
        uvec4 between;
        for (int x = 0; x < k_cell; ++x)
            between[x] = packHalf2x16(gradient(above[x], above[x + 1], row[x], row[x + 1]));
        push_gradients(between);
        if ((y & 1) != 0) colours = uvec4(colours.zw, packUnorm4x8(row[1].rgbb), packUnorm4x8(row[3].rgbb));
    }
    return colours;
}

vec4 colour_channels(vec3 colour) {
    vec2 chroma = opponents(colour) / (luma(colour) + 0.2);
    return vec4(luma(colour) - 0.5, chroma / (length(chroma) + k_chroma_knee), object_chance(colour));
}

vec4 mean_colour(uvec4 colours) {
    Shares shares = k_no_shares;
    for (int y = 0; y < 2; ++y) {
        vec4 left = colour_channels(unpackUnorm4x8(colours.x).rgb),
             right = colour_channels(unpackUnorm4x8(colours.y).rgb);
        share_row(shares, mix(left, right, 0.25), mix(left, right, 0.75), 0.25 + 0.5 * float(y));
        colours = colours.zwxy;
    }
    return 0.25 * gather(shares);
}

// A slice's channels as columns, for a row of four gradients. With its angle doubled, a gradient equals its opposite;
// each orientation is a lobe of the cosine of that angle.
mat4 gradient_channels(uvec4 row, int slice) {
    mat2x4 g =
        transpose(mat4x2(unpackHalf2x16(row.x), unpackHalf2x16(row.y), unpackHalf2x16(row.z), unpackHalf2x16(row.w)));
    vec4 squared = g[0] * g[0] + g[1] * g[1], scale = inversesqrt(squared + 1e-12) / (1.0 - k_lobe_floor);
    vec4 least = k_lobe_floor * squared * scale;
    if (slice == 1) scale = -scale;
    vec4 along = (g[0] * g[0] - g[1] * g[1]) * scale, across = 2.0 * g[0] * g[1] * scale;
    const float r = sqrt(0.5);
    mat4 lobes = mat4(along - least, r * (along + across) - least, across - least, r * (across - along) - least);
    if (slice == 2) lobes = mat4(g[0], g[1], -g[0], -g[1]);
    return mat4(max(lobes[0], 0.0), max(lobes[1], 0.0), max(lobes[2], 0.0), max(lobes[3], 0.0));
}

// One slice at a time is faster than all three, as it leaves registers for more groups.
vec4 gradient_histogram(int slice) {
    const vec4 places = vec4(0.5, 1.5, 2.5, 3.5) / float(k_cell);
    Shares shares = k_no_shares;
    for (int y = 0; y < rolled(k_cell); ++y) {
        mat4 channels = gradient_channels(gradients[0], slice);
        share_row(shares, (1.0 - places) * channels, places * channels, (float(y) + 0.5) / float(k_cell));
        push_gradients(gradients[0]);
    }
    return gather(shares);
}

float energy_at(int index) {
    return uintBitsToFloat(s_rightwards[index].x);
}

// One over the norm of each 2x2 cells that hold this one, inside the window or tile.
vec4 block_scales(float energy) {
    s_rightwards[gl_LocalInvocationIndex].x = floatBitsToUint(energy); // No gather still reads it.
    group_sync();
    ivec2 inside = cell & (k_part_side - 1), own = ivec2(gl_LocalInvocationID.xy);
    ivec2 low = max(own - ivec2(greaterThan(inside, ivec2(1))), 0);
    ivec2 high = min(own + ivec2(lessThan(inside, ivec2(k_part_side - 1))), ivec2(k_side, ROWS) - 1);
    vec2 rows[3];
    for (int i = 0; i < 3; ++i) {
        int row = k_side * (i == 0 ? low.y : i == 1 ? own.y : high.y);
        rows[i] = energy_at(row + own.x) + vec2(energy_at(row + low.x), energy_at(row + high.x));
    }
    float noise = 2.0 * float(k_cell * k_cell) * k_noise;
    return inversesqrt(vec4(rows[0], rows[2]) + rows[1].xyxy + noise * noise);
}

vec4 normalised(vec4 histogram, vec4 scales) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; ++i) sum += min(histogram * scales[i], k_clip);
    return sum * (0.1 / k_clip);
}

// `index` is that of the window or mosaic.
void keep(int index, int slice, vec4 value) {
    if (MOSAIC != 0) store(k_mosaic_planes, mosaic_texel(index, slice, cell), value);
    if (MOSAIC == 0) store(k_window_planes + index * k_slices + slice, cell, value);
}

void main() {
    // The wide search is over by now.
    if (MOSAIC != 0 && gl_GlobalInvocationID == uvec3(0u)) search_groups[0][0] = search_groups[1][0] = 0u;
    slot = searched_slot();
    if (slot < 0 || (MOSAIC != 0 && models[slot].doubts > 0u)) return;
    int index = searched_window(), row = int(gl_LocalInvocationID.y) - k_rows_above;
    cell = ivec2(gl_LocalInvocationID.x, int(gl_WorkGroupID.z) * k_strip_rows + row);

    Pose pose = models[slot].found;
#if MOSAIC
    pose = stepped(pose, mosaic_axis(index), float(own_tile() - k_tiles / 2));
    vec2 cell_sides = pose.sides * k_shape_extent / float(k_tile_side);
#else
    if (u_purpose != k_start) pose = pose_at(window_centre(index), tracks[slot].box);
    vec2 cell_sides = pose.sides / models[slot].cells;
#endif

    bool in_strip = row >= 0 && row < k_strip_rows;
    vec4 colour = mean_colour(sample_block(own_block(pose.centre, pose.angle, cell_sides)));
    if (in_strip) keep(index, 3, colour);
    vec4 first = gradient_histogram(0), second = gradient_histogram(1), directed = gradient_histogram(2);
    vec4 scales = block_scales(dot(first, first) + dot(second, second));
    if (!in_strip) return;
    keep(index, 0, normalised(first, scales));
    keep(index, 1, normalised(second, scales));
    keep(index, 2, normalised(0.5 * directed, scales));
}
