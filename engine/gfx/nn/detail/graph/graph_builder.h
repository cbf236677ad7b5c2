// Makes a graph's nodes, checking every shape, and computes at once whatever depends on constants alone.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

#include <map>

namespace fn::gfx::detail {

/// The longest axis that a lookup can give, and the most elements that folding may expand a constant to.
constexpr std::int64_t k_max_table = 1 << 24;
constexpr std::size_t k_max_rank = 16;
/// A reduction this short is written out, so that it fuses with its neighbours.
constexpr std::int64_t k_unrolled_reduction = 4;

/// Every method refuses by throwing. Axes are counted from 0 and lie within the rank.
class GraphBuilder {
public:
    std::span<const Node> nodes() const { return m_nodes; }
    const Node& node(ValueId value) const { return m_nodes[value]; }
    Shape shape(ValueId value) const { return m_nodes[value].shape; }
    int rank(ValueId value) const { return static_cast<int>(m_nodes[value].shape.size()); }
    ElementType type(ValueId value) const { return m_nodes[value].type; }
    /// Null unless the value is a constant.
    FNGFX_EXPORT std::shared_ptr<const Values> values(ValueId value) const;
    FNGFX_EXPORT void name(ValueId value, const std::string& name);

    FNGFX_EXPORT ValueId input(const Shape& shape, ElementType type = ElementType::float32);
    FNGFX_EXPORT ValueId constant(const Shape& shape, ElementType type, Values values);
    /// A constant that the model holds. It adds to the budget of `charge`.
    FNGFX_EXPORT ValueId weights(const Shape& shape, ElementType type, Values values);
    FNGFX_EXPORT ValueId scalar(double value, ElementType type = ElementType::float32);

    FNGFX_EXPORT ValueId reshape(ValueId value, const Shape& shape);
    /// Converts as C does: a fraction is dropped, a narrow integer wraps, and a half float is rounded.
    FNGFX_EXPORT ValueId cast(ValueId value, ElementType type);
    /// The same numbers, which the caller knows to suit the type.
    FNGFX_EXPORT ValueId retype(ValueId value, ElementType type);
    /// Brings a value of a narrow integer type back into its range, as overflow does. Other types stay as they are.
    FNGFX_EXPORT ValueId wrap(ValueId value);
    /// See StridedOp. It is not folded, since it may repeat each element many times.
    FNGFX_EXPORT ValueId windows(ValueId value, const Shape& shape, const Shape& strides);
    FNGFX_EXPORT ValueId transpose(ValueId value, const std::vector<int>& order);
    /// Positions first, first + step, ... along an axis.
    FNGFX_EXPORT ValueId slice(ValueId value, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);
    /// Broadcasts by NumPy's rules to exactly `shape`.
    FNGFX_EXPORT ValueId expand(ValueId value, const Shape& shape);
    /// See LookupOp.
    FNGFX_EXPORT ValueId lookup(ValueId value, int axis, std::vector<int> indices, float fill = 0);
    /// See GatherOp. The positions are broadcast to the value's shape on every other axis.
    FNGFX_EXPORT ValueId gather(ValueId value, int axis, ValueId positions);
    FNGFX_EXPORT ValueId concat(std::span<const ValueId> parts, int axis);

    /// Broadcasts the operands together.
    FNGFX_EXPORT ValueId apply(Function function, std::vector<ValueId> operands);
    /// Folds distinct axes with add, mul, min or max, and leaves them with size 1.
    FNGFX_EXPORT ValueId reduce(Function function, ValueId value, std::vector<int> axes);
    /// The sum of a * b over distinct axes, which it leaves with size 1. Both have one rank, and broadcast together.
    /// In graph_products.cpp.
    FNGFX_EXPORT ValueId contract(ValueId a, ValueId b, const std::vector<int>& axes);
    /// See TopOp: the first `count` positions along the last axis.
    FNGFX_EXPORT ValueId top(ValueId value, std::int64_t count);
    /// See SuppressOp. Each row keeps up to `count` boxes.
    FNGFX_EXPORT ValueId suppress(ValueId boxes, float max_iou, std::int64_t count);
    /// A ConvOp or PoolOp whose geometry the caller has checked.
    FNGFX_EXPORT ValueId layer(Op op, ValueId value, const Shape& shape);

