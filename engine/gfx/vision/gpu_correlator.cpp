// The direct sum, with scores and peaks from one dispatch; correlate.comp says how.
#include "gfx/vision/gpu_correlator.h"

#include "gfx/detail/inputs.h"
#include "gfx/detail/pieces.h"
#include "gfx/detail/result_stream.h"

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr int k_log_threads = 8;
constexpr int k_threads = 1 << k_log_threads;
constexpr int k_stage_taps = 1152;
constexpr int k_max_slices = 128;
constexpr int k_groups_to_fill_a_gpu = 256;
/// Bounds the loops of one invocation.
constexpr int k_max_invocation_blocks = 2048;

/// How the offsets of a signal are shared out.
struct Layout {
    int span = 1;
    int log_columns = k_log_threads;
    int offsets = 0;

    [[nodiscard]] int slices() const { return k_threads >> log_columns; }
    [[nodiscard]] int group_offsets() const { return span << log_columns; }
    [[nodiscard]] int groups() const { return ceil_div(offsets, group_offsets()); }
};

struct CorrelatorState : State {
    CorrelatorDesc desc;
    Layout layout;
    Kernel correlate, mean;
    Buffer scores, peaks, group_results, finished_groups, means;
    ResultStream results;
};

/// A wide span loads least for each product. A narrow one has less to do at its windows' ends, which counts when the
/// template is short or the whole job takes only microseconds.
int choose_span(const CorrelatorDesc& desc) {
    const int taps = desc.template_length;
    const bool small_job = std::int64_t{desc.signals} * desc.signal_length * taps < 1 << 25 && taps <= k_stage_taps;
    return taps < 3 ? 1 : taps < 48 || small_job ? 3 : 9;
}

/// Many columns load least. They are traded for slices when the GPU would idle, or an invocation would loop too long.
/// Slices are added up one by one, so there are about as many as each has blocks.
Layout choose_layout(const CorrelatorDesc& desc) {
    Layout layout{.span = choose_span(desc), .offsets = desc.signal_length - desc.template_length + 1};
    const int blocks = ceil_div(desc.template_length, layout.span);
    const auto wants_more_slices = [&] {
        const bool idle =
            layout.groups() * desc.signals < k_groups_to_fill_a_gpu || 2 * layout.offsets <= layout.group_offsets();
        return blocks > layout.slices() * k_max_invocation_blocks ||
               (idle && 2 * layout.slices() * layout.slices() <= blocks);
    };
    while (layout.slices() < k_max_slices && wants_more_slices()) --layout.log_columns;
    return layout;
}

int mean_groups(const CorrelatorDesc& desc) {
    return std::min(k_threads, ceil_div(desc.signal_length, 16 * k_threads));
}

CorrelationResult unpack_peaks(const Readback& readback) {
    return {readback.frame, readback.dropped,
            readback.values<CorrelationPeak>(0, readback.bytes.size() / sizeof(CorrelationPeak))};
}

} // namespace

GpuCorrelator gpu_correlator_create(const CorrelatorDesc& desc) {
    return create<GpuCorrelator>("gpu_correlator_create", [&](Gpu& gpu, GpuCorrelator& correlator) {
        const std::size_t block = std::min<std::size_t>(gpu.limits().storage_block_bytes, INT32_MAX);
        require_range(desc.signal_length, 1, block / sizeof(float), "signal_length");
        require_range(desc.template_length, 1, k_max_correlation_template, "template_length");
        require(desc.template_length <= desc.signal_length, "the template has ", desc.template_length,
                " samples, but a signal has only ", desc.signal_length);
        require_range(desc.signals, 1, block / sizeof(CorrelationPeak), "the number of signals");
        require_at_most(sizeof(float) * desc.signals * desc.signal_length, block, "the size in bytes of the signals");
        require(desc.mean == SignalMean::window || desc.mean == SignalMean::whole, static_cast<int>(desc.mean),
                " is not a SignalMean");

        auto& state = gpu.attach<CorrelatorState>(correlator);
        const std::size_t signals = desc.signals;
        state.desc = desc;
        state.layout = choose_layout(desc);
        state.results = ResultStream(gpu, signals * sizeof(CorrelationPeak), desc.frames_in_flight);
        state.correlate = gpu.kernel(
            "vision/correlate.comp",
            {{"THREADS", k_threads}, {"SPAN", state.layout.span}, {"STAGE_BLOCKS", k_stage_taps / state.layout.span}});
        if (desc.mean == SignalMean::whole)
            state.mean = gpu.kernel("vision/signal_mean.comp", {{"THREADS", k_threads}});
        state.scores = gpu.buffer(signals * state.layout.offsets * sizeof(float));
        state.peaks = gpu.buffer(signals * sizeof(CorrelationPeak));
        state.group_results =
            gpu.buffer(signals * std::max(state.layout.groups(), mean_groups(desc)) * sizeof(glm::uvec2));
        state.finished_groups = gpu.buffer(signals * sizeof(std::uint32_t));
        state.means = gpu.buffer(signals * sizeof(glm::vec2));
    });
}

