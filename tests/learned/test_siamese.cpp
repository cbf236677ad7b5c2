// The siamese method through the tracker's public calls, with a generated model.
#include "gfx/onnx/onnx_tracker.h"
#include "onnx/model_text.h"
#include "onnx/toy_detectors.h"
#include "onnx/toy_tracker.h"
#include "support/hostile_host.h"
#include "support/test_boxes.h"
#include "vision/tracking.h"

#include <algorithm>
#include <filesystem>

using namespace tracking;

namespace {

const TrackerModel& toy_model() {
    static const TrackerModel model = onnx_load_tracker(test::write_toy_tracker(test::TempDir().path));
    return model;
}

GpuTracker make_siamese(TrackerDesc desc) {
    desc.method = TrackerMethod::siamese;
    desc.model = &toy_model();
    return make_tracker(desc);
}

/// A grey scene with patterned boxes that are red and blue in turn. One with no width is left out.
GpuImage coloured(const std::vector<Box>& boxes) {
    Scene scene;
    for (const Box& box : boxes) scene.sprites.push_back({box, static_cast<std::uint32_t>(scene.sprites.size() + 1)});
    std::vector<std::uint8_t> pixels = scene.draw();
    for (int i = 0; i < scene.size.x * scene.size.y; ++i) {
        const auto pixel = pixels.begin() + std::ptrdiff_t{4} * i;
        std::fill_n(pixel, 3, pixel[1]);
        const glm::vec2 at = glm::vec2(glm::ivec2(i % scene.size.x, i / scene.size.x)) + 0.5f;
        for (std::size_t n = 0; n < boxes.size(); ++n) {
            if (box_iou(boxes[n], {at.x, at.y, 0.01f, 0.01f}) == 0) continue;
            std::fill_n(pixel, 3, pixel[1] / 2);
            pixel[n % 2 == 0 ? 0 : 2] = 255;
        }
    }
    return test::make_image(scene.size, PixelFormat::rgba8, pixels);
}

Box around(glm::vec2 centre, glm::vec2 sides) {
    return {centre.x - sides.x / 2, centre.y - sides.y / 2, sides.x, sides.y};
}

} // namespace

TEST_CASE("siamese: each track follows its own template through a fast change of shape, with no wait") {
    const test::HostileHost host;
    const auto boxes_at = [](int frame) {
        const float growth = std::pow(1.06f, static_cast<float>(std::min(frame, 10)));
        return std::vector{around({45 + frame, 60}, glm::vec2(20 * growth, 44 / growth)),
                           around({120, 50 + frame}, glm::vec2(22 * growth))};
    };
    GpuTracker tracker = make_siamese({.max_tracks = 3, .frames_in_flight = 0});
    const TrackId gone = add(tracker, coloured(boxes_at(0)), {5, 5, 9, 9}); // So that slots and items differ.
    for (const Box& box : boxes_at(0)) add(tracker, coloured(boxes_at(0)), box);
    REQUIRE_OK(gpu_tracker_remove(tracker, gone));
    for (int frame = 1; frame <= 16; ++frame) {
        const GpuImage image = coloured(boxes_at(frame));
        const ContextStats before = test::stats();
        REQUIRE_OK(gpu_tracker_update(tracker, image));
        const ContextStats after = test::stats();
        CHECK((after.waits == before.waits && after.allocations == before.allocations &&
               after.programs_built == before.programs_built));
    }
    const TrackerResult result = read(tracker);
    REQUIRE(result.tracks.size() == 2);
    for (int i = 0; i < 2; ++i) {
        CHECK(box_iou(result.tracks[i].box, boxes_at(16)[i]) > 0.8f);
        CHECK((result.tracks[i].state == TrackState::tracked && result.tracks[i].score > 0.5f));
    }
    const auto pictures = gpu_tracker_inspect(tracker, result.tracks[0].id);
    CHECK((pictures && pictures->appearance.texture != 0));
}

TEST_CASE("siamese: a track is lost where its object was, finds it again, and can be refreshed onto another") {
    const Box red{40, 40, 30, 36}, blue{120, 60, 28, 28};
    GpuTracker tracker = make_siamese({.max_tracks = 1, .follow_size = false});
    const TrackId id = add(tracker, coloured({red, blue}), red);
    Track track;
    for (int frame = 0; frame < 3; ++frame) track = step(tracker, coloured({red, blue})).tracks.at(0);
    const Box seen = track.box;
    CHECK(distance(seen, red) < 1);
    for (int frame = 0; frame < 5; ++frame) track = step(tracker, coloured({{}, blue})).tracks.at(0);
    CHECK((track.state == TrackState::lost && track.score < 0.3f && track.box == seen));

    const Box back = moved(red, {14, -9});
    for (int frame = 0; frame < 6; ++frame) track = step(tracker, coloured({back, blue})).tracks.at(0);
    CHECK(track.state == TrackState::tracked);
    CHECK(distance(track.box, back) < 2);
    CHECK((track.box.w == red.w && track.box.h == red.h));

    REQUIRE_OK(gpu_tracker_refresh(tracker, id, coloured({back, blue}), blue));
    for (int frame = 1; frame <= 3; ++frame)
        track = step(tracker, coloured({back, moved(blue, {0, 3 * frame})})).tracks.at(0);
    CHECK((track.id == id && track.score > 0.5f && distance(track.box, moved(blue, {0, 9})) < 2));
}

