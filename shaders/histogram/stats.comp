// Cumulative sums, percentiles and means of histograms.
// A group owns one histogram, and an invocation a run of its bins. Ranks are doubles, as counts pass 2^24.
#include "histogram/axis.glsl"

layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly buffer Records {
    uint b_records[];
};
layout(std430, binding = 1) writeonly buffer Stats {
    uint b_stats[];
};

layout(location = 0) uniform uvec4 u_shape; // Bins, histograms, the first word, whether outliers count.
layout(location = 1) uniform vec4 u_range_and_trim;
layout(location = 2) uniform vec4 u_shares;

// Sums of position, of squared position and of the position of the untrimmed samples. Positions are in bins.
#define Partial dvec3
Partial combine(Partial a, Partial b) {
    return a + b;
}
#include "reduce.glsl"

const uint k_stats_head = 8u;

shared uint s_runs[256];
shared uint s_sixteens[16];

uint add_saturated(uint a, uint b) {
    return a + min(b, ~a);
}

uint samples_in(uint record, uint bin) {
    uint bins = u_shape.x;
    uint samples = b_records[record + bin];
    if (u_shape.w != 0u && bin == 0u) samples = add_saturated(samples, b_records[record + bins + k_below]);
    if (u_shape.w != 0u && bin == bins - 1u) samples = add_saturated(samples, b_records[record + bins + k_above]);
    return samples;
}

// The samples in the runs before this invocation's, and in all runs.
uvec2 scan_runs(uint mine) {
    uint me = gl_LocalInvocationIndex;
    s_runs[me] = mine;
    group_sync();
    uint before = 0u;
    for (uint i = me & ~15u; i < me; ++i) before = add_saturated(before, s_runs[i]);
    if (me % 16u == 15u) s_sixteens[me / 16u] = add_saturated(before, mine);
    group_sync();
    uint total = 0u;
    for (uint i = 0u; i < 16u; ++i) {
        if (i == me / 16u) before = add_saturated(before, total);
        total = add_saturated(total, s_sixteens[i]);
    }
    return uvec2(before, total);
}

double bin_width() {
    return (double(u_range_and_trim.y) - double(u_range_and_trim.x)) / double(u_shape.x);
}

uint value_bits(double position) {
    return floatBitsToUint(float(double(u_range_and_trim.x) + position * bin_width()));
}

// Writes the percentiles that fall in a bin which has samples, and gives the bin's part of the sums.
Partial visit_bin(uint stats, double bin, double before, double samples, double total) {
    for (uint i = 0u; i < 4u; ++i) {
        double rank = double(u_shares[i]) * total - before;
        bool here = (rank > 0.0lf || before == 0.0lf) && rank <= samples;
        if (here) b_stats[stats + 4u + i] = value_bits(bin + rank / samples);
    }
    dvec2 kept = clamp(dvec2(u_range_and_trim.z, 1.0lf - u_range_and_trim.w) * total - before, 0.0lf, samples);
    double centre = bin + 0.5lf;
    return Partial(samples * centre, samples * centre * centre,
                   (kept.y - kept.x) * (bin + 0.5lf * (kept.x + kept.y) / samples));
}

void write_head(uint stats, uint total, Partial sums) {
    b_stats[stats] = total;
    if (total == 0u) {
        for (uint i = 1u; i < k_stats_head; ++i) b_stats[stats + i] = i == 3u ? 0u : value_bits(0.5lf * u_shape.x);
        return;
    }
    dvec3 means = sums / double(total);
    b_stats[stats + 1u] = value_bits(means.x);
    b_stats[stats + 2u] = value_bits(means.z / (1.0lf - u_range_and_trim.z - u_range_and_trim.w));
    b_stats[stats + 3u] = floatBitsToUint(float(sqrt(max(means.y - means.x * means.x, 0.0lf)) * bin_width()));
}

void main() {
    uint bins = u_shape.x;
    // A group past the end repeats the last histogram's work, as it may not leave before a barrier.
    uint histogram = min(linear_group(), u_shape.y - 1u);
    uint record = u_shape.z + histogram * (bins + k_record_tail);
    uint stats = histogram * (k_stats_head + bins);
    uint run = (bins + 255u) / 256u;
    uint first = gl_LocalInvocationIndex * run;
    uint end = min(first + run, bins);

    uint mine = 0u;
    for (uint bin = first; bin < end; ++bin) mine = add_saturated(mine, samples_in(record, bin));
    uvec2 scan = scan_runs(mine);

    Partial sums = Partial(0.0);
    uint before = scan.x;
    for (uint bin = first; bin < end; ++bin) {
        uint after = add_saturated(before, samples_in(record, bin));
        if (after > before)
            sums += visit_bin(stats, double(bin), double(before), double(after - before), double(scan.y));
        b_stats[stats + k_stats_head + bin] = after;
        before = after;
    }
    sums = group_reduce(sums);
    if (gl_LocalInvocationIndex == 0u) write_head(stats, scan.y, sums);
}
