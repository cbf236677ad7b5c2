// Exact histograms of the floats in a storage buffer.
#pragma once

#include "gfx/gpu_histogram.h"

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Where a sample equal to the top of the range goes.
enum class TopEdge {
    open,   ///< It counts as above: the range is [min, max).
    closed, ///< It counts in the last bin: the range is [min, max].
};

struct GpuHistogram1D : GpuObject {
    Ssbo bins; ///< One record as HistogramView describes it: `nbins` counts, then the outliers.
    int nbins = 0;
};

/// Makes a cleared histogram of 1 to k_max_histogram_bins bins.
FNGFX_EXPORT GpuHistogram1D gpu_histogram_1d_create(int nbins);

/// Sets every count to zero.
FNGFX_EXPORT Status gpu_histogram_1d_clear(const GpuHistogram1D& histogram);

/// Adds the first `count` floats of `samples`, each to bin floor((x - min) * nbins / (max - min)), as double precision
/// gives it. `min` and `max` are finite, and `min < max`. Shaders that run afterwards see the new counts.
FNGFX_EXPORT Status gpu_histogram_1d_accumulate(const GpuHistogram1D& histogram, const Ssbo& samples, int count,
                                                float min, float max, TopEdge top = TopEdge::open);

/// Waits for the GPU, then writes `nbins` counts to `out`. Fails if a count has passed 2^32 - 1 since the last clear.
FNGFX_EXPORT Status gpu_histogram_1d_readback(const GpuHistogram1D& histogram, unsigned* out,
                                              HistogramOutliers* outliers = nullptr);

/// The counts, labelled with the range that they were accumulated over. Valid while the histogram lives.
FNGFX_EXPORT HistogramView gpu_histogram_1d_view(const GpuHistogram1D& histogram, float min, float max);

/// Frees the histogram early and leaves it empty.
FNGFX_EXPORT void gpu_histogram_1d_destroy(GpuHistogram1D& histogram);

} // namespace fn::gfx

#pragma pop_macro("Status")
