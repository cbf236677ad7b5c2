// A finished graph as part of a new one, so that work can be put before and after a model and fuse with it.
#include "gfx/nn/detail/graph/graph_builder.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace fn::gfx::detail {
namespace {

/// The order of axes, if a node does nothing but transpose an operand of shape `from`.
std::optional<std::vector<int>> transposition_of(const Node& node, const Shape& from) {
    constexpr std::size_t k_longest_search = 4;
    const auto* view = node.as<StridedOp>();
    if (!view || view->offset != 0 || node.shape.size() != from.size() || from.size() > k_longest_search) return {};
    const Shape strides = dense_strides(from);
    std::vector<int> order(from.size());
    std::iota(order.begin(), order.end(), 0);
    do {
        bool same = true;
        for (std::size_t i = 0; i < order.size(); ++i)
            same &= node.shape[i] == from[order[i]] && (node.shape[i] == 1 || view->strides[i] == strides[order[i]]);
        if (same) return order;
    } while (std::next_permutation(order.begin(), order.end()));
    return {};
}

/// The smallest of the parts that GraphBuilder::finish joined that holds an output, whose range then counts from there.
ValueId part_holding(const GraphData& graph, OutputRange& range) {
    ValueId at = graph.nodes.back().operands[0];
    while (graph.nodes[at].as<ConcatOp>() && graph.nodes[at].elements() > range.count) {
        const std::vector<ValueId>& halves = graph.nodes[at].operands;
        const std::int64_t split = graph.nodes[halves[0]].elements();
        if (range.first < split && range.first + range.count > split) break;
        at = halves[range.first < split ? 0 : 1];
        if (range.first >= split) range.first -= split;
    }
    return at;
}

} // namespace

std::vector<ValueId> GraphBuilder::embed(const GraphData& graph, std::span<const ValueId> inputs) {
    std::vector<ValueId> ids;
    const auto add_again = [&](Node node) {
        if (const auto* input = node.as<InputOp>()) return inputs[input->index];
        if (const auto* before = ids.empty() ? nullptr : graph.nodes[ids.size() - 1].as<InputOp>()) {
            if (before->index >= k_bound_inputs) return ids.back(); // The copy that `input` makes of it.
        }
        const bool reads_input = !node.operands.empty() && graph.nodes[node.operands[0]].as<InputOp>();
        for (ValueId& operand : node.operands) operand = ids[operand];
        // This undoes a transposition that was put before the input.
        const auto order = reads_input ? transposition_of(node, shape(node.operands[0])) : std::nullopt;
        return order ? transpose(node.operands[0], *order) : append(std::move(node));
    };
    for (const Node& node : graph.nodes) ids.push_back(add_again(node));

    std::vector<ValueId> outputs;
    for (OutputRange range : graph.outputs) {
        const ValueId part = ids[part_holding(graph, range)];
        const Shape& to = graph.output_shapes[outputs.size()];
        const ValueId output = reshape(slice(part, 0, range.first, range.count), to);
        const bool is_needless = node(output).as<ReshapeOp>() && shape(node(output).operands[0]) == to;
        outputs.push_back(is_needless ? node(output).operands[0] : output);
    }
    return outputs;
}

} // namespace fn::gfx::detail
