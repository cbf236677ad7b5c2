// The examples of docs/histograms.md, docs/matching.md and docs/pictures.md, which CMake cuts out of the pages.
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/vision/gpu_matcher.h"
#include "gfx/vision/gpu_tracker.h"
#include "support/test_picture.h"

using namespace fn::gfx;

namespace {
#include "histograms_example.h"
#include "matching_example.h"
#include "pictures_example.h"
} // namespace

TEST_CASE("the manual's example counts the hues of each box straight from a tracker's buffer") {
    test::TestPicture picture({160, 120}, PixelFormat::rgba8);
    for (int i = 0; i < 160 * 120; ++i) picture.pixels[i][i % 160 < 80 ? 1 : 2] = 100 + i % 97;
    const GpuImage frame = picture.upload();
    GpuTracker tracker = gpu_tracker_create({.method = TrackerMethod::ncc, .max_tracks = BoxHues::k_boxes});
    REQUIRE_OK(gpu_tracker_add(tracker, frame, Box{10, 10, 30, 20}));
    const Result<TrackId> removed = gpu_tracker_add(tracker, frame, Box{60, 50, 40, 40});
    REQUIRE_OK(gpu_tracker_add(tracker, frame, Box{100, 60, 40, 25}));
    REQUIRE_OK(gpu_tracker_remove(tracker, *removed));

    BoxHues example;
    REQUIRE_OK(example.update(frame, tracker));
    const std::vector<HistogramStats> stats = gpu_histogram_stats_read(example.stats).value;
    REQUIRE(stats.size() == BoxHues::k_boxes);
    CHECK((stats[0].count == 600 && stats[1].count == 0 && stats[2].count == 1000 && stats[3].count == 0));
    CHECK(stats[0].mean == doctest::Approx(12.5 / 36)); // Green.
    CHECK(stats[2].mean == doctest::Approx(24.5 / 36)); // Blue.
}

TEST_CASE("the manual's example finds the copies of a patch") {
    test::Random random(1);
    test::TestPicture picture = test::TestPicture::noise({90, 60}, PixelFormat::rgba8, random);
    picture.paste(picture.crop({3, 4}, {17, 9}), {50, 40});
    const Result<MatchResult> copies = find_copies(picture.upload(), {3, 4, 17, 9});
    REQUIRE(copies->peaks.size() == 2);
    CHECK(copies->peaks[1].box == Box{50, 40, 17, 9});
    CHECK_REFUSED(find_copies(picture.upload(), {80, 4, 17, 9}), invalid_argument, "not inside");
}

TEST_CASE("the manual's example counts a decoder's frame and turns it for display") {
    const GpuImage nv12 = gpu_image_create({.size = {6, 4}, .yuv = YuvFormat{}});
    const std::vector<std::byte> white(24, std::byte{235}), no_colour(12, std::byte{128});
    GpuImageHistogram histogram = gpu_image_histogram_create();
    GpuImage display;
    REQUIRE_OK(count_and_show(nv12, {white}, {no_colour}, histogram, display));
    CHECK(gpu_image_histogram_read(histogram)->histograms.at(3).bins[255] == 24);
    CHECK(gpu_image_desc(display).size == glm::ivec2(4, 6));
}
