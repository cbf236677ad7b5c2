// A host's texture that a call fills.
#pragma once

#include "gfx/detail/gpu.h"

#include <initializer_list>

namespace fn::gfx::detail {

/// Refuses a view that a shader cannot write, or whose texture is one of those that the writing kernel reads.
inline Picture inspect_target(Gpu& gpu, const ImageView& view, std::initializer_list<unsigned> read = {}) {
    const Picture target = gpu.inspect(view);
    gpu.with_image(0, target, [] {});
    for (const unsigned texture : read)
        require(texture != view.texture, "texture ", texture, " is both read and written; the target must be another");
    return target;
}

/// The group of the kernels in which an invocation owns one pixel.
inline constexpr glm::ivec2 k_pixel_group{32, 4};

inline Defines pixel_group_defines() {
    return {{"GROUP_W", k_pixel_group.x}, {"GROUP_H", k_pixel_group.y}};
}

inline void dispatch_each_pixel(Gpu& gpu, glm::ivec2 size) {
    gpu.dispatch(ceil_div(size.x, k_pixel_group.x), ceil_div(size.y, k_pixel_group.y));
}

/// The pixels of `from` for each of `to`, along each axis.
inline glm::vec2 pixels_per_pixel(glm::ivec2 from, glm::ivec2 to) {
    return glm::vec2(from) / glm::vec2(to);
}

/// An opaque black pixel and a target for it. Drivers finish compiling on first use, and that must not fall in a frame.
struct WarmUpPictures {
    GpuImage blank = pass_on(gpu_image_create({.size = {1, 1}}));
    GpuImage target = pass_on(gpu_image_create({.size = {1, 1}}));

    WarmUpPictures() {
        const std::array<std::uint8_t, 4> black{0, 0, 0, 255};
        pass_on(gpu_image_upload(blank, std::as_bytes(std::span(black))));
    }
};

} // namespace fn::gfx::detail
