// fngfx-follow: follows one box through raw RGB frames on standard input, and prints CSV. It needs no video library,
// so single_object.py can score the tracker on any machine that runs the engine.
#include "gfx/headless/headless_context.h"
#include "gfx/onnx/onnx_tracker.h"
#include "gfx/vision/gpu_tracker.h"

#include <CLI/CLI.hpp>

#include <array>
#include <cstdio>
#include <iostream>

using namespace fn::gfx;

namespace {

void check(const Status& status) {
    if (!status) throw std::runtime_error(status.message);
}

void follow(glm::ivec2 size, const Box& box, const TrackerDesc& desc) {
    const HeadlessContext headless = headless_create();
    check(headless.status);
    const GpuImage image = gpu_image_create({.size = size, .format = PixelFormat::rgb8});
    check(image.status);
    GpuTracker tracker = gpu_tracker_create(desc);
    check(tracker.status);

    std::cout << "x,y,w,h,score,lost\n";
    std::vector<std::byte> pixels(std::size_t{3} * size.x * size.y);
    for (bool first = true; std::fread(pixels.data(), pixels.size(), 1, stdin) == 1; first = false) {
        check(gpu_image_upload(image, pixels));
        check(first ? gpu_tracker_add(tracker, image, box).status : gpu_tracker_update(tracker, image).status);
        const Result<TrackerResult> result = gpu_tracker_read(tracker);
        check(result.status);
        const Track& track = result->tracks.at(0);
        for (const float value : {track.box.x, track.box.y, track.box.w, track.box.h, track.score})
            std::cout << value << ',';
        std::cout << (track.state == TrackState::lost) << '\n';
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::array<int, 2> size{};
    std::array<float, 4> box{};
    std::string method = "dcf", model;
    const std::map<std::string, TrackerMethod> methods{
        {"dcf", TrackerMethod::dcf}, {"ncc", TrackerMethod::ncc}, {"siamese", TrackerMethod::siamese}};
    CLI::App app("Follows one box through raw RGB frames on standard input.");
    app.add_option("--size", size, "The frames' width,height")->delimiter(',')->required();
    app.add_option("--box", box, "x,y,w,h on the first frame")->delimiter(',')->required();
    app.add_option("--method", method)->check(CLI::IsMember(methods));
    app.add_option("--tracker-model", model, "The folder for siamese");
    CLI11_PARSE(app, argc, argv);
    const TrackerModel networks = model.empty() ? TrackerModel() : onnx_load_tracker(model);
    follow({size[0], size[1]}, {box[0], box[1], box[2], box[3]},
           {.method = methods.at(method), .max_tracks = 1, .model = &networks});
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
