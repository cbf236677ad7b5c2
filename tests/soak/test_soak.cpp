// A long run of the frame loop, with tracks coming and going and the picture's size changing. It has 500 frames for
// each unit of FNGFX_TEST_SCALE.
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/gpu_timer.h"
#include "gfx/vision/gpu_tracker.h"
#include "support/process_memory.h"
#include "support/test_picture.h"

#include <glad/gl.h>

#include <algorithm>

using namespace fn::gfx;

namespace {

constexpr int k_round = 50; ///< After this many frames the same objects are alive again.

struct Usage {
    std::int64_t heap = 0, resident = 0, card = 0;
    ContextStats stats;
};

/// NVIDIA's count of what all programs use on the card; 0 on other drivers.
std::int64_t card_bytes() {
    constexpr GLenum k_total_kib = 0x9048, k_available_kib = 0x9049; // GL_NVX_gpu_memory_info
    if (!std::string_view(reinterpret_cast<const char*>(glGetString(GL_VENDOR))).starts_with("NVIDIA")) return 0;
    GLint total = 0, available = 0;
    glGetIntegerv(k_total_kib, &total);
    glGetIntegerv(k_available_kib, &available);
    return std::int64_t{total - available} * 1024;
}

Usage usage() {
    glFinish();
    return {test::heap_bytes(), test::resident_bytes(), card_bytes(), test::stats()};
}

struct Host {
    std::vector<GpuImage> pictures;
    GpuTracker trackers[3] = {
        gpu_tracker_create({.method = TrackerMethod::ncc, .max_tracks = 8, .max_delay = 2}),
        gpu_tracker_create({.max_tracks = 4, .max_delay = 2, .max_missed = 1}),
        gpu_tracker_create({.max_tracks = 4, .max_delay = 2, .rules = TrackerRules::identities, .remember = 10})};
    GpuImageHistogram histogram = gpu_image_histogram_create();
    GpuHistogramStats stats = gpu_histogram_stats_create(gpu_image_histogram_view(histogram));
    GpuTimer timer = gpu_timer_create();
    TrackId drawn[3] = {};
    std::uint64_t results = 0, last_id = 0;
    test::Random random{1};

    Host() {
        for (const glm::ivec2 size : {glm::ivec2(96, 64), {131, 77}}) {
            pictures.push_back(test::TestPicture::noise(size, PixelFormat::rgba8, random).upload());
        }
    }

    Box any_box() {
        return {random.uniform(0, 60), random.uniform(0, 30), random.uniform(8, 30), random.uniform(8, 30)};
    }

    void track(GpuTracker& tracker, TrackId& id, const ImageView& picture, int step) {
        const auto frame = gpu_tracker_update(tracker, picture);
        REQUIRE_OK(frame);
        if (step == 3) id = *gpu_tracker_add(tracker, picture, any_box());
        if (step == 8) REQUIRE_OK(gpu_tracker_remove(tracker, id));
        if (step == 22) REQUIRE_OK(gpu_tracker_associate(tracker, *frame - 2, std::array{Detection{any_box()}}));
        if (step >= 28 && step < 31) REQUIRE_OK(gpu_tracker_associate(tracker, *frame, {}));
        while (const auto result = gpu_tracker_poll(tracker)) {
            ++results;
            if (!result->tracks.empty()) last_id = result->tracks.back().id;
        }
    }

    void run(int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            const int step = frame % k_round;
            const ImageView picture = pictures[2 * step / k_round];
            REQUIRE_OK(gpu_timer_begin(timer));
            REQUIRE_OK(gpu_image_histogram_update(histogram, picture));
            REQUIRE_OK(gpu_histogram_stats_update(stats, gpu_image_histogram_view(histogram)));
            for (int i = 0; i < 3; ++i) track(trackers[i], drawn[i], picture, step);
            REQUIRE_OK(gpu_timer_mark(timer, "frame"));
            REQUIRE_OK(gpu_timer_end(timer));
            if (step % 10 == 0) gpu_image_histogram_poll(histogram); // Most results are dropped.
            gpu_timer_poll(timer);
            if (step % 3 == 0) glFinish(); // As a swap would hold the host back.
        }
    }
};

} // namespace

TEST_CASE("memory and object counts stay flat over a long run, and nothing waits") {
    constexpr int k_parts = 5;
    const int frames = 500 * test::scale();
    Host host;
    host.run(2 * k_round);
    std::vector<Usage> usages{usage()};
    for (int part = 0; part < k_parts; ++part) {
        host.run(frames / k_parts);
        usages.push_back(usage());
    }
    // A leak shows in every part. A driver's one-off growth, or another program's use of the card, does not.
    const auto usual_growth = [&](std::int64_t Usage::*bytes) {
        std::vector<std::int64_t> steps(k_parts);
        for (int part = 0; part < k_parts; ++part) steps[part] = usages[part + 1].*bytes - usages[part].*bytes;
        std::sort(steps.begin(), steps.end());
        return steps[k_parts / 2];
    };

    const Usage &before = usages.front(), &after = usages.back();
    MESSAGE(frames, " frames, ", host.last_id, " tracks; growth in bytes: heap ", after.heap - before.heap,
            ", resident ", after.resident - before.resident, ", card ", after.card - before.card);
    CHECK(host.results >= 3u * frames);
    CHECK(host.last_id >= 2u * frames / k_round);
    CHECK(after.stats.gpu_bytes == before.stats.gpu_bytes);
    CHECK(after.stats.gl_objects == before.stats.gl_objects);
    CHECK(after.stats.programs_built == before.stats.programs_built);
    CHECK(after.stats.waits == before.stats.waits);
    CHECK(usual_growth(&Usage::heap) < 32 << 10);
    WARN(usual_growth(&Usage::card) < 1 << 20);
#ifndef __SANITIZE_ADDRESS__ // It holds freed memory back, and finds leaks itself.
    CHECK(usual_growth(&Usage::resident) < 1 << 20);
#endif
}
