#include "media/detail/decoder.h"

#include "media/detail/convert.h"
#include "media/detail/png_orientation.h"
#include "media/source.h"

extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <array>

namespace fn::media::detail {
namespace {

/// Past this, packets are not kept for a second try. It is 10 seconds between keyframes at 50 Mbit/s.
constexpr std::int64_t k_most_kept_bytes = std::int64_t{64} << 20;

constexpr const char* k_patched = "a frame could not be decoded in full";

// A packet's number travels with it to its picture.
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
void attach_number(AVCodecContext&, AVPacket& packet, std::int64_t number) {
    packet.opaque = reinterpret_cast<void*>(static_cast<std::intptr_t>(number));
}
std::int64_t number_of(const AVFrame& picture) {
    return reinterpret_cast<std::intptr_t>(picture.opaque);
}
constexpr int k_numbering_flag = AV_CODEC_FLAG_COPY_OPAQUE;
#else
void attach_number(AVCodecContext& codec, AVPacket&, std::int64_t number) {
    codec.reordered_opaque = number;
}
std::int64_t number_of(const AVFrame& picture) {
    return picture.reordered_opaque;
}
constexpr int k_numbering_flag = 0;
#endif

/// FFmpeg 7 fills in a picture's missing colour tags as it hands it out, and by then the codec may have those of a
/// recording that is joined on. So H.264's and HEVC's pictures, which wait their turn, get the defaults at once.
int get_tagged_buffer(AVCodecContext* codec, AVFrame* picture, int flags) {
    if (codec->codec_id == AV_CODEC_ID_H264 || codec->codec_id == AV_CODEC_ID_HEVC) {
        picture->color_range = is_full_range(*picture) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
        if (picture->colorspace == AVCOL_SPC_UNSPECIFIED) picture->colorspace = AVCOL_SPC_SMPTE170M;
        if (picture->color_trc == AVCOL_TRC_UNSPECIFIED) picture->color_trc = AVCOL_TRC_SMPTE170M;
    }
    return avcodec_default_get_buffer2(codec, picture, flags);
}

/// What a damaged packet leaves undecoded would otherwise show whichever picture last had the memory.
int get_black_buffer(AVCodecContext* codec, AVFrame* picture, int flags) {
    const int code = get_tagged_buffer(codec, picture, flags);
    if (code < 0) return code;
    std::array<std::ptrdiff_t, 4> strides{};
    std::copy_n(picture->linesize, strides.size(), strides.begin());
    av_image_fill_black(picture->data, strides.data(), static_cast<AVPixelFormat>(picture->format), codec->color_range,
                        picture->width, picture->height);
    return code;
}

bool is_keyframe(const Packet& packet) {
    return (packet.data->flags & AV_PKT_FLAG_KEY) != 0;
}

} // namespace

Decoder::Decoder(Input input, const std::string& name, Decoding decoding)
    : m_name(name), m_decoding(decoding), m_packets(std::move(input), name, decoding == Decoding::video) {
    open_codec(decoding == Decoding::video    ? Threads::frames
               : decoding == Decoding::camera ? Threads::slices
                                              : Threads::one);
}

void Decoder::open_codec(Threads threads) {
    const AVCodecID id = stream().codecpar->codec_id;
    const AVCodec* codec = avcodec_find_decoder(id);
    if (!codec) throw Error(m_name + ": this FFmpeg has no decoder for the video's codec, " + avcodec_get_name(id));
    if (threads == Threads::frames && (codec->capabilities & AV_CODEC_CAP_FRAME_THREADS) == 0)
        threads = Threads::slices;
    // H.264's slice threads do not say that a picture is damaged.
    const bool single = threads == Threads::one || (threads == Threads::slices && id == AV_CODEC_ID_H264);

    m_codec = own(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(m_codec.get(), stream().codecpar), m_name);
    m_codec->pkt_timebase = stream().time_base;
    m_codec->max_pixels = k_max_pixels;
    m_codec->flags |= k_numbering_flag;
    m_codec->thread_type = threads == Threads::frames ? FF_THREAD_FRAME : FF_THREAD_SLICE;
    m_codec->thread_count = single ? 1 : 0;
    m_codec->get_buffer2 =
        threads == Threads::one && m_decoding == Decoding::video ? get_black_buffer : get_tagged_buffer;
    // These two otherwise return a half-decoded picture as a good one.
    if (id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_MJPEG) m_codec->err_recognition |= AV_EF_EXPLODE;
    m_watch.watch(*m_codec);
    check(avcodec_open2(m_codec.get(), codec, nullptr), m_name);
    m_threads = threads;
}

/// Decodes the kept packets again with a new codec. Pictures that were given are not given twice.
void Decoder::restart(Threads threads) {
    open_codec(threads);
    m_run.next_packet = m_packets.first_kept();
    m_run.draining = false;
    m_run.cut.clear();
    for (std::int64_t number = m_run.next_packet; Packet* packet = m_packets.kept(number); ++number)
        packet->repeat = packet->shown;
}

bool Decoder::retry_on_one_thread() {
    if (m_threads != Threads::frames || !m_run.can_retry) return false;
    restart(Threads::one);
    return true;
}

const AVFrame* Decoder::next() {
    while (!m_run.ended) {
        clear_log();
        const int code = avcodec_receive_frame(m_codec.get(), m_picture.get());
        if (m_watch.take_patched() && (fail(k_patched) || code == AVERROR(EAGAIN))) continue;
        if (code >= 0) {
            if (accept(*m_picture)) return m_picture.get();
        } else if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) {
            fail(explain(code));
        } else if (m_run.draining || code == AVERROR_EOF) {
            m_run.ended = true;
        } else {
            feed();
        }
    }
    return nullptr;
}

