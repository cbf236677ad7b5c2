// The edge of the library: which context a call runs on, whose an object is, and when the host's state comes back.
#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"
#include "gfx/gpu_state_scope.h"

namespace fn::gfx {

StateScope::StateScope() {
    if (detail::Device* device = detail::current_device()) {
        m_device = device->shared_from_this();
        m_device->enter_scope();
    }
}

StateScope::~StateScope() {
    if (m_device) m_device->leave_scope();
}

namespace detail {

void StateDeleter::operator()(State* state) const noexcept {
    delete state;
}

Status call(const char* name, Callback<Gpu&> body) {
    Device* device = current_device();
    if (device == nullptr) {
        return {StatusCode::no_context,
                text(name, ": no fn::gfx context is current on this thread; call context_create first")};
    }
    if (device->call_depth++ == 0) device->conversions.begin_call();
    Status status = guard(name, [&] {
        device->check_reset();
        const StateScope scope;
        Gpu gpu(*device);
        body(gpu);
    });
    if (--device->call_depth == 0 && !status) report(device->desc, status);
    return status;
}

const Limits& Gpu::limits() const {
    return m_device.info.limits;
}

void Gpu::adopt(GpuObject& object, State* state) {
    object.state.reset(state);
    state->device = m_device.shared_from_this();
}

State& Gpu::checked_state(const GpuObject& object) {
    if (!object) {
        refuse(StatusCode::empty_object, "the object is empty", object.status ? "" : ", after ", object.status.message);
    }
    if (object.state->device.get() != &m_device) {
        refuse(StatusCode::wrong_context, "the object belongs to ",
               object.state->device->alive ? "another context" : "a context that has gone");
    }
    return *object.state;
}

} // namespace detail

} // namespace fn::gfx
