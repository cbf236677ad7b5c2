#include "gfx/nn/detail/kernels/conv_tiles.h"

#include <algorithm>
#include <array>

namespace fn::gfx::detail {

namespace {

// Products of a mat4 and a vec4. Longer code is slow to compile and to fetch.
constexpr int k_max_unrolled_round = 64;
constexpr int k_max_unrolled_pass = 32;
// Halves run so fast that fetching the code counts for more, above all once a large network has pushed it out of cache.
constexpr int k_max_unrolled_halves = 16;

} // namespace

int ConvTile::unroll() const {
    if (!half && sums() * chunk <= k_max_unrolled_round) return chunk;
    int steps = std::clamp((half ? k_max_unrolled_halves : k_max_unrolled_pass) / sums(), 1, chunk);
    while (chunk % steps != 0) --steps;
    return steps;
}

// A step adds four products to each half, and rounds after each. A small tile mostly waits, so it can carry often.
int ConvTile::carry_steps() const {
    return sums() < 4 ? 2 : 4;
}

int ConvTile::exchange() const {
    return std::min({sums(), 8, 2048 / threads()});
}

int ConvTile::board() const {
    if (kernel == ConvKernel::winograd)
        return std::max(16 * chunk * (pixels() + (lanes * slice_lanes < 16 ? lanes : 0)), exchange() * threads());
    return std::max(stage ? depth() * (pixels() + 4 * block()) : 0, split > 1 ? sums() * threads() : 0);
}

std::string describe(const ConvTile& tile) {
    constexpr std::array k_names{"direct", "winograd", "depthwise", "depthwise+1x1", "1x1+depthwise"};
    std::string label = text(k_names.at(static_cast<std::size_t>(tile.kernel)), " pixels ", tile.lanes, "x", tile.rows);
    if (tile.kernel == ConvKernel::depthwise) return tile.stage ? text(label, " patch ", tile.patch) : label;
    label += text(" slices ", tile.slice_lanes, "x", tile.slices, " steps ", tile.split, "x", tile.chunk);
    if (tile.kernel == ConvKernel::pointwise_depthwise) label += text(" patch ", tile.patch);
    return text(label, tile.stage ? " staged" : "", tile.half ? " fp16" : "");
}

int halo_pixels(const Window& window, glm::ivec2 patch) {
    const glm::ivec2 halo = (patch - 1) * window.stride + window.extent();
    return halo.x * halo.y;
}

TileSteps tile_steps(const ConvGeometry& conv, const ConvTile& tile) {
    TileSteps steps;
    steps.blocks = ceil_div(slices_of(conv.output.c), tile.block());
    if (tile.kernel == ConvKernel::depthwise) return steps;
    const bool winograd = tile.kernel == ConvKernel::winograd;
    const glm::ivec2 taps = conv.spread() ? conv.phase_taps() : conv.kernel;
    steps.span = ceil_div(conv.span(tile.block()), tile.step_slices());
    steps.count = winograd ? steps.span : steps.span * taps.x * taps.y;
    steps.rounds = ceil_div(steps.count, tile.depth());
    steps.packed = winograd ? steps.rounds * tile.chunk : steps.span * conv.taps();
    return steps;
}

int norm_loads(const ConvGeometry& conv, const ConvTile& tile) {
    return ceil_div(slices_of(conv.input.c), std::max(tile.threads() / tile.pixels(), 1));
}

std::int64_t tile_groups(const ConvProblem& problem, const ConvTile& tile) {
    const ConvGeometry& window = problem.sliding();
    const std::int64_t blocks = ceil_div(slices_of(problem.last.output.c), tile.block());
    const glm::ivec2 grid = window.grid();
    const int batch = window.input.n;
    const std::int64_t patches = std::int64_t{batch} * ceil_div(grid.x, tile.patch.x) * ceil_div(grid.y, tile.patch.y);
    switch (tile.kernel) {
    case ConvKernel::depthwise:
        return tile.stage ? blocks * patches : ceil_div(blocks * column_count(batch, grid, tile.rows), tile.lanes);
    case ConvKernel::winograd: return blocks * ceil_div(column_count(batch, (grid + 1) / 2, 1), tile.pixels());
    case ConvKernel::pointwise_depthwise: return blocks * patches;
    default: return blocks * ceil_div(column_count(batch, grid, 1), tile.pixels()) * window.up.x * window.up.y;
    }
}

std::size_t tile_shared_bytes(const ConvProblem& problem, const ConvTile& tile) {
    if (tile.kernel == ConvKernel::depthwise)
        return tile.stage ? std::size_t{16} *
                                (round_up(halo_pixels(problem.last, tile.patch), tile.lanes) + problem.last.taps())
                          : 0;
    const bool between = tile.kernel == ConvKernel::pointwise_depthwise;
    const int statistics = problem.epsilon ? std::max(tile.threads(), tile.pixels()) + tile.pixels() : 0;
    return std::size_t{16} * (tile.board() + (between ? tile.block() * (tile.pixels() + problem.last.taps() + 1) : 0)) +
           sizeof(glm::vec2) * statistics;
}

} // namespace fn::gfx::detail
