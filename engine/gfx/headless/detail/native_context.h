// The system's part of a headless context: egl/ or, on Windows, wgl/. Failures are refusals.
#pragma once

#include "gfx/gl_loader.h"

#include <functional>
#include <memory>

namespace fn::gfx::detail {

/// A core GL context that needs no window. Its destructor releases it if it is current.
struct NativeContext;

std::size_t native_device_count();

/// The context is current afterwards. It has OpenGL 4.3 or else 3.3, and reports resets if the driver can.
std::shared_ptr<NativeContext> open_native_context(std::size_t device, bool debug, const NativeContext* shares_with);

/// Empty, or the system's error.
std::string make_native_context_current(const NativeContext& native);
void release_native_context();

/// Gives a function that makes current again what is current now, whoever made it.
std::function<void()> remember_native_context();

GlProc native_function(const char* name);

} // namespace fn::gfx::detail
