// Fits the filter to the windows that remember.comp has summed up.
//
// The filter is the least-squares one over all past windows, so what keeps changing counts for little. It is also held
// to the cells of the object, which makes the rest of the window negative examples. ADMM splits the two demands: one
// is solved for each frequency by Sherman and Morrison's formula, the other for each cell. It goes on from the last
// frame's answer, so one iteration a frame is enough.
//
// One group owns one track, and each of its two or four layers a share of the slices, in turn. An invocation owns eight
// frequencies, or cells.
#include "vision/dcf/spectrum.glsl"

layout(location = 0) uniform bool u_start;

const int k_first_iterations = 6;

// Each is the same for all layers.
shared uint s_errors[k_side][k_side];
shared float s_kept[k_side][k_side];
shared int s_peak;

// The spectrum of the wanted response: a Gaussian of height 1 at no shift.
float label(vec2 f, vec2 cells) {
    float width = max(k_label_width * size_of(cells), k_least_label_width), area = 2.0 * k_pi * width * width;
    return area / float(k_side) * exp(-k_pi * area * dot(f, f));
}

// How much of the filter a cell keeps. It reaches less far where the colours are not the object's.
float support(ivec2 cell, vec2 cells) {
    ivec2 seen = clamp(cell + ivec2(round(models[slot].offset)), 1, k_side - 1);
    float alien = 1.0 - min(fetch(k_window_planes + 3, seen).w / k_native_chance, 1.0);
    vec2 place = vec2(cell - k_side / 2) * (1.0 + k_alien_shrink * alien) / (0.5 * k_support * cells);
    // Fourth powers make it a square with round corners.
    return 1.0 / (1.0 + pow(dot(place * place, place * place) + 1e-12, 0.25 * k_support_edge));
}

// One frequency of one slice, before the response is taken into account.
struct Terms {
    vec4 mean, dual;
    vec4 rest; // Where the filter would settle between the last one and zero.
    vec4 move; // How it answers an error in the response.
};

Terms terms_of(int slice, int k, bool first) {
    vec4 mean = fetch(k_mean_planes + slice, owned(k));
    vec2 deviation = fetch(k_deviation_planes + slice, owned(k)).xy;
    vec4 dual = k_dual_memory * load_unless(first, k_dual_planes + slice, owned(k));
    vec4 last = load_unless(first, k_filter_planes + slice, owned(k));
    vec2 give = 1.0 / (k_coupling + k_variance_weight * deviation * deviation + k_assumed_variance * energies(mean));
    return Terms(mean, dual, k_coupling * give.xyxy * (last - dual), give.xyxy * mean);
}

// This layer's part of the response of the filter at rest in xy, and of how readily that changes in z.
vec3 sums_at(int k, bool first) {
    vec3 sums = vec3(0.0);
    for (int first_slice = 0; first_slice < k_slices; first_slice += LAYERS) {
        Terms terms = terms_of(first_slice + own_layer(), k, first);
        sums += vec3(sum_of_pair(fft_multiply_conjugate(terms.mean, terms.rest)), dot(terms.mean, terms.move));
    }
    return sums;
}

// The conjugate of what the response of the filter at rest lacks, over how readily it changes.
void find_errors(bool first, vec2 cells) {
    for (int first_k = 0; first_k < rolled(8); first_k += 4) {
        vec3 sums[4];
        for (int i = 0; i < 4; ++i) sums[i] = sums_at(first_k + i, first);
        for (int i = 0; i < 4; ++i) put(owned(first_k + i), sums[i].xyzz);
    }
    group_sync();
    for (int k = own_layer(); k < 8; k += LAYERS) {
        // The response is the real part, whose spectrum is the mean of this one and its conjugate mirrored.
        vec3 sum = 0.5 * (sum_of_layers(owned(k)).xyz + sum_of_layers(mirrored(owned(k))).xyz * vec3(1.0, -1.0, 1.0));
        s_errors[owned(k).y][owned(k).x] =
            packHalf2x16(vec2(label(frequency(k), cells) - sum.x, sum.y) / (1.0 + sum.z));
    }
    group_sync();
}

void iterate(bool first, vec2 cells) {
    find_errors(first, cells);
    for (int first_slice = 0; first_slice < rolled(k_slices); first_slice += LAYERS) {
        int slice = first_slice + own_layer();
        vec4 v[8];
        uvec2 unbound[8];
        for (int k = 0; k < 8; ++k) {
            Terms terms = terms_of(slice, k, first);
            v[k] = terms.rest + terms.dual + fft_multiply(terms.move, unpackHalf2x16(s_errors[owned(k).y][owned(k).x]));
            unbound[k] = pack(v[k]);
        }
        to_cells(v);
        for (int k = 0; k < 8; ++k) v[k] *= s_kept[owned(k).y][owned(k).x];
        to_spectrum(v);
        for (int k = 0; k < 8; ++k) {
            store(k_filter_planes + slice, owned(k), v[k]);
            store(k_dual_planes + slice, owned(k), unpack(unbound[k]) - v[k]);
        }
    }
}

// Until a track has a past, its peak is measured against a share of the one that its first window gives.
void set_usual_peak() {
    const float unit = 1e-6; // Integers, so that the order of the sum does not matter.
    if (gl_LocalInvocationIndex == 0u) s_peak = 0;
    group_sync();
    float sum = 0.0;
    for (int slice = own_layer(); slice < k_slices; slice += LAYERS) {
        for (int k = 0; k < 8; ++k)
            sum += dot(load(k_mean_planes + slice, owned(k)), load(k_filter_planes + slice, owned(k)));
    }
    atomicAdd(s_peak, int(sum / (float(k_side) * unit)));
    group_sync();
    if (gl_LocalInvocationIndex == 0u) models[slot].usual_peak = max(k_first_peak * unit * float(s_peak), k_least_peak);
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || !filter_learns()) return;
    prepare_transforms();
    vec2 cells = models[slot].cells;
    float kept[8 / LAYERS];
    for (int i = 0; i < 8 / LAYERS; ++i) kept[i] = support(owned(i * LAYERS + own_layer()), cells);
    for (int i = 0; i < 8 / LAYERS; ++i) s_kept[owned(i * LAYERS + own_layer()).y][gl_LocalInvocationID.x] = kept[i];
    for (int i = 0; i < (u_start ? k_first_iterations : 1); ++i) iterate(u_start && i == 0, cells);
    if (u_start) set_usual_peak();
}
