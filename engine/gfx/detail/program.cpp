#include "gfx/detail/program.h"

#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"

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

bool uses_disk_cache(const Device& device) {
    return !device.desc.program_cache_dir.empty() && device.info.limits.program_binaries;
}

bool compiles_in_parallel(const Device& device) {
    return !device.desc.baseline && device.gl.KHR_parallel_shader_compile != 0;
}

/// As far as the driver's own threads go.
bool is_compiled(const Device& device, unsigned program) {
    GLint ready = GL_TRUE;
    if (compiles_in_parallel(device)) device.gl.GetProgramiv(program, GL_COMPLETION_STATUS_KHR, &ready);
    return ready == GL_TRUE;
}

} // namespace

CompilerThreads::CompilerThreads(const Device& device, bool wanted)
    : m_device(device), m_changes(wanted && compiles_in_parallel(device)) {
    if (!m_changes) return;
    m_hosts = static_cast<GLuint>(device.integer(GL_MAX_SHADER_COMPILER_THREADS_KHR));
    device.gl.MaxShaderCompilerThreadsKHR(~0u);
}

CompilerThreads::~CompilerThreads() {
    if (m_changes) m_device.gl.MaxShaderCompilerThreadsKHR(m_hosts);
}

std::function<ProgramBuild::Outcome()> ProgramBuild::begin(const Device& device, unsigned program,
                                                           const std::string& glsl) {
    const GlTable& gl = device.gl;
    if (uses_disk_cache(device)) {
        if (load_cached_program(device, program, glsl)) return [] { return Outcome{.from_cache = true}; };
        gl.ProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    }
    const GLuint shader = gl.CreateShader(GL_COMPUTE_SHADER);
    const char* characters = glsl.c_str();
    gl.ShaderSource(shader, 1, &characters, nullptr);
    gl.CompileShader(shader);
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader); // It lives while it is attached.
    gl.LinkProgram(program);

    // Asking for a status waits for the compiler.
    return [&device, &gl, program, shader, glsl] {
        std::string failure = failure_of(shader, GL_COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog);
        if (failure.empty()) failure = failure_of(program, GL_LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog);
        if (!failure.empty()) return Outcome{.failure = failure};
        gl.DetachShader(program, shader);
        if (uses_disk_cache(device)) store_cached_program(device, program, glsl);
        return Outcome{};
    };
}

ProgramBuild::ProgramBuild(Device& device, ShaderSource source, bool elsewhere)
    : m_device(device.shared_from_this()), m_source(std::move(source)), m_program(device.gl.CreateProgram()),
      m_elsewhere(elsewhere) {
    device.own({ObjectKind::program, m_program});
    if (!elsewhere) {
        m_outcome = std::async(std::launch::deferred, begin(device, m_program, m_source.joined()));
        return;
    }
    const auto task =
        std::make_shared<std::packaged_task<Outcome()>>([&device, program = m_program, glsl = m_source.joined()] {
            if (device.gl.IsProgram(program) != GL_TRUE)
                return Outcome{.failure = "use_compile_context gave no GL context that shares objects with the first"};
            // Waiting in a GL call would hold the host's too, on NVIDIA. And AMD's link returns before it has compiled.
            // The context is the library's own, so it keeps the threads. ~0 is a context's default on Mesa.
            if (compiles_in_parallel(device)) device.gl.MaxShaderCompilerThreadsKHR(~0u);
            const std::function<Outcome()> end = begin(device, program, glsl);
            while (!is_compiled(device, program)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
            Outcome outcome = end();
            device.gl.Finish(); // Only then is another context sure to see the program.
            return outcome;
        });
    m_outcome = task->get_future();
    device.compile_thread->add([task] { (*task)(); });
}

ProgramBuild::~ProgramBuild() {
    if (m_elsewhere && m_outcome.valid()) m_outcome.wait();
    if (m_device) m_device->release({ObjectKind::program, m_program});
}

bool ProgramBuild::is_ready(std::chrono::duration<float, std::milli> patience) const {
    return m_elsewhere ? m_outcome.wait_for(patience) == std::future_status::ready : is_compiled(*m_device, m_program);
}

unsigned ProgramBuild::finish() {
    const Outcome outcome = m_outcome.get();
    if (!outcome.failure.empty()) refuse(StatusCode::compile_failed, m_source.locate(outcome.failure));
    if (outcome.from_cache) ++m_device->stats.programs_cached;
    ++m_device->stats.programs_built;
    m_device.reset();
    return m_program;
}

ShaderSource kernel_shader(const Device& device, const KernelSource& kernel, std::span<const ShaderFile> more_files) {
    ShaderSource source = embedded_shader(kernel.file, kernel.defines, more_files);
    if (device.on_kernel_source) device.on_kernel_source(kernel.file, source.joined());
    return source;
}

void keep_kernel(Device& device, const std::string& key, const KernelSource& kernel, ProgramBuild& build) {
    const unsigned program = build.finish();
    device.gl.ObjectLabel(GL_PROGRAM, program, static_cast<GLsizei>(kernel.file.size()), kernel.file.data());
    device.kernels.emplace(key, program);
}

} // namespace fn::gfx::detail
