// Ends a round of round.glsl. A group owns one candidate, and an invocation one place of one size.
#include "vision/match/search/fit.glsl"
#include "vision/match/search/round.glsl"

layout(local_size_x = 128) in;

const int k_places = k_shifts * k_shifts;
const float k_not_tried = -3.4e38;

shared float s_merits[128];

float summed_merit(Trial trial, int size_index, int place) {
    vec4 fit = vec4(0.0);
    for (int channel = 0; channel < CHANNELS; ++channel) {
        vec4 sums = vec4(0.0);
        TapSums taps = TapSums(vec3(0.0), vec3(0.0));
        for (int band = 0; band < min(trial.chunks.x * trial.chunks.y, u_round.z); ++band) {
            int record = record_at(size_index, channel, band);
            sums += b_records[record + place];
            taps.plain += b_records[record + k_record - 2].xyz;
            taps.products += b_records[record + k_record - 1].xyz;
        }
        fit += channel_fit(sums, b_records[record_at(size_index, channel, 0) + k_record - 1].w, taps, channel);
    }
    return merit(fit, trial.grid.cells);
}

// `stride` leads to the next place along an axis, on which this one is `shift` from the middle.
float offset_along(int shift, int stride) {
    int me = int(gl_LocalInvocationIndex);
    if (abs(shift) == k_reach || min(s_merits[me - stride], s_merits[me + stride]) == k_not_tried) return 0.0;
    return peak_fraction(s_merits[me - stride], s_merits[me], s_merits[me + stride]);
}

void main() {
    int me = int(gl_LocalInvocationIndex), index = u_round.x + int(gl_WorkGroupID.z);
    int size_index = me / k_places, place = me % k_places;
    ivec2 shift = ivec2(place % k_shifts, place / k_shifts) - k_reach;
    Trial trial = make_trial(b_kept[index].xyz, size_index);
    ivec2 corner = trial.corner + ivec2(roundEven(vec2(shift) * trial.grid.pitch));
    bool tried = trial.wanted && size_index < u_round.w && corner == clamp(corner, ivec2(0), u_sizes.zw - trial.size);
    float own = tried ? summed_merit(trial, size_index, place) : k_not_tried;
    s_merits[me] = own;

    // Among equals the one that moves least wins, so that a candidate on a plateau settles.
    ivec3 moves = abs(ivec3(shift, size_index - u_round.w / 2));
    uvec2 mine = tried ? candidate(own, uint((moves.x + moves.y + moves.z) << 8 | me)) : k_no_candidate;
    if (group_best(mine) != mine || !tried) return;
    bool settled = trial.grid.cells == trial.size && all(lessThan(moves, ivec3(k_reach)));
    vec2 offset = vec2(offset_along(shift.x, 1), offset_along(shift.y, k_shifts));
    b_kept[index] = uvec4(make_candidate(own, corner, trial.side, settled, offset), 0u);
}
