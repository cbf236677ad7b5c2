// Score maps.
#include "support/hostile_host.h"
#include "vision/matching.h"

#include <algorithm>
#include <cfloat>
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

const MatcherDesc k_difference{.score = MatchScore::squared_difference};

reference::Planes planes(const TestPicture& picture, bool colour) {
    reference::Planes out{picture.size.x, picture.size.y, colour ? 3 : 1, {}};
    const double levels = std::max(picture.levels(), 1);
    for (int i = 0; i < out.width * out.height; ++i) {
        const auto [r, g, b] = picture.rgb(i % out.width, i / out.width);
        if (colour) out.values.insert(out.values.end(), {r / levels, g / levels, b / levels});
        if (!colour) out.values.push_back((299 * r + 587 * g + 114 * b) / 1000 / levels);
    }
    return out;
}

/// Checks the range of every score, and the corners and a seeded sample of the map against the reference. A squared
/// difference's tolerance is a share of the largest.
Matched check_scores(const TestPicture& picture, const TestPicture& pattern, const MatcherDesc& desc = {},
                     const TestPicture* mask = nullptr, double tolerance = 1e-5) {
    const bool difference = desc.score == MatchScore::squared_difference;
    INFO(pattern.size.x, "x", pattern.size.y, " in ", picture.size.x, "x", picture.size.y, ", format ",
         static_cast<int>(picture.format), ", colour ", desc.colour, ", difference ", difference, ", mask ", !!mask);
    Matched got = match(picture, pattern, desc, mask);
    const glm::ivec2 size = picture.size - pattern.size + 1;
    REQUIRE(got.map.size == size);
    const auto in_range = [&](float score) {
        return difference ? score >= 0 && score <= FLT_MAX : std::abs(score) <= 1;
    };
    CHECK(std::all_of(got.map.scores.begin(), got.map.scores.end(), in_range));

    const reference::Planes image = planes(picture, desc.colour), taps = planes(pattern, desc.colour);
    std::vector<bool> counts;
    for (int i = 0; mask != nullptr && i < taps.width * taps.height; ++i) counts.push_back(mask->pixels[i][0] != 0);
    Random random(7);
    double worst = 0, largest = 0;
    const int samples = std::min(400, 400'000 / (taps.width * taps.height)) * test::scale();
    for (int i = -4; i < samples; ++i) {
        const int x = i < 0 ? (i & 1) * (size.x - 1) : random.integer(0, size.x - 1);
        const int y = i < 0 ? (i >> 1 & 1) * (size.y - 1) : random.integer(0, size.y - 1);
        const reference::MatchScores scores = reference::match(image, taps, counts, x, y);
        worst = std::max(worst, std::abs(got.at(x, y) - (difference ? scores.squared_difference : scores.correlation)));
        largest = std::max(largest, scores.squared_difference);
    }
    CHECK(worst <= tolerance * (difference ? largest : 1));
    return got;
}

/// Each pixel counts with probability `share`.
TestPicture random_mask(glm::ivec2 size, float share, Random& random) {
    TestPicture mask(size, r8);
    for (auto& pixel : mask.pixels) pixel[0] = random.uniform() < share ? random.integer(1, 255) : 0;
    return mask;
}

/// One level either side of `level`.
TestPicture faint_noise(glm::ivec2 size, PixelFormat format, int level, Random& random) {
    TestPicture picture(size, format);
    for (auto& pixel : picture.pixels) pixel[0] = level + random.integer(-1, 1);
    return picture;
}

} // namespace

TEST_CASE("both scores agree with the reference in grey and colour, with and without a mask, on every format") {
    const test::HostileHost host;
    Random random(1);
    int format = 0;
    for (const glm::ivec2 size : {k_small, k_large}) {
        for (const MatcherDesc& desc : {MatcherDesc{}, k_difference, MatcherDesc{.colour = true},
                                        MatcherDesc{.score = MatchScore::squared_difference, .colour = true}}) {
            const TestPicture mask = random_mask(size, 0.7f, random);
            for (const TestPicture* used : {static_cast<const TestPicture*>(nullptr), &mask}) {
                const TestPicture picture = TestPicture::noise(k_searched, PixelFormat(format++ % 10), random);
                const Matched got = check_scores(picture, picture.crop({101, 43}, size), desc, used);
                CHECK(got.place() == glm::ivec2(101, 43));
                CHECK(got.peaks[0].score == (desc.score == MatchScore::correlation ? 1 : 0));
                check_scores(picture, TestPicture::noise(size, PixelFormat(random.integer(0, 9)), random), desc, used);
            }
        }
    }
}

