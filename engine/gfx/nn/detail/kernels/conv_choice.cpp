#include "gfx/nn/detail/kernels/conv_choice.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace fn::gfx::detail {

namespace {

// A larger group would leave NVIDIA's invocations under 128 registers, and with more than 12 sums they need twice that.
constexpr int k_max_threads = 512, k_most_sums_in_max_threads = 12;
constexpr int k_most_half_sums = 8; // A running sum of halves takes as many registers again as its floats.
// Invocations that keep one processor busy. Splitting a sum only serves to reach that.
constexpr int k_threads_to_fill = 993;
constexpr int k_max_jobs = 8;       // vec4 that an invocation stages in a round
constexpr int k_max_own_loads = 28; // the same, where it stages nothing
// Of the 32 that fit where there are few registers, the rest go to addresses and operands; found by counting spills.
constexpr int k_max_live_vec4 = 21;
constexpr int k_max_fused_taps = 49; // 7x7. The code for each tap is written out.
// In microseconds: no two dispatches with a barrier between them take less.
constexpr double k_least_time_of_two = 8.5;

bool can_fuse(const ConvProblem& pair) {
    const ConvGeometry& window = pair.sliding();
    // A longer reach or stride makes a patch's halo several times its size.
    return pair.first && !pair.first->position_bias && !pair.last.position_bias && pair.mixing().pointwise() &&
           window.depthwise() && window.taps() <= k_max_fused_taps &&
           std::max(window.extent().x, window.extent().y) <= 16 && std::max(window.stride.x, window.stride.y) <= 4;
}

bool weights_fit(const Limits& limits, const ConvProblem& problem, const ConvTile& tile) {
    const TileSteps steps = tile_steps(problem.mixing(), tile);
    const double weights = 4.0 * steps.blocks * tile.block() * steps.packed;
    const double count =
        weights * (tile.kernel == ConvKernel::winograd ? 16 : 1) + vec4_count(problem.last.bias_shape());
    return 16 * count <= static_cast<double>(limits.storage_block_bytes);
}

// A taller column shares its loads between the taps along y, once there are invocations enough to fill a GPU.
ConvTile depthwise_tile(const Limits& limits, const ConvGeometry& conv) {
    constexpr int k_outputs_for_two_rows = 455, k_outputs_for_four_rows = 1212; // Of each processor; found by timing.
    const bool shares_rows = conv.dilation.y == 1 && std::max(conv.kernel.x, conv.kernel.y) <= 7 && conv.stride.y <= 2;
    const int outputs = shares_rows ? vec4_count(conv.output) / limits.processors : 0;
    const int rows = outputs >= k_outputs_for_four_rows && conv.taps() <= 9 ? 4
                     : outputs >= k_outputs_for_two_rows                    ? 2
                                                                            : 1;
    return {.kernel = ConvKernel::depthwise, .lanes = 128, .rows = rows};
}

// A large window loads each input so many times that one load into shared memory is quicker. Empty for a small window,
// or where the halo is too large.
std::optional<ConvTile> staged_depthwise_tile(const Limits& limits, const ConvProblem& problem) {
    constexpr int k_least_taps = 25, k_most_taps = 169, k_longest_reach = 32; // 5x5 and 13x13.
    constexpr int k_side = 16, k_outputs_for_four_rows = 500;                 // Of each processor; found by timing.
    const ConvGeometry& conv = problem.last;
    if (conv.taps() < k_least_taps || conv.taps() > k_most_taps || std::max(conv.stride.x, conv.stride.y) > 2 ||
        std::max(conv.extent().x, conv.extent().y) > k_longest_reach)
        return {};
    const int outputs = vec4_count(conv.output) / limits.processors;
    ConvTile tile{.kernel = ConvKernel::depthwise, .rows = outputs >= k_outputs_for_four_rows ? 4 : 2, .stage = true};
    for (const int axis : {0, 1}) tile.patch[axis] = even_share(conv.grid()[axis], k_side);
    tile.patch.y = round_up(tile.patch.y, tile.rows);
    const int loaders = ceil_div(halo_pixels(conv, tile.patch), k_max_jobs);
    tile.lanes = round_up(std::max({tile.patch.x * tile.patch.y / tile.rows, conv.taps(), loaders}), 32);
    return tile_shared_bytes(problem, tile) <= limits.shared_bytes ? std::optional(tile) : std::nullopt;
}

// Intel gives an invocation 128 registers, and half as many in a group of more than about 400.
bool fits_few_registers(const Limits& limits, const ConvTile& tile) {
    if (tile.kernel == ConvKernel::depthwise) return true;
    int loads = tile.chunk * (tile.rows + 4 * tile.slices); // vec4 that are on their way during a round
    if (tile.kernel == ConvKernel::winograd) {
        loads = 8;
    } else if (tile.stage) {
        loads = ceil_div(tile.depth() * tile.pixels(), tile.threads()) +
                ceil_div(tile.depth() * 4 * tile.block(), tile.threads());
    }
    // Sums of halves, or halves that are being unpacked.
    const int running = !tile.half ? 0 : limits.half_arithmetic ? tile.sums() : tile.rows;
    return tile.threads() <= 384 && tile.sums() + running + 4 * tile.slices + loads <= k_max_live_vec4;
}

// Lists the tiles of one problem. Each level leaves out sizes that would mostly idle, or spill registers.
class Candidates {
public:
    Candidates(const Limits& limits, const ConvProblem& problem)
        : m_limits(limits), m_problem(problem), m_conv(problem.mixing()), m_window(problem.sliding()) {}

