// How one patch of the last picture moved: a search by correlation on a coarse level, and then Lucas-Kanade steps on
// each finer one. For a group of 64, each of which owns one of the patch's 8x8 samples.

layout(binding = 0) uniform sampler2D u_now;
layout(binding = 1) uniform sampler2D u_before;
layout(location = 0) uniform vec4 u_picture; // Its size, and then a pixel in the pyramids' coordinates.

const int k_side = 8;
const float k_cells = 64.0; // Along the picture's longer side, in the search.
const int k_reach = 10;     // In cells: 15% of that side.
const int k_window = k_side + 2 * k_reach, k_offsets = 2 * k_reach + 1;
const int k_window_share = (k_window * k_window + 63) / 64;
const int k_run = k_offsets / 3;   // The offsets that one invocation tries: 63 runs are all of them.
const float k_flat = 1e-4;         // The variance of a patch with nothing to follow: 2.5 grey levels, squared.
const float k_noise = 4e-6;        // The least variance of a difference: half a grey level, squared.
const float k_alike = 0.35;        // The most of its variance that a patch may have left unexplained, and be the same.
const float k_roughly_alike = 0.5; // The correlation that a shape keeps through blur and turning.
const float k_nearer = 0.004;      // Correlation lost for each cell of distance, which settles edges and repeats.
const int k_coarsest = 6;          // Of the pyramid's levels.

const float k_corner = 0.1; // The least ratio of a patch's squared slopes, across and along its steepest direction.

// What the search's level shows: a blank or one edge, which may be in any scene; or a shape, and whether it is still
// there.
const uint k_plain = 0u, k_changed = 1u, k_kept = 2u;

struct Patch {
    vec2 place; // From the picture's centre.
    vec2 shift;
    vec3 information; // The inverse of the shift's covariance: xx, xy and yy. An edge has it in one direction.
    uint kind;
};

shared float s_patch[k_side * k_side], s_window[64 * k_window_share];
shared uint s_best;
shared bool s_textured;

// As the step of a loop, it keeps the compiler from writing the loop out. This kernel's time goes into fetching its
// code.
int unknown_one() {
    return 1 + (floatBitsToInt(u_picture.x) >> 31);
}

float grey(sampler2D pyramid, vec2 position, float level) {
    return dot(textureLod(pyramid, position * u_picture.zw, level).rgb, vec3(0.3, 0.55, 0.15));
}

bool inside(vec2 position, float margin) {
    return all(greaterThanEqual(position, vec2(margin))) && all(lessThanEqual(position, u_picture.xy - margin));
}

vec2 sample_offset(int index, int side) {
    return vec2(index % side, index / side) - 0.5 * float(side - 1);
}

// The variances of the patch and of the window, and their covariance, at `k_run` offsets in a row. Those share most
// of their samples, so each is read once.
void moments_from(ivec2 first, out vec3 moments[k_run]) {
    float origin = s_patch[0];
    vec2 own_sums = vec2(0.0);
    vec3 sums[k_run];
    for (int i = 0; i < k_run; ++i) sums[i] = vec3(0.0);
    for (int y = 0; y < k_side; y += unknown_one()) {
        float row[k_side + k_run - 1];
        for (int x = 0; x < row.length(); ++x) row[x] = s_window[(first.y + y) * k_window + first.x + x] - origin;
        for (int x = 0; x < k_side; ++x) {
            float value = s_patch[y * k_side + x] - origin;
            own_sums += value * vec2(1.0, value);
            for (int i = 0; i < k_run; ++i) sums[i] += row[x + i] * vec3(1.0, row[x + i], value);
        }
    }
    float count = float(k_side * k_side);
    for (int i = 0; i < k_run; ++i) {
        vec2 both = vec2(own_sums.x, sums[i].x);
        moments[i] = (vec3(own_sums.y, sums[i].yz) - both.xyx * both.xyy / count) / count;
    }
}

// The best shift, to a whole cell.
vec2 search(vec2 centre, float cell, out bool textured, out bool alike) {
    int own = int(gl_LocalInvocationIndex);
    float level = max(log2(cell), 0.0);
    s_patch[own] = grey(u_before, centre + cell * sample_offset(own, k_side), level);
    float window[k_window_share]; // All asked for before any is used.
    for (int i = 0; i < k_window_share; ++i)
        window[i] = grey(u_now, centre + cell * sample_offset(own + 64 * i, k_window), level);
    for (int i = 0; i < k_window_share; ++i) s_window[own + 64 * i] = window[i];
    if (own == 0) s_best = 0u;
    group_sync();
    // The last invocation repeats the run before it.
    int first = min(own * k_run, k_offsets * k_offsets - k_run);
    vec3 moments[k_run];
    moments_from(ivec2(first % k_offsets, first / k_offsets), moments);
    uint best = 0u;
    for (int i = 0; i < k_run; ++i) {
        float likeness = 2.0 * moments[i].z / (moments[i].x + moments[i].y + k_flat);
        float merit = 2.0 + likeness - k_nearer * length(sample_offset(first + i, k_offsets));
        best = max(best, uint(merit * 1e5) << 10 | uint(first + i));
    }
    atomicMax(s_best, best);
    const int in_place = k_reach * k_offsets + k_reach;
    if (own == in_place / k_run) s_textured = max(moments[in_place % k_run].x, moments[in_place % k_run].y) > k_flat;
    group_sync();
    textured = s_textured;
    alike = float(s_best >> 10) > (2.0 + k_roughly_alike) * 1e5;
    return cell * sample_offset(int(s_best & 1023u), k_offsets);
}

