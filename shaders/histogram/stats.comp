// Cumulative sums, percentiles and means of histograms.
// A group owns one histogram, and an invocation a run of its bins.
//
// Counts pass 2^24, so floats will not do. A rank among the samples is a 64-bit integer in units of 2^-32 samples, the
// moments are exact integers, and what is divided is a wide float. Positions are in bins.
#include "histogram/record.glsl"
#include "uint64.glsl"
#include "wide.glsl"

layout(local_size_x = 256) in;

layout(std430, binding = 0) readonly buffer Records {
    uint b_records[];
};
layout(std430, binding = 1) writeonly buffer Stats {
    uint b_stats[];
};

layout(location = 0) uniform uvec4 u_shape; // Bins, histograms, the first word, whether outliers count.
layout(location = 1) uniform vec4 u_range;  // Its bottom and a bin's width, both wide and in units of u_unit.
layout(location = 2) uniform float u_unit;
// 64 bits each, in units of 2^-63: of the four percentiles, then where the trimmed mean starts and ends.
layout(location = 3) uniform uvec4 u_shares[3];

struct Partial {
    uvec2 bins, squared_bins; // Summed over the samples.
    vec2 kept_positions;      // Summed over the ranks that the trim keeps.
};

Partial combine(Partial a, Partial b) {
    return Partial(u64_add(a.bins, b.bins), u64_add(a.squared_bins, b.squared_bins),
                   wide_add(a.kept_positions, b.kept_positions));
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

// Rounded up, so that a rank just past the end of a bin is never taken for its end.
uvec2 rank_of(uint share_index, uint total) {
    uvec4 pair = u_shares[share_index / 2u];
    uvec2 share = share_index % 2u == 0u ? pair.xy : pair.zw;
    uvec2 low = u64_add(u64_multiply(share.x, total), uvec2(0x7fffffffu, 0u));
    uvec2 high = u64_add(u64_multiply(share.y, total), uvec2(low.y, 0u));
    return uvec2(high.x << 1 | low.x >> 31, high.y << 1 | high.x >> 31);
}

uint value_bits(vec2 position) {
    return floatBitsToUint(wide_add(u_range.xy, wide_multiply(position, u_range.zw)).x * u_unit);
}

// A bin that has samples, and the ranks at which they start and end.
struct Bin {
    uint index;
    uvec2 start, end;
};

vec2 position_of(Bin bin, uvec2 rank) {
    vec2 across = wide_divide(wide(u64_subtract(rank, bin.start)), wide(bin.end.y - bin.start.y) * 4294967296.0);
    return wide_add(vec2(bin.index, 0.0), across);
}

shared Bin s_percentile_bins[4];

// Notes the percentiles that fall in the bin, and gives its part of the sums.
Partial visit_bin(Bin bin, uint total) {
    for (uint i = 0u; i < 4u; ++i) {
        uvec2 rank = rank_of(i, total);
        if ((u64_less(bin.start, rank) || bin.start.y == 0u) && !u64_less(bin.end, rank)) s_percentile_bins[i] = bin;
    }
    uvec2 from = u64_clamp(rank_of(4u, total), bin.start, bin.end);
    uvec2 kept = u64_subtract(u64_clamp(rank_of(5u, total), bin.start, bin.end), from);
    uvec2 middle = u64_add(from, uvec2(kept.y << 31 | kept.x >> 1, kept.y >> 1));
    uint samples = bin.end.y - bin.start.y;
    return Partial(u64_multiply(samples, bin.index), u64_multiply(samples, bin.index * bin.index),
                   wide_multiply(wide(kept), position_of(bin, middle)));
}

// In bins. The moments are moved to the bin nearest the mean while they are integers, so that little cancels.
vec2 deviation(Partial sums, uint total) {
    uint pivot = uint(wide(sums.bins).x / float(total) + 0.5);
    uvec2 at_pivot = u64_multiply(total, pivot);
    uvec2 first = u64_subtract(sums.bins, at_pivot);
    uvec2 second = u64_subtract(sums.squared_bins, u64_multiply(u64_add(sums.bins, first), pivot));
    vec2 offset = wide(int(first.y) < 0 ? u64_subtract(at_pivot, sums.bins) : first);
    vec2 energy = wide_add(wide(second), -wide_multiply(offset, wide_divide(offset, wide(total))));
    return wide_sqrt(wide_divide(energy, wide(total)));
}

// One of the words before the cumulative sums. Those that are positions take the same steps, so they run side by side.
uint head_word(uint word, Partial sums, uint total) {
    if (word == 0u) return total;
    if (word == 3u)
        return total == 0u ? 0u : floatBitsToUint(wide_multiply(deviation(sums, total), u_range.zw).x * u_unit);
    if (total == 0u) return value_bits(vec2(0.5 * float(u_shape.x), 0.0));

    // The position is `start + numerator / denominator`.
    float start = word == 1u ? 0.5 : 0.0;
    uvec2 numerator = sums.bins;
    uvec2 denominator = word == 1u ? uvec2(total, 0u) : u64_subtract(rank_of(5u, total), rank_of(4u, total));
    if (word >= 4u) {
        Bin bin = s_percentile_bins[word - 4u];
        start = float(bin.index);
        numerator = u64_subtract(rank_of(word - 4u, total), bin.start);
        denominator = u64_subtract(bin.end, bin.start);
    }
    vec2 quotient = wide_divide(word == 2u ? sums.kept_positions : wide(numerator), wide(denominator));
    return value_bits(wide_add(vec2(start, 0.0), quotient));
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

    Partial sums = Partial(uvec2(0u), uvec2(0u), vec2(0.0));
    uint before = scan.x;
    for (uint bin = first; bin < end; ++bin) {
        uint after = add_saturated(before, samples_in(record, bin));
        if (after > before) sums = combine(sums, visit_bin(Bin(bin, uvec2(0u, before), uvec2(0u, after)), scan.y));
        b_stats[stats + k_stats_head + bin] = after;
        before = after;
    }
    sums = group_reduce(sums);
    uint word = gl_LocalInvocationIndex;
    if (word < k_stats_head) b_stats[stats + word] = head_word(word, sums, scan.y);
}
