// Where the object ends on each side of its box, from the chance that each sample of a grid is the object's. The filter
// sees one rigid stretch; this sees a dog turn or a book open.
//
// Edges come as left, top, right and bottom: how far each lies outside the box's, in half sides.
#include "group.glsl"
#include "vision/dcf/model.glsl"

const int k_grid = 64;
const int k_own_pairs = 8; // Of samples, one above the other.

shared uint s_words[k_grid * k_grid];
shared uint s_pairs[k_grid / 2][k_grid];
shared float s_profiles[2]
                       [k_grid]; // The object's share of the box's height in each column, then its width in each row.
shared vec3 s_edges[4];

struct Outline {
    vec4 edges;
    vec4 leaks;     // How much of the object there seems to be beyond each, 0 to 1.
    float contrast; // 1 for a box that is full of the object, with none of it around.
};

vec2 grid_extent; // In boxes.

ivec2 own_pair(int k) {
    return ivec2(gl_LocalInvocationID.x, int(gl_LocalInvocationID.y) * k_own_pairs + k);
}

// Counted from the upper one of pair `k`.
ivec2 own_sample(int k, int i) {
    return own_pair(k) * ivec2(1, 2) + ivec2(0, i);
}

// The box's edges are at -1 and 1.
vec2 grid_place(ivec2 p) {
    return ((vec2(p) + 0.5) * (2.0 / float(k_grid)) - 1.0) * grid_extent;
}

float distance_out(vec2 place) {
    return max(abs(place.x), abs(place.y));
}

// Neither a row nor a column has two words in one bank.
int mask_index(ivec2 p) {
    return p.y * k_grid + (p.x ^ p.y);
}

// Of three samples side by side, in both rows of a pair. Past the grid, the nearest sample.
vec2 sum_across(ivec2 pair) {
    int row = clamp(pair.y, 0, k_grid / 2 - 1);
    vec2 sums = unpackUnorm2x16(s_pairs[row][max(pair.x - 1, 0)]) + unpackUnorm2x16(s_pairs[row][pair.x]) +
                unpackUnorm2x16(s_pairs[row][min(pair.x + 1, k_grid - 1)]);
    return pair.y < row ? sums.xx : pair.y > row ? sums.yy : sums;
}

// A sample is the object's if the mean chance of 3x3 is high enough, which takes less in the middle of the box.
void draw_mask() {
    vec2 above = sum_across(own_pair(-1)), here = sum_across(own_pair(0));
    for (int k = 0; k < k_own_pairs; ++k) {
        vec2 below = sum_across(own_pair(k + 1)), means = (here.x + here.y + vec2(above.y, below.x)) / 9.0;
        for (int i = 0; i < 2; ++i) {
            ivec2 p = own_sample(k, i);
            float level = k_mask_level + k_mask_slope * (min(distance_out(grid_place(p)), 1.5) - 1.0);
            s_words[mask_index(p)] = floatBitsToUint(clamp(0.5 + (means[i] - level) / k_mask_softness, 0.0, 1.0));
        }
        above = here;
        here = below;
    }
}

// Along one column or row of the box, or of its extension.
float sum_of_mask(int axis, int line) {
    float pitch = (axis == 0 ? grid_extent.y : grid_extent.x) * (2.0 / float(k_grid)), sum = 0.0;
    for (int i = 0; i < k_grid; ++i) {
        float in_box = clamp(0.5 + (1.0 - abs(float(i - k_grid / 2) + 0.5) * pitch) / pitch, 0.0, 1.0);
        sum += in_box * uintBitsToFloat(s_words[mask_index(axis == 0 ? ivec2(line, i) : ivec2(i, line))]);
    }
    return 0.5 * pitch * sum;
}

// Of the lines on one side, counted from the centre.
float profile(int side, int i) {
    return s_profiles[side & 1][side < 2 ? k_grid / 2 - 1 - i : k_grid / 2 + i];
}

// Walks out from the centre. Each line that the object fills enough speaks for an edge beyond it, and each that it
// does not against. The edge is the mean of that evidence times a prior about the box's edge, so that weak evidence
// moves it little. Gives the edge, its leak, and this side's contrast.
vec3 find_edge(int side) {
    const int lines = k_grid / 2;
    float pitch = ((side & 1) == 0 ? grid_extent.x : grid_extent.y) / float(lines);
    vec4 fills = vec4(0.0, 1e-6, 0.0, 1e-6); // A sum and its count inside the box, and then among its surroundings.
    for (int i = 0; i < lines; ++i) {
        float place = (float(i) + 0.5) * pitch;
        fills += vec2(profile(side, i), 1.0).xyxy * vec2(place<1.0, place> k_colour_gap).xxyy;
    }
    float fill = fills.x / fills.y, scale = 1.0 / (k_edge_fill * max(fill, 0.1));

    float evidence = 0.0, most = -1e9;
    vec2 moments = vec2(0.0); // Over exp(most), which would overflow.
    for (int i = 0; i < lines; ++i) {
        float edge = float(i + 1) * pitch - 1.0;
        evidence += k_edge_evidence * pitch * (min(profile(side, i) * scale, 1.0) - 0.5);
        float belief = evidence - 0.5 * edge * edge / (k_edge_reach * k_edge_reach), new_most = max(most, belief);
        moments = moments * exp(most - new_most) + vec2(1.0, edge) * exp(belief - new_most);
        most = new_most;
    }
    float edge = moments.y / moments.x;

    vec2 leak = vec2(1e-3); // All, if the grid ends before anything lies clear of the edge.
    for (int i = 0; i < lines; ++i)
        leak += vec2(min(profile(side, i) * scale, 1.0), 1.0) * float((float(i) + 0.5) * pitch > 1.1 + edge);
    return vec3(edge, leak.x / leak.y, fill - k_edge_clutter * fills.z / fills.w);
}

// From the chances in `s_pairs`.
Outline find_outline() {
    draw_mask();
    group_sync();
    ivec2 own = ivec2(gl_LocalInvocationID.xy);
    if (own.y < 2) s_profiles[own.y][own.x] = sum_of_mask(own.y, own.x);
    group_sync();
    if (gl_LocalInvocationIndex < 4u) s_edges[own.x] = find_edge(own.x);
    group_sync();
    mat3x4 found = transpose(mat4x3(s_edges[0], s_edges[1], s_edges[2], s_edges[3]));
    return Outline(found[0], found[1], dot(found[2], vec4(0.25)));
}

// How far each edge is moved. Half of what it was off by on the first frame is taken as meant, and where the two were
// far apart, as under a face, the outline is not the object's. Part of an object may have the colours of its
// surroundings, so an edge moves in less readily than out. An object that the filter matches well is rigid, and the
// outline has no say.
vec4 trusted_edge_steps(Outline outline) {
    vec4 first = models[slot].first_edges, steps = outline.edges - 0.5 * first;
    steps = max(steps, 0.0) + k_edge_inwards * min(steps, 0.0);
    steps *= exp(-k_edge_leak * outline.leaks) / (1.0 + first * first / (k_first_misfit * k_first_misfit));
    return steps * k_edge_gain * smoothstep(0.0, k_clear_contrast, outline.contrast) * peak_under(k_rigid_peak);
}
