// Between textures and the references' pictures.
#pragma once

#include "reference/masks.h"
#include "support/test_picture.h"

#include <glm/glm.hpp>

#include <algorithm>
#include <cmath>

namespace test {

using reference::Texels;

/// As a shader reads it. Its alpha is that of a format with none.
inline Texels texels_of(const TestPicture& picture) {
    Texels texels{picture.size};
    const double top = std::max(picture.levels(), 1);
    for (int y = 0; y < picture.size.y; ++y) {
        for (int x = 0; x < picture.size.x; ++x) {
            const auto [r, g, b] = picture.rgb(x, y);
            texels.at(x, y) = {r / top, g / top, b / top, 1};
        }
    }
    return texels;
}

inline fn::gfx::GpuImage float_image(const Texels& texels) {
    return make_image(texels.size, fn::gfx::PixelFormat::rgba32f,
                      std::vector<glm::vec4>(texels.values.begin(), texels.values.end()));
}

/// A texture of floats for a call to fill. A pixel that it leaves out matches nothing.
struct FloatTarget {
    explicit FloatTarget(glm::ivec2 size, fn::gfx::Origin origin = fn::gfx::Origin::top_left)
        : image(float_image({size, std::vector(std::size_t{1} * size.x * size.y, glm::dvec4(-1e6))})), view(image) {
        view.origin = origin;
    }

    /// Upright.
    [[nodiscard]] Texels read() const {
        Texels texels{gpu_image_desc(image).size};
        std::vector<glm::vec4> stored(texels.values.size());
        REQUIRE_OK(gpu_image_readback(image, std::as_writable_bytes(std::span(stored))));
        const glm::ivec2 size = texels.size;
        for (int y = 0; y < size.y; ++y) {
            const int row = view.origin == fn::gfx::Origin::top_left ? y : size.y - 1 - y;
            std::copy_n(&stored[row * size.x], size.x, &texels.at(0, y));
        }
        return texels;
    }

    fn::gfx::GpuImage image;
    fn::gfx::ImageView view;
};

/// Over all channels. Infinite if a value is not finite.
inline double largest_gap(const Texels& a, const Texels& b) {
    REQUIRE(a.size == b.size);
    double largest = 0;
    for (std::size_t i = 0; i < a.values.size(); ++i) {
        for (int c = 0; c < 4; ++c) {
            const double gap = std::abs(a.values[i][c] - b.values[i][c]);
            largest = std::isnan(gap) ? HUGE_VAL : std::max(largest, gap);
        }
    }
    return largest;
}

/// Grey, from `level(x, y)`.
template <class Level>
Texels grey_texels(glm::ivec2 size, const Level& level) {
    Texels texels{size};
    for (int y = 0; y < size.y; ++y)
        for (int x = 0; x < size.x; ++x) texels.at(x, y) = {glm::dvec3(level(x, y)), 1};
    return texels;
}

inline fn::gfx::Origin any_origin(Random& random) {
    return random.integer(0, 1) == 0 ? fn::gfx::Origin::top_left : fn::gfx::Origin::bottom_left;
}

/// Noise in a seeded format and origin.
struct SeededTexture {
    SeededTexture(glm::ivec2 size, Random& random)
        : picture(TestPicture::noise(size, static_cast<fn::gfx::PixelFormat>(random.integer(0, 9)), random)),
          origin(any_origin(random)) {}

    [[nodiscard]] fn::gfx::ImageView upload() {
        image = picture.upload(origin);
        fn::gfx::ImageView view = image;
        view.origin = origin;
        return view;
    }

    TestPicture picture;
    fn::gfx::Origin origin;
    fn::gfx::GpuImage image;
};

} // namespace test
