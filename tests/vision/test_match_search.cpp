// Templates with scales or alpha.
#include "reference/scene.h"
#include "reference/soft_match.h"
#include "support/hostile_host.h"
#include "vision/matching.h"

#include <algorithm>
#include <cmath>

using namespace fn::gfx;
using reference::Planes;
using test::k_searched;
using test::Random;

namespace {

// Pictures here have four channels from 0 to 1, with straight alpha.

template <class Pixel>
Planes painted(glm::ivec2 size, const Pixel& pixel) {
    Planes planes{size.x, size.y, 4, {}};
    for (int i = 0; i < size.x * size.y; ++i) {
        const glm::dvec4 colour = pixel(glm::ivec2(i % size.x, i / size.x));
        for (int c = 0; c < 4; ++c) planes.values.push_back(std::round(255 * std::clamp(colour[c], 0.0, 1.0)) / 255);
    }
    return planes;
}

glm::dvec4 pixel_of(const Planes& planes, glm::ivec2 p) {
    return {planes.at(p.x, p.y, 0), planes.at(p.x, p.y, 1), planes.at(p.x, p.y, 2), planes.at(p.x, p.y, 3)};
}

Planes drawn(const reference::Scene& scene) {
    const std::vector<std::uint8_t> bytes = scene.draw();
    return painted(scene.size, [&](glm::ivec2 p) {
        const std::uint8_t* rgb = &bytes[4 * (p.y * scene.size.x + p.x)];
        return glm::dvec4(rgb[0], rgb[1], rgb[2], 255) / 255.0;
    });
}

Planes speckled(glm::ivec2 size, Random& random) {
    return painted(size, [&](glm::ivec2) {
        return glm::dvec4{random.uniform(), random.uniform(), random.uniform(), 1};
    });
}

Planes filled(glm::ivec2 size, double level) {
    return painted(size, [&](glm::ivec2) { return glm::dvec4(level, level, level, 1); });
}

/// `pattern` laid over `ground`.
Planes over(const Planes& ground, const Planes& pattern, glm::ivec2 corner) {
    return painted({ground.width, ground.height}, [&](glm::ivec2 p) {
        const glm::ivec2 in = p - corner;
        if (in.x < 0 || in.y < 0 || in.x >= pattern.width || in.y >= pattern.height) return pixel_of(ground, p);
        const glm::dvec4 top = pixel_of(pattern, in);
        return glm::dvec4(glm::dvec3(top * top.a + pixel_of(ground, p) * (1 - top.a)), 1);
    });
}

/// A disc with a bar across it, and a soft black shadow.
Planes badge(int side) {
    return painted(glm::ivec2(side), [&](glm::ivec2 p) {
        const glm::dvec2 d = (glm::dvec2(p) + 0.5) / double(side) - 0.5;
        const double disc = std::clamp((0.27 - std::hypot(d.x, d.y)) * side + 0.5, 0.0, 1.0);
        const double shadow = 0.4 * std::clamp((0.42 - std::hypot(d.x, d.y - 0.06)) / 0.2, 0.0, 1.0);
        const double alpha = disc + shadow * (1 - disc);
        const glm::dvec3 face = std::abs(d.x + d.y / 3) < 0.06 ? glm::dvec3(1) : glm::dvec3(0.2, 0.4, 0.9);
        return glm::dvec4(face * (alpha > 0 ? disc / alpha : 0), alpha);
    });
}

/// A ring of one colour with a gap at `gap` radians. `edge` is the width of its soft edge in pixels.
Planes glyph(int side, double level, double gap, double edge) {
    return painted(glm::ivec2(side), [&](glm::ivec2 p) {
        const glm::dvec2 d = glm::dvec2(p) + 0.5 - side / 2.0;
        const double ring = 0.1 * side - std::abs(std::hypot(d.x, d.y) - 0.3 * side);
        const double inside = std::min(ring, 0.22 * side - d.x * std::cos(gap) - d.y * std::sin(gap));
        return glm::dvec4(level, level, level, inside / edge + 0.5);
    });
}

GpuImage uploaded(const Planes& planes) {
    std::vector<std::uint8_t> bytes;
    bytes.reserve(planes.values.size());
    for (const double value : planes.values) bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * value)));
    return test::make_image({planes.width, planes.height}, PixelFormat::rgba8, bytes);
}

