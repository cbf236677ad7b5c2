#include "gfx/nn/detail/plan/simplify.h"

#include "gfx/nn/detail/plan/attention_pattern.h"
#include "gfx/nn/detail/plan/norm_patterns.h"

#include <utility>

namespace fn::gfx::detail {
namespace {

/// f(T(a), b) as T(f(a, inverse of T(b))), if `a` is the latest of the operands that follow a layer.
std::optional<ValueId> add_before_transposition(NodeList& list, Node node) {
    View turned;
    for (const ValueId operand : node.operands) {
        const View view = deepest(list.nodes(), operand);
        if (view.base > turned.base && list.follows_layer(view.base) && is_permutation(list.nodes(), view))
            turned = view;
    }
    if (turned.base < 0 || is_identity(list.nodes(), turned)) return {};
    const Shape shape = std::exchange(node.shape, list[turned.base].shape);
    const View back = inverse(turned);
    for (ValueId& operand : node.operands) operand = list.add(back.of(operand), node.shape, list[operand].type);
    const ElementType type = node.type;
    return list.add(turned.of(list.add(std::move(node))), shape, type);
}

/// One view in place of a chain of them. A single view stays as it was exported.
ValueId shorten_chain(NodeList& list, ValueId value) {
    int views = 0;
    const View view = deepest(list.nodes(), value);
    for (ValueId at = value; at != view.base; at = list[at].operands[0]) views += list[at].as<StridedOp>() ? 1 : 0;
    return views > 1 ? list.add(view, Shape(list[value].shape), list[value].type) : value;
}

/// `node`'s operands are in the list.
ValueId add_simplified(NodeList& list, Node node) {
    std::optional<ValueId> better;
    if (node.is_layer())
        for (ValueId& operand : node.operands) operand = shorten_chain(list, operand);
    if (node.as<ProductOp>()) better = add_attention(list, node);
    if (node.as<ConvOp>()) fold_layer_norm(list, node);
    if (const auto* op = node.as<ElementwiseOp>(); op && op->function != Function::copy)
        better = add_before_transposition(list, node);
    if (better) return *better;

    const ValueId added = list.add(node);
    const View view = deepest(list.nodes(), added);
    return node.as<StridedOp>() && is_identity(list.nodes(), view) ? list.add(view, node.shape, node.type) : added;
}

} // namespace

std::vector<Node> simplify(std::span<const Node> nodes) {
    const auto readers = find_readers(nodes);
    NodeList list;
    std::vector<ValueId> ids(nodes.size(), -1);
    const auto renumbered = [&](Node node) {
        for (ValueId& operand : node.operands) operand = ids[operand];
        return node;
    };
    for (ValueId id = 0; id + 1 < std::ssize(nodes); ++id) {
        if (readers[id].empty()) continue;
        const std::optional<ValueId> norm = add_norm(list, {nodes, ids}, id);
        ids[id] = norm ? *norm : add_simplified(list, renumbered(nodes[id]));
        list.name(ids[id], nodes[id].name);
    }
    return list.finish(renumbered(nodes.back()));
}

} // namespace fn::gfx::detail
