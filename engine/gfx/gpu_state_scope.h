// Saving and restoring the host's GL state once for many calls.
#pragma once

#include "gfx/export.h"

#include <memory>

namespace fn::gfx {

namespace detail {
struct Device;
}

/// Every call restores the bindings that it touched, so this is only an economy: while a scope lives, each binding is
/// saved on first touch and restored when the outermost scope ends. Until then the host must not change or rely on its
/// program, buffer, texture, sampler, image or pixel-store state. The results that are queued in one scope also share
/// one fence, so poll after the updates and not between them. With no current context a scope does nothing.
class StateScope {
public:
    FNGFX_EXPORT StateScope();
    FNGFX_EXPORT ~StateScope();
    StateScope(const StateScope&) = delete;
    StateScope& operator=(const StateScope&) = delete;

private:
    std::shared_ptr<detail::Device> m_device;
};

} // namespace fn::gfx
