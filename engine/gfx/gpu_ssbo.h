// Shader storage buffers.
#pragma once

#include "gfx/gpu_object.h"

#include <cstddef>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// A borrowed range of a GL buffer, the library's or the host's.
struct BufferView {
    unsigned id = 0; ///< GL's name.
    std::size_t offset = 0;
    std::size_t bytes = 0;

    /// The part that starts `from` bytes into this view and is `count` bytes long.
    [[nodiscard]] BufferView part(std::size_t from, std::size_t count) const { return {id, offset + from, count}; }
};

struct Ssbo : GpuObject {
    unsigned id = 0; ///< GL's name; 0 when empty.
    std::size_t bytes = 0;

    Ssbo() = default;
    FNGFX_EXPORT Ssbo(Ssbo&& other) noexcept;
    FNGFX_EXPORT Ssbo& operator=(Ssbo&& other) noexcept;
    ~Ssbo() = default;

    operator BufferView() const { return {id, 0, bytes}; }
};

/// A buffer that holds `data`, or zeros if that is null. `usage` is GL's hint; the default is `GL_DYNAMIC_COPY`.
FNGFX_EXPORT Ssbo ssbo_create(std::size_t bytes, const void* data = nullptr, unsigned usage = 0x88EA);

FNGFX_EXPORT Status ssbo_upload(const Ssbo& ssbo, std::size_t offset, std::size_t bytes, const void* data);

/// Waits for the GPU and copies the range to `out`. It issues the barrier that it needs.
FNGFX_EXPORT Status ssbo_readback(const Ssbo& ssbo, std::size_t offset, std::size_t bytes, void* out);
/// The same for a view, such as another object's result buffer. `out` must have room for `view.bytes`.
FNGFX_EXPORT Status buffer_readback(const BufferView& view, void* out);

/// Binds the whole buffer to a storage binding and leaves it bound, as `glBindBufferBase` does.
FNGFX_EXPORT Status ssbo_bind(const Ssbo& ssbo, unsigned index);

FNGFX_EXPORT void ssbo_destroy(Ssbo& ssbo);

} // namespace fn::gfx

#pragma pop_macro("Status")
