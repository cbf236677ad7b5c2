// What the tracker's calls promise, whichever the method.
#include "support/test_picture.h"
#include "vision/tracking.h"

#include <algorithm>

using namespace tracking;

namespace {

const Box k_box{70, 40, 36, 44};

bool is_finite(const Track& track) {
    return std::isfinite(track.box.x + track.box.y + track.box.w + track.box.h + track.shift.x + track.shift.y) &&
           track.score >= 0 && track.score <= 1;
}

/// The scene in another format. Floats get the same values as linear light.
test::TestPicture convert(const Scene& scene, PixelFormat format) {
    test::TestPicture converted(scene.size, format);
    const std::vector<std::uint8_t> bytes = scene.draw();
    const float top = converted.levels() > 0 ? converted.levels() : 40;
    for (std::size_t i = 0; i < 3 * converted.pixels.size(); ++i)
        converted.pixels[i / 3][i % 3] = bytes[i / 3 * 4 + i % 3] * top / 255;
    return converted;
}

} // namespace

TEST_CASE("tracker: the short example follows its box") {
    Scene scene{.size = {320, 200}, .sprites = {{{120, 80, 64, 64}}}};
    GpuImage frame = picture(scene);
    std::vector<Track> drawn;
    const auto draw = [&](const std::vector<Track>& tracks) { drawn = tracks; };

    auto tracker = gpu_tracker_create({.max_tracks = 64});
    gpu_tracker_add(tracker, frame, {.x = 120, .y = 80, .w = 64, .h = 64});
    scene.sprites[0].box = {124, 77, 64, 64};
    frame = picture(scene);
    gpu_tracker_update(tracker, frame);
    test::download<Track>(gpu_tracker_buffer(tracker)); // Waits, as a frame's other work would.
    if (auto result = gpu_tracker_poll(tracker)) draw(result->tracks);

    REQUIRE(drawn.size() == 1);
    CHECK(distance(drawn[0].box, scene.sprites[0].box) < 1);
}

TEST_CASE("tracker: a box follows its object, and stays on a still picture") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    Scene scene{.sprites = {{k_box}}};
    const GpuImage still = picture(scene);
    const TrackId id = add(tracker, still, k_box);
    for (int frame = 0; frame < 10; ++frame) CHECK(distance(step(tracker, still).tracks.at(0).box, k_box) < 0.05);

    for (int frame = 10; frame < 20; ++frame) {
        scene.sprites[0].box = moved(scene.sprites[0].box, {3.3f, -1.7f});
        const TrackerResult result = step(tracker, picture(scene));
        const Track& track = result.tracks.at(0);
        CHECK(result.frame == frame);
        CHECK(distance(track.box, scene.sprites[0].box) < 1.5);
        CHECK(track.id == id);
        CHECK(track.age == frame + 1);
        CHECK(track.state == TrackState::tracked);
        CHECK(track.class_id == k_no_class);
    }
}

TEST_CASE("tracker: a template from an old picture starts from where the object is now") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    const Box now = moved(k_box, {60, 20});
    REQUIRE_OK(gpu_tracker_add(tracker, picture({.sprites = {{k_box}}}), std::vector<TrackDesc>{{k_box, now, 7}}));
    CHECK(read(tracker).tracks.at(0).box == now);
    const Track track = step(tracker, picture({.sprites = {{moved(now, {2, 1})}}})).tracks.at(0);
    CHECK(distance(track.box, moved(now, {2, 1})) < 1);
    CHECK(track.class_id == 7);
}

TEST_CASE("tracker: the pan is the median shift of the confident tracks") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    Scene scene{.size = {384, 200}};
    for (std::uint32_t i = 0; i < 8; ++i)
        scene.sprites.push_back({moved({30, 30, 36, 36}, 90 * glm::ivec2(i % 4, i / 4)), i + 1});
    CHECK(step(tracker, picture(scene)).pan == glm::vec2(0));
    for (const auto& sprite : scene.sprites) add(tracker, picture(scene), sprite.box);

    // Three go with the camera, one goes its own way, and four vanish.
    scene.sprites.resize(4);
    scene.background_contrast = 0;
    for (auto& sprite : scene.sprites)
        sprite.box = moved(sprite.box, sprite.seed == 2 ? glm::vec2(-6, 5) : glm::vec2(4, -3));
    const TrackerResult result = step(tracker, picture(scene));
    for (int axis = 0; axis < 2; ++axis) {
        std::vector<float> shifts(4);
        for (int i = 0; i < 4; ++i) shifts[i] = result.tracks.at(i).shift[axis];
        std::sort(shifts.begin(), shifts.end());
        CHECK(result.pan[axis] == doctest::Approx((shifts[1] + shifts[2]) / 2));
        CHECK(std::abs(result.pan[axis] - glm::vec2(4, -3)[axis]) < 1);
    }
}

