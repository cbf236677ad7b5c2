// For tests of one kernel or one stage, below the public API.
#pragma once

#include "gfx/detail/gpu.h"
#include "support/test.h"

namespace fn::gfx::detail {
/// Every file under tests/shaders/: `gpu.kernel("core/probe.comp", {}, test_shader_files())`.
std::span<const ShaderFile> test_shader_files();
} // namespace fn::gfx::detail

namespace test {

/// Runs `body` as the inside of a public call, which must succeed.
inline void with_gpu(fn::gfx::detail::Callback<fn::gfx::detail::Gpu&> body) {
    REQUIRE_OK(fn::gfx::detail::call("test", body));
}

int shaders_compiled_on_this_thread(const fn::gfx::Context& context, const std::function<void()>& work);

/// Writes every kernel that `context` compiles from now on into `folder`, or nowhere if that is empty.
void dump_shaders(const fn::gfx::Context& context, const std::string& folder);

/// From now on, counts the GL calls with which `context` gives storage to a buffer or a texture.
void count_gl_allocations(const fn::gfx::Context& context);
/// Those calls so far, on this thread.
std::uint64_t gl_allocations();

/// While it lives, the library finds that no fence has passed.
class StalledGpu {
public:
    explicit StalledGpu(const fn::gfx::Context& context);
    ~StalledGpu();
    StalledGpu(const StalledGpu&) = delete;
    StalledGpu& operator=(const StalledGpu&) = delete;

private:
    fn::gfx::detail::Device& m_device;
    fn::gfx::GlProc m_client_wait;
};

/// While it lives, the library finds a parallel compiler that finishes no program.
class StalledCompiler {
public:
    explicit StalledCompiler(const fn::gfx::Context& context);
    ~StalledCompiler();
    StalledCompiler(const StalledCompiler&) = delete;
    StalledCompiler& operator=(const StalledCompiler&) = delete;

    /// How often it has been asked whether one is finished.
    static int questions();

private:
    fn::gfx::detail::Device& m_device;
};

} // namespace test
