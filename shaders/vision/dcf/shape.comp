// Measures the change of size, aspect or angle by a correlation filter along the 16 tiles of a mosaic, as DSST does for
// size. Then learns from the mosaic, shifted by that change. A new track only learns.
//
// One group owns one mosaic, and a layer of it two slices in turn. An invocation owns the even or the odd frequencies
// of one cell along the tiles, and then one candidate change.
#define FFT_SIZE 8
#define FFT_LINES 1
#include "vision/dcf/gains.glsl"
#include "vision/dcf/geometry.glsl"
#include "vision/fft.glsl"

layout(local_size_x = 64, local_size_y = 2, local_size_z = 2) in;

layout(location = 0) uniform bool u_start;

const int k_layers = 2, k_turns = k_slices / k_layers, k_lines = k_layers * k_tile_side * k_tile_side;
const float k_finest = 1.0 / 32.0; // Between candidates, in tiles.
const float k_merit_unit = 2e-7;
const float k_least_side = 4.0; // k_min_track_size

// For each frequency: the correlation with the model and the mosaic's energy, of each line and then of them all.
shared float s_terms[3 * k_tiles][k_lines + 1], s_sums[3 * k_tiles];
shared float s_energy[k_tiles];
shared uint s_best; // The merit, above the index of its candidate.

int mosaic, axis, odd;

// Of a tile, or of a frequency.
ivec2 owned(int tile) {
    return ivec2(tile & 3, tile >> 2) * k_tile_side + ivec2(gl_LocalInvocationID.x & 7u, gl_LocalInvocationID.x >> 3);
}

int own_slice(int turn) {
    return turn * k_layers + int(gl_LocalInvocationID.z);
}

int mosaic_plane(int slice) {
    return k_mosaic_planes + mosaic * k_slices + slice;
}

// In turns a tile.
float frequency(int index) {
    return float(((index + k_tiles / 2) & (k_tiles - 1)) - k_tiles / 2) / float(k_tiles);
}

vec4 model_at(int slice, int k) {
    return load_unless(u_start, k_shape_planes + axis * k_slices + slice, owned(2 * k + odd));
}

// The even frequencies are the transform of the halves' sum, and the odd ones that of their difference, twiddled.
void transform(int slice, out vec4 v[8]) {
    bool complete = all(greaterThan(owned(0), ivec2(0)));
    vec4 gains = complete ? channel_gains(slice) / 8.0 : vec4(0.0);
    if (slice == 3) gains.xyz *= k_shape_colour_gain;
    int plane = mosaic_plane(slice);
    for (int k = 0; k < 8; ++k) {
        vec2 phase = fft_phase(float(k) / float(k_tiles));
        float hann = 0.5 - 0.5 * phase.x;
        vec4 first = load(plane, owned(k)) * hann, second = load(plane, owned(k + 8)) * (1.0 - hann);
        v[k] = odd == 0 ? gains * (first + second) : fft_multiply(gains * (first - second), phase);
    }
    fft_radix8(v);
}

// Replaces the mosaic with its spectrum, and fills `s_sums` and `s_energy`.
void correlate() {
    int own = int(gl_LocalInvocationIndex), line = int(gl_LocalInvocationID.z * 64u + gl_LocalInvocationID.x);
    for (int turn = 0; turn < rolled(k_turns); ++turn) {
        vec4 v[8];
        transform(own_slice(turn), v);
        for (int k = 0; k < 8; ++k) {
            vec4 product = fft_multiply_conjugate(v[k], model_at(own_slice(turn), k));
            vec3 terms = vec3(product.xz + product.yw, dot(v[k], v[k]));
            for (int i = 0; i < 3; ++i) {
                int row = 3 * (2 * k + odd) + i;
                s_terms[row][line] = turn == 0 ? terms[i] : s_terms[row][line] + terms[i];
            }
        }
        barrier(); // The cell's other owner has read its tiles too.
        for (int k = 0; k < 8; ++k) store(mosaic_plane(own_slice(turn)), owned(2 * k + odd), v[k]);
    }
    if (own < k_tiles) s_energy[own] = u_start ? 0.0 : models[slot].shape_energy[axis * k_tiles + own];
    group_sync();
    if (own < 3 * k_tiles) {
        float sum = 0.0;
        for (int i = 0; i < k_lines; ++i) sum += s_terms[own][i];
        s_sums[own] = sum;
    }
    group_sync();
}