TEST_CASE("a box that barely overlaps the frame does no harm") {
    const TrackerDesc desc{.method = each_method()};
    GpuTracker alone = make_tracker(desc), tracker = make_tracker(desc);
    Scene scene{.sprites = {{k_box}}};
    add(alone, picture(scene), k_box);
    for (const Box& box : {k_box, {-39.5f, 20, 40, 40}, {191.5f, 127.5f, 40, 40}, {-5e4f, -5e4f, 1e5f, 1e5f}})
        add(tracker, picture(scene), box);
    for (int frame = 0; frame < 5; ++frame) {
        scene.pan.x -= 3;
        const GpuImage image = picture(scene);
        const TrackerResult result = step(tracker, image);
        CHECK(std::count_if(result.tracks.begin(), result.tracks.end(), is_finite) == 4);
        CHECK(result.tracks.at(0).box == step(alone, image).tracks.at(0).box);
    }
    CHECK_REFUSED(gpu_tracker_add(tracker, picture(scene), {-40, 20, 40, 40}), invalid_argument, "outside the picture");
}

TEST_CASE("a thin box is tracked, and a tiny one is refused with the minimum size") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    Scene scene{.size = {352, 96}, .background_contrast = 1};
    const GpuImage first = picture(scene);
    const std::array<Box, 2> boxes{{{20, 40, 300, 4}, {100, 10, 4, 70}}};
    for (const Box& box : boxes) add(tracker, first, box);
    scene.pan = {2, 1};
    const TrackerResult result = step(tracker, picture(scene));
    for (int i = 0; i < 2; ++i) CHECK(distance(result.tracks.at(i).box, moved(boxes[i], scene.pan)) < 1.5);

    CHECK_REFUSED(gpu_tracker_add(tracker, first, {10, 10, 1, 1}), invalid_argument, "minimum size is 4x4");
    CHECK_REFUSED(gpu_tracker_add(tracker, first, {10, 10, 0, 0}), invalid_argument, "minimum size is 4x4");
}

TEST_CASE("an object that vanishes is lost within a few frames, and its box stays") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    const GpuImage with = picture({.sprites = {{k_box}}}), without = picture({});
    add(tracker, with, k_box);
    for (int frame = 0; frame < 10; ++frame) CHECK(step(tracker, with).tracks.at(0).score > 0.7);
    for (int frame = 10; frame < 14; ++frame) step(tracker, without);
    const Track lost = step(tracker, without).tracks.at(0);
    CHECK(lost.state == TrackState::lost);
    CHECK(lost.score < 0.3);
    CHECK(step(tracker, without).tracks.at(0).box == lost.box);
}

TEST_CASE("black frames leave a box lost, in place and finite") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    const GpuImage with = picture({.sprites = {{k_box}}});
    const GpuImage black = test::TestPicture({192, 128}, PixelFormat::rgba8).upload();
    add(tracker, with, k_box);
    add(tracker, black, k_box);
    step(tracker, black);
    const std::size_t bytes = test::stats().gpu_bytes;
    for (int frame = 0; frame < 30; ++frame) REQUIRE_OK(gpu_tracker_update(tracker, black));
    for (const Track& track : read(tracker).tracks) {
        CHECK(is_finite(track));
        CHECK(track.state == TrackState::lost);
        CHECK(box_iou(track.box, k_box) > 0.95);
    }
    CHECK(test::stats().gpu_bytes == bytes);
    CHECK(step(tracker, with).tracks.at(0).state == TrackState::tracked);
}

TEST_CASE("removing or refreshing one track leaves the others as they were") {
    const TrackerDesc desc{.method = each_method(), .max_tracks = 3};
    GpuTracker untouched = make_tracker(desc), tracker = make_tracker(desc);
    Scene scene{.sprites = {{{10, 20, 30, 40}, 1}, {{70, 60, 40, 30}, 2}, {{130, 20, 36, 36}, 3}}};
    for (const auto& sprite : scene.sprites) {
        for (GpuTracker* each : {&untouched, &tracker}) add(*each, picture(scene), sprite.box);
    }
    const auto advance = [&] {
        for (auto& sprite : scene.sprites) sprite.box = moved(sprite.box, {1.5f, 2});
        const TrackerResult expected = step(untouched, picture(scene));
        TrackerResult result = step(tracker, picture(scene));
        CHECK(result.tracks.at(0).box == expected.tracks.at(0).box);
        CHECK(result.tracks.at(1).box == expected.tracks.at(2).box);
        return result;
    };
    CHECK_REFUSED(gpu_tracker_add(tracker, picture(scene), k_box), limit_exceeded, "tracks is 4; the limit is 3");
    CHECK_OK(gpu_tracker_remove(tracker, 2));
    CHECK_REFUSED(gpu_tracker_remove(tracker, 2), invalid_argument, "there is no track 2");
    CHECK(ids(advance()) == std::vector<TrackId>{1, 3});

    CHECK(add(tracker, picture(scene), scene.sprites[0].box) == 4);
    advance();
    CHECK_OK(gpu_tracker_refresh(tracker, 4, picture(scene), scene.sprites[1].box));
    const Track refreshed = advance().tracks.at(2);
    CHECK(distance(refreshed.box, scene.sprites[1].box) < 1);
    CHECK(refreshed.id == 4);
    CHECK(refreshed.age == 2);
}

