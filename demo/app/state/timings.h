// The GPU's time in each stage of the recent frames.
#pragma once

#include "gfx/gl_loader.h"
#include "gfx/gpu_timer.h"

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <typeindex>

namespace fn::app {

enum class Stage { upload, tracker, detector, points, effect, histograms, tone, feature_maps };

inline constexpr std::array k_stage_names{"Upload", "Tracker",    "Detector", "Points",
                                          "Effect", "Histograms", "Tone",     "Feature maps"};

/// Milliseconds, by Stage.
using StageTimes = std::array<float, k_stage_names.size()>;

/// Gives those of the current context.
using StatsReader = std::function<gfx::ContextStats()>;

class Timings {
public:
    static constexpr std::size_t k_frames_kept = 120;

    explicit Timings(StatsReader stats);

    /// Adds the GPU's time for what `work` queues to this frame's time for the stage.
    void measure(Stage stage, const std::function<void()>& work);
    /// A frame that may have compiled a shader is left out: the GPU's clock runs on meanwhile.
    void end_frame();
    /// Takes the times that have arrived.
    void collect();
    /// Notes that a new frame of the source went on show.
    void count_shown();

    /// Oldest first.
    const std::deque<StageTimes>& frames() const { return m_frames; }
    /// Frames shown a second, lately; 0 while none comes.
    double rate() const;

private:
    StatsReader m_stats;
    gfx::GpuTimer m_timer;
    bool m_begun = false;
    bool m_compiled = false; ///< In this frame, or so it may be.
    /// For each caller of measure(), how many programs had been built when its work last ran.
    std::map<std::type_index, std::uint64_t> m_programs_seen;
    std::deque<StageTimes> m_frames;
    std::deque<double> m_shown_at;
};

} // namespace fn::app
