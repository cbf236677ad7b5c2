#include "c/detail/views.h"

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_image_create(const fngfx_image_format* format, fngfx_image* image) {
    return create<Holder<GpuImage>>(__func__, image, [&] {
        using enum PixelFormat;
        const fngfx_image_format in = read_struct(format, "format");
        return gpu_image_create(
            {.size = {in.width, in.height},
             .format = choose(in.pixels, "pixels",
                              {rgba8, rgb8, rg8, r8, srgb8_alpha8, rgba16, rg16, r16, rgba16f, r16f, rgba32f, r32f}),
             .yuv = from_c(in.yuv),
             .transfer = transfer_from_c(in.transfer)});
    });
}

fngfx_status fngfx_image_upload(fngfx_image image, const fngfx_plane* planes, uint32_t count) {
    return with<Holder<GpuImage>>(__func__, image, [&](auto& self) {
        std::vector<ImagePlane> all;
        for (const fngfx_plane& plane : given_array(planes, count, "planes"))
            all.push_back(
                {given_array(static_cast<const std::byte*>(plane.pixels), plane.bytes, "pixels"), plane.row_bytes});
        pass_on(gpu_image_upload_planes(self.value, all));
    });
}

fngfx_status fngfx_image_convert(fngfx_image image, const fngfx_picture* picture) {
    return with<Holder<GpuImage>>(__func__, image,
                                  [&](auto& self) { pass_on(gpu_image_convert(read_picture(picture), self.value)); });
}

fngfx_status fngfx_image_read(fngfx_image image, void* pixels, size_t bytes) {
    return with<Holder<GpuImage>>(__func__, image, [&](auto& self) {
        pass_on(gpu_image_readback(self.value, given_array(static_cast<std::byte*>(pixels), bytes, "pixels")));
    });
}

fngfx_status fngfx_image_texture(fngfx_image image, uint32_t* texture) {
    return with<Holder<GpuImage>>(__func__, image,
                                  [&](auto& self) { given(texture, "texture") = gpu_image_texture(self.value); });
}
