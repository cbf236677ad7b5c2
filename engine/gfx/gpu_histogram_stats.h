// Cumulative sums, percentiles and means of histograms, computed on the GPU for the host's shaders to read in the same
// frame: what auto-exposure and equalisation need.
#pragma once

#include "gfx/gpu_histogram.h"

#include <array>
#include <cstdint>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Shares are fractions of a histogram's samples, from 0 to 1.
struct HistogramStatsDesc {
    std::array<float, 4> percentiles = {0.05F, 0.5F, 0.95F, 0.99F}; ///< The share of samples under each value wanted.
    float trim_low = 0.1F;         ///< The share of lowest samples that the trimmed mean leaves out.
    float trim_high = 0.1F;        ///< The share of highest ones. The two add up to less than 1.
    bool include_outliers = false; ///< Count samples below and above the range in the first and last bins.
};

/// The statistics of one histogram, in the units of its range. Samples are taken to be spread evenly across their bin.
/// With no samples, the means and percentiles are the middle of the range.
struct HistogramStats {
    std::uint32_t count = 0; ///< Stops at 2^32 - 1, as the cumulative sums do.
    float mean = 0;
    float trimmed_mean = 0;
    float deviation = 0; ///< The standard deviation of the bins' centres.
    std::array<float, 4> percentiles = {};
    std::vector<std::uint32_t> cumulative; ///< The samples in each bin and all those before it.
};

struct GpuHistogramStats : GpuObject {};

/// Makes room for the statistics of histograms with the number and the bins of `shape`.
FNGFX_EXPORT GpuHistogramStats gpu_histogram_stats_create(const HistogramView& shape,
                                                          const HistogramStatsDesc& desc = {});

/// Computes the statistics of `histograms`. Does not wait; shaders that run afterwards see them.
FNGFX_EXPORT Status gpu_histogram_stats_update(GpuHistogramStats& stats, const HistogramView& histograms);

/// One std430 record for each histogram, the same for as long as `stats` lives:
///
///     struct Stats { uint count; float mean, trimmed_mean, deviation; float percentiles[4]; uint cumulative[BINS]; };
FNGFX_EXPORT BufferView gpu_histogram_stats_buffer(const GpuHistogramStats& stats);

/// Waits for the last update, and gives the statistics of each histogram.
FNGFX_EXPORT Result<std::vector<HistogramStats>> gpu_histogram_stats_read(const GpuHistogramStats& stats);

/// Frees the statistics early and leaves the object empty.
FNGFX_EXPORT void gpu_histogram_stats_destroy(GpuHistogramStats& stats);

} // namespace fn::gfx

#pragma pop_macro("Status")
