#include "gfx/vision/gpu_correlator.h"
#include "reference/correlation.h"
#include "support/hostile_host.h"
#include "support/test.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

using namespace fn::gfx;

namespace {

using Floats = std::vector<float>;

struct Correlated {
    Floats scores;
    std::vector<CorrelationPeak> peaks;
};

Correlated correlate(const Floats& signals, const Floats& pattern, int count = 1,
                     SignalMean mean = SignalMean::window) {
    GpuCorrelator correlator = gpu_correlator_create({.signal_length = static_cast<int>(signals.size()) / count,
                                                      .template_length = static_cast<int>(pattern.size()),
                                                      .signals = count,
                                                      .mean = mean});
    REQUIRE_OK(correlator);
    REQUIRE_OK(gpu_correlator_update(correlator, test::make_ssbo(signals), test::make_ssbo(pattern)));
    return {gpu_correlator_read_scores(correlator).value, gpu_correlator_read(correlator)->peaks};
}

/// Checks every `stride`-th score against the reference, and each peak against the scores.
Correlated check_scores(const Floats& signals, const Floats& pattern, int count = 1,
                        SignalMean mean = SignalMean::window, std::size_t stride = 1) {
    const std::size_t length = signals.size() / count, offsets = length - pattern.size() + 1;
    INFO(count, " signals of ", length, ", template of ", pattern.size(), ", mean ", static_cast<int>(mean));
    Correlated got = correlate(signals, pattern, count, mean);
    REQUIRE(got.scores.size() == offsets * count);
    REQUIRE(std::ssize(got.peaks) == count);
    int wrong_scores = 0, wrong_peaks = 0;
    for (std::size_t i = 0; i < got.scores.size(); i += stride) {
        const auto signal = std::span(signals).subspan(i / offsets * length, length);
        const double expected = reference::correlate(signal, pattern, i % offsets, mean == SignalMean::whole);
        wrong_scores += !(std::abs(got.scores[i] - expected) <= 1e-5 && std::abs(got.scores[i]) <= 1);
    }
    for (int signal = 0; signal < count; ++signal) {
        const float* first = &got.scores[signal * offsets];
        const float* best = std::max_element(first, first + offsets);
        wrong_peaks += got.peaks[signal].offset != best - first || got.peaks[signal].score != *best;
    }
    CHECK(wrong_scores == 0);
    CHECK(wrong_peaks == 0);
    return got;
}

Floats part(const Floats& values, int first, int count) {
    return {values.begin() + first, values.begin() + first + count};
}

} // namespace

TEST_CASE("correlation agrees with the reference for both means, on awkward lengths and batches") {
    const test::HostileHost host;
    test::Random random(1);
    const int shapes[][3] = {{1, 1, 1},      {8, 8, 2},       {9, 9, 1},       {700, 2, 3},    {300, 17, 1},
                             {2559, 512, 1}, {1300, 1153, 2}, {2400, 10, 130}, {4000, 3999, 1}};
    for (const SignalMean mean : {SignalMean::window, SignalMean::whole}) {
        for (const auto& [length, taps, count] : shapes) {
            check_scores(random.floats(length * count, 0, 3), random.floats(taps), count, mean, count > 3 ? 101 : 1);
        }
        for (int i = 0; i < 6 * test::scale(); ++i) {
            const int taps = random.integer(1, 1 << random.integer(2, 11)), count = random.integer(1, 3);
            check_scores(random.floats((taps + random.integer(0, 700)) * count), random.floats(taps), count, mean);
        }
    }
}

TEST_CASE("a raised copy scores 1 with the window's mean and far less with the whole signal's") {
    Floats signal = test::Random(2).floats(2559);
    const Floats pattern = part(signal, 1000, 200);
    for (int i = 1000; i < 1200; ++i) signal[i] += 5;
    CHECK(check_scores(signal, pattern).scores[1000] > 0.99999f);
    CHECK(check_scores(signal, pattern, 1, SignalMean::whole).scores[1000] < 0.2f);
}

TEST_CASE("the whole signal's mean keeps more digits than a float has") {
    const Floats signal = test::Random(7).floats(70'000, 999'999.5f, 1'000'000.5f);
    check_scores(signal, part(signal, 500, 20), 1, SignalMean::whole, 997);
}

TEST_CASE("correlation is accurate on bright, faint and spiky signals, and 0 on flat ones") {
    test::Random random(3);
    Floats signal = random.floats(3000, 99'999, 100'001);
    for (int i = 0; i < 700; ++i) signal[i] = 0.1f;
    for (int i = 700; i < 1200; ++i) signal[i] = random.uniform(0, 1e-6f);
    signal[400] = 1e9f;
    for (const SignalMean mean : {SignalMean::window, SignalMean::whole}) {
        const Correlated got = check_scores(signal, part(signal, 2000, 300), 1, mean);
        CHECK(part(got.scores, 0, 101) == Floats(101, 0));
        CHECK(correlate(signal, Floats(77, 0.3f), 1, mean).scores == Floats(2924, 0));
        CHECK(correlate(Floats(100, 0.3f), random.floats(20), 1, mean).scores == Floats(81, 0));
    }
    CHECK(correlate(signal, part(signal, 2000, 300)).peaks[0].offset == 2000);
}

