#include "reference/scene.h"

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <cmath>

namespace reference {

namespace {

constexpr float k_sprite_cells = 7, k_background_cell = 9;

glm::vec3 lattice(int x, int y, std::uint32_t seed) {
    std::uint32_t bits = static_cast<std::uint32_t>(x) * 0x9e3779b1u + static_cast<std::uint32_t>(y) * 0x85ebca77u;
    for (const std::uint32_t salt : {seed, 1u, 2u}) bits = (bits ^ (bits >> 15) ^ salt) * 0x2c1b3c6du;
    return glm::vec3(bits >> 24, (bits >> 16) & 255, (bits >> 8) & 255) / 255.0f;
}

glm::vec3 noise(glm::vec2 place, std::uint32_t seed) {
    const glm::vec2 corner = glm::floor(place), t = glm::smoothstep(0.0f, 1.0f, place - corner);
    const glm::ivec2 p(corner);
    return glm::mix(glm::mix(lattice(p.x, p.y, seed), lattice(p.x + 1, p.y, seed), t.x),
                    glm::mix(lattice(p.x, p.y + 1, seed), lattice(p.x + 1, p.y + 1, seed), t.x), t.y);
}

void paint(std::vector<glm::vec3>& colours, glm::ivec2 size, const Sprite& sprite) {
    const glm::vec2 low(sprite.box.x, sprite.box.y), extent(sprite.box.w, sprite.box.h), high = low + extent;
    const glm::ivec2 first = glm::max(glm::floor(low), 0.0f), end = glm::min(glm::ceil(high), glm::vec2(size));
    for (int y = first.y; y < end.y; ++y) {
        for (int x = first.x; x < end.x; ++x) {
            const glm::vec2 pixel(x, y), covered = glm::min(pixel + 1.0f, high) - glm::max(pixel, low);
            glm::vec3& colour = colours[y * size.x + x];
            colour = glm::mix(colour, sprite.tint * noise((pixel + 0.5f - low) / extent * k_sprite_cells, sprite.seed),
                              covered.x * covered.y);
        }
    }
}

} // namespace

std::vector<std::uint8_t> Scene::draw() const {
    const glm::vec2 centre = 0.5f * glm::vec2(size - 1), turn(std::cos(roll) / zoom - 1, std::sin(roll) / zoom);
    std::vector<glm::vec3> colours;
    for (int y = 0; y < size.y; ++y) {
        for (int x = 0; x < size.x; ++x) {
            const glm::vec2 p = glm::vec2(x, y) - pan, q = p - centre;
            const glm::vec2 source = p + glm::vec2(turn.x * q.x + turn.y * q.y, turn.x * q.y - turn.y * q.x);
            colours.push_back(0.5f + background_contrast * (noise(source / k_background_cell, background_seed) - 0.5f));
        }
    }
    for (const Sprite& sprite : sprites) paint(colours, size, sprite);
    std::vector<std::uint8_t> bytes(4 * colours.size(), 255);
    for (std::size_t i = 0; i < colours.size(); ++i) {
        for (int channel = 0; channel < 3; ++channel)
            bytes[4 * i + channel] = static_cast<std::uint8_t>(std::lround(255 * colours[i][channel]));
    }
    return bytes;
}

} // namespace reference
