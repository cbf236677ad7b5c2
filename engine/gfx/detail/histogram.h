// What the histogram kernels share on the CPU side: the twins of histogram/axis.glsl and histogram/count.glsl.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/gpu_histogram.h"

namespace fn::gfx::detail {

/// The words of a record that follow its bins.
struct RecordTail {
    HistogramOutliers outliers;
    std::uint32_t overflowed = 0;
};

constexpr int record_words(int bins) {
    return bins + static_cast<int>(sizeof(RecordTail) / sizeof(std::uint32_t));
}

constexpr std::size_t record_bytes(int bins) {
    return static_cast<std::size_t>(record_words(bins)) * sizeof(std::uint32_t);
}

/// Refuses a range unless it is finite and `min < max`.
void require_histogram_range(float min, float max);

struct HistogramAxis {
    int bins = 0;
    double low = 0;
    double high = 1;
    bool closed = true;  ///< Whether `high` itself is in the last bin.
    bool ratios = false; ///< Whether the values come with a denominator other than 1.
};

/// Sets the two uniforms that `make_axis` takes.
void set_axis(Gpu& gpu, int estimate_location, int range_location, const HistogramAxis& axis);

/// SLOTS_FIT: whether shared memory has a counter for each of `slots` slots.
bool slots_fit(const Gpu& gpu, int slots);

} // namespace fn::gfx::detail
