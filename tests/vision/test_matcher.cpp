// The matcher's peaks, and its calls.
#include "support/hostile_host.h"
#include "vision/matching.h"

#include <cmath>

using namespace fn::gfx;
using enum PixelFormat;
using test::k_large;
using test::k_searched;
using test::k_small;
using test::match;
using test::Matched;
using test::Random;
using test::TestPicture;

namespace {

TestPicture blob(glm::ivec2 size, glm::vec2 centre) {
    TestPicture picture(size, r32f);
    for (int i = 0; i < size.x * size.y; ++i) {
        const glm::vec2 d = glm::vec2(i % size.x, i / size.x) - centre;
        picture.pixels[i][0] = std::exp(-(d.x * d.x + d.y * d.y) / 12);
    }
    return picture;
}

} // namespace

TEST_CASE("three copies of a patch give three peaks, in reading order") {
    Random random(1);
    const glm::ivec2 places[] = {{150, 3}, {0, 70}, {163, 70}};
    for (const glm::ivec2 size : {k_small, k_large}) {
        TestPicture picture = TestPicture::noise(k_searched, rgba8, random);
        const TestPicture patch = TestPicture::noise(size, rgba8, random);
        for (const glm::ivec2 place : places) picture.paste(patch, place);
        for (const MatchScore score : {MatchScore::correlation, MatchScore::squared_difference}) {
            const Matched got = match(picture, patch, {.score = score, .max_peaks = 8, .threshold = 0.8f});
            REQUIRE(got.peaks.size() == 3);
            for (int i = 0; i < 3; ++i) CHECK(got.place(i) == places[i]);
            CHECK(glm::ivec2(got.peaks[0].box.w, got.peaks[0].box.h) == size);
        }
    }
}

TEST_CASE("peaks are the reference's for any number and distance, on plateaus too") {
    Random random(2);
    for (int i = 0; i < 8 * test::scale(); ++i) {
        TestPicture picture = TestPicture::noise(k_searched, r8, random);
        if (i % 2 == 0) picture.paste(TestPicture({120, 90}, r8, 128), {30, 20});
        const auto distance = [&] { return random.integer(1, 1 << random.integer(0, 7)); };
        MatcherDesc desc{.score = MatchScore(i % 4 / 2),
                         .max_peaks = i == 2 ? k_max_match_peaks : random.integer(1, 40)};
        if (i != 1) desc.min_distance = i == 2 ? glm::ivec2(1, 2) : glm::ivec2{distance(), distance()};
        const glm::ivec2 apart = desc.min_distance.value_or(glm::ivec2(9, 5));
        INFO("case ", i, ": ", desc.max_peaks, " peaks, ", apart.x, " by ", apart.y, " apart");

        const Matched got = match(picture, TestPicture::noise(k_small, r8, random), desc);
        reference::Planes merits{got.map.size.x, got.map.size.y, 1, {}};
        for (const float score : got.map.scores) merits.values.push_back(i % 4 < 2 ? score : -score);
        std::vector<reference::Place> places;
        for (std::size_t peak = 0; peak < got.peaks.size(); ++peak) {
            places.push_back({got.place(peak).x, got.place(peak).y});
            REQUIRE(got.peaks[peak].score == got.at(places.back().x, places.back().y));
        }
        CHECK(places == reference::peaks(merits, desc.max_peaks, {apart.x, apart.y}));
    }
}

TEST_CASE("a peak is refined below a pixel, except at the map's edge") {
    const TestPicture pattern = blob(k_small, {8, 4});
    for (const MatchScore score : {MatchScore::correlation, MatchScore::squared_difference}) {
        const Matched got = match(blob({60, 40}, {38.3f, 23.8f}), pattern, {.score = score});
        CHECK(got.place() == glm::ivec2(30, 20));
        CHECK(std::abs(got.peaks[0].offset.x - 0.3f) < 0.03f);
        CHECK(std::abs(got.peaks[0].offset.y + 0.2f) < 0.03f);
        CHECK(match(blob({60, 40}, {8.3f, 35.2f}), pattern, {.score = score}).peaks[0].offset == glm::vec2(0));
    }
}

TEST_CASE("a template is a rectangle of a picture, and any texture may have its origin at the bottom left") {
    Random random(3);
    const TestPicture picture = TestPicture::noise(k_searched, srgb8_alpha8, random);
    TestPicture mask(k_searched, r8);
    mask.paste(TestPicture({12, 30}, r8, 255), {60, 14});
    const GpuImage flipped = picture.upload(Origin::bottom_left), flipped_mask = mask.upload(Origin::bottom_left);
    const ImageView view{gpu_image_texture(flipped), Origin::bottom_left};
    GpuMatcher matcher = gpu_matcher_create();
    for (const glm::ivec2 size : {k_small, k_large}) {
        REQUIRE_OK(gpu_matcher_set_template(
            matcher, {view, Rect{55, 11, size.x, size.y}, {gpu_image_texture(flipped_mask), Origin::bottom_left}}));
        const TestPicture mask_part = mask.crop({55, 11}, size);
        const Matched expected = match(picture, picture.crop({55, 11}, size), {}, &mask_part);
        CHECK(match(matcher, view).map.scores == expected.map.scores);
    }
}

