#include "gfx/gpu_histogram_1d.h"
#include "reference/histogram.h"
#include "support/hostile_host.h"
#include "support/test.h"

#include <cfloat>

using namespace fn::gfx;

namespace {

using Words = std::vector<std::uint32_t>;

/// The bins, then below, above and NaN.
Words read_counts(const GpuHistogram1D& histogram) {
    Words counts(histogram.nbins);
    HistogramOutliers outliers;
    REQUIRE_OK(gpu_histogram_1d_readback(histogram, counts.data(), &outliers));
    counts.insert(counts.end(), {outliers.below, outliers.above, outliers.nan});
    return counts;
}

Words count_on_gpu(const std::vector<float>& samples, int bins, float min, float max, TopEdge top = TopEdge::open) {
    const GpuHistogram1D histogram = gpu_histogram_1d_create(bins);
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, test::make_ssbo(samples), std::ssize(samples), min, max, top));
    return read_counts(histogram);
}

void check_counts(const std::vector<float>& samples, int bins, float min, float max, TopEdge top = TopEdge::open) {
    INFO(samples.size(), " samples, ", bins, " bins, ", min, " to ", max);
    const reference::Axis axis{bins, min, max, top == TopEdge::closed};
    reference::Counts expected(bins);
    for (const float sample : samples) expected.add(axis.bin(sample));
    CHECK(count_on_gpu(samples, bins, min, max, top) == expected.values);
}

} // namespace

TEST_CASE("float histograms are exact for any count, number of bins and range") {
    const test::HostileHost host;
    test::Random random(1);
    for (const int bins : {1, 7, 256, 4096, 8185, 65536}) {
        for (const int count : {1, 3, 4097, 100'003}) {
            const float min = random.uniform(-100, 100), max = min + random.uniform(0.01f, 300);
            check_counts(random.floats(count, min - 1, max + 1), bins, min, max);
        }
    }
}

TEST_CASE("the floats on either side of every edge fall in the bins that doubles give") {
    const std::pair<float, float> ranges[] = {
        {0, 1},         {-1, 1}, {0.1f, 0.7f},         {1e6f, 1e6f + 3},  {-3e-30f, 0},      {-FLT_MAX, FLT_MAX},
        {1e-3f, 7e20f}, {-1, 0}, {1, 1 + FLT_EPSILON}, {-1e-37f, 2e-37f}, {-FLT_MAX, -1e38f}};
    for (const int bins : {7, 256, 65536}) {
        for (const auto& [min, max] : ranges) {
            std::vector<float> samples{-1e-10f,  1e-10f,  -1e-16f,   -1e-17f, -0.0f,
                                       -FLT_MAX, FLT_MAX, -INFINITY, INFINITY};
            for (int edge = 0; edge <= bins; edge += 1 + bins / 1000) {
                const auto at = static_cast<float>(min + (double{max} - min) * edge / bins);
                for (const float x : {std::nextafter(at, -INFINITY), at, std::nextafter(at, INFINITY)}) {
                    if (std::fpclassify(x) != FP_SUBNORMAL) samples.push_back(x);
                }
            }
            check_counts(samples, bins, min, max);
            check_counts(samples, bins, min, max, TopEdge::closed);
        }
    }
}

TEST_CASE("with unit bins every integer has its own") {
    test::Random random(2);
    for (int i = 0; i < 4 * test::scale(); ++i) {
        const int bins = random.integer(1, 1000), min = random.integer(-500, 500);
        CAPTURE(bins);
        std::vector<float> samples(bins);
        std::iota(samples.begin(), samples.end(), min);
        Words expected(bins, 1);
        expected.resize(bins + 3);
        CHECK(count_on_gpu(samples, bins, min, min + bins) == expected);
    }
}

TEST_CASE("NaN and infinities are counted apart, and the top edge is open unless asked") {
    const std::vector<float> samples{NAN, INFINITY, -INFINITY, 0.5f, -NAN, 1, -0.0f};
    CHECK(count_on_gpu(samples, 7, 0, 1) == Words{1, 0, 0, 1, 0, 0, 0, 1, 2, 2});
    CHECK(count_on_gpu(samples, 7, 0, 1, TopEdge::closed) == Words{1, 0, 0, 1, 0, 0, 1, 1, 1, 2});
}

TEST_CASE("counts add up across calls until cleared, and only the first count samples are read") {
    const test::HostileHost host;
    GpuHistogram1D histogram = gpu_histogram_1d_create(7);
    const Ssbo samples = test::make_ssbo<float>({0, 1, 1, 6, 6, 6});
    for (unsigned round = 1; round <= 20; ++round) {
        REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 4, 0, 7));
        CHECK(read_counts(histogram) == Words{round, 2 * round, 0, 0, 0, 0, round, 0, 0, 0});
    }
    CHECK(test::download<std::uint32_t>(histogram.bins)[1] == 40);
    REQUIRE_OK(gpu_histogram_1d_clear(histogram));
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 0, 0, 7));
    CHECK(read_counts(histogram) == Words(10));
    gpu_histogram_1d_destroy(histogram);
    CHECK(histogram.nbins == 0);
    CHECK(histogram.bins.id == 0);
}

