// From GLSL to a linked compute program, through the disk cache if there is one.
#pragma once

#include "gfx/detail/shader_source.h"

#include <future>
#include <memory>

namespace fn::gfx::detail {

struct Device;
struct KernelSource;

/// While it lives, the driver may compile on all cores, if that is `wanted`. NVIDIA's does so only after it is told.
/// Taking its threads away again waits for up to a quarter of a second, so a load over frames does without.
class CompilerThreads {
public:
    CompilerThreads(const Device& device, bool wanted);
    ~CompilerThreads();
    CompilerThreads(const CompilerThreads&) = delete;
    CompilerThreads& operator=(const CompilerThreads&) = delete;

private:
    const Device& m_device;
    bool m_changes;
    unsigned m_hosts = 0;
};

/// A program on its way, which is deleted unless it is finished.
class ProgramBuild {
public:
    /// With `elsewhere`, the device's CompileThread makes it.
    ProgramBuild(Device& device, ShaderSource source, bool elsewhere = false);
    ProgramBuild(ProgramBuild&&) noexcept = default;
    ~ProgramBuild();

    /// False while another thread is at it, the driver's or ours. For ours it waits up to `patience`.
    [[nodiscard]] bool is_ready(std::chrono::duration<float, std::milli> patience) const;
    /// Waits, and gives GL's name of the program, which the device owns. Refuses with the driver's messages, placed by
    /// file and line.
    unsigned finish();

private:
    struct Outcome {
        bool from_cache = false;
        std::string failure = {};
    };

    /// Hands the source to the driver, and gives a function that waits for it.
    static std::function<Outcome()> begin(const Device& device, unsigned program, const std::string& glsl);

    std::shared_ptr<Device> m_device; ///< Null once it is finished.
    ShaderSource m_source;
    unsigned m_program;
    bool m_elsewhere;
    std::future<Outcome> m_outcome;
};

/// The whole source of a kernel that is about to be compiled.
ShaderSource kernel_shader(const Device& device, const KernelSource& kernel, std::span<const ShaderFile> more_files);
/// Finishes its program, and puts that into the context's cache.
void keep_kernel(Device& device, const std::string& key, const KernelSource& kernel, ProgramBuild& build);

/// Gives `program` the cached binary of `source`. False if there is none that is whole and that the driver accepts.
bool load_cached_program(const Device& device, unsigned program, const std::string& source);
/// Fails silently.
void store_cached_program(const Device& device, unsigned program, const std::string& source);

} // namespace fn::gfx::detail
