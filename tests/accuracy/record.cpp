// fngfx-record: writes down all that the rules for identities learn from the pixels of a clip, so that
// tune_identities.py can replay them with other constants and no GPU.
//
// For each frame, standard input has the number of detections as an int32, an Order for each, and the picture in RGB.
// Standard output has floats: the CameraMotion; each detection's colours; the number of sights; and for each of those
// the serial number of an earlier detection, the box to which dcf has followed it, and its score.
#include "gfx/headless/headless_context.h"
#include "gfx/vision/detail/tracker.h"
#include "gfx/vision/detail/tracker_identities.h"

#include <CLI/CLI.hpp>

#include <array>
#include <cstdio>
#include <iostream>

using namespace fn::gfx;

namespace {

constexpr std::size_t k_colours = 256;

struct Order {
    Box box;
    float frames; ///< For how long it is followed.
};

void check(const Status& status) {
    if (!status) throw std::runtime_error(status.message);
}

template <class T>
bool read_all(std::vector<T>& values) {
    return std::fread(values.data(), sizeof(T), values.size(), stdin) == values.size();
}

void append_colours(GpuTracker& tracker, std::size_t count, std::vector<float>& out) {
    const auto& rules = detail::peek<detail::TrackerState>(tracker)->tracker->rules();
    const detail::Buffer& looks = dynamic_cast<const detail::IdentityRules&>(rules).looks();
    std::vector<float> all(looks.bytes() / sizeof(float));
    check(detail::call("record", [&](detail::Gpu& gpu) { gpu.download(looks, all.data()); }));
    for (std::size_t i = 1; i <= count; ++i)
        std::copy_n(&all[all.size() - i * k_colours], k_colours, std::back_inserter(out));
}

void record(glm::ivec2 size) {
    const HeadlessContext headless = headless_create();
    check(headless.status);
    const GpuImage image = gpu_image_create({.size = size, .format = PixelFormat::rgb8});
    GpuTracker follower = gpu_tracker_create({.max_tracks = 512, .rules = TrackerRules::identities});
    GpuTracker describer =
        gpu_tracker_create({.method = TrackerMethod::ncc, .max_tracks = 1, .rules = TrackerRules::identities});
    for (const Status& status : {image.status, follower.status, describer.status}) check(status);

    std::vector<std::byte> pixels(std::size_t{3} * size.x * size.y);
    std::vector<std::pair<float, float>> followed; // By id: the serial number and the frames.
    float serial = 0;
    for (std::vector<std::int32_t> count(1); read_all(count);) {
        std::vector<Order> orders(count[0]);
        if (!read_all(orders) || !read_all(pixels)) throw std::runtime_error("the input ends within a frame");
        check(gpu_image_upload(image, pixels));
        check(gpu_tracker_update(follower, image).status);
        const Result<TrackerResult> result = gpu_tracker_read(follower);
        check(result.status);

        std::vector<Detection> detections;
        std::vector<TrackDesc> starts;
        for (const Order& order : orders) {
            detections.push_back({order.box, 1, 0});
            if (order.frames > 0) starts.push_back({order.box});
            if (order.frames > 0) followed.emplace_back(serial, order.frames);
            ++serial;
        }
        check(gpu_tracker_add(follower, image, starts).status);
        check(gpu_tracker_update(describer, image).status);
        check(gpu_tracker_associate(describer, result->frame, detections));

        const CameraMotion& camera = result->camera;
        std::vector<float> out{camera.shift.x, camera.shift.y,    camera.zoom,
                               camera.roll,    camera.confidence, static_cast<float>(camera.cut)};
        append_colours(describer, orders.size(), out);
        out.push_back(static_cast<float>(result->tracks.size()));
        for (const Track& track : result->tracks) {
            const Box& box = track.box;
            const auto [detection, frames] = followed.at(track.id - 1);
            out.insert(out.end(), {detection, box.x, box.y, box.w, box.h, track.score});
            if (static_cast<float>(track.age) >= frames) check(gpu_tracker_remove(follower, track.id));
        }
        std::fwrite(out.data(), sizeof(float), out.size(), stdout);
        std::fflush(stdout);
    }
}

} // namespace

int main(int argc, char** argv) try {
    std::array<int, 2> size{};
    CLI::App app("Records the camera's motion, and each detection's colours and course, for tune_identities.py.");
    app.add_option("--size", size, "The frames' width,height")->delimiter(',')->required();
    CLI11_PARSE(app, argc, argv);
    record({size[0], size[1]});
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
