// Whole tracker updates at 1080p, polled, on two pictures in turn between which every box moves.
#include "footage.h"
#include "gfx/onnx/onnx_tracker.h"

#include <glm/geometric.hpp>

namespace {

using namespace bench;
using namespace fn::gfx;
using namespace fn::gfx::detail;

const char* name_of(TrackerMethod method) {
    return method == TrackerMethod::ncc ? "ncc" : method == TrackerMethod::dcf ? "dcf" : "siamese";
}

void time_updates(const std::string& row, const Footage& footage, TrackerDesc desc, int count) {
    desc.max_tracks = std::max(count, desc.max_tracks);
    Player player(footage, desc, count);
    bench::time({.row = text(name_of(desc.method), " ", row)}, [&] { player.update(); });
    player.check();
}

void time_keyframes(const Footage& footage, TrackerMethod method, int delay) {
    Player player(footage, {.method = method, .max_delay = delay}, 64);
    bench::time({.row = text(name_of(method), " 64 detections, ", delay, " frames late")},
                [&] { player.associate(delay); });
    player.check();
}

void time_gpu_keyframes(const Footage& footage, TrackerMethod method) {
    Player player(footage, {.method = method}, 64);
    const GpuDetections found = player.detections();
    bench::time({.row = text(name_of(method), " 64 detections on the GPU")}, [&] { player.associate(found.view); });
    player.check();
}

Buffer grey_buffer(Gpu& gpu, const std::vector<std::uint8_t>& rgba) {
    std::vector<float> grey(rgba.size() / 4);
    for (std::size_t i = 0; i < grey.size(); ++i)
        grey[i] = glm::dot(glm::vec3(rgba[4 * i], rgba[4 * i + 1], rgba[4 * i + 2]), {0.299f, 0.587f, 0.114f}) / 255;
    return gpu.buffer(grey.size() * sizeof(float), grey.data());
}

void time_naive(Gpu& gpu, const Footage& footage) {
    const std::size_t count = footage.boxes[0].size();
    const Buffer first = grey_buffer(gpu, footage.pixels[0]), second = grey_buffer(gpu, footage.pixels[1]);
    const Buffer boxes = gpu.buffer(count * sizeof(Box), footage.boxes[0].data());
    const Buffer templates = gpu.buffer(count * 24 * 24 * sizeof(float)),
                 shifts = gpu.buffer(count * sizeof(glm::ivec2));
    const auto run = [&](Kernel kernel, const Buffer& grey) {
        gpu.use(kernel);
        gpu.bind(0, grey);
        gpu.bind(1, boxes);
        gpu.bind(2, templates);
        gpu.bind(3, shifts);
        gpu.uniform(0, k_size);
        gpu.dispatch(std::ssize(footage.boxes[0]));
        gpu.barrier();
    };
    const Kernel search = gpu.kernel("naive_ncc.comp", {{"CUT", false}}, bench_shader_files());
    run(gpu.kernel("naive_ncc.comp", {{"CUT", true}}, bench_shader_files()), first);
    run(search, second);
    std::vector<glm::ivec2> found(count);
    gpu.download(shifts, found.data());
    for (const glm::vec2 shift : found) bench::check(glm::distance(shift, k_move) < 2.5f, "the naive tracker is wrong");

    const double us = bench::time({.row = "ncc 64 boxes", .who = "naive ncc"}, [&] { run(search, second); });
    for (const char* row : {"dcf 64 boxes", "dcf 256 boxes"})
        bench::report({.row = row, .who = "naive ncc", .note = "64 boxes"}, us);
}

const bench::Group tracker_group("tracker", [] {
    const Footage usual({8, 8}, {80, 80}), crowd({22, 12}, {80, 80}), small({8, 8}, {24, 24}),
        half({1, 1}, {960, 1080});
    bench::with_gpu([&](Gpu& gpu) { time_naive(gpu, usual); });
    time_updates("no boxes", usual, {.method = TrackerMethod::ncc}, 0);
    for (const TrackerMethod method : {TrackerMethod::ncc, TrackerMethod::dcf}) {
        time_updates("1 box", usual, {.method = method}, 1);
        for (const int count : {25, 60, 64}) time_updates(text(count, " boxes"), usual, {.method = method}, count);
        time_updates("64 boxes, not polled", usual, {.method = method, .frames_in_flight = 0}, 64);
        time_updates("256 boxes", crowd, {.method = method}, 256);
        time_updates("64 boxes of 24 px", small, {.method = method}, 64);
        time_updates("1 box of half the frame", half, {.method = method}, 1);
        for (const int delay : {0, 3}) time_keyframes(usual, method, delay);
        time_gpu_keyframes(usual, method);
    }
});

// One keyframe first makes the boxes detected ones, which have estimates and looks.
const bench::Group identities_group("identities", [] {
    const Footage usual({8, 8}, {80, 80});
    time_updates("the camera alone", usual, {.method = TrackerMethod::ncc, .rules = TrackerRules::identities}, 0);
    Player player(usual, {.rules = TrackerRules::identities}, 64);
    player.associate(0);
    bench::time({.row = "dcf 64 boxes, with the camera"}, [&] { player.update(); });
    const GpuDetections found = player.detections();
    bench::time({.row = "dcf 64 detections on the GPU, identities"}, [&] { player.associate(found.view); });
    player.check();
});

const bench::Group siamese_group("siamese", [] {
    const Footage usual({8, 8}, {80, 80});
    const TrackerModel model = onnx_load_tracker(reference::data_path("models-more/nanotrack_v3"));
    for (const auto& [count, room] : {std::pair(1, 1), {16, 16}, {1, 64}, {64, 64}}) {
        const std::string row = text(count, count == 1 ? " box" : " boxes", room > count ? ", room for 64" : "");
        time_updates(row, usual, {.method = TrackerMethod::siamese, .max_tracks = room, .model = &model}, count);
    }
});

} // namespace
