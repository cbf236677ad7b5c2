// The module context: the library's private GL function table, compiled programs and settings for one GL context.
//
// As in GL, each thread has one current module context, and calls act on it. Keep it in step with the GL context:
// whenever you call the library, the GL context on which the module context was created must be current too.
#pragma once

#include "gfx/status.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

namespace detail {
struct Device;
}

using GlProc = void (*)();

struct ContextDesc {
    /// Receives every failure as it is returned, on the calling thread. It must not call the library.
    std::function<void(const Status&)> log;
    /// A folder (UTF-8) that keeps compiled programs between runs; it is created when needed. Empty: no disk cache.
    /// Its files may be deleted at any time, and a stale, damaged or unwritable cache only costs time.
    std::string program_cache_dir;
    /// The most GPU memory that buffers and textures may take together; 0 for no limit. Past it, `out_of_memory`.
    std::size_t memory_budget = 0;
    /// Keeps to OpenGL 4.3's minimum limits and uses no extension, as the smallest conforming device would.
    bool baseline = false;
    /// Makes a second GL context, which shares objects with the first, current on the calling thread; with false it
    /// releases it. A thread of the library's holds it for as long as the `Context` lives, and compiles for
    /// gpu_loading.h. It must not throw, and it and its GL context must outlive context_destroy and context_abandon.
    std::function<void(bool current)> use_compile_context = {};
};

/// What the library allows itself on this device: the driver's limits, after `ContextDesc::baseline`.
struct Limits {
    std::size_t storage_block_bytes = 0;
    std::size_t storage_alignment = 0; ///< A `BufferView`'s offset must be a multiple of this. At most 256.
    std::size_t uniform_block_bytes = 0;
    std::size_t shared_bytes = 0;
    int storage_blocks = 0;
    int group_invocations = 0;
    std::array<int, 3> group_count{};
    int texture_side = 0;
    int subgroup_size = 0;           ///< 0 unless `KHR_shader_subgroup` has arithmetic, ballot, vote and shuffle.
    bool persistent_mapping = false; ///< Polled results come through mapped memory.
    bool program_binaries = false;   ///< The disk cache can work.
    bool reports_resets = false;     ///< The GL context is robust, so a GPU reset gives `device_lost`.
    bool software = false;           ///< The renderer runs on the CPU.
    bool few_registers = false;      ///< An Intel GPU: an invocation has 128 registers, and fewer in a large group.
    bool half_arithmetic = false;    ///< Networks in fp16 multiply pairs of halves, and do not only store them.
    /// The multiprocessors that work is cut up for. Only NVIDIA's driver tells; any other device is taken to be large.
    int processors = 0;
};

struct ContextInfo {
    std::string vendor, renderer, version;
    Limits limits;
};

struct ContextStats {
    // Alive now.
    std::size_t gpu_bytes = 0;
    std::size_t gl_objects = 0; ///< Buffers, textures, samplers, programs, queries and fences.
    // Totals since the context was created.
    std::uint64_t allocations = 0;     ///< Of buffers and textures.
    std::uint64_t programs_built = 0;  ///< From source or from the disk cache.
    std::uint64_t programs_cached = 0; ///< Those of them that came from the disk cache.
    std::uint64_t dispatches = 0;
    std::uint64_t barriers = 0;
    std::uint64_t waits = 0; ///< Times that the library blocked on the GPU. Only calls that say so do.
};

/// A move-only owner. Its destructor calls `context_destroy`.
struct Context {
    Status status; ///< Why `context_create` failed, if it did.
    ContextInfo info;
    std::shared_ptr<detail::Device> device; ///< Private to the library.

    Context() = default;
    Context(Context&&) noexcept = default;
    FNGFX_EXPORT Context& operator=(Context&& other) noexcept;
    FNGFX_EXPORT ~Context();

    explicit operator bool() const { return device != nullptr; }
};

/// Starts the library on the GL context that is current, and makes the result this thread's current module context.
/// `get_proc` is the host's loader: `glfwGetProcAddress`, `eglGetProcAddress`...
/// The context has OpenGL 4.3, or 3.3 with the extensions of docs/embedding.md; the refusal names what it lacks.
FNGFX_EXPORT Context context_create(GlProc (*get_proc)(const char* name), const ContextDesc& desc = {});
/// The same for loaders that return `void*`, such as SDL 2's.
FNGFX_EXPORT Context context_create(void* (*get_proc)(const char* name), const ContextDesc& desc = {});
#ifdef _WIN32
/// The type of `wglGetProcAddress`, without `windows.h`.
using WglLoader = std::intptr_t(__stdcall*(__stdcall*)(const char* name))();
/// The same for a bare `wglGetProcAddress`. What it leaves out, OpenGL 1.1, comes from `opengl32.dll`.
FNGFX_EXPORT Context context_create(WglLoader get_proc, const ContextDesc& desc = {});
#endif

/// Makes `context` current on this thread. A context may be current on one thread at a time.
FNGFX_EXPORT Status context_make_current(const Context& context);
/// Leaves this thread with no current module context.
FNGFX_EXPORT void context_release_current();

/// All zero for an empty context.
FNGFX_EXPORT ContextStats context_stats(const Context& context);

/// Deletes all that the context and its objects hold in GL; objects that outlive it refuse calls and can still be
/// destroyed. If the context is not current on this thread, it is abandoned instead.
FNGFX_EXPORT void context_destroy(Context& context);

/// Lets go with no GL call, now or in any destructor. Call it when the GL context has gone or was reset.
FNGFX_EXPORT void context_abandon(Context& context);

} // namespace fn::gfx

#pragma pop_macro("Status")
