// What a YuvFormat means: the planes that it has, and the arithmetic that makes RGB of them. No GL call.
#pragma once

#include "gfx/gpu_image.h"

#include <glm/vec4.hpp>

namespace fn::gfx::detail {

/// Refuses a format with a field out of range.
void require_yuv(const YuvFormat& yuv);

int plane_count(const YuvFormat& yuv);
/// The samples in each texel of a plane.
int plane_channels(const YuvFormat& yuv, int plane);
PixelFormat plane_format(const YuvFormat& yuv, int plane);
/// The texels of a plane that hold a picture of `size`.
glm::ivec2 plane_size(const YuvFormat& yuv, int plane, glm::ivec2 size);
/// How many pixels share a chroma sample, along each axis.
glm::ivec2 chroma_step(const YuvFormat& yuv);

/// The uniforms of picture/yuv.glsl, which says what they hold.
struct YuvUniforms {
    glm::ivec4 weights, codes, chroma_gains;
    int luma_gain;
};

YuvUniforms yuv_uniforms(const YuvFormat& yuv);

} // namespace fn::gfx::detail