TEST_CASE("a matcher follows new templates with no allocation, polls in order, and leaves its results on the GPU") {
    const test::HostileHost host;
    Random random(4);
    const GpuImage image = TestPicture::noise(k_searched, rgba8, random).upload();
    GpuMatcher matcher = gpu_matcher_create({.max_peaks = 2, .threshold = 0.9f});
    CHECK(gpu_matcher_poll(matcher).status.code == StatusCode::not_ready);
    for (const glm::ivec2 size : {k_small, k_large}) {
        REQUIRE_OK(gpu_matcher_set_template(matcher, {image, Rect{0, 0, size.x, size.y}}));
        match(matcher, image);
        const ContextStats before = test::stats();
        for (const int x : {7, 90}) {
            REQUIRE_OK(gpu_matcher_set_template(matcher, {image, Rect{x, 30, size.x, size.y}}));
            REQUIRE_OK(gpu_matcher_update(matcher, image));
        }
        CHECK(test::stats().allocations == before.allocations);
        CHECK(test::stats().programs_built == before.programs_built);
        CHECK(test::stats().waits == before.waits);

        const auto records = test::download<MatchPeak>(gpu_matcher_buffer(matcher));
        CHECK((records[0].box.x == 90 && records[0].found == 1 && records[1].found == 0 && records[1].box == Box()));
        const auto oldest = gpu_matcher_poll(matcher);
        REQUIRE_OK(oldest);
        CHECK(oldest->peaks.at(0).box.x == 7);
        CHECK(gpu_matcher_read(matcher)->frame == oldest->frame + 1);
    }
    // The score map is a picture like any other.
    GpuMatcher second = gpu_matcher_create();
    REQUIRE_OK(gpu_matcher_set_template(second, {gpu_matcher_scores(matcher), Rect{85, 25, k_small.x, k_small.y}}));
    CHECK(match(second, gpu_matcher_scores(matcher)).place() == glm::ivec2(85, 25));
    CHECK_REFUSED(gpu_matcher_update(matcher, gpu_matcher_scores(matcher)), invalid_argument, "own score map");
    gpu_matcher_destroy(matcher);
    CHECK_REFUSED(gpu_matcher_update(matcher, image), empty_object, "");
    CHECK(gpu_matcher_scores(matcher).texture == 0);
}

TEST_CASE("a matcher refuses bad settings and sizes, and keeps its template") {
    CHECK_REFUSED(gpu_matcher_create({.max_peaks = 0}), invalid_argument, "max_peaks");
    CHECK_REFUSED(gpu_matcher_create({.max_peaks = 1025}), limit_exceeded, "1024");
    CHECK_REFUSED(gpu_matcher_create({.min_distance = glm::ivec2(3, 0)}), invalid_argument, "min_distance");
    CHECK_REFUSED(gpu_matcher_create({.threshold = NAN}), invalid_argument, "threshold");

    Random random(5);
    const GpuImage image = TestPicture::noise({50, 40}, r8, random).upload(), low = TestPicture({50, 8}, r8).upload();
    GpuMatcher matcher = gpu_matcher_create();
    CHECK_REFUSED(gpu_matcher_update(matcher, image), invalid_argument, "no template");
    CHECK_REFUSED(gpu_matcher_read_scores(matcher), invalid_argument, "no update");
    REQUIRE_OK(gpu_matcher_set_template(matcher, {image, Rect{20, 10, k_small.x, k_small.y}}));
    CHECK_REFUSED(gpu_matcher_set_template(matcher, {image, Rect{0, 0, 0, 5}}), invalid_argument, "smallest is 1x1");
    CHECK_REFUSED(gpu_matcher_set_template(matcher, {image, Rect{45, 0, 6, 5}}), invalid_argument, "not inside");
    CHECK_REFUSED(gpu_matcher_set_template(matcher, {.image = image, .mask = low}), invalid_argument, "mask is 50x8");
    CHECK_REFUSED(gpu_matcher_update(matcher, low), invalid_argument, "17x9, is larger than the picture, 50x8");
    CHECK(match(matcher, image).place() == glm::ivec2(20, 10));
}

TEST_CASE("a picture that there is no memory for leaves the matcher usable") {
    ContextDesc desc = test::headless_desc().context;
    desc.memory_budget = 8 << 20;
    const test::OwnContext context(desc);
    Random random(9);
    const GpuImage image = TestPicture::noise(k_searched, r8, random).upload();
    const GpuImage large = gpu_image_create({.size = {1200, 1200}, .format = r8});
    for (const glm::ivec2 size : {k_small, k_large}) {
        GpuMatcher matcher = gpu_matcher_create();
        REQUIRE_OK(gpu_matcher_set_template(matcher, {.image = image, .rect = Rect{21, 13, size.x, size.y}}));
        REQUIRE_OK(gpu_matcher_update(matcher, image));
        CHECK_REFUSED(gpu_matcher_update(matcher, large), out_of_memory, "budget");
        REQUIRE_OK(gpu_matcher_update(matcher, image));
        const Result<MatchResult> result = gpu_matcher_read(matcher);
        CHECK(result->frame == 1);
        CHECK(glm::vec2(result->peaks.at(0).box.x, result->peaks.at(0).box.y) == glm::vec2(21, 13));
    }
}
