// A model of a convolution kernel's time on a GPU, which has to rank the tiles of one problem.
//
// A kernel is bound by issuing instructions, by its processor's memory pipe, by traffic from the cache that all share,
// or by the latency of its groups. The counts follow the shaders. Their prices, in cycles, were fitted to 3,356 timings
// of about 85 layers on an H100. On 19 other layers its choice was 7% slower on average than the best of some 85 tiles.
#include "gfx/nn/detail/kernels/conv_choice.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {

namespace {

constexpr double k_processors = 132;
constexpr double k_cycles_per_microsecond = 1980;

struct Work {
    // Of one warp.
    double round_instructions = 0, last_instructions = 0;
    double round_pipe = 0, last_pipe = 0;
    double round_wait = 0;
    double registers = 0; // of one invocation
    double traffic = 0;   // of one group
};

// The matrix product, and the delivery of its sums.
Work product_work(const ConvGeometry& conv, const ConvTile& tile, const TileSteps& steps) {
    const bool winograd = tile.kernel == ConvKernel::winograd;
    const int operands = tile.rows + 4 * tile.slices;
    const int own_loads = tile.stage ? 0 : winograd ? 4 * tile.slices : operands;
    const int input_jobs = tile.stage ? ceil_div(tile.depth() * tile.pixels(), tile.threads()) : 0;
    const int jobs = input_jobs + (tile.stage ? ceil_div(tile.depth() * 4 * tile.block(), tile.threads()) : 0);
    const bool unpaired = !winograd && (tile.lanes * tile.slice_lanes < 16 || tile.slice_lanes == 1);

    Work work;
    work.round_instructions =
        80 + 16 * jobs + tile.chunk * (tile.sums() * 4 * std::min(4, conv.input.c) + operands + 18 * own_loads);
    if (tile.kernel == ConvKernel::direct && conv.taps() > 1)
        work.round_instructions += 22 * (tile.stage ? input_jobs : tile.chunk * tile.rows);
    work.last_instructions = 66 * ceil_div(tile.sums(), tile.split);
    work.round_pipe = tile.chunk * operands * (unpaired ? 3.5 : 2.3) + 14 * jobs;
    if (tile.split > 1) {
        work.last_instructions += 7.7 * std::max(tile.sums(), tile.split);
        work.last_pipe = 17 * tile.sums();
    }
    work.registers = 29 + 17 * tile.sums() + 1.7 * (jobs + own_loads);
    work.traffic = 110 + 0.13 * steps.count * 4 * tile.block() * (winograd ? 16 : 1);
    return work;
}

Work work_of(const ConvProblem& problem, const ConvTile& tile, const TileSteps& steps) {
    Work work = product_work(problem.mixing(), tile, steps);
    const ConvGeometry& window = problem.sliding();
    double overlap = window.taps() > 1 ? 3.8 * window.stride.x : 1;
    if (tile.kernel == ConvKernel::winograd) {
        work.round_instructions += 100;
        work.round_pipe += 150;
        overlap *= 2;
    } else if (tile.kernel == ConvKernel::depthwise_pointwise) {
        const double jobs = static_cast<double>(tile.depth()) * tile.pixels() / tile.threads();
        work.round_pipe += 14 * jobs * window.taps();
        work.round_wait = 130 * std::ceil(jobs) * window.taps();
        work.registers += 17;
    } else if (tile.kernel == ConvKernel::pointwise_depthwise) {
        const int taps = ceil_div(tile.block() * tile.patch.x * tile.patch.y, tile.threads()) * window.taps();
        work.last_instructions += 17 * taps;
        work.last_pipe += 6 * taps;
        overlap = 1;
    }
    work.traffic += 0.64 * overlap * steps.span * tile.pixels();
    return work;
}

double cube(double value) {
    return value * value * value;
}

} // namespace

double estimate_time(const ConvProblem& problem, const ConvTile& tile) {
    if (tile.kernel == ConvKernel::depthwise)
        return 4.1 + problem.last.taps() * (0.04 + 8e-7 * vec4_count(problem.last.output) * problem.items);
    const TileSteps steps = tile_steps(problem.mixing(), tile);
    const Work work = work_of(problem, tile, steps);
    const double warps = ceil_div(tile.threads(), 32);
    const double groups = std::ceil(static_cast<double>(tile_groups(problem, tile)) * problem.items / k_processors);
    const double registers = std::min({work.registers, 255.0, 65536.0 / tile.threads()});
    const auto shared = static_cast<double>(tile_shared_bytes(problem, tile));
    const double resident = std::clamp(std::min(2048 / (registers * warps), 200e3 / (shared + 1024)), 1.0, 32.0);

    const double instructions = steps.rounds * work.round_instructions + work.last_instructions;
    const double issue = std::max(1.0, groups * warps / 4) * instructions;
    const double pipe = groups * warps * (steps.rounds * work.round_pipe + work.last_pipe);
    const double latency =
        std::max(1.0, groups / resident) * (1500 + steps.rounds * work.round_wait + 2.3 * instructions);
    const double bound = std::cbrt(cube(issue) + cube(pipe) + cube(groups * work.traffic) + cube(latency));
    // Each instruction of the code is also fetched once, from cold.
    return 3.1 + (bound + 1.5 * (work.round_instructions + work.last_instructions)) / k_cycles_per_microsecond;
}

} // namespace fn::gfx::detail
