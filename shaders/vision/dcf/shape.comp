// Measures the change of size, aspect or angle by a correlation filter along the eight tiles of a mosaic, as DSST does
// for size. Then learns from the mosaic, shifted by that change. A new track only learns.
//
// One group owns one mosaic. An invocation owns one slice of one cell of every tile, and then one candidate change.
#define FFT_SIZE 8
#define FFT_LINES 1
#include "vision/dcf/gains.glsl"
#include "vision/dcf/reshape.glsl"
#include "vision/fft.glsl"

layout(local_size_x = 8, local_size_y = 8, local_size_z = 4) in;

layout(location = 0) uniform bool u_start;

const int k_lanes = 256, k_chunks = 8;
const float k_finest = 1.0 / 64.0; // Between candidates, in tiles.
const float k_merit_unit = 2e-7;

// For each frequency, the correlation with the model and the mosaic's energy: of each invocation, of each chunk of
// those, and of all.
const int k_terms = 3 * k_tiles;
shared float s_terms[k_terms][k_lanes + k_chunks], s_chunks[k_terms][k_chunks], s_sums[k_terms];
shared float s_energy[k_tiles];
shared uint s_best; // The merit, above the index of its candidate.

int axis;

// The texel of a tile, or of a frequency.
ivec2 owned(int mosaic, int tile) {
    return mosaic_texel(mosaic, int(gl_LocalInvocationID.z), tile_corner(tile) + ivec2(gl_LocalInvocationID.xy));
}

// In turns a tile.
float frequency(int index) {
    return float(((index + k_tiles / 2) & (k_tiles - 1)) - k_tiles / 2) / float(k_tiles);
}

// Under a Hann window that is a tile wider at each end, so that none is wasted.
void transform(inout vec4 v[8]) {
    int slice = int(gl_LocalInvocationID.z);
    vec4 gains = min(gl_LocalInvocationID.x, gl_LocalInvocationID.y) > 0u ? channel_gains(slice) : vec4(0.0);
    for (int k = 0; k < 8; ++k)
        v[k] *= gains * (0.5 + 0.5 * fft_phase(float(k - k_tiles / 2) / float(k_tiles + 2)).x) / float(k_tile_side);
    fft_radix8(v);
}

// Fills `s_sums`.
void correlate(vec4 seen[8], vec4 model[8]) {
    int own = int(gl_LocalInvocationIndex);
    for (int k = 0; k < 8; ++k) {
        vec4 product = fft_multiply_conjugate(seen[k], model[k]);
        vec3 terms = vec3(product.xz + product.yw, dot(seen[k], seen[k]));
        for (int i = 0; i < 3; ++i) s_terms[3 * k + i][own] = terms[i];
    }
    group_sync();
    float sum = 0.0;
    if (own < k_terms * k_chunks) {
        for (int i = 0; i < k_lanes / k_chunks; ++i) sum += s_terms[own / k_chunks][i * k_chunks + own % k_chunks];
        s_chunks[own / k_chunks][own % k_chunks] = sum;
    }
    group_sync();
    if (own < k_terms) {
        sum = 0.0;
        for (int i = 0; i < k_chunks; ++i) sum += s_chunks[own][i];
        s_sums[own] = sum;
    }
    group_sync();
}

float shift_of(uint candidate) {
    return float(int(candidate) - k_lanes / 2) * k_finest;
}

// The shift along the tiles at which the mosaic is most like the model. The highest frequency has no value between
// tiles, and is left out.
float best_shift() {
    float shift = shift_of(gl_LocalInvocationIndex), response = 0.0, full = 0.0;
    for (int n = 1; n < rolled(k_tiles); ++n) {
        int i = (n + k_tiles / 2) & (k_tiles - 1);
        float f = frequency(i), spread = k_pi * k_shape_label_width * f, label = exp(-2.0 * spread * spread);
        float energy = 0.5 * (s_energy[i] + s_energy[-i & (k_tiles - 1)]) + k_shape_ridge;
        response += label * dot(vec2(s_sums[3 * i], s_sums[3 * i + 1]), fft_phase(f * shift)) / energy;
        full += label;
    }
    // A slight prior, so that no shift wins where nothing matches.
    float merit = (clamp(response / full, 0.0, 3.0) + 0.01) / (1.0 + 0.01 * shift * shift);
    uint key = uint(merit / k_merit_unit) << 8 | gl_LocalInvocationIndex;
    if (key > s_best) atomicMax(s_best, key);
    group_sync();
    return shift_of(s_best & 255u);
}

// How much of a measured shift is acted on: less if the frame was a poor one.
float trusted_steps(float shift, float lesson) {
    if (axis == k_angle_axis) shift -= clamp(shift, -k_angle_slack, k_angle_slack);
    float gain = axis == k_scale_axis ? k_scale_gain : axis == k_aspect_axis ? k_aspect_gain : k_angle_gain;
    return shift * gain * (0.5 + 0.5 * lesson);
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || models[slot].doubts > 0u) return;
    int mosaic = int(gl_WorkGroupID.y), own = int(gl_LocalInvocationIndex);
    axis = mosaic_axis(mosaic);
    float lesson = models[slot].lesson, rate = u_start ? 1.0 : learning_rate(k_shape_rate);
    vec4 seen[8], model[8];
    for (int k = 0; k < 8; ++k) seen[k] = fetch(k_mosaic_planes, owned(mosaic, k));
    for (int k = 0; k < 8; ++k) model[k] = load_unless(u_start, k_shape_planes, owned(axis, k));
    if (own < k_tiles) s_energy[own] = u_start ? 0.0 : models[slot].shape_energy[axis * k_tiles + own];
    if (own == 0) s_best = 0u;

    transform(seen);
    correlate(seen, model);
    float shift = best_shift(), learned = u_start ? 0.0 : shift;
    if (!u_start && own == 0) {
        findings[slot].shape_steps[mosaic] = trusted_steps(shift, lesson);
        finish_measure();
    }
    for (int k = 0; k < 8; ++k) {
        vec4 centred = fft_multiply(seen[k], fft_phase(-frequency(k) * learned));
        store(k_shape_planes, owned(axis, k), mix(model[k], centred, rate));
    }
    if (own < k_tiles) models[slot].shape_energy[axis * k_tiles + own] = mix(s_energy[own], s_sums[3 * own + 2], rate);
}
