// The built-in scene's pictures, painted from formulas once when it opens.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <cstdint>
#include <vector>

namespace fn::media::detail {

constexpr int k_balloon_designs = 5;

/// Width over height of a balloon with its basket.
constexpr float k_balloon_aspect = 0.72F;

/// Colours from 0 to 255, multiplied by an alpha from 0 to 1. The balloon touches a clear border one texel wide.
struct Sprite {
    int width = 0;
    int height = 0;
    std::vector<glm::vec4> texels;
};

/// Mountains at sunrise, as 8-bit RGBA: a picture of `size`, and `margin` more on every side.
std::vector<std::uint8_t> paint_landscape(glm::ivec2 size, glm::ivec2 margin);

/// Design number `design`, `height` texels high without the border.
Sprite paint_balloon(int design, int height);

} // namespace fn::media::detail
