#include "media/detail/convert.h"

#include "media/detail/planes.h"

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>

namespace fn::media::detail {
namespace {

/// The nearest of the eight right-angled orientations. The matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y).
Orientation from_display_matrix(const std::uint8_t* data) {
    std::array<std::int32_t, 9> m{};
    std::memcpy(m.data(), data, sizeof m);
    if (std::llabs(m[1]) > std::llabs(m[0])) return {.transpose = true, .mirror_x = m[3] < 0, .mirror_y = m[1] < 0};
    return {.transpose = false, .mirror_x = m[0] < 0, .mirror_y = m[4] < 0};
}

const std::uint8_t* stream_display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVPacketSideData* side = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? side->data : nullptr;
#else
    return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
}

const AVPixFmtDescriptor& describe(const AVFrame& picture) {
    return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format));
}

bool has_integer_samples(const AVPixFmtDescriptor& format) {
    constexpr auto k_others = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_BAYER |
                              AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_HWACCEL;
    return (format.flags & k_others) == 0 && format.comp[0].depth <= 16;
}

bool is_grey(const AVPixFmtDescriptor& format) {
    return has_integer_samples(format) && format.nb_components <= 2;
}

/// What each stored value of `depth` bits becomes when white is `white`.
std::vector<std::uint16_t> level_table(int depth, bool full_range, int white) {
    const double low = full_range ? 0 : std::ldexp(16, depth - 8);
    const double high = full_range ? (1 << depth) - 1 : std::ldexp(235, depth - 8);
    std::vector<std::uint16_t> table(std::size_t{1} << depth);
    for (std::size_t value = 0; value < table.size(); ++value)
        table[value] = std::lround(std::clamp((value - low) / (high - low), 0.0, 1.0) * white);
    return table;
}

/// Grey and deep RGB, sample by sample. swscale takes these through YUV, which moves values and ignores grey's range.
template <class Sample>
void copy_samples(const AVFrame& picture, AVFrame& rgba) {
    constexpr int k_white = (1 << (8 * sizeof(Sample))) - 1;
    const AVPixFmtDescriptor& format = describe(picture);
    const bool has_alpha = (format.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
    std::array<const std::uint8_t*, 4> planes{picture.data[0], picture.data[1], picture.data[2], picture.data[3]};
    std::vector<std::uint16_t> row(picture.width);

    for (int channel = 0; channel < 4; ++channel) {
        const bool alpha = channel == 3;
        const int component = alpha ? format.nb_components - 1 : is_grey(format) ? 0 : channel;
        auto table = level_table(format.comp[component].depth, alpha || is_full_range(picture), k_white);
        if (alpha && !has_alpha) std::fill(table.begin(), table.end(), k_white);
        for (int y = 0; y < picture.height; ++y) {
            av_read_image_line(row.data(), planes.data(), picture.linesize, &format, 0, y, component, picture.width, 0);
            auto* out = reinterpret_cast<Sample*>(rgba.data[0] + std::ptrdiff_t{y} * rgba.linesize[0]);
            for (int x = 0; x < picture.width; ++x) out[4 * x + channel] = static_cast<Sample>(table[row[x]]);
        }
    }
}

template <std::ptrdiff_t PixelBytes>
void copy_upright(const AVFrame& rgba, Orientation orientation, Frame& frame) {
    // The steps through the stored picture for one upright pixel to the right, and for one down.
    std::ptrdiff_t right = orientation.transpose ? rgba.linesize[0] : PixelBytes;
    std::ptrdiff_t down = orientation.transpose ? PixelBytes : rgba.linesize[0];
    std::ptrdiff_t first = 0;
    if (orientation.mirror_x) {
        first += right * (frame.width - 1);
        right = -right;
    }
    if (orientation.mirror_y) {
        first += down * (frame.height - 1);
        down = -down;
    }

    const std::ptrdiff_t row_bytes = PixelBytes * frame.width;
    frame.rgba.resize(row_bytes * frame.height);
    for (int y = 0; y < frame.height; ++y) {
        const std::uint8_t* in = rgba.data[0] + first + y * down;
        std::uint8_t* out = frame.rgba.data() + y * row_bytes;
        if (right == PixelBytes)
            std::memcpy(out, in, row_bytes);
        else
            for (int x = 0; x < frame.width; ++x) std::memcpy(out + x * PixelBytes, in + x * right, PixelBytes);
    }
}

} // namespace

