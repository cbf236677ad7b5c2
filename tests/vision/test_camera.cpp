// The camera's motion, against the warps that made the pictures. tests/accuracy/camera.py does so on real pictures.
#include "vision/tracking.h"

#include <glm/geometric.hpp>

using namespace tracking;

namespace {

GpuTracker camera_tracker() {
    return make_tracker({.method = TrackerMethod::ncc, .max_tracks = 1, .rules = TrackerRules::identities});
}

glm::dvec2 warped(glm::dvec2 p, glm::dvec2 shift, double zoom, double roll) {
    const double c = std::cos(roll), s = std::sin(roll);
    return shift + zoom * glm::dvec2(c * p.x - s * p.y, s * p.x + c * p.y);
}

double corner_error(const CameraMotion& found, const Scene& scene) {
    double worst = 0;
    for (const glm::dvec2 corner : {glm::dvec2(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
        const glm::dvec2 p = 0.5 * corner * glm::dvec2(scene.size);
        worst = std::max(worst, glm::distance(warped(p, found.shift, found.zoom, found.roll),
                                              warped(p, scene.pan, scene.zoom, scene.roll)));
    }
    return worst;
}

void check_unknown(const CameraMotion& camera, std::uint32_t cut) {
    CHECK(camera.confidence == 0);
    CHECK(camera.cut == cut);
    CHECK(camera.shift == glm::vec2(0));
    CHECK(camera.zoom == 1);
    CHECK(camera.roll == 0);
}

} // namespace

TEST_CASE("camera: seeded warps are found to a quarter pixel, while a third of the picture moves otherwise") {
    test::Random random(14);
    for (const glm::ivec2 size : {glm::ivec2(321, 243), {199, 251}, {643, 250}}) {
        GpuTracker tracker = camera_tracker();
        const glm::vec2 sides(size);
        for (int i = 0; i < 6 * test::scale(); ++i) {
            Scene scene{.size = size, .background_contrast = 0.6f, .background_seed = static_cast<std::uint32_t>(i)};
            const glm::vec2 corner = sides * glm::vec2(random.uniform(0, 0.5f), random.uniform(0, 0.33f));
            scene.sprites = {{{corner.x, corner.y, sides.x / 2, sides.y * 2 / 3}, 99}};
            step(tracker, picture(scene));
            const glm::vec2 reach = sides * (i % 2 == 0 ? 0.1f : 0.01f);
            scene.pan = reach * glm::vec2(random.uniform(-1, 1), random.uniform(-1, 1));
            scene.zoom = random.uniform(0.98f, 1.02f);
            scene.roll = random.uniform(-0.02f, 0.02f);
            scene.sprites[0].box = moved(scene.sprites[0].box, scene.pan + glm::vec2(9, -7));
            const CameraMotion found = step(tracker, picture(scene)).camera;
            CAPTURE(size.x);
            CAPTURE(i);
            CHECK(corner_error(found, scene) < 0.25);
            CHECK(found.confidence > 0.3f);
            CHECK(found.cut == 0);
        }
    }
}

TEST_CASE("camera: it says when it cannot tell, and when the scene is another") {
    GpuTracker tracker = camera_tracker();
    check_unknown(read(tracker).camera, 0);
    check_unknown(step(tracker, picture({})).camera, 0);
    const CameraMotion still = step(tracker, picture({})).camera;
    CHECK(corner_error(still, {}) < 1e-3);
    CHECK(still.confidence == 1);
    check_unknown(step(tracker, picture({.background_seed = 5})).camera, 1);
    check_unknown(step(tracker, picture({.size = {200, 100}})).camera, 0);

    // One object before a blank wall is not the background.
    step(tracker, picture({.sprites = {{{40, 40, 20, 20}}}, .background_contrast = 0}));
    check_unknown(step(tracker, picture({.sprites = {{{45, 40, 20, 20}}}, .background_contrast = 0})).camera, 0);

    // Nor is one that fills half of the picture, though no motion has more patches.
    Scene held{.size = {320, 240}, .sprites = {{{45, 35, 230, 170}}}, .background_contrast = 0.6f};
    step(tracker, picture(held));
    held.sprites[0].box.x += 6;
    const CameraMotion behind = step(tracker, picture(held)).camera;
    CHECK(corner_error(behind, held) < 0.25); // An unknown motion is none, and so is the true one.

    // Stripes do not tell a shift along them.
    std::vector<std::uint8_t> stripes(std::size_t{192} * 128);
    for (std::size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 192 * (i % 192) / 400 % 2 == 0 ? 60 : 200;
    const GpuImage striped = test::make_image({192, 128}, PixelFormat::r8, stripes);
    step(tracker, striped);
    check_unknown(step(tracker, striped).camera, 0);
}

TEST_CASE("camera: the result on the GPU is the one that is read, and the rules of overlap measure none") {
    GpuTracker tracker = camera_tracker(), plain = make_tracker({.method = TrackerMethod::ncc, .max_tracks = 1});
    for (GpuTracker* each : {&tracker, &plain}) step(*each, picture({}));
    const GpuImage panned = picture({.pan = {3, -2}});
    const CameraMotion found = step(tracker, panned).camera;
    CHECK(glm::distance(found.shift, glm::vec2(3, -2)) < 0.05f);
    const CameraMotion stored = test::download<CameraMotion>(gpu_tracker_details_buffer(tracker)).at(0);
    CHECK(stored.shift == found.shift);
    CHECK(stored.confidence == found.confidence);
    check_unknown(step(plain, panned).camera, 0);
}
