#include "gfx/detail/device.h"

#include "gfx/detail/error.h"

#include <utility>

#if defined(__MINGW32__) && defined(__GLIBCXX__)
#include <cxxabi.h>
extern "C" void* __dso_handle;
#endif

namespace fn::gfx::detail {

namespace {

// The plain pointer stays readable after the thread's destructors have run, which static objects' destructors need.
thread_local Device* t_current = nullptr;

struct CurrentOwner {
    std::shared_ptr<Device> device;

    ~CurrentOwner() { t_current = nullptr; }
};

#if defined(__MINGW32__) && defined(__GLIBCXX__)
// MinGW's GCC frees a thread's variables before it runs their destructors, so the owner is on the heap.
thread_local CurrentOwner* t_owner = nullptr;

void _GLIBCXX_CDTOR_CALLABI delete_owner(void* owner) {
    delete static_cast<CurrentOwner*>(owner);
    t_owner = nullptr;
}

CurrentOwner& current_owner() {
    if (t_owner == nullptr) abi::__cxa_thread_atexit(delete_owner, t_owner = new CurrentOwner, &__dso_handle);
    return *t_owner;
}
#else
CurrentOwner& current_owner() {
    thread_local CurrentOwner owner;
    return owner;
}
#endif

} // namespace

Device* current_device() {
    return t_current != nullptr && t_current->alive ? t_current : nullptr;
}

void set_current_device(std::shared_ptr<Device> device) {
    CurrentOwner& owner = current_owner();
    t_current = device.get();
    owner.device = std::move(device);
}

void report(const ContextDesc& desc, const Status& status) {
    if (desc.log) guard("log", [&] { desc.log(status); });
}

GLint Device::integer(GLenum name) const {
    GLint value = 0;
    gl.GetIntegerv(name, &value);
    return value;
}

void Device::barrier(GLbitfield bits) {
    if ((bits & unordered) == 0) return;
    gl.MemoryBarrier(bits);
    unordered &= ~bits;
    ++stats.barriers;
}

void Device::check_reset() {
    m_was_reset = m_was_reset || (info.limits.reports_resets && reset_status() != GL_NO_ERROR);
    if (m_was_reset) refuse(StatusCode::device_lost, "the GPU was reset; abandon this context and create another");
}

void Device::check_budget(std::size_t bytes) const {
    if (desc.memory_budget == 0 || bytes <= desc.memory_budget - stats.gpu_bytes) return;
    refuse(StatusCode::out_of_memory, bytes, " bytes are needed, with ", stats.gpu_bytes, " in use of a budget of ",
           desc.memory_budget);
}

void Device::enter_scope() {
    if (m_scope_depth++ > 0) return;
    const std::lock_guard lock(m_orphans_mutex);
    for (const GlObject object : m_orphans) delete_now(object);
    m_orphans.clear();
}

void Device::leave_scope() {
    if (--m_scope_depth > 0 || !alive) return;
    bindings.restore();
    if (const auto fence = std::exchange(m_scope_fence, {}).lock()) guard("fence", [&] { fence->place(*this); });
}

std::shared_ptr<Fence> Device::scope_fence() {
    std::shared_ptr<Fence> fence = m_scope_fence.lock();
    if (!fence || fence->placed()) m_scope_fence = fence = std::make_shared<Fence>();
    return fence;
}

void Device::own(GlObject object, std::size_t bytes) {
    m_objects[object] = bytes;
    stats.gpu_bytes += bytes;
    stats.gl_objects = m_objects.size();
    if (object.kind == ObjectKind::buffer || object.kind == ObjectKind::texture) ++stats.allocations;
}

void Device::release(GlObject object) noexcept {
    if (!alive) return;
    if (current_device() == this) return delete_now(object);
    guard("release", [&] {
        const std::lock_guard lock(m_orphans_mutex);
        m_orphans.push_back(object);
    });
}

void Device::delete_all() {
    leave_compile_context(); // It may be linking one of the programs.
    bindings.restore();
    while (!m_objects.empty()) delete_now(m_objects.begin()->first);
}

void Device::leave_compile_context() {
    compile_thread.reset();
    desc.use_compile_context = {};
}

void Device::drop_own_objects() {
    samplers = {};
    staging = {};
    passing = {};
    conversions = {};
}

void Device::delete_now(GlObject object) {
    bindings.forget(object);
    const auto name = static_cast<GLuint>(object.name);
    switch (object.kind) {
    case ObjectKind::buffer: gl.DeleteBuffers(1, &name); break;
    case ObjectKind::texture: gl.DeleteTextures(1, &name); break;
    case ObjectKind::sampler: gl.DeleteSamplers(1, &name); break;
    case ObjectKind::program: gl.DeleteProgram(name); break;
    case ObjectKind::query: gl.DeleteQueries(1, &name); break;
    case ObjectKind::fence: gl.DeleteSync(reinterpret_cast<GLsync>(object.name)); break;
    }
    if (const auto entry = m_objects.extract(object)) stats.gpu_bytes -= entry.mapped();
    stats.gl_objects = m_objects.size();
}

Handle::Handle(Device& device, GlObject object, std::size_t bytes)
    : m_device(device.shared_from_this()), m_object(object), m_bytes(bytes) {
    device.own(object, bytes);
}

Handle& Handle::operator=(Handle&& other) noexcept {
    Handle taken(std::move(other));
    std::swap(m_device, taken.m_device);
    std::swap(m_object, taken.m_object);
    std::swap(m_bytes, taken.m_bytes);
    return *this;
}

Handle::~Handle() {
    if (m_device) m_device->release(m_object);
}

} // namespace fn::gfx::detail
