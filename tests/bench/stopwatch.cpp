#include "stopwatch.h"

#include <glad/gl.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace bench {

using namespace fn::gfx;
using Clock = std::chrono::steady_clock;

namespace {

constexpr int k_burn_steps = 1024;
constexpr double k_batch_us = 2000;
constexpr double k_warm_up_us = 20'000;

double microseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

double median(std::vector<Timing> timings, double Timing::*us) {
    std::sort(timings.begin(), timings.end(), [&](const Timing& a, const Timing& b) { return a.*us < b.*us; });
    return timings[timings.size() / 2].*us;
}

} // namespace

Stopwatch::Stopwatch() : m_timer(gpu_timer_create()), m_groups(limits().software ? 4 : 4224) {
    with_gpu([&](detail::Gpu& gpu) {
        m_burn = gpu.kernel("burn.comp", {{"STEPS", k_burn_steps}}, detail::bench_shader_files());
        m_sink = gpu.buffer(16);
    });
    m_best_burn_us = time_burn(1);
    for (const auto start = Clock::now(); !limits().software && microseconds_since(start) < 1e6;) {
        m_best_burn_us = std::min(m_best_burn_us, time_burn(20));
    }
}

void Stopwatch::burn() {
    with_gpu([&](detail::Gpu& gpu) {
        gpu.use(m_burn);
        gpu.bind(0, m_sink);
        gpu.uniform(0, glm::vec2(0.999f, 0.5f));
        gpu.dispatch(m_groups);
        gpu.barrier();
    });
}

double Stopwatch::burn_flops() const {
    return 2.0 * 8 * k_burn_steps * 256 * m_groups;
}

double Stopwatch::time_burn(int runs) {
    return batch([&] { burn(); }, runs, 0).gpu_us;
}

bool Stopwatch::at_full_clock() {
    if (limits().software) return true;
    // After a long wait the CPU is slow to submit. So the burns queue behind others, and get three tries, which are
    // far too short to bring back a clock that has fallen.
    for (int attempt = 0; attempt < 3; ++attempt) {
        if (batch([&] { burn(); }, 2, 3 * m_best_burn_us).gpu_us < 1.15 * m_best_burn_us) return true;
    }
    return false;
}

void Stopwatch::wake() {
    for (const auto start = Clock::now(); !at_full_clock() && microseconds_since(start) < 3e6;) time_burn(50);
}

Timing Stopwatch::batch(const std::function<void()>& work, int runs, double lead_us) {
    for (double queued = 0; queued < lead_us && !limits().software; queued += m_best_burn_us) burn();
    check(gpu_timer_begin(m_timer));
    glFlush();
    const auto start = Clock::now();
    for (int run = 0; run < runs; ++run) work();
    const double cpu_us = microseconds_since(start);
    check(gpu_timer_mark(m_timer, "batch"));
    check(gpu_timer_end(m_timer));
    const Result<FrameTimes> times = gpu_timer_read(m_timer);
    check(times.status);
    // A software renderer computes inside the call, and its timestamps leave that out.
    const double gpu_us = limits().software ? microseconds_since(start) : times->stages[0].microseconds;
    return {gpu_us / runs, cpu_us / runs};
}

Timing Stopwatch::measure(const std::function<void()>& work) {
    batch(work, 1, 0);
    if (limits().software) return batch(work, 1, 0);

    // Until the driver has grown its command buffers to a deep queue's size, it stalls and the work times twice as
    // slow.
    batch(work, std::clamp(static_cast<int>(k_warm_up_us / (1 + batch(work, 2, 0).gpu_us)), 2, 400), 0);

    Timing result;
    for (int attempt = 0; attempt < 3; ++attempt) {
        wake();
        const Timing rough = batch(work, 2, 1);
        const int runs = std::clamp(static_cast<int>(k_batch_us / std::max(rough.gpu_us, 1.0)), 2, 50);
        const double lead_us = std::min(1.5 * rough.cpu_us * runs, 20'000.0);
        std::vector<Timing> timings(5);
        for (Timing& timing : timings) timing = batch(work, runs, lead_us);
        result = {median(timings, &Timing::gpu_us), median(timings, &Timing::cpu_us), at_full_clock()};
        if (result.steady_clock) break;
    }
    return result;
}

double Stopwatch::measure_briefly(const std::function<void()>& work) {
    work();
    wake();
    return std::min(batch(work, 8, 1).gpu_us, batch(work, 8, 1).gpu_us);
}

Timing Stopwatch::measure_paced(const std::function<void()>& work) {
    constexpr int k_rate = 60, k_seconds = 8;
    std::vector<Timing> last_second(k_rate);
    const auto start = Clock::now();
    for (int frame = 0; frame < k_rate * k_seconds; ++frame) {
        std::this_thread::sleep_until(start + frame * std::chrono::microseconds(1'000'000 / k_rate));
        last_second[frame % k_rate] = batch(work, 1, 0);
    }
    return {median(last_second, &Timing::gpu_us), median(last_second, &Timing::cpu_us), at_full_clock()};
}

} // namespace bench
