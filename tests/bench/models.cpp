// Whole networks, through the public calls. peers/models.py has the same rows.
#include "bench.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_loading.h"
#include "gfx/headless/headless_context.h"
#include "gfx/onnx/onnx.h"
#include "timed_model.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>

using namespace fn::gfx;
using detail::text;

namespace {

struct ModelRow {
    const char* name;
    const char* folder;
    bool has_outliers = false;
};

constexpr std::array<ModelRow, 4> k_rows{{{"YuNet", "models/yunet_n_dynamic"},
                                          {"UltraFace", "models/ultraface_slim_320"},
                                          {"FastestDet", "models/fastestdet"},
                                          {"YOLOX-nano", "models/yolox_nano", true}}};

const bench::Group models("models", [] {
    for (const ModelRow& row : k_rows)
        for (const Precision precision : {Precision::fp32, Precision::fp16})
            bench::TimedModel(row.name, reference::data_path(row.folder), precision, row.has_outliers).time();
});

void time_steps() {
    for (const ModelRow& row : k_rows) {
        bench::TimedModel model(row.name, reference::data_path(row.folder));
        model.time(); // This also leaves the GPU at its full clock.
        const auto times = network_profile(model.network, model.inputs);
        bench::check(times.status);
        const std::vector<NetworkStep>& steps = network_info(model.network).steps;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const TensorShape shape = steps[i].feature_maps.value_or(TensorShape{0, 0, 0, 0});
            bench::report({.row = text(row.name, " step ", i),
                           .note = text("level ", steps[i].level, "; ", shape.c, "x", shape.h, "x", shape.w, "; ",
                                        steps[i].kernel)},
                          times.value[i]);
        }
    }
}

// From the file to the first outputs. model_start.sh gives it empty caches, then warm ones.
void time_start() {
    const char* cache = std::getenv("FNGFX_BENCH_CACHE");
    const HeadlessContext headless = headless_create({.context = {.program_cache_dir = cache ? cache : ""}});
    bench::check(headless.status);
    const auto began = std::chrono::steady_clock::now();
    const std::string path = reference::data_path("models/yunet_n_dynamic/model.onnx");
    Network network = network_create(onnx_load(path, {.inputs = {{.shape = {1, 3, 256, 320}}}}));
    bench::check(network.status);
    bench::check(network_read(network).status);
    const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - began;
    const ContextStats stats = context_stats(headless.context);
    bench::report({.row = "YuNet start",
                   .note = text(stats.programs_built, " programs, ", stats.programs_cached, " from our cache")},
                  taken.count());
}

// The time in the library of each frame of a host at 60 Hz, which counts a histogram in each and begins to load after a
// second. It is cold only with the driver's own cache off. FNGFX_BENCH_MODEL names another file.
void time_loading() {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds k_frame{16667};
    const HeadlessContext headless = headless_create({.compile_context = true});
    bench::check(headless.status);
    const char* chosen = std::getenv("FNGFX_BENCH_MODEL");
    const Graph graph = onnx_load(chosen ? chosen : reference::data_path("models-more/yolov5n/model.onnx"));
    const GpuImage picture = gpu_image_create({.size = {640, 360}});
    GpuImageHistogram histogram = gpu_image_histogram_create();
    GpuLoading loading = gpu_loading_create();
    Network network;
    std::vector<double> frames;
    Status status{StatusCode::not_ready};
    for (int frame = -60; status.code == StatusCode::not_ready; ++frame) {
        const Clock::time_point began = Clock::now();
        gpu_image_histogram_poll(histogram);
        bench::check(gpu_image_histogram_update(histogram, picture));
        if (frame >= 0) {
            status = gpu_loading_advance(loading, [&] { return (network = network_create(graph)).status; });
            frames.push_back(std::chrono::duration<double, std::micro>(Clock::now() - began).count());
        }
        std::this_thread::sleep_until(began + k_frame);
    }
    bench::check(status);
    const auto longest = std::ranges::max_element(frames) - frames.begin();
    const auto late = std::ranges::count_if(frames, [](double microseconds) { return microseconds > 8000; });
    const std::string note = text("number ", longest, " of ", frames.size(), "; ", late, " took over 8 ms");
    std::ranges::sort(frames);
    bench::report({.row = "loading, the median frame"}, frames[frames.size() / 2]);
    bench::report({.row = "loading, the longest frame", .note = note}, frames.back());
}

// Each on a thread of its own, so that the benchmark's context stays current.
const bench::Group model_start(
    "model_start", [] { std::async(std::launch::async, time_start).get(); }, false);
const bench::Group model_loading(
    "model_loading", [] { std::async(std::launch::async, time_loading).get(); }, false);
const bench::Group model_steps("model_steps", time_steps, false);

} // namespace
