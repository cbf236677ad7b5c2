// Boxes that go from module to module without leaving the GPU.
#include "gfx/gpu_histogram_image.h"
#include "gfx/vision/gpu_matcher.h"
#include "support/hostile_host.h"
#include "support/test_boxes.h"
#include "vision/tracking.h"

#include <numeric>

using namespace tracking;
using test::HostBoxes;

namespace {

/// How many pixels each box's histogram counted.
std::vector<unsigned> pixels_in(const BoxBuffer& boxes, const ImageView& image) {
    GpuImageHistogram histogram = gpu_image_histogram_create({.channels = {Channel::luma}, .max_boxes = boxes.count});
    REQUIRE_OK(gpu_image_histogram_update_boxes(histogram, image, boxes));
    const auto result = gpu_image_histogram_read(histogram);
    std::vector<unsigned> totals;
    for (const Histogram& one : result->histograms) totals.push_back(std::reduce(one.bins.begin(), one.bins.end(), 0u));
    return totals;
}

} // namespace

TEST_CASE("association from the GPU gives the tracks of the CPU's route, also late and across a change of size") {
    const TrackerDesc desc{
        .method = each_method(), .max_tracks = 4, .max_delay = 2, .max_missed = 2, .frames_in_flight = 0};
    const test::HostileHost host;
    GpuTracker by_cpu = make_tracker(desc), by_gpu = make_tracker(desc);
    test::Random random(8);
    const auto scene_at = [](int frame) {
        const float scale = frame < 5 ? 1 : 0.8f;
        Scene scene{.size = glm::vec2(192, 128) * scale};
        for (int i = 0; i < 5; ++i)
            scene.sprites.push_back(
                {scaled(moved({4, 8, 24, 26}, glm::vec2(33 * i + frame, 20 * i)), glm::vec2(scale)), 1u + i});
        return scene;
    };
    for (int frame = 0; frame < 12; ++frame) {
        CAPTURE(frame);
        for (GpuTracker* tracker : {&by_cpu, &by_gpu})
            REQUIRE_OK(gpu_tracker_update(*tracker, picture(scene_at(frame))));
        if (frame % 2 == 1) continue;
        const int keyframe = frame - frame % 4;
        std::vector<Detection> detections = {{{1, 1, 3, 20}}, {{500, 1, 20, 20}}};
        for (const auto& sprite : scene_at(keyframe).sprites)
            if (random.integer(0, 3) > 0) detections.push_back({sprite.box, 1, static_cast<int>(sprite.seed % 2)});
        std::vector<HostBoxes::Record> records;
        for (const Detection& detection : detections)
            records.insert(records.end(), {{.state = 0, .box = {90, 9, 30, 30}},
                                           {.box = detection.box, .class_id = detection.class_id}});
        records.push_back({.box = {140, 9, 30, 30}}); // Stale, past the count.
        const HostBoxes boxes(records, records.size() - 1);

        REQUIRE_OK(gpu_tracker_associate(by_cpu, keyframe, detections));
        const ContextStats before = test::stats();
        REQUIRE_OK(gpu_tracker_associate_boxes(by_gpu, keyframe, boxes.boxes));
        CHECK((test::stats().waits == before.waits && test::stats().allocations == before.allocations));
        CHECK(test::download<std::uint32_t>(gpu_tracker_buffer(by_gpu)) ==
              test::download<std::uint32_t>(gpu_tracker_buffer(by_cpu)));
    }
    CHECK(read(by_gpu).tracks.size() == 4);
    CHECK(read(by_gpu).unplaced > 12);
}

TEST_CASE("detections on the GPU that cannot be followed are counted, and harm no track") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc});
    const Box box{20, 30, 24, 28};
    const HostBoxes detections({{.box = {NAN, 30, 24, 28}},
                                {.box = {20, 30, INFINITY, 28}},
                                {.box = {20, 30, -24, -28}},
                                {.box = {0, 0, 2e5f, 9}},
                                {.box = box, .class_id = -1},
                                {.box = box, .class_id = 3}});
    CHECK_REFUSED(gpu_tracker_associate_boxes(tracker, 0, detections.boxes), invalid_argument, "no update yet");
    step(tracker, picture({.sprites = {{box}}}));
    for (const unsigned unplaced : {5, 10}) {
        REQUIRE_OK(gpu_tracker_associate_boxes(tracker, 0, detections.boxes));
        const TrackerResult result = read(tracker);
        REQUIRE(result.tracks.size() == 1);
        CHECK((result.tracks[0].box == box && result.tracks[0].class_id == 3 && result.tracks[0].id == 1));
        CHECK(result.unplaced == unplaced);
    }
    CHECK_REFUSED(gpu_tracker_associate_boxes(tracker, 0, {}), invalid_argument, "no buffer");
    CHECK_REFUSED(gpu_tracker_associate_boxes(tracker, 0, gpu_tracker_boxes(tracker)), invalid_argument,
                  "this tracker's own");
    CHECK_REFUSED(gpu_tracker_associate_boxes(tracker, 0, {detections.buffer, 1025}), limit_exceeded, "from 0 to 1024");
}

TEST_CASE("a matcher's peaks begin tracks, and histograms count only the boxes in use") {
    const Box first{20, 30, 24, 28}, second{120, 60, 24, 28};
    const GpuImage both = picture({.sprites = {{first}, {second}}}),
                   one = picture({.sprites = {{second}}, .background_contrast = 0});
    GpuMatcher matcher = gpu_matcher_create({.max_peaks = 3, .threshold = 0.99f, .frames_in_flight = 0});
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 3, .frames_in_flight = 0});
    REQUIRE_OK(gpu_matcher_set_template(matcher, {.image = both, .rect = Rect{20, 30, 24, 28}}));
    REQUIRE_OK(gpu_matcher_update(matcher, both));
    REQUIRE_OK(gpu_tracker_associate_boxes(tracker, *gpu_tracker_update(tracker, both), gpu_matcher_boxes(matcher)));
    const TrackerResult result = read(tracker);
    REQUIRE(result.tracks.size() == 2);
    CHECK(result.unplaced == 0);
    CHECK(pixels_in(gpu_matcher_boxes(matcher), both) == std::vector{672u, 672u, 0u});
    CHECK(pixels_in(gpu_tracker_boxes(tracker), both) == std::vector{672u, 672u, 0u});

    step(tracker, one); // The first object has gone, and its track is lost.
    CHECK(pixels_in(gpu_tracker_boxes(tracker), one) ==
          (result.tracks[0].box == first ? std::vector{0u, 672u, 0u} : std::vector{672u, 0u, 0u}));
    const HostBoxes stale({{.box = first}, {.state = 2, .box = first}, {.box = second}, {.box = second}}, 3);
    CHECK(pixels_in(stale.boxes, both) == std::vector{672u, 0u, 672u, 0u});

    CHECK(gpu_matcher_boxes(matcher).score_offset.has_value());
    CHECK_FALSE(
        gpu_matcher_boxes(gpu_matcher_create({.score = MatchScore::squared_difference})).score_offset.has_value());
    CHECK((gpu_matcher_boxes({}).count == 0 && gpu_tracker_boxes({}).count == 0));
}
