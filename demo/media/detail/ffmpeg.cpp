#include "media/detail/ffmpeg.h"

#include "media/error.h"

extern "C" {
#include <libavutil/opt.h>
}

#include <array>
#include <cstdio>
#include <mutex>
#include <string_view>

namespace fn::media::detail {
namespace {

thread_local LoggedErrors t_errors;

void record_log(void* sender, int level, const char* format, va_list arguments) {
    const AVClass* sender_class = sender ? *static_cast<const AVClass**>(sender) : nullptr;
    if (sender_class == avcodec_get_class() && std::string_view(format).starts_with("concealing"))
        if (void* patched = static_cast<AVCodecContext*>(sender)->opaque)
            *static_cast<std::atomic<bool>*>(patched) = true;
    if (level > AV_LOG_ERROR) return;
    std::array<char, 256> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    std::string text = line.data();
    text.erase(text.find_last_not_of(".\n ") + 1);

    if (t_errors.any.empty()) t_errors.any = text;
    if (sender_class == avformat_get_class() && t_errors.demuxer.empty()) t_errors.demuxer = text;
}

} // namespace

void clear_log() {
    static std::once_flag installed;
    std::call_once(installed, [] { av_log_set_callback(record_log); });
    t_errors = {};
}

const LoggedErrors& logged_errors() {
    return t_errors;
}

std::string error_text(int code) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(code, text.data(), text.size());
    return text.data();
}

std::string explain(int code) {
    return t_errors.any.empty() ? error_text(code) : t_errors.any;
}

void refuse_logged_oversize(const std::string& name) {
    if (t_errors.any.starts_with("Picture size")) throw TooLarge(name + ": " + t_errors.any);
}

void CodecWatch::watch(AVCodecContext& codec) {
    codec.opaque = &m_patched;
    m_patched = false;
}

void check(int code, const std::string& name) {
    if (code < 0) throw Error(name + ": " + error_text(code));
}

void read_rest(AVIOContext& file, const std::string& name, const std::function<void(std::string_view)>& take) {
    std::array<unsigned char, 1 << 14> piece{};
    for (int count = 0; (count = avio_read(&file, piece.data(), piece.size())) != AVERROR_EOF;) {
        check(count, name);
        take({reinterpret_cast<const char*>(piece.data()), static_cast<std::size_t>(count)});
    }
}

Owned<AVFrame> allocate_frame(int width, int height, AVPixelFormat format) {
    auto frame = own(av_frame_alloc());
    frame->width = width;
    frame->height = height;
    frame->format = format;
    if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
    return frame;
}

Owned<SwsContext> create_scaler(const PixelLayout& from, const PixelLayout& to) {
    auto scaler = own(sws_alloc_context());
    const auto set = [&](const char* option, std::int64_t value) { av_opt_set_int(scaler.get(), option, value, 0); };
    set("srcw", from.width);
    set("srch", from.height);
    set("src_format", from.format);
    set("src_range", from.full_range);
    set("dstw", to.width);
    set("dsth", to.height);
    set("dst_format", to.format);
    set("dst_range", to.full_range);
    // Without the last two, swscale's quick path is up to three levels too dark and repeats chroma samples.
    set("sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT);
    set("threads", 0); // one for each core
    if (sws_init_context(scaler.get(), nullptr, nullptr) < 0) return nullptr;

    // An untagged picture gets BT.601, which is what FFmpeg's own tools write and read.
    sws_setColorspaceDetails(scaler.get(), sws_getCoefficients(from.matrix), from.full_range,
                             sws_getCoefficients(to.matrix), to.full_range, 0, 1 << 16, 1 << 16);
    return scaler;
}

} // namespace fn::media::detail
