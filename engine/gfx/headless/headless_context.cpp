#include "gfx/headless/headless_context.h"

#include "gfx/detail/device.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

namespace fn::gfx {

using namespace detail;

/// Its display is never terminated: EGL gives one per device to the whole process, and does not count its users.
struct detail::EglContext {
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLContext context = EGL_NO_CONTEXT;

    EglContext() = default;
    EglContext(const EglContext&) = delete;
    EglContext& operator=(const EglContext&) = delete;
    ~EglContext() {
        if (context == EGL_NO_CONTEXT) return;
        if (eglGetCurrentContext() == context) eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display, context);
    }

    [[nodiscard]] bool make_current() const {
        return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
               eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
    }
};

namespace {

void release_egl_context() {
    if (eglGetCurrentContext() == EGL_NO_CONTEXT) return;
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

/// What is current on this thread, to be put back after a visit to another context.
class Current {
public:
    void restore() const {
        release_egl_context();
        eglBindAPI(m_api);
        if (m_context != EGL_NO_CONTEXT) eglMakeCurrent(m_display, m_draw, m_read, m_context);
        set_current_device(m_device);
    }

private:
    EGLenum m_api = eglQueryAPI();
    EGLDisplay m_display = eglGetCurrentDisplay();
    EGLSurface m_draw = eglGetCurrentSurface(EGL_DRAW), m_read = eglGetCurrentSurface(EGL_READ);
    EGLContext m_context = eglGetCurrentContext();
    std::shared_ptr<Device> m_device = current_device() != nullptr ? current_device()->shared_from_this() : nullptr;
};

std::vector<EGLDeviceEXT> egl_devices() {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    if (query == nullptr || query(static_cast<EGLint>(devices.size()), devices.data(), &count) != EGL_TRUE) count = 0;
    devices.resize(static_cast<std::size_t>(count));
    return devices;
}

std::shared_ptr<EglContext> open_egl(EGLDeviceEXT device, bool debug) {
    auto egl = std::make_shared<EglContext>();
    egl->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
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
        egl->context = eglCreateContext(egl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
        if (egl->context != EGL_NO_CONTEXT) break;
    }
    if (egl->context == EGL_NO_CONTEXT || !egl->make_current()) {
        refuse(StatusCode::unsupported, "the device has no core context of OpenGL 3.3 or later (EGL error ",
               eglGetError(), ")");
    }
    return egl;
}

HeadlessContext open_device(EGLDeviceEXT device, const HeadlessDesc& desc) {
    HeadlessContext headless;
    headless.egl = open_egl(device, desc.debug);
    headless.context = context_create(headless_get_proc, desc.context);
    pass_on(headless.context.status);
    return headless;
}

HeadlessContext open_best_device(const std::vector<EGLDeviceEXT>& devices, const HeadlessDesc& desc) {
    HeadlessContext best;
    std::string failures;
    for (std::size_t i = 0; i < devices.size() && (!best || best.context.info.limits.software); ++i) {
        const Status status = guard(text("device ", i).c_str(), [&] {
            HeadlessContext candidate = open_device(devices[i], desc);
            if (!best || !candidate.context.info.limits.software) best = std::move(candidate);
        });
        if (!status) failures += text("; ", status.message);
    }
    if (!best) refuse(StatusCode::unsupported, "no EGL device has OpenGL 4.3", failures);
    pass_on(headless_make_current(best));
    return best;
}

} // namespace

HeadlessContext& HeadlessContext::operator=(HeadlessContext&& other) noexcept {
    if (this == &other) return *this;
    headless_destroy(*this);
    status = std::move(other.status);
    context = std::move(other.context);
    egl = std::move(other.egl);
    return *this;
}

HeadlessContext::~HeadlessContext() {
    headless_destroy(*this);
}

std::vector<Result<std::string>> headless_devices() {
    const Current before;
    std::vector<Result<std::string>> renderers;
    for (EGLDeviceEXT device : egl_devices()) {
        Result<std::string>& renderer = renderers.emplace_back();
        renderer.status =
            guard("headless_devices", [&] { renderer.value = open_device(device, {}).context.info.renderer; });
    }
    before.restore();
    return renderers;
}

HeadlessContext headless_create(const HeadlessDesc& desc) {
    const Current before;
    HeadlessContext headless;
    const Status status = guard("headless_create", [&] {
        const std::vector<EGLDeviceEXT> devices = egl_devices();
        if (devices.empty()) {
            refuse(StatusCode::unsupported, "EGL lists no device; install a GPU driver, or Mesa's software renderer");
        }
        if (desc.device != -1) require_range(desc.device, 0, std::ssize(devices) - 1, "the device");
        headless = desc.device < 0 ? open_best_device(devices, desc)
                                   : open_device(devices[static_cast<std::size_t>(desc.device)], desc);
    });
    if (!status) {
        headless.status = status;
        before.restore();
        report(desc.context, status);
    }
    return headless;
}

Status headless_make_current(const HeadlessContext& headless) {
    if (!headless) return {StatusCode::empty_object, "headless_make_current: the context is empty"};
    if (!headless.egl->make_current()) {
        return {StatusCode::wrong_context, text("headless_make_current: EGL error ", eglGetError(),
                                                "; is the context still current on another thread?")};
    }
    return context_make_current(headless.context);
}

void headless_release_current() {
    context_release_current();
    release_egl_context();
}

GlProc headless_get_proc(const char* name) {
    return eglGetProcAddress(name);
}

void headless_destroy(HeadlessContext& headless) {
    // The GL context shares nothing, so its objects go with it.
    context_abandon(headless.context);
    headless.egl.reset();
}

} // namespace fn::gfx