/// As the reference takes them: luma or colour, premultiplied, and for a template its opacity.
Planes compared(const Planes& planes, bool colour, bool with_opacity) {
    Planes out{planes.width, planes.height, (colour ? 3 : 1) + (with_opacity ? 1 : 0), {}};
    for (std::size_t i = 0; i < planes.values.size(); i += 4) {
        const double* v = &planes.values[i];
        if (colour) out.values.insert(out.values.end(), {v[0] * v[3], v[1] * v[3], v[2] * v[3]});
        if (!colour) out.values.push_back((0.299 * v[0] + 0.587 * v[1] + 0.114 * v[2]) * v[3]);
        if (with_opacity) out.values.push_back(v[3]);
    }
    return out;
}

struct Sought {
    Planes picture, pattern;
    MatcherDesc desc = {};
    bool shape_alone = false;

    [[nodiscard]] std::vector<MatchPeak> peaks() const {
        GpuMatcher matcher = gpu_matcher_create(desc);
        REQUIRE_OK(gpu_matcher_set_template(matcher, {.image = uploaded(pattern), .alpha = TemplateAlpha::straight}));
        REQUIRE_OK(gpu_matcher_update(matcher, uploaded(picture)));
        return gpu_matcher_read(matcher)->peaks;
    }

    /// The peaks, each held to the reference's score of its box.
    [[nodiscard]] std::vector<MatchPeak> checked_peaks() const {
        const Planes image = compared(picture, desc.colour, false), taps = compared(pattern, desc.colour, true);
        std::vector<MatchPeak> found = peaks();
        REQUIRE(!found.empty());
        for (const auto& [box, offset, score, is_found] : found) {
            const auto expected = soft_match(image, resized(taps, box.w, box.h), shape_alone, box.x, box.y);
            const double area = pattern.width * pattern.height;
            if (desc.score == MatchScore::correlation)
                CHECK(std::abs(score - expected.correlation) < 1e-4);
            else
                CHECK(std::abs(score / area - expected.squared_difference / (box.w * box.h)) < 1e-5);
        }
        return found;
    }
};

constexpr MatcherDesc k_half_to_double{.min_scale = 0.5f, .max_scale = 2};

Box whole_box(int x, int y, int w, int h) {
    const glm::vec4 numbers(x, y, w, h);
    return {numbers.x, numbers.y, numbers.z, numbers.w};
}

float corner_error(const Box& a, const Box& b) {
    return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.w - b.w), std::abs(a.h - b.h)});
}

} // namespace

TEST_CASE("a template is found at any size between the scales, among others like it, with the reference's score" *
          test::slow()) {
    const test::HostileHost host;
    Random random(1);
    for (int i = 0; i < 6 * test::scale(); ++i) {
        const glm::ivec2 size(random.integer(24, 70), random.integer(20, 50));
        const float scale = i < 2 ? 0.5f + 1.5f * i : std::exp2(random.uniform(-1, 1));
        const glm::ivec2 shown(std::lround(size.x * scale), std::lround(size.y * scale));
        // The first two touch the picture's edges.
        const glm::ivec2 room = k_searched - shown;
        const glm::ivec2 at = i < 2 ? room * i : glm::ivec2{random.integer(0, room.x), random.integer(0, room.y)};
        const Box truth = whole_box(at.x, at.y, shown.x, shown.y);
        INFO("case ", i, ": ", size.x, "x", size.y, " at ", scale);
        Sought sought{drawn({k_searched, {{{10, 60, 50, 40}, 2}, {{130, 8, 60, 45}, 3}, {truth, 9}}}),
                      drawn({size, {{whole_box(0, 0, size.x, size.y), 9}}}), k_half_to_double};
        sought.desc.max_peaks = 3;
        sought.desc.colour = i % 3 == 1;
        sought.desc.score = i % 3 == 2 ? MatchScore::squared_difference : MatchScore::correlation;
        CHECK(corner_error(sought.checked_peaks().front().box, truth) <= 1);
    }
}

