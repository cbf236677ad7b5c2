// One group for each histogram scans its bins; histogram/stats.comp says how.
#include "gfx/gpu_histogram_stats.h"

#include "gfx/detail/histogram.h"
#include "gfx/detail/inputs.h"
#include "gfx/detail/readback_ring.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

/// The words of a record before its cumulative sums.
struct StatsHead {
    std::uint32_t count;
    float mean, trimmed_mean, deviation;
    std::array<float, 4> percentiles;
};

struct StatsState : State {
    HistogramStatsDesc desc;
    int histograms = 0;
    int bins = 0;
    Kernel kernel;
    Buffer records;
    bool updated = false;
};

std::size_t stats_bytes(int bins) {
    return sizeof(StatsHead) + bins * sizeof(std::uint32_t);
}

void require_share(float share, std::string_view what) {
    require(share >= 0 && share <= 1, what, " is ", share, "; it must be from 0 to 1");
}

/// In units of 2^-63, rounded up.
std::uint64_t fixed_share(float share) {
    return static_cast<std::uint64_t>(std::ceil(std::ldexp(double{share}, 63)));
}

void set_shares(Gpu& gpu, const HistogramStatsDesc& desc) {
    const auto set_pair = [&](int location, std::uint64_t first, std::uint64_t second) {
        gpu.uniform(location, glm::uvec4(first, first >> 32, second, second >> 32));
    };
    set_pair(3, fixed_share(desc.percentiles[0]), fixed_share(desc.percentiles[1]));
    set_pair(4, fixed_share(desc.percentiles[2]), fixed_share(desc.percentiles[3]));
    set_pair(5, fixed_share(desc.trim_low), fixed_share(1) - fixed_share(desc.trim_high));
}

/// As wide.glsl has it.
glm::vec2 wide_float(double value) {
    const auto rounded = static_cast<float>(value);
    return {rounded, value - rounded};
}

/// In units of a power of two near its larger end, so that wide floats neither overflow nor lose their low halves.
void set_range(Gpu& gpu, const HistogramView& view) {
    const double unit = std::ldexp(1.0, std::ilogb(std::max({std::abs(view.min), std::abs(view.max), FLT_MIN})));
    const double width = (double{view.max} - view.min) / view.bins;
    gpu.uniform(1, glm::vec4(wide_float(view.min / unit), wide_float(width / unit)));
    gpu.uniform(2, static_cast<float>(unit));
}

} // namespace

GpuHistogramStats gpu_histogram_stats_create(const HistogramView& shape, const HistogramStatsDesc& desc) {
    return create<GpuHistogramStats>("gpu_histogram_stats_create", [&](Gpu& gpu, GpuHistogramStats& stats) {
        require_range(shape.bins, 1, k_max_histogram_bins, "the number of bins");
        require_range(shape.histograms, 1, gpu.limits().storage_block_bytes / stats_bytes(shape.bins),
                      "the number of histograms");
        for (const float share : desc.percentiles) require_share(share, "a percentile's share");
        require_share(desc.trim_low, "trim_low");
        require_share(desc.trim_high, "trim_high");
        require(desc.trim_low + desc.trim_high < 1, "trim_low and trim_high, ", desc.trim_low, " and ", desc.trim_high,
                ", must add up to less than 1");

        auto& state = gpu.attach<StatsState>(stats);
        state.desc = desc;
        state.histograms = shape.histograms;
        state.bins = shape.bins;
        state.kernel = gpu.kernel("histogram/stats.comp");
        state.records = gpu.buffer(stats_bytes(shape.bins) * shape.histograms);
    });
}

Status gpu_histogram_stats_update(GpuHistogramStats& stats, const HistogramView& histograms) {
    return call("gpu_histogram_stats_update", [&](Gpu& gpu) {
        auto& state = gpu.state<StatsState>(stats);
        require(histograms.histograms == state.histograms && histograms.bins == state.bins, "there are ",
                histograms.histograms, " histograms of ", histograms.bins, " bins, but room was made for ",
                state.histograms, " of ", state.bins);
        require_histogram_range(histograms.min, histograms.max);
        const Words counts =
            inspect_words(gpu, histograms.counts, record_bytes(state.bins) * state.histograms, "the histograms");

        const HistogramStatsDesc& desc = state.desc;
        gpu.use(state.kernel);
        gpu.bind(0, counts.block);
        gpu.bind(1, state.records);
        gpu.uniform(0, glm::uvec4(state.bins, state.histograms, counts.first, desc.include_outliers));
        set_range(gpu, histograms);
        set_shares(gpu, desc);
        gpu.dispatch_linear(state.histograms);
        gpu.publish();
        state.updated = true;
    });
}

BufferView gpu_histogram_stats_buffer(const GpuHistogramStats& stats) {
    const auto* state = peek<StatsState>(stats);
    return state != nullptr ? state->records : BufferView{};
}

Result<std::vector<HistogramStats>> gpu_histogram_stats_read(const GpuHistogramStats& stats) {
    return fetch<std::vector<HistogramStats>>("gpu_histogram_stats_read", [&](Gpu& gpu) {
        const auto& state = gpu.state<StatsState>(stats);
        require(state.updated, "there has been no update yet");
        std::vector<std::byte> bytes(state.records.bytes());
        gpu.download(state.records, bytes.data());
        const Readback records{.bytes = bytes};
        std::vector<HistogramStats> all;
        for (std::size_t at = 0; at < bytes.size(); at += stats_bytes(state.bins)) {
            const auto head = records.value<StatsHead>(at);
            all.push_back({head.count, head.mean, head.trimmed_mean, head.deviation, head.percentiles,
                           records.values<std::uint32_t>(at + sizeof(head), state.bins)});
        }
        return all;
    });
}

void gpu_histogram_stats_destroy(GpuHistogramStats& stats) {
    stats = {};
}

} // namespace fn::gfx