float shift_of(uint candidate) {
    return float(int(candidate) - 128) * k_finest;
}

// The shift along the tiles at which the mosaic is most like the model. The merit of a perfect match is 1.
float best_shift(out float merit) {
    float shift = shift_of(gl_LocalInvocationIndex), response = 0.0, full = 0.0;
    for (int i = 0; i < k_tiles; ++i) {
        float f = frequency(i), spread = k_pi * k_shape_label_width * f, label = exp(-2.0 * spread * spread);
        float energy = 0.5 * (s_energy[i] + s_energy[-i & (k_tiles - 1)]) + k_shape_ridge;
        response += label * dot(vec2(s_sums[3 * i], s_sums[3 * i + 1]), fft_phase(f * shift)) / energy;
        full += label;
    }
    merit = (clamp(response / full, 0.0, 3.0) + 0.01) / (1.0 + k_shape_prior * shift * shift);
    uint key = uint(merit / k_merit_unit) << 8 | gl_LocalInvocationIndex;
    if (key > s_best) atomicMax(s_best, key);
    group_sync();
    merit = float(s_best >> 8) * k_merit_unit;
    return shift_of(s_best & 255u);
}

void learn(float shift, float rate) {
    for (int turn = 0; turn < rolled(k_turns); ++turn) {
        int slice = own_slice(turn);
        vec4 v[8];
        for (int k = 0; k < 8; ++k) {
            vec4 seen = load(mosaic_plane(slice), owned(2 * k + odd));
            v[k] = mix(model_at(slice, k), fft_multiply(seen, fft_phase(-frequency(2 * k + odd) * shift)), rate);
        }
        for (int k = 0; k < 8; ++k) store(k_shape_planes + axis * k_slices + slice, owned(2 * k + odd), v[k]);
    }
    int own = int(gl_LocalInvocationIndex);
    if (own < k_tiles) models[slot].shape_energy[axis * k_tiles + own] = mix(s_energy[own], s_sums[3 * own + 2], rate);
}

// How much of a measured shift is acted on: less if the match or the whole frame was poor.
float trusted_steps(float shift, float merit) {
    if (axis == k_angle_axis) shift -= clamp(shift, -k_angle_slack, k_angle_slack);
    float gain = axis == k_scale_axis ? k_scale_gain : axis == k_aspect_axis ? k_aspect_gain : k_angle_gain;
    return shift * gain * mix(1.0, models[slot].lesson, k_shape_caution) *
           pow(min(merit / k_good_shape_merit, 1.0), k_shape_trust);
}

// Weak springs pull the angle and the aspect back to the first frame's, against drift.
void reshape() {
    Pose last = models[slot].found, pose = last;
    for (int i = 0; i < 2; ++i) pose = stepped(pose, mosaic_axis(i), findings[slot].shape_steps[i]);
    pose.angle -= k_upright * sin(pose.angle) + 2.0 * k_pi * round(pose.angle / (2.0 * k_pi));
    models[slot].angle = pose.angle;
    if (!u_follow_size) return;

    float widening = 0.5 * k_aspect_return * log(models[slot].first_aspect * pose.sides.y / pose.sides.x);
    vec2 sides = pose.sides * exp(vec2(widening, -widening));
    sides = clamp(sides, min(last.sides, k_least_side), max(last.sides, u_frame_size));
    // The upright box keeps the object's area. Its sides have changed places after a quarter turn.
    vec2 stretch = pow(sides.yx / sides, vec2(0.5 - 0.5 * cos(2.0 * pose.angle)));
    models[slot].stretch = stretch;
    tracks[slot].box = box_around(pose.centre, sides * stretch);
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || models[slot].doubts > 0u) return;
    mosaic = int(gl_WorkGroupID.y);
    axis = mosaic_axis(mosaic);
    odd = int(gl_LocalInvocationID.y);
    if (gl_LocalInvocationIndex == 0u) s_best = 0u;

    correlate();
    float merit, shift = best_shift(merit);
    learn(u_start ? 0.0 : shift, u_start ? 1.0 : learning_rate(k_shape_rate, k_shape_first_weight));
    if (u_start || gl_LocalInvocationIndex != 0u) return;
    findings[slot].shape_steps[mosaic] = trusted_steps(shift, merit);
    if (finishes_last(2)) reshape();
}
