// FFmpeg's objects as owners, and its errors as text.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>
}

#include <atomic>
#include <functional>
#include <memory>
#include <new>
#include <string>

namespace fn::media::detail {

struct Free {
    void operator()(AVFormatContext* input) const { avformat_close_input(&input); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVIOContext* file) const { avio_closep(&file); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;

/// Takes what one of FFmpeg's allocators returned.
template <class T>
Owned<T> own(T* allocated) {
    if (!allocated) throw std::bad_alloc();
    return Owned<T>(allocated);
}

struct Options {
    AVDictionary* dictionary = nullptr;

    Options() = default;
    Options(const Options&) = delete;
    Options& operator=(const Options&) = delete;
    ~Options() { av_dict_free(&dictionary); }

    void set(const char* key, const std::string& value) { av_dict_set(&dictionary, key, value.c_str(), 0); }
};

/// FFmpeg explains many failures only in its log, and a demuxer may report damage nowhere else. The log is never
/// printed; these are the first errors that this thread has logged since clear_log().
struct LoggedErrors {
    std::string any;
    std::string demuxer;
};

void clear_log();
const LoggedErrors& logged_errors();

/// H.264 patches a damaged picture up and calls that success. Only its log, on one of its own threads, tells in time.
class CodecWatch {
public:
    /// Before the codec is opened. The watch must outlive it.
    void watch(AVCodecContext& codec);
    /// Whether a picture was patched up since the last call.
    bool take_patched() { return m_patched.exchange(false); }

private:
    std::atomic<bool> m_patched = false;
};

std::string error_text(int code);

/// The first error that was logged, or else the code's text.
std::string explain(int code);

/// Throws TooLarge if a decoder has logged that it refuses a picture's size, which it reports in no other way.
void refuse_logged_oversize(const std::string& name);

/// Throws Error("NAME: cause") if `code` is one of FFmpeg's errors.
void check(int code, const std::string& name);

/// The URL under which FFmpeg takes `path` for a file name even if it has a colon in it.
inline std::string file_url(const std::string& path) {
    return "file:" + path;
}

/// Hands the rest of a file to `take`, piece by piece. Throws Error, which begins with `name`.
void read_rest(AVIOContext& file, const std::string& name, const std::function<void(std::string_view)>& take);

/// A frame with memory of its own, aligned as FFmpeg's vector code needs it.
Owned<AVFrame> allocate_frame(int width, int height, AVPixelFormat format);

/// How to read a picture's samples.
struct PixelLayout {
    int width = 0;
    int height = 0;
    AVPixelFormat format = AV_PIX_FMT_NONE;
    AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
    bool full_range = true;

    bool operator==(const PixelLayout&) const = default;
};

/// Null if there is no such conversion.
Owned<SwsContext> create_scaler(const PixelLayout& from, const PixelLayout& to);

} // namespace fn::media::detail
