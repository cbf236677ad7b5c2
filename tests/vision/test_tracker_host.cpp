// The tracker inside a host: its results, its memory, the host's state and bad arguments.
#include "support/hostile_host.h"
#include "vision/tracking.h"

#include <cstring>

using namespace tracking;

namespace {

const Box k_target{70, 40, 36, 44};

std::vector<std::uint32_t> buffer_words(const GpuTracker& tracker) {
    return test::download<std::uint32_t>(gpu_tracker_buffer(tracker));
}

} // namespace

TEST_CASE("updates and polls never wait, and results carry their frame") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .frames_in_flight = 3});
    std::vector<GpuImage> images(8);
    for (int frame = 0; frame < 8; ++frame) images[frame] = picture({.sprites = {{moved(k_target, {4 * frame, 0})}}});
    CHECK(gpu_tracker_poll(tracker).status.code == StatusCode::not_ready);

    const std::uint64_t waits = test::stats().waits;
    add(tracker, images[0], k_target);
    for (int frame = 0; frame < 8; ++frame) CHECK(*gpu_tracker_update(tracker, images[frame]) == frame);
    for (int frame = 5; frame < 8;) {
        const auto result = gpu_tracker_poll(tracker);
        if (result.status.code == StatusCode::not_ready) continue;
        REQUIRE_OK(result);
        CHECK(result->frame == frame);
        CHECK(result->dropped == 5);
        CHECK(distance(result->tracks.at(0).box, moved(k_target, {4 * frame++, 0})) < 0.2);
    }
    CHECK_OK(gpu_tracker_associate(tracker, 7, {}));
    CHECK(gpu_tracker_poll(tracker).status.code == StatusCode::not_ready);
    CHECK(test::stats().waits == waits);
}

TEST_CASE("tracker: an old result does not undo later adds and removes") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 2});
    const GpuImage image = picture({});
    add(tracker, image, k_target);
    REQUIRE_OK(gpu_tracker_update(tracker, image));
    CHECK_OK(gpu_tracker_remove(tracker, 1));
    CHECK(add(tracker, image, k_target) == 2);
    buffer_words(tracker);
    CHECK(ids(*gpu_tracker_poll(tracker)) == std::vector<TrackId>{1});

    CHECK_REFUSED(gpu_tracker_remove(tracker, 1), invalid_argument, "no track 1");
    CHECK(add(tracker, image, k_target) == 3);
    CHECK_OK(gpu_tracker_remove(tracker, 2));
    CHECK(ids(read(tracker)) == std::vector<TrackId>{3});
}

TEST_CASE("tracker: the buffer has the documented layout, with or without polling") {
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 3, .frames_in_flight = 0});
    const BufferView view = gpu_tracker_buffer(tracker);
    CHECK(view.bytes == k_tracks_offset + 3 * sizeof(Track));
    for (int i = 0; i < 2; ++i) add(tracker, picture({.sprites = {{k_target}}}), k_target);
    CHECK_OK(gpu_tracker_remove(tracker, 1));
    const TrackerResult result = step(tracker, picture({.sprites = {{moved(k_target, {3, 1})}}}));

    std::vector<std::uint32_t> expected(view.bytes / 4);
    std::memcpy(expected.data(), &result.pan, sizeof(result.pan));
    expected[2] = 1;
    std::memcpy(&expected[(k_tracks_offset + sizeof(Track)) / 4], &result.tracks.at(0), sizeof(Track));
    CHECK(test::download<std::uint32_t>(view) == expected);
    CHECK_REFUSED(gpu_tracker_poll(tracker), invalid_argument, "frames_in_flight is 0");

    gpu_tracker_destroy(tracker);
    CHECK(gpu_tracker_buffer(tracker).id == 0);
    CHECK_REFUSED(gpu_tracker_read(tracker), empty_object, "gpu_tracker_read");
}

TEST_CASE("tracker: every call works in a hostile host and leaves its state alone") {
    const TrackerMethod method = each_method();
    const Box next = moved(k_target, {4, 2});
    const GpuImage first = picture({.sprites = {{k_target}}}), second = picture({.sprites = {{next}}});
    const test::HostileHost host;
    GpuTracker tracker = make_tracker({.method = method, .max_tracks = 4, .max_delay = 1});
    add(tracker, first, {10, 10, 20, 20});
    CHECK_OK(gpu_tracker_add(tracker, first, std::vector<TrackDesc>{{k_target}}));
    CHECK_OK(gpu_tracker_refresh(tracker, 2, first, k_target));
    CHECK_OK(gpu_tracker_remove(tracker, 1));
    host.check_unchanged();
    for (const GpuImage* image : {&first, &second}) CHECK_OK(gpu_tracker_update(tracker, *image));
    CHECK_OK(gpu_tracker_associate(tracker, 0, std::vector<Detection>{{k_target}}));
    CHECK_OK(gpu_tracker_inspect(tracker, 2));
    buffer_words(tracker);
    CHECK_OK(gpu_tracker_poll(tracker));
    host.check_unchanged();
    const TrackerResult result = read(tracker);
    CHECK(ids(result) == std::vector<TrackId>{2});
    CHECK(distance(result.tracks.at(0).box, next) < 1);
}