    std::vector<ConvTile> list() {
        if (m_problem.first) {
            if (can_fuse(m_problem))
                m_problem.depthwise_first() ? add_products(ConvKernel::depthwise_pointwise) : add_pointwise_depthwise();
        } else if (m_conv.depthwise()) {
            add(staged_depthwise_tile(m_limits, m_problem).value_or(depthwise_tile(m_limits, m_conv)));
        } else {
            add_products(ConvKernel::direct);
            add_winograd();
        }
        return std::move(m_tiles);
    }

private:
    void add(const ConvTile& tile) {
        if (tile.half && m_limits.half_arithmetic && tile.sums() > k_most_half_sums) return;
        if (m_limits.few_registers && !fits_few_registers(m_limits, tile)) return;
        if (tile_shared_bytes(m_problem, tile) <= m_limits.shared_bytes) m_tiles.push_back(tile);
    }

    template <class Visit>
    void for_each_block(ConvTile tile, const Visit& visit) const {
        const int slices = slices_of(m_conv.group_outputs());
        tile.half = m_problem.half;
        for (tile.slices = 1; tile.slices <= std::min(2, tile.rows); ++tile.slices) {
            for (const int lanes : {1, 2, 4, 6, 8, 12, 16, 32}) {
                tile.slice_lanes = lanes;
                // Blocks of a multiple of three are only for where they fit exactly; others may idle by a third.
                const bool wasteful =
                    lanes % 3 == 0 ? slices % tile.block() != 0 : 2 * round_up(slices, tile.block()) > 3 * slices;
                if (!wasteful && weights_fit(m_limits, m_problem, tile)) visit(tile);
            }
        }
    }

    void add_splits(ConvTile tile) {
        const int steps = tile_steps(m_conv, tile).count;
        const std::int64_t groups = tile_groups(m_problem, tile) * m_problem.items;
        // A depthwise convolution that comes last has one invocation fetch each of its constants.
        const int least = tile.kernel == ConvKernel::pointwise_depthwise ? tile.block() * (m_window.taps() + 1) : 0;
        for (const int split : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64}) {
            tile.split = split;
            if (split > steps || tile.threads() > (tile.sums() <= k_most_sums_in_max_threads ? k_max_threads : 256))
                break;
            if (split > 1 && groups * tile.threads() > k_threads_to_fill * m_limits.processors) break;
            // A group is at least a warp; or two where a processor takes several groups, as it can hold only so many.
            if (tile.threads() < std::max(least, groups > m_limits.processors && tile.lanes < 32 ? 64 : 32) ||
                (split % 3 == 0 && steps % split != 0))
                continue;
            add_rounds(tile, ceil_div(steps, split), groups);
        }
    }

