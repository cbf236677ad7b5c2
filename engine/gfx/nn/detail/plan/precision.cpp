#include "gfx/nn/detail/plan/precision.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// Winograd's transform multiplies a weight by up to 2.25, and the largest half is 65,504.
constexpr float k_max_half_weight = 16384;

/// Weights that are all whole were not learned: they are quantised, and their sums must be exact, or they decode boxes.
bool has_half_weights(const ConvOp& conv) {
    const std::vector<float>& weights = conv.weights->floats;
    const auto all = [&](auto test) { return std::ranges::all_of(weights, test); };
    const bool decodes = all([](float w) { return w == std::trunc(w); }) && !all([](float w) { return w == 0; });
    return !decodes && all([](float w) { return std::abs(w) <= k_max_half_weight; });
}

/// Whether a node's result says how large something is, rather than being an activation: a variance's terms, say.
bool stretches_range(const Node& node) {
    const auto* op = node.as<ElementwiseOp>();
    return op && (op->function == Function::exp || op->function == Function::pow ||
                  (op->function == Function::mul && node.operands[0] == node.operands[1]));
}

/// Whether the error of rounding an operand is one of many that the node sums, and so is lost among its own.
bool mixes(const Node& node, std::size_t operand) {
    if (const auto* conv = node.as<ConvOp>()) return conv->half;
    if (const auto* norm = node.as<NormaliseOp>()) return !norm->softmax;
    return node.as<AttentionOp>() && operand < 3; // Its bias may be a mask of infinities.
}

} // namespace

std::vector<bool> choose_halves(std::span<Node> nodes) {
    for (Node& node : nodes)
        if (auto* conv = std::get_if<ConvOp>(&node.op)) conv->half = is_float(node.type) && has_half_weights(*conv);

    // What reaches an output or an index before anything mixes it is a result, or is being decoded into one.
    const auto readers = find_readers(nodes);
    std::vector<bool> exact(nodes.size());
    exact.back() = true;
    for (std::size_t id = nodes.size(); id-- > 0;) {
        const Node& node = nodes[id];
        if (readers[id].empty() && !exact[id]) continue;
        for (std::size_t k = 0; k < node.operands.size(); ++k) {
            const bool is_position = node.as<GatherOp>() && k == 1, is_bias = node.as<AttentionOp>() && k == 3;
            const bool is_unrounded = node.as<ConvOp>() && !mixes(node, k);
            if (is_position || is_bias || is_unrounded || (exact[id] && !mixes(node, k)))
                exact[node.operands[k]] = true;
        }
    }

    std::vector<bool> halves(nodes.size()), stretched(nodes.size());
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        const Node& node = nodes[id];
        stretched[id] = stretches_range(node) || (node.is_view() && stretched[node.operands[0]]);
        halves[id] = is_float(node.type) && !exact[id] && !stretched[id];
    }
    return halves;
}

} // namespace fn::gfx::detail
