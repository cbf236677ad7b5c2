// What all objects that own GPU resources have in common.
#pragma once

#include "gfx/status.h"

#include <memory>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

namespace detail {
struct State;
struct StateDeleter {
    FNGFX_EXPORT void operator()(State* state) const noexcept;
};
} // namespace detail

/// A move-only owner. It is empty when default-constructed, moved from or destroyed, or when its create call failed.
///
/// An object works only while the module context that made it is current, but may be destroyed at any time on any
/// thread: away from its context, its GL objects are deleted during that context's next call.
struct GpuObject {
    Status status;                                              ///< Why the create call failed, if it did.
    std::unique_ptr<detail::State, detail::StateDeleter> state; ///< Private to the library.

    /// False when empty.
    explicit operator bool() const { return state != nullptr; }
};

} // namespace fn::gfx

#pragma pop_macro("Status")
