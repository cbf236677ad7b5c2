#include "gfx/gpu_compute_program.h"
#include "gfx/gpu_dispatch.h"
#include "gfx/gpu_histogram_1d.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "reference/histogram.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"

#include <glad/gl.h>

#include <cfloat>

using namespace fn::gfx;

namespace {

using Words = std::vector<std::uint32_t>;

std::vector<HistogramStats> stats_on_gpu(const HistogramView& view, const HistogramStatsDesc& desc = {}) {
    GpuHistogramStats stats = gpu_histogram_stats_create(view, desc);
    REQUIRE_OK(gpu_histogram_stats_update(stats, view));
    const auto result = gpu_histogram_stats_read(stats);
    REQUIRE_OK(result);
    return *result;
}

HistogramStats stats_of_record(const Words& record, const HistogramStatsDesc& desc = {}) {
    const Ssbo buffer = test::make_ssbo(record);
    const int bins = static_cast<int>(record.size()) - 4;
    return stats_on_gpu({.counts = buffer, .bins = bins, .max = static_cast<float>(bins)}, desc)[0];
}

void check_stats(const HistogramStats& stats, const reference::Distribution& expected, const HistogramStatsDesc& desc) {
    const auto close_to = [](double value) { return doctest::Approx(value).epsilon(2e-7); };
    Words cumulative(expected.bins.size());
    std::partial_sum(expected.bins.begin(), expected.bins.end(), cumulative.begin());
    CHECK(stats.cumulative == cumulative);
    CHECK(stats.count == expected.count());
    CHECK(stats.mean == close_to(expected.trimmed_mean(0, 0)));
    CHECK(stats.trimmed_mean == close_to(expected.trimmed_mean(desc.trim_low, desc.trim_high)));
    CHECK(stats.deviation == close_to(expected.deviation()));
    for (int i = 0; i < 4; ++i) CHECK(stats.percentiles[i] == close_to(expected.percentile(desc.percentiles[i])));
}

} // namespace

TEST_CASE("statistics agree with doubles for any number of bins, with gaps and counts near 32 bits") {
    const test::HostileHost host;
    test::Random random(1);
    for (const int bins : {1, 2, 255, 256, 257, 1000, 65536}) {
        CAPTURE(bins);
        const HistogramStatsDesc desc{
            {0, random.uniform(), random.uniform(), 1}, random.uniform(0, 0.5f), random.uniform(0, 0.4f)};
        std::vector<reference::Distribution> expected(3, {Words(bins), -3, 17});
        Words words{99};
        for (auto& distribution : expected) {
            const int most = &distribution == expected.data() ? 3 : INT32_MAX / bins;
            for (auto& count : distribution.bins) count = random.integer(0, 1) * 2u * random.integer(0, most - 1);
            ++distribution.bins[bins / 2];
            words.insert(words.end(), distribution.bins.begin(), distribution.bins.end());
            words.insert(words.end(), {5, 6, 7, 0});
        }
        const Ssbo buffer = test::make_ssbo(words);
        const auto stats = stats_on_gpu({BufferView(buffer).part(4, buffer.bytes - 4), 3, bins, -3, 17}, desc);
        for (int i = 0; i < 3; ++i) check_stats(stats[i], expected[i], desc);
    }
}

TEST_CASE("statistics keep their digits for a narrow peak far up, a percentile at a gap and extreme ranges") {
    Words peak(65536 + 4), gap(65536 + 4);
    peak[65534] = 4'000'000'000;
    peak[65535] = 1;
    gap[3] = 2'000'000'000;
    gap[60000] = 2'000'000'001;
    const HistogramStatsDesc desc{{1e-12f, 0.5f, 0.4999999f, 1}, 0.4999999f, 0.5f};
    for (const Words& record : {peak, gap}) {
        const Ssbo buffer = test::make_ssbo(record);
        for (const float max : {1e9f, FLT_MAX}) {
            check_stats(stats_on_gpu({buffer, 1, 65536, -max, max}, desc)[0],
                        {Words(record.begin(), record.end() - 4), -max, max}, desc);
        }
    }
    const Ssbo buffer = test::make_ssbo(gap);
    CHECK(stats_on_gpu({buffer, 1, 65536, 0, 0x1p-110f}, desc)[0].percentiles[1] == 60000 * 0x1p-126f);
}

TEST_CASE("outliers count in the end bins only when asked") {
    const Words record{0, 4, 0, 1, 3, 9, 0};
    CHECK(stats_of_record(record).cumulative == Words{0, 4, 4});
    const HistogramStats stats = stats_of_record(record, {.include_outliers = true});
    CHECK(stats.cumulative == Words{1, 5, 8});
    CHECK(stats.mean == 1.75f);
    CHECK(stats.percentiles[1] == 1.75f);
}

