#include "gfx/detail/passing_buffer.h"

#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"

#include <cstring>

namespace fn::gfx::detail {

namespace {

/// Whatever storage the buffer had stays with the commands that are queued.
void give_stream_storage(Device& device, const Handle& buffer, std::size_t bytes, const void* data) {
    device.bindings.buffer(GL_COPY_READ_BUFFER, buffer.id());
    device.gl.BufferData(GL_COPY_READ_BUFFER, static_cast<GLsizeiptr>(bytes), data, GL_STREAM_DRAW);
}

Handle stream_buffer(Device& device, std::size_t bytes, const void* data) {
    GLuint name = 0;
    device.gl.GenBuffers(1, &name);
    Handle buffer(device, {ObjectKind::buffer, name});
    give_stream_storage(device, buffer, bytes, data);
    return buffer;
}

} // namespace

PassingBuffer::PassingBuffer(Device& device, std::size_t half_bytes)
    : m_half_bytes(half_bytes), m_buffer(stream_buffer(device, 2 * m_half_bytes, nullptr)) {
    m_other_half_read.place(device);
}

bool PassingBuffer::has_room(Device& device, std::size_t bytes) {
    return m_used + bytes <= m_half_bytes || (bytes <= m_half_bytes && m_other_half_read.passed(device));
}

void PassingBuffer::pass(Device& device, const void* data, std::size_t bytes, Callback<const BufferView&> copy_from) {
    if (bytes > m_half_bytes) {
        const Handle once = stream_buffer(device, bytes, data);
        GLint64 given = 0;
        device.gl.GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &given);
        if (given == 0)
            refuse(StatusCode::out_of_memory, "the driver could not allocate a buffer of ", bytes, " bytes");
        return copy_from({once.id(), 0, bytes});
    }
    if (m_used + bytes > m_half_bytes) change_half(device);
    const BufferView range{m_buffer.id(), m_half * m_half_bytes + m_used, bytes};
    m_used += round_up(bytes, k_max_alignment);

    device.bindings.buffer(GL_COPY_READ_BUFFER, range.id);
    void* mapped = device.gl.MapBufferRange(GL_COPY_READ_BUFFER, static_cast<GLintptr>(range.offset),
                                            static_cast<GLsizeiptr>(bytes),
                                            GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    if (mapped == nullptr) refuse(StatusCode::out_of_memory, "the driver could not map ", bytes, " bytes");
    std::memcpy(mapped, data, bytes);
    device.gl.UnmapBuffer(GL_COPY_READ_BUFFER);
    copy_from(range);
}

void PassingBuffer::change_half(Device& device) {
    if (!m_other_half_read.passed(device)) {
        give_stream_storage(device, m_buffer, 2 * m_half_bytes, nullptr);
        ++device.stats.allocations;
    }
    m_other_half_read = {};
    m_other_half_read.place(device);
    m_half = 1 - m_half;
    m_used = 0;
}

} // namespace fn::gfx::detail
