#include "demo/clips.h"

#include "media/detail/ffmpeg.h"
#include "support/test.h"

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

#include <cmath>
#include <cstring>

namespace test {
namespace {

using namespace media::detail;

constexpr int k_sample_rate = 48000;

void add_display_matrix(AVStream& stream, const std::array<int, 4>& m) {
    const std::array<std::int32_t, 9> matrix{m[0] * 65536, m[1] * 65536, 0, m[2] * 65536, m[3] * 65536, 0, 0, 0,
                                             1 << 30};
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    AVCodecParameters& video = *stream.codecpar;
    void* data = av_packet_side_data_new(&video.coded_side_data, &video.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX,
                                         sizeof matrix, 0)
                     ->data;
#else
    void* data = av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix);
#endif
    std::memcpy(data, matrix.data(), sizeof matrix);
}

void add_audio_stream(AVFormatContext& output) {
    AVCodecParameters& audio = *avformat_new_stream(&output, nullptr)->codecpar;
    audio.codec_type = AVMEDIA_TYPE_AUDIO;
    audio.codec_id = AV_CODEC_ID_PCM_S16BE;
    audio.sample_rate = k_sample_rate;
    av_channel_layout_default(&audio.ch_layout, 1);
}

void write_silence(AVFormatContext& output, int index) {
    const auto packet = own(av_packet_alloc());
    av_new_packet(packet.get(), 2 * k_sample_rate / k_clip_fps);
    std::memset(packet->data, 0, packet->size);
    packet->pts = packet->dts = av_rescale_q(index, {1, k_clip_fps}, output.streams[0]->time_base);
    check(av_interleaved_write_frame(&output, packet.get()), "audio");
}

/// Sample by sample, so that what is stored is known exactly. Grey takes the red channel.
void store_exactly(const media::Frame& frame, bool full_range, AVFrame& stored) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(stored.format));
    std::memset(stored.buf[0]->data, 0, stored.buf[0]->size);
    std::vector<std::uint16_t> row(frame.width);
    for (int component = 0; component < format.nb_components; ++component) {
        const int channel = format.nb_components == 2 && component == 1 ? 3 : component;
        for (int y = 0; y < frame.height; ++y) {
            for (int x = 0; x < frame.width; ++x) {
                const int at = 4 * (y * frame.width + x) + channel;
                row[x] =
                    frame.bits == 8 ? frame.rgba[at] : reinterpret_cast<const std::uint16_t*>(frame.rgba.data())[at];
                if (!full_range) row[x] = std::lround(16 + row[x] * 219.0 / 255);
            }
            av_write_image_line(row.data(), stored.data, stored.linesize, &format, 0, y, component, frame.width);
        }
    }
}

/// The frame's own colours, of which there are at most 256.
void store_with_palette(const media::Frame& frame, AVFrame& stored) {
    auto* palette = reinterpret_cast<std::uint32_t*>(stored.data[1]);
    std::memset(palette, 0, AVPALETTE_SIZE);
    for (int i = 0; i < frame.width * frame.height; ++i) {
        const std::uint8_t* p = &frame.rgba[4 * i];
        palette[p[0]] = std::uint32_t{p[3]} << 24 | p[0] << 16 | p[1] << 8 | p[2];
        stored.data[0][i / frame.width * stored.linesize[0] + i % frame.width] = p[0];
    }
}

Owned<AVFrame> stored_picture(const media::Frame& frame, const AVCodecContext& codec) {
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(codec.pix_fmt);
    const bool full_range = codec.color_range == AVCOL_RANGE_JPEG;
    auto stored = allocate_frame(frame.width, frame.height, codec.pix_fmt);
    stored->color_range = codec.color_range;
    stored->color_trc = codec.color_trc;
    if (codec.pix_fmt == AV_PIX_FMT_PAL8) {
        store_with_palette(frame, *stored);
    } else if (format.nb_components <= 2 || (format.flags & AV_PIX_FMT_FLAG_RGB) != 0) {
        store_exactly(frame, full_range, *stored);
    } else {
        const auto rgba = allocate_frame(frame.width, frame.height, AV_PIX_FMT_RGBA);
        store_exactly(frame, true, *rgba);
        const auto scaler = create_scaler({frame.width, frame.height, AV_PIX_FMT_RGBA, codec.colorspace},
                                          {frame.width, frame.height, codec.pix_fmt, codec.colorspace, full_range});
        check(sws_scale_frame(scaler.get(), stored.get(), rgba.get()), "conversion");
    }
    return stored;
}