TEST_CASE("templates from one pixel to the whole picture match") {
    Random random(2);
    const TestPicture picture = TestPicture::noise({125, 67}, rgba8, random);
    for (const glm::ivec2 size : {glm::ivec2(1, 1), {8, 3}, {32, 32}, picture.size}) {
        check_scores(picture, picture.crop(picture.size - size, size));
    }
    if (!test::limits().software) { // A GPU has other kernels for the largest direct sums.
        const TestPicture pattern = picture.crop({9, 5}, {31, 29}), mask = random_mask(pattern.size, 0.7f, random);
        check_scores(picture, pattern, {.colour = true});
        check_scores(picture, pattern, {}, &mask);
        check_scores(picture, pattern, k_difference, &mask);
    }
    const TestPicture strip = TestPicture::noise({3001, 70}, r8, random);
    CHECK(check_scores(strip, strip.crop({777, 1}, {1101, 67})).place() == glm::ivec2(777, 1));
}

TEST_CASE("seeded sizes and settings agree with the reference" * test::too_long_for_ci()) {
    Random random(3);
    for (int i = 0; i < 3 * test::scale(); ++i) {
        const auto side = [&](int most) { return random.integer(1, 1 << random.integer(2, most)); };
        const glm::ivec2 size = i % 2 == 0 ? glm::ivec2{side(5), side(5)} : glm::ivec2{side(11), side(11)};
        const auto format = PixelFormat(random.integer(0, 9));
        const TestPicture picture = TestPicture::noise(size + glm::ivec2{side(11), side(11)} - 1, format, random);
        const TestPicture mask = random_mask(size, i % 4 == 0 ? 0.5f : 0.999f, random);
        const MatcherDesc desc{.score = MatchScore(random.integer(0, 1)), .colour = random.integer(0, 1) == 1};
        check_scores(picture, TestPicture::noise(size, format, random), desc, i % 3 == 0 ? &mask : nullptr, 1e-4);
    }
}

TEST_CASE("a flat template scores 0 everywhere, and so does one that is masked out") {
    Random random(4);
    for (const glm::ivec2 size : {k_small, k_large}) {
        const TestPicture picture = TestPicture::noise(k_searched, rgba8, random), nothing(size, r8);
        CHECK(match(picture, TestPicture(size, rgba8, 77)).all_zero());
        CHECK(match(picture, TestPicture(size, rgba32f, 0.1f), {.colour = true}).all_zero());
        CHECK(match(picture, picture.crop({0, 0}, size), {}, &nothing).all_zero());
        CHECK(match(picture, picture.crop({0, 0}, size), k_difference, &nothing).all_zero());
    }
}

TEST_CASE("the flat half of a picture scores exactly 0, with a mask too") {
    Random random(5);
    for (const glm::ivec2 size : {k_small, k_large}) {
        for (const auto& [format, level] : {std::pair(rgba8, 0.0f), {r16, 65535.0f}, {r32f, 0.7f}}) {
            TestPicture picture = TestPicture::noise(k_searched, format, random);
            picture.paste(TestPicture({103, k_searched.y}, format, level), {100, 0});
            const TestPicture pattern = TestPicture::noise(size, format, random);
            const TestPicture ones(size, r8, 1), holes = random_mask(size, 0.9f, random);
            for (const TestPicture* mask : {static_cast<const TestPicture*>(nullptr), &ones, &holes}) {
                const Matched got = check_scores(picture, pattern, {}, mask);
                int not_zero = 0;
                for (int i = 0; i < std::ssize(got.map.scores); ++i) {
                    not_zero += i % got.map.size.x >= 100 && got.map.scores[i] != 0;
                }
                CHECK(not_zero == 0);
            }
        }
    }
}

TEST_CASE("a bright picture with faint texture agrees with the reference, cropped or not") {
    Random random(6);
    for (const glm::ivec2 size : {k_small, k_large}) {
        for (const auto& [format, level] : {std::pair(r8, 250), {r16, 65000}, {r32f, 1'000'000}}) {
            const TestPicture picture = faint_noise({381, 211}, format, level, random);
            const TestPicture pattern = picture.crop({300, 150}, size), mask = random_mask(size, 0.97f, random);
            const Matched whole = check_scores(picture, pattern);
            const Matched part = check_scores(picture.crop({170, 90}, k_searched), pattern);
            CHECK(whole.place() == glm::ivec2(300, 150));
            CHECK(std::abs(whole.at(213, 111) - part.at(43, 21)) < 1e-5);
            CHECK(check_scores(picture, pattern, {}, &mask).place() == glm::ivec2(300, 150));
            CHECK(check_scores(picture, pattern, k_difference).place() == glm::ivec2(300, 150));
        }
    }
}

