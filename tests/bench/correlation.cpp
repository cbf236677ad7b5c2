// Correlation of signals, and template matching. Our times include the search for the best place; the peers' do not.
#include "reference/correlation.h"
#include "bench.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_matcher.h"

#include <cmath>

namespace {

using namespace fn::gfx;
using namespace fn::gfx::detail;

/// A row's note: the GPU memory that has been taken since this was made.
struct MemoryMark {
    std::size_t before = 0;

    MemoryMark() {
        float word = 0; // The first blocking read allocates the context's staging buffer.
        bench::check(buffer_readback(ssbo_create(sizeof(word)), &word));
        before = bench::stats().gpu_bytes;
    }
    [[nodiscard]] std::string note() const { return text(ceil_div(bench::stats().gpu_bytes - before, 1024), " KiB"); }
};

struct Signals {
    CorrelatorDesc desc;
    std::vector<float> samples = reference::Random(1).floats(std::size_t{1} * desc.signal_length * desc.signals);
    std::vector<float> pattern{samples.begin() + 1000, samples.begin() + 1000 + desc.template_length};
    Ssbo sample_buffer = ssbo_create(samples.size() * sizeof(float), samples.data());
    Ssbo pattern_buffer = ssbo_create(pattern.size() * sizeof(float), pattern.data());

    [[nodiscard]] int offsets() const { return desc.signal_length - desc.template_length + 1; }
    [[nodiscard]] std::string row() const {
        return text("correlation ", desc.signal_length, " x ", desc.template_length,
                    desc.signals > 1 ? text(", ", desc.signals, " signals") : "",
                    desc.mean == SignalMean::whole ? ", whole mean" : "");
    }
    /// Some scores of the last signal.
    void check(const std::vector<float>& scores) const {
        const auto signal = std::span(samples).last(desc.signal_length);
        for (int i = 0; i < offsets(); i += 1 + offsets() / 50) {
            const double expected = reference::correlate(signal, pattern, i, desc.mean == SignalMean::whole);
            bench::check(std::abs(scores[scores.size() - offsets() + i] - expected) < 1e-5, row() + ": wrong score");
        }
    }
};

void time_correlation(int length, int taps, int count = 1, SignalMean mean = SignalMean::window) {
    const Signals signals{{length, taps, count, mean, 0}};
    const MemoryMark memory;
    GpuCorrelator correlator = gpu_correlator_create(signals.desc);
    const auto run = [&] {
        bench::check(gpu_correlator_update(correlator, signals.sample_buffer, signals.pattern_buffer));
    };
    run();
    signals.check(gpu_correlator_read_scores(correlator).value);
    bench::check(gpu_correlator_read(correlator)->peaks.at(0).offset == 1000, signals.row() + ": wrong peak");
    bench::time({.row = signals.row(), .flops = 2.0 * signals.offsets() * taps * count, .note = memory.note()}, run);
}

void time_naive_correlation(Gpu& gpu) {
    const Signals signals{{2559, 512}};
    const Kernel kernel = gpu.kernel("naive_correlation.comp", {}, bench_shader_files());
    std::vector<float> scores(signals.offsets());
    const Buffer score_buffer = gpu.buffer(scores.size() * sizeof(float));
    const auto run = [&] {
        gpu.use(kernel);
        gpu.bind(0, signals.sample_buffer);
        gpu.bind(1, signals.pattern_buffer);
        gpu.bind(2, score_buffer);
        gpu.uniform(0, glm::ivec2(signals.desc.signal_length, signals.desc.template_length));
        gpu.dispatch(ceil_div(signals.offsets(), 256));
        gpu.barrier();
    };
    run();
    gpu.download(score_buffer, scores.data());
    signals.check(scores);
    bench::time({.row = signals.row(), .who = "naive"}, run);
}

/// Grey noise, as NPP gets.
struct Scene {
    std::string name;
    glm::ivec2 size;
    std::vector<std::uint8_t> bytes = reference::Random(2).bytes(std::size_t{1} * size.x * size.y);
    GpuImage image = upload(bytes);

