#include "gfx/nn/detail/plan/precision.h"

#include "gfx/nn/detail/plan/views.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fn::gfx::detail {
namespace {

constexpr float k_largest_half = 65504;
/// Winograd's transform multiplies a weight by up to 2.25.
constexpr float k_max_half_weight = 16384;

bool all_within(const Values& values, float limit) {
    return std::ranges::all_of(values.floats, [&](float value) { return std::abs(value) <= limit; });
}

/// Whether a node's result may hold a number of the model's own that no half does, as a mask's infinity is. `masks`
/// says that of the earlier nodes.
bool holds_mask(const Node& node, const std::vector<bool>& masks) {
    if (const auto* constant = node.as<ConstantOp>()) return !all_within(*constant->values, k_largest_half);
    if (const auto* lookup = node.as<LookupOp>(); lookup && std::abs(lookup->fill) > k_largest_half) return true;
    using enum Function;
    constexpr std::array passing = {copy, add, sub, mul, select};
    const auto* op = node.as<ElementwiseOp>();
    return (node.is_view() || (op && std::ranges::count(passing, op->function) > 0)) &&
           std::ranges::any_of(node.operands, [&](ValueId operand) { return masks[operand]; });
}

/// Whether rounding an operand could change a node's result by far more than the rounding, or lose a mask.
bool needs_float(std::span<const Node> nodes, const Node& node, std::size_t operand) {
    if (const auto* op = node.as<ElementwiseOp>()) {
        // Of two computed values only one might be rounded, and a peak would no longer equal its pool.
        const auto is_constant = [&](ValueId id) { return nodes[deepest(nodes, id).base].as<ConstantOp>() != nullptr; };
        return (op->function == Function::equal || op->function == Function::less) &&
               std::ranges::none_of(node.operands, is_constant);
    }
    if (const auto* conv = node.as<ConvOp>()) return !conv->half;
    if (const auto* norm = node.as<NormaliseOp>()) return norm->softmax;
    return (node.as<GatherOp>() && operand == 1) || (node.as<AttentionOp>() && operand == 3);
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

std::vector<Node> with_a_binding_freed(std::span<const Node> nodes) {
    std::vector<Node> result;
    std::vector<ValueId> ids;
    const auto last = [&] { return static_cast<ValueId>(result.size()) - 1; };
    for (const Node& node : nodes) {
        for (ValueId& operand : result.emplace_back(node).operands) operand = ids[operand];
        if (const auto* input = node.as<InputOp>(); input && input->index == k_bound_inputs - 1)
            result.push_back({ElementwiseOp{Function::copy}, {last()}, node.shape, node.type});
        ids.push_back(last());
    }
    return result;
}

// Weights that are all whole were not learned: they are quantised, and their sums must be exact, or they decode boxes.
void mark_learned_convolutions(std::span<Node> nodes) {
    for (Node& node : nodes) {
        auto* conv = std::get_if<ConvOp>(&node.op);
        if (!conv || !is_float(node.type)) continue;
        const bool whole = std::ranges::all_of(conv->weights->floats, [](float w) { return w == std::trunc(w); });
        conv->half = !whole || all_within(*conv->weights, 0);
    }
}

std::vector<bool> choose_halves(std::span<Node> nodes) {
    for (Node& node : nodes)
        if (auto* conv = std::get_if<ConvOp>(&node.op)) conv->half &= all_within(*conv->weights, k_max_half_weight);

    // What reaches an output or an index before anything mixes it is a result, or is being decoded into one.
    const auto readers = find_readers(nodes);
    std::vector<bool> exact(nodes.size());
    exact.back() = true;
    for (std::size_t id = nodes.size(); id-- > 0;) {
        const Node& node = nodes[id];
        if (readers[id].empty() && !exact[id]) continue;
        for (std::size_t k = 0; k < node.operands.size(); ++k)
            if (needs_float(nodes, node, k) || (exact[id] && !mixes(node, k))) exact[node.operands[k]] = true;
    }

    std::vector<bool> halves(nodes.size()), stretched(nodes.size()), masks(nodes.size());
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        const Node& node = nodes[id];
        stretched[id] = stretches_range(node) || (node.is_view() && stretched[node.operands[0]]);
        masks[id] = holds_mask(node, masks);
        halves[id] = is_float(node.type) && !exact[id] && !stretched[id] && !masks[id];
    }
    return halves;
}

} // namespace fn::gfx::detail
