// Detections: which tracks they refresh, begin and retire, also when they come late.
#include "vision/tracking.h"

#include <algorithm>
#include <functional>

using namespace tracking;
using Detections = std::vector<Detection>;

namespace {

const Box k_start{10, 50, 24, 28};

struct Schedule {
    int frames = 0, every = 5, delay = 0;
};

/// Plays `scene_at`, with its sprites as the detections of each keyframe, and gives each frame's tracks.
std::vector<TrackerResult> play(TrackerDesc desc, const Schedule& schedule, const std::function<Scene(int)>& scene_at) {
    desc.max_delay = schedule.delay;
    GpuTracker tracker = make_tracker(desc);
    std::vector<TrackerResult> results;
    for (int frame = 0; frame < schedule.frames; ++frame) {
        REQUIRE_OK(gpu_tracker_update(tracker, picture(scene_at(frame))));
        if (const int keyframe = frame - schedule.delay; keyframe >= 0 && keyframe % schedule.every == 0) {
            Detections detections;
            for (const auto& sprite : scene_at(keyframe).sprites) detections.push_back({sprite.box});
            REQUIRE_OK(gpu_tracker_associate(tracker, keyframe, detections));
        }
        results.push_back(read(tracker));
    }
    return results;
}

TrackerResult associate(GpuTracker& tracker, std::uint64_t frame, const Detections& detections) {
    REQUIRE_OK(gpu_tracker_associate(tracker, frame, detections));
    return read(tracker);
}

/// The detection of each box, or -1: the pairs of one class by falling overlap.
std::vector<int> match_greedily(const std::vector<TrackDesc>& tracks, const Detections& detections, float min_iou) {
    std::vector<std::tuple<float, int, int>> pairs;
    for (int t = 0; t < std::ssize(tracks); ++t) {
        for (int d = 0; d < std::ssize(detections); ++d) {
            const float iou = box_iou(tracks[t].box, detections[d].box);
            if (iou >= min_iou && tracks[t].class_id == detections[d].class_id) pairs.emplace_back(-iou, t, d);
        }
    }
    std::sort(pairs.begin(), pairs.end());
    std::vector<int> partners(tracks.size(), -1);
    for (const auto& [iou, t, d] : pairs) {
        if (partners[t] < 0 && std::count(partners.begin(), partners.end(), d) == 0) partners[t] = d;
    }
    return partners;
}

} // namespace

TEST_CASE("association: the best overlaps of a class are paired first, up to the most tracks") {
    test::Random random(11);
    const GpuImage image = picture({});
    for (const auto& counts : {std::pair(1, 3), {40, 33}, {65, 130}, {1024, 1024}}) {
        const int track_count = counts.first, detection_count = counts.second;
        INFO(track_count, " tracks, ", detection_count, " detections");
        const auto box = [&] {
            return Box{random.uniform(0, 150), random.uniform(0, 90), random.uniform(20, 40), random.uniform(20, 40)};
        };
        std::vector<TrackDesc> tracks(track_count);
        Detections detections(detection_count);
        for (TrackDesc& track : tracks) track = {.box = box(), .class_id = random.integer(0, 2)};
        for (Detection& detection : detections) detection = {.box = box(), .class_id = random.integer(0, 2)};
        GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = k_max_tracks});
        step(tracker, image);
        REQUIRE_OK(gpu_tracker_add(tracker, image, tracks));
        const TrackerResult result = associate(tracker, 0, detections);

        const std::vector<int> partners = match_greedily(tracks, detections, TrackerDesc().min_iou);
        int wrong = 0, refreshed = 0;
        for (int t = 0; t < track_count; ++t) {
            wrong += partners[t] >= 0 && result.tracks.at(t).box != detections[partners[t]].box ? 1 : 0;
            refreshed += result.tracks.at(t).missed == 0 ? 1 : 0;
        }
        CHECK(wrong == 0);
        CHECK(result.tracks.size() + result.unplaced == track_count + detection_count - refreshed);
    }
}

