// Operators that pick elements by their indices, or that find indices.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fn::gfx::detail {
namespace {

int checked_index(std::int64_t index, std::int64_t size) {
    require(index >= -size && index < size, "index ", index, " is outside an axis of size ", size);
    return static_cast<int>(index < 0 ? index + size : index);
}

/// Counts negative indices from the end. Those that are known at load must lie within the axis.
Term from_start(Term indices, std::int64_t size) {
    require(!is_float(indices.type()), "the indices are not integers");
    if (const auto known = indices.graph->values(indices.id)) {
        indices.graph->charge(std::ssize(*known));
        const auto end = static_cast<double>(size);
        for (const double index : known->integers)
            require(index >= -end && index < end, "index ", index, " is outside an axis of size ", size);
    }
    return (indices < 0).select(indices + static_cast<double>(size), indices);
}

Term gather(OnnxNode& node) {
    const Term x = node.input(0);
    const Term picked = node.input(1);
    const int axis = checked_axis(node.integer("axis", 0), x.rank());
    const std::int64_t size = x.shape()[axis];
    Shape shape = x.shape();
    const Shape inserted = picked.shape();
    shape.insert(shape.erase(shape.begin() + axis), inserted.begin(), inserted.end());
    if (!node.graph.values(picked.id))
        return x.gather(axis, from_start(picked, size).reshape(along_axis(x.rank(), axis, product(inserted))))
            .reshape(shape);
    std::vector<int> indices;
    for (const std::int64_t index : node.known_integers(1)) indices.push_back(checked_index(index, size));
    return x.with(node.graph.lookup(x.id, axis, std::move(indices))).reshape(shape);
}

Term gather_elements(OnnxNode& node) {
    Term x = node.input(0);
    const Term indices = node.input(1);
    const int axis = checked_axis(node.integer("axis", 0), x.rank());
    require(indices.rank() == x.rank(), "the indices ", describe(indices.shape()), " have another rank than ",
            describe(x.shape()));
    for (int other = 0; other < x.rank(); ++other) {
        if (other == axis) continue;
        require(indices.shape()[other] <= x.shape()[other], "the indices ", describe(indices.shape()), " reach past ",
                describe(x.shape()));
        x = x.slice(other, 0, indices.shape()[other]);
    }
    return x.gather(axis, from_start(indices, x.shape()[axis]));
}

Term gather_tuples(OnnxNode& node) {
    const Term x = node.input(0, 1);
    const Term indices = node.input(1, 1);
    const Shape from = x.shape();
    Shape shape = indices.shape();
    const std::int64_t depth = shape.back();
    shape.pop_back();
    const std::int64_t batch_axes = node.integer("batch_dims", 0);
    require(batch_axes >= 0 && batch_axes <= std::ssize(shape) && depth >= 1 && depth <= x.rank() - batch_axes &&
                std::equal(shape.begin(), shape.begin() + batch_axes, from.begin()),
            "the indices ", describe(indices.shape()), " with batch_dims = ", batch_axes, " do not fit ",
            describe(from));
    const auto first = static_cast<int>(batch_axes);
    const auto last = static_cast<int>(batch_axes + depth);
    const std::int64_t batch = product(from, 0, first);
    const Term tuples = indices.reshape({batch, product(shape, first), depth});
    Term row = from_start(tuples.slice(2, 0, 1), from[first]);
    for (int axis = first + 1; axis < last; ++axis) {
        const auto size = static_cast<double>(from[axis]);
        const Term index = from_start(tuples.slice(2, axis - first, 1), from[axis]);
        row = index.clamp(0, size - 1).apply(Function::equal, index).select(row * size + index, row.number(-1));
    }
    shape.insert(shape.end(), from.begin() + last, from.end());
    return x.reshape({batch, product(from, first, last), product(from, last)}).gather(1, row).reshape(shape);
}

/// What exporters write for an assignment to a slice. Each row of the result is picked from the data or the updates.
Term scatter(OnnxNode& node) {
    node.choice("reduction", {"none"});
    const Term x = node.input(0, 1);
    const Shape shape = x.shape();
    const std::int64_t depth = node.input(1, 1).shape().back();
    require(depth >= 1 && depth <= x.rank(), "indices of length ", depth, " do not fit rank ", x.rank());
    const std::int64_t rows = product(shape, 0, static_cast<int>(depth));
    const std::int64_t row = product(shape, static_cast<int>(depth));
    const Shape indices = node.known_integers(1);
    const std::int64_t updates = std::ssize(indices) / depth;
    node.graph.charge(rows);
    std::vector<int> sources = axis_range(0, static_cast<int>(rows));
    for (std::int64_t update = 0; update < updates; ++update) {
        std::int64_t target = 0;
        for (int axis = 0; axis < depth; ++axis)
            target = target * shape[axis] + checked_index(indices[update * depth + axis], shape[axis]);
        sources[target] = static_cast<int>(rows + update);
    }
    const std::array parts = {x.reshape({rows, row}).id, node.input(2).reshape({updates, row}).id};
    return x.with(node.graph.lookup(node.graph.concat(parts, 0), 0, std::move(sources))).reshape(shape);
}

Term top_k(OnnxNode& node) {
    const Term x = node.input(0, 1);
    const int axis = checked_axis(node.integer("axis", -1), x.rank());
    const Shape count = node.list("k", 1);
    require(count.size() == 1, "k has ", count.size(), " values, not one");
    const Term keys = (node.integer("largest", 1) != 0 ? x : x * -1).transpose(axis_to_end(x.rank(), axis));
    const Term indices = x.with(node.graph.top(keys.id, count[0])).transpose(axis_from_end(x.rank(), axis));
    node.more_outputs.push_back(indices);
    return x.gather(axis, indices);
}

Term one_hot(OnnxNode& node) {
    const Term indices = node.input(0).cast(ElementType::int64);
    const std::vector<double> depths = node.known_numbers(1);
    require(depths.size() == 1 && depths[0] >= 1 && depths[0] <= k_max_table, "depth must be one number from 1 to ",
            k_max_table);
    require(node.input(2).shape() == Shape{2}, "values is ", describe(node.input(2).shape()), ", not [2]");
    const double depth = std::trunc(depths[0]);
    const int rank = indices.rank() + 1, axis = checked_axis(node.integer("axis", -1), rank);
    Shape shape = indices.shape();
    shape.insert(shape.begin() + axis, 1);
    // Before opset 11 a negative index is outside the axis.
    const Term index = (node.opset < 11 ? indices : (indices < 0).select(indices + depth, indices)).reshape(shape);
    return index.apply(Function::equal, node.positions(rank, axis, static_cast<std::int64_t>(depth)))
        .select(node.input(2).slice(0, 1, 1), node.input(2).slice(0, 0, 1));
}

Term triangle(OnnxNode& node) {
    const Term x = node.input(0, 2);
    const Shape shape = x.shape();
    const Term rows = node.positions(2, 0, shape[x.rank() - 2]), columns = node.positions(2, 1, shape.back());
    const Term diagonal = node.has_input(1) ? rows + node.input(1).reshape({}) : rows;
    return (node.integer("upper", 1) != 0 ? columns < diagonal : diagonal < columns).select(x.number(0), x);
}

constexpr Operator k_index_operators[] = {
    {"Gather", 2, "axis", gather},
    {"GatherElements", 2, "axis", gather_elements},
    {"GatherND", 2, "batch_dims", gather_tuples},
    {"OneHot", 3, "axis", one_hot},
    {"ScatterND", 3, "reduction", scatter},
    {"TopK", 2, "axis k largest sorted", top_k},
    {"Trilu", 2, "upper", triangle},
};

} // namespace

std::span<const Operator> index_operators() {
    return k_index_operators;
}

} // namespace fn::gfx::detail