TEST_CASE("each call may have its own range, with no wait and no allocation") {
    const GpuHistogram1D histogram = gpu_histogram_1d_create(3);
    const Ssbo samples = test::make_ssbo<float>({0, 1, 2, 3});
    const ContextStats before = test::stats();
    for (int round = 0; round < 20; ++round) {
        REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 4, 0, 3));
        REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 4, 0, 3, TopEdge::closed));
        REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 4, 1, 7));
    }
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(read_counts(histogram) == Words{80, 60, 60, 20, 20, 0});
}

TEST_CASE("more equal samples than a float can count, or a storage block can hold, are counted exactly") {
    const Words counts = count_on_gpu(std::vector<float>(4097 * 4097, 0.5f), 256, 0, 1);
    CHECK(counts[128] == 16'785'409);
    CHECK(std::accumulate(counts.begin(), counts.end(), 0u) == 16'785'409);
}

TEST_CASE("a count that passes 32 bits is an error until the next clear") {
    const GpuHistogram1D histogram = gpu_histogram_1d_create(1);
    const Ssbo samples = test::make_ssbo<float>({0});
    unsigned count = UINT32_MAX - 1;
    REQUIRE_OK(ssbo_upload(histogram.bins, 0, sizeof(count), &count));
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 1, 0, 1));
    CHECK(read_counts(histogram)[0] == UINT32_MAX);
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 1, 0, 1));
    CHECK_REFUSED(gpu_histogram_1d_readback(histogram, &count), limit_exceeded, "4294967295");
    REQUIRE_OK(gpu_histogram_1d_clear(histogram));
    CHECK(read_counts(histogram)[0] == 0);
}

TEST_CASE("a float histogram refuses bad arguments and keeps its counts") {
    CHECK_REFUSED(gpu_histogram_1d_create(0), invalid_argument, "bins");
    CHECK_REFUSED(gpu_histogram_1d_create(65537), limit_exceeded, "65536");
    CHECK_REFUSED(gpu_histogram_1d_clear({}), empty_object, "empty");

    const GpuHistogram1D histogram = gpu_histogram_1d_create(1);
    const Ssbo samples = test::make_ssbo<float>({0, 0});
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, samples, 2, 0, 1));
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, samples, 3, 0, 1), invalid_argument, "holds 2");
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, samples, -1, 0, 1), invalid_argument, "-1");
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, samples, 2, 1, 1), invalid_argument, "range 1 to 1");
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, samples, 2, 0, INFINITY), invalid_argument, "finite");
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, samples, 2, NAN, 1), invalid_argument, "finite");
    CHECK_REFUSED(gpu_histogram_1d_accumulate(histogram, Ssbo(), 2, 0, 1), empty_object, "empty");
    CHECK_REFUSED(gpu_histogram_1d_readback(histogram, nullptr), invalid_argument, "null");
    CHECK(read_counts(histogram) == Words{2, 0, 0, 0});
}
