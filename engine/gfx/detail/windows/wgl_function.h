#pragma once

#include "gfx/gl_loader.h"

#ifdef _WIN32
namespace fn::gfx::detail {

/// Any GL function of the current context, or null. `wglGetProcAddress` alone lacks those of OpenGL 1.1.
FNGFX_EXPORT GlProc wgl_function(WglLoader get_proc, const char* name);

} // namespace fn::gfx::detail
#endif