Status gpu_correlator_update(GpuCorrelator& correlator, const BufferView& signals, const BufferView& pattern) {
    return call("gpu_correlator_update", [&](Gpu& gpu) {
        auto& state = gpu.state<CorrelatorState>(correlator);
        const CorrelatorDesc& desc = state.desc;
        const Layout& layout = state.layout;
        const Words samples =
            inspect_words(gpu, signals, sizeof(float) * desc.signals * desc.signal_length, "the signals");
        const Words taps = inspect_words(gpu, pattern, sizeof(float) * desc.template_length, "the template");

        gpu.bind(0, samples.block);
        gpu.bind(1, taps.block);
        gpu.bind(2, state.scores);
        gpu.bind(3, state.group_results);
        gpu.bind(4, state.peaks);
        gpu.bind(5, state.finished_groups);
        gpu.bind(6, state.means);
        if (desc.mean == SignalMean::whole) {
            gpu.use(state.mean);
            gpu.uniform(1, glm::ivec4(mean_groups(desc), desc.signal_length, samples.first, 0));
            dispatch_in_pieces(gpu, desc.signals * mean_groups(desc), desc.signal_length / mean_groups(desc));
            gpu.barrier();
        }
        gpu.use(state.correlate);
        gpu.uniform(1, glm::ivec4(layout.groups(), layout.log_columns, desc.signal_length, desc.template_length));
        gpu.uniform(2, glm::ivec2(samples.first, taps.first));
        gpu.uniform(3, static_cast<int>(desc.mean == SignalMean::whole));
        dispatch_in_pieces(gpu, desc.signals * layout.groups(),
                           std::int64_t{layout.group_offsets()} * desc.template_length);
        state.results.submit(gpu, state.peaks);
    });
}

BufferView gpu_correlator_scores(const GpuCorrelator& correlator) {
    const auto* state = peek<CorrelatorState>(correlator);
    return state != nullptr ? state->scores : BufferView{};
}

BufferView gpu_correlator_buffer(const GpuCorrelator& correlator) {
    const auto* state = peek<CorrelatorState>(correlator);
    return state != nullptr ? state->peaks : BufferView{};
}

Result<CorrelationResult> gpu_correlator_poll(GpuCorrelator& correlator) {
    return fetch<CorrelationResult>("gpu_correlator_poll", [&](Gpu& gpu) {
        const auto readback = gpu.state<CorrelatorState>(correlator).results.poll(gpu);
        return readback ? std::optional(unpack_peaks(*readback)) : std::nullopt;
    });
}

Result<CorrelationResult> gpu_correlator_read(GpuCorrelator& correlator) {
    return fetch<CorrelationResult>("gpu_correlator_read", [&](Gpu& gpu) {
        return unpack_peaks(gpu.state<CorrelatorState>(correlator).results.read(gpu));
    });
}

Result<std::vector<float>> gpu_correlator_read_scores(const GpuCorrelator& correlator) {
    return fetch<std::vector<float>>("gpu_correlator_read_scores", [&](Gpu& gpu) {
        const auto& state = gpu.state<CorrelatorState>(correlator);
        state.results.require_update();
        std::vector<float> scores(state.scores.bytes() / sizeof(float));
        gpu.download(state.scores, scores.data());
        return scores;
    });
}

void gpu_correlator_destroy(GpuCorrelator& correlator) {
    correlator = {};
}

} // namespace fn::gfx
