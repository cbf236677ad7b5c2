#include "app/state/timings.h"

#include "app/state/clock.h"
#include "app/state/gpu.h"

#include <algorithm>
#include <utility>

namespace fn::app {
namespace {

constexpr double k_rate_seconds = 2;

} // namespace

Timings::Timings(StatsReader stats)
    : m_stats(std::move(stats)), m_timer(checked(gfx::gpu_timer_create({.max_stages = 128}))) {}

void Timings::measure(Stage stage, const std::function<void()>& work) {
    // What passed since the last stage goes under no name.
    check(std::exchange(m_begun, true) ? gfx::gpu_timer_mark(m_timer, "") : gfx::gpu_timer_begin(m_timer));
    work();
    check(gfx::gpu_timer_mark(m_timer, k_stage_names[static_cast<int>(stage)]));
    // A driver may finish compiling a program at its first dispatch, which can be many frames after it was built.
    const std::uint64_t built = m_stats().programs_built;
    m_compiled |= std::exchange(m_programs_seen[work.target_type()], built) != built;
}

void Timings::end_frame() {
    if (m_begun && !m_compiled) gfx::gpu_timer_end(m_timer);
    m_begun = m_compiled = false;
}

void Timings::collect() {
    while (const auto result = gfx::gpu_timer_poll(m_timer)) {
        StageTimes& times = m_frames.emplace_back();
        for (const gfx::StageTime& stage : result->stages) {
            const auto name = std::find(k_stage_names.begin(), k_stage_names.end(), stage.label);
            if (name != k_stage_names.end()) times[name - k_stage_names.begin()] += stage.microseconds / 1000;
        }
        if (m_frames.size() > k_frames_kept) m_frames.pop_front();
    }
}

void Timings::count_shown() {
    m_shown_at.push_back(now_seconds());
    while (m_shown_at.back() - m_shown_at.front() > k_rate_seconds) m_shown_at.pop_front();
}

double Timings::rate() const {
    if (m_shown_at.size() < 2 || now_seconds() - m_shown_at.back() > k_rate_seconds) return 0;
    return (m_shown_at.size() - 1) / (m_shown_at.back() - m_shown_at.front());
}

} // namespace fn::app
