#include "gfx/gpu_image.h"

#include "gfx/detail/device.h"
#include "gfx/detail/source_picture.h"
#include "gfx/detail/texture_format.h"
#include "gfx/detail/yuv.h"

#include <vector>

namespace fn::gfx {

using namespace detail;

namespace {

struct ImageState : State {
    GpuImageDesc desc;
    std::vector<Texture> planes;
    /// For YUV, which is video. Left to itself, NVIDIA's driver is a third slower over a 1080p file, and AMD's takes
    /// new memory for each frame's chroma.
    mutable PassingBuffer passing;
};

std::size_t packed_row_bytes(const Texture& texture) {
    return texture_format(texture.format).host_bytes * static_cast<std::size_t>(texture.size.x);
}

/// With its `row_bytes` filled in.
ImagePlane checked_plane(const ImagePlane& plane, const Texture& texture, std::string_view what) {
    const std::size_t packed = packed_row_bytes(texture);
    const std::size_t stride = plane.row_bytes == 0 ? packed : plane.row_bytes;
    require(stride >= packed, "row_bytes is ", stride, ", but a row takes ", packed);
    require_at_most(stride, INT32_MAX, "row_bytes");
    const std::size_t needed = stride * static_cast<std::size_t>(texture.size.y - 1) + packed;
    require(plane.pixels.size() >= needed, what, " of ", texture.size, " needs ", needed, " bytes, but ",
            plane.pixels.size(), " were given");
    return {plane.pixels.first(needed), stride};
}

/// Each half holds two frames, so that the GPU has left one before its turn comes again. Larger ones are not worth it.
PassingBuffer passing_buffer_for(Gpu& gpu, std::span<const Texture> planes) {
    constexpr std::size_t k_largest_frame = std::size_t{32} << 20; // more than 4K of 10 bits at 4:2:0
    constexpr std::size_t k_row_padding = 128;                     // as much as decoders add
    std::size_t bytes = 0;
    for (const Texture& plane : planes)
        bytes += round_up((packed_row_bytes(plane) + k_row_padding) * static_cast<std::size_t>(plane.size.y),
                          k_max_alignment);
    return bytes <= k_largest_frame ? PassingBuffer(gpu.device(), 2 * bytes) : PassingBuffer();
}

void upload_image(Gpu& gpu, const GpuImage& image, std::span<const ImagePlane> given) {
    const auto& state = gpu.state<ImageState>(image);
    const std::size_t count = state.planes.size();
    require(given.size() == count, "the number of planes is ", given.size(), ", but the image has ", count);
    std::array<ImagePlane, 3> planes;
    for (std::size_t i = 0; i < count; ++i)
        planes[i] = checked_plane(given[i], state.planes[i], state.desc.yuv ? text("plane ", i) : "a picture");
    for (std::size_t i = 0; i < count; ++i) gpu.upload(state.planes[i], planes[i], &state.passing);
}

const Texture& rgb_texture(Gpu& gpu, const GpuImage& image, std::string_view otherwise) {
    const auto& state = gpu.state<ImageState>(image);
    if (state.desc.yuv) refuse(StatusCode::unsupported, otherwise);
    return state.planes[0];
}

} // namespace

GpuImage::operator ImageView() const {
    const auto* own = peek<ImageState>(*this);
    if (own == nullptr) return {};
    const GpuImageDesc& desc = own->desc;
    ImageView view{
        .texture = own->planes[0].id(), .transfer = desc.transfer, .yuv = desc.yuv, .owner = own->device.get()};
    for (std::size_t i = 1; i < own->planes.size(); ++i) view.chroma_textures[i - 1] = own->planes[i].id();
    // A packed plane of odd width ends in a pixel that is no part of the picture.
    if (desc.yuv && own->planes.size() == 1) view.part = Rect{0, 0, desc.size.x, desc.size.y};
    return view;
}

GpuImage gpu_image_create(const GpuImageDesc& desc) {
    return create<GpuImage>("gpu_image_create", [&](Gpu& gpu, GpuImage& image) {
        require_enum(desc.transfer, Transfer::pq, "Transfer");
        auto& state = gpu.attach<ImageState>(image);
        state.desc = desc;
        if (!desc.yuv) return state.planes.push_back(gpu.texture(desc.size, desc.format));

        require_yuv(*desc.yuv);
        require_range(desc.size.x, 1, gpu.limits().texture_side, "the width");
        require_range(desc.size.y, 1, gpu.limits().texture_side, "the height");
        for (int plane = 0; plane < plane_count(*desc.yuv); ++plane)
            state.planes.push_back(
                gpu.texture(plane_size(*desc.yuv, plane, desc.size), plane_format(*desc.yuv, plane)));
        state.passing = passing_buffer_for(gpu, state.planes);
    });
}

Status gpu_image_upload(const GpuImage& image, std::span<const std::byte> pixels, std::size_t row_bytes) {
    const ImagePlane plane{pixels, row_bytes};
    return call("gpu_image_upload", [&](Gpu& gpu) { upload_image(gpu, image, {&plane, 1}); });
}

Status gpu_image_upload_planes(const GpuImage& image, std::span<const ImagePlane> planes) {
    return call("gpu_image_upload_planes", [&](Gpu& gpu) { upload_image(gpu, image, planes); });
}

Status gpu_image_convert(const ImageView& picture, GpuImage& rgb) {
    return call("gpu_image_convert", [&](Gpu& gpu) {
        const SourcePicture source = inspect_source(gpu, picture);
        GpuImageDesc desc{.size = source.size()};
        if (rgb) {
            const Texture& texture = rgb_texture(gpu, rgb, "the image to fill is YUV");
            require(gpu_image_desc(rgb).transfer == Transfer::ordinary, "the image to fill has an HDR transfer");
            require(texture.id() != picture.texture, "the picture and the image to fill are the same texture");
            if (texture.format == PixelFormat::rgb8 || texture.format == PixelFormat::srgb8_alpha8)
                refuse(StatusCode::unsupported, "a shader cannot write rgb8 or srgb8_alpha8; fill an image of rgba8");
            desc.format = texture.format;
        }
        GpuImage resized = desc == gpu_image_desc(rgb) ? GpuImage() : pass_on(gpu_image_create(desc));
        convert_source(gpu, source, peek<ImageState>(resized ? resized : rgb)->planes[0]);
        gpu.device().conversions.expire();
        gpu.publish();
        if (resized) rgb = std::move(resized);
    });
}

Status gpu_image_readback(const GpuImage& image, std::span<std::byte> pixels) {
    return call("gpu_image_readback", [&](Gpu& gpu) {
        const Texture& texture = rgb_texture(gpu, image, "the image is YUV; read what gpu_image_convert makes of it");
        const std::size_t needed = packed_row_bytes(texture) * static_cast<std::size_t>(texture.size.y);
        require(pixels.size() == needed, "a picture of ", texture.size, " has ", needed,
                " bytes, but there is room for ", pixels.size());
        gpu.download(texture, 0, pixels.data());
    });
}

unsigned gpu_image_texture(const GpuImage& image) {
    return ImageView(image).texture;
}

GpuImageDesc gpu_image_desc(const GpuImage& image) {
    return image ? peek<ImageState>(image)->desc : GpuImageDesc{};
}

void gpu_image_destroy(GpuImage& image) {
    image = {};
}

} // namespace fn::gfx
