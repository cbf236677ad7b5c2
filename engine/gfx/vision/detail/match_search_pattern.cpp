// What the search needs to know of its template, worked out once on the CPU.
#include "gfx/vision/detail/match_search.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace fn::gfx::detail {

namespace {

/// Colours that differ by less than this are one colour: it is what rounding to 8 bits leaves when an editor divides
/// by alpha.
constexpr double k_one_colour = 0.5 / 255;
/// Places this far either side share the pivot under the anchor.
constexpr int k_pivot_reach = 4;

/// The longer sides that the scales give.
glm::ivec2 scaled_sides(const MatcherDesc& desc, glm::ivec2 size) {
    const int longer = std::max(size.x, size.y);
    require_at_most(longer, k_max_match_search_side, "with scales or alpha, the template's longer side");
    const auto scaled = [&](double scale) { return std::max(static_cast<int>(std::lround(scale * longer)), 1); };
    return {scaled(desc.min_scale), scaled(desc.max_scale)};
}

/// The colour c for which opacity times c comes nearest to the premultiplied taps, weighted by opacity.
glm::dvec3 mean_colour(std::span<const glm::vec4> taps, bool premultiplied) {
    glm::dvec4 sums(0);
    for (const glm::dvec4 tap : taps)
        sums += tap.a * tap.a * glm::dvec4(glm::dvec3(tap) * (premultiplied ? 1 : tap.a), tap.a);
    return sums.a > 0 ? glm::dvec3(sums) / sums.a : glm::dvec3(0);
}

bool is_shape_alone(std::span<const glm::vec4> taps, double unit, int channels) {
    double squares = 0, weights = 0;
    for (const glm::dvec4 tap : taps) {
        squares += tap.a * glm::dot(glm::dvec3(tap), glm::dvec3(tap));
        weights += tap.a;
    }
    const bool has_shape = std::ranges::any_of(taps, [&](const glm::vec4& tap) { return tap.a != taps[0].a; });
    return has_shape && squares * unit * unit <= k_one_colour * k_one_colour * weights * channels;
}

/// The middle of the most opaque run of taps; among those, the tap nearest to the mean colour. Sums about its pixel are
/// small wherever the template matches.
glm::vec2 find_anchor(std::span<const glm::vec4> taps, glm::ivec2 size) {
    std::pair<float, float> best(-1, 0);
    glm::ivec2 anchor(0);
    for (int y = 0; y < size.y; ++y) {
        const std::span row = taps.subspan(static_cast<std::size_t>(y) * size.x, size.x);
        for (int x = 0; x < size.x; ++x) {
            std::pair<float, float> rank(0, -glm::length(glm::vec3(row[x])));
            for (int near = std::max(x - k_pivot_reach, 0); near <= std::min(x + k_pivot_reach, size.x - 1); ++near)
                rank.first += row[near].a * row[x].a;
            if (rank > best) std::tie(best, anchor) = std::pair(rank, glm::ivec2(x, y));
        }
    }
    return (glm::vec2(anchor) + 0.5f) / glm::vec2(size);
}

} // namespace

glm::ivec2 scaled_size(glm::ivec2 pattern, int side) {
    const int longer = std::max(pattern.x, pattern.y);
    return glm::max((2 * side * pattern + longer) / (2 * longer), 1);
}

SearchPattern::SearchPattern(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source) {
    const TemplateSource from = inspect_template(gpu, source);
    const glm::ivec2 size(from.rect.w, from.rect.h);
    const bool with_alpha = source.alpha != TemplateAlpha::ignored;
    const bool premultiplied = source.alpha == TemplateAlpha::premultiplied;
    sides = scaled_sides(desc, size);
    alpha = with_alpha || from.mask.has_value();
    taps = gpu.texture(size, PixelFormat::rgba32f, cell_levels(std::max(size.x, size.y)));
    unit = ValueCopier(gpu, desc, from.mask.has_value(), with_alpha)
               .copy(gpu, from.picture, from.mask, {from.rect.x, from.rect.y}, taps);

    std::vector<glm::vec4> values(static_cast<std::size_t>(size.x) * size.y);
    gpu.download(taps, 0, values.data());
    colour = mean_colour(values, premultiplied);
    for (glm::vec4& tap : values) {
        const glm::vec3 rgb(tap);
        tap = {premultiplied && tap.a > 0 ? rgb - tap.a * colour : tap.a * (rgb - colour), tap.a};
    }
    gpu.upload(taps, {std::as_bytes(std::span(values)), size.x * sizeof(glm::vec4)});

    shape_alone =
        with_alpha && desc.score == MatchScore::correlation && is_shape_alone(values, unit, match_channels(desc));
    anchor = find_anchor(values, size);
}

} // namespace fn::gfx::detail
