// The kernels of the rules for identities against references in doubles, and the host's own calls under those rules.
#include "gfx/vision/detail/tracker.h"
#include "gfx/vision/detail/tracker_identities.h"
#include "reference/identities.h"
#include "support/test_gpu.h"
#include "vision/situations.h"

#include <glm/common.hpp>

#include <algorithm>
#include <numeric>

using namespace tracking;

namespace {

constexpr std::size_t k_colour_bins = 256;

GpuTracker make_identities(TrackerDesc desc) {
    desc.rules = TrackerRules::identities;
    return make_tracker(desc);
}

std::vector<float> all_looks(const GpuTracker& tracker) {
    const auto& rules = detail::peek<detail::TrackerState>(tracker)->tracker->rules();
    return test::download<float>(dynamic_cast<const detail::IdentityRules&>(rules).looks());
}

/// Of a box that is under 16 pixels on a side, and so is sampled from the picture itself.
std::vector<double> reference_colours(const Scene& scene, const Box& box) {
    const std::vector<std::uint8_t> bytes = scene.draw();
    const auto pixel = [&](glm::ivec2 p) {
        p = glm::clamp(p, glm::ivec2(0), scene.size - 1);
        const std::uint8_t* rgb = &bytes[std::size_t{4} * (p.y * scene.size.x + p.x)];
        return glm::dvec3(rgb[0], rgb[1], rgb[2]) / 255.0;
    };
    std::vector<double> bins(k_colour_bins);
    for (int i = 0; i < 256; ++i) {
        const glm::dvec2 within = (glm::dvec2(glm::ivec2(i % 16, i / 16)) + 0.5) / 16.0;
        const glm::dvec2 place = glm::dvec2(box.x, box.y) + within * glm::dvec2(box.w, box.h),
                         t = glm::fract(place - 0.5);
        if (place != glm::clamp(place, glm::dvec2(0), glm::dvec2(scene.size))) continue;
        const glm::ivec2 p = glm::floor(place - 0.5);
        const glm::dvec3 c = glm::mix(glm::mix(pixel(p), pixel({p.x + 1, p.y}), t.x),
                                      glm::mix(pixel({p.x, p.y + 1}), pixel(p + 1), t.x), t.y);
        const double luma = 0.3 * c.r + 0.55 * c.g + 0.15 * c.b;
        const glm::dvec2 chroma(c.r - c.g, c.b - luma);
        const glm::dvec3 at = 3.0 * glm::dvec3(std::sqrt(luma), 0.5 + 0.5 * chroma / (glm::abs(chroma) + 0.15));
        for (int bin = 0; bin < 64; ++bin) {
            const glm::dvec3 centre = glm::ivec3(bin / 16, bin / 4 % 4, bin % 4);
            const glm::dvec3 share = glm::max(1.0 - glm::abs(at - centre), 0.0);
            bins[i / 64 * 64 + bin] += std::pow(4 * within.x * (1 - within.x), 2) * share.x * share.y * share.z;
        }
    }
    const double total = std::accumulate(bins.begin(), bins.end(), 0.0);
    for (double& bin : bins) bin = std::sqrt(bin / total);
    return bins;
}

/// Objects that drift, are missed for a while, and are called other classes, among false alarms.
std::vector<Detection> noisy_detections(std::vector<std::pair<Box, glm::vec2>>& objects, test::Random& random) {
    std::vector<Detection> detections;
    for (auto& [box, pace] : objects) {
        box = moved(box, pace);
        if (box.x < 0 || box.x + box.w > 320 || box.y < 0 || box.y + box.h > 128) pace = -pace;
        const Box seen{box.x + random.uniform(-1, 1), box.y + random.uniform(-1, 1), box.w * random.uniform(0.9f, 1.1f),
                       box.h};
        if (random.uniform() < 0.8f) detections.push_back({seen, random.uniform(0.3f, 1), random.integer(0, 5) / 5});
    }
    detections.push_back({{random.uniform(0, 300), random.uniform(0, 100), 15, 25}, random.uniform(), 0});
    return detections;
}

void check_same(const TrackerResult& result, const std::vector<reference::Identities::Track>& expected) {
    REQUIRE(result.tracks.size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const Track& track = result.tracks[i];
        REQUIRE(track.id == expected[i].id);
        REQUIRE((track.state == TrackState::tracked) == expected[i].shown);
        CHECK(track.class_id == expected[i].class_id);
        const glm::dvec4 off =
            glm::abs(glm::dvec4(track.box.x, track.box.y, track.box.w, track.box.h) - expected[i].box);
        if (expected[i].shown) CHECK(std::max({off.x, off.y, off.z, off.w}) < 0.02);
    }
}

} // namespace

