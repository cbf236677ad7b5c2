// Reads the head's maps, and gives each listed track its box. One group owns one track, and an invocation every 256th
// cell and one sample of the box.
#include "finite.glsl"
#include "learned/siamese/verdict.glsl"
#include "learned/siamese/window.glsl"

layout(local_size_x = 256) in;

// Weighted sums, and the greatest of some merit.
struct Partial {
    vec4 sum;
    float weight, merit;
    int cell;
};

Partial combine(Partial a, Partial b) {
    bool first = a.merit > b.merit || (a.merit == b.merit && a.cell < b.cell);
    return Partial(a.sum + b.sum, a.weight + b.weight, first ? a.merit : b.merit, first ? a.cell : b.cell);
}

#include "reduce.glsl"

layout(std430, binding = 4) readonly restrict buffer Scores {
    float scores[];
};
layout(std430, binding = 5) readonly restrict buffer Distances {
    float distances[];
};
layout(std430, binding = 6) writeonly restrict buffer Restarts {
    int restarts[]; // As `listed`, with -1 for each track whose filter goes on.
};

layout(location = 2) uniform vec4 u_head; // Cells along a side; channels of the scores; the stride.

const Partial k_nothing = Partial(vec4(0.0), 0.0, -1.0, 0);
const float k_most_logit = 30.0;    // Keeps exp finite.
const float k_voting_overlap = 0.7; // Cells whose boxes overlap the best one by more than this are averaged with it.
// The deviation of colour in a box that is bare: that of a noisy wall, once averaged. The network is sure of such
// boxes.
const float k_bare = 0.012;

int side, cells;
vec4 expected;

ivec2 from_middle(int cell) {
    return ivec2(cell % side, cell / side) - side / 2;
}

// A cell whose numbers are of no use gives the expected box, with no chance.
Sight sight_at(int cell) {
    int item = int(gl_WorkGroupID.x), channels = int(u_head.y), at = item * channels * cells + cell;
    float logit = channels == 1 ? scores[at] : scores[at + cells] - scores[at];
    at = item * 4 * cells + cell;
    vec4 reach = vec4(distances[at], distances[at + cells], distances[at + 2 * cells], distances[at + 3 * cells]);
    vec2 pixel = window_sides(expected.zw) / u_window.w;
    vec4 box = vec4(box_centre(expected) + (vec2(from_middle(cell)) * u_head.z - reach.xy) * pixel,
                    (reach.xy + reach.zw) * pixel);
    if (!is_finite(logit) || !is_finite(box * box) || min(box.z, box.w) < 0.1)
        return Sight(expected, -k_most_logit, 1.0, 1.0);

    vec2 change = vec2(context_side(box.zw) / context_side(expected.zw), box.z * expected.w / (box.w * expected.z));
    change = max(change, 1.0 / change);
    return Sight(box, clamp(logit, -k_most_logit, k_most_logit), exp(k_change_penalty * (1.0 - change.x * change.y)),
                 1.0);
}

int best_cell() {
    float prior = mix(k_prior_alone, k_prior_trusted, filter_trust());
    Partial best = k_nothing;
    for (int cell = int(gl_LocalInvocationIndex); cell < cells; cell += int(gl_WorkGroupSize.x)) {
        Sight sight = sight_at(cell);
        vec2 hann = 0.5 + 0.5 * cos(radians(180.0) * vec2(from_middle(cell)) / float(side / 2));
        float near = mix(hann.x * hann.y, iou(sight.box, expected), k_overlap_prior);
        best = combine(best, Partial(vec4(0.0), 0.0, mix(sight.penalty * chance_of(sight), near, prior), cell));
    }
    return group_reduce(best).cell;
}

vec4 voted_box(vec4 best) {
    Partial votes = k_nothing;
    for (int cell = int(gl_LocalInvocationIndex); cell < cells; cell += int(gl_WorkGroupSize.x)) {
        Sight sight = sight_at(cell);
        float weight = chance_of(sight) * max(iou(sight.box, best) - k_voting_overlap, 0.0);
        votes.sum += weight * (sight.box - best);
        votes.weight += weight;
    }
    votes = group_reduce(votes);
    return best + votes.sum / max(votes.weight, 1e-20);
}

// Over a little more than the box, so that a plain object counts by its outline.
float detail_in(vec4 box) {
    vec2 spacing = 1.25 * box.zw / 16.0;
    vec2 away = vec2(gl_LocalInvocationIndex % 16u, gl_LocalInvocationIndex / 16u) - 7.5;
    vec3 colour = frame_sample(box_centre(box) + away * spacing, frame_level(max(spacing, 2.0))) -
                  frame_sample(box_centre(box), 0.0);
    Partial own = k_nothing;
    own.sum = vec4(colour, dot(colour, colour));
    vec4 means = group_reduce(own).sum / 256.0;
    return smoothstep(k_bare, 2.0 * k_bare, sqrt(max(means.w - dot(means.xyz, means.xyz), 0.0) / 3.0));
}

void main() {
    slot = slot_of(gl_WorkGroupID.x);
    bool restarts_filter = false;
    if (slot >= 0) {
        side = int(u_head.x), cells = side * side;
        expected = expected_box();
        Sight sight = sight_at(best_cell());
        sight.box = voted_box(sight.box);
        sight.detail = detail_in(sight.box);
        if (gl_LocalInvocationIndex == 0u) {
            joints[slot].found_cells =
                (box_centre(sight.box) - box_centre(expected)) / window_sides(expected.zw) * u_window.w / u_head.z;
            restarts_filter = settle(sight, expected);
        }
    }
    if (gl_LocalInvocationIndex == 0u) restarts[u_first + int(gl_WorkGroupID.x)] = restarts_filter ? slot : -1;
}