    // The longest rounds that fit. Shorter ones leave room for more groups on a processor.
    void add_rounds(ConvTile tile, int own_steps, std::int64_t groups) {
        // Staging gains little where each weight is used once, as in a dense layer, or each input.
        if (tile.kernel == ConvKernel::direct && (tile.pixels() <= 4 || m_conv.group_outputs() <= 4)) {
            tile.chunk = even_share(own_steps, k_max_own_loads / (tile.rows + 4 * tile.slices));
            add(tile);
        }
        const int free =
            static_cast<int>(m_limits.shared_bytes / 16) - (m_problem.epsilon ? tile.threads() + tile.pixels() : 0) -
            (tile.kernel == ConvKernel::pointwise_depthwise ? tile.block() * (tile.pixels() + k_max_fused_taps + 1)
                                                            : 0);
        int most = std::min(k_max_jobs * tile.threads(), free) / (tile.split * (tile.pixels() + 4 * tile.block()));
        // Each staged input is then a whole depthwise sum, or two, with all its loads in flight.
        if (tile.kernel == ConvKernel::depthwise_pointwise)
            most = std::min(most, (m_window.taps() <= 9 && !tile.half ? 2 : 1) * tile.threads() /
                                      (tile.split * tile.pixels()));
        tile.stage = true;
        const std::int64_t turns = ceil_div(groups, m_limits.processors);
        for (auto tries = std::clamp<std::int64_t>(turns, 1, 3); tries > 0 && most >= 1;
             --tries, most = tile.chunk / 2) {
            tile.chunk = even_share(own_steps, most);
            add(tile);
        }
    }

    void add_products(ConvKernel kernel) {
        const std::int64_t pixels = column_count(m_window.input.n, m_window.grid(), 1);
        for (const int rows : {1, 2, 3, 4, 6, 8}) {
            for (const int lanes : {1, 2, 4, 8, 16, 32, 64, 128}) {
                // More than a warp along the pixels is only for layers with too few channels to fill a group.
                if (lanes > 32 && lanes * slices_of(m_conv.group_outputs()) > 256) break;
                // One row of 32 is always on offer, as a tiny layer has no other way to fill a warp.
                if (lanes * rows >= 2 * pixels && (rows > 1 || lanes != 32)) continue;
                // Under eight lanes a load takes part of a cache line, which pays only where there are few pixels.
                if (lanes < 8 && pixels > std::int64_t{64} * lanes * lanes * rows) continue;
                for_each_block({.kernel = kernel, .lanes = lanes, .rows = rows},
                               [&](const ConvTile& tile) { add_splits(tile); });
            }
        }
    }

    // With under eight channels the transforms cost more than the products that they save.
    void add_winograd() {
        if (m_conv.kernel != glm::ivec2(3) || m_conv.stride != glm::ivec2(1) || m_conv.dilation != glm::ivec2(1) ||
            m_conv.spread() || m_conv.groups > 1 || std::min(m_conv.input.c, m_conv.output.c) < 8)
            return;
        const auto slices = static_cast<int>(
            std::bit_ceil(static_cast<unsigned>(ceil_div(slices_of(m_conv.input.c), m_problem.half ? 2 : 1))));
        const auto add_tile = [&](ConvTile tile) {
            // As many slices a round as there are invocations to transform.
            tile.chunk = std::min({tile.threads() / (4 * tile.pixels()), slices, 16});
            const bool fills = tile.threads() >= 128 && tile.threads() <= (tile.sums() <= 8 ? k_max_threads : 256);
            if (fills && tile.chunk >= (tile.sums() > 16 ? 2 : 1) && tile.slice_lanes % 3 != 0 &&
                tile.rows >= 4 * tile.slices && weights_fit(m_limits, m_problem, tile))
                add(tile);
        };
        for (const int rows : {4, 8, 16})
            for (const int lanes : {1, 2})
                for_each_block({.kernel = ConvKernel::winograd, .lanes = lanes, .rows = rows, .split = 16}, add_tile);
    }

    void add_pointwise_depthwise() {
        // With a 3x3 window's halo these come near whole warps, and they divide the usual sides of 7, 14 and 28.
        constexpr std::array<glm::ivec2, 8> k_patches{
            {{3, 3}, {4, 4}, {6, 2}, {6, 6}, {7, 7}, {9, 9}, {14, 6}, {14, 14}}};
        const glm::ivec2 size = m_window.grid();
        std::vector<glm::ivec2> tried;
        for (const glm::ivec2 largest : k_patches) {
            const glm::ivec2 count = (size + largest - 1) / largest;
            const glm::ivec2 patch = (size + count - 1) / count;
            if (std::find(tried.begin(), tried.end(), patch) != tried.end()) continue;
            tried.push_back(patch);
            for (const int rows : {1, 2, 4}) {
                const int lanes = round_up(ceil_div(halo_pixels(m_window, patch), rows), 8);
                if (lanes * rows >= 2 * halo_pixels(m_window, patch) && rows > 1) break;
                for_each_block(
                    {.kernel = ConvKernel::pointwise_depthwise, .lanes = lanes, .rows = rows, .patch = patch},
                    [&](const ConvTile& tile) { add_splits(tile); });
            }
        }
    }

