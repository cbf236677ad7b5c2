// The matcher's copy of its template.
#include "gfx/detail/inputs.h"
#include "gfx/vision/detail/match.h"

#include <algorithm>
#include <vector>

namespace fn::gfx::detail {

namespace {

constexpr int k_measure_threads = 256;
constexpr std::size_t k_statistics_bytes = 48; ///< Of a TapStatistics.

/// Lies outside the table, where loads give zero.
constexpr std::uint32_t k_no_corner = UINT32_MAX;

using Corners = std::vector<std::uint32_t>;

/// As match/normalise.comp takes it. `weight` is -2, -1, 1 or 2.
std::uint32_t pack_corner(int x, int y, int weight) {
    return static_cast<std::uint32_t>(weight < 0 ? weight + 2 : weight + 1) << 30 | y << 15 | x;
}

Corners rectangle_corners(glm::ivec2 size) {
    return {pack_corner(0, 0, 1), pack_corner(size.x, 0, -1), pack_corner(0, size.y, -1),
            pack_corner(size.x, size.y, 1)};
}

/// The mask's difference along both axes, where that is not zero, in whole quads. Waits for the GPU.
Corners mask_corners(Gpu& gpu, const Texture& taps) {
    const glm::ivec2 size = taps.size;
    std::vector<glm::vec4> pixels(static_cast<std::size_t>(size.x) * size.y);
    gpu.download(taps, 0, pixels.data());
    const auto counts = [&](int x, int y) -> int {
        return x >= 0 && y >= 0 && x < size.x && y < size.y && pixels[y * size.x + x].w != 0;
    };
    Corners corners;
    for (int y = 0; y <= size.y; ++y) {
        for (int x = 0; x <= size.x; ++x) {
            const int weight = counts(x, y) - counts(x - 1, y) - counts(x, y - 1) + counts(x - 1, y - 1);
            if (weight != 0) corners.push_back(pack_corner(x, y, weight));
        }
    }
    require_at_most(corners.size(), k_max_match_mask_corners, "the number of corners in the mask's outline");
    corners.resize(round_up(std::max<std::size_t>(corners.size(), 1), 4), k_no_corner);
    return corners;
}

Rect checked_rect(const std::optional<Rect>& wanted, glm::ivec2 size) {
    const Rect rect = wanted.value_or(Rect{0, 0, size.x, size.y});
    require(rect.w > 0 && rect.h > 0, "the template is ", glm::ivec2(rect.w, rect.h), "; the smallest is 1x1");
    require(rect.x >= 0 && rect.y >= 0 && rect.w <= size.x - rect.x && rect.h <= size.y - rect.y, "the template's ",
            glm::ivec2(rect.w, rect.h), " rectangle at ", rect.x, ", ", rect.y, " is not inside its ", size,
            " picture");
    return rect;
}

void fill(Gpu& gpu, Pattern& pattern, const Picture& picture, const std::optional<Picture>& mask, const Rect& rect) {
    pattern.unit = pattern.copier.copy(gpu, picture, mask, {rect.x, rect.y}, pattern.taps);
    gpu.use(pattern.measure);
    pattern.bind(gpu);
    gpu.bind(1, pattern.statistics);
    gpu.bind(2, pattern.finished_groups);
    gpu.dispatch(std::min(k_measure_threads, ceil_div(rect.w * rect.h, 4 * k_measure_threads)));
    gpu.barrier();
}

} // namespace

TemplateSource inspect_template(Gpu& gpu, const MatchTemplate& source) {
    require_enum(source.alpha, TemplateAlpha::premultiplied, "TemplateAlpha");
    const Picture picture = gpu.inspect(source.image);
    return {picture, inspect_mask(gpu, source.mask, picture.size), checked_rect(source.rect, picture.size)};
}

void Pattern::set(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source) {
    const auto [picture, mask, rect] = inspect_template(gpu, source);
    const glm::ivec2 new_size(rect.w, rect.h);
    const bool needs_corners = !takes_direct_sum(new_size);
    if (new_size == size() && mask.has_value() == masked && !(needs_corners && masked)) {
        fill(gpu, *this, picture, mask, rect);
        return;
    }

    Pattern next{.copier = ValueCopier(gpu, desc, mask.has_value()),
                 .measure = gpu.kernel("vision/match/template.comp", {{"THREADS", k_measure_threads}}),
                 .taps = gpu.texture(new_size, PixelFormat::rgba32f),
                 .statistics = gpu.buffer(k_measure_threads * k_statistics_bytes),
                 .finished_groups = gpu.buffer(sizeof(std::uint32_t)),
                 .masked = mask.has_value()};
    fill(gpu, next, picture, mask, rect);
    if (needs_corners) {
        const Corners list = mask ? mask_corners(gpu, next.taps) : rectangle_corners(new_size);
        next.corners = gpu.buffer(list.size() * sizeof(list[0]), list.data());
    }
    *this = std::move(next);
}

void Pattern::bind(Gpu& gpu) const {
    gpu.bind_texture(1, taps.id(), Filter::nearest);
    gpu.bind(0, statistics);
}

} // namespace fn::gfx::detail