// The smoothed gradient and value, from four taps that are a texel apart.
vec3 slope_and_value(sampler2D pyramid, vec2 position, int level) {
    vec2 reach = vec2(0.5, -0.5) * float(1 << level);
    vec4 taps =
        vec4(grey(pyramid, position + reach.yy, float(level)), grey(pyramid, position + reach.xy, float(level)),
             grey(pyramid, position + reach.yx, float(level)), grey(pyramid, position + reach.xx, float(level)));
    return vec3(dot(taps, vec4(-0.5, 0.5, -0.5, 0.5)), dot(taps, vec4(-0.5, -0.5, 0.5, 0.5)), dot(taps, vec4(0.25)));
}

// One step, which a change of brightness does not disturb. Gives the information of its shift, or zero if the two
// pictures are not alike here. Samples are `pitch` texels apart.
vec3 refine(vec2 centre, inout vec2 shift, int level, float pitch, out vec3 slopes) {
    float texel = float(1 << level);
    vec2 position = centre + texel * pitch * sample_offset(int(gl_LocalInvocationIndex), k_side);
    position = texel * (floor(position / texel) + 0.5);
    vec3 before = slope_and_value(u_before, position, level), now = slope_and_value(u_now, position + shift, level);
    vec4 terms = vec4(0.5 * (before + now), now.z - before.z); // The gradient, the value and the difference.
    float seen = inside(position, texel) && inside(position + shift, texel) ? 1.0 : 0.0;
    mat4 sums =
        group_sum(seen * mat4(terms, terms * terms, vec4(terms.xy * terms.w, terms.x * terms.y, 1.0), vec4(0.0)));

    float count = max(sums[2].w, 1.0);
    vec4 mean = sums[0] / count, variance = sums[1] / count - mean * mean;
    vec3 mixed = sums[2].xyz / count - vec3(mean.xy * mean.w, mean.x * mean.y);
    slopes = vec3(variance.x, mixed.z, variance.y);
    vec3 damped = slopes + vec3(k_noise, 0.0, k_noise);
    vec2 step = vec2(damped.y * mixed.y - damped.z * mixed.x, damped.y * mixed.x - damped.x * mixed.y) /
                max(damped.x * damped.z - damped.y * damped.y, k_noise * k_noise);
    step = clamp(step, -1.5, 1.5);
    shift += texel * step;
    float unexplained = max(variance.w + dot(step, mixed.xy), 0.0) + k_noise;
    // Neighbouring samples share their errors, so a quarter of them count.
    bool alike = count >= 16.0 && unexplained < k_alike * variance.z;
    return alike ? slopes * (0.25 * count / (unexplained * texel * texel)) : vec3(0.0);
}

// The lesser eigenvalue of a symmetric matrix.
float least_of(vec3 m) {
    return 0.5 * (m.x + m.z) - length(vec2(0.5 * (m.x - m.z), m.y));
}

Patch follow_patch(vec2 centre) {
    float cell = max(max(u_picture.x, u_picture.y) / k_cells, 1.0);
    bool textured, alike;
    vec2 shift = search(centre, cell, textured, alike);
    int top = min(findMSB(int(cell)), k_coarsest);
    bool shaped = false;
    vec3 information = vec3(0.0);
    // The search's level, those between, and the finest twice. In one loop, so that a step is compiled once.
    int steps = max(top, 1) + 2;
    for (int i = 0; i < steps; i += unknown_one()) {
        int level = max(top - i, 0);
        vec3 slopes, found = refine(centre, shift, level, i == 0 ? 1.0 : 2.0, slopes);
        // The search chose what looks alike, so its level's information is not used.
        if (i == 0) shaped = textured && least_of(slopes) > k_corner * (slopes.x + slopes.z - least_of(slopes));
        if (i > 0 && level > 0) information += found;
        // A level's information is only worth that of the finest, where there is one.
        if (i == steps - 1) information = found + 0.1 * information;
    }
    return Patch(centre - 0.5 * u_picture.xy, shift, information, !shaped ? k_plain : alike ? k_kept : k_changed);
}
