#include "gfx/headless/detail/native_context.h"

#include "gfx/detail/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <vector>

namespace fn::gfx::detail {

/// Its display is never terminated: EGL gives one per device to the whole process, and does not count its users.
struct NativeContext {
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLContext context = EGL_NO_CONTEXT;

    NativeContext() = default;
    NativeContext(const NativeContext&) = delete;
    NativeContext& operator=(const NativeContext&) = delete;
    ~NativeContext() {
        if (context == EGL_NO_CONTEXT) return;
        if (eglGetCurrentContext() == context) eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display, context);
    }
};

namespace {

std::vector<EGLDeviceEXT> egl_devices() {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    if (query == nullptr || query(static_cast<EGLint>(devices.size()), devices.data(), &count) != EGL_TRUE) count = 0;
    devices.resize(static_cast<std::size_t>(count));
    return devices;
}

bool make_current(const NativeContext& egl) {
    return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
           eglMakeCurrent(egl.display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl.context) == EGL_TRUE;
}

} // namespace

std::size_t native_device_count() {
    return egl_devices().size();
}

std::shared_ptr<NativeContext> open_native_context(std::size_t device, bool debug, const NativeContext* shares_with) {
    auto egl = std::make_shared<NativeContext>();
    egl->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, egl_devices().at(device), nullptr);
    if (eglInitialize(egl->display, nullptr, nullptr) != EGL_TRUE || eglBindAPI(EGL_OPENGL_API) != EGL_TRUE) {
        refuse(StatusCode::unsupported, "EGL could not start the device (error ", eglGetError(), ")");
    }
    // A device with 3.3 may have the extensions that are needed; context_create decides.
    for (const auto& [major, on_reset] : {std::pair(4, EGL_LOSE_CONTEXT_ON_RESET),
                                          {4, EGL_NO_RESET_NOTIFICATION},
                                          {3, EGL_LOSE_CONTEXT_ON_RESET},
                                          {3, EGL_NO_RESET_NOTIFICATION}}) {
        // clang-format off
        const EGLint attributes[] = {
            EGL_CONTEXT_MAJOR_VERSION, major,
            EGL_CONTEXT_MINOR_VERSION, 3,
            EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
            EGL_CONTEXT_OPENGL_DEBUG, debug ? EGL_TRUE : EGL_FALSE,
            EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset,
            EGL_NONE};
        // clang-format on
        egl->context = eglCreateContext(egl->display, EGL_NO_CONFIG_KHR,
                                        shares_with ? shares_with->context : EGL_NO_CONTEXT, attributes);
        if (egl->context != EGL_NO_CONTEXT) break;
    }
    if (egl->context == EGL_NO_CONTEXT || !make_current(*egl)) {
        refuse(StatusCode::unsupported, "the device has no core context of OpenGL 3.3 or later (EGL error ",
               eglGetError(), ")");
    }
    return egl;
}

std::string make_native_context_current(const NativeContext& native) {
    return make_current(native) ? "" : text("EGL error ", eglGetError());
}

void release_native_context() {
    if (eglGetCurrentContext() == EGL_NO_CONTEXT) return;
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

std::function<void()> remember_native_context() {
    return [api = eglQueryAPI(), display = eglGetCurrentDisplay(), draw = eglGetCurrentSurface(EGL_DRAW),
            read = eglGetCurrentSurface(EGL_READ), context = eglGetCurrentContext()] {
        release_native_context();
        eglBindAPI(api);
        if (context != EGL_NO_CONTEXT) eglMakeCurrent(display, draw, read, context);
    };
}

GlProc native_function(const char* name) {
    return eglGetProcAddress(name);
}

} // namespace fn::gfx::detail
