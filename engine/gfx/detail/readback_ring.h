// Results on their way to the CPU without a stall: each is copied into a staging slot behind a fence.
#pragma once

#include "gfx/detail/fence.h"
#include "gfx/detail/gpu.h"

#include <cstring>
#include <initializer_list>
#include <span>
#include <vector>

namespace fn::gfx::detail {

/// One result. Its bytes stay valid until the ring's next call.
struct Readback {
    std::uint64_t frame = 0;   ///< As given to `submit`.
    std::uint64_t dropped = 0; ///< Results so far that were overwritten before they were taken.
    std::span<const std::byte> bytes;

    /// A copy of `count` values that start `offset` bytes in.
    template <class T>
    [[nodiscard]] std::vector<T> values(std::size_t offset, std::size_t count) const {
        std::vector<T> out(count);
        if (count > 0) std::memcpy(out.data(), bytes.subspan(offset, count * sizeof(T)).data(), count * sizeof(T));
        return out;
    }

    template <class T>
    [[nodiscard]] T value(std::size_t offset = 0) const {
        T out;
        std::memcpy(&out, bytes.subspan(offset, sizeof(T)).data(), sizeof(T));
        return out;
    }
};

class ReadbackRing {
public:
    ReadbackRing() = default;
    /// Room for `depth` results (a Desc's `frames_in_flight`, from 1 to 64) of up to `slot_bytes` each.
    ReadbackRing(Gpu& gpu, std::size_t slot_bytes, int depth);

    /// Queues a copy of `parts`, one after another. If the ring is full, the oldest result is dropped and counted.
    void submit(Gpu& gpu, std::uint64_t frame, std::span<const BufferView> parts);
    void submit(Gpu& gpu, std::uint64_t frame, std::initializer_list<BufferView> parts) {
        submit(gpu, frame, std::span(parts));
    }

    /// The oldest result, if it has arrived. Never waits.
    std::optional<Readback> poll(Gpu& gpu);
    /// Waits for the newest result and discards older ones. Empty if none is on its way.
    std::optional<Readback> read(Gpu& gpu);

    [[nodiscard]] bool empty() const { return m_oldest == m_submitted; }

private:
    struct Slot {
        Buffer buffer;
        const std::byte* mapped = nullptr; ///< Null without persistent mapping.
        std::shared_ptr<Fence> fence;
        std::uint64_t frame = 0;
        std::size_t bytes = 0;
    };

    Slot& slot(std::uint64_t number) { return m_slots[number % m_slots.size()]; }
    Readback take(Gpu& gpu, std::uint64_t number);

    std::vector<Slot> m_slots;
    std::vector<std::byte> m_copy; ///< The last result, without persistent mapping.
    std::uint64_t m_oldest = 0, m_submitted = 0, m_dropped = 0;
};

} // namespace fn::gfx::detail
