#include "gfx/nn/detail/plan/node_list.h"

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {
namespace {

/// Numbers that are equal only for nodes that give the same value. Tables count as equal if they are the same object.
struct NodeKey {
    std::vector<std::int64_t> numbers;

    void put(std::integral auto number) { numbers.push_back(static_cast<std::int64_t>(number)); }
    void put(double number) { put(std::bit_cast<std::int64_t>(number)); }
    void put(const void* table) { put(reinterpret_cast<std::intptr_t>(table)); }
    void put(glm::ivec2 pair) { all(pair.x, pair.y); }
    void put(const Padding& pad) { all(pad.top, pad.left, pad.bottom, pad.right); }
    template <class T>
    void put(const std::vector<T>& list) {
        put(list.size());
        for (const T& item : list) put(item);
    }
    void all(const auto&... values) { (put(values), ...); }

    void operator()(const ReshapeOp&) {}
    void operator()(const TopOp&) {}
    void operator()(const ProductOp&) {}
    void operator()(const InputOp& op) { put(op.index); }
    void operator()(const ConstantOp& op) { op.values->size() == 1 ? put((*op.values)[0]) : put(op.values.get()); }
    void operator()(const StridedOp& op) { all(op.offset, op.strides); }
    void operator()(const LookupOp& op) { all(op.axis, op.indices.get(), op.fill); }
    void operator()(const GatherOp& op) { put(op.axis); }
    void operator()(const ConcatOp& op) { put(op.axis); }
    void operator()(const ElementwiseOp& op) { put(static_cast<int>(op.function)); }
    void operator()(const ReduceOp& op) { put(static_cast<int>(op.function)); }
    void operator()(const SuppressOp& op) { put(op.max_iou); }
    void operator()(const NormaliseOp& op) { all(op.softmax, op.epsilon); }
    void operator()(const AttentionOp& op) { all(op.scale, op.zero_for_nan); }
    void operator()(const ConvOp& op) {
        const ConvDesc& d = op.desc;
        all(d.kernel, d.stride, d.dilation, d.pad, d.groups, d.transposed, op.weights.get(), op.bias,
            op.epsilon.has_value(), op.epsilon.value_or(0));
    }
    void operator()(const PoolOp& op) {
        const PoolDesc& d = op.desc;
        all(static_cast<int>(d.kind), d.kernel, d.stride, d.dilation, d.pad, d.ceil_mode, d.count_include_pad);
    }
};

} // namespace

ValueId NodeList::add(Node node) {
    NodeKey key;
    key.all(node.op.index(), node.operands, node.shape, static_cast<int>(node.type));
    std::visit(key, node.op);
    const auto [known, is_new] = m_known.emplace(std::move(key.numbers), static_cast<ValueId>(m_nodes.size()));
    if (is_new) {
        const bool keeps_places = node.as<ElementwiseOp>() || node.as<ReshapeOp>();
        m_follows_layer.push_back(
            node.is_layer() ||
            (keeps_places && std::ranges::any_of(node.operands, [&](ValueId id) { return follows_layer(id); })));
        m_nodes.push_back(std::move(node));
    }
    return known->second;
}

ValueId NodeList::add(const View& view, const Shape& shape, ElementType type) {
    const auto reshaped = [&](ValueId id) {
        return m_nodes[id].shape == shape && m_nodes[id].type == type ? id : add({ReshapeOp{}, {id}, shape, type});
    };
    const View source = deepest(m_nodes, view);
    if (is_identity(m_nodes, source)) return reshaped(source.base);
    // Axes that follow those of `shape` let a kernel load whole slices.
    Node node{StridedOp{source.offset, {}}, {source.base}, {}, type};
    const View refined = compose(whole_view(-1, shape), source).value_or(source);
    for (const auto [size, stride] : refined.axes) {
        node.shape.push_back(size);
        std::get<StridedOp>(node.op).strides.push_back(stride);
    }
    return reshaped(add(std::move(node)));
}

ValueId NodeList::add_number(double value, const Shape& shape) {
    const ValueId one = add({ConstantOp{std::make_shared<Values>(Values{{static_cast<float>(value)}})}, {}, {}});
    return add(View{one, 0, {{product(shape), 0}}}, shape);
}

void NodeList::name(ValueId id, const std::string& name) {
    if (m_nodes[id].name.empty()) m_nodes[id].name = name;
}

std::vector<Node> NodeList::finish(Node last) {
    m_nodes.push_back(std::move(last));
    return std::move(m_nodes);
}

} // namespace fn::gfx::detail
