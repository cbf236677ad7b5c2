// Everything that reads pictures must give the same for YUV as for the RGB that the reference makes of it. Each is
// held to its own reference, on RGB, by its own tests.
#include "core/pictures.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/nn/gpu_crops.h"
#include "gfx/nn/gpu_detector.h"
#include "onnx/model_text.h"
#include "reference/histogram.h"
#include "support/hostile_host.h"
#include "vision/matching.h"
#include "vision/tracking.h"

#include <algorithm>

using namespace fn::gfx;
using test::Random;
using test::TestPicture;

namespace {

constexpr glm::ivec2 k_stored{171, 123};

/// One frame as planes, and as the reference's RGB.
struct BothWays {
    GpuImage planes;
    ImageView view;
    TestPicture expected;
    GpuImage rgb = expected.upload();
};

/// A sprite `shift` pixels along, on a textured ground. Its three channels stand for Y, U and V.
BothWays both_ways(const YuvFormat& format, bool turned_part, float shift = 0) {
    const auto drawn = reference::Scene{k_stored, {{{60 + shift, 40 + shift, 40, 40}}}}.draw();
    reference::YuvSamples samples(k_stored, format);
    for (int c = 0; c < 3; ++c) {
        auto& plane = samples.planes[c];
        for (int i = 0; i < plane.size.x * plane.size.y; ++i) {
            const glm::ivec2 p =
                glm::ivec2(i % plane.size.x, i / plane.size.x) * (c > 0 ? samples.step() : glm::ivec2(1));
            const int byte = drawn[4 * (p.y * k_stored.x + p.x) + c];
            plane.values[i] = (c > 0 ? 64 + byte / 2 : byte) * ((1 << format.bits) - 1) / 255;
        }
    }
    GpuImage planes = test::make_yuv(samples);
    ImageView view = planes;
    if (turned_part) {
        view.part = Rect{31, 3, 101, 117};
        view.turn = Turn::right;
    }
    return {std::move(planes), view, test::defined_rgb(samples, view)};
}

/// Calls `check(format, turned_part)` for each layout, and for two as a turned part.
template <class Check>
void for_each_layout(const Check& check) {
    const test::HostileHost host;
    Random random(1);
    const std::vector<YuvFormat> layouts = test::yuv_layouts();
    for (std::size_t i = 0; i < layouts.size() + 2; ++i) {
        const YuvFormat format = test::with_seeded_colours(layouts[i % layouts.size()], random);
        INFO(test::describe(format), ", case ", i);
        check(format, i >= layouts.size());
    }
}

} // namespace

TEST_CASE("histograms of every YUV layout are exact") {
    GpuImageHistogram histogram = gpu_image_histogram_create();
    for_each_layout([&](const YuvFormat& format, bool turned_part) {
        const BothWays frame = both_ways(format, turned_part);
        const Rect rect{7, 5, 91, 83};
        REQUIRE_OK(gpu_image_histogram_update(histogram, frame.view, {rect}));
        const auto got = gpu_image_histogram_read(histogram);
        const reference::Axis axis{256, 0, static_cast<double>(frame.expected.levels())};
        for (int channel = 0; channel < 4; ++channel) {
            std::vector<std::uint32_t> expected(256);
            for (int i = 0; i < rect.w * rect.h; ++i) {
                const reference::Rgb rgb = frame.expected.rgb(rect.x + i % rect.w, rect.y + i / rect.w);
                ++expected[axis.bin(channel < 3 ? rgb[channel] : reference::luma(rgb, true))];
            }
            CHECK(got->histograms.at(channel).bins == expected);
        }
    });
}

