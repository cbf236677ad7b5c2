// What the things that conv_cost.cpp counts cost on a GPU. docs/testing.md says how to fit them to another card.
#pragma once

#include <array>
#include <cstdint>

namespace fn::gfx::detail {

enum class Price : std::uint8_t {
    // Instructions of one warp.
    round,            ///< The loop and the barriers of a round.
    staged_load,      ///< One that an invocation puts in shared memory.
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
inline constexpr Prices k_prices{{35.9, 8.56,     16.9, 35.3, 79.6, 10.7, 67.1, 11.1, 1.29, 19.3, 8,    113,     2.21,
                                  3.46, 13.4,     19.8, 117,  10.5, 18.5, 12.2, 1.47, 11.7, 17.5, 119,  0.266,   0.369,
                                  9.02, 1.04e+03, 229,  592,  31.3, 2.06, 126,  2.03, 3.1,  4.1,  0.04, 0.000106},
                                 1980};

} // namespace fn::gfx::detail