TEST_CASE("the search finds the box that trying every size at every place finds") {
    Random random(2);
    for (int i = 0; i < 2 * test::scale(); ++i) {
        // No copy of the template is there, so the best box is barely better than many others.
        const Sought sought{
            speckled({75, 41}, random), speckled({15, 9}, random), {.min_scale = 0.8f, .max_scale = 1.4f}};
        const Planes image = compared(sought.picture, false, false), taps = compared(sought.pattern, false, true);
        std::pair<double, Box> best;
        for (int width = 12; width <= 21; ++width) {
            const Planes scaled = resized(taps, width, static_cast<int>(std::lround(width * 0.6)));
            for (int y = 0; y <= image.height - scaled.height; ++y) {
                for (int x = 0; x <= image.width - width; ++x) {
                    const double score = soft_match(image, scaled, false, x, y).correlation;
                    if (score > best.first) best = {score, whole_box(x, y, width, scaled.height)};
                }
            }
        }
        CHECK(sought.checked_peaks().front().box == best.second);
    }
}

TEST_CASE("a large template of fine detail is found to the pixel" * test::slowest()) {
    Random random(3);
    // The smaller is for a software renderer's sake, and is still missed if wide cells skip pixels.
    const glm::ivec2 size = test::limits().software ? glm::ivec2(2100, 420) : glm::ivec2(2900, 1300);
    const Planes pattern = speckled(size, random);
    const int width = size.x * 113 / 100;
    const Planes scaled = resized(pattern, width, static_cast<int>(std::lround(1.0 * width * size.y / size.x)));
    const Sought sought{
        over(speckled(size * 3 / 2, random), scaled, {37, 21}), pattern, {.min_scale = 0.9f, .max_scale = 1.3f}};
    const MatchPeak peak = sought.checked_peaks().front();
    CHECK(peak.box == whole_box(37, 21, scaled.width, scaled.height));
    CHECK(peak.score > 0.999f);
}

TEST_CASE("copies at several sizes give a peak each, and equal ones come in reading order") {
    Random random(4);
    const Planes pattern = speckled({20, 14}, random);
    Sought sought{over(filled(k_searched, 0.5), resized(pattern, 30, 21), {90, 9}), pattern, k_half_to_double};
    for (const glm::ivec2 corner : {glm::ivec2(183, 40), {3, 70}, {23, 70}})
        sought.picture = over(sought.picture, pattern, corner);
    sought.desc.max_peaks = 8;
    sought.desc.threshold = 0.9f;
    std::vector<Box> boxes;
    for (const MatchPeak& peak : sought.checked_peaks()) boxes.push_back(peak.box);
    std::erase(boxes, Box{90, 9, 30, 21});
    CHECK(boxes == std::vector<Box>{{183, 40, 20, 14}, {3, 70, 20, 14}, {23, 70, 20, 14}});
    CHECK(sought.peaks().size() == 4);
    sought.desc.min_distance = glm::ivec2(21, 1);
    CHECK(sought.peaks().size() == 3);
}

TEST_CASE("hundreds of copies are all found") {
    Random random(5);
    const Planes pattern = speckled({9, 7}, random);
    const Planes picture =
        painted({22 * 9, 17 * 7}, [&](glm::ivec2 p) { return pixel_of(pattern, p % glm::ivec2(9, 7)); });
    const std::vector<MatchPeak> peaks = Sought{picture, pattern, {.max_peaks = 400, .threshold = 0.99f}}.peaks();
    REQUIRE(peaks.size() == 22 * 17);
    for (int i = 0; i < 22 * 17; ++i) REQUIRE(peaks[i].box == whole_box(i % 22 * 9, i / 22 * 7, 9, 7));
}