TEST_CASE("identities: a detection's colours are the reference's, also across the picture's edge") {
    const Scene scene{.size = {191, 125}, .sprites = {{{20, 20, 60, 60}}}, .background_contrast = 1};
    const std::vector<Detection> detections{{{30.3f, 40.7f, 13, 15.5f}}, {{-5, 3.2f, 11, 16}}, {{185, 118, 14, 9}}};
    GpuTracker tracker = make_identities({.method = TrackerMethod::ncc, .max_tracks = 3});
    step(tracker, picture(scene));
    REQUIRE_OK(gpu_tracker_associate(tracker, 0, detections));
    const std::vector<float> looks = all_looks(tracker);
    for (std::size_t i = 0; i < detections.size(); ++i) {
        const std::vector<double> expected = reference_colours(scene, detections[i].box);
        for (std::size_t bin = 0; bin < k_colour_bins; ++bin) {
            const float found = looks[looks.size() - (i + 1) * k_colour_bins + bin];
            // Texture units interpolate in steps of 1/256, and may round the result to 8 bits.
            CHECK(std::abs(found * found - expected[bin] * expected[bin]) < 1.5e-3);
            CHECK(std::abs(looks[i * k_colour_bins + bin] - found) < 1e-5);
        }
    }
}

TEST_CASE("identities: seeded crowds get the reference's ids, states, classes and boxes" * test::slow()) {
    // The method finds nothing on a blank picture, so the detections are all that goes in.
    const GpuImage blank = picture({.size = {320, 128}, .background_contrast = 0});
    const std::vector<float> grey{1};
    for (int seed = 0; seed < 3 * test::scale(); ++seed) {
        test::Random random(seed);
        std::vector<std::pair<Box, glm::vec2>> objects(5 + 9 * (seed % 3));
        for (auto& [box, pace] : objects) {
            box = {random.uniform(10, 280), random.uniform(10, 80), random.uniform(14, 24), random.uniform(20, 36)};
            pace = {random.uniform(-2, 2), random.uniform(-1, 1)};
        }
        GpuTracker tracker =
            make_identities({.method = TrackerMethod::ncc, .max_tracks = 99, .remember = 12, .scores = ScoreRange{}});
        reference::Identities expected({320, 128}, 0, 1, 12);
        for (int frame = 0; frame < 40; ++frame) {
            CAPTURE(seed);
            CAPTURE(frame);
            expected.update({0, 0}, {1, 0}, false, [](int, const glm::dvec4& anchor, int) {
                return reference::Identities::Sight{anchor, 0};
            });
            check_same(step(tracker, blank), expected.tracks());
            const std::vector<Detection> detections = noisy_detections(objects, random);
            if (random.uniform() < 0.3f) continue;
            std::vector<reference::Identities::Detection> same;
            same.reserve(detections.size());
            for (const auto& [box, score, class_id] : detections)
                same.push_back({{box.x, box.y, box.w, box.h}, score, class_id, grey});
            expected.associate(same);
            REQUIRE_OK(gpu_tracker_associate(tracker, frame, detections));
            check_same(read(tracker), expected.tracks());
        }
    }
}

