// Template tracking by zero-mean normalised correlation. The search steps from tap to tap of the template, so that one
// resampled patch serves every offset; Lucas-Kanade steps then refine the best below a pixel. They move nothing when
// the picture equals the template.
//
// One group owns one track. In the search, an invocation owns a run of four offsets along x, for some of the
// template's rows; in the refinement, four taps.
layout(local_size_x = 320) in; // At least the most runs, 9 x 33.

#include "vision/tracker/ncc_taps.glsl"

const int k_patch_rows = k_taps + 2 * k_reach, k_patch_quads = k_patch_rows / 4 + 1;
const int k_refinements = 3;

shared vec4 s_patch[k_patch_rows * k_patch_quads];
shared vec4 s_pattern[k_quads];
shared uint s_best;

void load_patch(vec2 corner, ivec2 radius, ivec2 runs) {
    ivec2 size = runs + ivec2(taps.x / 4, taps.y - 1);
    float base = sample_base(corner);
    for (int i = own; i < size.x * size.y; i += k_lanes) {
        ivec2 p = unflatten(i, size.x);
        s_patch[p.y * k_patch_quads + p.x] = sample_quad(corner, p * ivec2(4, 1) - radius) - base;
    }
}

// The sums of four windows a tap apart, from the first one's terms and from what enters less what leaves at each step.
vec4 slide(vec4 terms, vec4 steps) {
    return total(terms) + vec4(0.0, steps.x, steps.x + steps.y, steps.x + steps.y + steps.z);
}

// For the run's four offsets, over every `row_step`th row: the sums of the values, their squares and their products
// with the template.
mat3x4 correlate(ivec2 run, int first_row, int row_step) {
    vec4 values = vec4(0.0), squares = vec4(0.0), value_steps = vec4(0.0), square_steps = vec4(0.0);
    vec4 products = vec4(0.0);
    int row_quads = taps.x / 4;
    for (int y = first_row; y < taps.y; y += row_step) {
        int first = (run.y + y) * k_patch_quads + run.x;
        vec4 leaving = s_patch[first], a = leaving;
        for (int x = 0; x < row_quads; ++x) {
            vec4 b = s_patch[first + x + 1];
            products += mat4(a, vec4(a.yzw, b.x), vec4(a.zw, b.xy), vec4(a.w, b.xyz)) * s_pattern[y * row_quads + x];
            values += a;
            squares += a * a;
            a = b;
        }
        value_steps += a - leaving;
        square_steps += a * a - leaving * leaving;
    }
    return mat3x4(slide(values, value_steps), slide(squares, square_steps), products);
}

// Orders offsets by score, then by least movement. The low 11 bits are the offset's index.
uint rank_offset(float score, ivec2 move, int index) {
    uint level = uint(round(clamp(score, 0.0, 1.0) * 2047.0));
    return level << 21 | uint(1023 - move.x * move.x - move.y * move.y) << 11 | uint(index);
}

// The best offset, in taps.
ivec2 search(int slot, vec2 corner) {
    // A whole quotient may come out just above itself.
    ivec2 radius = clamp(ivec2(ceil(float(k_reach) / spacing - 1e-4)), 1, k_reach);
    ivec2 offsets = 2 * radius + 1, runs = ivec2((offsets.x + 3) / 4, offsets.y);
    load_patch(corner, radius, runs);
    if (own == 0) {
        models[slot].radius = radius;
        s_best = 0u;
    }
    group_sync();

    // A large box has few offsets, so several invocations share each run.
    int run_count = runs.x * runs.y, sharers = min(k_lanes / run_count, 8);
    if (own < run_count * sharers)
        s_terms[own] = correlate(unflatten(own % run_count, runs.x), own / run_count, sharers);
    group_sync();

    if (own < run_count) {
        mat3x4 sums = s_terms[own];
        for (int i = 1; i < sharers; ++i) sums += s_terms[i * run_count + own];
        uint best = 0u;
        for (int i = 0; i < 4; ++i) {
            ivec2 offset = unflatten(own, runs.x) * ivec2(4, 1) + ivec2(i, 0);
            if (offset.x >= offsets.x) continue;
            float norm = spread(sums[0][i], sums[1][i]), score = norm > 0.0 ? sums[2][i] / norm : 0.0;
            int index = offset.y * offsets.x + offset.x;
            models[slot].scores[index] = score;
            best = max(best, rank_offset(score, offset - radius, index));
        }
        atomicMax(s_best, best);
    }
    group_sync();
    return unflatten(int(s_best & 2047u), offsets.x) - radius;
}