TEST_CASE("siamese: a late detection is carried forward as if it had come at once") {
    const auto box_at = [](int frame) { return moved({30, 40, 28, 32}, {4 * frame, frame}); };
    GpuTracker prompt = make_siamese({.max_tracks = 2}), late = make_siamese({.max_tracks = 2, .max_delay = 3});
    const test::HostBoxes found({{.box = box_at(1)}});
    for (int frame = 0; frame <= 4; ++frame) {
        for (GpuTracker* tracker : {&prompt, &late})
            REQUIRE_OK(gpu_tracker_update(*tracker, coloured({box_at(frame)})));
        if (frame == 1) REQUIRE_OK(gpu_tracker_associate_boxes(prompt, 1, found.boxes));
    }
    REQUIRE_OK(gpu_tracker_associate_boxes(late, 1, found.boxes));
    const Track track = read(late).tracks.at(0);
    CHECK(track.box == read(prompt).tracks.at(0).box);
    CHECK(box_iou(track.box, box_at(4)) > 0.85f);
}

TEST_CASE("siamese: tracks past one batch take turns, and each gives what it gives alone") {
    const test::OwnContext small({.baseline = true}); // Whose batches have 10 tracks.
    const std::vector<Box> first = {{40, 40, 30, 36}, {120, 60, 28, 28}},
                           next = {moved(first[0], {3, 2}), moved(first[1], {-2, 3})};
    const auto play = [&](int count) {
        GpuTracker tracker = make_siamese({.max_tracks = count});
        std::vector<TrackDesc> tracks(count);
        for (int i = 0; i < count; ++i) tracks[i].box = first[i % 2];
        REQUIRE_OK(gpu_tracker_add(tracker, coloured(first), tracks));
        return step(tracker, coloured(next)).tracks;
    };
    const std::vector<Track> two = play(2), many = play(13);
    REQUIRE(many.size() == 13);
    for (int i = 0; i < 13; ++i) CHECK(box_iou(many[i].box, two[i % 2].box) > 0.999f);
    CHECK(distance(two[1].box, next[1]) < 1);
}

TEST_CASE("siamese: a missing or wrong model is refused with its cause") {
    CHECK_REFUSED(gpu_tracker_create({.method = TrackerMethod::siamese}), invalid_argument, "siamese needs a model");
    const test::TempDir folder;
    const TrackerModel absent = onnx_load_tracker(folder / "absent");
    CHECK_FALSE(absent);
    CHECK_REFUSED(absent, io_error, "absent: it is not a folder that holds NanoTrack's backbone.onnx and head.onnx");
    CHECK_REFUSED(gpu_tracker_create({.method = TrackerMethod::siamese, .model = &absent}), io_error, "absent");

    const auto with_file = [&](const std::string& from, const char* name) {
        test::write_toy_tracker(folder.path);
        std::filesystem::rename(from, folder / name);
        return onnx_load_tracker(folder.path);
    };
    CHECK_REFUSED(with_file(folder / "head.onnx", "other.onnx"), io_error, "head.onnx");
    CHECK_REFUSED(with_file(test::write_toy_detector(folder.path, "FastestDet"), "head.onnx"), unsupported,
                  "the head takes [1, 3, 64, 96], not [1, 2, 8, 8] and [1, 2, 16, 16]");
    CHECK_REFUSED(with_file(test::write_toy_detector(folder.path, "YuNet"), "backbone.onnx"), unsupported,
                  "not one set of feature maps");
    const test::ModelText scores_only{.inputs = {{"z", {1, 2, 8, 8}}, {"x", {1, 2, 16, 16}}},
                                      .nodes = {{"Neg", {"x"}, "y"}}};
    test::write_file(folder / "scores.onnx", scores_only.bytes());
    CHECK_REFUSED(with_file(folder / "scores.onnx", "head.onnx"), unsupported, "the head gives [1, 2, 16, 16], not");
}

TEST_CASE("siamese: a track of NanoTrack v3 takes under 8 MiB" * test::needs_data()) {
    const TrackerModel model = onnx_load_tracker(test::data_path("models-more/nanotrack_v3"));
    const auto bytes_for = [&](int tracks) {
        const std::size_t before = test::stats().gpu_bytes;
        const GpuTracker tracker =
            make_tracker({.method = TrackerMethod::siamese, .max_tracks = tracks, .model = &model});
        return test::stats().gpu_bytes - before;
    };
    const std::size_t each = bytes_for(2) - bytes_for(1);
    MESSAGE(each, " bytes a track");
    CHECK(each < 8 << 20);
}