TEST_CASE("identities: 1,024 tracks take 1,024 detections, and one past the room is counted") {
    const GpuImage image = picture({.size = {643, 250}});
    std::vector<Detection> detections;
    detections.reserve(k_max_tracks);
    for (int i = 0; i < k_max_tracks; ++i)
        detections.push_back({moved({1, 1, 8, 12}, glm::ivec2(i % 64 * 10, i / 64 * 15))});
    GpuTracker tracker = make_identities({.method = TrackerMethod::ncc, .max_tracks = k_max_tracks});
    for (int frame = 0; frame < 2; ++frame) {
        step(tracker, image);
        REQUIRE_OK(gpu_tracker_associate(tracker, frame, detections));
        std::ranges::reverse(detections);
    }
    const TrackerResult result = read(tracker);
    REQUIRE(result.tracks.size() == k_max_tracks);
    for (int i = 0; i < k_max_tracks; ++i) {
        CHECK(result.tracks[i].id == i + 1);
        CHECK(distance(result.tracks[i].box, detections[i].box) < 0.1f);
        CHECK(result.details[i].detections == 2);
    }

    GpuTracker small = make_identities({.method = TrackerMethod::ncc, .max_tracks = 3});
    step(small, image);
    REQUIRE_OK(gpu_tracker_associate(small, 0, std::span(detections).first(4)));
    CHECK(read(small).unplaced == 1);
    REQUIRE_OK(gpu_tracker_associate(small, 0, detections));
    CHECK(read(small).unplaced == 1 + k_max_tracks - 3);
}

TEST_CASE("identities: a remembered track gives way to a newcomer when there is no room") {
    const Played played = play({.frames = 30, .desc = {.max_tracks = 1}}, [](Shot& shot, float frame) {
        if (frame < 4) shot.show({{20, 30, 26, 56}, 1, k_red});
        if (frame >= 25) shot.show({{260, 30, 26, 56}, 2, k_blue});
    });
    played.check(2, 1);
    CHECK(played.results.back().unplaced == 0);
}

TEST_CASE("identities: the host's own boxes are followed, take detections, and can be refreshed and removed") {
    const Box box{40, 40, 36, 44};
    const auto at = [&](int frame) { return picture({.sprites = {{moved(box, {3 * frame, 0})}}}); };
    GpuTracker tracker = make_identities({.method = each_method(), .max_tracks = 4});
    const TrackId id = add(tracker, at(0), box);
    for (int frame = 0; frame < 4; ++frame) {
        step(tracker, at(frame));
        REQUIRE_OK(gpu_tracker_associate(tracker, frame, {}));
        const Track track = read(tracker).tracks.at(0);
        CHECK(track.state == TrackState::tracked);
        CHECK(distance(track.box, moved(box, {3 * frame, 0})) < 1.5f);
    }
    REQUIRE_OK(gpu_tracker_associate(tracker, 3, std::vector<Detection>{{moved(box, {9, 0}), 0.8f, 6}}));
    CHECK(ids(read(tracker)) == std::vector{id});
    CHECK(read(tracker).tracks[0].class_id == 6);

    const Box other{120, 20, 30, 30};
    REQUIRE_OK(gpu_tracker_refresh(tracker, id, at(3), other));
    CHECK(distance(step(tracker, at(3)).tracks.at(0).box, other) < 1);
    CHECK(distance(step(tracker, picture({.size = {288, 192}, .zoom = 1.5f})).tracks.at(0).box,
                   scaled(other, glm::vec2(1.5f))) < 6);
    REQUIRE_OK(gpu_tracker_remove(tracker, id));
    CHECK(read(tracker).tracks.empty());
}

TEST_CASE("identities: one frame's detections can be given again and again, as by a host that is paused") {
    const Box box{40, 40, 36, 44};
    GpuTracker tracker = make_identities({.method = TrackerMethod::ncc, .max_tracks = 4});
    step(tracker, picture({.sprites = {{box}}}));
    for (int i = 0; i < 100; ++i) REQUIRE_OK(gpu_tracker_associate(tracker, 0, std::vector<Detection>{{box}}));
    CHECK(distance(read(tracker).tracks.at(0).box, box) < 0.01f);
    const Box next = moved(box, {4, 0});
    CHECK(distance(step(tracker, picture({.sprites = {{next}}})).tracks.at(0).box, next) < 2);
}

TEST_CASE("identities: bad settings are refused") {
    CHECK_REFUSED(gpu_tracker_create({.rules = static_cast<TrackerRules>(2)}), invalid_argument, "TrackerRules");
    CHECK_REFUSED(gpu_tracker_create({.rules = TrackerRules::identities, .remember = -1}), invalid_argument,
                  "remember");
    CHECK_REFUSED(gpu_tracker_create({.rules = TrackerRules::identities, .scores = ScoreRange{1, 0}}), invalid_argument,
                  "scores");
    const ReidModel empty;
    CHECK_REFUSED(gpu_tracker_create({.rules = TrackerRules::identities, .reid = &empty}), invalid_argument, "reid");
}
