#include "media/detail/packets.h"

#include "media/detail/truncation.h"
#include "media/source.h"

#include <chrono>
#include <thread>
#include <vector>

namespace fn::media::detail {
namespace {

constexpr std::chrono::seconds k_camera_patience{10};

/// FFmpeg offers an album's cover as a video stream, and draws a text file as one.
bool is_video(const AVStream& stream) {
    const AVCodecID codec = stream.codecpar->codec_id;
    const bool text = codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
                      codec == AV_CODEC_ID_IDF;
    return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !text &&
           (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

AVStream* choose_stream(AVFormatContext& input) {
    const int best = av_find_best_stream(&input, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    if (best >= 0 && is_video(*input.streams[best])) return input.streams[best];
    for (unsigned i = 0; i < input.nb_streams; ++i)
        if (is_video(*input.streams[i])) return input.streams[i];
    return nullptr;
}

/// Finding a stream's parameters decodes a picture, so the limit on its size must hold here already.
int find_stream_info(AVFormatContext& input) {
    std::vector<AVDictionary*> options(input.nb_streams, nullptr);
    for (AVDictionary*& each : options) av_dict_set_int(&each, "max_pixels", k_max_pixels, 0);
    const int code = avformat_find_stream_info(&input, options.empty() ? nullptr : options.data());
    for (AVDictionary*& each : options) av_dict_free(&each);
    return code;
}

/// A transport stream is made to be cut and joined, so its demuxer's complaints mean little.
bool is_transport(const AVFormatContext& input) {
    return (input.iformat->flags & AVFMT_TS_DISCONT) != 0;
}

} // namespace

Packets::Packets(Input input, const std::string& name, bool probe) : m_input(std::move(input)) {
    AVFormatContext& format = *m_input.format;
    clear_log();
    const int probed = probe ? find_stream_info(format) : 0;
    m_stream = choose_stream(format);
    if (!m_stream) throw Error(name + ": the file has no video stream");
    refuse_oversize(m_stream->codecpar->width, m_stream->codecpar->height, name);
    refuse_logged_oversize(name);
    if (probed < 0) throw Error(name + ": the video cannot be decoded (" + explain(probed) + ")");

    for (unsigned i = 0; i < format.nb_streams; ++i)
        if (format.streams[i] != m_stream) format.streams[i]->discard = AVDISCARD_ALL;
    const AVRational average = m_stream->avg_frame_rate;
    const AVRational rate = average.num > 0 && average.den > 0 ? average : m_stream->r_frame_rate;
    m_fps = rate.num > 0 && rate.den > 0 ? av_q2d(rate) : k_assumed_fps;
}

Packet* Packets::kept(std::int64_t number) {
    const bool within = number >= m_run.first && number < m_run.first + std::ssize(m_run.packets);
    return within ? &m_run.packets[number - m_run.first] : nullptr;
}

Packet* Packets::read(std::int64_t number) {
    while (!m_run.ended && number >= m_run.first + std::ssize(m_run.packets)) {
        const int code = read_one();
        m_run.ended = code < 0;
        if (m_run.ended) m_run.end_fault = explain_end(code);
    }
    return kept(number);
}

void Packets::forget_before(std::int64_t number) {
    for (; m_run.first < number && !m_run.packets.empty(); ++m_run.first) {
        m_run.kept_bytes -= m_run.packets.front().data->size;
        m_run.packets.pop_front();
    }
}

/// Queues the video's next packet, or gives FFmpeg's error.
int Packets::read_one() {
    clear_log();
    const auto deadline = std::chrono::steady_clock::now() + k_camera_patience;
    while (!m_interrupted) {
        auto packet = own(av_packet_alloc());
        const int code = av_read_frame(&input(), packet.get());
        if (code == AVERROR(EAGAIN) && std::chrono::steady_clock::now() < deadline) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        } else if (code < 0) {
            return code;
        } else if (packet->stream_index == m_stream->index) {
            m_run.bytes_used = packet->pos + packet->size;
            m_run.kept_bytes += packet->size;
            m_run.packets.push_back({std::move(packet), is_transport(input()) ? "" : logged_errors().demuxer});
            return 0;
        }
    }
    return AVERROR_EXIT;
}

std::string Packets::fault(std::int64_t number) {
    const Packet& packet = *kept(number);
    if ((packet.data->flags & AV_PKT_FLAG_CORRUPT) == 0) return packet.skipped;
    if (is_transport(input())) return is_at_joint(number) ? "" : "part of the stream is missing";
    return read(number + 1) ? "a packet is corrupt" : "the file is truncated";
}

/// A transport stream also marks the joint between two recordings as corrupt. There a keyframe follows at once, and the
/// clock runs on or starts anew; where a few frames were lost, it takes a short leap.
bool Packets::is_at_joint(std::int64_t number) {
    constexpr int k_reach = 3;
    constexpr double k_longest_loss_seconds = 1;
    bool has_keyframe = false;
    std::int64_t before = AV_NOPTS_VALUE;
    for (int i = 0; i < k_reach && read(number + i); ++i) {
        const AVPacket& packet = *kept(number + i)->data;
        has_keyframe = has_keyframe || (packet.flags & AV_PKT_FLAG_KEY) != 0;
        const double seconds = (static_cast<double>(packet.dts) - before) * av_q2d(m_stream->time_base);
        if (seconds * m_fps > 1.5 && seconds < k_longest_loss_seconds) return false;
        before = packet.dts;
    }
    return has_keyframe;
}

std::string Packets::explain_end(int code) const {
    if (code == AVERROR_EXIT) return {};
    if (!logged_errors().demuxer.empty()) return "the file is truncated or corrupt: " + logged_errors().demuxer;
    if (code == AVERROR(EAGAIN)) return "the camera sends no frames";
    if (code != AVERROR_EOF) return error_text(code);

    return is_cut_short(input(), *m_stream, m_run.bytes_used) ? "the file is truncated" : "";
}

bool Packets::seek(std::int64_t timestamp) {
    if (av_seek_frame(&input(), m_stream->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0) return false;
    m_run = {};
    return true;
}

} // namespace fn::media::detail
