#include "media/detail/numbered_source.h"

#include <algorithm>
#include <utility>

namespace fn::media::detail {

void NumberedSource::start(const std::string& format, std::int64_t count, double fps) {
    m_info.kind = count > 1 ? SourceKind::video : SourceKind::picture;
    m_info.fps = fps;
    m_info.frame_count = count;
    m_info.duration_ms = time_ms(count);
    m_first = picture(0);
    m_info.width = m_first->width;
    m_info.height = m_first->height;
    m_info.format = format + " " + std::to_string(m_info.width) + "x" + std::to_string(m_info.height);
    m_bits = m_first->bits;
}

bool NumberedSource::read(Frame& frame) {
    while (m_next < m_info.frame_count) {
        const std::int64_t index = m_next++;
        try {
            std::optional<Frame> first = std::exchange(m_first, std::nullopt);
            frame = first && index == 0 ? std::move(*first) : picture(index);
        } catch (const Error& error) {
            if (m_damage.empty())
                m_damage = error.what() + ("; frame " + std::to_string(index) + " is left out, and reading goes on");
            continue;
        }
        m_converter.fit(frame, m_info.width, m_info.height, m_bits);
        frame.index = index;
        frame.time_ms = time_ms(index);
        frame.damage = m_damage;
        return true;
    }
    return false;
}

std::int64_t NumberedSource::skip_to(std::int64_t index) {
    m_next = std::min(index, m_info.frame_count);
    return m_next - 1;
}

void NumberedSource::seek(double time) {
    constexpr double k_rounding_ms = 0.001;
    m_next = 0;
    while (m_next + 1 < m_info.frame_count && time_ms(m_next + 1) <= time + k_rounding_ms) ++m_next;
}

} // namespace fn::media::detail
