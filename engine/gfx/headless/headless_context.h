// An OpenGL context with no window, for tools, tests and servers: through EGL or, on Windows, WGL.
// Link `fn::gfx_headless`.
#pragma once

#include "gfx/gl_loader.h"

#include <memory>
#include <string>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

namespace detail {
struct NativeContext;
}

struct HeadlessDesc {
    /// An index into `headless_devices()`. With -1, the first GPU that has OpenGL 4.3, or else a software renderer.
    int device = -1;
    /// Asks for a debug context, for `KHR_debug`.
    bool debug = false;
    ContextDesc context;
    /// Opens a second GL context too, as `context.use_compile_context`.
    bool compile_context = false;
};

/// A GL context and the module context on it. A move-only owner; destroy it on the thread where it is current.
struct HeadlessContext {
    Status status; ///< Why `headless_create` failed, if it did.
    Context context;
    std::shared_ptr<detail::NativeContext> egl; ///< Private to the library. On Windows it is WGL's.

    HeadlessContext() = default;
    HeadlessContext(HeadlessContext&&) noexcept = default;
    FNGFX_EXPORT HeadlessContext& operator=(HeadlessContext&& other) noexcept;
    FNGFX_EXPORT ~HeadlessContext();

    explicit operator bool() const { return egl != nullptr; }
};

/// The renderer of each device, or the reason why it cannot be used. Windows has one, which the system chooses.
FNGFX_EXPORT std::vector<Result<std::string>> headless_devices();

/// Both contexts become current on this thread. After a failure, what was current still is.
FNGFX_EXPORT HeadlessContext headless_create(const HeadlessDesc& desc = {});

/// Makes both contexts current on this thread. They must not be current on another.
FNGFX_EXPORT Status headless_make_current(const HeadlessContext& headless);
/// Leaves this thread with neither, so that another may take them.
FNGFX_EXPORT void headless_release_current();

/// For the caller's own GL loader.
FNGFX_EXPORT GlProc headless_get_proc(const char* name);

FNGFX_EXPORT void headless_destroy(HeadlessContext& headless);

} // namespace fn::gfx

#pragma pop_macro("Status")