Owned<AVCodecContext> open_encoder(const ClipDesc& desc, const AVOutputFormat& container, Options& options) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(desc.encoder.c_str());
    check(encoder ? 0 : AVERROR_ENCODER_NOT_FOUND, desc.encoder);
    auto codec = own(avcodec_alloc_context3(encoder));
    codec->width = desc.width;
    codec->height = desc.height;
    codec->pix_fmt = av_get_pix_fmt(desc.pixel_format.c_str());
    codec->colorspace = static_cast<AVColorSpace>(av_color_space_from_name(desc.matrix.c_str()));
    codec->color_range = desc.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    codec->color_trc = static_cast<AVColorTransferCharacteristic>(av_color_transfer_from_name(desc.transfer.c_str()));
    codec->time_base = {1, k_clip_fps};
    codec->framerate = {k_clip_fps, 1};
    if ((container.flags & AVFMT_GLOBALHEADER) != 0) codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(codec.get(), encoder, &options.dictionary), desc.encoder);
    return codec;
}

void encode(AVCodecContext& codec, const AVFrame* picture, AVFormatContext& output, const AVStream& stream) {
    const auto packet = own(av_packet_alloc());
    check(avcodec_send_frame(&codec, picture), "encoder");
    while (avcodec_receive_packet(&codec, packet.get()) >= 0) {
        packet->stream_index = stream.index;
        packet->duration = 1;
        av_packet_rescale_ts(packet.get(), codec.time_base, stream.time_base);
        check(av_interleaved_write_frame(&output, packet.get()), "muxer");
    }
}

} // namespace

gfx::Box clip_box(int index) {
    return {.x = static_cast<float>(12 + 2 * (index % 50)), .y = static_cast<float>(20 + index % 50), .w = 32, .h = 28};
}

media::Frame clip_frame(int index, int width, int height) {
    media::Frame frame{.width = width, .height = height, .index = index, .time_ms = 1000.0 * index / k_clip_fps};
    const gfx::Box box = clip_box(index);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const double u = x - box.x, v = y - box.y;
            const bool patch = u >= 0 && v >= 0 && u < box.w && v < box.h;
            const double light = patch ? 45 * std::sin(u * u / 40 + v / 3) * std::cos(v / 2.2 - u / 9)
                                       : 14 * std::sin(x / 7.0) * std::cos(y / 5.0);
            for (const int base : patch ? std::array{200, 80, 50} : std::array{60, 110, 140})
                frame.rgba.push_back(static_cast<std::uint8_t>(base + light));
            frame.rgba.push_back(255);
        }
    }
    return frame;
}

media::Frame stored_under(const media::Frame& upright, const std::array<int, 4>& m) {
    media::Frame stored = upright;
    if (m[0] == 0) std::swap(stored.width, stored.height);
    for (int y = 0; y < stored.height; ++y) {
        for (int x = 0; x < stored.width; ++x) {
            const int shown_x = m[0] * x + m[2] * y + (m[0] + m[2] < 0 ? upright.width - 1 : 0);
            const int shown_y = m[1] * x + m[3] * y + (m[1] + m[3] < 0 ? upright.height - 1 : 0);
            std::memcpy(&stored.rgba[4 * (y * stored.width + x)],
                        &upright.rgba[4 * (shown_y * upright.width + shown_x)], 4);
        }
    }
    return stored;
}

ClipDesc turned(ClipDesc desc, const std::array<int, 4>& matrix) {
    if (matrix[0] == 0) std::swap(desc.width, desc.height);
    desc.picture = [matrix](int index) { return stored_under(clip_frame(index), matrix); };
    return desc;
}