TEST_CASE("samples that are not finite read as 0, and huge ones give finite scores") {
    test::Random random(4);
    Floats signal = random.floats(200), pattern = random.floats(20);
    signal[5] = signal[50] = pattern[3] = 0;
    const Floats expected = correlate(signal, pattern).scores;
    signal[5] = NAN;
    signal[50] = pattern[3] = -INFINITY;
    CHECK(correlate(signal, pattern).scores == expected);
    signal[100] = FLT_MAX;
    signal[101] = -FLT_MAX;
    for (const float score : correlate(signal, pattern).scores) CHECK(std::abs(score) <= 1);
}

TEST_CASE("the best offset is refined below a sample, and is the first of equals") {
    const auto pulse = [](int length, double centre) {
        Floats values(length);
        for (int i = 0; i < length; ++i) values[i] = std::exp(-(i - centre) * (i - centre) / 50);
        return values;
    };
    for (const double shift : {-0.4, 0.0, 0.25}) {
        const CorrelationPeak peak = correlate(pulse(500, 330 + shift), pulse(61, 30)).peaks[0];
        CHECK(peak.offset == 300);
        CHECK(std::abs(peak.fraction - shift) < 0.01);
    }
    const CorrelationPeak at_end = correlate(pulse(100, 69.3), pulse(61, 30)).peaks[0];
    CHECK((at_end.offset == 39 && at_end.fraction == 0));
    CHECK(correlate(Floats(5000, 1), pulse(61, 30)).peaks[0].offset == 0);
}

TEST_CASE("the longest template is summed in full") {
    const Floats signal = test::Random(5).floats(k_max_correlation_template + 4);
    const Correlated got = check_scores(signal, part(signal, 3, k_max_correlation_template), 1, SignalMean::whole);
    CHECK(got.peaks[0].offset == 3);
}

TEST_CASE("a correlator reads views at any word, polls in order, and leaves its results on the GPU") {
    const test::HostileHost host;
    const Floats values = test::Random(6).floats(400);
    const Ssbo buffer = test::make_ssbo(values);
    GpuCorrelator correlator = gpu_correlator_create({.signal_length = 300, .template_length = 30});
    CHECK(gpu_correlator_poll(correlator).status.code == StatusCode::not_ready);
    const auto allocations = test::stats().allocations;
    for (const int start : {71, 133}) {
        REQUIRE_OK(gpu_correlator_update(correlator, BufferView(buffer).part(12, 1200),
                                         BufferView(buffer).part(4 * start, 120)));
    }
    CHECK(test::stats().allocations == allocations);
    CHECK(test::download<CorrelationPeak>(gpu_correlator_buffer(correlator))[0].offset == 130);
    CHECK(test::download<float>(gpu_correlator_scores(correlator)) == gpu_correlator_read_scores(correlator).value);
    const auto first = gpu_correlator_poll(correlator);
    REQUIRE_OK(first);
    CHECK((first->frame == 0 && first->peaks[0].offset == 68));
    CHECK(gpu_correlator_read(correlator)->frame == 1);
    gpu_correlator_destroy(correlator);
    CHECK_REFUSED(gpu_correlator_read(correlator), empty_object, "");
    CHECK(gpu_correlator_buffer(correlator).id == 0);
}

TEST_CASE("a correlator refuses lengths that have no meaning or do not fit") {
    CHECK_REFUSED(gpu_correlator_create({}), invalid_argument, "signal_length");
    CHECK_REFUSED(gpu_correlator_create({5, 6}), invalid_argument, "a signal has only 5");
    CHECK_REFUSED(gpu_correlator_create({5, 2, 0}), invalid_argument, "number of signals");
    CHECK_REFUSED(gpu_correlator_create({1 << 21, 1 << 21}), limit_exceeded, "1048576");
    CHECK_REFUSED(gpu_correlator_create({1 << 20, 2, 1 << 20}), limit_exceeded, "the signals");
    GpuCorrelator correlator = gpu_correlator_create({10, 9});
    CHECK_REFUSED(gpu_correlator_read_scores(correlator), invalid_argument, "no update");
    CHECK_REFUSED(gpu_correlator_update(correlator, ssbo_create(36), ssbo_create(36)), invalid_argument, "40 bytes");
    CHECK_REFUSED(gpu_correlator_update(correlator, ssbo_create(40), ssbo_create(32)), invalid_argument, "template");
}
