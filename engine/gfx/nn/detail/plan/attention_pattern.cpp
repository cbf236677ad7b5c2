#include "gfx/nn/detail/plan/attention_pattern.h"

#include "gfx/nn/detail/plan/norm_patterns.h"

#include <cmath>
#include <utility>

namespace fn::gfx::detail {
namespace {

/// A position's bias and a mask. Each more doubles the search.
constexpr int k_max_score_biases = 3;
/// A mask's number this low is the same added to a product as put in its place. One of -1e9 is not.
constexpr float k_max_fill = -1e20F;

struct Scaled {
    View view;
    double factor = 1;
};

/// A term of the scores or, with `fill`, the condition of a mask over the terms before it.
struct Bias {
    Scaled term;
    std::optional<float> fill = {};
    bool fills_where_true = false;
};

/// A product, and what is added to it.
struct Scores {
    Scaled product;
    std::vector<Bias> biases = {};
};

bool is_function(const Node& node, Function function) {
    return node.as<ElementwiseOp>() && node.as<ElementwiseOp>()->function == function;
}

/// [items, a, 1, b] as [items, b, 1, a].
View swapped(ValueId value, const Shape& shape) {
    return turned_view(value, shape, {0, 3, 2, 1});
}

/// Follows a view down through products with a number.
Scaled without_factors(std::span<const Node> nodes, Scaled scaled) {
    for (;;) {
        scaled.view = deepest(nodes, scaled.view);
        const Node& node = nodes[scaled.view.base];
        const bool divides = is_function(node, Function::div);
        if (!divides && !is_function(node, Function::mul)) return scaled;
        const auto number = [&](int side) { return repeated_number(nodes, scaled.view.of(node.operands[side])); };
        const int side = !divides && number(0) ? 0 : 1;
        const double by = number(side).value_or(0);
        const double factor = divides ? scaled.factor / by : scaled.factor * by;
        if (!std::isnormal(static_cast<float>(factor))) return scaled;
        scaled = {scaled.view.of(node.operands[1 - side]), factor};
    }
}

std::optional<Scores> find_scores(std::span<const Node> nodes, Scaled scaled, int biases) {
    scaled = without_factors(nodes, scaled);
    const Node& node = nodes[scaled.view.base];
    if (node.as<ProductOp>()) return Scores{scaled};
    for (int side = 0; side < 2 && biases > 0 && is_function(node, Function::add); ++side) {
        if (auto scores = find_scores(nodes, {scaled.view.of(node.operands[side]), scaled.factor}, biases - 1)) {
            scores->biases.push_back({{scaled.view.of(node.operands[1 - side]), scaled.factor}});
            return scores;
        }
    }
    for (int side = 1; side < 3 && biases > 0 && is_function(node, Function::select); ++side) {
        const double number = repeated_number(nodes, scaled.view.of(node.operands[side])).value_or(0);
        const float fill = static_cast<float>(number) * static_cast<float>(scaled.factor);
        if (!(fill <= k_max_fill)) continue;
        if (auto scores = find_scores(nodes, {scaled.view.of(node.operands[3 - side]), scaled.factor}, biases - 1)) {
            scores->biases.push_back({{scaled.view.of(node.operands[0])}, fill, side == 1});
            return scores;
        }
    }
    return {};
}

/// PyTorch exports select(is_nan(p), 0, p), for rows whose keys are all masked. Moves a view of that on to p.
bool take_off_nan_guard(std::span<const Node> nodes, View& view) {
    const Node& node = nodes[view.base];
    if (!is_function(node, Function::select) || repeated_number(nodes, view.of(node.operands[1])) != 0.0) return false;
    const View test = deepest(nodes, view.of(node.operands[0])), value = deepest(nodes, view.of(node.operands[2]));
    if (!is_function(nodes[test.base], Function::is_nan) ||
        deepest(nodes, test.of(nodes[test.base].operands[0])) != value)
        return false;
    view = value;
    return true;
}

/// The sum of the biases, which are views as [items, keys, 1, queries], as AttentionOp takes it.
ValueId add_biases(NodeList& list, std::span<const Bias> biases, const Shape& shape) {
    const Shape turned = {shape[0], shape[3], 1, shape[1]};
    ValueId sum = -1;
    for (const auto& [scaled, fill, fills_where_true] : biases) {
        const auto& [view, factor] = scaled;
        ValueId term = list.add(swapped(list.add(view, shape), shape), turned);
        if (fill) {
            ValueId yes = list.add_number(*fill, turned), no = sum < 0 ? list.add_number(0, turned) : sum;
            if (!fills_where_true) std::swap(yes, no);
            sum = list.add({ElementwiseOp{Function::select}, {term, yes, no}, turned});
            continue;
        }
        if (factor != 1)
            term = list.add({ElementwiseOp{Function::mul}, {term, list.add_number(factor, turned)}, turned});
        sum = sum < 0 ? term : list.add({ElementwiseOp{Function::add}, {sum, term}, turned});
    }
    return sum;
}

/// `weights` is taken as `shape`, [items, keys, 1, queries], and `values` as [items, width, 1, keys].
std::optional<ValueId> add_weighted(NodeList& list, View weights, const Shape& shape, const View& values,
                                    std::int64_t width) {
    weights = deepest(list.nodes(), weights);
    const bool zero_for_nan = take_off_nan_guard(list.nodes(), weights);
    const auto* norm = list[weights.base].as<NormaliseOp>();
    if (!norm || !norm->softmax || !keeps_channels(list, weights, shape)) return {};
    const auto scores = find_scores(list.nodes(), {weights.of(list[weights.base].operands[0])}, k_max_score_biases);
    if (!scores) return {};

    // The product's channels come from its second operand, and may be the keys or the queries.
    const View& view = scores->product.view;
    const Node product = list[view.base];
    const bool keys_second = product.shape == shape && is_identity(list.nodes(), view);
    const Shape first = list[product.operands[0]].shape, second = list[product.operands[1]].shape;
    const std::int64_t items = shape[0], depth = first[1];
    if (depth > k_max_attention_depth || (!keys_second && (product.shape != Shape{items, shape[3], 1, shape[1]} ||
                                                           view != swapped(view.base, product.shape).merged())))
        return {};
    Scaled queries = without_factors(list.nodes(), {whole_view(product.operands[0], first)});
    Scaled keys = without_factors(list.nodes(), {swapped(product.operands[1], second)});
    if (!keys_second) std::swap(queries, keys);
    const auto scale = static_cast<float>(scores->product.factor * queries.factor * keys.factor);
    if (!std::isnormal(scale)) return {};

    std::vector operands = {list.add(queries.view, {items, depth, 1, shape[3]}),
                            list.add(keys.view, {items, depth, 1, shape[1]}),
                            list.add(values, {items, width, 1, shape[1]})};
    if (!scores->biases.empty()) operands.push_back(add_biases(list, scores->biases, shape));
    return list.add({AttentionOp{scale, zero_for_nan}, operands, {items, width, 1, shape[3]}});
}

} // namespace

std::optional<ValueId> add_attention(NodeList& list, const Node& product) {
    const ValueId a = product.operands[0], b = product.operands[1];
    const Shape first = list[a].shape, second = list[b].shape;
    if (const auto result = add_weighted(list, whole_view(a, first), first, whole_view(b, second), second[1]))
        return list.add(whole_view(*result, product.shape), product.shape, product.type);
    const auto result =
        add_weighted(list, swapped(b, second), {second[0], second[3], 1, second[1]}, swapped(a, first), first[3]);
    if (!result) return {};
    return list.add(swapped(*result, list[*result].shape), product.shape, product.type);
}

} // namespace fn::gfx::detail
