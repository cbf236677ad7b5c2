// What the tests of YUV, parts and turns share.
#pragma once

#include "reference/pictures.h"
#include "support/test_picture.h"

#include <cmath>

namespace test {

using fn::gfx::YuvFormat;

/// Every layout, and every subsampling, in bytes and in words.
inline std::vector<YuvFormat> yuv_layouts() {
    using enum fn::gfx::YuvLayout;
    using enum fn::gfx::Chroma;
    return {{y_uv, c420, 8},   {y_uv, c420, 10},  {y_uv, c422, 16}, {y_uv, c444, 8},   {y_vu, c420, 8},
            {y_u_v, c420, 8},  {y_u_v, c420, 10}, {y_u_v, c422, 8}, {y_u_v, c422, 12}, {y_u_v, c444, 8},
            {y_u_v, c444, 16}, {yuyv, c422, 8},   {yuyv, c420, 10}, {uyvy, c422, 8}};
}

inline YuvFormat with_seeded_colours(YuvFormat format, Random& random) {
    format.matrix = fn::gfx::YuvMatrix(random.integer(0, 2));
    format.full_range = random.integer(0, 1) == 1;
    format.siting = fn::gfx::ChromaSiting(random.integer(0, 2));
    return format;
}

/// Any values, also those outside the range of video.
inline reference::YuvSamples yuv_noise(glm::ivec2 size, const YuvFormat& format, Random& random) {
    reference::YuvSamples samples(size, format);
    for (auto& plane : samples.planes)
        for (int& value : plane.values) value = random.integer(0, (1 << format.bits) - 1);
    return samples;
}

/// With `padding` bytes after each row.
inline void upload_yuv(const fn::gfx::GpuImage& image, const reference::YuvSamples& samples, int padding = 0) {
    std::vector<reference::Grid<std::byte>> padded;
    for (const auto& plane : samples.laid_out()) {
        auto& copy = padded.emplace_back(reference::Grid<std::byte>{plane.size + glm::ivec2(padding, 0)});
        for (int y = 0; y < plane.size.y; ++y) std::copy_n(&plane.at(0, y), plane.size.x, &copy.at(0, y));
    }
    std::vector<fn::gfx::ImagePlane> planes;
    planes.reserve(padded.size());
    for (const auto& plane : padded) planes.push_back({plane.values, padding > 0 ? std::size_t(plane.size.x) : 0});
    REQUIRE_OK(gpu_image_upload_planes(image, planes));
}

inline fn::gfx::GpuImage make_yuv(const reference::YuvSamples& samples, int padding = 0) {
    fn::gfx::GpuImage image = fn::gfx::gpu_image_create({.size = samples.size(), .yuv = samples.format});
    upload_yuv(image, samples, padding);
    return image;
}

/// The levels that the library must read in this view of `samples`.
inline TestPicture defined_rgb(const reference::YuvSamples& samples, const fn::gfx::ImageView& view = {}) {
    const fn::gfx::Rect part = view.part.value_or(fn::gfx::Rect{0, 0, samples.size().x, samples.size().y});
    const auto rgb = reference::upright(samples.rgb(part, true), view);
    TestPicture picture(rgb.size, samples.white() == 255 ? fn::gfx::PixelFormat::rgba8 : fn::gfx::PixelFormat::rgba16);
    for (std::size_t i = 0; i < rgb.values.size(); ++i)
        for (int c = 0; c < 3; ++c) picture.pixels[i][c] = std::floor(rgb.values[i][c] + 0.5);
    return picture;
}

inline std::string describe(const YuvFormat& format) {
    std::string text = "layout, chroma, bits, matrix, full range, siting:";
    for (const int value : {int(format.layout), int(format.chroma), format.bits, int(format.matrix),
                            int(format.full_range), int(format.siting)}) {
        text += " " + std::to_string(value);
    }
    return text;
}

} // namespace test
