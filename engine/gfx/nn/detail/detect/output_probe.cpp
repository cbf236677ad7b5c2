#include "gfx/nn/detail/detect/output_probe.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace fn::gfx::detail {

namespace {

// A detector's decoding is a few dozen operators deep. These bound the stack and the time that any other graph takes.
constexpr int k_max_probe_depth = 256;
constexpr std::size_t k_max_probed_values = 1 << 20;

/// A sigmoid is 0 or 1 here, to a float's precision.
constexpr double k_far_level = 30;
/// Quantising moves a value by a step or two, of 256.
constexpr double k_probe_slack = 0.02;

bool is_ratio(double a, double b, double ratio) {
    return b > 0 && std::abs(a / b / ratio - 1) < 0.1;
}

} // namespace

OutputProbe::OutputProbe(const Graph& graph, int output, const OutputTable& table)
    : m_graph(*graph.data), m_first(m_graph.outputs.at(output).first), m_table(table) {}

double OutputProbe::at(int row, int column, double level) {
    if (row >= m_table.rows || column >= m_table.columns) return NAN;
    return evaluate(static_cast<ValueId>(m_graph.nodes.size()) - 1, m_first + m_table.index(row, column), level, 0);
}

double OutputProbe::evaluate(ValueId value, std::int64_t index, double level, int depth) {
    if (const auto known = m_known.find({level, value, index}); known != m_known.end()) return known->second;
    if (depth > k_max_probe_depth || m_known.size() > k_max_probed_values) return NAN;
    return m_known[{level, value, index}] = compute(m_graph.nodes[value], index, level, depth + 1);
}

double OutputProbe::compute(const Node& node, std::int64_t index, double level, int depth) {
    if (node.is_layer() || node.as<InputOp>()) return level;
    if (const auto* constant = node.as<ConstantOp>()) return (*constant->values)[index];
    if (node.is_view()) {
        const ViewSource source = view_source(m_graph.nodes, node, index);
        return source.value < 0 ? node.as<LookupOp>()->fill : evaluate(source.value, source.index, level, depth);
    }
    if (const auto* op = node.as<ElementwiseOp>()) {
        std::array<double, 3> x{};
        for (std::size_t i = 0; i < node.operands.size(); ++i) x[i] = evaluate(node.operands[i], index, level, depth);
        if (std::ranges::any_of(x, [](double value) { return std::isnan(value); })) return NAN;
        return function_info(op->function).evaluate(x[0], x[1], x[2]);
    }
    if (const auto* op = node.as<ReduceOp>()) {
        const std::int64_t length = m_graph.nodes[node.operands[0]].shape[1];
        double folded = evaluate(node.operands[0], index * length, level, depth);
        for (std::int64_t i = 1; i < length && !std::isnan(folded); ++i) {
            const double next = evaluate(node.operands[0], index * length + i, level, depth);
            folded = std::isnan(next) ? next : function_info(op->function).evaluate(folded, next, 0);
        }
        return folded;
    }
    m_met_choice = true;
    return NAN;
}

bool OutputProbe::is_chance(int column) {
    return std::ranges::all_of(std::array{-k_far_level, 0.0, k_far_level}, [&](double level) {
        const double value = at(0, column, level);
        return value >= -k_probe_slack && value <= 1 + k_probe_slack;
    });
}

bool OutputProbe::is_picked(int column) {
    m_known.clear();
    m_met_choice = false;
    at(0, column, 0);
    return m_met_choice;
}

OutputProbe::BoxTraits OutputProbe::box() {
    // The first row is at the top left, the second beside it, and the last at the bottom right with the largest size.
    const int last = m_table.rows - 1;
    const auto size = [&](double level) { return at(last, 2, level); };
    const double travel = std::abs(at(last, 0, 0) - at(0, 0, 0)) + std::abs(at(last, 1, 0) - at(0, 1, 0));
    constexpr double k_least_stride = 8;
    const bool placed = travel > 0.25;
    const auto is_far_share = [&](int axis) {
        return at(last, axis, 0) > 0.5 && at(last, axis, 0) < 1 + k_probe_slack;
    };
    return {.placed = placed,
            .in_pixels = at(last, 0, 1) > k_least_stride || at(last, 1, 1) > k_least_stride,
            .in_shares = placed && is_far_share(0) && is_far_share(1),
            .centred = std::abs(at(1, 2, 1) - at(0, 2, 1)) < k_least_stride / 2,
            .exponential = is_ratio(size(1), size(0), std::numbers::e) && is_ratio(size(0), size(-1), std::numbers::e),
            .saturating = is_ratio(size(k_far_level), size(0), 4)};
}

} // namespace fn::gfx::detail
