// A create call spread over frames, with no second way of writing it.
//
// The call is paused by a refusal, which like any other unwinds it and changes nothing, and in a later frame it starts
// again from the top. What took time is found again: programs in the context's cache, and the rest as a LongTask.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/detail/program.h"

#include <chrono>
#include <list>
#include <set>

namespace fn::gfx::detail {

/// Work that is kept when its create call is paused.
struct LongTask {
    virtual ~LongTask() = default;
    /// Goes on from where it was paused, and returns when it has ended. After that it does nothing.
    virtual void resume(Gpu& gpu) = 0;
};

class Loading {
public:
    /// The one that is being advanced, if this call is inside it.
    static Loading* of(const Gpu& gpu);

    /// False if `create` was paused. If it ends or fails, all is forgotten.
    bool advance(Gpu& gpu, float milliseconds, Callback<> create);
    [[nodiscard]] float progress() const { return m_progress; }

    /// The next task of the create call, when it has ended. It is `fresh` unless the call has come this far before.
    std::shared_ptr<LongTask> finish(Gpu& gpu, std::shared_ptr<LongTask> fresh);
    /// For the progress: a task has so many more pieces.
    void expect(std::size_t pieces) { m_expected += pieces; }
    /// Does one of those, or pauses if the time is up.
    void piece(Callback<> work);
    /// Gives up the rest of this frame.
    [[noreturn]] void pause();

    /// Has a kernel compiled into the context's cache, under `key`, by `finish_programs`.
    void want_program(const std::string& key, const KernelSource& kernel, std::span<const ShaderFile> more_files);
    void finish_programs(Device& device);
    /// Drivers finish compiling a program when it is first dispatched, so that is a piece of work too.
    void before_use(Kernel kernel);

private:
    struct WantedProgram {
        std::string key;
        KernelSource kernel;
        std::vector<ShaderFile> more_files;
        std::optional<ProgramBuild> build = {};
    };

    void pause_if_late();
    [[nodiscard]] std::chrono::duration<float, std::milli> time_left() const;

    std::list<WantedProgram> m_programs;
    std::set<unsigned> m_used_programs;
    std::vector<std::shared_ptr<LongTask>> m_tasks;
    std::size_t m_done = 0, m_expected = 0;
    float m_progress = 0;

    // Of this advance.
    std::chrono::steady_clock::time_point m_began;
    float m_milliseconds = 0;
    std::size_t m_next_task = 0;
    bool m_has_worked = false, m_paused = false;
};

} // namespace fn::gfx::detail
