// What the dcf method adds to the tracker's promises, on generated scenes.
#include "reference/dcf.h"
#include "vision/tracking.h"

#include <glad/gl.h>
#include <glm/common.hpp>
#include <glm/gtc/type_precision.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>

using namespace tracking;

namespace {

/// A scene and a tracker on its first sprite.
struct Play {
    Scene scene;
    GpuTracker tracker;

    explicit Play(Scene first, TrackerDesc desc = {.max_tracks = 1})
        : scene(std::move(first)), tracker(make_tracker(desc)) {
        add(tracker, picture(scene), box());
    }

    Box& box() { return scene.sprites[0].box; }

    /// Plays some frames, in each of which the first sprite moves and grows about its centre.
    Track run(int frames, glm::vec2 shift = {}, glm::vec2 growth = glm::vec2(1)) {
        Track track;
        for (int frame = 0; frame < frames; ++frame) {
            const glm::vec2 more = (growth - 1.0f) * glm::vec2(box().w, box().h);
            box() = moved({box().x, box().y, box().w + more.x, box().h + more.y}, shift - more / 2.0f);
            track = step(tracker, picture(scene)).tracks.at(0);
        }
        return track;
    }

    bool on_object(const Track& track) {
        return track.state == TrackState::tracked && box_iou(track.box, box()) > 0.8f;
    }
};

constexpr int k_inspect_side = 64;

std::vector<glm::u8vec4> pixels_of(const ImageView& view) {
    std::vector<glm::u8vec4> pixels(std::size_t{k_inspect_side} * k_inspect_side);
    glBindTexture(GL_TEXTURE_2D, view.texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    glBindTexture(GL_TEXTURE_2D, 0);
    return pixels;
}

/// The scene, turned about the middle of the picture.
GpuImage turned(const Scene& scene, float angle) {
    const std::vector<std::uint8_t> upright = scene.draw();
    std::vector<std::uint8_t> pixels;
    const glm::vec2 middle = glm::vec2(scene.size) / 2.0f, x(std::cos(angle), -std::sin(angle)), y(-x.y, x.x);
    for (int i = 0; i < scene.size.x * scene.size.y; ++i) {
        const glm::vec2 p = glm::vec2(glm::ivec2(i % scene.size.x, i / scene.size.x)) + 0.5f - middle;
        const glm::ivec2 from = glm::clamp(glm::ivec2(middle + x * p.x + y * p.y), glm::ivec2(0), scene.size - 1);
        for (int c = 0; c < 4; ++c) pixels.push_back(upright[4 * (from.y * scene.size.x + from.x) + c]);
    }
    return test::make_image(scene.size, PixelFormat::rgba8, pixels);
}

} // namespace

TEST_CASE("a box grows and shrinks with its object") {
    Play play({.sprites = {{{60, 45, 40, 36}}}});
    CHECK(play.run(48, {0.4f, 0}, glm::vec2(1.01f)).box.w == doctest::Approx(40 * 1.61).epsilon(0.04));
    CHECK(play.on_object(play.run(20, {}, glm::vec2(0.97f))));
}

TEST_CASE("dcf: a box follows a change of aspect, unless its size is fixed") {
    const Scene scene{.sprites = {{{70, 45, 40, 40}}}};
    Play free(scene), fixed(scene, {.max_tracks = 1, .follow_size = false});
    const Box box = free.run(24, {}, {1.012f, 0.995f}).box;
    CHECK(box.w / box.h > 1.3);
    CHECK(box_iou(box, free.box()) > 0.85);
    const Box same = fixed.run(8, {1, 0}, {1.02f, 1}).box;
    CHECK(glm::vec2(same.w, same.h) == glm::vec2(40));
    CHECK(distance(same, fixed.box()) < 2);
}

TEST_CASE("dcf: a box follows a quarter turn, and ends with its sides exchanged") {
    Play play({.size = {128, 128}, .sprites = {{{36, 48, 56, 32}}}});
    Track track;
    for (int frame = 1; frame <= 40; ++frame)
        track = step(play.tracker, turned(play.scene, glm::radians(2.5f * std::min(frame, 36)))).tracks.at(0);
    CHECK(box_iou(track.box, {48, 36, 32, 56}) > 0.8);
    CHECK(track.score > 0.6);
}

TEST_CASE("dcf: a leap of more than the box's size is followed at once") {
    Play play({.sprites = {{{40, 50, 30, 30}}}});
    play.run(2);
    CHECK(play.on_object(play.run(1, {40, 8})));
}

TEST_CASE("a hidden object is lost, is not learned, and comes back under its id") {
    Play play({.sprites = {{{20, 45, 32, 36}}}});
    const Track seen = play.run(8, {3, 0});
    const auto appearance = [&] { return pixels_of(gpu_tracker_inspect(play.tracker, seen.id)->appearance); };
    const auto learned = appearance();
    play.scene.sprites.push_back({{30, 20, 90, 90}, 9});
    const Track hidden = play.run(10, {3, 0});
    CHECK(hidden.state == TrackState::lost);
    CHECK(hidden.box == seen.box);
    CHECK(appearance() == learned);

    play.scene.sprites.pop_back();
    const Track back = play.run(3, {3, 0});
    CHECK(play.on_object(back));
    CHECK(back.id == seen.id);
    CHECK(back.score > 0.7);
}

TEST_CASE("dcf: an object that comes back three sizes away is found") {
    Play play({.size = {256, 128}, .sprites = {{{40, 50, 28, 28}}}});
    play.run(3);
    play.box().y += 1000;
    CHECK(play.run(6).state == TrackState::lost);
    play.box() = {40 + 3 * 28, 30, 28, 28};
    CHECK(play.on_object(play.run(4)));
}

TEST_CASE("dcf: a lost track does not jump to its object's twin") {
    for (const float apart : {2.0f, 3.0f}) {
        CAPTURE(apart);
        Play play({.size = {256, 128}, .sprites = {{{60, 50, 28, 28}}, {{60 + 28 * apart, 56, 28, 28}}}});
        const Box seen = play.run(3).box;
        play.box().y += 1000;
        for (int frame = 0; frame < 12; ++frame) {
            play.scene.sprites[1].box.x -= 1;
            CHECK(play.run(1).box == seen);
        }
        play.box().y -= 1000;
        CHECK(play.on_object(play.run(1)));
    }
}

TEST_CASE("dcf: an object that leaves the picture is lost at its edge, and is found when it returns") {
    Play play({.sprites = {{{130, 45, 32, 32}}}});
    const Track gone = play.run(20, {5, 0});
    CHECK(gone.state == TrackState::lost);
    CHECK(gone.box.x > 150);
    CHECK(gone.box.x < 192);
    CHECK(gone.box.w == doctest::Approx(32).epsilon(0.25));
    CHECK(play.on_object(play.run(16, {-6, 0})));
}

TEST_CASE("dcf: tiny, thin, huge and partly outside boxes follow their objects") {
    for (const Box& box : {Box{90, 60, 4, 4},
                           {90, 60, 8, 6},
                           {20, 60, 140, 5},
                           {90, 10, 5, 90},
                           {10, 4, 130, 110},
                           {-20, -12, 48, 40}}) {
        INFO("box ", box.x, ",", box.y, ",", box.w, ",", box.h);
        Play play({.sprites = {{box}}});
        const Track track = play.run(8, {2, 1});
        CHECK(track.state == TrackState::tracked);
        CHECK(distance(track.box, play.box()) < 1 + 0.02 * std::max(box.w, box.h));
        CHECK(box_iou(track.box, play.box()) > 0.6);
    }
}

TEST_CASE("dcf: an object is followed on grey video, and through a sudden change of light") {
    Scene scene{.sprites = {{{40, 40, 36, 36}}}, .background_contrast = 0.6f};
    Box& box = scene.sprites[0].box;
    const auto grey = [&](int percent) {
        const std::vector<std::uint8_t> colours = scene.draw();
        std::vector<std::uint8_t> pixels;
        for (std::size_t i = 1; i < colours.size(); i += 4) pixels.push_back(colours[i] * percent / 100);
        return test::make_image(scene.size, PixelFormat::r8, pixels);
    };
    GpuTracker tracker = make_tracker({.max_tracks = 1});
    add(tracker, grey(100), box);
    for (int frame = 0; frame < 16; ++frame) {
        CAPTURE(frame);
        box = moved(box, {3, 1});
        const Track track = step(tracker, grey(frame < 8 ? 100 : 50)).tracks.at(0);
        CHECK(box_iou(track.box, box) > 0.8);
    }
}

TEST_CASE("dcf: the score falls as more of the object is covered") {
    float last = 2;
    for (const float covered : {0.0f, 0.5f, 1.0f}) {
        Play play({.sprites = {{{70, 40, 40, 40}}}});
        play.run(6, {1, 0});
        play.scene.sprites.push_back({{play.box().x - 4, 36, 48, 48 * covered}, 9});
        const float score = play.run(1).score;
        CHECK(score < last - 0.15);
        last = score;
    }
    CHECK(last < 0.3);
}

TEST_CASE("dcf: a box on a bare wall is lost, whatever the camera's noise and the fall of the light") {
    const glm::ivec2 size(192, 128);
    const Box box{64, 44, 32, 32};
    for (const glm::vec2 kind : {glm::vec2(0, 0), {2, 0}, {6, 0.3f}, {14, 0}}) {
        const float noise = kind.x, slope = kind.y; // In levels, and in levels a pixel.
        INFO("noise ", noise, ", slope ", slope);
        test::Random random(1);
        const auto wall = [&] {
            std::vector<std::uint8_t> pixels(std::size_t{4} * size.x * size.y);
            for (std::size_t i = 0; i < pixels.size(); ++i)
                pixels[i] =
                    std::lround(120 + slope * static_cast<float>(i / 4 % size.x) + noise * random.uniform(-1, 1));
            return test::make_image(size, PixelFormat::rgba8, pixels);
        };
        GpuTracker tracker = make_tracker({.max_tracks = 1});
        add(tracker, wall(), box);
        for (int frame = 0; frame < 10; ++frame) {
            const Track track = step(tracker, wall()).tracks.at(0);
            INFO("frame ", frame, ", score ", track.score);
            CHECK(track.box == box);
            CHECK((frame < 2 || track.state == TrackState::lost));
        }
    }
}

TEST_CASE("dcf: a box that has learned something else in a poor spell keeps the score of that spell") {
    Play play({.sprites = {{{70, 40, 40, 40}}}});
    const Scene first = play.scene;
    play.run(3);
    // It fades into another object, slowly enough for that to be learned but not to be matched well.
    const std::vector<std::uint8_t> object = first.draw(), other = Scene{.sprites = {{play.box(), 9}}}.draw();
    Track track;
    float once_whole = 0;
    for (int frame = 0; frame < 40; ++frame) {
        std::vector<std::uint8_t> pixels(object.size());
        const float share = std::min(0.6f + 0.02f * static_cast<float>(frame), 1.0f);
        for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = std::lround(std::lerp(object[i], other[i], share));
        track = step(play.tracker, test::make_image(first.size, PixelFormat::rgba8, pixels)).tracks.at(0);
        if (frame == 24) once_whole = track.score;
    }
    CHECK(track.state == TrackState::tracked);
    CHECK(track.score < 0.8);
    CHECK(track.score < once_whole + 0.02);
}

TEST_CASE("dcf: a box follows a plain object that changes its shape fast") {
    const Scene scene{.background_contrast = 0.4f};
    const auto with_patch = [&](const Box& box) {
        std::vector<std::uint8_t> pixels = scene.draw();
        for (int y = static_cast<int>(box.y); y < static_cast<int>(box.y + box.h); ++y) {
            for (int x = static_cast<int>(box.x); x < static_cast<int>(box.x + box.w); ++x)
                std::copy_n(std::array<std::uint8_t, 3>{200, 30, 60}.begin(), 3, &pixels[4 * (y * scene.size.x + x)]);
        }
        return test::make_image(scene.size, PixelFormat::rgba8, pixels);
    };
    Box box{60, 50, 30, 40};
    GpuTracker tracker = make_tracker({.max_tracks = 1});
    add(tracker, with_patch(box), box);
    Track track;
    for (int frame = 0; frame < 16; ++frame) {
        if (frame < 10) box = {box.x, box.y + 1, box.w + 4, box.h - 1};
        track = step(tracker, with_patch(box)).tracks.at(0);
    }
    CHECK(box_iou(track.box, box) > 0.75);
}

TEST_CASE("dcf: a track is the same alone, or in a used slot among others that are lost or refreshed") {
    const Scene first{.sprites = {{{30, 40, 30, 30}}, {{120, 60, 36, 30}, 2}}};
    Play alone(first);
    GpuTracker crowd = make_tracker({.max_tracks = 6});
    for (int i = 0; i < 6; ++i) add(crowd, picture(first), first.sprites[1].box);
    step(crowd, picture(first));
    for (const TrackId id : {2, 3, 4, 6}) REQUIRE_OK(gpu_tracker_remove(crowd, id));
    add(crowd, picture(first), alone.box());

    alone.scene.sprites.pop_back();
    for (int frame = 0; frame < 8; ++frame) {
        if (frame == 5) REQUIRE_OK(gpu_tracker_refresh(crowd, 5, picture(first), first.sprites[0].box));
        const Track expected = alone.run(1, {frame == 3 ? 40 : 2, 1});
        const Track track = step(crowd, picture(alone.scene)).tracks.back();
        CHECK(track.box == expected.box);
        CHECK(track.score == expected.score);
    }
}

TEST_CASE("dcf: the pictures show the object, and a response that peaks where it went") {
    Play play({.sprites = {{{64, 32, 64, 64}}}});
    const std::vector<std::uint8_t> scene = play.scene.draw();
    play.run(1, {13, -13});
    const TrackPictures pictures = *gpu_tracker_inspect(play.tracker, 1);

    const std::vector<glm::u8vec4> appearance = pixels_of(pictures.appearance), response = pixels_of(pictures.response);
    double difference = 0;
    glm::vec3 bright(0);
    for (int i = 0; i < std::ssize(appearance); ++i) {
        const glm::ivec2 p(i % k_inspect_side, i / k_inspect_side);
        difference += std::abs(appearance[i].g - scene[4 * ((32 + p.y) * play.scene.size.x + 64 + p.x) + 1]);
        if (response[i].r > 200) bright += glm::vec3(p - k_inspect_side / 2, 1);
    }
    CHECK(difference / std::ssize(appearance) < 8);
    const double half_cells = 2 * 13 * reference::dcf::cells_of(play.box()).x / play.box().w;
    CHECK(bright.x / bright.z == doctest::Approx(half_cells).epsilon(0.15));
    CHECK(bright.y / bright.z == doctest::Approx(-half_cells).epsilon(0.15));
}
