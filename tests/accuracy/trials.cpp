// fngfx-trials: plays clips from GPU memory to many tracks at once, each with constants of its own, for tune.py.
//
// Standard input has trials until it ends: a Trial, a Box for each track, and then each track's constants as floats.
// The answer to each is a Sight for every track in every frame after the first.
#include "gfx/headless/headless_context.h"
#include "gfx/learned/detail/siamese.h"
#include "gfx/onnx/onnx_tracker.h"
#include "gfx/vision/detail/tracker_dcf.h"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <fstream>
#include <iostream>

using namespace fn::gfx;

namespace {

constexpr unsigned k_constants_binding = 15; // As in trials.py. The tracker leaves it alone.
constexpr int k_frames_ahead = 32;           // Of the results, to keep the GPU busy.

struct Trial {
    std::int32_t clip, first, step, frames, tracks, constants;
};

struct Sight {
    Box box;
    float score; ///< 0 for a lost track.
};

using Clip = std::vector<GpuImage>;

void must(const Status& status) {
    if (!status) throw std::runtime_error(status.message);
}

template <class T>
std::vector<T> receive(std::size_t count) {
    std::vector<T> values(count);
    if (std::fread(values.data(), sizeof(T), count, stdin) != count) throw std::runtime_error("a trial is cut short");
    return values;
}

Clip load_clip(glm::ivec2 size, const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::vector<char> pixels(std::size_t{4} * size.x * size.y);
    Clip clip;
    while (file.read(pixels.data(), std::ssize(pixels))) {
        must(clip.emplace_back(gpu_image_create({.size = size})).status);
        must(gpu_image_upload(clip.back(), std::as_bytes(std::span(pixels))));
    }
    return clip;
}

/// A context compiles a kernel once, so every tracker that follows gets these.
void compile_with(const std::string& settings, bool siamese) {
    const detail::ShaderFile file{siamese ? "learned/siamese/settings.glsl" : "vision/dcf/settings.glsl", settings};
    must(detail::call("trials", [&](detail::Gpu& gpu) {
        gpu.compile_together(siamese ? detail::Siamese::kernels() : detail::Dcf::kernels(gpu.limits()), {&file, 1});
    }));
}

/// Ends the last trial's tracks. A tracker is kept for as long as it has the right room, as networks are slow to make.
void prepare(GpuTracker& tracker, TrackerDesc desc, int tracks, const GpuImage& first) {
    desc.max_tracks = tracks;
    if (gpu_tracker_boxes(tracker).count != tracks) tracker = gpu_tracker_create(desc);
    const Result<TrackerResult> last = gpu_tracker_read(tracker);
    for (const Track& track : last->tracks) must(gpu_tracker_remove(tracker, track.id));
    must(gpu_tracker_update(tracker, first).status); // Boxes are now measured in this clip's size.
    must(gpu_tracker_read(tracker).status);
}

void play(const Trial& trial, const Clip& clip, GpuTracker& tracker) {
    std::vector<TrackDesc> tracks;
    for (const Box& box : receive<Box>(trial.tracks)) tracks.push_back({.box = box});
    const std::vector<float> constants = receive<float>(static_cast<std::size_t>(trial.tracks) * trial.constants);
    const Ssbo buffer = ssbo_create(constants.size() * sizeof(float), constants.data());
    must(ssbo_bind(buffer, k_constants_binding));

    // An empty tracker fills its slots in order.
    must(gpu_tracker_add(tracker, clip.at(trial.first), tracks).status);
    std::vector<Sight> sights;
    for (int played = 1, seen = 1; seen < trial.frames;) {
        if (played < std::min(trial.frames, seen + k_frames_ahead))
            must(gpu_tracker_update(tracker, clip.at(trial.first + trial.step * played++)).status);
        const Result<TrackerResult> result = gpu_tracker_poll(tracker);
        if (result.status.code == StatusCode::not_ready) continue;
        must(result.status);
        for (const Track& track : result->tracks)
            sights.push_back({track.box, track.state == TrackState::lost ? 0 : track.score});
        ++seen;
    }
    std::fwrite(sights.data(), sizeof(Sight), sights.size(), stdout);
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv) try {
    std::string settings, model;
    std::vector<std::tuple<int, int, std::string>> files;
    CLI::App app("Plays clips to many tracks at once, each with constants of its own.");
    app.add_option("--settings", settings, "GLSL to use in place of settings.glsl")->required();
    app.add_option("--tracker-model", model, "A folder. With it the method is siamese, and so are the settings");
    app.add_option("--clip", files, "Width, height and a file of RGBA frames")->required();
    CLI11_PARSE(app, argc, argv);

    const HeadlessContext headless = headless_create();
    must(headless.status);
    compile_with(settings, !model.empty());
    TrackerDesc desc{.frames_in_flight = 2 * k_frames_ahead};
    const TrackerModel networks = model.empty() ? TrackerModel() : onnx_load_tracker(model);
    desc.method = model.empty() ? TrackerMethod::dcf : TrackerMethod::siamese;
    desc.model = &networks;
    std::vector<Clip> clips;
    clips.reserve(files.size());
    for (const auto& [width, height, path] : files) clips.push_back(load_clip({width, height}, path));
    GpuTracker tracker;
    for (Trial trial{}; std::fread(&trial, sizeof(Trial), 1, stdin) == 1;) {
        prepare(tracker, desc, trial.tracks, clips.at(trial.clip).at(trial.first));
        play(trial, clips[trial.clip], tracker);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
