// The GPU's time in each stage of the recent frames.
#pragma once

#include "gfx/gpu_timer.h"

#include <array>
#include <deque>
#include <functional>

namespace fn::app {

enum class Stage { upload, tracker, detector, points, effect, histograms, tone, feature_maps };

inline constexpr std::array k_stage_names{"Upload", "Tracker",    "Detector", "Points",
                                          "Effect", "Histograms", "Tone",     "Feature maps"};

/// Milliseconds, by Stage.
using StageTimes = std::array<float, k_stage_names.size()>;

class Timings {
public:
    static constexpr std::size_t k_frames_kept = 120;

    Timings();

    /// Adds the GPU's time for what `work` queues to this frame's time for the stage.
    void measure(Stage stage, const std::function<void()>& work);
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
    gfx::GpuTimer m_timer;
    bool m_begun = false;
    std::deque<StageTimes> m_frames;
    std::deque<double> m_shown_at;
};

} // namespace fn::app
