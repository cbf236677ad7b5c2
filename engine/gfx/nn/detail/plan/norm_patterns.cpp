#include "gfx/nn/detail/plan/norm_patterns.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fn::gfx::detail {
namespace {

/// A value as [outer, length, inner], of which the middle axis is reduced.
struct Rows {
    std::int64_t outer = 1, length = 1, inner = 1;

    [[nodiscard]] Shape shape() const { return {outer, length, 1, inner}; }
    friend bool operator==(const Rows&, const Rows&) = default;
};

/// One number for each row, repeated along it.
struct Statistic {
    ValueId value = -1;
    Rows rows = {};
};

/// Every method takes and gives imported values, where -1 stands for no match and matches nothing.
class NormMatcher {
public:
    NormMatcher(const NodeList& list, const Imported& imported)
        : m_list(list), m_nodes(imported.nodes), m_ids(imported.ids) {}

    struct Match {
        ValueId input;
        Rows rows;
        NormaliseOp op;
    };

    [[nodiscard]] std::optional<Match> match(ValueId division) const {
        const ValueId dividend = operand(division, Function::div, 0);
        const auto [divisor, rows] = statistic(operand(division, Function::div, 1));
        const bool softmax = reduces(divisor, Function::add, dividend, rows);
        const ValueId centred = softmax ? operand(dividend, Function::exp, 0) : dividend;
        const ValueId input = operand(centred, Function::sub, 0);
        const Statistic centre = statistic(operand(centred, Function::sub, 1));
        if (divisor < 0 || centre.rows != rows || rows.length > k_max_normalised_length) return {};
        if (softmax)
            return reduces(centre.value, Function::max, input, rows) ? std::optional(Match{input, rows, {true, 0}})
                                                                     : std::nullopt;
        const ValueId padded = operand(divisor, Function::sqrt, 0);
        const std::optional<double> epsilon = number(operand(padded, Function::add, 1));
        const ValueId squares = sum_in_mean(operand(padded, Function::add, 0), rows);
        const ValueId square =
            squares < 0 || !m_nodes[squares].as<ReduceOp>() ? -1 : deepest(m_nodes, m_nodes[squares].operands[0]).base;
        if (!epsilon || !is_square(square, centred) || !reduces(squares, Function::add, square, rows) ||
            !reduces(sum_in_mean(centre.value, rows), Function::add, input, rows))
            return {};
        return Match{input, rows, {false, static_cast<float>(*epsilon)}};
    }

private:
    [[nodiscard]] ValueId unshaped(ValueId id) const {
        while (id >= 0 && m_nodes[id].as<ReshapeOp>()) id = m_nodes[id].operands[0];
        return id;
    }

    [[nodiscard]] ValueId operand(ValueId id, Function function, int index) const {
        const auto* op = id < 0 ? nullptr : m_nodes[unshaped(id)].as<ElementwiseOp>();
        return op && op->function == function ? m_nodes[unshaped(id)].operands[index] : -1;
    }

    [[nodiscard]] std::optional<double> number(ValueId id) const {
        return id < 0 ? std::nullopt : repeated_number(m_nodes, deepest(m_nodes, id));
    }

    [[nodiscard]] Statistic statistic(ValueId id) const {
        if (id < 0) return {};
        const View view = deepest(m_nodes, id);
        const auto repeats = std::ranges::find(view.axes, 0, &Axis::stride);
        if (repeats == view.axes.end()) return {};
        Rows rows{.length = repeats->size};
        for (auto axis = view.axes.begin(); axis != view.axes.end(); ++axis)
            if (axis != repeats) (axis < repeats ? rows.outer : rows.inner) *= axis->size;
        const View wanted{view.base, 0, {{rows.outer, rows.inner}, {rows.length, 0}, {rows.inner, 1}}};
        return view == wanted.merged() ? Statistic{view.base, rows} : Statistic{};
    }

    /// Compared in the list, where equal nodes are one.
    [[nodiscard]] bool same_elements(ValueId a, const View& b) const {
        return deepest(m_list.nodes(), m_ids[a]) == deepest(m_list.nodes(), b.of(m_ids[b.base]));
    }

    [[nodiscard]] bool reduces(ValueId id, Function function, ValueId input, const Rows& rows) const {
        if (id < 0 || input < 0) return false;
        const Node& node = m_nodes[unshaped(id)];
        return node.as<ReduceOp>() && node.as<ReduceOp>()->function == function &&
               node.elements() == rows.outer * rows.inner &&
               same_elements(node.operands[0], turned_view(input, rows.shape(), {0, 3, 1}));
    }

    [[nodiscard]] ValueId sum_in_mean(ValueId mean, const Rows& rows) const {
        const bool divides = number(operand(mean, Function::div, 1)) == static_cast<double>(rows.length);
        return divides ? unshaped(operand(mean, Function::div, 0)) : -1;
    }

    [[nodiscard]] bool is_square(ValueId id, ValueId root) const {
        const auto is_root = [&](ValueId factor) {
            return factor >= 0 && same_elements(factor, whole_view(root, m_nodes[root].shape));
        };
        return (is_root(operand(id, Function::mul, 0)) && is_root(operand(id, Function::mul, 1))) ||
               (is_root(operand(id, Function::pow, 0)) && number(operand(id, Function::pow, 1)) == 2.0);
    }

