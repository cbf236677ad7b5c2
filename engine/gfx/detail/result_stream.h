// The results of an object that replaces one buffer's contents in each update. Every module's poll and read go through
// this; docs/embedding.md has the rule that it gives them.
#pragma once

#include "gfx/detail/readback_ring.h"

namespace fn::gfx::detail {

class ResultStream {
public:
    ResultStream() = default;
    /// With no frames in flight, only `read` copies anything.
    ResultStream(Gpu& gpu, std::size_t max_bytes, int frames_in_flight);

    /// Ends an update, whose result stays in `result` until the next. With no `frame`, updates are numbered from 0.
    void submit(Gpu& gpu, const BufferView& result, std::optional<std::uint64_t> frame = {});
    /// The oldest result, if it has arrived. Never waits.
    std::optional<Readback> poll(Gpu& gpu);
    /// Waits for the last result, even if it was taken before, and discards older ones.
    Readback read(Gpu& gpu);
    /// Refuses if there has been no update.
    void require_update() const { require(has_update(), "there has been no update yet"); }

    [[nodiscard]] bool has_update() const { return m_updates > 0; }
    /// Whether it has frames in flight, and every result has been taken or discarded.
    [[nodiscard]] bool is_drained() const { return m_ring && m_ring->empty(); }

private:
    std::optional<Readback> noted(std::optional<Readback> result);

    std::optional<ReadbackRing> m_ring;
    BufferView m_last;
    std::vector<std::byte> m_copy;
    std::uint64_t m_updates = 0, m_last_frame = 0, m_dropped = 0;
};

} // namespace fn::gfx::detail
