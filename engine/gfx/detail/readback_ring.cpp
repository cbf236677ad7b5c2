#include "gfx/detail/readback_ring.h"

#include "gfx/detail/device.h"

#include <algorithm>

namespace fn::gfx::detail {

ReadbackRing::ReadbackRing(Gpu& gpu, std::size_t slot_bytes, int depth) {
    require_range(depth, 1, 64, "frames_in_flight");
    Device& device = gpu.device();
    const std::size_t bytes = std::max<std::size_t>(slot_bytes, 4);
    m_slots.resize(static_cast<std::size_t>(depth));
    for (Slot& slot : m_slots) {
        if (!gpu.limits().persistent_mapping) {
            slot.buffer = gpu.buffer(bytes, nullptr, GL_STREAM_READ);
            m_copy.resize(bytes);
            continue;
        }
        constexpr GLbitfield k_access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        const auto size = static_cast<GLsizeiptr>(bytes);
        slot.buffer = allocate_buffer(device, bytes, [&] {
            device.gl.BufferStorage(GL_COPY_WRITE_BUFFER, size, nullptr, k_access | GL_CLIENT_STORAGE_BIT);
        });
        slot.mapped = static_cast<const std::byte*>(device.gl.MapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, k_access));
        if (slot.mapped == nullptr) refuse(StatusCode::out_of_memory, "the driver could not map ", bytes, " bytes");
    }
}

void ReadbackRing::submit(Gpu& gpu, std::uint64_t frame, std::span<const BufferView> parts) {
    Slot& next = slot(m_submitted);
    std::size_t bytes = 0;
    for (const BufferView& part : parts) {
        gpu.copy(part, next.buffer.part(bytes, next.buffer.bytes() - bytes));
        bytes += part.bytes;
    }
    next.fence = gpu.device().scope_fence();
    next.frame = frame;
    next.bytes = bytes;
    if (m_submitted++ - m_oldest == m_slots.size()) {
        ++m_oldest;
        ++m_dropped;
    }
}

std::optional<Readback> ReadbackRing::poll(Gpu& gpu) {
    if (empty() || !slot(m_oldest).fence->passed(gpu.device())) return {};
    return take(gpu, m_oldest);
}

std::optional<Readback> ReadbackRing::read(Gpu& gpu) {
    if (empty()) return {};
    slot(m_submitted - 1).fence->wait(gpu.device());
    return take(gpu, m_submitted - 1);
}

Readback ReadbackRing::take(Gpu& gpu, std::uint64_t number) {
    const Slot& taken = slot(number);
    m_oldest = number + 1;
    if (taken.mapped == nullptr) {
        Device& device = gpu.device();
        device.bindings.buffer(GL_COPY_READ_BUFFER, taken.buffer.id());
        device.gl.GetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(taken.bytes), m_copy.data());
    }
    return {taken.frame, m_dropped, {taken.mapped != nullptr ? taken.mapped : m_copy.data(), taken.bytes}};
}

} // namespace fn::gfx::detail
