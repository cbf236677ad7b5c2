#include "media/gpu_frame.h"

#include "media/detail/planes.h"

namespace fn::media {
namespace {

void require_done(const gfx::Status& status) {
    if (!status) throw Error(status.message);
}

void fit(gfx::GpuImage& image, const gfx::GpuImageDesc& desc) {
    if (gfx::gpu_image_desc(image) == desc) return;
    image = gfx::gpu_image_create(desc);
    require_done(image.status);
}

/// Gives the view that shows the frame upright.
gfx::ImageView store(const Frame& frame, gfx::GpuImage& stored) {
    if (!frame.planes) {
        const auto format = frame.bits == 16 ? gfx::PixelFormat::rgba16 : gfx::PixelFormat::rgba8;
        fit(stored, {.size = {frame.width, frame.height}, .format = format, .transfer = frame.transfer});
        require_done(gfx::gpu_image_upload(stored, std::as_bytes(std::span(frame.rgba))));
        return stored;
    }
    fit(stored, frame.planes->desc);
    require_done(gfx::gpu_image_upload_planes(stored, frame.planes->planes));

    // A transposition is a right turn and a mirror, and an upside-down mirror is a half turn and a mirror.
    const auto [transpose, mirror_x, mirror_y] = frame.planes->orientation;
    gfx::ImageView view = stored;
    view.turn =
        transpose ? (mirror_y ? gfx::Turn::left : gfx::Turn::right) : (mirror_y ? gfx::Turn::half : gfx::Turn::none);
    view.mirrored = mirror_x != (transpose != mirror_y);
    return view;
}

} // namespace

void upload_rgb(const Frame& frame, gfx::GpuImage& rgb, gfx::GpuImage& stored) {
    if (!frame.planes && frame.transfer == gfx::Transfer::ordinary) {
        store(frame, rgb);
        return;
    }
    fit(rgb, {.size = {frame.width, frame.height}});
    require_done(gfx::gpu_image_convert(store(frame, stored), rgb));
}

void ToneMapper::apply(Frame& frame) {
    if (frame.transfer == gfx::Transfer::ordinary) return;
    upload_rgb(frame, m_rgb, m_stored);
    frame.planes = nullptr;
    frame.bits = 8;
    frame.transfer = gfx::Transfer::ordinary;
    frame.rgba.resize(std::size_t{4} * frame.width * frame.height);
    require_done(gfx::gpu_image_readback(m_rgb, std::as_writable_bytes(std::span(frame.rgba))));
}

} // namespace fn::media