TEST_CASE("faint texture is matched beside strong contrast") {
    Random random(7);
    for (const glm::ivec2 size : {k_small, k_large}) {
        TestPicture picture = faint_noise(k_searched, r8, 250, random);
        picture.paste(faint_noise({120, k_searched.y}, r8, 1, random), {0, 0});
        const TestPicture mask = random_mask(size, 0.9f, random);
        CHECK(check_scores(picture, picture.crop({150, 60}, size), {}, &mask, 1e-4).place() == glm::ivec2(150, 60));
    }
    TestPicture hdr = TestPicture::noise(k_searched, r32f, random);
    hdr.paste(TestPicture({9, 9}, r32f, 60'000), {30, 30});
    check_scores(hdr, hdr.crop({150, 60}, k_small));
    CHECK(check_scores(hdr, hdr.crop({150, 60}, k_large), {}, nullptr, 1e-3).place() == glm::ivec2(150, 60));
}

TEST_CASE("a picture's scores do not depend on its scale, nor on the pictures before it") {
    Random random(11);
    const TestPicture plain = TestPicture::noise(k_searched, r32f, random);
    const GpuImage pattern = plain.crop({101, 43}, k_large).upload();
    GpuMatcher matcher = gpu_matcher_create();
    REQUIRE_OK(gpu_matcher_set_template(matcher, {pattern}));
    const std::vector<float> expected = check_scores(plain, plain.crop({101, 43}, k_large)).map.scores;
    for (const int exponent : {39, -40, 0}) {
        CAPTURE(exponent);
        TestPicture scaled = plain;
        for (auto& pixel : scaled.pixels) pixel[0] = std::ldexp(pixel[0], exponent);
        REQUIRE_OK(gpu_matcher_update(matcher, scaled.upload()));
        const std::vector<float> scores = gpu_matcher_read_scores(matcher)->scores;
        CHECK(std::ranges::equal(scores, expected, [](float a, float b) { return std::abs(a - b) < 1e-6f; }));
    }
}

TEST_CASE("faint texture is matched at the far end of long rows and columns of strong contrast") {
    Random random(12);
    for (const glm::ivec2 size : {glm::ivec2(4099, 47), {47, 4099}}) {
        TestPicture picture = TestPicture::noise(size, r8, random);
        picture.paste(faint_noise(glm::min(size, 1500), r8, 250, random), size - glm::min(size, 1500));
        const glm::ivec2 side(33, 33), place = size - 40;
        CHECK(check_scores(picture, picture.crop(place, side), {}, nullptr, 1e-4).place() == place);
    }
}

TEST_CASE("white on white differs by exactly 0") {
    for (const glm::ivec2 size : {k_small, k_large}) {
        CHECK(match(TestPicture(k_searched, rgba8, 255), TestPicture(size, rgba8, 255), k_difference).all_zero());
    }
}

TEST_CASE("pixels that are not finite read as 0, and huge ones give scores in range") {
    Random random(8);
    for (const glm::ivec2 size : {k_small, k_large}) {
        TestPicture picture = TestPicture::noise(k_searched, r32f, random);
        picture.at(50, 50)[0] = picture.at(51, 52)[0] = 0;
        const Matched expected = match(picture, picture.crop({45, 45}, size));
        picture.at(50, 50)[0] = NAN;
        picture.at(51, 52)[0] = INFINITY;
        CHECK(match(picture, picture.crop({45, 45}, size)).map.scores == expected.map.scores);
        picture.at(3, 3)[0] = FLT_MAX;
        picture.at(4, 3)[0] = -FLT_MAX;
        for (const MatcherDesc& desc : {MatcherDesc{}, k_difference}) {
            const std::vector<float> scores = match(picture, picture.crop({0, 0}, size), desc).map.scores;
            CHECK(std::all_of(scores.begin(), scores.end(), [](float score) { return std::isfinite(score); }));
        }
    }
}

TEST_CASE("a mask with more corners than one invocation may loop over is summed in full") {
    Random random(9);
    const TestPicture picture = TestPicture::noise({1024, 120}, r8, random);
    const TestPicture mask = random_mask({1000, 117}, 0.5f, random);
    CHECK(check_scores(picture, picture.crop({20, 2}, mask.size), {}, &mask).place() == glm::ivec2(20, 2));
}

TEST_CASE("long work runs as many bounded dispatches") {
    // A software renderer's bounds are lower, and the case's own sizes would take it many seconds.
    const bool small = test::limits().software;
    const glm::ivec2 size = small ? k_large : glm::ivec2(512, 512);
    Random random(10);
    const TestPicture picture = TestPicture::noise(small ? glm::ivec2(381, 211) : glm::ivec2(3840, 2160), r8, random);
    const TestPicture mask = random_mask(size, 0.99f, random);
    const auto dispatches = test::stats().dispatches;
    CHECK(check_scores(picture, picture.crop({300, 150}, size), {}, &mask).place() == glm::ivec2(300, 150));
    CHECK(test::stats().dispatches - dispatches > 12);
    if (!small) CHECK(check_scores(picture, picture.crop({5, 1}, picture.size - 7)).place() == glm::ivec2(5, 1));
}
