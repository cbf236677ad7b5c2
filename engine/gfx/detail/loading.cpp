#include "gfx/detail/loading.h"

#include "gfx/detail/device.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

/// Pieces that the progress allows for beyond those that are known, since a create call reveals them as it goes.
constexpr std::size_t k_unknown_pieces = 16;

class LoadingScope {
public:
    LoadingScope(Device& device, Loading& loading) : m_device(device) { device.loading = &loading; }
    ~LoadingScope() { m_device.loading = nullptr; }
    LoadingScope(const LoadingScope&) = delete;
    LoadingScope& operator=(const LoadingScope&) = delete;

private:
    Device& m_device;
};

} // namespace

Loading* Loading::of(const Gpu& gpu) {
    return gpu.device().loading;
}

bool Loading::advance(Gpu& gpu, float milliseconds, Callback<> create) {
    require(of(gpu) == nullptr, "it was called from the create function of a load");
    const LoadingScope scope(gpu.device(), *this);
    m_began = std::chrono::steady_clock::now();
    m_milliseconds = milliseconds;
    m_next_task = 0;
    m_has_worked = m_paused = false;
    try {
        // What the call was waiting for goes first, so that it starts again only when it can get further.
        finish_programs(gpu.device());
        if (!m_tasks.empty()) m_tasks.back()->resume(gpu);
        pause_if_late();
        create();
    } catch (...) { // After a pause, the host's code may have tripped over an empty object.
        if (!m_paused) {
            *this = {};
            throw;
        }
    }
    if (!m_paused) {
        *this = {};
        return true;
    }
    gpu.publish();
    m_progress = std::max(m_progress, static_cast<float>(m_done) / static_cast<float>(m_expected + k_unknown_pieces));
    return false;
}

std::shared_ptr<LongTask> Loading::finish(Gpu& gpu, std::shared_ptr<LongTask> fresh) {
    if (m_paused) pause();
    if (m_next_task == m_tasks.size()) m_tasks.push_back(std::move(fresh));
    std::shared_ptr<LongTask> task = m_tasks[m_next_task++];
    task->resume(gpu);
    return task;
}

void Loading::piece(Callback<> work) {
    pause_if_late();
    work();
    m_has_worked = true;
    ++m_done;
}

void Loading::pause() {
    m_paused = true;
    refuse(StatusCode::not_ready, "not ready");
}

// Never before something has been done that will not be done again, or a short time would never end the load.
void Loading::pause_if_late() {
    if (m_paused || (m_has_worked && time_left().count() <= 0)) pause();
}

std::chrono::duration<float, std::milli> Loading::time_left() const {
    const std::chrono::duration<float, std::milli> spent = std::chrono::steady_clock::now() - m_began;
    constexpr float k_longest = 1e6f; // An infinite time would overflow a clock.
    return std::chrono::duration<float, std::milli>(std::clamp(m_milliseconds - spent.count(), 0.0f, k_longest));
}

void Loading::want_program(const std::string& key, const KernelSource& kernel, std::span<const ShaderFile> more_files) {
    if (m_paused) pause();
    m_programs.push_back({key, kernel, {more_files.begin(), more_files.end()}});
    expect(1);
}

void Loading::finish_programs(Device& device) {
    if (m_programs.empty()) return;
    const bool elsewhere = device.compile_thread.has_value();
    for (auto next = m_programs.begin(); next != m_programs.end();) {
        WantedProgram& wanted = *next;
        // Another load, or a call between two frames, may have needed the same.
        const bool is_cached = device.kernels.contains(wanted.key);
        if (!is_cached && !wanted.build) {
            if (elsewhere && next != m_programs.begin()) break; // One at a time, so that cancelling waits for one.
            pause_if_late();
            wanted.build.emplace(device, kernel_shader(device, wanted.kernel, wanted.more_files), elsewhere);
            m_has_worked = true;
        }
        if (!is_cached && !wanted.build->is_ready(time_left())) {
            ++next;
            continue;
        }
        piece([&] {
            if (!is_cached) keep_kernel(device, wanted.key, wanted.kernel, *wanted.build);
        });
        next = m_programs.erase(next);
    }
    if (!m_programs.empty()) pause();
}

void Loading::before_use(Kernel kernel) {
    if (m_used_programs.contains(kernel.program)) return;
    pause_if_late();
    m_used_programs.insert(kernel.program);
    m_has_worked = true;
}

} // namespace fn::gfx::detail