TEST_CASE("association: classes are kept apart, and a track with none waits for one") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_missed = 1});
    const GpuImage image = picture({.sprites = {{k_start}}});
    step(tracker, image);
    add(tracker, image, k_start);
    CHECK(associate(tracker, 0, {}).tracks.at(0).missed == 0);
    CHECK(associate(tracker, 0, {{k_start, 1, 4}}).tracks.at(0).class_id == 4);
    CHECK(ids(associate(tracker, 0, {{k_start, 1, 5}, {moved(k_start, {3, 0}), 1, 4}})) == std::vector<TrackId>{1, 2});
    CHECK(ids(associate(tracker, 0, {{k_start, 1, 5}})) == std::vector<TrackId>{2});
}

TEST_CASE("association: ids are never used twice, and detections with no track are counted") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 3, .max_missed = 1});
    const GpuImage image = picture({});
    const Box right = moved(k_start, {120, 0});
    step(tracker, image);
    CHECK_OK(gpu_tracker_associate(tracker, 0, Detections{{k_start}, {{5, 5, 2, 2}}, {{300, 0, 20, 20}}}));
    CHECK(add(tracker, image, right) == 2);
    const TrackerResult full = associate(tracker, 0, {{k_start, 1, 1}, {k_start, 1, 2}, {k_start, 1, 3}});
    CHECK(ids(full) == std::vector<TrackId>{2, 3, 4});
    CHECK(full.unplaced == 3);
    CHECK_OK(gpu_tracker_remove(tracker, 4));
    CHECK(add(tracker, image, right) == 5);
}

TEST_CASE("sparse detections keep one id, and no detector differs from no detection") {
    const TrackerMethod method = each_method();
    const auto box_at = [](int frame) { return moved(k_start, {4.5f * frame, 12 * std::sin(0.2f * frame)}); };
    const auto results = play({.method = method}, {.frames = 32, .every = 10},
                              [&](int frame) { return Scene{.sprites = {{box_at(frame)}}}; });
    for (int frame = 0; frame < 32; ++frame) {
        INFO("frame ", frame);
        REQUIRE(ids(results[frame]) == std::vector<TrackId>{1});
        CHECK(distance(results[frame].tracks[0].box, box_at(frame)) < 1.5);
        CHECK(results[frame].tracks[0].missed == 0);
    }

    GpuTracker tracker = make_tracker({.method = method});
    step(tracker, picture({}));
    associate(tracker, 0, {{k_start}});
    CHECK(associate(tracker, 0, {}).tracks.at(0).missed == 1);
}

TEST_CASE("a late detection is applied to its own frame and carried forward") {
    const auto box_at = [](int frame) { return moved(k_start, {6 * frame, 0}); };
    const auto results = play({.method = each_method()}, {.frames = 20, .every = 10, .delay = 5},
                              [&](int frame) { return Scene{.sprites = {{box_at(frame)}}}; });
    CHECK(results[4].tracks.empty());
    for (int frame = 5; frame < 20; ++frame) {
        INFO("frame ", frame);
        REQUIRE(ids(results[frame]) == std::vector<TrackId>{1});
        CHECK(distance(results[frame].tracks[0].box, box_at(frame)) < 1.5);
        CHECK(results[frame].tracks[0].age == frame);
    }
}

TEST_CASE("a track whose object has left expires, and the next object there gets a new id") {
    const auto results = play({.method = each_method(), .max_missed = 2}, {.frames = 13, .every = 3}, [](int frame) {
        Scene scene;
        if (frame < 4 || frame >= 11) scene.sprites = {{k_start, frame < 4 ? 1u : 2u}};
        return scene;
    });
    CHECK(results[8].tracks.at(0).missed == 1);
    CHECK(results[8].tracks.at(0).state == TrackState::lost);
    CHECK(results[9].tracks.empty());
    CHECK(ids(results[12]) == std::vector<TrackId>{2});
}

