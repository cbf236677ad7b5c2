#include "gfx/nn/detail/kernels/gate_step.h"

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {

namespace {

// One core of a GPU loads about 100 KB in a microsecond, and a level costs 4. So the 256 KB of planes cost less than
// the level that they save, and so do the 128 KB of weights.
constexpr int k_max_gate_vectors = 1 << 14;
constexpr std::size_t k_max_gate_weights = 1 << 15;
/// More would take turns on the cores of a GPU, each with a large group that is mostly idle.
constexpr int k_max_gate_groups = 128;
/// Each needs a team in the smaller group.
constexpr int k_max_gate_slices = 256;
/// Loads in flight for one invocation.
constexpr int k_max_gate_chunk = 8;

/// The invocations that share each of `sums` sums of so many terms.
int gate_team(int lanes, int sums, int terms) {
    return static_cast<int>(
        std::min(std::bit_floor(static_cast<unsigned>(lanes / sums)), std::bit_ceil(static_cast<unsigned>(terms))));
}

/// As the Weights block of nn/gate.comp has them.
void append_gate_layer(std::vector<float>& packed, int inputs, const ConvDesc& layer) {
    const std::size_t first = packed.size(), slices_in = slices_of(inputs), slices_out = slices_of(layer.out_channels);
    const std::size_t plane = slices_in * slices_out;
    packed.resize(first + 16 * plane + 4 * slices_out);
    auto weight = layer.weights.begin();
    for (int to = 0; to < layer.out_channels; ++to)
        for (int from = 0; from < inputs; ++from)
            packed[first + 4 * (from % 4 * plane + to / 4 * slices_in + from / 4) + to % 4] = *weight++;
    std::ranges::copy(layer.bias, packed.end() - static_cast<std::ptrdiff_t>(4 * slices_out));
}

} // namespace

bool is_plane_mean(const TensorShape& input, const PoolDesc& desc) {
    return desc.kind == PoolKind::global_average ||
           (desc.kind == PoolKind::average && desc.kernel == glm::ivec2(input.w, input.h) && desc.pad == Padding{} &&
            desc.dilation == glm::ivec2(1));
}

bool gate_fuses(const TensorShape& input, std::span<const ConvDesc> layers, int items) {
    std::size_t weights = 0;
    for (const ConvDesc& layer : layers) {
        if (layer.kernel != glm::ivec2(1) || layer.pad != Padding{} || layer.groups != 1 || layer.transposed ||
            layer.weights.empty() || slices_of(layer.out_channels) > k_max_gate_slices)
            return false;
        weights += layer.weights.size();
    }
    return weights <= k_max_gate_weights && slices_of(input.c) <= k_max_gate_slices &&
           std::int64_t{slices_of(input.c)} * input.h * input.w <= k_max_gate_vectors &&
           std::int64_t{input.n} * items <= k_max_gate_groups;
}

Step prepare_gate(Gpu& gpu, const TensorShape& input, std::span<const ConvDesc> layers) {
    const Limits& limits = gpu.limits();
    const int hidden = layers.size() == 2 ? layers[0].out_channels : input.c;
    std::vector<float> packed;
    if (layers.size() == 2) append_gate_layer(packed, input.c, layers[0]);
    const auto last_at = static_cast<int>(packed.size() / 4);
    append_gate_layer(packed, hidden, layers.back());

    const int lanes = limits.software || limits.few_registers ? k_max_gate_slices : 1024;
    const int pixels = input.h * input.w, mean_team = gate_team(lanes, slices_of(input.c), pixels);
    const int turns = ceil_div(pixels, mean_team);
    const int chunk = limits.software ? 1 : ceil_div(turns, ceil_div(turns, k_max_gate_chunk));

    Step step;
    step.output_shape = {input.n, layers.back().out_channels, 1, 1};
    step.label = text("gate ", lanes, "x", chunk);
    step.constants = gpu.buffer(packed.size() * sizeof(float), packed.data());
    step.launch = Launch(limits, "nn/gate.comp", input.n, std::int64_t{4} * lanes * turns + std::ssize(packed));
    step.launch.fix({{"LANES", lanes}, {"CHUNK", chunk}, {"LAYERS", layers.size()}, {"MAX_SLICES", k_max_gate_slices}})
        .loop("ROUNDS", ceil_div(turns, chunk))
        .size({{"MEAN_TEAM", mean_team},
               {"HIDDEN_SLICES", slices_of(hidden)},
               {"HIDDEN_TEAM", gate_team(lanes, slices_of(hidden), slices_of(input.c))},
               {"OUT_TEAM", gate_team(lanes, slices_of(step.output_shape.c), slices_of(hidden))},
               {"LAST_AT", last_at}});
    add_shapes(step.launch, input, step.output_shape);
    return step;
}

} // namespace fn::gfx::detail
