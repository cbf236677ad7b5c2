#include "gfx/nn/detail/graph/graph_builder.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace fn::gfx::detail {
namespace {

constexpr std::size_t k_max_nodes = 1 << 20;

/// Whether indices[i] is first + i / repeat * step throughout.
bool is_progression(const std::vector<int>& indices, int repeat, std::int64_t step) {
    for (int i = 0; i < std::ssize(indices); ++i)
        if (indices[i] < 0 || indices[i] != indices[0] + i / repeat * step) return false;
    return indices.size() % repeat == 0;
}

/// Whether a change in the last place of an operand can change the result by a whole step.
bool has_steps(Function function) {
    using enum Function;
    constexpr std::array stepped = {floor, ceil, round, trunc, fmod, less, equal};
    return std::count(stepped.begin(), stepped.end(), function) > 0;
}

/// Some GPUs give 41 / 41 as just under 1. That matters where a quotient is rounded or compared before any kernel has
/// mixed it with others.
void make_divisions_exact(std::span<Node> nodes) {
    std::vector<bool> matters(nodes.size());
    for (std::size_t id = nodes.size(); id-- > 0;) {
        auto* op = std::get_if<ElementwiseOp>(&nodes[id].op);
        if (op && op->function == Function::div && matters[id]) op->function = Function::exact_div;
        if ((op && has_steps(op->function)) || (matters[id] && !nodes[id].is_kernel()))
            for (const ValueId operand : nodes[id].operands) matters[operand] = true;
    }
}

} // namespace

Shape broadcast_shape(const Shape& a, const Shape& b) {
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t i = 0; i < shorter.size(); ++i) {
        std::int64_t& size = result[result.size() - shorter.size() + i];
        if (size == 1) size = shorter[i];
        if (shorter[i] != 1 && shorter[i] != size)
            refuse(StatusCode::invalid_argument, "the shapes ", describe(a), " and ", describe(b), " do not broadcast");
    }
    return result;
}

void check_table_size(std::int64_t size) {
    if (size < 0 || size > k_max_table)
        refuse(StatusCode::limit_exceeded, "a table of ", size, " positions is outside the limits of 0 to ",
               k_max_table);
}

std::shared_ptr<const Values> GraphBuilder::values(ValueId value) const {
    const auto* constant = m_nodes[value].as<ConstantOp>();
    return constant ? constant->values : nullptr;
}

void GraphBuilder::name(ValueId value, const std::string& name) {
    if (m_nodes[value].name.empty()) m_nodes[value].name = name;
}

ValueId GraphBuilder::append(Node node) {
    if (m_nodes.size() >= k_max_nodes)
        refuse(StatusCode::limit_exceeded, "the graph is past the limit of ", k_max_nodes, " elementary operations");
    if (node.shape.size() > k_max_rank)
        refuse(StatusCode::limit_exceeded, "rank ", node.shape.size(), " is past the limit of ", k_max_rank);
    if (checked_elements(node.shape) == 0) {
        node.op = ConstantOp{std::make_shared<Values>()};
        node.operands.clear();
    }
    m_nodes.push_back(std::move(node));
    return static_cast<ValueId>(m_nodes.size()) - 1;
}

ValueId GraphBuilder::input(const Shape& shape, ElementType type) {
    if (checked_elements(shape) == 0) refuse(StatusCode::invalid_argument, "the shape ", describe(shape), " is empty");
    const int index = static_cast<int>(m_inputs.size());
    m_inputs.push_back(shape);
    const ValueId value = append({InputOp{index}, {}, shape, type});
    return index < k_bound_inputs ? value : apply(Function::copy, {value});
}

ValueId GraphBuilder::constant(const Shape& shape, ElementType type, Values values) {
    if (checked_elements(shape) != std::ssize(values))
        refuse(StatusCode::invalid_argument, values.size(), " values do not fill the shape ", describe(shape));
    return append({ConstantOp{std::make_shared<Values>(std::move(values))}, {}, shape, type});
}

ValueId GraphBuilder::weights(const Shape& shape, ElementType type, Values values) {
    m_fold_budget += 8 * std::ssize(values);
    return constant(shape, type, std::move(values));
}