// The template's slopes along x and y at this invocation's taps; one-sided at its edges.
mat2x4 pattern_slopes() {
    ivec2 tap = own_tap();
    bvec2 before = greaterThan(tap, ivec2(0)), after = lessThan(tap + ivec2(4, 1), taps);
    vec4 here = s_pattern[own];
    vec4 left = vec4(before.x ? s_pattern[own - 1].w : 2.0 * here.x - here.y, here.xyz);
    vec4 right = vec4(here.yzw, after.x ? s_pattern[own + 1].x : 2.0 * here.w - here.z);
    vec4 above = s_pattern[own - int(before.y) * taps.x / 4], below = s_pattern[own + int(after.y) * taps.x / 4];
    return mat2x4(0.5 * (right - left), (below - above) / float(int(before.y) + int(after.y)));
}

// The score at `corner` in z, and in xy the Gauss-Newton step from there, in taps.
vec3 refine(vec2 corner) {
    mat3x4 terms = mat3x4(0.0);
    if (own < quads) {
        vec4 values = sample_quad(corner, own_tap()) - sample_base(corner), pattern = s_pattern[own];
        mat2x4 slopes = pattern_slopes();
        terms[0].xyz = vec3(total(values), dot(values, values), dot(values, pattern));
        terms[1] = vec4(values * slopes, pattern * slopes);
        terms[2] = vec4(vec4(1.0) * slopes, dot(slopes[0], slopes[0]), dot(slopes[1], slopes[1]));
    }
    mat3x4 sums = sum_over_quads(terms);
    float norm = spread(sums[0].x, sums[0].y);
    if (norm == 0.0) return vec3(0.0);
    float score = sums[0].z / norm;
    vec2 error = (sums[1].xy - sums[2].xy * sums[0].x / float(4 * quads)) / norm - score * sums[1].zw;
    vec2 move = -error / (sums[2].zw + 0.05 * (sums[2].z + sums[2].w) + 1e-12);
    // A step as small as rounding is no step.
    return vec3(dot(move, move) < 1e-6 ? vec2(0.0) : clamp(move, -0.5, 0.5), score);
}

void main() {
    int slot = listed[gl_WorkGroupID.x];
    if (slot < 0) return;
    vec4 box = tracks[slot].box;
    lay_taps(models[slot].taps, box.zw);
    if (own < quads) s_pattern[own] = models[slot].pattern[own];

    vec2 shift = vec2(search(slot, box.xy)) * spacing;
    float correlation = 0.0;
    for (int i = 0; i < k_refinements; ++i) {
        vec3 refined = refine(box.xy + shift);
        shift += refined.xy * spacing;
        correlation = clamp(refined.z, 0.0, 1.0);
    }
    if (own != 0) return;

    // The score is the share of the picture's variance that the template explains.
    float score = correlation * correlation;
    bool found = score >= u_lost_below;
    vec2 centre = box_centre(box);
    shift = found ? frame_confine(centre + shift, box.zw) - centre : vec2(0.0);
    tracks[slot].box.xy = box.xy + shift;
    tracks[slot].shift = shift;
    tracks[slot].score = score;
    tracks[slot].state = found ? k_tracked : k_lost;
    courses[slot].expected = centre + shift;
}
