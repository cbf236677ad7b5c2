// From GLSL to a linked compute program, through the disk cache if there is one.
#pragma once

#include "gfx/detail/shader_source.h"

#include <memory>

namespace fn::gfx::detail {

struct Device;
struct KernelSource;

/// While it lives, the driver may compile on all cores, if that is `wanted`. NVIDIA's does so only after it is told.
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
    ProgramBuild(Device& device, ShaderSource source);
    ProgramBuild(ProgramBuild&&) noexcept = default;
    ~ProgramBuild();

    /// False while the driver's own threads are at it.
    [[nodiscard]] bool is_ready() const;
    /// Waits, and gives GL's name of the program, which the device owns. Refuses with the driver's messages, placed by
    /// file and line.
    unsigned finish();

private:
    std::shared_ptr<Device> m_device; ///< Null once it is finished.
    ShaderSource m_source;
    std::string m_glsl;
    unsigned m_program;
    unsigned m_shader = 0; ///< None if the program came from the disk cache.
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
