#include "gfx/nn/detail/plan/rewrite.h"

#include "gfx/nn/detail/plan/expression.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// The value for each channel, if `id` is a finite constant that varies along no other axis of `frame`.
std::optional<std::vector<float>> channel_constants(std::span<const Node> nodes, ValueId id, const Frame& frame) {
    const Node& node = nodes[id];
    const auto* view = node.as<StridedOp>();
    const auto* constant = (view ? nodes[node.operands[0]] : node).as<ConstantOp>();
    if (!constant) return {};
    std::int64_t step = 1;
    if (view) {
        const auto moving = std::count_if(view->strides.begin(), view->strides.end(), [](auto s) { return s != 0; });
        step = node.shape.size() >= 2 && frame_of(node.shape) == frame ? view->strides[1] : 0;
        if (moving != (step != 0 ? 1 : 0)) return {};
    } else if (node.elements() != frame.channels) {
        return {};
    }
    std::vector<float> values;
    for (std::int64_t channel = 0; channel < frame.channels; ++channel) {
        values.push_back(static_cast<float>((*constant->values)[(view ? view->offset : 0) + channel * step]));
        if (!std::isfinite(values.back())) return {};
    }
    return values;
}

void scale_weights(ConvOp& conv, std::span<const float> factors) {
    const ConvDesc& desc = conv.desc;
    Values weights = *conv.weights;
    const std::size_t taps = static_cast<std::size_t>(desc.kernel.x) * desc.kernel.y;
    const std::size_t group_outputs = desc.out_channels / desc.groups;
    const std::size_t per_output = weights.size() / desc.out_channels;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const std::size_t group = i / (per_output * group_outputs);
        weights.floats[i] *=
            factors[desc.transposed ? group * group_outputs + i / taps % group_outputs : i / per_output];
    }
    conv.weights = std::make_shared<Values>(std::move(weights));
}

/// For each convolution, what the weights of each output channel are yet to be multiplied by.
using Factors = std::map<ValueId, std::vector<float>>;

/// Tries `node`'s operand `side` as the convolution and the other as the constant.
bool fold_affine(std::vector<Node>& nodes, const std::vector<std::vector<ValueId>>& readers, Node& node, int side,
                 Factors& factors) {
    const Function function = node.as<ElementwiseOp>()->function;
    const bool shifts = function == Function::add || (function == Function::sub && side == 0);
    if (!shifts && function != Function::mul) return false;
    ValueId source = node.operands[side];
    while (nodes[source].as<ReshapeOp>() && readers[source].size() == 1) source = nodes[source].operands[0];
    auto* conv = std::get_if<ConvOp>(&nodes[source].op);
    if (!conv || readers[source].size() != 1) return false;
    const auto values = channel_constants(nodes, node.operands[1 - side], frame_of(nodes[source].shape));
    if (!values) return false;

    for (std::size_t channel = 0; channel < values->size(); ++channel) {
        const float value = (*values)[channel];
        if (shifts) {
            conv->bias[channel] += function == Function::add ? value : -value;
        } else {
            conv->bias[channel] *= value;
            factors.try_emplace(source, values->size(), 1.0f).first->second[channel] *= value;
        }
    }
    node.op = ReshapeOp{};
    node.operands = {node.operands[side]};
    return true;
}

/// How many positions a lookup adds before and after its operand's, if that is all it does.
std::optional<std::pair<int, int>> added_positions(const LookupOp& lookup, std::int64_t size) {
    const std::vector<int>& indices = *lookup.indices;
    const std::int64_t before = std::find(indices.begin(), indices.end(), 0) - indices.begin();
    for (std::int64_t i = 0; i < std::ssize(indices); ++i)
        if (indices[i] != (i >= before && i < before + size ? i - before : -1)) return {};
    if (before + size > std::ssize(indices)) return {};
    return std::pair(static_cast<int>(before), static_cast<int>(std::ssize(indices) - before - size));
}

/// Takes one axis's padding with `fill` into `pad`, as long as no window is left with padding alone.
bool fold_padding(std::span<const Node> nodes, Node& layer, float fill, glm::ivec2 kernel, Padding& pad) {
    const Node& padded = nodes[layer.operands[0]];
    const auto* lookup = padded.as<LookupOp>();
    if (!lookup || lookup->axis < 2 || lookup->fill != fill) return false;
    const auto added = added_positions(*lookup, nodes[padded.operands[0]].shape[lookup->axis]);
    const bool rows = lookup->axis == 2;
    int& before = rows ? pad.top : pad.left;
    int& after = rows ? pad.bottom : pad.right;
    if (!added || std::max(before + added->first, after + added->second) >= (rows ? kernel.y : kernel.x)) return false;
    before += added->first;
    after += added->second;
    layer.operands = padded.operands;
    return true;
}

void fold_pads(std::span<const Node> nodes, Node& layer) {
    if (auto* conv = std::get_if<ConvOp>(&layer.op); conv && !conv->desc.transposed)
        while (fold_padding(nodes, layer, 0, conv->desc.kernel, conv->desc.pad)) {
        }
    auto* pool = std::get_if<PoolOp>(&layer.op);
    if (!pool || pool->desc.ceil_mode || pool->desc.dilation != glm::ivec2(1)) return;
    PoolDesc& desc = pool->desc;
    if (desc.kind == PoolKind::max)
        while (fold_padding(nodes, layer, -HUGE_VALF, desc.kernel, desc.pad)) {
        }
    if (desc.kind == PoolKind::average && (desc.count_include_pad || desc.pad == Padding{})) {
        desc.count_include_pad = true;
        while (fold_padding(nodes, layer, 0, desc.kernel, desc.pad)) {
        }
    }
}

} // namespace

void fold_into_layers(std::vector<Node>& nodes) {
    const auto readers = find_readers(nodes);
    Factors factors;
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        Node& node = nodes[id];
        if (readers[id].empty()) continue;
        if (node.is_kernel()) fold_pads(nodes, node);
        if (node.as<ElementwiseOp>() && node.operands.size() == 2 && !fold_affine(nodes, readers, node, 0, factors))
            fold_affine(nodes, readers, node, 1, factors);
    }
    for (const auto& [id, by_channel] : factors) scale_weights(std::get<ConvOp>(nodes[id].op), by_channel);
}

} // namespace fn::gfx::detail
