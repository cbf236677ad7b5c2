#include "gfx/detail/program.h"

#include "gfx/detail/device.h"

#include <optional>

namespace fn::gfx::detail {

namespace {

/// Empty on success, else the log. Shaders and programs have the same two queries under different names.
std::string failure_of(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC get_log) {
    GLint value = 0;
    get(object, status, &value);
    if (value == GL_TRUE) return {};
    get(object, GL_INFO_LOG_LENGTH, &value);
    std::string log(static_cast<std::size_t>(value), '\0');
    get_log(object, value, &value, log.data());
    log.resize(static_cast<std::size_t>(value));
    return log.empty() ? "the driver gave no reason" : log;
}

/// While it lives, the driver may compile on all cores. NVIDIA's does so only after it is told.
class CompilerThreads {
public:
    CompilerThreads(const Device& device, std::size_t programs)
        : m_gl(device.gl), m_changes(programs > 1 && !device.desc.baseline && m_gl.KHR_parallel_shader_compile != 0) {
        if (!m_changes) return;
        m_hosts = static_cast<GLuint>(device.integer(GL_MAX_SHADER_COMPILER_THREADS_KHR));
        m_gl.MaxShaderCompilerThreadsKHR(~0u);
    }
    ~CompilerThreads() {
        if (m_changes) m_gl.MaxShaderCompilerThreadsKHR(m_hosts);
    }
    CompilerThreads(const CompilerThreads&) = delete;
    CompilerThreads& operator=(const CompilerThreads&) = delete;

private:
    const GlTable& m_gl;
    bool m_changes;
    GLuint m_hosts = 0;
};

/// A program on its way. Asking for a status waits for the compiler, so only `finish` does.
struct Build {
    std::string glsl;
    GLuint program = 0;
    GLuint shader = 0; ///< None if the program came from the disk cache.
};

bool uses_disk_cache(const Device& device) {
    return !device.desc.program_cache_dir.empty() && device.info.limits.program_binaries;
}

Build start(Device& device, const ShaderSource& source) {
    const GlTable& gl = device.gl;
    Build build{source.joined(), gl.CreateProgram()};
    device.own({ObjectKind::program, build.program});
    if (uses_disk_cache(device)) {
        if (load_cached_program(device, build.program, build.glsl)) return build;
        gl.ProgramParameteri(build.program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    }
    build.shader = gl.CreateShader(GL_COMPUTE_SHADER);
    const char* characters = build.glsl.c_str();
    gl.ShaderSource(build.shader, 1, &characters, nullptr);
    gl.CompileShader(build.shader);
    gl.AttachShader(build.program, build.shader);
    gl.DeleteShader(build.shader); // It lives while it is attached.
    gl.LinkProgram(build.program);
    return build;
}

/// Empty on success, else the log.
std::string finish(Device& device, const Build& build) {
    const GlTable& gl = device.gl;
    if (build.shader == 0) {
        ++device.stats.programs_cached;
    } else {
        std::string failure = failure_of(build.shader, GL_COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog);
        if (failure.empty()) failure = failure_of(build.program, GL_LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog);
        if (!failure.empty()) return failure;
        gl.DetachShader(build.program, build.shader);
        if (uses_disk_cache(device)) store_cached_program(device, build.program, build.glsl);
    }
    ++device.stats.programs_built;
    return {};
}

} // namespace

std::vector<unsigned> build_programs(Device& device, std::span<const ShaderSource> sources) {
    const CompilerThreads threads(device, sources.size());
    std::vector<Build> builds;
    for (const ShaderSource& source : sources) builds.push_back(start(device, source));

    std::vector<unsigned> programs;
    for (const Build& build : builds) {
        if (const std::string failure = finish(device, build); !failure.empty()) {
            for (const Build& each : builds) device.release({ObjectKind::program, each.program});
            refuse(StatusCode::compile_failed, sources[programs.size()].locate(failure));
        }
        programs.push_back(build.program);
    }
    return programs;
}

unsigned build_program(Device& device, const ShaderSource& source) {
    return build_programs(device, {&source, 1})[0];
}

} // namespace fn::gfx::detail
