#include "gfx/detail/result_stream.h"

namespace fn::gfx::detail {

ResultStream::ResultStream(Gpu& gpu, std::size_t max_bytes, int frames_in_flight) {
    require_range(frames_in_flight, 0, 64, "frames_in_flight");
    if (frames_in_flight > 0) m_ring.emplace(gpu, max_bytes, frames_in_flight);
}

void ResultStream::submit(Gpu& gpu, const BufferView& result, std::optional<std::uint64_t> frame) {
    gpu.publish();
    m_last_frame = frame.value_or(m_updates);
    if (m_ring) m_ring->submit(gpu, m_last_frame, {result});
    m_last = result;
    ++m_updates;
}

std::optional<Readback> ResultStream::poll(Gpu& gpu) {
    if (!m_ring) refuse(StatusCode::invalid_argument, "nothing can be polled, as frames_in_flight is 0");
    return noted(m_ring->poll(gpu));
}

Readback ResultStream::read(Gpu& gpu) {
    require_update();
    if (const auto waiting = noted(m_ring ? m_ring->read(gpu) : std::nullopt)) return *waiting;
    m_copy.resize(m_last.bytes);
    gpu.download(m_last, m_copy.data());
    return {m_last_frame, m_dropped, m_copy};
}

std::optional<Readback> ResultStream::noted(std::optional<Readback> result) {
    if (result) m_dropped = result->dropped;
    return result;
}

} // namespace fn::gfx::detail