ValueId GraphBuilder::scalar(double value, ElementType type) {
    Values one;
    one.append(type, value);
    return constant({}, type, std::move(one));
}

ValueId GraphBuilder::reshape(ValueId value, const Shape& shape) {
    const Node& from = m_nodes[value];
    if (checked_elements(shape) != from.elements())
        refuse(StatusCode::invalid_argument, "cannot reshape ", describe(from.shape), " to ", describe(shape));
    if (shape == from.shape) return value;
    if (from.as<ConstantOp>()) return append({from.op, {}, shape, from.type});
    return append({ReshapeOp{}, {from.as<ReshapeOp>() ? from.operands[0] : value}, shape, from.type});
}

ValueId GraphBuilder::retype(ValueId value, ElementType to) {
    if (type(value) == to) return value;
    if (values(value) && is_float(to) == is_float(type(value))) return append({node(value).op, {}, shape(value), to});
    return add({ReshapeOp{}, {value}, shape(value), to});
}

ValueId GraphBuilder::wrap(ValueId value) {
    const auto range = narrow_range(type(value));
    if (!range) return value;
    const double period = range->high - range->low + 1; // A power of two, so every step is exact.
    const Term x = Term{this, value}.retype(ElementType::float32);
    return retype((x - ((x - range->low) * (1 / period)).apply(Function::floor) * period).id, type(value));
}

ValueId GraphBuilder::cast(ValueId value, ElementType to) {
    if (type(value) == to) return value;
    if (to == ElementType::boolean) {
        const ValueId zero = scalar(0);
        return apply(Function::equal, {apply(Function::equal, {value, zero}), zero});
    }
    if (to == ElementType::float16) return retype(apply(Function::to_half, {value}), to);
    if (is_float(type(value)) && !is_float(to)) value = apply(Function::trunc, {value});
    return wrap(retype(value, to));
}

ValueId GraphBuilder::strided(ValueId value, const Shape& shape, StridedOp op, bool fold) {
    const std::int64_t elements = checked_elements(shape);
    bool dense = elements == m_nodes[value].elements() && op.offset == 0;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (shape[axis] == 1) op.strides[axis] = 0;
        dense = dense && (shape[axis] == 1 || op.strides[axis] == product(shape, axis + 1));
    }
    if (dense) return reshape(value, shape);
    Node node{std::move(op), {value}, shape, type(value)};
    return fold ? add(std::move(node)) : append(std::move(node));
}

ValueId GraphBuilder::windows(ValueId value, const Shape& shape, const Shape& strides) {
    return strided(value, shape, {0, strides}, false);
}

