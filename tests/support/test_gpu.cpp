#include "support/test_gpu.h"

#include "gfx/detail/device.h"

#include <filesystem>
#include <fstream>
#include <utility>

namespace test {

namespace {

using fn::gfx::detail::GlTable;

thread_local std::uint64_t t_gl_allocations = 0;
thread_local GlTable t_unstalled_gl;
thread_local int t_completion_questions = 0;

template <auto Entry, class... Arguments>
void count_calls(void(GLAD_API_PTR*& function)(Arguments...)) {
    if (function == nullptr) return;
    static const auto original = function; // EGL gives every context the same address.
    function = [](Arguments... arguments) {
        ++t_gl_allocations;
        original(arguments...);
    };
}

template <auto... Entries>
void count_entries(GlTable& gl) {
    (count_calls<Entries>(gl.*Entries), ...);
}

} // namespace

void count_gl_allocations(const fn::gfx::Context& context) {
    count_entries<&GlTable::BufferData, &GlTable::BufferStorage, &GlTable::NamedBufferData,
                  &GlTable::NamedBufferStorage, &GlTable::TexImage2D, &GlTable::TexImage3D, &GlTable::TexStorage2D,
                  &GlTable::TexStorage3D, &GlTable::TextureStorage2D, &GlTable::TextureStorage3D>(context.device->gl);
}

std::uint64_t gl_allocations() {
    return t_gl_allocations;
}

StalledGpu::StalledGpu(const fn::gfx::Context& context)
    : m_device(*context.device), m_client_wait(reinterpret_cast<fn::gfx::GlProc>(m_device.gl.ClientWaitSync)) {
    m_device.gl.ClientWaitSync = [](GLsync, GLbitfield, GLuint64) -> GLenum { return GL_TIMEOUT_EXPIRED; };
}

StalledGpu::~StalledGpu() {
    m_device.gl.ClientWaitSync = reinterpret_cast<PFNGLCLIENTWAITSYNCPROC>(m_client_wait);
}

StalledCompiler::StalledCompiler(const fn::gfx::Context& context) : m_device(*context.device) {
    t_unstalled_gl = m_device.gl;
    t_completion_questions = 0;
    REQUIRE(m_device.gl.KHR_parallel_shader_compile != 0);
    m_device.gl.GetProgramiv = [](GLuint program, GLenum name, GLint* value) {
        if (name != GL_COMPLETION_STATUS_KHR) return t_unstalled_gl.GetProgramiv(program, name, value);
        ++t_completion_questions;
        *value = GL_FALSE;
    };
}

StalledCompiler::~StalledCompiler() {
    m_device.gl = t_unstalled_gl;
}

int StalledCompiler::questions() {
    return t_completion_questions;
}

int shaders_compiled_on_this_thread(const fn::gfx::Context& context, const std::function<void()>& work) {
    static PFNGLCOMPILESHADERPROC compile = nullptr;
    static thread_local int count = 0;
    count = 0;
    compile = std::exchange(context.device->gl.CompileShader, [](GLuint shader) {
        ++count;
        compile(shader);
    });
    work();
    context.device->gl.CompileShader = compile;
    return count;
}

void dump_shaders(const fn::gfx::Context& context, const std::string& folder) {
    context.device->on_kernel_source = [folder](std::string_view file, const std::string& source) {
        if (folder.empty()) return;
        const std::filesystem::path variants = std::filesystem::path(folder) / file;
        std::filesystem::create_directories(variants);
        std::ofstream(variants / (std::to_string(std::hash<std::string>()(source)) + ".comp")) << source;
    };
}

} // namespace test
