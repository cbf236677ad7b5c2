#include "media/detail/stream_source.h"

#include "media/detail/planes.h"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

namespace fn::media::detail {
namespace {

/// Where two recordings are joined, the clock of a transport stream may leap forward. This much is taken for a leap.
constexpr double k_clock_leap_ms = 10'000;

/// In frame periods. Matroska rounds times to a millisecond, which is an eighth of a period at 120 frames a second.
constexpr double k_steady_tolerance = 0.25;

} // namespace

void StreamSource::start(std::unique_ptr<Decoder> decoder, const FileDesc& desc) {
    m_decoder = std::move(decoder);
    m_info.fps = m_decoder->fps();
    if (!peek()) {
        const std::string& cause = m_decoder->damage().empty() ? m_decoder->cut() : m_decoder->damage();
        throw Error(m_info.name + ": no frame can be decoded (" + (cause.empty() ? "truncated or corrupt" : cause) +
                    ")");
    }

    refuse_oversize(m_pending->width, m_pending->height, m_info.name);
    const bool transposed = orientation(*m_pending).transpose;
    m_info.width = transposed ? m_pending->height : m_pending->width;
    m_info.height = transposed ? m_pending->width : m_pending->height;
    const AVRational aspect = av_guess_sample_aspect_ratio(&m_decoder->input(), &m_decoder->stream(), nullptr);
    if (aspect.num > 0) m_info.pixel_aspect = av_q2d(transposed ? av_inv_q(aspect) : aspect);
    m_bits = desc.keep_16_bits && is_deep(*m_pending) ? 16 : 8;
    m_keep_planes = desc.keep_planes;
    if (matrix_of(*m_pending) == gfx::YuvMatrix::bt601 && m_pending->format == AV_PIX_FMT_YUV420P)
        m_info.matrix = gfx::YuvMatrix::bt601;

    std::array<char, 96> format{};
    std::snprintf(format.data(), format.size(), "%s %dx%d %.4g fps",
                  avcodec_get_name(m_decoder->stream().codecpar->codec_id), m_info.width, m_info.height, m_info.fps);
    m_info.format = format.data();
}

double StreamSource::to_ms(std::int64_t timestamp) const {
    const AVRational base = m_decoder->stream().time_base;
    return static_cast<double>(timestamp) * base.num * 1000 / base.den;
}

bool StreamSource::peek() {
    if (m_pending) return true;
    m_pending = m_decoder->next();
    const std::string frames = std::to_string(m_position.index + 1) + " frames: ";
    if (m_damage.empty() && !m_decoder->damage().empty())
        m_damage = m_info.name + ": damaged after " + frames + m_decoder->damage() + "; reading goes on";
    if (m_pending) {
        advance(*m_pending);
    } else if (!m_decoder->cut().empty()) {
        const char* event = m_info.kind == SourceKind::camera ? ": stopped after " : ": damaged after ";
        m_damage = m_info.name + event + frames + m_decoder->cut();
    }
    return m_pending != nullptr;
}

/// Time follows the stream's clock; where that is missing or restarts, it moves on by one nominal frame.
/// Where the rate is steady, frames that were lost to damage keep their numbers.
void StreamSource::advance(const AVFrame& picture) {
    const bool first = m_position.index < 0;
    const double expected_ms = first ? 0 : m_position.time_ms + 1000 / m_info.fps;
    ++m_position.index;
    if (picture.best_effort_timestamp == AV_NOPTS_VALUE) {
        m_position.time_ms = expected_ms;
        return;
    }

    const double clock_ms = to_ms(picture.best_effort_timestamp);
    const double step_ms = clock_ms - m_position.origin_ms - m_position.time_ms;
    const bool may_leap = (m_decoder->input().iformat->flags & AVFMT_TS_DISCONT) != 0;
    const double periods = step_ms * m_info.fps / 1000;
    if (first || step_ms < 0 || (may_leap && step_ms > k_clock_leap_ms))
        m_position.origin_ms = clock_ms - expected_ms;
    else if (m_position.steady && !m_damage.empty() && periods > 1) // so that a table of detections stays in step
        m_position.index += std::llround(periods) - 1;
    else if (m_damage.empty() && step_ms > 0 && std::abs(periods - 1) > k_steady_tolerance)
        m_position.steady = false;
    m_position.time_ms = clock_ms - m_position.origin_ms;
}

Orientation StreamSource::orientation(const AVFrame& picture) const {
    const int tag = m_decoder->png_orientation();
    return tag != 0 ? orientation_from_exif(tag) : orientation_of(picture, m_decoder->stream());
}

std::int64_t StreamSource::skip_to(std::int64_t index) {
    std::int64_t last = -1;
    for (; peek() && m_position.index < index; m_pending = nullptr) last = m_position.index;
    return last;
}

bool StreamSource::read(Frame& frame) {
    if (!peek()) return false;
    const AVFrame& picture = *std::exchange(m_pending, nullptr);
    frame.width = m_info.width;
    frame.height = m_info.height;
    frame.transfer = transfer_of(picture);
    const bool hdr = frame.transfer != gfx::Transfer::ordinary;
    frame.bits = hdr ? 16 : m_bits;
    frame.index = m_position.index;
    frame.time_ms = m_position.time_ms;
    frame.damage = m_damage;

    const Orientation turn = orientation(picture);
    const bool same_size = (turn.transpose ? picture.height : picture.width) == frame.width &&
                           (turn.transpose ? picture.width : picture.height) == frame.height;
    frame.planes = same_size && (m_keep_planes || hdr) ? planes_of(picture, turn) : nullptr;
    if (frame.planes)
        frame.rgba.clear();
    else if (!m_converter.convert(picture, turn, frame))
        throw Error(m_info.name + ": the pixel format " +
                    av_get_pix_fmt_name(static_cast<AVPixelFormat>(picture.format)) + " is not supported");
    return true;
}

} // namespace fn::media::detail