/// Sends the codec one packet, or the end.
void Decoder::feed() {
    const std::int64_t number = m_run.next_packet;
    if (m_threads == Threads::slices) m_packets.forget_before(number);
    if (m_packets.kept_bytes() > k_most_kept_bytes) {
        m_packets.forget_before(number);
        m_run.can_retry = false;
    }
    Packet* packet = m_packets.read(number);
    if (!packet) {
        // Time stamps then decide which of the last pictures are given, and only one thread has none waiting.
        if (m_packets.end_fault().empty() || !retry_on_one_thread()) drain(m_packets.end_fault());
        return;
    }
    if (stream().codecpar->codec_id == AV_CODEC_ID_PNG && number == 0)
        m_png_orientation = detail::png_orientation({packet->data->data, static_cast<std::size_t>(packet->data->size)});

    ++m_run.next_packet;
    const bool started = m_run.has_keyframe;
    m_run.has_keyframe = started || is_keyframe(*packet);
    const std::string fault = m_packets.fault(number);
    if (!fault.empty() && (started || fault != packet->skipped) && (fail(fault) || m_run.draining)) return;

    clear_log();
    attach_number(*m_codec, *packet->data, number);
    if (const int sent = avcodec_send_packet(m_codec.get(), packet->data.get()); sent < 0) fail(explain(sent));
}

/// Ends the input here, but lets the codec give up the whole pictures that it holds.
void Decoder::drain(const std::string& cause) {
    m_run.cut = cause;
    m_run.draining = true;
    avcodec_send_packet(m_codec.get(), nullptr);
}

/// For a fault in the last packet that was fed. Says whether the codec was restarted.
bool Decoder::fail(const std::string& cause) {
    refuse_logged_oversize(m_name);
    // A recording may begin in the middle of a group of pictures, and a seek may land there.
    if (m_decoding == Decoding::camera || !(m_run.has_keyframe || m_run.has_picture)) return false;
    if (retry_on_one_thread()) return true;
    const Packet* packet = m_packets.kept(m_run.next_packet - 1);
    if (!m_run.cut.empty() || (packet && packet->repeat)) return false;

    if (packet && !m_run.draining && !m_packets.read(m_run.next_packet)) {
        m_run.first_cut = packet->data->pts;
        drain(m_packets.end_fault().empty() ? cause : m_packets.end_fault());
    } else if (m_run.damage.empty()) {
        m_run.damage = cause;
    }
    return false;
}

/// Whether the picture is to be given.
bool Decoder::accept(AVFrame& picture) {
    const std::int64_t number = number_of(picture);
    Packet* packet = m_packets.kept(number);
    if (packet && packet->repeat) return false;

    const bool sound = picture.decode_error_flags == 0 && (picture.flags & AV_FRAME_FLAG_CORRUPT) == 0;
    if (!sound && (m_decoding == Decoding::camera || !m_run.has_keyframe || fail(k_patched))) return false;
    if (!m_run.cut.empty() && (!sound || follows_cut(picture))) {
        m_run.ended = true;
        return false;
    }

    if (packet) packet->shown = true;
    // FFmpeg's best guess at a time is upset by damage. The file's own is not, if the two have agreed so far.
    if (m_run.damage.empty())
        m_run.trusts_pts = m_run.trusts_pts && picture.pts == picture.best_effort_timestamp;
    else if (m_run.trusts_pts && picture.pts != AV_NOPTS_VALUE)
        picture.best_effort_timestamp = picture.pts;
    if (is_overtaken(picture)) return false;
    m_run.has_picture = true;
    m_run.last_shown = picture.best_effort_timestamp;
    // Pictures that are stored after a keyframe and refer to older ones are shown before it, so have been given.
    // A predicted "keyframe" only begins a gradual refresh.
    if (packet && sound && is_keyframe(*packet) && picture.pict_type != AV_PICTURE_TYPE_P) {
        m_packets.forget_before(number);
        m_run.can_retry = true;
        const bool was_retried = m_threads == Threads::one && m_decoding == Decoding::video;
        if (was_retried && !m_run.draining) restart(Threads::frames);
    }
    return true;
}

/// Pictures are stored out of order, so one from after the cut may be whole. It would leave a gap.
bool Decoder::follows_cut(const AVFrame& picture) const {
    const std::int64_t shown = picture.best_effort_timestamp;
    if (shown == AV_NOPTS_VALUE) return false;
    if (m_run.first_cut != AV_NOPTS_VALUE) return shown >= m_run.first_cut;
    if (m_run.last_shown == AV_NOPTS_VALUE) return false;
    return (static_cast<double>(shown) - m_run.last_shown) * av_q2d(stream().time_base) * fps() > 1.5;
}

/// Damage can make a codec give pictures out of order. A longer step back is a clock that starts anew.
bool Decoder::is_overtaken(const AVFrame& picture) const {
    constexpr double k_most_reordered = 16; // frames, in H.264 and HEVC
    const std::int64_t shown = picture.best_effort_timestamp;
    if (m_run.damage.empty() || m_threads == Threads::frames || shown == AV_NOPTS_VALUE) return false;
    const double behind = (m_run.last_shown - static_cast<double>(shown)) * av_q2d(stream().time_base) * fps();
    return behind >= 0 && behind <= k_most_reordered;
}

bool Decoder::seek(std::int64_t timestamp) {
    if (!m_packets.seek(timestamp)) return false;
    avcodec_flush_buffers(m_codec.get());
    m_watch.take_patched();
    m_run = {};
    return true;
}

} // namespace fn::media::detail