    const Limits& m_limits;
    const ConvProblem& m_problem;
    const ConvGeometry& m_conv;
    const ConvGeometry& m_window;
    std::vector<ConvTile> m_tiles;
};

// A software renderer pays for each load and each program, and gains nothing from shared memory. It splits a sum to
// keep an invocation's loops short, or where there are too few pixels to fill its vectors.
ConvTile software_tile(const ConvProblem& problem) {
    const ConvGeometry& conv = problem.mixing();
    ConvTile tile{.lanes = 8, .rows = 4, .slices = 2};
    if (problem.depthwise_first()) {
        tile = {.kernel = ConvKernel::depthwise_pointwise,
                .lanes = 8,
                .rows = 4,
                .slices = 2,
                .slice_lanes = 8,
                .chunk = 2,
                .stage = true};
    } else if (problem.first) {
        tile.kernel = ConvKernel::pointwise_depthwise;
        tile.patch = glm::ivec2(problem.last.stride == glm::ivec2(1) ? 9 : 5);
        const int columns = ceil_div(halo_pixels(problem.last, tile.patch), tile.rows);
        tile.lanes = round_up(std::max(columns, tile.block() * (problem.last.taps() + 1)), 8);
    } else if (conv.depthwise()) {
        tile = {.kernel = ConvKernel::depthwise};
    } else {
        const int steps = tile_steps(conv, tile).count;
        if (steps > 1024) tile.split = 8;
        if (steps > 8192 || (steps >= 64 && column_count(conv.input.n, conv.grid(), 1) < 8))
            tile = {.lanes = 1, .split = 64};
    }
    tile.half = problem.half && tile.kernel != ConvKernel::depthwise;
    return tile;
}

struct Choice {
    ConvTile tile;
    double time = 1e300;
};

ConvProblem with_items(ConvProblem problem, int items) {
    problem.items = items;
    return problem;
}

// Only the GPU knows how many items are in use. So a tile is judged by the geometric mean of its times for all of
// them, half, a quarter and so on: being a tenth slower costs the same with few as with many.
double expected_time(const Limits& limits, const ConvProblem& problem, const ConvTile& tile) {
    double product = 1;
    int counts = 0;
    for (int items = problem.items; items > 0; items /= 2, ++counts)
        product *= estimate_time(limits, with_items(problem, items), tile);
    return std::pow(product, 1.0 / counts);
}

// With no candidate the plainest tile serves, or its weights are too large and the caller says so.
Choice quickest(const Limits& limits, const ConvProblem& problem) {
    Choice best{{.half = problem.half}};
    const auto try_tiles_for = [&](int items) {
        for (const ConvTile& tile : candidate_tiles(limits, with_items(problem, items)))
            if (const double time = expected_time(limits, problem, tile); time < best.time) best = {tile, time};
    };
    try_tiles_for(1);
    if (problem.items > 1) try_tiles_for(problem.items);
    if (!problem.half || !problem.depthwise_first()) return best;
    // With halves an invocation computes two depthwise slices in turn, which a small layer has to wait for.
    const Choice floats = quickest(limits, {problem.last, problem.first, problem.items});
    return floats.time < best.time ? floats : best;
}

} // namespace

std::vector<ConvTile> candidate_tiles(const Limits& limits, const ConvProblem& problem) {
    return Candidates(limits, problem).list();
}

ConvTile choose_tile(const Limits& limits, const ConvProblem& problem) {
    return limits.software ? software_tile(problem) : quickest(limits, problem).tile;
}

bool fusing_wins(const Limits& limits, const ConvProblem& pair) {
    if (!pair.first || !can_fuse(pair)) return false;
    if (limits.software) {
        const ConvTile tile = software_tile(pair);
        return tile.threads() <= k_max_threads && tile_shared_bytes(pair, tile) <= limits.shared_bytes &&
               pair.input().c <= 1024 && weights_fit(limits, pair, tile);
    }
    const double fused = quickest(limits, pair).time;
    return fused < k_least_time_of_two || fused < quickest(limits, {*pair.first, {}, pair.items, pair.half}).time +
                                                      quickest(limits, {pair.last, {}, pair.items, pair.half}).time;
}

} // namespace fn::gfx::detail
