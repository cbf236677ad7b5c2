// A model of a convolution kernel's time on a GPU, which has to rank the tiles of one problem.
//
// A kernel is bound by issuing instructions, by its processor's memory pipe, by traffic from the cache that all share,
// or by the latency of its groups. The counts follow the shaders, and conv_prices.h has their prices.
#include "gfx/nn/detail/kernels/conv_choice.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {

namespace {

// Of one processor of NVIDIA's since Volta. AMD's are alike.
constexpr int k_warp = 32, k_schedulers = 4, k_most_groups = 16, k_most_registers = 255;
constexpr double k_processor_registers = 65536;

struct Work {
    // Of one warp.
    double round_instructions = 0, last_instructions = 0;
    double ahead_instructions = 0; // With several rounds, the loads are in the code twice.
    double round_pipe = 0, last_pipe = 0;
    double round_wait = 0, first_wait = 0;
    double registers = 0; // of one invocation
    double traffic = 0;   // of one group
};

// The instructions that multiply one step's operands.
double multiply_instructions(const Limits& limits, const ConvGeometry& conv, const ConvTile& tile,
                             const Prices& price) {
    const int products = tile.sums() * 4 * std::min(4 * tile.step_slices(), conv.input.c);
    if (!tile.half) return products;
    if (!limits.half_arithmetic) return products + price[Price::unpack] * (tile.rows + 4 * tile.slices);
    return price[Price::half_products] * products / 2 +
           price[Price::carry] * tile.sums() * ceil_div(tile.unroll(), tile.carry_steps()) / tile.unroll();
}

// The matrix product, and the delivery of its sums.
Work product_work(const Limits& limits, const ConvGeometry& conv, const ConvTile& tile, const TileSteps& steps,
                  const Prices& price) {
    using enum Price;
    const bool winograd = tile.kernel == ConvKernel::winograd;
    const int operands = tile.rows + 4 * tile.slices;
    const int own_loads = tile.stage ? 0 : 4 * tile.slices + (winograd ? 0 : tile.rows * tile.step_slices());
    const int input_jobs = tile.stage ? ceil_div(tile.depth() * tile.pixels(), tile.threads()) : 0;
    const int jobs = input_jobs + (tile.stage ? ceil_div(tile.depth() * 4 * tile.block(), tile.threads()) : 0);
    const bool unpaired = !winograd && (tile.lanes * tile.slice_lanes < k_warp / 2 || tile.slice_lanes == 1);

    Work work;
    work.round_instructions =
        price[round] + price[staged_load] * jobs +
        tile.chunk * (multiply_instructions(limits, conv, tile, price) + operands + price[own_load] * own_loads);
    if (tile.kernel == ConvKernel::direct && conv.taps() > 1)
        work.round_instructions += price[tap_place] * (tile.stage ? input_jobs : tile.chunk * tile.rows);
    if (steps.rounds > 1) work.ahead_instructions = price[load_ahead] * jobs;
    work.last_instructions = price[output] * ceil_div(tile.sums(), tile.split);
    work.round_pipe =
        tile.chunk * operands * price[unpaired ? unpaired_read : paired_read] + price[pipe_staged_load] * jobs;
    if (tile.split > 1) {
        work.last_instructions += price[split_term] * std::max(tile.sums(), tile.split);
        work.last_pipe = price[pipe_split_sum] * tile.sums();
    }
    work.registers =
        price[registers] + price[registers_per_sum] * tile.sums() + price[registers_per_load] * (jobs + own_loads);
    if (tile.half) work.registers += price[registers_per_half_sum] * tile.sums();
    work.round_wait =
        winograd ? price[winograd_round_wait] + price[winograd_step_wait] * tile.chunk : price[round_wait];
    work.traffic = price[group_traffic] + price[weight_traffic] * steps.count * 4 * tile.block() * (winograd ? 16 : 1);
    return work;
}

Work work_of(const Limits& limits, const ConvProblem& problem, const ConvTile& tile, const TileSteps& steps,
             const Prices& price) {
    using enum Price;
    Work work = product_work(limits, problem.mixing(), tile, steps, price);
    const ConvGeometry& window = problem.sliding();
    double overlap = window.taps() > 1 ? price[window_overlap] * window.stride.x : 1;
    if (tile.kernel == ConvKernel::winograd) {
        work.round_instructions += price[winograd_round];
        work.round_pipe += price[pipe_winograd_round];
        overlap *= 2;
    } else if (tile.kernel == ConvKernel::depthwise_pointwise) {
        const double jobs = static_cast<double>(tile.depth()) * tile.pixels() / tile.threads();
        work.round_pipe += price[pipe_staged_load] * jobs * tile.step_slices() * window.taps();
        work.round_wait += price[fused_tap_wait] * std::ceil(jobs) * tile.step_slices() * window.taps();
        work.registers += price[registers_for_fused_taps];
    } else if (tile.kernel == ConvKernel::pointwise_depthwise) {
        const int taps = ceil_div(tile.block() * tile.patch.x * tile.patch.y, tile.threads()) * window.taps();
        work.last_instructions += price[fused_output_tap] * taps;
        work.last_pipe += price[pipe_fused_output_tap] * taps;
        overlap = 1;
    }
    if (problem.epsilon) {
        const int loads = norm_loads(problem.last, tile) * ceil_div(tile.pixels(), tile.threads());
        work.last_pipe += price[pipe_staged_load] * loads;
        work.first_wait = price[instruction_wait] * price[norm_load] * loads;
        overlap += 1;
    }
    work.traffic += price[input_traffic] * overlap * steps.span * tile.pixels();
    return work;
}

double cube(double value) {
    return value * value * value;
}

} // namespace

