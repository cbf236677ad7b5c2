// How every call reports failure. No exception leaves the library and it prints nothing.
#pragma once

#include "gfx/export.h"

#include <string>

// Xlib defines Status as a macro, so every public header that uses the name puts the macro aside.
#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

enum class StatusCode {
    ok,
    not_ready,        ///< A poll found nothing finished. Not a fault, and not logged.
    no_context,       ///< No module context is current on this thread, or it was destroyed or abandoned.
    wrong_context,    ///< The object belongs to another module context.
    empty_object,     ///< The object was never created, failed to create, or was moved from or destroyed.
    invalid_argument, ///< A value or a combination of values that has no meaning.
    limit_exceeded,   ///< A value past a limit of the library, the device or the object.
    unsupported,      ///< Valid input that this library or this driver cannot handle.
    invalid_data,     ///< A file or a block of bytes is damaged or contradicts itself.
    io_error,         ///< A file could not be read or written.
    compile_failed,   ///< The driver rejected a shader.
    out_of_memory,    ///< An allocation failed, on the host or the GPU.
    device_lost,      ///< The GPU was reset. Abandon the context and start again.
    internal_error,   ///< A fault in the library.
};

/// The outcome of a call. A call that fails changes nothing.
struct Status {
    StatusCode code = StatusCode::ok;
    std::string message; ///< Names the call, the value and the limit. Empty on success.

    [[nodiscard]] bool ok() const { return code == StatusCode::ok; }
    explicit operator bool() const { return ok(); }
};

/// A value, or the reason why there is none. `value` is default-constructed unless `status` is ok.
template <class T>
struct Result {
    Status status;
    T value{};

    explicit operator bool() const { return status.ok(); }
    T& operator*() { return value; }
    const T& operator*() const { return value; }
    T* operator->() { return &value; }
    const T* operator->() const { return &value; }
};

} // namespace fn::gfx

#pragma pop_macro("Status")
