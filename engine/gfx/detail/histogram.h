// What the histogram kernels share on the CPU side: the twins of histogram/record.glsl and histogram/count.glsl.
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

/// SLOTS_FIT: whether shared memory has a counter for each of `slots` slots.
bool slots_fit(const Gpu& gpu, int slots);

} // namespace fn::gfx::detail