double estimate_time(const Limits& limits, const ConvProblem& problem, const ConvTile& tile, const Prices& price) {
    using enum Price;
    if (tile.kernel == ConvKernel::depthwise) {
        const double outputs = static_cast<double>(vec4_count(problem.last.output)) * problem.items;
        return price[depthwise_dispatch] +
               problem.last.taps() *
                   (price[depthwise_tap] + price[depthwise_tap_per_output] * outputs / limits.processors);
    }
    const TileSteps steps = tile_steps(problem.mixing(), tile);
    const Work work = work_of(limits, problem, tile, steps, price);
    const double warps = ceil_div(tile.threads(), k_warp);
    const double groups =
        std::ceil(static_cast<double>(tile_groups(problem, tile)) * problem.items / limits.processors);
    const double held = std::min({work.registers, 1.0 * k_most_registers, k_processor_registers / tile.threads()});
    // In OpenGL, NVIDIA gives all the groups on a processor no more shared memory than it allows one.
    const std::size_t fit = limits.shared_bytes / std::max<std::size_t>(tile_shared_bytes(problem, tile), 1);
    const double resident = std::clamp(
        std::min(k_processor_registers / k_warp / (held * warps), static_cast<double>(fit)), 1.0, 1.0 * k_most_groups);

    const double instructions = steps.rounds * work.round_instructions + work.last_instructions;
    const double issue = std::max(1.0, groups * warps / k_schedulers) * instructions;
    const double pipe = groups * warps * (steps.rounds * work.round_pipe + work.last_pipe);
    const double latency =
        std::max(1.0, groups / resident) *
        (price[start_wait] + work.first_wait + steps.rounds * work.round_wait + price[instruction_wait] * instructions);
    // Near the largest of the four, and somewhat more where two are close.
    const double bound = std::cbrt(cube(issue) + cube(pipe) + cube(groups * work.traffic) + cube(latency));
    const double fetching =
        price[cold_instruction] * (work.ahead_instructions + work.round_instructions + work.last_instructions);
    return price[dispatch] + (bound + fetching) / price.cycles_per_microsecond;
}

} // namespace fn::gfx::detail
