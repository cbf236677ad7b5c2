#include "media/detail/scene_art.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cmath>
#include <numbers>

namespace fn::media::detail {
namespace {

using glm::mix;
using glm::smoothstep;
using glm::vec2;
using glm::vec3;
using glm::vec4;

vec3 rgb(std::uint32_t hex) {
    return {hex >> 16, (hex >> 8) & 255, hex & 255};
}

/// From 0 to 1.
float hash(int x, int y) {
    std::uint32_t h = static_cast<std::uint32_t>(x) * 0x9E3779B1U + static_cast<std::uint32_t>(y) * 0x85EBCA77U;
    h = (h ^ (h >> 15)) * 0x2C1B3C6DU;
    h = (h ^ (h >> 13)) * 0x297A2D39U;
    return static_cast<float>(h >> 8) / (1 << 24);
}

/// Smooth value noise from 0 to 1, summed over `octaves` scales.
float noise(vec2 p, int octaves) {
    float sum = 0, weight = 0.5F, weights = 0;
    for (int octave = 0; octave < octaves; ++octave, weight /= 2, p = p * 2.03F + 17.0F) {
        const int x = static_cast<int>(std::floor(p.x)), y = static_cast<int>(std::floor(p.y));
        const float tx = smoothstep(0.0F, 1.0F, p.x - x), ty = smoothstep(0.0F, 1.0F, p.y - y);
        sum += weight * mix(mix(hash(x, y), hash(x + 1, y), tx), mix(hash(x, y + 1), hash(x + 1, y + 1), tx), ty);
        weights += weight;
    }
    return sum / weights;
}

// The landscape's coordinates are in picture heights, from the top left.

vec3 sky(vec2 p) {
    vec3 colour = mix(rgb(0x1B3A78), rgb(0x6F8FC9), smoothstep(-0.1F, 0.36F, p.y));
    colour = mix(colour, rgb(0xF7B592), smoothstep(0.22F, 0.66F, p.y));
    const float from_sun = glm::distance(p, vec2(1.27F, 0.57F));
    const float cloud = smoothstep(0.52F, 0.82F, noise({p.x * 2.4F + p.y, p.y * 13}, 5));
    colour = mix(colour, mix(rgb(0xFFD9B8), rgb(0xC9A6C6), smoothstep(0.2F, 1.0F, from_sun)), 0.7F * cloud);
    colour = mix(colour, rgb(0xFFE3A8), 0.9F * std::exp(-5 * from_sun));
    return mix(rgb(0xFFFBEA), colour, smoothstep(0.030F, 0.038F, from_sun));
}

struct Ridge {
    float level, relief, frequency, trees;
    std::uint32_t crest, mist;
};

constexpr std::array<Ridge, 5> k_ridges{{
    {0.65F, 0.24F, 2.6F, 0, 0xA98BB0, 0xEBB4A2},
    {0.73F, 0.22F, 2.1F, 0, 0x7A6C9F, 0xCB9FA6},
    {0.81F, 0.20F, 1.8F, 0.003F, 0x4B5285, 0x9785A6},
    {0.89F, 0.17F, 1.5F, 0.008F, 0x283B61, 0x5A6289},
    {0.97F, 0.15F, 1.2F, 0.022F, 0x10222F, 0x1D3348},
}};

float skyline(int layer, float x) {
    const Ridge& ridge = k_ridges[layer];
    const float along_trees = x / (ridge.trees * 0.6F + 0.002F);
    const float tree = (1 - std::abs(2 * glm::fract(along_trees) - 1)) * hash(static_cast<int>(along_trees), layer);
    return ridge.level + ridge.relief * (0.5F - noise({x * ridge.frequency, 7.3F * layer + 2}, 6)) - ridge.trees * tree;
}

vec3 slope(const Ridge& ridge, vec2 p, float depth) {
    const float rock = noise({p.x * 22 + p.y * 14, p.y * 30}, 3) - 0.5F;
    return mix(rgb(ridge.crest), rgb(ridge.mist), smoothstep(0.0F, 0.15F, depth + 0.05F * rock));
}

// A balloon's coordinates run from -1 to 1 across it, and from 0 at its crown to 1 under its basket.

constexpr float k_equator = 0.36F;
constexpr float k_mouth = 0.84F;
constexpr float k_basket = 0.91F;

/// A half sphere that tapers to the mouth.
float envelope_radius(float y) {
    if (y < k_equator) return std::sqrt(1 - std::pow(1 - y / k_equator, 2.0F));
    return 0.17F + 0.83F * std::cos(std::pow((y - k_equator) / (k_mouth - k_equator), 0.92F) * 1.5708F);
}

/// `gore` counts the panels from left to right, 0 to 10.
vec3 fabric(int design, float gore, float y) {
    const int panel = static_cast<int>(gore);
    const float zigzag = std::abs(glm::fract(gore / 2) - 0.5F);
    const auto pick = [](std::initializer_list<std::uint32_t> colours, float number) {
        return rgb(colours.begin()[static_cast<std::size_t>(number) % colours.size()]);
    };
    switch (design) {
    case 0: return pick({0xE5322D, 0xFF8A1E, 0xFFD52E, 0x35B558, 0x1F8FE0, 0x7B3FC4}, 11 * y + 1.6F * zigzag);
    case 1: return std::abs(y - 0.40F) < 0.05F ? rgb(0x1C2B5E) : pick({0xD9232E, 0xFFF6E8}, panel);
    case 2: return pick({0xFFCB1F, 0x20222E}, panel + std::floor(y * 9));
    case 3: return pick({0x09A89E, 0xF4FFF6, 0x09A89E, 0x0B5563}, 13 * y + 3 * zigzag);
    default: return pick({0xE0338F, 0xFF9A3C, 0xFFF1D6, 0x5A2A9B}, panel + std::floor(y * 10));
    }
}

vec4 balloon(int design, vec2 p) {
    if (p.y > k_basket) {
        const float weave = 0.8F + 0.2F * std::sin(p.y * 330) + 1.2F * p.x;
        return std::abs(p.x) < 0.13F ? vec4(rgb(0x7A4A26) * weave, 1) : vec4(0);
    }
    if (p.y > k_mouth) {
        const float rope = mix(0.16F, 0.11F, (p.y - k_mouth) / (k_basket - k_mouth));
        if (std::abs(std::abs(p.x) - rope) < 0.014F) return {rgb(0x2E2420), 1};
        return glm::length(vec2(p.x, (p.y - 0.86F) * 1.5F)) < 0.04F ? vec4(rgb(0xFFD070), 1) : vec4(0);
    }
    const float across = p.x / envelope_radius(p.y);
    if (!(std::abs(across) < 1)) return vec4(0);

    const float gore = 5 + 10 * std::asin(across) / std::numbers::pi_v<float>;
    const float bulge = std::sqrt(std::sin(glm::fract(gore) * std::numbers::pi_v<float>) + 0.001F);
    const vec3 normal = glm::normalize(vec3(across, 2 * (p.y - k_equator), std::sqrt(1 - across * across)));
    const float sunlight = std::max(glm::dot(normal, glm::normalize(vec3(0.7F, -0.25F, 0.65F))), 0.0F);
    const vec3 light = vec3(0.42F, 0.43F, 0.54F) + vec3(0.70F, 0.62F, 0.46F) * sunlight;
    return {glm::min(fabric(design, gore, p.y) * light * (0.76F + 0.24F * bulge), 255.0F), 1};
}

} // namespace

std::vector<std::uint8_t> paint_landscape(glm::ivec2 size, glm::ivec2 margin) {
    const int width = size.x + 2 * margin.x, height = size.y + 2 * margin.y;
    const auto unit = static_cast<float>(size.y);
    std::vector<std::uint8_t> rgba(std::size_t{4} * width * height, 255);
    std::array<float, k_ridges.size()> skylines{};
    for (int x = 0; x < width; ++x) {
        for (std::size_t layer = 0; layer < skylines.size(); ++layer)
            skylines[layer] = skyline(static_cast<int>(layer), static_cast<float>(x - margin.x) / unit);
        for (int y = 0; y < height; ++y) {
            // From the nearest ridge backwards, until the pixel is covered.
            const vec2 p = vec2(x - margin.x, y - margin.y) / unit;
            vec3 colour(0);
            float uncovered = 1;
            for (std::size_t layer = skylines.size(); layer-- > 0 && uncovered > 0;) {
                const float depth = p.y - skylines[layer];
                const float cover = glm::clamp(depth * unit, 0.0F, 1.0F);
                if (cover > 0) colour += uncovered * cover * slope(k_ridges[layer], p, depth);
                uncovered *= 1 - cover;
            }
            if (uncovered > 0) colour += uncovered * sky(p);
            const float dither = hash(x, y); // against banding
            for (int c = 0; c < 3; ++c)
                rgba[4 * (y * width + x) + c] = static_cast<std::uint8_t>(std::min(colour[c] + dither, 255.0F));
        }
    }
    return rgba;
}

Sprite paint_balloon(int design, int height) {
    constexpr int k_samples = 3; // a side of each texel
    const int width = static_cast<int>(std::lround(height * k_balloon_aspect));
    Sprite sprite{width + 2, height + 2, {}};
    sprite.texels.assign(std::size_t{1} * sprite.width * sprite.height, vec4(0));
    for (int y = 0; y < height * k_samples; ++y) {
        for (int x = 0; x < width * k_samples; ++x) {
            const vec2 p = (vec2(x, y) + 0.5F) / vec2(width * k_samples, height * k_samples);
            vec4& texel = sprite.texels[(y / k_samples + 1) * sprite.width + x / k_samples + 1];
            texel += balloon(design, {2 * p.x - 1, p.y}) / float{k_samples * k_samples};
        }
    }
    return sprite;
}

} // namespace fn::media::detail
