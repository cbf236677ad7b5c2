// What happens before a real camera, each kind as a generated clip.
#include "vision/situations.h"

#include <algorithm>

using namespace tracking;

TEST_CASE("identities: a walker behind a pillar is not shown meanwhile, and takes its id back") {
    for (const int every : {1, 3}) {
        CAPTURE(every);
        const Played played = play({.frames = 50, .every = every}, [](Shot& shot, float frame) {
            const reference::Sprite walker{{60 + 4 * frame, 40, 20, 50}, 1, k_red};
            if (walker.box.x < 122 || walker.box.x > 198) shot.show(walker);
            shot.scene.sprites.push_back({{130, 0, 80, 128}, 9, glm::vec3(0.2f)});
        });
        played.check(1);
        REQUIRE(played.results[30].tracks.size() == 1);
        CHECK(played.results[30].tracks[0].state == TrackState::lost);
    }
}

TEST_CASE("identities: a jolt of the camera by more than an object is wide moves no id to its twin") {
    for (const int every : {1, 5}) {
        CAPTURE(every);
        play({.frames = 16, .every = every}, [](Shot& shot, float frame) {
            shot.scene.pan = frame < 8 ? glm::vec2(0) : glm::vec2(-28, 6);
            for (std::uint32_t i = 1; i <= 4; ++i)
                shot.show({moved({70 + 28.0f * static_cast<float>(i) + frame / 2, 40, 16, 36}, shot.scene.pan), i});
        }).check(4, 1);
    }
}

TEST_CASE("identities: a class is a running vote, and a second box of another class is no second object") {
    const Played played = play({.frames = 24}, [](Shot& shot, float frame) {
        const int number = static_cast<int>(frame);
        shot.show({{40 + 3 * frame, 40, 60, 36}}, 0.8f, number % 3 == 2 || number >= 15 ? 7 : 2);
        if (number % 4 == 0) shot.detections.push_back({moved(shot.truth[1], {2, 1}), 0.7f, 5});
    });
    played.check(1, 1);
    for (int frame = 1; frame < 15; ++frame) CHECK(played.results[frame].tracks.at(0).class_id == 2);
    CHECK(played.results.back().tracks.at(0).class_id == 7);
}

TEST_CASE("identities: one-off boxes with low or doubtful scores begin no track") {
    test::Random random(3);
    const Played played = play({.frames = 30}, [&](Shot& shot, float frame) {
        shot.show({{20 + 2 * frame, 10, 24, 44}, 1, k_red});
        const float left = 40 * static_cast<float>(static_cast<int>(frame) * 3 % 7);
        shot.detections.push_back({{left, random.uniform(60, 90), 22, 36}, random.uniform(0.05f, 0.6f), 0});
    });
    played.check(1, 1);
    CHECK(played.results.back().tracks.size() == 1);
}

TEST_CASE("identities: a doubtful object is confirmed, and weak detections go on with it") {
    const Played played = play({.frames = 20}, [](Shot& shot, float frame) {
        shot.show({{20, 10, 24, 44}, 1, k_red}, 0.95f);
        shot.show({{100 + 3 * frame, 50, 24, 44}, 2, k_green}, frame < 10 ? 0.7f : 0.25f);
    });
    played.check(2, 0.9f);
    CHECK(played.results[0].tracks.size() == 1);
    const TrackerResult& last = played.results.back();
    REQUIRE(last.tracks.size() == 2);
    CHECK(last.tracks[1].missed == 0);
    CHECK(last.details[0].detection_score == 0.95f);
    CHECK(last.details[1].detection_score == 0.25f);
    CHECK(last.details[1].detections == 20);
}

TEST_CASE("identities: a ball that moves several diameters a frame keeps one id once its pace is known") {
    for (const float pace : {20.0f, 32.0f}) {
        CAPTURE(pace);
        const Played played = play({.frames = 10}, [&](Shot& shot, float frame) {
            shot.show({{4 + pace * frame, 100 - 14 * frame + 1.2f * frame * frame, 8, 8}, 1, k_red});
        });
        played.check(2, 1);
        CHECK(played.strays <= 1);
    }
}