TEST_CASE("a template with a soft shadow matches perfectly on any flat ground, and is found on a busy one") {
    Random random(6);
    for (const int side : {19, 48}) {
        for (const MatcherDesc& desc : {MatcherDesc{.max_peaks = 4}, MatcherDesc{.colour = true, .max_peaks = 4},
                                        MatcherDesc{.score = MatchScore::squared_difference, .max_peaks = 4}}) {
            for (const double ground : {0.1, 0.95, -1.0}) {
                INFO("side ", side, ", ground ", ground, ", colour ", desc.colour, ", score ", int(desc.score));
                const Planes under = ground < 0 ? speckled(k_searched, random) : filled(k_searched, ground);
                const Planes picture = over(over(under, glyph(40, 0.3, 0, 1), {20, 20}), badge(side), {131, 57});
                const MatchPeak peak = Sought{picture, badge(side), desc}.checked_peaks().front();
                CHECK(peak.box == whole_box(131, 57, side, side));
                if (ground < 0) continue;
                CHECK((desc.score == MatchScore::correlation ? 1 - peak.score : peak.score / side / side) < 1e-4);
            }
        }
    }
    const Sought scaled{over(filled(k_searched, 0.8), badge(72), {40, 31}), badge(48), k_half_to_double};
    CHECK(corner_error(scaled.checked_peaks().front().box, {40, 31, 72, 72}) <= 1);
}

TEST_CASE("a template of one colour is found by its shape, in any tint, with hard edges too") {
    for (const double edge : {1.0, 0.001}) {
        for (const auto& [ground, tint] : {std::pair(0.9, 0.0), {0.15, 1.0}}) {
            Planes picture = filled(k_searched, ground);
            for (int i = 0; i < 5; ++i) picture = over(picture, glyph(30, tint, 0.4 * i, edge), {5 + 38 * i, 11 * i});
            picture = over(picture, filled({120, 40}, tint), {0, 79});
            const auto peaks = Sought{picture, glyph(30, 0, 1.2, edge), {.max_peaks = 3}, true}.checked_peaks();
            CHECK(peaks[0].box == Box{119, 33, 30, 30});
            CHECK(peaks[0].score > 0.9999f);
            CHECK(peaks.at(1).score < 0.99f);
        }
    }
}

TEST_CASE("hard alpha, premultiplied alpha and a scaled mask agree with what they stand for") {
    Random random(7);
    const Planes picture = speckled(k_searched, random);
    const Planes cut_out = painted(test::k_large, [&](glm::ivec2 p) {
        const glm::dvec3 noisy = glm::dvec3(pixel_of(picture, p + 60)) + 0.3 * random.uniform(-1, 1);
        return glm::dvec4(noisy, p.x + p.y > 25);
    });
    const GpuImage image = uploaded(picture), pattern = uploaded(cut_out);
    const GpuImage mask =
        uploaded(painted(test::k_large, [&](glm::ivec2 p) { return glm::dvec4(pixel_of(cut_out, p).a); }));
    const auto best = [&](const MatcherDesc& desc, const MatchTemplate& source) {
        GpuMatcher matcher = gpu_matcher_create(desc);
        REQUIRE_OK(gpu_matcher_set_template(matcher, source));
        REQUIRE_OK(gpu_matcher_update(matcher, image));
        return gpu_matcher_read(matcher)->peaks.at(0);
    };
    const MatchPeak masked = best({}, {.image = pattern, .mask = mask});
    for (const MatchPeak& peak : {best({}, {.image = pattern, .alpha = TemplateAlpha::straight}),
                                  best(k_half_to_double, {.image = pattern, .mask = mask})}) {
        CHECK(peak.box == masked.box);
        CHECK(peak.score == doctest::Approx(masked.score).epsilon(1e-5));
        CHECK(std::abs(peak.offset.x - masked.offset.x) + std::abs(peak.offset.y - masked.offset.y) < 0.004f);
    }

    const Planes soft = badge(48), multiplied = compared(soft, true, true);
    const GpuImage floats = test::make_image({48, 48}, PixelFormat::rgba32f,
                                             std::vector<float>(multiplied.values.begin(), multiplied.values.end()));
    const MatchPeak straight = best({}, {.image = uploaded(soft), .alpha = TemplateAlpha::straight});
    const MatchPeak premultiplied = best({}, {.image = floats, .alpha = TemplateAlpha::premultiplied});
    CHECK(premultiplied.box == straight.box);
    CHECK(premultiplied.score == doctest::Approx(straight.score).epsilon(1e-5));
}