TEST_CASE("an empty histogram gives the middle of its range, and a total past 32 bits stops there") {
    const HistogramStats empty = stats_of_record(Words(10 + 4));
    CHECK(empty.count == 0);
    CHECK(empty.deviation == 0);
    for (const float value : {empty.mean, empty.trimmed_mean, empty.percentiles[0], empty.percentiles[3]})
        CHECK(value == 5);
    CHECK(stats_of_record({3'000'000'000, 3'000'000'000, 0, 0, 0, 0}).cumulative == Words{3'000'000'000, UINT32_MAX});
}

TEST_CASE("a float histogram has statistics too") {
    const GpuHistogram1D histogram = gpu_histogram_1d_create(7);
    REQUIRE_OK(gpu_histogram_1d_accumulate(histogram, test::make_ssbo<float>({10, 12, 12, 16}), 4, 10, 17));
    check_stats(stats_on_gpu(gpu_histogram_1d_view(histogram, 10, 17))[0], {{1, 0, 2, 0, 0, 0, 1}, 10, 17}, {});
}

TEST_CASE("the host's shader reads an exposure in the same frame, with no wait and no barrier of its own") {
    const auto shader = compile_compute(R"(
        struct Stats { uint count; float mean, trimmed_mean, deviation; float percentiles[4]; uint cumulative[64]; };
        layout(std430, binding = 0) readonly buffer In { Stats stats[]; };
        layout(std430, binding = 1) writeonly buffer Out { vec2 result; };
        void main() { result = vec2(exp2(stats[0].trimmed_mean), stats[0].cumulative[63]); })",
                                        1, "");
    REQUIRE_MESSAGE(shader.ok, shader.err_msg);
    GpuImageHistogram histogram = gpu_image_histogram_create(
        {.channels = {Channel::log_luminance}, .bins = 64, .min = -16.25f, .max = 15.75f, .frames_in_flight = 0});
    const HistogramView view = gpu_image_histogram_view(histogram);
    GpuHistogramStats stats = gpu_histogram_stats_create(view);
    const Ssbo result = ssbo_create(8);

    for (const float brightness : {0.125f, 64.0f, 1.0f}) {
        test::TestPicture scene({40, 30}, PixelFormat::rgba16f, brightness);
        scene.paste({{5, 5}, scene.format, 20000}, {0, 0}); // A lamp, which the trim leaves out.
        const GpuImage image = scene.upload();
        const auto waits = test::stats().waits;
        REQUIRE_OK(gpu_image_histogram_update(histogram, image));
        REQUIRE_OK(gpu_histogram_stats_update(stats, view));
        glUseProgram(shader.program);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, gpu_histogram_stats_buffer(stats).id);
        ssbo_bind(result, 1);
        dispatch_1d(1, 1);
        CHECK(test::stats().waits == waits);
        const std::vector<float> seen = test::download<float>(result);
        CHECK(seen[0] == doctest::Approx(brightness).epsilon(0.01).scale(0));
        CHECK(seen[1] == 1200);
    }
    glUseProgram(0);
    delete_compute_program(shader.program);
}

TEST_CASE("statistics refuse bad shares and histograms of another shape") {
    const Ssbo buffer = ssbo_create(8 * sizeof(std::uint32_t));
    const HistogramView view{.counts = buffer, .bins = 4};
    CHECK_REFUSED(gpu_histogram_stats_create({}), invalid_argument, "bins");
    CHECK_REFUSED(gpu_histogram_stats_create(view, {.percentiles = {95}}), invalid_argument, "95");
    CHECK_REFUSED(gpu_histogram_stats_create(view, {.trim_low = 0.5f, .trim_high = 0.5f}), invalid_argument,
                  "less than 1");
    GpuHistogramStats stats = gpu_histogram_stats_create(view);
    CHECK_REFUSED(gpu_histogram_stats_update(stats, {buffer, 1, 3}), invalid_argument, "3 bins");
    CHECK_REFUSED(gpu_histogram_stats_update(stats, {view.counts.part(0, 16), 1, 4}), invalid_argument, "32 bytes");
    CHECK_REFUSED(gpu_histogram_stats_read(stats), invalid_argument, "no update");
    gpu_histogram_stats_destroy(stats);
    CHECK_REFUSED(gpu_histogram_stats_update(stats, view), empty_object, "empty");
}
