#include "gfx/nn/detail/kernels/gate_step.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

// One core of a GPU loads about 100 KB in a microsecond, and a level costs 4. So the 256 KB of planes cost less than
// the level that they save, and so do the 256 KB of a layer's weights.
constexpr int k_max_gate_vectors = 1 << 14;
constexpr std::size_t k_max_gate_weights = 1 << 16;
/// More would take turns on the cores of a GPU, each with a large group that is mostly idle.
constexpr int k_max_gate_groups = 128;
/// Each needs a team in the smaller group, which is the largest that leaves Intel's invocations all their registers.
constexpr int k_max_gate_slices = 384;
/// With more, a team is too small to load whole sectors of its plane.
constexpr int k_max_mean_slices = 256;
/// The square of k_fold in nn/gate.comp.
constexpr int k_max_gate_team = 256;
/// Loads in flight for one invocation.
constexpr int k_max_gate_chunk = 16;

/// The invocations that share each of `sums` sums of so many terms: no more than shorten the longest share.
int gate_team(int lanes, int sums, int terms) {
    return even_share(terms, std::min(lanes / sums, k_max_gate_team));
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
    const auto is_small_and_dense = [](const ConvDesc& layer) {
        return layer.kernel == glm::ivec2(1) && layer.pad == Padding{} && layer.groups == 1 && !layer.transposed &&
               !layer.weights.empty() && layer.weights.size() <= k_max_gate_weights &&
               slices_of(layer.out_channels) <= k_max_gate_slices;
    };
    const std::int64_t pixels = std::int64_t{input.h} * input.w;
    return std::ranges::all_of(layers, is_small_and_dense) &&
           slices_of(input.c) <= (pixels > 1 ? k_max_mean_slices : k_max_gate_slices) &&
           slices_of(input.c) * pixels <= k_max_gate_vectors && std::int64_t{input.n} * items <= k_max_gate_groups;
}

Step prepare_gate(Gpu& gpu, const TensorShape& input, std::span<const ConvDesc> layers, int items) {
    const Limits& limits = gpu.limits();
    const int hidden = layers.size() == 2 ? layers[0].out_channels : input.c;
    std::vector<float> packed;
    if (layers.size() == 2) append_gate_layer(packed, input.c, layers[0]);
    const auto last_at = static_cast<int>(packed.size() / 4);
    append_gate_layer(packed, hidden, layers.back());

    const int lanes = limits.software || limits.few_registers ? k_max_gate_slices : 512;
    const int pixels = input.h * input.w, mean_team = gate_team(lanes, slices_of(input.c), pixels);
    const int turns = ceil_div(pixels, mean_team);
    const int most = limits.software ? 1 : limits.few_registers ? k_max_gate_chunk / 4 : k_max_gate_chunk;
    const int chunk = even_share(turns, most);
    // Groups share the last layer out until an invocation has one block of it, as far as cores are idle.
    const int outputs = slices_of(layers.back().out_channels);
    const int share =
        std::clamp(lanes / slices_of(hidden), ceil_div(outputs, k_max_gate_groups / (input.n * items)), outputs);

    Step step;
    step.output_shape = {input.n, layers.back().out_channels, 1, 1};
    step.label = text("gate ", lanes, "x", chunk);
    step.constants = gpu.buffer(packed.size() * sizeof(float), packed.data());
    step.launch = Launch(limits, "nn/gate.comp", std::int64_t{input.n} * ceil_div(outputs, share),
                         std::int64_t{4} * lanes * turns + std::ssize(packed));
    step.launch.fix({{"LANES", lanes}, {"CHUNK", chunk}, {"LAYERS", layers.size()}, {"MAX_SLICES", k_max_gate_slices}})
        .loop("ROUNDS", ceil_div(turns, chunk))
        .size({{"MEAN_TEAM", mean_team},
               {"HIDDEN_SLICES", slices_of(hidden)},
               {"HIDDEN_TEAM", gate_team(lanes, slices_of(hidden), slices_of(input.c))},
               {"SHARE", share},
               {"OUT_TEAM", gate_team(lanes, share, slices_of(hidden))},
               {"LAST_AT", last_at}});
    add_shapes(step.launch, input, step.output_shape);
    return step;
}

} // namespace fn::gfx::detail
