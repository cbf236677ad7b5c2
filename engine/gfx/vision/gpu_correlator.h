// Normalised cross-correlation of a template along signals in a storage buffer.
#pragma once

#include "gfx/gpu_ssbo.h"

#include <cstdint>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// The most samples in a template. The signals together must fit in a storage block.
inline constexpr int k_max_correlation_template = 1 << 20;

/// Which mean is taken from the signal's samples. The template always loses its own.
enum class SignalMean {
    window, ///< That of the samples under the template: Pearson's r.
    whole,  ///< That of the whole signal, so that a copy at another level scores below 1.
};

struct CorrelatorDesc {
    int signal_length = 0;   ///< In samples.
    int template_length = 0; ///< 1 to `signal_length`. Each signal has `signal_length - template_length + 1` offsets.
    int signals = 1;
    SignalMean mean = SignalMean::window;
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
};

/// The best offset in one signal. The layout is also the std430 one.
struct CorrelationPeak {
    std::int32_t offset = 0; ///< Of the template's first sample; the lowest of those that score the same.
    float fraction = 0;      ///< Add this to `offset` for the position below a sample; -0.5 to 0.5.
    float score = 0;
};

struct CorrelationResult {
    std::uint64_t frame = 0;            ///< Which update this is, from 0.
    std::uint64_t dropped = 0;          ///< How many results so far were overwritten before anyone polled them.
    std::vector<CorrelationPeak> peaks; ///< One for each signal.
};

struct GpuCorrelator : GpuObject {};

FNGFX_EXPORT GpuCorrelator gpu_correlator_create(const CorrelatorDesc& desc);

/// Scores the floats of `pattern` at every offset of each signal; the signals' floats lie one after another. Scores are
/// -1 to 1, and 0 where either side has no variance. A sample that is not finite reads as 0. Does not wait; shaders
/// that run afterwards see the scores and the peaks.
FNGFX_EXPORT Status gpu_correlator_update(GpuCorrelator& correlator, const BufferView& signals,
                                          const BufferView& pattern);

/// A float for each offset of each signal, signal after signal. The same for as long as the correlator lives.
FNGFX_EXPORT BufferView gpu_correlator_scores(const GpuCorrelator& correlator);

/// One std430 record for each signal, the same for as long as the correlator lives:
///
///     struct Peak { int offset; float fraction; float score; };
FNGFX_EXPORT BufferView gpu_correlator_buffer(const GpuCorrelator& correlator);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<CorrelationResult> gpu_correlator_poll(GpuCorrelator& correlator);

/// Waits for the peaks of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<CorrelationResult> gpu_correlator_read(GpuCorrelator& correlator);

/// Waits for the scores of the last update.
FNGFX_EXPORT Result<std::vector<float>> gpu_correlator_read_scores(const GpuCorrelator& correlator);

/// Frees the correlator early and leaves it empty.
FNGFX_EXPORT void gpu_correlator_destroy(GpuCorrelator& correlator);

} // namespace fn::gfx

#pragma pop_macro("Status")
