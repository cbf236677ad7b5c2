// Gpu's buffer calls. They work through the two copy targets, which no draw or dispatch reads.
#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_staging_bytes = std::size_t{1} << 20;
// Mesa keeps a buffer's size in 32 bits.
constexpr std::size_t k_max_buffer_bytes = UINT32_MAX;

GLintptr gl_size(std::size_t bytes) {
    return static_cast<GLintptr>(bytes);
}

std::size_t bound_parameter(const Device& device, GLenum name) {
    GLint64 value = 0;
    device.gl.GetBufferParameteri64v(GL_COPY_WRITE_BUFFER, name, &value);
    return static_cast<std::size_t>(value);
}

void bind_for_update(Device& device, const BufferView& view) {
    device.barrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    device.bindings.buffer(GL_COPY_WRITE_BUFFER, view.id);
}

} // namespace

Buffer allocate_buffer(Device& device, std::size_t bytes, Callback<> give_storage) {
    require_at_most(bytes, k_max_buffer_bytes, "the size of the buffer in bytes");
    device.check_budget(bytes);
    GLuint name = 0;
    device.gl.GenBuffers(1, &name);
    Buffer buffer{{device, {ObjectKind::buffer, name}, bytes}};
    device.bindings.buffer(GL_COPY_WRITE_BUFFER, name);
    give_storage();
    // glGetError is the host's to call; a failed allocation shows in the size.
    if (bound_parameter(device, GL_BUFFER_SIZE) != bytes) {
        refuse(StatusCode::out_of_memory, "the driver could not allocate a buffer of ", bytes, " bytes");
    }
    return buffer;
}

Buffer Gpu::buffer(std::size_t bytes, const void* data, unsigned usage) {
    Buffer buffer = allocate_buffer(m_device, bytes, [&] {
        m_device.gl.BufferData(GL_COPY_WRITE_BUFFER, gl_size(bytes), data, usage != 0 ? usage : GL_STATIC_COPY);
    });
    if (data == nullptr && bytes > 0) {
        m_device.gl.ClearBufferData(GL_COPY_WRITE_BUFFER, GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, nullptr);
    }
    return buffer;
}

BufferView Gpu::inspect(const BufferView& view) {
    require(m_device.gl.IsBuffer(view.id) == GL_TRUE, view.id, " is not the name of a buffer in this context");
    m_device.bindings.buffer(GL_COPY_WRITE_BUFFER, view.id);
    const std::size_t size = bound_parameter(m_device, GL_BUFFER_SIZE);
    require(view.offset <= size && view.bytes <= size - view.offset, view.bytes, " bytes at offset ", view.offset,
            " do not fit in buffer ", view.id, ", which has ", size);
    require(bound_parameter(m_device, GL_BUFFER_MAPPED) == 0 ||
                (bound_parameter(m_device, GL_BUFFER_ACCESS_FLAGS) & GL_MAP_PERSISTENT_BIT) != 0,
            "buffer ", view.id, " is mapped");
    return view;
}

void Gpu::upload(const BufferView& to, const void* data) {
    if (to.bytes == 0) return;
    m_device.passing.pass(m_device, data, to.bytes, [&](const BufferView& from) { copy(from, to); });
}

void Gpu::lend(std::span<const std::byte> data, Callback<const BufferView&> read) {
    m_device.passing.pass(m_device, data.data(), data.size(), read);
}

void Gpu::copy(const BufferView& from, const BufferView& to) {
    require(from.bytes <= to.bytes, "a copy of ", from.bytes, " bytes does not fit in ", to.bytes);
    if (from.bytes == 0) return;
    bind_for_update(m_device, to);
    m_device.bindings.buffer(GL_COPY_READ_BUFFER, from.id);
    m_device.gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, gl_size(from.offset), gl_size(to.offset),
                                  gl_size(from.bytes));
}

void Gpu::fill(const BufferView& to, std::uint32_t word) {
    if (to.bytes == 0) return;
    bind_for_update(m_device, to);
    if (word != 0) m_device.bindings.unpack_rows(0); // Mesa reads the value through the pixel-unpack state.
    m_device.gl.ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, gl_size(to.offset), gl_size(to.bytes),
                                   GL_RED_INTEGER, GL_UNSIGNED_INT, word != 0 ? &word : nullptr);
}

// Through a staging buffer and a fence: read directly, a buffer that stays bound gives old values on NVIDIA, and the
// driver may move it to host memory for good.
void Gpu::download(const BufferView& from, void* out) {
    if (!m_device.staging) m_device.staging = buffer(k_staging_bytes, nullptr, GL_STREAM_READ);
    m_device.unordered |= GL_BUFFER_UPDATE_BARRIER_BIT; // The host may have dispatched without us.
    for (std::size_t done = 0; done < from.bytes; done += k_staging_bytes) {
        const std::size_t bytes = std::min(k_staging_bytes, from.bytes - done);
        copy(from.part(done, bytes), m_device.staging);
        Fence().wait(m_device);
        m_device.gl.GetBufferSubData(GL_COPY_WRITE_BUFFER, 0, gl_size(bytes), static_cast<std::byte*>(out) + done);
    }
}

} // namespace fn::gfx::detail
