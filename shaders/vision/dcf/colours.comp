// Samples a grid over the box and its surroundings. Learns the colours of both, and finds the object's outline among
// them. For a new track, sets up its model too.
//
// One group owns one track. An invocation owns 16 samples of a column, then 16 bins, then the same samples again.
#include "vision/dcf/colours.glsl"
#include "vision/dcf/reshape.glsl"

layout(local_size_x = 64, local_size_y = 4) in;

layout(location = 0) uniform bool u_start;

#include "vision/dcf/outline.glsl"

const int k_lanes = 256;
const float k_heaviest = 15.0;     // Of one sample. Their sum fits 16 bits.
const float k_least_window = 48.0; // In pixels, so that a tiny object may still move some way.
const float k_least_cells = 3.0, k_most_cells = 22.0;
const uint k_outside = 0xffffu; // In place of a bin.

shared uint s_total;

vec2 halves(uint counts) {
    return vec2(counts & 0xffffu, counts >> 16);
}

vec2 cells_for(vec2 sides) {
    vec2 window = max(sides + k_padding * size_of(sides), k_least_window);
    return clamp(float(k_side) * sides / window, k_least_cells, k_most_cells);
}

void reset_model(vec4 box) {
    models[slot].found = Pose(box_centre(box), box.zw, 0.0);
    models[slot].cells = cells_for(box.zw);
    models[slot].stretch = vec2(1.0);
    models[slot].slack = models[slot].lean = models[slot].offset = vec2(0.0);
    models[slot].angle = 0.0;
    models[slot].first_aspect = box.z / box.w;
    models[slot].usual_colour = 0.5;
    models[slot].lesson = models[slot].assurance = models[slot].recent_score = 1.0;
    models[slot].lessons = 0.0;
    models[slot].doubts = models[slot].sights = models[slot].rival_count = 0u;
    models[slot].jumped = false;
}

// The object's weight in the low half, and the surroundings' in the high half. A box is never quite right, so a gap
// lies between them.
uint weights_at(vec2 place) {
    float core = max(1.0 - dot(place, place) / (k_colour_core * k_colour_core), 0.0);
    return distance_out(place) > k_colour_gap ? 1u << 16 : uint(k_heaviest * core + 0.5);
}

vec2 position_of(ivec2 p, vec4 box) {
    return box_centre(box) + 0.5 * box.zw * grid_place(p);
}

// Counts into `s_words`, and leaves each sample's bin in `s_pairs`.
void count_samples(vec4 box) {
    float level = floor(frame_level(box.zw * grid_extent / float(k_grid)));
    uint total = 0u;
    for (int first = 0; first < rolled(k_own_pairs); first += 4) {
        vec3 colours[8];
        for (int i = 0; i < 8; ++i) colours[i] = frame_sample(position_of(own_sample(first, i), box), level);
        uint bins = 0u;
        for (int i = 0; i < 8; ++i) {
            ivec2 p = own_sample(first, i);
            bool inside = position_of(p, box) == clamp(position_of(p, box), vec2(0.0), u_frame_size);
            // An even scatter gives part of a colour's count to the bins beside it, where a change of light takes it.
            vec3 scatter = vec3((p.y * k_grid + p.x) * ivec3(839, 687, 563) & 1023) / 1024.0 - 0.5;
            vec3 place = colour_place(colours[i]);
            uint weights = inside ? weights_at(grid_place(p)) : 0u;
            atomicAdd(s_words[colour_bin(place + k_colour_scatter * scatter)], weights);
            total += weights;
            bins = bins >> 16 | (inside ? uint(colour_bin(place)) : k_outside) << 16;
            if (i % 2 == 1) s_pairs[p.y >> 1][p.x] = bins;
        }
    }
    atomicAdd(s_total, total);
}

vec4 chances(vec4 object, vec4 surround) {
    return (object + k_unseen_colour * k_rare_colour) / (object + surround + k_rare_colour);
}

// Learns four bins, and replaces their counts with the chances that the outline is found by. For those, half of the
// surroundings are this frame's, so that new ones are not taken for the object.
void learn_bins(int first_bin, mat2x4 old, vec2 unit, float lesson) {
    mat4x2 counts;
    for (int i = 0; i < 4; ++i) counts[i] = halves(s_words[first_bin + i]) * unit;
    mat2x4 now = transpose(counts);
    if (u_start) old = now;
    vec4 for_outline = chances(old[0], 0.5 * (old[1] + now[1]));
    for (int i = 0; i < 4; ++i) s_words[first_bin + i] = floatBitsToUint(for_outline[i]);
    vec4 object = mix(old[0], now[0], lesson * k_colour_rate), surround = mix(old[1], now[1], lesson * k_surround_rate);
    store(k_object_plane, colour_texel(first_bin), object);
    store(k_surround_plane, colour_texel(first_bin), surround);
    store(k_chance_plane, colour_texel(first_bin), chances(object, surround));
}

float chance_of(uint bin) {
    return bin == k_outside ? 0.0 : uintBitsToFloat(s_words[bin & uint(k_colour_bins - 1)]);
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || (!u_start && models[slot].doubts > 0u)) return;
    int own = int(gl_LocalInvocationIndex);
    vec4 box = u_start ? courses[slot].source : tracks[slot].box;
    float lesson = u_start ? 1.0 : models[slot].lesson;
    if (u_start && own == 0) reset_model(box);
    grid_extent = min(1.0 + k_colour_padding * size_of(box.zw) / box.zw, 4.0);

    for (int i = own; i < k_colour_bins; i += k_lanes) s_words[i] = 0u;
    if (own == 0) s_total = 0u;
    group_sync();
    count_samples(box);
    group_sync();
    vec2 unit = float(k_colour_bins) / max(halves(s_total), 1.0);
    mat2x4 old[4];
    for (int i = 0; i < 4; ++i) {
        ivec2 texel = colour_texel(4 * (i * k_lanes + own));
        old[i] = mat2x4(load(k_object_plane, texel), load(k_surround_plane, texel));
    }
    for (int i = 0; i < 4; ++i) learn_bins(4 * (i * k_lanes + own), old[i], unit, lesson);
    group_sync();
    for (int k = 0; k < k_own_pairs; ++k) {
        uint bins = s_pairs[own_pair(k).y][own_pair(k).x];
        s_pairs[own_pair(k).y][own_pair(k).x] = packUnorm2x16(vec2(chance_of(bins & 0xffffu), chance_of(bins >> 16)));
    }
    group_sync();

    Outline outline = find_outline();
    if (own != 0) return;
    if (u_start) {
        models[slot].first_edges = outline.edges;
    } else {
        findings[slot].edge_steps = trusted_edge_steps(outline) * lesson;
        finish_measure();
    }
}