std::string write_clip(const std::string& path, const ClipDesc& desc) {
    clear_log();
    AVFormatContext* output = nullptr;
    check(avformat_alloc_output_context2(&output, nullptr, nullptr, path.c_str()), path);
    const std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> owner(output, avformat_free_context);
    Options options;
    av_dict_parse_string(&options.dictionary, desc.options.c_str(), "=", ":", 0);
    const auto codec = open_encoder(desc, *output->oformat, options);

    if (desc.audio_first) add_audio_stream(*output);
    AVStream& stream = *avformat_new_stream(output, nullptr);
    avcodec_parameters_from_context(stream.codecpar, codec.get());
    stream.time_base = codec->time_base;
    stream.avg_frame_rate = codec->framerate;
    if (desc.cover_only) stream.disposition = AV_DISPOSITION_ATTACHED_PIC;
    if (desc.display_matrix) add_display_matrix(stream, *desc.display_matrix);

    if ((output->oformat->flags & AVFMT_NOFILE) == 0)
        check(avio_open(&output->pb, path.c_str(), AVIO_FLAG_WRITE), path);
    const Owned<AVIOContext> file(output->pb);
    check(avformat_write_header(output, &options.dictionary), path);
    for (int i = 0; i < desc.frames; ++i) {
        if (desc.audio_first) write_silence(*output, i);
        const int index = desc.first + i;
        const auto picture =
            stored_picture(desc.picture ? desc.picture(index) : clip_frame(index, desc.width, desc.height), *codec);
        picture->pts = desc.tick ? desc.tick(i) : i;
        encode(*codec, picture.get(), *output, stream);
    }
    encode(*codec, nullptr, *output, stream);
    check(av_write_trailer(output), path);
    return path;
}

std::vector<std::array<std::size_t, 2>> packet_ranges(const std::string& path) {
    AVFormatContext* opened = nullptr;
    check(avformat_open_input(&opened, path.c_str(), nullptr, nullptr), path);
    const Owned<AVFormatContext> input(opened);
    std::vector<std::array<std::size_t, 2>> ranges;
    for (const auto packet = own(av_packet_alloc()); av_read_frame(opened, packet.get()) >= 0;
         av_packet_unref(packet.get()))
        ranges.push_back({static_cast<std::size_t>(packet->pos), static_cast<std::size_t>(packet->pos + packet->size)});
    return ranges;
}

std::vector<media::Frame> read_all(media::Source& source) {
    std::vector<media::Frame> frames;
    for (media::Frame frame; source.read(frame);) frames.push_back(frame);
    return frames;
}

double frame_difference(const media::Frame& a, const media::Frame& b) {
    if (a.width != b.width || a.height != b.height || a.rgba.size() != b.rgba.size()) return HUGE_VAL;
    double sum = 0;
    for (std::size_t i = 0; i < a.rgba.size(); ++i) sum += i % 4 == 3 ? 0 : std::abs(a.rgba[i] - b.rgba[i]);
    return sum / (3.0 * a.width * a.height);
}

std::array<double, 3> mean_colour(const media::Frame& frame, const gfx::Box& box) {
    std::array<double, 3> mean{};
    for (int y = static_cast<int>(box.y); y < static_cast<int>(box.y + box.h); ++y)
        for (int x = static_cast<int>(box.x); x < static_cast<int>(box.x + box.w); ++x)
            for (int c = 0; c < 3; ++c) mean[c] += frame.rgba[4 * (y * frame.width + x) + c] / double{box.w * box.h};
    return mean;
}

std::string write_still(const std::string& path, const std::string& encoder, const std::string& format,
                        const media::Frame& picture, bool full_range) {
    return write_clip(path, {.encoder = encoder,
                             .options = "",
                             .pixel_format = format,
                             .full_range = full_range,
                             .width = picture.width,
                             .height = picture.height,
                             .frames = 1,
                             .picture = [&](int) { return picture; }});
}

void check_frames(const std::vector<media::Frame>& frames) {
    for (int i = 0; i < static_cast<int>(frames.size()); ++i) {
        CAPTURE(i);
        CHECK(frames[i].index == i);
        CHECK(frames[i].time_ms == doctest::Approx(40.0 * i));
        CHECK(frame_difference(frames[i], clip_frame(i, frames[0].width, frames[0].height)) < k_coding_error);
    }
}

void check_whole(const std::string& path, std::size_t count) {
    CAPTURE(path);
    const auto source = media::open_file(path);
    const auto frames = read_all(*source);
    REQUIRE(frames.size() == count);
    CHECK(source->damage() == "");
    CHECK(source->info().kind == media::SourceKind::video);
    check_frames(frames);

    // The middle of the patch is saturated, where a wrong matrix or range is 10 levels off.
    const gfx::Box middle{.x = 18, .y = 26, .w = 20, .h = 16};
    for (int c = 0; c < 3; ++c)
        CHECK(std::abs(mean_colour(frames[0], middle)[c] - mean_colour(clip_frame(0), middle)[c]) < 2);
}

std::string thrown_by(const std::function<void()>& call) {
    try {
        call();
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

} // namespace test
