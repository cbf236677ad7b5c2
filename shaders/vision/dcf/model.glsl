// What the dcf method keeps of each track: a few numbers, and planes of 32x32 texels in one half-float atlas.
// tracker_dcf.cpp has their sizes for the CPU.
#include "vision/tracker/tracks.glsl"

// Or NVIDIA keeps some loops over arrays, and the arrays in memory. See `rolled` for a loop that is to stay one.
#pragma optionNV(unroll all)

int slot; // The track that this invocation works on.

#include "vision/dcf/settings.glsl"

const int k_side = 32;  // Of a window, in cells.
const int k_slices = 4; // Of four channels each.
const int k_wide_windows = 4;
const int k_scale_axis = 0, k_aspect_axis = 1, k_angle_axis = 2, k_axes = 3;
const int k_tiles = 8; // In a mosaic, which is half a plane a slice.
const int k_tile_side = 8;

// The first plane of each part.
const int k_window_planes = 0; // The near window's features.
const int k_wide_planes = k_window_planes + k_slices;
const int k_mosaic_planes = k_wide_planes; // The wide search is over by then.
const int k_mean_planes = k_wide_planes + k_wide_windows * k_slices;
const int k_deviation_planes = k_mean_planes + k_slices;
const int k_filter_planes = k_deviation_planes + k_slices;
const int k_dual_planes = k_filter_planes + k_slices;
const int k_shape_planes = k_dual_planes + k_slices;
const int k_colour_planes = k_shape_planes + k_axes * k_slices / 2;
const int k_response_plane = k_colour_planes + 3;
const int k_portrait_plane = k_response_plane + 1;
const int k_look_plane = k_portrait_plane + 1; // The slices of one tile of the first frame, side by side.

// An object's place in the frame. Its sides are along its own axes.
struct Pose {
    vec2 centre, sides;
    float angle;
};

struct Model {
    vec4 first_edges;              // The outline on the first frame.
    float recent_score, assurance; // For review.comp.
    Pose found;                    // On this frame, before its shape was measured.
    vec2 offset;                   // From the near window's centre to the object's, in cells.
    vec2 cells;                    // The object's sides in a window.
    vec2 stretch;                  // The upright box's sides over the turned object's.
    vec2 slack;                    // The logarithm of the part of that which the outline has made.
    vec2 lean;                     // From the box's centre to the object's, in its sides.
    float angle;
    float first_aspect;
    float peak; // The filter's, on this frame.
    float usual_peak, usual_colour;
    float lesson;  // How much this frame is learned from, 0 to 1.
    float lessons; // The sum of those.
    bool jumped;   // The object is not in the near window.
    uint sights;   // Frames with the object.
    uint doubts;   // Frames in a row without it.
    uint rival_count;
    vec2 rivals[4]; // Look-alikes that were elsewhere when it went.
    float shape_energy[k_axes * k_tiles];
};

// The best place in one window.
struct Candidate {
    vec2 centre;
    float peak;   // How far the filter's response there stands above that around it.
    float colour; // How much more of the object's colours the box has than its surroundings.
    float merit;  // Both cues and the motion prior.
};

// What a track's groups hand to the last of them.
struct Findings {
    vec4 edge_steps;
    Candidate candidates[1 + k_wide_windows]; // Of the near window, then of the wide ones.
    float shape_steps[2];
    uint finished;
};

layout(std430, binding = 3) restrict buffer Models {
    Model models[];
};

layout(std430, binding = 4) restrict coherent buffer AllFindings {
    Findings findings[];
};

// The tracks that need the wide search on this frame, after the sizes of its two dispatches.
layout(std430, binding = 5) restrict buffer Searches {
    uint search_groups[2][3];
    int searching[];
};

layout(binding = 0, rgba16f) restrict uniform image2D u_atlas;
layout(binding = 1) uniform sampler2D u_atlas_texture;

// A plane's halves lie side by side, so that 1,024 tracks fit the height that OpenGL promises.
ivec2 atlas_texel(int plane, ivec2 p) {
    return ivec2((2 * plane + (p.y >> 4)) * k_side + p.x, slot * (k_side / 2) + (p.y & 15));
}

vec4 load(int plane, ivec2 p) {
    return imageLoad(u_atlas, atlas_texel(plane, p));
}

// A little faster, but only for texels that this dispatch does not write.
vec4 fetch(int plane, ivec2 p) {
    return texelFetch(u_atlas_texture, atlas_texel(plane, p), 0);
}

// What a new track finds in the atlas may be NaN.
vec4 load_unless(bool fresh, int plane, ivec2 p) {
    return mix(load(plane, p), vec4(0.0), bvec4(fresh));
}

void store(int plane, ivec2 p, vec4 value) {
    imageStore(u_atlas, atlas_texel(plane, p), value);
}

// A loop's count that the compiler cannot know. Unrolled, some loops hold more values than Intel has registers.
int rolled(int count) {
    return count + (slot >> 30);
}

// As half floats.
uvec2 pack(vec4 value) {
    return uvec2(packHalf2x16(value.xy), packHalf2x16(value.zw));
}

vec4 unpack(uvec2 bits) {
    return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}

float size_of(vec2 sides) {
    return sqrt(sides.x * sides.y);
}

// This frame's share in a running mean, which is a plain mean until `rate` is the greater.
float learning_rate(float rate) {
    return models[slot].lesson * max(rate, 1.0 / (k_first_weight + models[slot].lessons));
}

// The filter learns from the near window, so not on a frame where the object was found in another.
bool filter_learns() {
    return models[slot].lesson > 0.0 && !models[slot].jumped;
}

ivec2 tile_corner(int tile) {
    return ivec2(tile & 3, tile >> 2) * k_tile_side;
}

// Counted from the first of the mosaics' planes, or of their models'.
ivec2 mosaic_texel(int mosaic, int slice, ivec2 cell) {
    return cell + ivec2(0, (mosaic * k_slices + slice) * (k_side / 2));
}

// A new track has a mosaic for each axis. Later, aspect and angle take turns in the second.
int mosaic_axis(int mosaic) {
    return mosaic == 1 ? k_aspect_axis + int(models[slot].sights & 1u) : mosaic;
}

// True for the last of this track's `groups` to ask, which then sees the others' findings.
bool finishes_last(int groups) {
    memoryBarrierBuffer();
    if (atomicAdd(findings[slot].finished, 1u) != uint(groups - 1)) return false;
    findings[slot].finished = 0u;
    memoryBarrierBuffer();
    return true;
}
