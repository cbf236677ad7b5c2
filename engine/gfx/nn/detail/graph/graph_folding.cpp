// The part of GraphBuilder that computes at load.
#include "gfx/nn/detail/graph/graph_builder.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

namespace fn::gfx::detail {
namespace {

Values top_positions(const Values& values, std::int64_t length, std::int64_t count) {
    Values result;
    std::vector<std::int64_t> order(length);
    for (std::int64_t first = 0; first < std::ssize(values); first += length) {
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](std::int64_t i, std::int64_t j) {
            const double a = values[first + i], b = values[first + j];
            return a > b || (std::isnan(a) && !std::isnan(b));
        });
        result.integers.insert(result.integers.end(), order.begin(), order.begin() + count);
    }
    return result;
}

} // namespace

double identity_of(Function function) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    switch (function) {
    case Function::mul: return 1;
    case Function::min: return infinity;
    case Function::max: return -infinity;
    default: return 0;
    }
}

ValueId GraphBuilder::add(Node node) {
    const std::int64_t elements = checked_elements(node.shape);
    std::int64_t largest = k_max_table;
    for (const ValueId operand : node.operands) {
        if (!values(operand)) return append(std::move(node));
        largest = std::max(largest, m_nodes[operand].elements());
    }
    if (elements > largest) return append(std::move(node));
    charge(node.is_kernel() ? m_nodes[node.operands[0]].elements() : elements);
    return append({ConstantOp{std::make_shared<Values>(evaluate(node))}, {}, node.shape, node.type});
}

void GraphBuilder::charge(std::int64_t elements) {
    if (elements > m_fold_budget)
        refuse(StatusCode::limit_exceeded, "computing ", elements, " more constants at load is past the limit of ",
               4 * k_max_table, " plus eight times the model's own");
    m_fold_budget -= elements;
}

double GraphBuilder::evaluate_element(const Node& node, std::int64_t index) const {
    const auto element = [&](ValueId value, std::int64_t i) {
        const Values& all = *m_nodes[value].as<ConstantOp>()->values;
        return all[all.size() == 1 ? 0 : i]; // `apply` does not broadcast a single value that it folds.
    };
    if (const auto* elementwise = node.as<ElementwiseOp>()) {
        std::array<double, 3> x = {};
        for (std::size_t k = 0; k < node.operands.size(); ++k) x[k] = element(node.operands[k], index);
        return function_info(elementwise->function).evaluate(x[0], x[1], x[2]);
    }
    if (const auto* reduction = node.as<ReduceOp>()) {
        const std::int64_t length = m_nodes[node.operands[0]].shape[1];
        double value = identity_of(reduction->function);
        for (std::int64_t k = 0; k < length; ++k)
            value =
                function_info(reduction->function).evaluate(value, element(node.operands[0], index * length + k), 0);
        return value;
    }
    if (node.as<GatherOp>()) {
        const std::int64_t source = gather_source(m_nodes, node, index, element(node.operands[1], index));
        return source < 0 ? 0 : element(node.operands[0], source);
    }
    const ViewSource source = view_source(m_nodes, node, index);
    return source.value < 0 ? node.as<LookupOp>()->fill : element(source.value, source.index);
}

Values GraphBuilder::evaluate(const Node& node) const {
    const Node& first = m_nodes[node.operands[0]];
    const Values& operand = *first.as<ConstantOp>()->values;
    if (node.as<TopOp>()) return top_positions(operand, first.shape[1], node.shape[1]);
    if (node.as<StridedOp>() && operand.size() == 1) {
        if (operand.floats.empty()) return {.integers = std::vector(node.elements(), operand.integers[0])};
        return {.floats = std::vector(node.elements(), operand.floats[0])};
    }
    Values result;
    for (std::int64_t i = 0, count = node.elements(); i < count; ++i)
        result.append(node.type, evaluate_element(node, i));
    return result;
}

std::shared_ptr<const Values> GraphBuilder::values_assuming(ValueId value, std::map<ValueId, ValueId>& assumed) {
    if (values(value) || assumed.empty()) return values(value);
    std::set<ValueId> pending; // In order, so operands come first.
    for (std::vector open = {value}; !open.empty();) {
        const ValueId id = open.back();
        open.pop_back();
        if (values(id) || assumed.contains(id) || !pending.insert(id).second) continue;
        const Node& node = m_nodes[id];
        if (node.as<InputOp>() || node.as<SuppressOp>() || node.is_layer()) return nullptr;
        charge(1);
        open.insert(open.end(), node.operands.begin(), node.operands.end());
    }
    for (const ValueId id : pending) {
        Node node = m_nodes[id];
        for (ValueId& operand : node.operands)
            if (!values(operand)) operand = assumed.at(operand);
        const ValueId folded = add(std::move(node));
        if (!values(folded)) return nullptr;
        assumed.emplace(id, folded);
    }
    return values(assumed.at(value));
}

} // namespace fn::gfx::detail