TEST_CASE("identities: an object that leaves takes its id back if it is remembered, and a stranger does not") {
    const auto visit = [](int remember, glm::vec3 tint, std::uint32_t seed) {
        return play({.frames = 66, .every = 5, .desc = {.max_tracks = 4, .remember = remember}},
                    [=](Shot& shot, float frame) {
                        if (frame < 30) shot.show({{230 + 5 * frame, 40, 28, 50}, 1, k_red});
                        if (frame >= 30) shot.show({{295 - 5 * (frame - 45), 40, 28, 50}, seed, tint});
                    });
    };
    visit(90, k_red, 1).check(1);
    CHECK(visit(10, k_red, 1).objects.size() == 2);
    visit(90, k_blue, 2).check(2);
}

TEST_CASE("identities: a cut ends every track, though other objects stand in the same places") {
    for (const int every : {1, 5}) {
        CAPTURE(every);
        const Played played = play({.frames = 30, .every = every}, [](Shot& shot, float frame) {
            const std::uint32_t take = frame < 13 ? 0 : 10;
            shot.scene.background_seed = take;
            shot.show({{60 + frame, 30, 26, 56}, take + 1});
            shot.show({{200 - frame, 44, 26, 56}, take + 2});
        });
        played.check(4, 0.9f);
        for (const TrackerResult& result : played.results) CHECK(result.camera.cut == (result.frame == 13 ? 1 : 0));
    }
}

TEST_CASE("identities: a picture that freezes and then catches up changes no id") {
    play({.frames = 30}, [](Shot& shot, float frame) {
        const float time = frame >= 10 && frame < 17 ? 10 : frame;
        shot.show({{10 + 5 * time, 6, 20, 34}, 1, k_red});
        shot.show({{280 - 5 * time, 46, 20, 34}, 2, k_green});
        shot.show({{60 + 4 * time, 86, 20, 34}, 3, k_blue});
    }).check(3, 1);
}

TEST_CASE("identities: a box of no width is counted, and disturbs nothing") {
    const Played played = play({.frames = 8}, [](Shot& shot, float frame) {
        shot.show({{60 + 2 * frame, 30, 26, 56}});
        if (frame == 4) shot.detections[0].box.w = 0;
    });
    played.check(1, 1);
    CHECK(played.results.back().unplaced == 1);
}

TEST_CASE("identities: scores are judged against their source's own range") {
    const std::pair<float, float> sources[] = {{0.1f, 0.1f}, {0, 0}, {-2, -2}, {-0.2f, -3}, {87, 9}};
    for (const std::pair<float, float>& scores : sources) {
        CAPTURE(scores.first);
        const Played played = play({.frames = 3}, [&](Shot& shot, float frame) {
            shot.show({{60 + frame, 30, 26, 56}, 1}, scores.first);
            shot.show({{200 - frame, 44, 26, 56}, 2}, scores.second);
        });
        CHECK(played.results[0].tracks.size() == (scores.first == scores.second ? 2 : 1));
        CHECK(played.results[2].details.at(0).detection_score == scores.first);
    }
    const Played told =
        play({.frames = 3, .desc = {.max_tracks = 16, .scores = ScoreRange{0, 1}}}, [](Shot& shot, float) {
            shot.show({{60, 30, 26, 56}}, 0.1f);
        });
    CHECK(told.objects.empty());
}

TEST_CASE("identities: two objects that cross keep their ids, with detections that are rare and late") {
    const TrackerMethod method = each_method();
    for (const int delay : {0, 3}) {
        CAPTURE(delay);
        const Played played = play({45, 5, delay, {.method = method, .max_tracks = 16}}, [](Shot& shot, float frame) {
            shot.show({{70 + 4 * frame, 24, 24, 56}, 1, k_red});
            shot.show({{240 - 4 * frame, 46, 24, 56}, 2, k_blue});
        });
        played.check(2, 0.9f);
        CHECK(distance(played.results.back().tracks.at(0).box, {70 + 4 * 44, 24, 24, 56}) < 2);
    }
}
