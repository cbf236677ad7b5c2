#include "media/writer.h"

#include "media/detail/planes.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace fn::media {
namespace {

using namespace detail;

constexpr AVRational k_time_base{1, 60'000}; // whole ticks at 24, 25, 30, 60 and 30000/1001 frames a second

struct FreeOutput {
    void operator()(AVFormatContext* output) const { avformat_free_context(output); }
};

Owned<AVIOContext> create_file(const std::string& path) {
    AVIOContext* file = nullptr;
    check(avio_open(&file, file_url(path).c_str(), AVIO_FLAG_WRITE), path);
    return Owned<AVIOContext>(file);
}

/// A full disk may show only when the last bytes are flushed.
void close_file(Owned<AVIOContext> file, const std::string& path) {
    avio_flush(file.get());
    check(file->error, path);
    check(avio_close(file.release()), path);
}

/// H.264 plays nearly everywhere; a container that cannot hold it gets its own usual codec.
const AVCodec* choose_encoder(const AVOutputFormat& container) {
    const AVCodec* h264 = avcodec_find_encoder_by_name("libx264");
    if (h264 && avformat_query_codec(&container, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1) return h264;
    return avcodec_find_encoder(container.video_codec);
}

/// Copies `frame` into `padded`, which may be a pixel wider or higher, repeating the edge.
void copy_padded(const Frame& frame, AVFrame& padded) {
    const std::size_t row_bytes = std::size_t{4} * frame.width;
    for (int y = 0; y < padded.height; ++y) {
        const std::uint8_t* in = frame.rgba.data() + std::min(y, frame.height - 1) * row_bytes;
        std::uint8_t* out = padded.data[0] + std::ptrdiff_t{y} * padded.linesize[0];
        std::memcpy(out, in, row_bytes);
        if (padded.width > frame.width) std::memcpy(out + row_bytes, in + row_bytes - 4, 4);
    }
}

/// Limited-range 4:2:0 of 8 bits, in BT.601 or BT.709.
class YuvCanvas final : public Canvas {
public:
    YuvCanvas(AVFrame& picture, gfx::YuvMatrix matrix)
        : Canvas(picture.width, picture.height), m_picture(picture), m_bt601(matrix == gfx::YuvMatrix::bt601) {}

    void blend(int x, int y, Colour colour, int coverage) override {
        const float red = m_bt601 ? 0.299F : 0.2126F, blue = m_bt601 ? 0.114F : 0.0722F;
        const float luma = red * colour.r + (1 - red - blue) * colour.g + blue * colour.b;
        mix(sample(0, x, y), static_cast<int>(16.5F + luma * 219 / 255), coverage);
        // Four pixels share their chroma. A solid one sets it, so that a thin line keeps its colour.
        if (coverage < 255 && (x % 2 != 0 || y % 2 != 0)) return;
        mix(sample(1, x / 2, y / 2), static_cast<int>(128.5F + (colour.b - luma) / (1 - blue) * 112 / 255), coverage);
        mix(sample(2, x / 2, y / 2), static_cast<int>(128.5F + (colour.r - luma) / (1 - red) * 112 / 255), coverage);
    }

private:
    std::uint8_t& sample(int plane, int x, int y) const {
        return m_picture.data[plane][std::ptrdiff_t{y} * m_picture.linesize[plane] + x];
    }

    AVFrame& m_picture;
    bool m_bt601;
};

} // namespace

struct VideoWriter::State {
    std::string path;
    int width = 0;
    int height = 0;
    gfx::YuvMatrix matrix = gfx::YuvMatrix::bt709;
    std::int64_t period = 0;
    std::unique_ptr<AVFormatContext, FreeOutput> output;
    Owned<AVIOContext> file;
    Owned<AVCodecContext> codec;
    Converter converter;
    Owned<SwsContext> scaler;
    Owned<AVFrame> rgba;
    Owned<AVFrame> yuv;
    Owned<AVPacket> packet = own(av_packet_alloc());
    std::int64_t last_time = AV_NOPTS_VALUE; ///< Of the source's last frame, in k_time_base.
    std::int64_t timestamp = 0;              ///< Of the last frame written.

    void open_codec(double fps, double pixel_aspect) {
        const AVCodec* encoder = choose_encoder(*output->oformat);
        if (!encoder) throw Error(path + ": this FFmpeg cannot encode video for that kind of file");
        codec = own(avcodec_alloc_context3(encoder));
        codec->width = width + width % 2;
        codec->height = height + height % 2;
        codec->pix_fmt = AV_PIX_FMT_YUV420P;
        codec->colorspace = matrix == gfx::YuvMatrix::bt601 ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT709;
        codec->color_range = AVCOL_RANGE_MPEG;
        codec->time_base = k_time_base;
        codec->framerate = av_d2q(fps, 60'000);
        codec->sample_aspect_ratio = av_d2q(pixel_aspect, 1000);
        codec->max_b_frames = 0; // each packet is then a frame in order, and the last one's length is known
        codec->thread_count = 0;
        if ((output->oformat->flags & AVFMT_GLOBALHEADER) != 0) codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

        Options options; // each encoder takes those that it knows
        options.set("crf", "20");
        options.set("preset", "veryfast");
        options.set("deadline", "realtime");
        if (avcodec_open2(codec.get(), encoder, &options.dictionary) < 0)
            throw Error(path + ": the video cannot be encoded as " + encoder->name + " (" + logged_errors().any + ")");
    }

    bool takes_as_they_are(const Planes& planes) const {
        const auto [transpose, mirror_x, mirror_y] = planes.orientation;
        return planes.picture->format == yuv->format && planes.desc.size == glm::ivec2(yuv->width, yuv->height) &&
               planes.desc.yuv->matrix == matrix && !planes.desc.yuv->full_range && !transpose && !mirror_x &&
               !mirror_y;
    }

    /// Fills `yuv`.
    void draw(Frame& frame, std::span<const Annotation> annotations) {
        check(av_frame_make_writable(yuv.get()), path);
        if (frame.planes && takes_as_they_are(*frame.planes)) {
            check(av_frame_copy(yuv.get(), frame.planes->picture.get()), path);
            YuvCanvas canvas(*yuv, matrix);
            annotate(canvas, annotations);
            return;
        }
        converter.to_rgba(frame);
        annotate(frame, annotations);
        copy_padded(frame, *rgba);
        check(sws_scale_frame(scaler.get(), yuv.get(), rgba.get()), path);
    }

    /// A null `picture` drains the encoder.
    void encode(const AVFrame* picture) const {
        check(avcodec_send_frame(codec.get(), picture), path);
        while (true) {
            const int code = avcodec_receive_packet(codec.get(), packet.get());
            if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return;
            check(code, path);
            packet->duration = period;
            av_packet_rescale_ts(packet.get(), k_time_base, output->streams[0]->time_base);
            check(av_interleaved_write_frame(output.get(), packet.get()), path);
        }
    }
};

VideoWriter::VideoWriter(const std::string& path, int width, int height, double fps, double pixel_aspect,
                         gfx::YuvMatrix matrix)
    : m_state(std::make_unique<State>()) {
    State& s = *m_state;
    s.path = path;
    s.width = width;
    s.height = height;
    s.matrix = matrix == gfx::YuvMatrix::bt601 ? matrix : gfx::YuvMatrix::bt709;
    s.period = std::max(1LL, std::llround(k_time_base.den / fps));
    clear_log();

    require_video_name(path);
    AVFormatContext* output = nullptr;
    const AVOutputFormat* container = av_guess_format(nullptr, path.c_str(), nullptr);
    check(avformat_alloc_output_context2(&output, container, nullptr, file_url(path).c_str()), path);
    s.output.reset(output);
    s.open_codec(fps, pixel_aspect);

    const PixelLayout yuv{s.codec->width, s.codec->height, s.codec->pix_fmt, s.codec->colorspace, false};
    s.rgba = allocate_frame(yuv.width, yuv.height, AV_PIX_FMT_RGBA);
    s.yuv = allocate_frame(yuv.width, yuv.height, yuv.format);
    s.scaler = own(create_scaler({yuv.width, yuv.height, AV_PIX_FMT_RGBA, yuv.matrix}, yuv).release());

    AVStream* stream = avformat_new_stream(output, nullptr);
    if (!stream) throw std::bad_alloc();
    check(avcodec_parameters_from_context(stream->codecpar, s.codec.get()), path);
    stream->avg_frame_rate = s.codec->framerate;
    stream->sample_aspect_ratio = s.codec->sample_aspect_ratio;
    stream->time_base = k_time_base;

    s.file = create_file(path);
    output->pb = s.file.get();
    // In fragments of a second, each with its own index, an MP4 plays even if a full disk or a kill cuts it short.
    Options options;
    options.set("movflags", "empty_moov+default_base_moof");
    options.set("frag_duration", "1000000");
    options.set("flush_packets", "1");
    check(avformat_write_header(output, &options.dictionary), path);
}

VideoWriter::~VideoWriter() {
    try {
        finish();
    } catch (const std::exception&) { // whatever ended the run is the error to report
    }
}

void VideoWriter::write(Frame frame, std::span<const Annotation> annotations) {
    State& s = *m_state;
    if (!s.file) throw Error(s.path + ": the video is already finished");
    if (frame.width != s.width || frame.height != s.height || frame.bits != 8)
        throw Error(s.path + ": a frame is not 8-bit " + std::to_string(s.width) + "x" + std::to_string(s.height));

    const std::int64_t time = std::llround(frame.time_ms * k_time_base.den / 1000);
    if (s.last_time != AV_NOPTS_VALUE) s.timestamp += !frame.jump && time > s.last_time ? time - s.last_time : s.period;
    s.last_time = time;

    s.draw(frame, annotations);
    s.yuv->pts = s.timestamp;
    s.encode(s.yuv.get());
}

void VideoWriter::finish() {
    State& s = *m_state;
    if (!s.file) return;
    Owned<AVIOContext> file = std::move(s.file);
    s.encode(nullptr);
    check(av_write_trailer(s.output.get()), s.path);
    close_file(std::move(file), s.path);
}

void write_png(const std::string& path, const Frame& frame, bool with_alpha) {
    clear_log();
    const AVPixelFormat format = with_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
    const int channels = with_alpha ? 4 : 3;
    const auto rgb = allocate_frame(frame.width, frame.height, format);
    const std::uint8_t* in = frame.rgba.data();
    for (int y = 0; y < frame.height; ++y) {
        std::uint8_t* out = rgb->data[0] + std::ptrdiff_t{y} * rgb->linesize[0];
        for (int x = 0; x < frame.width; ++x, in += 4, out += channels) std::memcpy(out, in, channels);
    }

    const auto codec = own(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_PNG)));
    codec->width = frame.width;
    codec->height = frame.height;
    codec->pix_fmt = format;
    codec->time_base = k_time_base;
    Options options;
    options.set("pred", "mixed");
    const auto packet = own(av_packet_alloc());
    check(avcodec_open2(codec.get(), nullptr, &options.dictionary), path);
    check(avcodec_send_frame(codec.get(), rgb.get()), path);
    check(avcodec_receive_packet(codec.get(), packet.get()), path);

    auto file = create_file(path);
    avio_write(file.get(), packet->data, packet->size);
    close_file(std::move(file), path);
}

void require_video_name(const std::string& path) {
    // These keep each frame's own time.
    if (!av_match_ext(path.c_str(), "mp4,m4v,mov,mkv,webm"))
        throw Error(path + ": a video's name must end in .mp4, .m4v, .mov, .mkv or .webm");
}

} // namespace fn::media
