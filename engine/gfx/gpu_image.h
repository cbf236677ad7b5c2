// Pictures: views of the host's textures, and textures of the library's own for pictures that start on the CPU.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_object.h"

#include <glm/vec2.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// The longest side of a picture, in pixels.
inline constexpr int k_max_image_side = 16384;

/// Which corner of the picture is texel (0, 0).
enum class Origin {
    top_left,    ///< Uploaded from a file or a camera, first row first.
    bottom_left, ///< Rendered to a framebuffer.
};

/// How a texture with an sRGB format is read. Other formats are always read as stored.
enum class Light {
    encoded, ///< As stored, so that byte 128 is the same in `GL_RGBA8` and `GL_SRGB8_ALPHA8`.
    linear,  ///< Decoded to linear light.
};

/// Quarter turns clockwise.
enum class Turn { none, right, half, left };

/// `GL_TEXTURE_2D`, `GL_TEXTURE_RECTANGLE` or `GL_TEXTURE_2D_ARRAY`.
enum class TextureTarget { texture_2d, rectangle, array };

/// What the stored values stand for. HLG and PQ have the primaries of BT.2020, and are read as ordinary BT.709 video.
enum class Transfer { ordinary, hlg, pq };

/// Each sample is a byte, or above 8 bits a 16-bit word. A plane is a normalised texture with a channel for each of the
/// samples that are named together here.
enum class YuvLayout {
    y_uv,  ///< Two planes, as NV12, NV16, NV24 and P010. Samples lie in the high bits of their words.
    y_vu,  ///< The same with V first, as NV21.
    y_u_v, ///< Three planes, as I420 and FFmpeg's yuv444p10. Samples lie in the low bits of their words.
    yuyv,  ///< One plane with two pixels in each texel, as YUY2 and Y210. It is always 4:2:2. High bits.
    uyvy,  ///< The same with chroma first.
};

/// The chroma planes' size, rounded up: half on both axes, half as wide, or whole.
enum class Chroma { c420, c422, c444 };

/// Where a chroma sample lies among the pixels that share it. Most video has `left`, and JPEG has `centre`.
enum class ChromaSiting { left, centre, top_left };

enum class YuvMatrix { bt601, bt709, bt2020 };

/// A YUV picture is read as RGB of 8 bits, or of 16 if it has more than 8; docs/pictures.md defines the values.
struct YuvFormat {
    YuvLayout layout = YuvLayout::y_uv;
    Chroma chroma = Chroma::c420;
    int bits = 8; ///< 8 to 16.
    YuvMatrix matrix = YuvMatrix::bt709;
    bool full_range = false; ///< Black is 0 and white the top value, rather than 16 and 235 scaled to `bits`.
    ChromaSiting siting = ChromaSiting::left;

    bool operator==(const YuvFormat&) const = default;
};

/// A borrowed texture with a normalised or floating-point colour format. One channel is read as grey.
///
/// The size and format of its base level are looked up in each call. It needs no mipmaps and no particular filter, and
/// its parameters are never set. If you wrote it with `imageStore`, issue `GL_TEXTURE_FETCH_BARRIER_BIT` first.
///
/// The picture is `part` of the texture, put upright by `origin`, then turned, then mirrored. All boxes count from the
/// top left of that picture.
struct ImageView {
    unsigned texture = 0; ///< GL's name.
    Origin origin = Origin::top_left;
    Light light = Light::encoded;
    std::optional<Rect> part = {}; ///< Counted from texel (0, 0), as `glViewport` counts. All of it by default.
    Turn turn = Turn::none;
    bool mirrored = false; ///< Left and right change places.
    Transfer transfer = Transfer::ordinary;
    std::optional<YuvFormat> yuv = {};            ///< With this, `texture` is the first plane.
    std::array<unsigned, 2> chroma_textures = {}; ///< The other planes, as many as the layout has.
    TextureTarget target = TextureTarget::texture_2d;
    int layer = 0;               ///< Of an array.
    const void* owner = nullptr; ///< Set in views of the library's own textures, which other contexts then refuse.

    bool operator==(const ImageView&) const = default;
};

/// A texture's format, and that of its pixels on the CPU. The 16f formats take and give 32-bit floats.
enum class PixelFormat { r8, rgb8, rgba8, srgb8_alpha8, r16, rgba16, r16f, rgba16f, r32f, rgba32f, rg8, rg16 };

struct GpuImageDesc {
    glm::ivec2 size{0};
    PixelFormat format = PixelFormat::rgba8; ///< Not used with `yuv`.
    std::optional<YuvFormat> yuv = {};
    Transfer transfer = Transfer::ordinary;

    bool operator==(const GpuImageDesc&) const = default;
};

/// Pixels on the CPU, top row first. `row_bytes` is the distance between rows, and 0 means packed.
struct ImagePlane {
    std::span<const std::byte> pixels;
    std::size_t row_bytes = 0;
};

/// A texture with one level and its origin at the top left. It has a linear filter, so the host can draw it as it is.
/// A YUV image has such a texture for each plane. To turn it or take a part, change the view that it converts to.
struct GpuImage : GpuObject {
    FNGFX_EXPORT operator ImageView() const;
};

/// The pixels are undefined until written.
FNGFX_EXPORT GpuImage gpu_image_create(const GpuImageDesc& desc);

/// Replaces all pixels, top row first. `row_bytes` is the distance between rows, and 0 means packed. It does not wait
/// for the GPU, and the memory is free again when it returns.
FNGFX_EXPORT Status gpu_image_upload(const GpuImage& image, std::span<const std::byte> pixels,
                                     std::size_t row_bytes = 0);

/// The same with one entry for each plane of the image's layout.
FNGFX_EXPORT Status gpu_image_upload_planes(const GpuImage& image, std::span<const ImagePlane> planes);

/// Fills `rgb` with any picture, upright, as the library reads it: for display, or to convert once for many calls.
/// If `rgb` has another size it is made anew in its own format, and if it is empty as `rgba8`.
FNGFX_EXPORT Status gpu_image_convert(const ImageView& picture, GpuImage& rgb);

/// Waits for the GPU and gives all pixels in packed rows. `pixels` must have exactly their size. Not for YUV.
FNGFX_EXPORT Status gpu_image_readback(const GpuImage& image, std::span<std::byte> pixels);

/// GL's name of the texture, or of the first plane; 0 when empty.
FNGFX_EXPORT unsigned gpu_image_texture(const GpuImage& image);
/// What the image was created with; a size of 0 when empty.
FNGFX_EXPORT GpuImageDesc gpu_image_desc(const GpuImage& image);

FNGFX_EXPORT void gpu_image_destroy(GpuImage& image);

} // namespace fn::gfx

#pragma pop_macro("Status")
