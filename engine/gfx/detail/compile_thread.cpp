#include "gfx/detail/compile_thread.h"

#include <future>

namespace fn::gfx::detail {

CompileThread::CompileThread(const std::function<void(bool)>& use_context) : m_use_context(use_context) {
    std::promise<void> started;
    const std::future<void> has_started = started.get_future();
    m_thread = std::thread([this, started = std::move(started)]() mutable {
        m_use_context(true);
        started.set_value();
        while (const std::function<void()> job = next_job()) job();
        m_use_context(false);
    });
    has_started.wait();
}

CompileThread::~CompileThread() {
    add({});
    m_thread.join();
}

void CompileThread::add(std::function<void()> job) {
    const std::lock_guard lock(m_mutex);
    m_jobs.push_back(std::move(job));
    m_has_job.notify_one();
}

std::function<void()> CompileThread::next_job() {
    std::unique_lock lock(m_mutex);
    m_has_job.wait(lock, [&] { return !m_jobs.empty(); });
    std::function<void()> job = std::move(m_jobs.front());
    m_jobs.pop_front();
    return job;
}

} // namespace fn::gfx::detail