TEST_CASE("nothing to correlate scores 0, and faint texture on a bright picture is found") {
    Random random(8);
    const Planes noise = speckled(k_searched, random), pattern = speckled({30, 20}, random);
    const Planes clear = painted({30, 20}, [](glm::ivec2) { return glm::dvec4(0); });
    CHECK(Sought{noise, filled({30, 20}, 0.3), k_half_to_double}.peaks().at(0).score == 0);
    CHECK(Sought{noise, clear, k_half_to_double}.peaks().at(0).score == 0);
    CHECK(Sought{filled(k_searched, 0.7), pattern, k_half_to_double}.peaks().at(0).score == 0);

    const Planes faint = painted(k_searched, [&](glm::ivec2 p) {
        return glm::dvec4(glm::dvec3(p.x < 90 ? 0 : 250 + random.integer(-1, 1)) / 255.0, 1);
    });
    const Planes patch = painted({40, 30}, [&](glm::ivec2 p) { return pixel_of(faint, p + glm::ivec2(91, 50)); });
    const MatchPeak peak = Sought{faint, patch, k_half_to_double}.checked_peaks().front();
    CHECK((peak.box == Box{91, 50, 40, 30} && peak.score == 1));
}

TEST_CASE("a search neither allocates nor waits in a frame, has no map, and refuses what it cannot do") {
    CHECK_REFUSED(gpu_matcher_create({.min_scale = 2, .max_scale = 1}), invalid_argument, "the scales are 2 to 1");
    CHECK_REFUSED(gpu_matcher_create({.min_scale = NAN}), invalid_argument, "the scales");
    CHECK_REFUSED(gpu_matcher_create({.max_scale = 9}), limit_exceeded, "0.125 and 8");

    Random random(9);
    const GpuImage image = uploaded(speckled(k_searched, random)), low = uploaded(filled({203, 9}, 0));
    GpuMatcher matcher = gpu_matcher_create({.min_scale = 0.5f, .max_scale = 8});
    REQUIRE_OK(gpu_matcher_set_template(matcher, {image, Rect{50, 40, 30, 20}}));
    REQUIRE_OK(gpu_matcher_update(matcher, image));
    const ContextStats before = test::stats();
    REQUIRE_OK(gpu_matcher_update(matcher, image));
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);
    CHECK(test::stats().waits == before.waits);
    CHECK_REFUSED(gpu_matcher_update(matcher, low), invalid_argument, "15x10 at its smallest, is larger");
    CHECK_REFUSED(gpu_matcher_set_template(matcher, {gpu_image_create({.size = {4097, 1}})}), limit_exceeded, "4096");
    CHECK_REFUSED(gpu_matcher_read_scores(matcher), unsupported, "no map");
    REQUIRE_OK(gpu_matcher_update(matcher, image));
    CHECK(test::download<MatchPeak>(gpu_matcher_buffer(matcher)).at(0).box == Box{50, 40, 30, 20});

    GpuMatcher plain = gpu_matcher_create();
    for (const TemplateAlpha alpha : {TemplateAlpha::ignored, TemplateAlpha::straight, TemplateAlpha::ignored}) {
        REQUIRE_OK(gpu_matcher_set_template(plain, {.image = image, .rect = Rect{50, 40, 17, 9}, .alpha = alpha}));
        REQUIRE_OK(gpu_matcher_update(plain, image));
        CHECK(gpu_matcher_read(plain)->peaks.at(0).box == Box{50, 40, 17, 9});
        CHECK((gpu_matcher_scores(plain).texture != 0) == (alpha == TemplateAlpha::ignored));
    }
}
