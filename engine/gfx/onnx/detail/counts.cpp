#include "gfx/onnx/detail/counts.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// The pads of the largest rank.
constexpr std::int64_t k_max_size_list = 2 * k_max_rank;
/// Bounds the recursion. Each operator's result is resolved as it is made, so real chains are much shorter.
constexpr int k_max_size_depth = 64;

} // namespace

std::optional<LinearSize> add_sizes(LinearSize a, LinearSize b, std::int64_t factor) {
    const auto is_small = [](LinearSize s) { return std::max(std::abs(s.base), std::abs(s.step)) <= k_max_elements; };
    if (!is_small(a) || !is_small(b) || !is_small({factor}) || (a.varies() && b.varies() && a.count != b.count))
        return {};
    LinearSize sum{a.base + factor * b.base, a.step + factor * b.step, std::max(a.count, b.count)};
    if (!sum.varies()) sum.count = -1;
    return is_small(sum) ? std::optional(sum) : std::nullopt;
}

LinearSize Counts::add(Term count, std::int64_t bound) {
    if (const auto known = m_graph.values(count.id)) return {static_cast<std::int64_t>((*known)[0])};
    const ValueId stored = count.reshape({}).retype(ElementType::int64).apply(Function::copy).id;
    m_bounds[stored] = bound;
    return {0, 1, stored};
}

LinearSize Counts::of_flags(ValueId source, Term flags) {
    if (const auto found = m_by_source.find(source); found != m_by_source.end()) return found->second;
    const std::int64_t bound = product(flags.shape());
    return m_by_source[source] =
               add(flags.retype(ElementType::int64).reshape({bound}).reduce(Function::add, {0}), bound);
}

void Counts::add_overflow(Term flags) {
    const Term any = flags.reshape({product(flags.shape())}).reduce(Function::max, {0}).reshape({});
    m_overflow = m_overflow ? m_overflow->apply(Function::max, any) : any;
}

std::int64_t Counts::at_bound(LinearSize size) const {
    return size.base + (size.varies() ? size.step * m_bounds.at(size.count) : 0);
}

Term Counts::value(LinearSize size) const {
    const Term base{&m_graph, m_graph.scalar(static_cast<double>(size.base), ElementType::int64)};
    return size.varies() ? base + base.with(size.count) * static_cast<double>(size.step) : base;
}

std::optional<std::vector<LinearSize>> Counts::resolve(ValueId list) {
    const std::int64_t length = m_graph.node(list).elements();
    if (length > k_max_size_list || is_float(m_graph.type(list))) return {};
    std::vector<LinearSize> sizes;
    for (std::int64_t i = 0; i < length; ++i) {
        const auto size = element(list, i, 0);
        if (!size) return {};
        sizes.push_back(*size);
    }
    return sizes;
}

std::optional<LinearSize> Counts::element(ValueId value, std::int64_t index, int depth) {
    if (m_bounds.contains(value)) return LinearSize{0, 1, value};
    const Node& node = m_graph.node(value);
    if (depth > k_max_size_depth || is_float(node.type)) return {};
    if (const auto known = m_graph.values(value)) {
        if (!(std::abs((*known)[index]) <= k_max_elements)) return {};
        return LinearSize{static_cast<std::int64_t>((*known)[index])};
    }
    if (const auto found = m_elements.find({value, index}); found != m_elements.end()) return found->second;
    m_graph.charge(16); // About the size of an entry.
    std::optional<LinearSize> result;
    if (node.is_view()) {
        const ViewSource source = view_source(m_graph.nodes(), node, index);
        if (source.value >= 0) result = element(source.value, source.index, depth + 1);
    } else if (node.as<ElementwiseOp>()) {
        result = computed(node, index, depth + 1);
    }
    return m_elements[{value, index}] = result;
}

std::optional<LinearSize> Counts::computed(const Node& node, std::int64_t index, int depth) {
    const Function function = node.as<ElementwiseOp>()->function;
    const auto a = element(node.operands[0], index, depth);
    if (!a || node.operands.size() < 2) return {};
    if (function == Function::select)
        return a->varies() ? std::nullopt : element(node.operands[a->base != 0 ? 1 : 2], index, depth);
    const auto b = element(node.operands[1], index, depth);
    if (!b) return {};
    if (function == Function::add) return add_sizes(*a, *b);
    if (function == Function::mul && !b->varies()) return add_sizes({}, *a, b->base);
    if (function == Function::mul && !a->varies()) return add_sizes({}, *b, a->base);
    const auto difference = add_sizes(*a, *b, -1);
    if (function == Function::sub || !difference) return difference;
    if (function != Function::equal) return {};
    const std::int64_t first = difference->base, last = at_bound(*difference);
    if (std::min(first, last) > 0 || std::max(first, last) < 0) return LinearSize{0};
    return difference->varies() ? std::nullopt : std::optional(LinearSize{1});
}

} // namespace fn::gfx::detail
