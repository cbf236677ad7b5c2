#include "gfx/detail/windows/wgl_function.h"

#include <windows.h>

namespace fn::gfx::detail {

GlProc wgl_function(WglLoader get_proc, const char* name) {
    const auto function = get_proc(name);
    // Some drivers say "none" with 1, 2, 3 or -1.
    const auto address = reinterpret_cast<std::intptr_t>(function);
    if (address < -1 || address > 3) return reinterpret_cast<GlProc>(function);
    // Whoever has wglGetProcAddress has loaded this, so fn::gfx need not link it.
    HMODULE opengl = GetModuleHandleW(L"opengl32.dll");
    return opengl != nullptr ? reinterpret_cast<GlProc>(GetProcAddress(opengl, name)) : nullptr;
}

} // namespace fn::gfx::detail