    [[nodiscard]] GpuImage upload(const std::vector<std::uint8_t>& pixels) const {
        GpuImage texture = gpu_image_create({.size = size, .format = PixelFormat::r8});
        bench::check(gpu_image_upload(texture, std::as_bytes(std::span(pixels))));
        return texture;
    }
    [[nodiscard]] reference::Planes window(glm::ivec2 corner, int side) const {
        reference::Planes planes{side, side, 1, {}};
        for (int i = 0; i < side * side; ++i) {
            planes.values.push_back(bytes[(corner.y + i / side) * size.x + corner.x + i % side] / 255.0);
        }
        return planes;
    }
};

void time_match(const Scene& scene, int side, const std::string& kind = "", MatcherDesc desc = {}, bool disc = false) {
    constexpr glm::ivec2 k_place(700, 400);
    const std::string row = text("match ", scene.name, ", ", side, " px", kind);
    std::vector<bool> counts;
    std::vector<std::uint8_t> mask_bytes(scene.bytes.size());
    for (int i = 0; disc && i < side * side; ++i) {
        counts.push_back(std::hypot(2 * (i % side) + 1 - side, 2 * (i / side) + 1 - side) < side);
        mask_bytes[(k_place.y + i / side) * scene.size.x + k_place.x + i % side] = counts.back();
    }
    const GpuImage mask = disc ? scene.upload(mask_bytes) : GpuImage();

    const MemoryMark memory;
    desc.frames_in_flight = 0;
    GpuMatcher matcher = gpu_matcher_create(desc);
    bench::check(gpu_matcher_set_template(matcher, {scene.image, Rect{k_place.x, k_place.y, side, side}, mask}));
    const auto run = [&] { bench::check(gpu_matcher_update(matcher, scene.image)); };
    run();
    const Box best = gpu_matcher_read(matcher)->peaks.at(0).box;
    bench::check(glm::ivec2(best.x, best.y) == k_place, row + ": wrong peak");
    const ScoreMap map = gpu_matcher_read_scores(matcher).value;
    for (int i = 0; i <= 8; ++i) {
        const glm::ivec2 at = (map.size - 1) * i / 8;
        const auto both = reference::match(scene.window(at, side), scene.window(k_place, side), counts, 0, 0);
        const double expected = desc.score == MatchScore::correlation ? both.correlation : both.squared_difference;
        bench::check(std::abs(map.scores[at.y * map.size.x + at.x] - expected) < 1e-5 * std::max(expected, 1.0),
                     row + ": wrong score");
    }
    bench::time({.row = row, .note = memory.note()}, run);
}

/// The template is a part of the scene, which is opaque; the search does not know either.
void time_search(const Scene& scene, glm::ivec2 size, const std::string& kind, MatcherDesc desc, TemplateAlpha alpha) {
    const std::string row = text("match ", scene.name, ", ", size, " px, ", kind);
    const MemoryMark memory;
    desc.frames_in_flight = 0;
    GpuMatcher matcher = gpu_matcher_create(desc);
    bench::check(gpu_matcher_set_template(matcher, {scene.image, Rect{700, 400, size.x, size.y}, {}, alpha}));
    const auto run = [&] { bench::check(gpu_matcher_update(matcher, scene.image)); };
    run();
    const MatchPeak best = gpu_matcher_read(matcher)->peaks.at(0);
    bench::check(glm::ivec4(best.box.x, best.box.y, best.box.w, best.box.h) == glm::ivec4(700, 400, size) &&
                     best.score == 1,
                 row + ": wrong peak");
    bench::time({.row = row, .note = memory.note()}, run);
}

const bench::Group match_search_group("match_search", [] {
    const Scene scene{"1080p", {1920, 1080}};
    for (const glm::ivec2 size : {glm::ivec2(24, 24), {96, 32}, {400, 300}}) {
        time_search(scene, size, "scales 0.5 to 2", {.min_scale = 0.5f, .max_scale = 2}, TemplateAlpha::ignored);
        time_search(scene, size, "alpha", {}, TemplateAlpha::straight);
    }
});

const bench::Group correlation_group("correlation", [] {
    time_correlation(2559, 512);
    bench::with_gpu([](Gpu& gpu) { time_naive_correlation(gpu); });
    const Scene scene{"1080p", {1920, 1080}};
    for (const int side : {16, 32, 128}) time_match(scene, side);
});

/// Ten times the signal, the picture and the template's area; then ten times again.
const bench::Group correlation_growth("correlation_growth", [] {
    for (const int length : {25'590, 255'900, 2'559'000}) time_correlation(length, 512);
    time_correlation(255'900, 5120);
    const Scene scene{"1080p", {1920, 1080}}, large{"ten times 1080p", {6072, 3415}};
    for (const int side : {51, 101, 405}) time_match(scene, side);
    for (const int side : {16, 32, 128}) time_match(large, side);
});

void time_correlation_kinds() {
    time_correlation(2559, 512, 1, SignalMean::whole);
    time_correlation(2559, 512, 1000);
    const Scene scene{"1080p", {1920, 1080}};
    for (const int side : {32, 128}) {
        time_match(scene, side, ", colour", {.colour = true});
        time_match(scene, side, ", squared difference", {.score = MatchScore::squared_difference});
        time_match(scene, side, ", round mask", {}, true);
    }
    time_match(scene, 32, ", 16 peaks", {.max_peaks = 16});
    time_match({"4K", {3840, 2160}}, 512);
}

const bench::Group correlation_kinds("correlation_kinds", time_correlation_kinds, false);

} // namespace
