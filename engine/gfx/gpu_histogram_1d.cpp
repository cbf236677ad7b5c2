// Each group counts its share of the samples in shared memory, and adds its counts to the histogram once.
#include "gfx/gpu_histogram_1d.h"

#include "gfx/detail/histogram.h"
#include "gfx/detail/histogram_axis.h"
#include "gfx/detail/readback_ring.h"

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr int k_buffer_threads = 1024;
constexpr int k_loads = 2;
/// As many as run at once. Each one more must add its counts to the total.
constexpr int k_buffer_groups_per_processor = 2;
/// Bounds the work of one dispatch, and so the loops of one invocation.
constexpr std::size_t k_max_piece_bytes = std::size_t{1} << 30;

struct Histogram1DState : State {
    Kernel kernel;
    int bins = 0;
    Buffer edges;
    HistogramAxis axis; ///< That of `edges`.
};

void set_axis(Gpu& gpu, Histogram1DState& state, const HistogramAxis& axis) {
    if (axis != state.axis) gpu.upload(state.edges, axis_edges(axis).data());
    state.axis = axis;
    gpu.bind(k_edges_binding, state.edges);
    gpu.uniform(0, axis_estimate(axis));
    gpu.uniform(2, static_cast<int>(axis_needs_search(axis)));
}

/// The fields are public, so a caller may have moved the buffer away.
BufferView record_of(Gpu& gpu, const GpuHistogram1D& histogram) {
    const std::size_t bytes = record_bytes(gpu.state<Histogram1DState>(histogram).bins);
    gpu.state<State>(histogram.bins);
    require(histogram.bins.bytes == bytes, "the histogram's buffer has ", histogram.bins.bytes, " bytes, not ", bytes);
    return histogram.bins;
}

} // namespace

GpuHistogram1D gpu_histogram_1d_create(int nbins) {
    return create<GpuHistogram1D>("gpu_histogram_1d_create", [&](Gpu& gpu, GpuHistogram1D& histogram) {
        require_range(nbins, 1, k_max_histogram_bins, "the number of bins");
        auto& state = gpu.attach<Histogram1DState>(histogram);
        const int slots = record_words(nbins);
        state.kernel = gpu.kernel("histogram/buffer.comp", {{"BINS", nbins},
                                                            {"SLOTS", slots},
                                                            {"SLOTS_FIT", slots_fit(gpu, slots)},
                                                            {"THREADS", k_buffer_threads},
                                                            {"LOADS", k_loads}});
        state.bins = histogram.nbins = nbins;
        state.edges = gpu.buffer((nbins + 1) * sizeof(glm::ivec2));
        histogram.bins = make_ssbo(gpu, gpu.buffer(record_bytes(nbins)));
    });
}

Status gpu_histogram_1d_clear(const GpuHistogram1D& histogram) {
    return call("gpu_histogram_1d_clear", [&](Gpu& gpu) { gpu.fill(record_of(gpu, histogram)); });
}

Status gpu_histogram_1d_accumulate(const GpuHistogram1D& histogram, const Ssbo& samples, int count, float min,
                                   float max, TopEdge top) {
    return call("gpu_histogram_1d_accumulate", [&](Gpu& gpu) {
        auto& state = gpu.state<Histogram1DState>(histogram);
        const BufferView record = record_of(gpu, histogram);
        require_histogram_range(min, max);
        require(count >= 0, "the count is ", count, "; it cannot be negative");
        if (count == 0) return;
        gpu.state<State>(samples);
        const std::size_t bytes = count * sizeof(float);
        require(bytes <= samples.bytes, "the count is ", count, ", but the buffer holds ",
                samples.bytes / sizeof(float), " floats");

        gpu.use(state.kernel);
        gpu.bind(0, record);
        set_axis(gpu, state, {.bins = state.bins, .low = min, .high = max, .closed = top == TopEdge::closed});
        const std::size_t piece_bytes =
            std::min(k_max_piece_bytes, gpu.limits().storage_block_bytes) / k_max_alignment * k_max_alignment;
        // A group should count enough samples to pay for clearing its counters and adding them up.
        const std::size_t group_samples = std::max(4 * k_buffer_threads * k_loads, 2 * std::min(state.bins, 4096));
        for (std::size_t done = 0; done < bytes; done += piece_bytes) {
            const BufferView piece = BufferView(samples).part(done, std::min(piece_bytes, bytes - done));
            const std::size_t piece_samples = piece.bytes / sizeof(float);
            gpu.bind(1, piece);
            gpu.bind(2, piece);
            gpu.uniform(1, static_cast<unsigned>(piece_samples));
            gpu.dispatch(std::min<std::int64_t>(k_buffer_groups_per_processor * gpu.limits().processors,
                                                ceil_div(piece_samples, group_samples)));
        }
        gpu.publish();
    });
}

Status gpu_histogram_1d_readback(const GpuHistogram1D& histogram, unsigned* out, HistogramOutliers* outliers) {
    return call("gpu_histogram_1d_readback", [&](Gpu& gpu) {
        const BufferView record = record_of(gpu, histogram);
        require(out != nullptr, "the pointer for the counts is null");
        std::vector<std::byte> bytes(record.bytes);
        gpu.download(record, bytes.data());
        const std::size_t bin_bytes = bytes.size() - sizeof(RecordTail);
        const auto tail = Readback{.bytes = bytes}.value<RecordTail>(bin_bytes);
        if (tail.overflowed != 0) {
            refuse(StatusCode::limit_exceeded, "a count has passed the limit of ", UINT32_MAX, " since the last clear");
        }
        std::memcpy(out, bytes.data(), bin_bytes);
        if (outliers != nullptr) *outliers = tail.outliers;
    });
}

HistogramView gpu_histogram_1d_view(const GpuHistogram1D& histogram, float min, float max) {
    return {.counts = histogram.bins, .bins = histogram.nbins, .min = min, .max = max};
}

void gpu_histogram_1d_destroy(GpuHistogram1D& histogram) {
    histogram = {};
}

} // namespace fn::gfx
