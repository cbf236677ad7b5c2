// The examples of docs/identities.md and docs/tracking.md, which CMake copies into these headers.
#include "identities_example.h"
#include "tracking_example.h"
#include "vision/situations.h"

using namespace tracking;

TEST_CASE("tracker: the manual's example follows a late detection") {
    const Box box{40, 40, 36, 44};
    Follower follower;
    for (int frame = 0; frame < 5; ++frame) {
        const std::uint64_t number = follower.update(picture({.sprites = {{moved(box, {3 * frame, 0})}}}));
        if (number == 2) CHECK_OK(follower.detected(0, std::vector<Detection>{{box}}));
        test::download<Track>(gpu_tracker_buffer(follower.tracker)); // Waits, as a frame's other work would.
    }
    REQUIRE(follower.tracks.size() == 1);
    CHECK(distance(follower.tracks[0].box, moved(box, {3 * follower.tracks[0].age, 0})) < 1.5);
}

TEST_CASE("identities: the manual's example counts each crossing once, also one that is hidden") {
    LineCounter counter{.line = 160};
    const Played played = play({.frames = 50}, [](Shot& shot, float frame) {
        const Box hidden{60 + 4 * frame, 4, 20, 36};
        if (hidden.x < 130 || hidden.x > 190) shot.show({hidden, 1, k_red});
        shot.show({{240 - 4 * frame, 46, 20, 36}, 2, k_green});
        shot.show({{150 + 2 * std::sin(frame), 88, 20, 36}, 3, k_blue}); // Stands on the line.
    });
    for (const TrackerResult& result : played.results) counter.count(result);
    CHECK(counter.rightwards == 1);
    CHECK(counter.leftwards == 1);
}