Orientation orientation_from_exif(long tag) {
    return {.transpose = tag >= 5 && tag <= 8,
            .mirror_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
            .mirror_y = tag == 3 || tag == 4 || tag == 7 || tag == 8};
}

Orientation orientation_of(const AVFrame& picture, const AVStream& stream) {
    if (const AVDictionaryEntry* exif = av_dict_get(picture.metadata, "Orientation", nullptr, 0))
        return orientation_from_exif(std::strtol(exif->value, nullptr, 10));
    if (const AVFrameSideData* side = av_frame_get_side_data(&picture, AV_FRAME_DATA_DISPLAYMATRIX))
        return from_display_matrix(side->data);
    if (const std::uint8_t* matrix = stream_display_matrix(stream)) return from_display_matrix(matrix);
    return {};
}

bool is_full_range(const AVFrame& picture) {
    const AVPixFmtDescriptor& format = describe(picture);
    const bool yuv = format.nb_components >= 3 && (format.flags & AV_PIX_FMT_FLAG_RGB) == 0;
    if (!yuv && !is_grey(format)) return true;
    if (picture.color_range != AVCOL_RANGE_UNSPECIFIED) return picture.color_range == AVCOL_RANGE_JPEG;
    return !yuv || std::strncmp(format.name, "yuvj", 4) == 0;
}

bool is_deep(const AVFrame& picture) {
    const AVPixFmtDescriptor& format = describe(picture);
    const bool rgb = has_integer_samples(format) && (format.flags & AV_PIX_FMT_FLAG_RGB) != 0;
    return (rgb || is_grey(format)) && format.comp[0].depth > 8;
}

bool Converter::convert(const AVFrame& picture, Orientation orientation, Frame& frame) {
    const bool wide = frame.bits == 16;
    const int width = orientation.transpose ? frame.height : frame.width;
    const int height = orientation.transpose ? frame.width : frame.height;
    const AVPixelFormat format = wide ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA;
    if (!m_rgba || m_rgba->width != width || m_rgba->height != height || m_rgba->format != format) {
        m_rgba = allocate_frame(width, height, format);
        m_scaler.reset();
    }

    const bool same_size = picture.width == width && picture.height == height;
    const bool limited_grey = is_grey(describe(picture)) && !is_full_range(picture);
    if (same_size && (is_deep(picture) || limited_grey))
        (wide ? copy_samples<std::uint16_t> : copy_samples<std::uint8_t>)(picture, *m_rgba);
    else if (!scale(picture))
        return false;

    (wide ? copy_upright<8> : copy_upright<4>)(*m_rgba, orientation, frame);
    return true;
}

void Converter::to_rgba(Frame& frame) {
    if (const auto planes = std::move(frame.planes)) convert(*planes->picture, planes->orientation, frame);
}

void Converter::fit(Frame& frame, int width, int height, int bits) {
    if (frame.width == width && frame.height == height && frame.bits == bits) return;
    to_rgba(frame);
    const auto picture =
        allocate_frame(frame.width, frame.height, frame.bits == 16 ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA);
    const int row_bytes = frame.width * frame.bits / 2;
    av_image_copy_plane(picture->data[0], picture->linesize[0], frame.rgba.data(), row_bytes, row_bytes, frame.height);
    frame = {.width = width, .height = height, .bits = bits, .transfer = frame.transfer};
    convert(*picture, {}, frame);
}

bool Converter::scale(const AVFrame& picture) {
    const PixelLayout input{picture.width, picture.height, static_cast<AVPixelFormat>(picture.format),
                            picture.colorspace, is_full_range(picture)};
    if (!m_scaler || input != m_scaler_input) {
        m_scaler = create_scaler(input, {m_rgba->width, m_rgba->height, static_cast<AVPixelFormat>(m_rgba->format)});
        m_scaler_input = input;
    }
    return m_scaler && sws_scale_frame(m_scaler.get(), m_rgba.get(), &picture) >= 0;
}

} // namespace fn::media::detail

void fn::media::convert_to_rgba(Frame& frame) {
    detail::Converter().to_rgba(frame);
}
