#include <gfx/headless/headless_context.h>
#include <gfx/vision/gpu_tracker.h>

#include <cstdio>
#include <vector>

using namespace fn::gfx;

// A grey 320x240 picture with a patterned 48x48 square at (left, top).
std::vector<std::byte> paint(int left, int top) {
    std::vector<std::byte> pixels(320 * 240, std::byte{40});
    for (int y = 0; y < 48; ++y)
        for (int x = 0; x < 48; ++x) pixels[(top + y) * 320 + left + x] = std::byte(100 + 3 * (x ^ y) / 2);
    return pixels;
}

int main() {
    const auto log = [](const Status& status) { std::fprintf(stderr, "%s\n", status.message.c_str()); };
    const HeadlessContext gpu = headless_create({.context = {.log = log}});
    if (!gpu) {
        log(gpu.status);
        return 1;
    }

    const GpuImage picture = gpu_image_create({.size = {320, 240}, .format = PixelFormat::r8});
    GpuTracker tracker = gpu_tracker_create({.max_tracks = 8, .rules = TrackerRules::identities});
    gpu_image_upload(picture, paint(40, 60));
    gpu_tracker_add(tracker, picture, {.x = 40, .y = 60, .w = 48, .h = 48});

    for (int frame = 1; frame <= 30; ++frame) {
        gpu_image_upload(picture, paint(40 + 5 * frame, 60 + 2 * frame));
        gpu_tracker_update(tracker, picture);
    }

    const Result<TrackerResult> result = gpu_tracker_read(tracker); // waits; a render loop would poll
    if (!result || result->tracks.empty()) return 1;
    const Box box = result->tracks[0].box;
    std::printf("The square is at 190, 120 and the box at %.0f, %.0f\n", box.x, box.y);
    return box_iou(box, {190, 120, 48, 48}) > 0.8F ? 0 : 1;
}
