#include "gfx/detail/yuv.h"

#include "gfx/detail/error.h"

#include <cmath>

namespace fn::gfx::detail {

namespace {

/// The bits after the point in a gain: as many as let an 8-bit picture's sums fit in 32 bits.
constexpr int k_gain_bits = 18;

/// The shares of red and of blue in luma, in the order of YuvMatrix.
constexpr std::array<std::array<double, 2>, 3> k_luma_shares{{{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}}};

bool is_packed(const YuvFormat& yuv) {
    return yuv.layout == YuvLayout::yuyv || yuv.layout == YuvLayout::uyvy;
}

/// In quarters, how far an odd pixel and the even one after it lie from one chroma sample towards the next.
glm::ivec2 chroma_weights(int step, bool centred) {
    if (step == 1) return {0, 4};
    return centred ? glm::ivec2(1, 3) : glm::ivec2(2, 4);
}

} // namespace

void require_yuv(const YuvFormat& yuv) {
    require_enum(yuv.layout, YuvLayout::uyvy, "YuvLayout");
    require_enum(yuv.chroma, Chroma::c444, "Chroma");
    require_enum(yuv.matrix, YuvMatrix::bt2020, "YuvMatrix");
    require_enum(yuv.siting, ChromaSiting::top_left, "ChromaSiting");
    require_range(yuv.bits, 8, 16, "the number of bits in a YUV sample");
}

int plane_count(const YuvFormat& yuv) {
    return is_packed(yuv) ? 1 : yuv.layout == YuvLayout::y_u_v ? 3 : 2;
}

int plane_channels(const YuvFormat& yuv, int plane) {
    return is_packed(yuv) ? 4 : plane == 0 || yuv.layout == YuvLayout::y_u_v ? 1 : 2;
}

PixelFormat plane_format(const YuvFormat& yuv, int plane) {
    using enum PixelFormat;
    const int channels = plane_channels(yuv, plane);
    if (yuv.bits == 8) return channels == 1 ? r8 : channels == 2 ? rg8 : rgba8;
    return channels == 1 ? r16 : channels == 2 ? rg16 : rgba16;
}

glm::ivec2 plane_size(const YuvFormat& yuv, int plane, glm::ivec2 size) {
    const glm::ivec2 step = plane > 0 || is_packed(yuv) ? chroma_step(yuv) : glm::ivec2(1);
    return (size + step - 1) / step;
}

glm::ivec2 chroma_step(const YuvFormat& yuv) {
    if (is_packed(yuv)) return {2, 1};
    return {yuv.chroma == Chroma::c444 ? 1 : 2, yuv.chroma == Chroma::c420 ? 2 : 1};
}

YuvUniforms yuv_uniforms(const YuvFormat& yuv) {
    const int top = (1 << yuv.bits) - 1, spare = yuv.bits - 8;
    const double white = yuv.bits == 8 ? 255 : 65535;
    const double luma = white / (yuv.full_range ? top : 219 << spare);
    const double chroma = white / (yuv.full_range ? top : 224 << spare);
    const auto [red, blue] = k_luma_shares[static_cast<std::size_t>(yuv.matrix)];
    const double red_by_v = 2 * (1 - red) * chroma, blue_by_u = 2 * (1 - blue) * chroma, green = 1 - red - blue;
    const auto fixed = [](double gain) { return static_cast<int>(std::lround(std::ldexp(gain, k_gain_bits))); };

    const glm::ivec2 step = chroma_step(yuv);
    const bool in_high_bits = yuv.bits > 8 && yuv.layout != YuvLayout::y_u_v;
    return {.weights = {chroma_weights(step.x, yuv.siting == ChromaSiting::centre),
                        chroma_weights(step.y, yuv.siting != ChromaSiting::top_left)},
            .codes = {in_high_bits ? 16 - yuv.bits : 0, top, yuv.full_range ? 0 : 16 << spare, 128 << spare},
            .chroma_gains = {fixed(red_by_v), fixed(-blue_by_u * blue / green), fixed(-red_by_v * red / green),
                             fixed(blue_by_u)},
            .luma_gain = fixed(luma)};
}

} // namespace fn::gfx::detail
