// The way from the CPU to the GPU. After a few glBufferSubData calls on one buffer, NVIDIA writes to it at once, and
// dispatches that were queued earlier read the new data. So bytes go to a range that nothing queued reads, and the GPU
// copies them from there in its turn.
#pragma once

#include "gfx/detail/error.h"
#include "gfx/detail/fence.h"

namespace fn::gfx::detail {

/// A buffer that is filled from front to back in two halves. It is outside the memory budget, so that a
/// small budget cannot refuse an upload.
class PassingBuffer {
public:
    /// Many frames' worth of boxes and settings, so that the GPU has left a half long before its turn comes again.
    static constexpr std::size_t k_half_bytes = std::size_t{1} << 20;

    PassingBuffer() = default;
    explicit PassingBuffer(Device& device, std::size_t half_bytes = k_half_bytes);

    /// Whether `pass` would take so many bytes without allocating.
    [[nodiscard]] bool has_room(Device& device, std::size_t bytes);

    /// Calls `copy_from` with a range that holds `data`, to queue the commands that read it. Never waits. It allocates
    /// only for more than a half, or when the GPU is a whole half behind.
    void pass(Device& device, const void* data, std::size_t bytes, Callback<const BufferView&> copy_from);

private:
    void change_half(Device& device);

    std::size_t m_half_bytes = 0;
    Handle m_buffer;
    Fence m_other_half_read;
    std::size_t m_half = 0; ///< 0 or 1.
    std::size_t m_used = 0; ///< Bytes of this half.
};

} // namespace fn::gfx::detail