TEST_CASE("tracker: after the first picture of a size, no call allocates or compiles") {
    GpuTracker tracker = make_tracker({.method = each_method(), .max_tracks = 4, .max_delay = 3});
    for (const glm::ivec2 size : {glm::ivec2(192, 128), {130, 100}}) {
        const GpuImage image = picture({size, {{k_target}}});
        step(tracker, image);
        read(tracker);
        const ContextStats before = test::stats();
        for (int i = 0; i < 6; ++i) {
            const TrackId id = add(tracker, image, {10, 10, 20, 20});
            const std::uint64_t frame = *gpu_tracker_update(tracker, image);
            CHECK_OK(gpu_tracker_associate(tracker, frame - 1, std::vector<Detection>{{k_target}}));
            CHECK_OK(gpu_tracker_inspect(tracker, id));
            CHECK_OK(gpu_tracker_remove(tracker, id));
            gpu_tracker_poll(tracker);
        }
        CHECK(test::stats().allocations == before.allocations);
        CHECK(test::stats().programs_built == before.programs_built);
        CHECK(test::stats().gpu_bytes <= before.gpu_bytes);
    }
}

TEST_CASE("tracker: tracks and late pictures take the stated memory") {
    const TrackerMethod method = each_method();
    const GpuImage image = picture({});
    const auto bytes = [&](int max_tracks, int max_delay) {
        const std::size_t before = test::stats().gpu_bytes;
        GpuTracker tracker = make_tracker({.method = method, .max_tracks = max_tracks, .max_delay = max_delay});
        REQUIRE_OK(gpu_tracker_update(tracker, image));
        return test::stats().gpu_bytes - before;
    };
    CHECK(bytes(65, 0) - bytes(1, 0) < 64 * 1024 * (method == TrackerMethod::ncc ? 8 : 512));
    CHECK(bytes(1, 10) - bytes(1, 0) < 10 * 5.4 * 192 * 128);
}

TEST_CASE("tracker: a picture that there is no memory for leaves the tracker usable") {
    ContextDesc desc = test::headless_desc().context;
    desc.memory_budget = 8 << 20;
    const test::OwnContext context(desc);
    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_delay = 4});
    const GpuImage image = picture({.sprites = {{k_target}}}), large = gpu_image_create({.size = {640, 640}});
    add(tracker, image, k_target);
    CHECK_REFUSED(gpu_tracker_update(tracker, large), out_of_memory, "gpu_tracker_update");
    const TrackerResult result = step(tracker, image);
    CHECK(result.frame == 0);
    CHECK(result.tracks.at(0).box == k_target);
}

TEST_CASE("tracker: bad arguments are refused and change nothing") {
    CHECK_REFUSED(gpu_tracker_create({.method = TrackerMethod(9)}), invalid_argument, "9 is not a TrackerMethod");
    CHECK_REFUSED(gpu_tracker_create({.max_tracks = 0}), invalid_argument, "max_tracks");
    CHECK_REFUSED(gpu_tracker_create({.max_tracks = 1025}), limit_exceeded, "1024");
    CHECK_REFUSED(gpu_tracker_create({.max_delay = 121}), limit_exceeded, "120");
    CHECK_REFUSED(gpu_tracker_create({.max_missed = 0}), invalid_argument, "max_missed");
    CHECK_REFUSED(gpu_tracker_create({.min_iou = NAN}), invalid_argument, "min_iou");
    CHECK_REFUSED(gpu_tracker_create({.lost_below = 2}), invalid_argument, "lost_below");
    CHECK_REFUSED(gpu_tracker_create({.frames_in_flight = -1}), invalid_argument, "frames_in_flight");

    GpuTracker tracker = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 3});
    const GpuImage image = picture({});
    add(tracker, image, k_target);
    const auto before = buffer_words(tracker);
    using Tracks = std::vector<TrackDesc>;
    CHECK_REFUSED(gpu_tracker_add(tracker, image, {NAN, 0, 10, 10}), invalid_argument, "not finite");
    CHECK_REFUSED(gpu_tracker_add(tracker, image, {0, 0, 2e5f, 10}), limit_exceeded, "100000");
    CHECK_REFUSED(gpu_tracker_add(tracker, image, Tracks{{k_target}, {k_target, Box{0, 0, -5, 9}}}), invalid_argument,
                  "small");
    CHECK_REFUSED(gpu_tracker_add(tracker, image, Tracks{{k_target, {}, -2}}), invalid_argument, "class is -2");
    CHECK_REFUSED(gpu_tracker_add(tracker, image, Tracks(3, {k_target})), limit_exceeded, "the limit is 3");
    CHECK_REFUSED(gpu_tracker_refresh(tracker, 1, image, {500, 0, 9, 9}), invalid_argument, "outside");
    CHECK_REFUSED(gpu_tracker_refresh(tracker, 2, image, k_target), invalid_argument, "no track 2");
    CHECK_REFUSED(gpu_tracker_inspect(tracker, 0), invalid_argument, "no track 0");
    CHECK_REFUSED(gpu_tracker_update(tracker, {}), invalid_argument, "not the name of a texture");
    CHECK(buffer_words(tracker) == before);
    CHECK(add(tracker, image, k_target) == 2);
}
