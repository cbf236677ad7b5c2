// What the things that conv_cost.cpp counts cost on a GPU. docs/testing.md says how to fit them to another card.
#pragma once

#include <array>
#include <cstdint>

namespace fn::gfx::detail {

enum class Price : std::uint8_t {
    // Instructions of one warp.
    round,            ///< The loop and the barriers of a round.
    staged_load,      ///< One that an invocation puts in shared memory.
    load_ahead,       ///< The same again, for the next round.
    own_load,         ///< One that it multiplies itself.
    tap_place,        ///< Finding where a tap lies, and whether in the padding.
    output,           ///< The epilogue and the store of a slice.
    split_term,       ///< Adding one part of a split sum.
    winograd_round,   ///< The transform of its inputs.
    fused_output_tap, ///< A tap of a depthwise convolution that comes last.
    half_products,    ///< A pair of them, which reads more registers than a product of floats.
    carry,            ///< Moving a slice's running sum of halves into floats.
    unpack,           ///< Turning an operand's halves into floats, where there is no half arithmetic.
    norm_load,        ///< A load for a layer norm's statistics, and its sums.
    // Cycles of a processor's memory pipe, for one warp.
    paired_read,   ///< Of shared memory, where neighbouring invocations read the same place.
    unpaired_read, ///< Where they do not.
    pipe_staged_load,
    pipe_split_sum,
    pipe_winograd_round,
    pipe_fused_output_tap,
    // Registers of one invocation.
    registers,
    registers_per_sum,
    registers_per_half_sum,
    registers_per_load,
    registers_for_fused_taps,
    // Cycles of the cache that all processors share, for one group.
    group_traffic,
    weight_traffic,
    input_traffic,
    window_overlap, ///< How many times over the taps of a window fetch each input, at stride 1.
    // Cycles that a group waits.
    start_wait,
    round_wait,
    winograd_round_wait,
    winograd_step_wait, ///< For its weights.
    instruction_wait,
    fused_tap_wait,
    cold_instruction, ///< Each instruction of the code is fetched once.
    // Microseconds.
    dispatch,
    depthwise_dispatch,
    depthwise_tap,
    depthwise_tap_per_output, ///< Of one processor.
    count
};

struct Prices {
    std::array<double, static_cast<std::size_t>(Price::count)> values;
    double cycles_per_microsecond;

    constexpr double operator[](Price price) const { return values[static_cast<std::size_t>(price)]; }
};

/// In the order of Price, as `fngfx-prices` prints them. They suit tests/bench/prices/h200.csv, which has no layer that
/// is depthwise alone and no card without half arithmetic. So `unpack` and the last three are set by hand.
inline constexpr Prices k_prices{{58.5, 4.47, 60.1, 18,   31.5, 74.8,  9.44,  54.3, 10.6,     1.27,
                                  19.3, 8,    114,  2.18, 3.33, 13.1,  17.7,  116,  10.6,     18.3,
                                  12.7, 1.36, 11.3, 20.6, 119,  0.259, 0.263, 12.5, 1.04e+03, 192,
                                  654,  22.6, 2.06, 126,  1.98, 3.1,   4.1,   0.04, 0.000106},
                                 1980};

} // namespace fn::gfx::detail
