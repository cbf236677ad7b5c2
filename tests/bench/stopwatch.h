// GPU time of repeated work, at full clock.
#pragma once

#include "bench.h"
#include "gfx/gpu_timer.h"

namespace bench {

struct Timing {
    double gpu_us = 0, cpu_us = 0; ///< Of one run.
    bool steady_clock = true;      ///< False if the clock was still low after every retry.
};

/// A GPU drops its clock after a few seconds of light load. The stopwatch runs a known kernel until it is as fast as
/// it has ever been, and times it again after the work. It also queues each batch behind that kernel, so that the GPU
/// never waits for the CPU: the figure is the GPU's own, like the replay of a CUDA graph.
class Stopwatch {
public:
    Stopwatch();

    Timing measure(const std::function<void()>& work);
    /// One run each 60th of a second with nothing in between, for long enough that the card may lower its clock. Gives
    /// the medians of the last second.
    Timing measure_paced(const std::function<void()>& work);
    /// Microseconds on the GPU, for when there are thousands of cases: the better of two batches of eight.
    double measure_briefly(const std::function<void()>& work);

    /// The known kernel, and the floating-point operations in it.
    void burn();
    [[nodiscard]] double burn_flops() const;

private:
    Timing batch(const std::function<void()>& work, int runs, double lead_us);
    double time_burn(int runs);
    bool at_full_clock();
    void wake();

    fn::gfx::GpuTimer m_timer;
    fn::gfx::detail::Kernel m_burn;
    fn::gfx::detail::Buffer m_sink;
    int m_groups;
    double m_best_burn_us = 0;
};

/// The program's own.
Stopwatch& stopwatch();

} // namespace bench