    const NodeList& m_list;
    std::span<const Node> m_nodes;
    std::span<const ValueId> m_ids;
};

/// The step from one channel to the next, if a view taken as `shape` moves along axis 1 alone.
std::optional<std::int64_t> channel_step(const View& view, const Shape& shape) {
    const View merged = view.merged();
    const auto moving = std::ranges::find_if(merged.axes, [](const Axis& axis) { return axis.stride != 0; });
    const std::int64_t step = moving == merged.axes.end() ? 0 : moving->stride;
    const View wanted{view.base, view.offset, {{shape[0], 0}, {shape[1], step}, {product(shape, 2), 0}}};
    return merged == wanted.merged() ? std::optional(step) : std::nullopt;
}

/// The value for each channel, if the view taken as `shape` is a finite constant that varies along no other axis.
std::optional<std::vector<double>> by_channel(std::span<const Node> nodes, const View& view, const Shape& shape) {
    const View source = deepest(nodes, view);
    const auto* constant = nodes[source.base].as<ConstantOp>();
    const std::optional<std::int64_t> step = channel_step(source, shape);
    if (!constant || !step) return {};
    std::vector<double> values;
    for (std::int64_t channel = 0; channel < shape[1]; ++channel)
        if (!std::isfinite(values.emplace_back((*constant->values)[source.offset + channel * *step]))) return {};
    return values;
}

/// If `view` is of `function` of some value and a constant by channel, moves it on to that value and gives the
/// constant.
std::optional<std::vector<double>> take_off(std::span<const Node> nodes, View& view, Function function,
                                            const Shape& shape) {
    const Node& node = nodes[view.base];
    for (int side = 0; side < 2 && node.as<ElementwiseOp>() && node.as<ElementwiseOp>()->function == function; ++side) {
        if (auto values = by_channel(nodes, view.of(node.operands[side]), shape)) {
            view = deepest(nodes, view.of(node.operands[1 - side]));
            return values;
        }
    }
    return {};
}

} // namespace

std::optional<ValueId> add_norm(NodeList& list, const Imported& imported, ValueId division) {
    const Node& node = imported.nodes[division];
    const auto match = node.as<ElementwiseOp>() ? NormMatcher(list, imported).match(division) : std::nullopt;
    if (!match) return {};
    // A transposed value is normalised as it lies, along the axis that has become its rows.
    Rows rows = match->rows;
    View input = deepest(list.nodes(), imported.ids[match->input]);
    View result = whole_view(-1, node.shape);
    const std::optional<View> row = compose({-1, 0, {{rows.length, rows.inner}}}, input);
    if (is_permutation(list.nodes(), input) && compose(whole_view(-1, rows.shape()), input) && row &&
        row->axes.size() == 1) {
        rows.inner = row->axes[0].stride;
        rows.outer = node.elements() / rows.length / rows.inner;
        result = std::exchange(input, whole_view(input.base, rows.shape()));
    }
    const ValueId norm = list.add({match->op, {list.add(input, rows.shape())}, rows.shape(), node.type});
    return list.add(result.of(norm), node.shape, node.type);
}

bool keeps_channels(const NodeList& list, const View& view, const Shape& shape) {
    const Shape& from = list[view.base].shape;
    const std::optional<View> channels = compose(view, {-1, 0, {{from[0], 0}, {from[1], 1}, {from[3], 0}}});
    return shape[1] == from[1] && channels && channels->offset == 0 && channel_step(*channels, shape) == 1;
}

void fold_layer_norm(NodeList& list, Node& conv) {
    auto& op = std::get<ConvOp>(conv.op);
    const Shape shape = list[conv.operands[0]].shape;
    const ConvDesc& desc = op.desc;
    if (desc.kernel != glm::ivec2(1) || desc.stride != glm::ivec2(1) || desc.pad != Padding{} || desc.groups != 1 ||
        desc.transposed || product(conv.shape, 2) != product(shape, 2) || shape[1] % 4 != 0)
        return;
    View view = deepest(list.nodes(), conv.operands[0]);
    const auto shifts = take_off(list.nodes(), view, Function::add, shape);
    const auto scales = take_off(list.nodes(), view, Function::mul, shape);
    const auto* norm = list[view.base].as<NormaliseOp>();
    if (!norm || norm->softmax || !keeps_channels(list, view, shape)) return;

    Values weights = *op.weights;
    auto weight = weights.floats.begin();
    for (float& bias : op.bias) {
        double shifted = bias;
        for (std::int64_t channel = 0; channel < shape[1]; ++channel, ++weight) {
            if (shifts) shifted += *weight * (*shifts)[channel];
            if (scales) *weight = static_cast<float>(*weight * (*scales)[channel]);
        }
        bias = static_cast<float>(shifted);
    }
    op.weights = std::make_shared<Values>(std::move(weights));
    op.epsilon = norm->epsilon;
    conv.operands = {list.add(view.of(list[view.base].operands[0]), shape)};
}

} // namespace fn::gfx::detail
