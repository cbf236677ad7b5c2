#include "media/detail/planes.h"

extern "C" {
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
}

#include <bit>

namespace fn::media::detail {
namespace {

std::optional<gfx::YuvLayout> layout_of(AVPixelFormat format) {
    switch (format) {
    case AV_PIX_FMT_NV12:
    case AV_PIX_FMT_NV16:
    case AV_PIX_FMT_NV24:
    case AV_PIX_FMT_P010: return gfx::YuvLayout::y_uv;
    case AV_PIX_FMT_NV21: return gfx::YuvLayout::y_vu;
    case AV_PIX_FMT_YUYV422: return gfx::YuvLayout::yuyv;
    case AV_PIX_FMT_UYVY422: return gfx::YuvLayout::uyvy;
    default: break;
    }
    const AVPixFmtDescriptor& about = *av_pix_fmt_desc_get(format);
    const bool swapped = about.comp[0].depth > 8 &&
                         ((about.flags & AV_PIX_FMT_FLAG_BE) != 0) != (std::endian::native == std::endian::big);
    const bool three_planes = about.nb_components >= 3 && about.comp[2].plane == 2 && about.comp[0].shift == 0;
    if (!three_planes || swapped || (about.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_FLOAT)) != 0) return {};
    return gfx::YuvLayout::y_u_v;
}

std::optional<gfx::Chroma> chroma_of(const AVPixFmtDescriptor& about) {
    if (about.log2_chroma_w > 1 || about.log2_chroma_h > about.log2_chroma_w) return {};
    return about.log2_chroma_h == 1   ? gfx::Chroma::c420
           : about.log2_chroma_w == 1 ? gfx::Chroma::c422
                                      : gfx::Chroma::c444;
}

gfx::ChromaSiting siting_of(const AVFrame& picture) {
    if (picture.chroma_location == AVCHROMA_LOC_CENTER) return gfx::ChromaSiting::centre;
    return picture.chroma_location == AVCHROMA_LOC_TOPLEFT ? gfx::ChromaSiting::top_left : gfx::ChromaSiting::left;
}

} // namespace

gfx::Transfer transfer_of(const AVFrame& picture) {
    if (picture.color_trc == AVCOL_TRC_ARIB_STD_B67) return gfx::Transfer::hlg;
    return picture.color_trc == AVCOL_TRC_SMPTE2084 ? gfx::Transfer::pq : gfx::Transfer::ordinary;
}

std::optional<gfx::YuvMatrix> matrix_of(const AVFrame& picture) {
    switch (picture.colorspace) {
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_BT470BG:
    case AVCOL_SPC_SMPTE170M: return gfx::YuvMatrix::bt601;
    case AVCOL_SPC_BT709: return gfx::YuvMatrix::bt709;
    case AVCOL_SPC_BT2020_NCL: return gfx::YuvMatrix::bt2020;
    default: return {};
    }
}

std::shared_ptr<const Planes> planes_of(const AVFrame& picture, Orientation orientation) {
    const auto format = static_cast<AVPixelFormat>(picture.format);
    const AVPixFmtDescriptor& about = *av_pix_fmt_desc_get(format);
    const auto layout = layout_of(format);
    const auto chroma = chroma_of(about);
    const auto matrix = matrix_of(picture);
    if (!layout || !chroma || !matrix) return nullptr;

    const auto result = std::make_shared<Planes>();
    result->picture = own(av_frame_clone(&picture));
    result->orientation = orientation;
    result->desc = {.size = {picture.width, picture.height},
                    .yuv = gfx::YuvFormat{*layout, *chroma, about.comp[0].depth, *matrix, is_full_range(picture),
                                          siting_of(picture)},
                    .transfer = transfer_of(picture)};
    for (int plane = 0; plane <= about.comp[2].plane; ++plane) {
        const int stride = result->picture->linesize[plane];
        if (stride < 0) return nullptr;
        const std::size_t rows = AV_CEIL_RSHIFT(picture.height, plane == 0 ? 0 : about.log2_chroma_h);
        const std::size_t bytes = (rows - 1) * stride + av_image_get_linesize(format, picture.width, plane);
        result->planes.push_back(
            {std::as_bytes(std::span(result->picture->data[plane], bytes)), static_cast<std::size_t>(stride)});
    }
    return result;
}

} // namespace fn::media::detail
