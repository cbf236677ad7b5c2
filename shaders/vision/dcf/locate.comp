// Finds the best place in a window from three things: the filter's response, the share of the box that has the
// object's colours, and a prior on how far the object moves. The maps have a value for every half cell, and a parabola
// refines the best.
//
// One group owns one window. Each of its two or four layers owns a share of the slices in turn, and then a share of
// the maps' rows. An invocation owns eight cells, then eight frequencies, then eight shifts, or four with four layers,
// with the half step to the right of each.
#include "vision/dcf/spectrum.glsl"
#include "vision/dcf/verdict.glsl"

shared uint s_best; // The merit, above the index of its place.

// The spectrum of a mean over a box of these sides.
float box_spectrum(vec2 f, vec2 sides) {
    vec2 angle = k_pi * f * sides;
    vec2 sinc = mix(sin(angle) / angle, vec2(1.0), equal(f, vec2(0.0)));
    return sinc.x * sinc.y;
}

// Shares the spectra of two complex maps, added in xy and subtracted in zw. The real part of the first map is the
// filter's response, and the imaginary part of the second is the colour's.
void correlate(int window, vec2 cells) {
    vec4 v[8];
    vec2 sums[8];
    for (int k = 0; k < 8; ++k) sums[k] = vec2(0.0);
    for (int first_slice = 0; first_slice < rolled(k_slices); first_slice += LAYERS) {
        int slice = first_slice + own_layer();
        for (int k = 0; k < 8; ++k) v[k] = fetch(k_window_planes + window * k_slices + slice, owned(k));
        for (int k = 0; k < 8; ++k) v[k] *= channel_gains(slice) * fade(k, vec2(0.0), k_search_taper);
        to_spectrum(v);
        for (int k = 0; k < 8; ++k)
            sums[k] += sum_of_pair(fft_multiply_conjugate(v[k], fetch(k_filter_planes + slice, owned(k))));
    }
    // The last layer is left with the object's chance. A sign that alternates moves the window's centre to no shift.
    float gain = own_layer() == LAYERS - 1 ? float(1 - 2 * ((owned(0).x + owned(0).y) & 1)) / k_object_gain : 0.0;
    for (int k = 0; k < 8; ++k) {
        float contrast = box_spectrum(frequency(k), cells) - k_surround * box_spectrum(frequency(k), 1.6 * cells);
        vec2 chance = v[k].yw * contrast * gain;
        put(owned(k), vec4(sums[k] + chance, sums[k] - chance));
    }
    group_sync();
}

// Replaces those spectra with the maps, by shift from the window's centre. A texel has the response over its usual
// peak at two half steps in xy, and the colour's at the same in zw.
void respond() {
    vec4 v[8];
    for (int k = 0; k < 8; ++k) {
        vec2 f = frequency(k);
        vec2 both = 0.5 * (sum_of_layers(owned(k)).xy + sum_of_layers(mirrored(owned(k))).zw * vec2(1.0, -1.0));
        // The highest frequency has no value between cells.
        both = min(f.x, f.y) == -0.5 ? vec2(0.0) : fft_product(both, fft_phase(-0.5 * f.y * float(own_layer() & 1)));
        v[k] = vec4(both, fft_product(both, fft_phase(-0.5 * f.x))).xzyw;
    }
    group_sync();
    to_cells(v);
    vec2 scales = vec2(1.0 / models[slot].usual_peak, 1.0);
    for (int k = 0; k < 8; ++k) put(owned(k), v[k] * scales.xxyy);
    if (gl_LocalInvocationIndex == 0u) s_best = 0u;
    group_sync();
}

// `place` is in half cells.
vec2 cues_at(ivec2 place) {
    vec4 texel = get(place.y & 1, (place >> 1) & (k_side - 1));
    return (place.x & 1) == 0 ? texel.xz : texel.yw;
}

// The tops of the parabolas through `place` and its neighbours, in cells: in xy for the filter, in zw with colour too.
vec4 refine(ivec2 place) {
    const ivec2 x = ivec2(1, 0), y = ivec2(0, 1);
    mat2 weights = mat2(1.0, 0.0, 1.0, k_colour_weight);
    vec4 before = vec4(cues_at(place - x) * weights, cues_at(place - y) * weights).xzyw;
    vec4 after = vec4(cues_at(place + x) * weights, cues_at(place + y) * weights).xzyw;
    vec4 bend = max(2.0 * (cues_at(place) * weights).xxyy - before - after, 1e-3);
    return 0.5 * (vec4(place.xyxy) + clamp(0.5 * (after - before) / bend, -1.0, 1.0));
}

// On its diagonals, past the foot of a true peak. The grey level of a bare wall gives a response too, but a broad one.
float response_around(ivec2 place) {
    int reach = int(max(5.0 * k_label_width * size_of(models[slot].cells), 4.0) + 0.5);
    float sum = 0.0;
    for (int i = 0; i < 4; ++i) sum += cues_at(place + reach * (2 * ivec2(i & 1, i >> 1) - 1)).x;
    return max(0.25 * sum, 0.0);
}

void main() {
    slot = searched_slot();
    if (slot < 0) return;
    int window = searched_window();
    vec4 box = tracks[slot].box;
    mat2 axes = window_axes(box);
    vec2 predicted = predicted_centre(), centre = window_centre(window);
    float prior_width = k_prior_width * size_of(box.zw) * (1.0 + k_prior_growth * float(models[slot].doubts));
    prepare_transforms();
    correlate(window, models[slot].cells);
    respond();

    float best_merit = -1.0;
    ivec2 best_place = ivec2(0);
    for (int i = 0; i < rolled(32 / LAYERS); ++i) {
        ivec2 place = 2 * wrapped(owned((i >> 1) + 4 * (own_layer() >> 1))) + ivec2(i & 1, own_layer() & 1);
        vec2 position = centre + axes * (0.5 * vec2(place)), away = (position - predicted) / prior_width;
        float prior = mix(exp(-0.5 * dot(away, away)), 1.0, k_prior_floor);
        if (position != frame_confine(position, 0.5 * box.zw)) prior *= 0.1;
        float merit = prior * (max(dot(cues_at(place), vec2(1.0, k_colour_weight)), 0.0) + 0.05);
        if (merit > best_merit) best_merit = merit, best_place = place;
    }
    uint key = uint(min(best_merit, 8.0) * 1e6) << 9 | gl_LocalInvocationIndex;
    if (key > s_best) atomicMax(s_best, key);
    for (int k = 0; k < 8 && window == 0; k += LAYERS) {
        ivec2 p = owned(k + own_layer());
        store(k_response_plane, p, vec4(get(0, p).xy, get(1, p).xy));
    }
    group_sync();
    if (key != s_best) return;

    // Colour would pull a box on a still picture, so nothing moves until the filter says that the object has.
    vec4 tops = refine(best_place);
    vec2 last = inverse(axes) * (box_centre(box) - centre), cues = cues_at(best_place);
    vec2 offset = mix(last, tops.zw, smoothstep(k_still, 2.0 * k_still, distance(tops.xy, last)));
    float peak = (cues.x - response_around(best_place)) * models[slot].usual_peak;
    if (window == 0) models[slot].offset = offset;
    judge(Candidate(box_centre(box) + axes * (offset - last), peak, cues.y, best_merit), window);
}
