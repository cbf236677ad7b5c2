#include "gfx/nn/detail/kernels/transformer_steps.h"

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {

namespace {

constexpr int k_transformer_lanes = 256;
/// Slices that an invocation of normalise.comp keeps: usually, and in the longest rows.
constexpr int k_usual_turns = 4, k_most_turns = 8;
static_assert(k_max_normalised_length == 4 * k_most_turns * k_transformer_lanes);

int power_of_two(int least) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(least)));
}

/// More queries share each load of a key and a value, but make fewer groups, and each quad takes 28 registers.
int attention_quads(const Limits& limits, const TensorShape& queries, int items) {
    if (limits.software || limits.few_registers) return 1;
    const auto groups = [&](int quads) { return std::int64_t{items} * queries.n * ceil_div(queries.w, 4 * quads); };
    // The queries of four quads leave room in 32 KiB for the rest up to a depth of 128.
    if (groups(4) >= 4 * limits.processors && queries.c <= 128) return 4;
    return groups(2) >= limits.processors ? 2 : 1;
}

} // namespace

Step prepare_normalisation(const Limits& limits, const TensorShape& shape, const NormaliseOp& op) {
    const int slices = slices_of(shape.c);
    const int split = std::min(power_of_two(ceil_div(slices, k_usual_turns)), k_transformer_lanes);
    const int turns =
        limits.software ? (slices > k_usual_turns * split ? k_most_turns : k_usual_turns) : ceil_div(slices, split);
    Step step;
    step.output_shape = shape;
    step.label = text(op.softmax ? "softmax " : "layer norm ", split, "x", turns);
    step.launch = Launch(limits, "nn/normalise.comp", ceil_div(shape.n * shape.w, k_transformer_lanes / split),
                         64 * k_transformer_lanes * turns);
    step.launch.fix({{"LANES", k_transformer_lanes}, {"TURNS", turns}, {"SOFTMAX", op.softmax}})
        .size({{"SPLIT", split}, {"EPSILON_BITS", std::bit_cast<int>(op.epsilon)}});
    add_shapes(step.launch, shape, shape);
    return step;
}

Step prepare_attention(const Limits& limits, const TensorShape& queries, const TensorShape& output, int keys,
                       const AttentionOp& op, bool has_bias, int items) {
    const int lanes = std::clamp(power_of_two(keys), 64, k_transformer_lanes);
    const int value_lanes = std::clamp(power_of_two(slices_of(output.c)), 4, lanes / 4);
    const int quads = attention_quads(limits, queries, items);
    // Loads in flight for one invocation.
    const int most = limits.software ? 1 : limits.few_registers ? 4 : quads == 4 ? 8 : 16;
    const int key_passes = ceil_div(slices_of(queries.c), most), key_chunk = ceil_div(slices_of(queries.c), key_passes);
    const int value_chunk = std::min(value_lanes, most);
    const std::int64_t groups =
        std::int64_t{queries.n} * ceil_div(queries.w, 4 * quads) * ceil_div(slices_of(output.c), value_lanes);

    Step step;
    step.output_shape = output;
    step.label = text("attention ", lanes, " keys ", 4 * quads, " queries");
    step.launch =
        Launch(limits, "nn/attention.comp", groups, std::int64_t{4} * quads * keys * (queries.c + 4 * value_lanes));
    step.launch
        .fix({{"LANES", lanes},
              {"QUADS", quads},
              {"VALUE_LANES", value_lanes},
              {"QUERY_ROOM", limits.software ? k_max_attention_depth / 4 : key_passes * key_chunk},
              {"KEY_CHUNK", key_chunk},
              {"VALUE_CHUNK", value_chunk},
              {"HAS_BIAS", has_bias}})
        .size({{"KEYS", keys}, {"SCALE_BITS", std::bit_cast<int>(op.scale)}, {"ZERO_FOR_NAN", op.zero_for_nan}})
        .loop("ROUNDS", ceil_div(keys, lanes))
        .loop("KEY_PASSES", key_passes)
        .loop("VALUE_PASSES", value_lanes / value_chunk);
    add_shapes(step.launch, queries, output);
    return step;
}

} // namespace fn::gfx::detail
