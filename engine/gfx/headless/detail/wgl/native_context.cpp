// WGL makes no context current without a surface. That is a pbuffer of one pixel here: a window would die with the
// thread that made it, and would need its messages read. A hidden window serves only to reach the driver.
#include "gfx/headless/detail/native_context.h"

#include "gfx/detail/error.h"
#include "gfx/detail/windows/wgl_function.h"

#include <windows.h>

namespace fn::gfx::detail {

namespace {

// From WGL_ARB_pixel_format, WGL_ARB_pbuffer and WGL_ARB_create_context with its profile and robustness. Windows' own
// SDK has no header for them.
constexpr int k_support_opengl = 0x2010, k_draw_to_pbuffer = 0x202D;
constexpr int k_major_version = 0x2091, k_minor_version = 0x2092;
constexpr int k_context_flags = 0x2094, k_debug_bit = 1;
constexpr int k_profile_mask = 0x9126, k_core_bit = 1;
constexpr int k_reset_strategy = 0x8256, k_lose_context_on_reset = 0x8252;

template <class Function>
Function wgl_extension(const char* name) {
    const GlProc function = native_function(name);
    if (function == nullptr) {
        refuse(StatusCode::unsupported, "the OpenGL driver lacks ", name,
               "; install the GPU maker's driver, or Mesa's software renderer");
    }
    return reinterpret_cast<Function>(function);
}

struct WglExtensions {
    BOOL(WINAPI* choose_format)
    (HDC, const int*, const FLOAT*, UINT, int*,
     UINT*) = wgl_extension<decltype(choose_format)>("wglChoosePixelFormatARB");
    HGLRC(WINAPI* create_context)
    (HDC, HGLRC, const int*) = wgl_extension<decltype(create_context)>("wglCreateContextAttribsARB");
    HANDLE(WINAPI* create_pbuffer)
    (HDC, int, int, int, const int*) = wgl_extension<decltype(create_pbuffer)>("wglCreatePbufferARB");
    HDC(WINAPI* get_dc)(HANDLE) = wgl_extension<decltype(get_dc)>("wglGetPbufferDCARB");
    int(WINAPI* release_dc)(HANDLE, HDC) = wgl_extension<decltype(release_dc)>("wglReleasePbufferDCARB");
    BOOL(WINAPI* destroy_pbuffer)(HANDLE) = wgl_extension<decltype(destroy_pbuffer)>("wglDestroyPbufferARB");
};

void delete_wgl_context(HGLRC context) {
    if (context == nullptr) return;
    if (wglGetCurrentContext() == context) release_native_context();
    wglDeleteContext(context);
}

void require_wgl(bool done, const char* otherwise) {
    if (done) return;
    const DWORD error = GetLastError();
    refuse(StatusCode::unsupported, otherwise, " (Windows error ", error, ")");
}

/// WGL's extensions can be asked for only while some context is current.
struct FirstContext {
    HWND window = nullptr;
    HDC dc = nullptr;
    HGLRC context = nullptr;

    FirstContext() = default;
    FirstContext(const FirstContext&) = delete;
    FirstContext& operator=(const FirstContext&) = delete;
    ~FirstContext() {
        delete_wgl_context(context);
        if (dc != nullptr) ReleaseDC(window, dc);
        if (window != nullptr) DestroyWindow(window);
    }

    void open() {
        window = CreateWindowExW(0, L"STATIC", L"", WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS, 0, 0, 1, 1, nullptr,
                                 nullptr, nullptr, nullptr);
        require_wgl(window != nullptr, "no hidden window could be made");
        dc = GetDC(window);
        const PIXELFORMATDESCRIPTOR format{.nSize = sizeof format,
                                           .nVersion = 1,
                                           .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                           .iPixelType = PFD_TYPE_RGBA,
                                           .cColorBits = 24};
        require_wgl(SetPixelFormat(dc, ChoosePixelFormat(dc, &format), &format), "no pixel format has OpenGL");
        context = wglCreateContext(dc);
        require_wgl(context != nullptr && wglMakeCurrent(dc, context), "WGL could not start");
    }
};

} // namespace

struct NativeContext {
    WglExtensions wgl;
    HANDLE pbuffer = nullptr;
    HDC dc = nullptr;
    HGLRC context = nullptr;

    NativeContext() = default;
    NativeContext(const NativeContext&) = delete;
    NativeContext& operator=(const NativeContext&) = delete;
    ~NativeContext() {
        delete_wgl_context(context);
        if (dc != nullptr) wgl.release_dc(pbuffer, dc);
        if (pbuffer != nullptr) wgl.destroy_pbuffer(pbuffer);
    }
};

std::size_t native_device_count() {
    return 1; // WGL has no choice of GPU that all makers offer.
}

std::shared_ptr<NativeContext> open_native_context(std::size_t /*device*/, bool debug,
                                                   const NativeContext* shares_with) {
    FirstContext first;
    first.open();
    auto native = std::make_shared<NativeContext>();
    const WglExtensions& wgl = native->wgl;

    const int wanted[] = {k_support_opengl, TRUE, k_draw_to_pbuffer, TRUE, 0}, nothing[] = {0};
    int format = 0;
    UINT formats = 0;
    require_wgl(wgl.choose_format(first.dc, wanted, nullptr, 1, &format, &formats) && formats > 0,
                "no pixel format draws to a pbuffer");
    native->pbuffer = wgl.create_pbuffer(first.dc, format, 1, 1, nothing);
    require_wgl(native->pbuffer != nullptr, "no pbuffer could be made");
    native->dc = wgl.get_dc(native->pbuffer);

    // A device with 3.3 may have the extensions that are needed; context_create decides.
    for (const auto& [major, robust] : {std::pair(4, true), {4, false}, {3, true}, {3, false}}) {
        // clang-format off
        const int attributes[] = {
            k_major_version, major,
            k_minor_version, 3,
            k_profile_mask, k_core_bit,
            k_context_flags, debug ? k_debug_bit : 0,
            robust ? k_reset_strategy : 0, k_lose_context_on_reset, // A name of 0 ends the list.
            0};
        // clang-format on
        native->context = wgl.create_context(native->dc, shares_with ? shares_with->context : nullptr, attributes);
        if (native->context != nullptr) break;
    }
    require_wgl(native->context != nullptr && wglMakeCurrent(native->dc, native->context),
                "the device has no core context of OpenGL 3.3 or later");
    return native;
}

std::string make_native_context_current(const NativeContext& native) {
    return wglMakeCurrent(native.dc, native.context) ? "" : text("Windows error ", GetLastError());
}

void release_native_context() {
    if (wglGetCurrentContext() != nullptr) wglMakeCurrent(nullptr, nullptr);
}

std::function<void()> remember_native_context() {
    return [dc = wglGetCurrentDC(), context = wglGetCurrentContext()] {
        release_native_context();
        if (context != nullptr) wglMakeCurrent(dc, context);
    };
}

GlProc native_function(const char* name) {
    return wgl_function(wglGetProcAddress, name);
}

} // namespace fn::gfx::detail
