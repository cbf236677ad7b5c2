// The thread on which ContextDesc::use_compile_context makes its GL context current.
//
// It lasts as long as the library's context, so that no frame waits for a thread to end.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace fn::gfx::detail {

class CompileThread {
public:
    /// Returns once the context is current there.
    explicit CompileThread(const std::function<void(bool)>& use_context);
    /// Finishes its jobs, and releases the context.
    ~CompileThread();
    CompileThread(const CompileThread&) = delete;
    CompileThread& operator=(const CompileThread&) = delete;

    /// Jobs run in order, and must not throw.
    void add(std::function<void()> job);

private:
    /// Empty once there will be no more.
    std::function<void()> next_job();

    std::function<void(bool)> m_use_context;
    std::mutex m_mutex;
    std::condition_variable m_has_job;
    std::deque<std::function<void()>> m_jobs;
    std::thread m_thread;
};

} // namespace fn::gfx::detail