TEST_CASE("association: look-alikes that cross keep their ids") {
    const TrackerMethod method = each_method();
    const auto scene_at = [](int frame) {
        return Scene{.sprites = {{moved(k_start, {5 * frame, 0})}, {moved(k_start, {150 - 5 * frame, 3})}}};
    };
    for (const int delay : {0, 3}) {
        INFO("delay ", delay);
        const TrackerResult last =
            play({.method = method}, {.frames = 26, .every = 4, .delay = delay}, scene_at).back();
        REQUIRE(ids(last) == std::vector<TrackId>{1, 2});
        for (int i = 0; i < 2; ++i) CHECK(distance(last.tracks[i].box, scene_at(25).sprites[i].box) < 1.5);
    }
}

TEST_CASE("association: a clear sight of an object that turns back outweighs its detections' course") {
    const auto box_at = [](int frame) { return moved(k_start, {110 - 5 * std::abs(frame - 16), 0}); };
    const auto results =
        play({.method = each_method()}, {.frames = 24}, [&](int frame) { return Scene{.sprites = {{box_at(frame)}}}; });
    for (int frame = 0; frame < 24; ++frame) {
        INFO("frame ", frame);
        REQUIRE(ids(results[frame]) == std::vector<TrackId>{1});
        CHECK(distance(results[frame].tracks[0].box, box_at(frame)) < 1.5);
    }
}

TEST_CASE("association: a detected object that is hidden goes on along its course for a few frames, then is lost") {
    const auto box_at = [](int frame) { return moved(k_start, {4 * frame, 0}); };
    const auto results = play({.method = each_method()}, {.frames = 20, .every = 10}, [&](int frame) {
        Scene scene{.background_contrast = 0};
        if (frame <= 10) scene.sprites = {{box_at(frame)}};
        return scene;
    });
    CHECK(results[12].tracks.at(0).state == TrackState::tracked);
    CHECK(distance(results[12].tracks.at(0).box, box_at(12)) < 0.1);
    CHECK(results[18].tracks.at(0).state == TrackState::lost);
    CHECK(results[19].tracks.at(0).box == results[18].tracks.at(0).box);
}

TEST_CASE("association: a late detection from before a change of size is scaled") {
    const auto scale_at = [](int frame) { return glm::vec2(frame < 5 ? 1 : 2); };
    const auto box_at = [&](int frame) { return scaled(moved(k_start, {3 * frame, 0}), scale_at(frame)); };
    const auto results = play({.method = each_method()}, {.frames = 8, .every = 4, .delay = 3}, [&](int frame) {
        return Scene{glm::vec2(192, 128) * scale_at(frame), {{box_at(frame)}}};
    });
    REQUIRE(ids(results[7]) == std::vector<TrackId>{1});
    CHECK(box_iou(results[7].tracks[0].box, box_at(7)) > 0.88);
}

TEST_CASE("association: frames out of reach and bad detections are refused") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_delay = 2});
    CHECK_REFUSED(gpu_tracker_associate(tracker, 0, {}), invalid_argument, "no update yet");
    for (int frame = 0; frame < 5; ++frame) step(tracker, picture({}));
    CHECK_REFUSED(gpu_tracker_associate(tracker, 1, {}), limit_exceeded, "3 frames late; the limit is max_delay, 2");
    CHECK_REFUSED(gpu_tracker_associate(tracker, 5, {}), invalid_argument, "later than the last update, 4");
    CHECK_REFUSED(gpu_tracker_associate(tracker, 4, Detections(1025, {k_start})), limit_exceeded, "1024");
    CHECK_REFUSED(gpu_tracker_associate(tracker, 4, Detections{{k_start}, {{0, 0, NAN, 9}}}), invalid_argument,
                  "finite");
    CHECK_REFUSED(gpu_tracker_associate(tracker, 4, Detections{{k_start, 1, -1}}), invalid_argument, "class is -1");
    CHECK(associate(tracker, 3, {}).tracks.empty());
    CHECK_REFUSED(gpu_tracker_associate(tracker, 2, {}), invalid_argument, "before the last call's, 3");
}