    /// Adds a finished graph that reads `inputs` in place of its own, and gives its outputs. In graph_embedding.cpp.
    FNGFX_EXPORT std::vector<ValueId> embed(const GraphData& graph, std::span<const ValueId> inputs);

    /// Counts elements that are computed at load against a budget, so that a small file cannot take long to import.
    FNGFX_EXPORT void charge(std::int64_t elements);

    /// What a value is if each key of `assumed` is the constant beside it. Null if it still depends on an input or on
    /// a layer. `assumed` keeps what is worked out on the way.
    FNGFX_EXPORT std::shared_ptr<const Values> values_assuming(ValueId value, std::map<ValueId, ValueId>& assumed);

    /// Ends the graph. The builder is spent.
    FNGFX_EXPORT GraphData finish(std::span<const ValueId> outputs);

private:
    ValueId append(Node node);
    ValueId add(Node node);
    ValueId strided(ValueId value, const Shape& shape, StridedOp op, bool fold);
    ValueId broadcast(ValueId value, const Shape& shape, bool fold);
    /// These are in graph_folding.cpp.
    Values evaluate(const Node& node) const;
    double evaluate_element(const Node& node, std::int64_t index) const;

    std::vector<Node> m_nodes;
    std::vector<Shape> m_inputs;
    std::int64_t m_fold_budget = 4 * k_max_table;
};

/// What folding no values with add, mul, min or max gives.
double identity_of(Function function);
/// The shape that two broadcast to.
FNGFX_EXPORT Shape broadcast_shape(const Shape& a, const Shape& b);
/// Refuses a table of indices or weights that is longer than k_max_table.
FNGFX_EXPORT void check_table_size(std::int64_t size);

/// A value with arithmetic, so that an operator is written as its formula.
struct Term {
    GraphBuilder* graph;
    ValueId id;

    Shape shape() const { return graph->shape(id); }
    int rank() const { return graph->rank(id); }
    ElementType type() const { return graph->type(id); }
    Term with(ValueId other) const { return {graph, other}; }
    Term number(double value) const { return with(graph->scalar(value, type())); }
    Term reshape(const Shape& shape) const { return with(graph->reshape(id, shape)); }
    Term cast(ElementType to) const { return with(graph->cast(id, to)); }
    Term retype(ElementType to) const { return with(graph->retype(id, to)); }
    Term expand(const Shape& shape) const { return with(graph->expand(id, shape)); }
    Term slice(int axis, std::int64_t first, std::int64_t count) const {
        return with(graph->slice(id, axis, first, count));
    }
    Term gather(int axis, Term positions) const { return with(graph->gather(id, axis, positions.id)); }
    Term transpose(const std::vector<int>& order) const { return with(graph->transpose(id, order)); }
    Term reduce(Function function, const std::vector<int>& axes) const {
        return with(graph->reduce(function, id, axes));
    }
    Term apply(Function function) const { return with(graph->apply(function, {id})); }
    Term apply(Function function, Term other) const { return with(graph->apply(function, {id, other.id})); }
    Term apply(Function function, double other) const { return apply(function, number(other)); }
    Term clamp(double low, double high) const { return apply(Function::max, low).apply(Function::min, high); }
    /// `yes` where this is not zero, else `no`.
    Term select(Term yes, Term no) const { return with(graph->apply(Function::select, {id, yes.id, no.id})); }

    Term operator+(auto other) const { return apply(Function::add, other); }
    Term operator-(auto other) const { return apply(Function::sub, other); }
    Term operator*(auto other) const { return apply(Function::mul, other); }
    Term operator/(auto other) const { return apply(Function::div, other); }
    Term operator<(auto other) const { return apply(Function::less, other); }
};

} // namespace fn::gfx::detail
