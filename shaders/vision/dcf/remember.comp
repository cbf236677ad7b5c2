// Adds the near window to the filter's memory: the running mean of the windows' spectra and, for each frequency and
// pair of channels, their deviation. The window is first moved to have the object in its centre, and the mean
// is then moved a little towards the centre of the outline.
//
// One group owns one slice of one track. An invocation owns eight cells, and then eight frequencies.
#define LAYERS 1
#include "vision/dcf/geometry.glsl"
#include "vision/dcf/spectrum.glsl"

layout(location = 0) uniform bool u_start;

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || !filter_learns()) return;
    prepare_transforms();
    int slice = int(gl_WorkGroupID.y);
    vec2 offset = models[slot].offset;
    vec4 box = tracks[slot].box;
    vec2 recentring = inverse(window_axes(box)) * (k_recentring * models[slot].lean * box.zw);
    float rate = u_start ? 1.0 : learning_rate(k_filter_rate);

    vec4 v[8];
    vec2 deviations[8];
    for (int k = 0; k < 8; ++k) v[k] = fetch(k_window_planes + slice, owned(k));
    for (int k = 0; k < 8; ++k)
        v[k] *= channel_gains(slice) * (fade(k, offset, k_learn_taper) * fade(k, vec2(0.0), k_rim_taper));
    to_spectrum(v);

    // All loads come first, as none starts before an earlier store.
    for (int k = 0; k < 8; ++k) {
        vec4 mean = load_unless(u_start, k_mean_planes + slice, owned(k));
        vec2 deviation = load_unless(u_start, k_deviation_planes + slice, owned(k)).xy;
        vec4 news = fft_multiply(v[k], fft_phase(-dot(frequency(k), offset))) - mean;
        v[k] = fft_multiply(mean + rate * news, fft_phase(dot(frequency(k), recentring)));
        deviations[k] = sqrt((1.0 - rate) * (deviation * deviation + rate * energies(news)));
    }
    for (int k = 0; k < 8; ++k) {
        store(k_mean_planes + slice, owned(k), v[k]);
        store(k_deviation_planes + slice, owned(k), deviations[k].xyxy);
    }
}