TEST_CASE("the matcher takes every YUV layout, as its picture and as its template") {
    GpuMatcher matcher = gpu_matcher_create({.colour = true});
    for_each_layout([&](const YuvFormat& format, bool turned_part) {
        const BothWays frame = both_ways(format, turned_part);
        const Rect rect{61, 45, test::k_small.x, test::k_small.y};
        REQUIRE_OK(gpu_matcher_set_template(matcher, {frame.view, rect}));
        const test::Matched got = test::match(matcher, frame.view);
        CHECK(got.place() == glm::ivec2(61, 45));
        REQUIRE_OK(gpu_matcher_set_template(matcher, {frame.rgb, rect}));
        CHECK(got.map.scores == test::match(matcher, frame.rgb).map.scores);
    });
}

TEST_CASE("the trackers take every YUV layout") {
    const TrackerMethod method = tracking::each_method();
    for_each_layout([&](const YuvFormat& format, bool turned_part) {
        const BothWays first = both_ways(format, turned_part), second = both_ways(format, turned_part, 3);
        const Box start = turned_part ? Box{40, 29, 40, 40} : Box{60, 40, 40, 40};
        const auto follow = [&](const ImageView& from, const ImageView& to) {
            GpuTracker tracker = tracking::make_tracker({.method = method, .max_tracks = 1});
            tracking::add(tracker, from, start);
            return tracking::step(tracker, to).tracks.at(0);
        };
        const Track got = follow(first.view, second.view), expected = follow(first.rgb, second.rgb);
        CHECK(got.box == expected.box);
        CHECK(got.score == expected.score);
        CHECK(tracking::distance(got.box, tracking::moved(start, {turned_part ? -3 : 3, 3})) < 1.5f);
    });
}

TEST_CASE("a detector takes every YUV layout, and converts it once") {
    const std::vector<float> weights = Random(2).floats(std::size_t{6} * 3 * 16 * 16, -0.1f, 0.1f);
    // Its output has the shape of FastestDet's.
    const test::ModelText model{
        .inputs = {{"x", {1, 3, 64, 64}}},
        .weights = {{.name = "w", .shape = {6, 3, 16, 16}, .values = {weights.begin(), weights.end()}}},
        .nodes = {{"Conv", {"x", "w"}, "c", {{"strides", test::Integers{16, 16}}}}, {"Sigmoid", {"c"}, "y"}}};
    const Graph graph = model.load();
    const auto head = detector_head_for(graph, "fastestdet");
    GpuDetector detector = gpu_detector_create(graph, {.min_score = 0.01f, .head = &head.value});
    REQUIRE_OK(detector);
    for_each_layout([&](const YuvFormat& format, bool turned_part) {
        const BothWays frame = both_ways(format, turned_part);
        const auto detect = [&](const ImageView& view) {
            const auto before = test::stats().dispatches;
            REQUIRE_OK(gpu_detector_run(detector, view));
            return std::pair(gpu_detector_read(detector)->detections, test::stats().dispatches - before);
        };
        const auto [got, dispatches] = detect(frame.view);
        const auto [expected, plain_dispatches] = detect(frame.rgb);
        CHECK(dispatches == plain_dispatches + 1);
        REQUIRE(got.size() == expected.size());
        CHECK(got.size() > 2);
        for (std::size_t i = 0; i < got.size(); ++i) {
            CHECK(got[i].box == expected[i].box);
            CHECK(got[i].score == expected[i].score);
        }
    });
}

TEST_CASE("crops take every YUV layout, and see nothing outside a part") {
    const TensorShape shape{2, 3, 13, 17};
    GpuCrops crops = gpu_crops_create(shape, {.angle = 0.3f});
    Tensor batch = tensor_create(shape);
    const Ssbo boxes = test::make_ssbo<Box>({{20.5f, 31, 60, 47}, {90, 80, 95, 60}});
    for_each_layout([&](const YuvFormat& format, bool turned_part) {
        const BothWays frame = both_ways(format, turned_part);
        const auto cut = [&](const ImageView& view) {
            REQUIRE_OK(gpu_crops_update(crops, batch, view, {boxes, 2}));
            return tensor_read(batch).value;
        };
        const std::vector<float> got = cut(frame.view);
        CHECK(got == cut(frame.rgb));
        CHECK(*std::ranges::max_element(got) > 0.5f);
    });
}