ValueId GraphBuilder::transpose(ValueId value, const std::vector<int>& order) {
    const Shape from = shape(value);
    std::vector<int> axes(from.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (!std::is_permutation(order.begin(), order.end(), axes.begin(), axes.end()))
        refuse(StatusCode::invalid_argument, describe(Shape(order.begin(), order.end())),
               " is no order of the axes of ", describe(from));
    const auto* view = node(value).as<StridedOp>(); // Turning such a view gives one more of its operand.
    const StridedOp before = view ? *view : StridedOp{0, dense_strides(from)};
    Shape to;
    Shape strides;
    for (const int axis : order) {
        to.push_back(from[axis]);
        strides.push_back(before.strides[axis]);
    }
    if (order == axes) return value;
    return strided(view ? node(value).operands[0] : value, to, {before.offset, strides}, view == nullptr);
}

ValueId GraphBuilder::slice(ValueId value, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
    Shape to = shape(value);
    StridedOp op{0, dense_strides(to)};
    if (const auto* view = node(value).as<StridedOp>()) { // A slice of such a view is one more of its operand.
        op = *view;
        value = node(value).operands[0];
    }
    op.offset += first * op.strides[axis];
    op.strides[axis] *= count > 1 ? step : 1;
    to[axis] = count;
    return strided(value, to, std::move(op), true);
}

ValueId GraphBuilder::broadcast(ValueId value, const Shape& to, bool fold) {
    Shape from = shape(value);
    if (broadcast_shape(from, to) != to)
        refuse(StatusCode::invalid_argument, "the shape ", describe(from), " does not broadcast to ", describe(to));
    from.insert(from.begin(), to.size() - from.size(), 1);
    Shape strides = dense_strides(from);
    for (std::size_t axis = 0; axis < to.size(); ++axis)
        if (from[axis] == 1) strides[axis] = 0;
    return strided(reshape(value, from), to, {0, strides}, fold);
}

ValueId GraphBuilder::expand(ValueId value, const Shape& shape) {
    return broadcast(value, shape, true);
}

ValueId GraphBuilder::lookup(ValueId value, int axis, std::vector<int> indices, float fill) {
    Shape to = shape(value);
    const std::int64_t size = to[axis];
    for (const int index : indices)
        if (index < -1 || index >= size)
            refuse(StatusCode::invalid_argument, "index ", index, " is outside an axis of size ", size);
    to[axis] = std::ssize(indices);
    charge(to[axis]);
    if (size == 0 || indices.empty()) return expand(scalar(fill, type(value)), to);

    // Evenly spaced positions, each repeated equally often, need no table.
    const auto change = std::find_if(indices.begin(), indices.end(), [&](int index) { return index != indices[0]; });
    const auto repeat = static_cast<int>(change - indices.begin());
    const std::int64_t step = change == indices.end() ? 1 : *change - indices[0];
    if (is_progression(indices, repeat, step)) {
        const ValueId picked = slice(value, axis, indices[0], to[axis] / repeat, step);
        Shape repeated = shape(picked);
        Shape strides = dense_strides(repeated);
        repeated.insert(repeated.begin() + axis + 1, repeat);
        strides.insert(strides.begin() + axis + 1, 0);
        return repeat == 1 ? picked : reshape(strided(picked, repeated, {0, strides}, true), to);
    }
    return add(
        {LookupOp{axis, std::make_shared<std::vector<int>>(std::move(indices)), fill}, {value}, to, type(value)});
}

ValueId GraphBuilder::gather(ValueId value, int axis, ValueId positions) {
    Shape to = shape(value);
    require(rank(positions) == rank(value), "positions of ", describe(shape(positions)), " do not fit ", describe(to));
    require_at_most(to[axis], k_max_table, "the size of an axis with computed indices");
    to[axis] = shape(positions)[axis];
    if (m_nodes[value].elements() == 0) return expand(scalar(0, type(value)), to);
    positions = broadcast(positions, to, values(value) && values(positions));
    return add({GatherOp{axis}, {value, positions}, to, type(value)});
}

ValueId GraphBuilder::concat(std::span<const ValueId> parts, int axis) {
    if (parts.size() == 1) return parts[0];
    const ValueId first = concat(parts.first(parts.size() / 2), axis);
    const ValueId second = concat(parts.subspan(parts.size() / 2), axis);
    Shape to = shape(first);
    Shape other = shape(second);
    if (product(other) == 0 && other.size() != to.size()) return first;
    if (product(to) == 0 && other.size() != to.size()) return second;
    if (other.size() != to.size() || axis >= std::ssize(to) ||
        !std::equal(to.begin(), to.begin() + axis, other.begin()) ||
        !std::equal(to.begin() + axis + 1, to.end(), other.begin() + axis + 1))
        refuse(StatusCode::invalid_argument, "cannot join ", describe(to), " and ", describe(other), " on axis ", axis);
    if (other[axis] == 0) return first;
    if (to[axis] == 0) return second;
    to[axis] += other[axis];
    return add({ConcatOp{axis}, {first, second}, to, type(first)});
}

ValueId GraphBuilder::apply(Function function, std::vector<ValueId> operands) {
    Shape to;
    bool constant = true;
    for (const ValueId operand : operands) {
        to = broadcast_shape(to, shape(operand));
        constant = constant && values(operand);
    }
    ElementType result = type(operands[function == Function::select ? 1 : 0]);
    if (function == Function::less || function == Function::equal) result = ElementType::boolean;
    const auto is_whole = [&](ValueId operand) { return shape(operand) == to; };
    const bool folds = constant && std::any_of(operands.begin(), operands.end(), is_whole);
    for (ValueId& operand : operands)
        if (!folds || m_nodes[operand].elements() != 1) operand = broadcast(operand, to, constant);
    return add({ElementwiseOp{function}, std::move(operands), to, result});
}

ValueId GraphBuilder::reduce(Function function, ValueId value, std::vector<int> axes) {
    std::sort(axes.begin(), axes.end());
    const Shape from = shape(value);
    Shape to = from;
    std::int64_t length = 1;
    for (const int axis : axes) length *= std::exchange(to[axis], 1);
    if (product(from) == 0) return expand(scalar(identity_of(function), type(value)), to);

    if (length <= k_unrolled_reduction) {
        const auto term = [&](std::int64_t index) {
            ValueId picked = value;
            for (const int axis : axes)
                picked = slice(picked, axis, std::exchange(index, index / from[axis]) % from[axis], 1);
            return picked;
        };
        ValueId folded = term(0);
        for (int i = 1; i < length; ++i) folded = apply(function, {folded, term(i)});
        return folded;
    }

    std::vector<int> order;
    for (int axis = 0; axis < std::ssize(from); ++axis)
        if (!std::binary_search(axes.begin(), axes.end(), axis)) order.push_back(axis);
    order.insert(order.end(), axes.begin(), axes.end());
    const std::int64_t rows = product(to);
    value = reshape(transpose(value, order), {rows, length});
    if (length > k_max_reduce_length) { // In pieces first, the last one padded.
        const std::int64_t pieces = (length + k_max_reduce_length - 1) / k_max_reduce_length;
        const std::int64_t piece = (length + pieces - 1) / pieces;
        const ValueId padding = broadcast(scalar(identity_of(function)), {rows, pieces * piece - length}, false);
        value = reshape(concat(std::array{value, padding}, 1), {rows, pieces, piece});
        value = reshape(reduce(function, value, {2}), {rows, pieces});
    }
    return reshape(add({ReduceOp{function}, {value}, {rows}, type(value)}), to);
}

ValueId GraphBuilder::top(ValueId value, std::int64_t count) {
    Shape to = shape(value);
    const std::int64_t length = std::exchange(to.back(), count);
    require(count >= 0 && count <= length, "an axis of size ", length, " has no top ", count);
    if (product(to) == 0) return constant(to, ElementType::int64, {});
    require_at_most(length, k_max_reduce_length, "the size of an axis that is sorted");
    const std::int64_t rows = product(to) / count;
    const ValueId keys = apply(Function::copy, {reshape(value, {rows, length})});
    return reshape(add({TopOp{}, {keys}, {rows, count}, ElementType::int64}), to);
}

ValueId GraphBuilder::suppress(ValueId boxes, float max_iou, std::int64_t count) {
    require_at_most(shape(boxes)[1], k_max_candidate_boxes, "the number of boxes");
    require_at_most(count, k_max_kept_boxes, "the number of boxes kept");
    return append(
        {SuppressOp{max_iou}, {apply(Function::copy, {boxes})}, {shape(boxes)[0], count}, ElementType::int64});
}

ValueId GraphBuilder::layer(Op op, ValueId value, const Shape& shape) {
    if (m_nodes[value].elements() == 0)
        refuse(StatusCode::invalid_argument, "the input ", describe(m_nodes[value].shape), " is empty");
    return append({std::move(op), {value}, shape, type(value)});
}

GraphData GraphBuilder::finish(std::span<const ValueId> outputs) {
    GraphData data;
    std::vector<ValueId> parts;
    std::int64_t end = 0;
    for (const ValueId output : outputs) {
        const std::int64_t gap = (k_output_alignment - end % k_output_alignment) % k_output_alignment;
        const std::int64_t count = m_nodes[output].elements();
        parts.push_back(broadcast(scalar(0), {gap}, false));
        parts.push_back(reshape(output, {count}));
        data.outputs.push_back({end + gap, count});
        data.output_shapes.push_back(shape(output));
        end += gap + count;
    }
    if (end == 0) parts.push_back(reshape(scalar(0), {1}));
    const ValueId all = concat(parts, 0);
    append({ElementwiseOp{Function::copy}, {all}, shape(all)});
    make_divisions_exact(m_nodes);
    data.nodes = std::move(m_nodes);
    data.inputs = std::move(m_inputs);
    return data;
}

} // namespace fn::gfx::detail
