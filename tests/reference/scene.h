// Generated pictures of textured boxes, which can lie between pixels, for the tracker's tests and benchmark.
#pragma once

#include "gfx/geometry.h"

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <cstdint>
#include <vector>

namespace reference {

/// A box filled with a smooth pattern that `seed` picks and that stretches with it.
struct Sprite {
    fn::gfx::Box box;
    std::uint32_t seed = 1;
    glm::vec3 tint{1}; ///< Multiplies the pattern.
};

struct Scene {
    glm::ivec2 size{192, 128};
    std::vector<Sprite> sprites; ///< Later ones are in front.
    glm::vec2 pan{0};            ///< Moves the background only.
    float background_contrast = 0.3f;
    float zoom = 1, roll = 0; ///< Of the background, about the picture's centre and before the pan.
    std::uint32_t background_seed = 0;

    /// RGBA bytes, top row first.
    [[nodiscard]] std::vector<std::uint8_t> draw() const;
};

} // namespace reference