TEST_CASE("any number of boxes of any size are one batch") {
    const TrackerMethod method = each_method();
    const Scene first{.size = {320, 200}, .background_contrast = 1};
    const GpuImage before = picture(first), after = picture({first.size, {}, {3, -2}, 1});
    std::vector<std::uint64_t> dispatches;
    for (const int count : {1, 3, 25, 60}) {
        std::vector<TrackDesc> tracks{{{80, 0, 160, 200}}};
        for (int i = 1; i < count; ++i)
            tracks.push_back({moved({20, 20, 40, 36}, glm::ivec2(26 * (i % 10), 24 * (i / 10)))});
        GpuTracker tracker = make_tracker({.method = method});
        REQUIRE_OK(gpu_tracker_add(tracker, before, tracks));
        const std::uint64_t earlier = test::stats().dispatches;
        const TrackerResult result = step(tracker, after);
        dispatches.push_back(test::stats().dispatches - earlier);
        for (int i = 0; i < count; ++i) CHECK(distance(result.tracks.at(i).box, moved(tracks[i].box, {3, -2})) < 1.5);
    }
    CHECK(dispatches[0] <= dispatches[1]); // On a GPU, dcf has a shorter way for one or two.
    CHECK(std::count(dispatches.begin() + 1, dispatches.end(), dispatches[1]) == 3);
}

TEST_CASE("the same boxes come from either origin and from any format") {
    const TrackerMethod method = each_method();
    const Scene before{.sprites = {{k_box}}}, after{.sprites = {{moved(k_box, {5, 3})}}};
    const auto follow = [&](PixelFormat format, Origin origin) {
        const GpuImage first = convert(before, format).upload(origin), second = convert(after, format).upload(origin);
        GpuTracker tracker = make_tracker({.method = method, .max_tracks = 1});
        add(tracker, {gpu_image_texture(first), origin}, k_box);
        return step(tracker, {gpu_image_texture(second), origin}).tracks.at(0).box;
    };
    using enum PixelFormat;
    const Box expected = follow(rgba8, Origin::top_left);
    for (const PixelFormat format : {rgba8, rgb8, srgb8_alpha8, rgba16})
        CHECK(distance(follow(format, Origin::bottom_left), expected) < 0.02);
    for (const PixelFormat format : {r8, r16, rgba16f, r32f})
        CHECK(distance(follow(format, Origin::bottom_left), after.sprites[0].box) < 1);
}

TEST_CASE("tracker: NaN, infinite and negative light do not spread") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    test::TestPicture spoilt = convert({.sprites = {{k_box}}}, PixelFormat::rgba32f);
    spoilt.at(80, 50) = {NAN, INFINITY, -INFINITY};
    spoilt.at(90, 60) = {-1, 1e30f, NAN};
    add(tracker, spoilt.upload(), k_box);
    const Track track = step(tracker, spoilt.upload()).tracks.at(0);
    CHECK(distance(track.box, k_box) < 0.1);
    CHECK(track.score > 0.7);
}

TEST_CASE("tracks are kept when the picture's size or format changes") {
    GpuTracker tracker = make_tracker({.method = each_method()});
    Box box = k_box;
    add(tracker, picture({.sprites = {{box}}}), box);
    for (const glm::vec2 scale : {glm::vec2(1), {2, 2}, {2, 2}, {1, 2}, {0.75f, 0.75f}}) {
        box = moved(box, {2, 1});
        const Scene scene{glm::vec2(192, 128) * scale, {{scaled(box, scale)}}};
        const Track track =
            step(tracker, convert(scene, scale.x > 1 ? PixelFormat::rgba16 : PixelFormat::rgba8).upload()).tracks.at(0);
        CHECK(box_iou(track.box, scene.sprites[0].box) > 0.88);
        CHECK(track.state == TrackState::tracked);
    }

    // A box from a picture of another size is measured like the others.
    add(tracker, picture({.sprites = {{box}}}), box);
    CHECK(read(tracker).tracks.at(1).box == scaled(box, {0.75f, 0.75f}));
    box = scaled(moved(box, {4, 0}), {0.75f, 0.75f});
    CHECK(distance(step(tracker, picture({{144, 96}, {{box}}})).tracks.at(1).box, box) < 1);
}
