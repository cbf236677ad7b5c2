#include "reference/layers.h"
#include "reference/onnx/graphs.h"

#include <algorithm>

namespace reference {

using namespace fn::gfx::detail;

namespace {

using Numbers = std::vector<double>;

Shape coordinates(std::int64_t index, const Shape& shape) {
    Shape at(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) at[axis] = index % shape[axis];
    return at;
}

struct Evaluation {
    const GraphData& graph;
    std::vector<Numbers> values = {};

    [[nodiscard]] double at(ValueId value, const Shape& position) const {
        std::int64_t index = 0;
        for (std::size_t axis = 0; axis < position.size(); ++axis)
            index = index * graph.nodes[value].shape[axis] + position[axis];
        return values[value].at(index);
    }

    [[nodiscard]] double view_element(const Node& node, Shape position) const {
        const ValueId first = node.operands[0];
        if (const auto* strided = node.as<StridedOp>()) {
            std::int64_t index = strided->offset;
            for (std::size_t axis = 0; axis < position.size(); ++axis) index += position[axis] * strided->strides[axis];
            return values[first].at(index);
        }
        if (const auto* gather = node.as<GatherOp>()) {
            const double index = at(node.operands[1], position);
            if (!(index >= 0 && index < static_cast<double>(graph.nodes[first].shape[gather->axis]))) return 0;
            position[gather->axis] = static_cast<std::int64_t>(index);
            return at(first, position);
        }
        if (const auto* lookup = node.as<LookupOp>()) {
            position[lookup->axis] = lookup->indices->at(position[lookup->axis]);
            return position[lookup->axis] < 0 ? lookup->fill : at(first, position);
        }
        const int axis = node.as<ConcatOp>()->axis;
        if (position[axis] < graph.nodes[first].shape[axis]) return at(first, position);
        position[axis] -= graph.nodes[first].shape[axis];
        return at(node.operands[1], position);
    }

    [[nodiscard]] double element(const Node& node, std::int64_t i) const {
        const auto operand = [&](std::size_t k) { return k < node.operands.size() ? values[node.operands[k]][i] : 0; };
        if (const auto* constant = node.as<ConstantOp>()) return (*constant->values)[i];
        if (node.as<ReshapeOp>()) return operand(0);
        if (const auto* op = node.as<ElementwiseOp>())
            return function_info(op->function).evaluate(operand(0), operand(1), operand(2));
        if (const auto* op = node.as<ReduceOp>()) {
            double folded = at(node.operands[0], {i, 0});
            for (std::int64_t k = 1; k < graph.nodes[node.operands[0]].shape[1]; ++k)
                folded = function_info(op->function).evaluate(folded, at(node.operands[0], {i, k}), 0);
            return folded;
        }
        if (node.as<ProductOp>()) {
            const Shape to = coordinates(i, node.shape);
            double sum = 0;
            for (std::int64_t k = 0; k < graph.nodes[node.operands[0]].shape[1]; ++k)
                sum += at(node.operands[0], {to[0], k, 0, to[3]}) * at(node.operands[1], {to[0], to[1], 0, k});
            return sum;
        }
        return view_element(node, coordinates(i, node.shape));
    }

    [[nodiscard]] Numbers top(const Node& node) const {
        Numbers result;
        for (std::int64_t row = 0; row < node.shape[0]; ++row) {
            std::vector<std::pair<double, double>> order;
            for (std::int64_t i = 0; i < graph.nodes[node.operands[0]].shape[1]; ++i)
                order.emplace_back(-at(node.operands[0], {row, i}), i);
            std::sort(order.begin(), order.end());
            for (std::int64_t i = 0; i < node.shape[1]; ++i) result.push_back(order[i].second);
        }
        return result;
    }

    [[nodiscard]] Numbers whole(const Node& node) const {
        if (node.as<TopOp>()) return top(node);
        if (node.as<ConvOp>() || node.as<PoolOp>()) {
            Array input(as_tensor_shape(graph.nodes[node.operands[0]].shape));
            input.values = values[node.operands[0]];
            return node.as<ConvOp>() ? conv(input, node.as<ConvOp>()->layer()).values
                                     : pool(input, node.as<PoolOp>()->desc).output.values;
        }
        Numbers result;
        for (std::int64_t i = 0; i < node.elements(); ++i) result.push_back(element(node, i));
        return result;
    }
};

} // namespace

std::vector<Numbers> evaluate_graph(const GraphData& graph, const std::vector<std::vector<float>>& inputs) {
    Evaluation evaluation{graph};
    for (const Node& node : graph.nodes) {
        const auto* input = node.as<InputOp>();
        evaluation.values.push_back(input ? Numbers(inputs[input->index].begin(), inputs[input->index].end())
                                          : evaluation.whole(node));
    }
    std::vector<Numbers> outputs;
    const auto all = evaluation.values.back().begin();
    for (const auto [first, count] : graph.outputs) outputs.emplace_back(all + first, all + first + count);
    return outputs;
}

} // namespace reference
