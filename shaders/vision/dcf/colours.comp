// Learns the colours of the object and of its surroundings. For a new track, sets up its model too.
//
// One group owns one track. An invocation owns 16 samples, then eight pairs of bins and four pixels of the portrait.
#include "group.glsl"
#include "vision/dcf/colours.glsl"
#include "vision/dcf/geometry.glsl"

layout(local_size_x = 32, local_size_y = 8) in;

layout(location = 0) uniform bool u_start;

const int k_lanes = 256;
const int k_samples = 64;          // Along each axis.
const float k_heaviest = 15.0;     // Of one sample. Their sum fits 16 bits.
const float k_least_window = 48.0; // In pixels, so that a tiny object may still move some way.
const float k_least_cells = 3.0, k_most_cells = 22.0;

// The object's count in the low half, and the surroundings' in the high half.
shared uint s_counts[k_colour_bins], s_total;

vec2 halves(uint counts) {
    return vec2(counts & 0xffffu, counts >> 16);
}

vec2 cells_for(vec2 sides) {
    vec2 window = max(sides + k_padding * size_of(sides), k_least_window);
    return clamp(float(k_side) * sides / window, k_least_cells, k_most_cells);
}

void reset_model(Pose pose) {
    vec2 sides = pose.sides;
    models[slot].found = pose;
    models[slot].cells = cells_for(sides);
    models[slot].stretch = vec2(1.0);
    models[slot].angle = 0.0;
    models[slot].usual_colour = 0.5;
    models[slot].lesson = 1.0;
    models[slot].lessons = 0.0;
    models[slot].doubts = 0u;
    models[slot].sights = 0u;
    models[slot].rival_count = 0u;
    models[slot].offset = vec2(0.0);
    models[slot].jumped = false;
    models[slot].first_aspect = sides.x / sides.y;
}

void count_samples(vec2 centre, vec2 sides, float angle) {
    vec2 extent = 1.0 + k_colour_padding * size_of(sides) / sides; // In boxes.
    extent = min(extent, 4.0);
    mat2 axes = turned_axes(angle, 0.5 * sides);
    float level = floor(frame_level(sides * extent / float(k_samples)));
    uint total = 0u;
    for (int i = int(gl_LocalInvocationIndex); i < k_samples * k_samples; i += k_lanes) {
        vec2 place = ((vec2(i & (k_samples - 1), i >> 6) + 0.5) * (2.0 / float(k_samples)) - 1.0) * extent;
        vec2 position = centre + axes * place;
        float core = max(1.0 - dot(place, place) / (k_colour_core * k_colour_core), 0.0);
        uint weight = max(abs(place.x), abs(place.y)) > 1.0 ? 1u << 16 : uint(k_heaviest * core + 0.5);
        if (position != clamp(position, vec2(0.0), u_frame_size)) weight = 0u;
        atomicAdd(s_counts[colour_bin(frame_sample(position, level))], weight);
        total += weight;
    }
    atomicAdd(s_total, total);
}

void blend(int plane, ivec2 p, vec4 value, float rate) {
    store(plane, p, mix(load_unless(u_start, plane, p), value, rate));
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0) return;
    int own = int(gl_LocalInvocationIndex);
    Pose pose = u_start ? Pose(box_centre(courses[slot].source), courses[slot].source.zw, 0.0) : models[slot].found;
    float rate = u_start ? 1.0 : models[slot].lesson * k_colour_rate;
    if (rate == 0.0) return;
    if (u_start && own == 0) reset_model(pose);

    for (int i = own; i < k_colour_bins; i += k_lanes) s_counts[i] = 0u;
    if (own == 0) s_total = 0u;
    group_sync();
    count_samples(pose.centre, pose.sides, pose.angle);
    group_sync();

    vec2 unit = float(k_colour_bins) / max(halves(s_total), 1.0);
    for (int pair = own; pair < k_colour_bins / 2; pair += k_lanes) {
        vec4 counts = vec4(halves(s_counts[2 * pair]), halves(s_counts[2 * pair + 1])) * unit.xyxy;
        blend(colour_plane(pair), colour_texel(pair), counts, rate);
    }

    vec2 spacing = pose.sides / float(k_side);
    for (ivec2 p = ivec2(gl_LocalInvocationID.xy); p.y < k_side; p.y += int(gl_WorkGroupSize.y)) {
        vec2 position = pose.centre + turned_axes(pose.angle, spacing) * (vec2(p) + 0.5 - 0.5 * float(k_side));
        blend(k_portrait_plane, p, vec4(frame_sample(position, frame_level(spacing)), 1.0), rate);
        if (u_start) store(k_response_plane, p, vec4(0.0));
    }
}
