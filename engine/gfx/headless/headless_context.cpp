#include "gfx/headless/headless_context.h"

#include "gfx/detail/device.h"
#include "gfx/headless/detail/native_context.h"

namespace fn::gfx {

using namespace detail;

namespace {

/// What is current on this thread, to be put back after a visit to another context.
class Current {
public:
    void restore() const {
        m_restore_native();
        set_current_device(m_device);
    }

private:
    std::function<void()> m_restore_native = remember_native_context();
    std::shared_ptr<Device> m_device = current_device() != nullptr ? current_device()->shared_from_this() : nullptr;
};

HeadlessContext open_device(std::size_t device, const HeadlessDesc& desc) {
    HeadlessContext headless;
    ContextDesc context = desc.context;
    const auto second = desc.compile_context ? open_native_context(device, desc.debug, nullptr) : nullptr;
    if (second) {
        context.use_compile_context = [second](bool current) {
            current ? void(make_native_context_current(*second)) : release_native_context();
        };
    }
    headless.egl = open_native_context(device, desc.debug, second.get());
    headless.context = context_create(headless_get_proc, context);
    pass_on(headless.context.status);
    return headless;
}

HeadlessContext open_best_device(std::size_t devices, const HeadlessDesc& desc) {
    HeadlessContext best;
    std::string failures;
    for (std::size_t i = 0; i < devices && (!best || best.context.info.limits.software); ++i) {
        const Status status = guard(text("device ", i).c_str(), [&] {
            HeadlessContext candidate = open_device(i, desc);
            if (!best || !candidate.context.info.limits.software) best = std::move(candidate);
        });
        if (!status) failures += text("; ", status.message);
    }
    if (!best) refuse(StatusCode::unsupported, "no device has OpenGL 4.3", failures);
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
    for (std::size_t device = 0, count = native_device_count(); device < count; ++device) {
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
        const std::size_t devices = native_device_count();
        if (devices == 0) {
            refuse(StatusCode::unsupported, "EGL lists no device; install a GPU driver, or Mesa's software renderer");
        }
        if (desc.device != -1) require_range(desc.device, 0, static_cast<std::int64_t>(devices) - 1, "the device");
        headless = desc.device < 0 ? open_best_device(devices, desc)
                                   : open_device(static_cast<std::size_t>(desc.device), desc);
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
    if (const std::string error = make_native_context_current(*headless.egl); !error.empty()) {
        return {StatusCode::wrong_context,
                text("headless_make_current: ", error, "; is the context still current on another thread?")};
    }
    return context_make_current(headless.context);
}

void headless_release_current() {
    context_release_current();
    release_native_context();
}

GlProc headless_get_proc(const char* name) {
    return native_function(name);
}

void headless_destroy(HeadlessContext& headless) {
    // The GL context shares only with its compile context, so its objects go with the two.
    context_abandon(headless.context);
    headless.egl.reset();
}

} // namespace fn::gfx
