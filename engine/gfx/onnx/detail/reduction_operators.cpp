// Operators that sum or compare along axes: reductions, softmax, normalisations and matrix products.
#include "gfx/detail/gpu.h"
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fn::gfx::detail {
namespace {

using Reduction = Term (*)(Term, const std::vector<int>&);

template <Function function>
Term fold(Term x, const std::vector<int>& axes) {
    return x.reduce(function, axes);
}
constexpr Reduction sum = fold<Function::add>;

Term maximum(Term x, const std::vector<int>& axes) {
    const auto pooled = as_global_pool(x, PoolKind::global_max, axes);
    return pooled ? *pooled : x.reduce(Function::max, axes);
}

Term mean(Term x, const std::vector<int>& axes) {
    std::int64_t count = 1;
    for (const int axis : axes) count *= x.shape()[axis];
    if (!is_float(x.type())) return sum(x, axes).apply(Function::quotient, static_cast<double>(count));
    const auto pooled = as_global_pool(x, PoolKind::global_average, axes);
    return pooled ? *pooled : sum(x, axes) / static_cast<double>(count);
}

Term sum_of_magnitudes(Term x, const std::vector<int>& axes) {
    return sum(x.apply(Function::abs), axes);
}

Term sum_of_squares(Term x, const std::vector<int>& axes) {
    return sum(x * x, axes);
}

Term length(Term x, const std::vector<int>& axes) {
    return sum_of_squares(x, axes).apply(Function::sqrt);
}

Term log_sum(Term x, const std::vector<int>& axes) {
    return sum(x, axes).apply(Function::log);
}

Term log_sum_exp(Term x, const std::vector<int>& axes) {
    const Term top = maximum(x, axes).clamp(-3e38, 3e38); // Finite, so that an infinity does not cancel itself.
    return log_sum((x - top).apply(Function::exp), axes) + top;
}

Term drop_axes(const OnnxNode& node, Term x, const std::vector<int>& axes) {
    if (node.integer("keepdims", 1)) return x;
    Shape shape;
    for (int axis = 0; axis < x.rank(); ++axis)
        if (std::count(axes.begin(), axes.end(), axis) == 0) shape.push_back(x.shape()[axis]);
    return x.reshape(shape);
}

template <Reduction reduction>
Term reduce(OnnxNode& node) {
    const Term x = node.input(0);
    std::vector<int> axes = checked_axes(node.list("axes", 1), x.rank());
    if (axes.empty() && !node.integer("noop_with_empty_axes", 0)) axes = axis_range(0, x.rank());
    const Term result = drop_axes(node, reduction(x, axes), axes);
    return is_float(x.type()) ? result : result.apply(Function::trunc);
}

template <Reduction reduction>
Term global_pool(OnnxNode& node) {
    const Term x = node.input(0, 3);
    return reduction(x, axis_range(2, x.rank()));
}

template <Function extreme>
Term position_of(OnnxNode& node) {
    const Term x = node.input(0).apply(Function::copy);
    const int axis = checked_axis(node.integer("axis", 0), x.rank());
    const std::int64_t size = x.shape()[axis];
    const Term positions = node.positions(x.rank(), axis, size);
    const bool last = node.integer("select_last_index", 0) != 0;
    const Term hits = x.apply(Function::equal, x.reduce(extreme, {axis}))
                          .select(positions, positions.number(last ? 0 : static_cast<double>(size - 1)));
    return drop_axes(node, hits.reduce(last ? Function::max : Function::min, {axis}), {axis});
}

/// Along each row of a matrix, the sum of the values before each one, and of itself if `inclusive`.
Term running_sums(const OnnxNode& node, Term x, bool inclusive) {
    // Each sum reads its whole block, in one dispatch. Longer rows add the sums of the blocks before.
    constexpr std::int64_t block = 32;
    const std::int64_t rows = x.shape()[0], size = x.shape()[1];
    if (size <= block) {
        // Selected, not multiplied by 0, so that an infinity or a NaN does not reach the sums before it.
        const Term counted = node.positions(3, 2, size) < node.positions(3, 1, size) + (inclusive ? 1 : 0);
        return sum(counted.select(x.reshape({rows, 1, size}), x.number(0)), {2}).reshape(x.shape());
    }
    const std::int64_t blocks = ceil_div(size, block);
    const Term zeros = x.number(0).expand({rows, blocks * block - size});
    const Term parts = x.with(x.graph->concat(std::array{x.id, zeros.id}, 1)).reshape({rows * blocks, block});
    const Term before = running_sums(node, sum(parts, {1}).reshape({rows, blocks}), false);
    const Term sums = running_sums(node, parts, inclusive) + before.reshape({rows * blocks, 1});
    return sums.reshape({rows, blocks * block}).slice(1, 0, size);
}

Term cumulative_sum(OnnxNode& node) {
    const Term x = node.input(0, 1);
    const Shape axes = node.known_integers(1);
    require(axes.size() == 1, "it needs one axis, and has ", axes.size());
    const int axis = checked_axis(axes[0], x.rank());
    if (product(x.shape()) == 0) return x;
    const std::int64_t size = x.shape()[axis];
    const auto in_order = [&](Term rows) {
        return node.integer("reverse", 0) ? rows.with(node.graph.slice(rows.id, 1, size - 1, size, -1)) : rows;
    };
    const Term moved = x.transpose(axis_to_end(x.rank(), axis));
    const Term rows = moved.reshape({product(x.shape()) / size, size});
    const Term sums = in_order(running_sums(node, in_order(rows), node.integer("exclusive", 0) == 0));
    return sums.reshape(moved.shape()).transpose(axis_from_end(x.rank(), axis));
}

template <bool logarithm>
Term softmax(OnnxNode& node) {
    const Term x = node.input(0);
    const bool flattens = node.opset < 13; // Then it runs over every axis from `axis` on.
    const int axis = checked_axis(node.integer("axis", flattens ? 1 : -1), x.rank());
    const std::vector<int> axes = axis_range(axis, flattens ? x.rank() : axis + 1);
    const Term shifted = x - maximum(x, axes);
    const Term power = shifted.apply(Function::exp);
    return logarithm ? shifted - log_sum(power, axes) : power / sum(power, axes);
}

Term per_channel(const OnnxNode& node, std::size_t index) {
    const Term x = node.input(0, 2);
    return node.input(index).reshape(along_axis(x.rank(), 1, x.shape()[1]));
}

Term deviation(const OnnxNode& node, Term variance) {
    return (variance + node.number("epsilon", 1e-5)).apply(Function::sqrt);
}

/// With the batch's own statistics. Exports for inference have this too: it is how NFNet and BiT standardise weights.
Term normalize_by_batch(OnnxNode& node) {
    const Term x = node.input(0, 2);
    std::vector<int> axes = axis_range(2, x.rank());
    axes.push_back(0);
    const Term centre = mean(x, axes), centred = x - centre, variance = mean(centred * centred, axes);
    const double kept = node.number("momentum", 0.9);
    for (const auto& [index, now] : {std::pair{3, centre}, {4, variance}})
        node.more_outputs.push_back((per_channel(node, index) * kept + now * (1 - kept)).reshape({x.shape()[1]}));
    return centred * (per_channel(node, 1) / deviation(node, variance)) + per_channel(node, 2);
}

Term batch_normalization(OnnxNode& node) {
    if (node.integer("training_mode", 0)) return normalize_by_batch(node);
    if (!node.integer("is_test", 1) || node.output_count > 1)
        refuse(StatusCode::unsupported, "training mode is not supported before opset 14");
    const auto parameter = [&](std::size_t index) {
        if (node.integer("spatial", 1) || node.input(index).rank() <= 1) return per_channel(node, index);
        Shape item = node.input(0, 2).shape(); // Before opset 9, each position could have its own.
        item[0] = 1;
        return node.input(index).reshape(item);
    };
    const Term scale = parameter(1) / deviation(node, parameter(4));
    return node.input(0) * scale + (parameter(2) - parameter(3) * scale);
}

/// Gives zero mean and unit variance over the axes from `first` on.
Term standardize(const OnnxNode& node, Term x, int first) {
    if (node.integer("stash_type", 1) != 1) refuse(StatusCode::unsupported, "stash_type must be float");
    const std::vector<int> axes = axis_range(first, x.rank());
    const Term centred = x - mean(x, axes);
    return centred / deviation(node, mean(centred * centred, axes));
}

Term instance_normalization(OnnxNode& node) {
    return standardize(node, node.input(0, 3), 2) * per_channel(node, 1) + per_channel(node, 2);
}

Term layer_normalization(OnnxNode& node) {
    const Term x = node.input(0);
    const Term scaled = standardize(node, x, checked_axis(node.integer("axis", -1), x.rank())) * node.input(1);
    return node.has_input(2) ? scaled + node.input(2) : scaled;
}

Term group_normalization(OnnxNode& node) {
    const Term x = node.input(0, 2);
    const Shape shape = x.shape();
    const std::int64_t groups = node.integer("num_groups");
    require(groups >= 1 && shape[1] % groups == 0, groups, " groups do not divide ", shape[1], " channels");
    const Term grouped = standardize(node, x.reshape({shape[0], groups, product(shape, 1) / groups}), 2);
    if (node.opset >= 21) return grouped.reshape(shape) * per_channel(node, 1) + per_channel(node, 2);
    return (grouped * node.input(1).reshape({groups, 1}) + node.input(2).reshape({groups, 1})).reshape(shape);
}

Term lp_normalization(OnnxNode& node) {
    const Term x = node.input(0);
    const std::vector<int> axes = {checked_axis(node.integer("axis", -1), x.rank())};
    const std::int64_t p = node.integer("p", 2);
    require(p == 1 || p == 2, "p is ", p, ", not 1 or 2");
    const Term norm = p == 1 ? sum_of_magnitudes(x, axes) : length(x, axes);
    return norm.select(x / norm, x);
}

/// [M, K] by a constant [N, K] is a 1x1 convolution over M pixels.
Term multiply_by_weights(Term rows, Term weights) {
    const std::int64_t m = rows.shape()[0];
    const std::int64_t k = rows.shape()[1];
    const std::int64_t n = weights.shape()[0];
    rows.graph->charge(n);
    const ConvOp op{{.out_channels = static_cast<int>(n)}, rows.graph->values(weights.id), std::vector<float>(n)};
    const Term pixels = rows.transpose({1, 0}).reshape({1, k, 1, m});
    return rows.with(rows.graph->layer(op, pixels.id, {1, n, 1, m})).reshape({n, m}).transpose({1, 0});
}

/// [..., M, K] by [..., N, K] gives [..., M, N].
Term multiply_rows(Term a, Term b) {
    Shape left = a.shape();
    Shape right = b.shape();
    const std::int64_t k = left.back();
    require(k == right.back(), "rows of ", k, " values cannot multiply columns of ", right.back());
    if (b.rank() == 2 && is_float(b.type()) && b.graph->values(b.id) && !a.graph->values(a.id) && product(left) > 0 &&
        product(right) > 0) {
        const Term rows = a.reshape({product(left) / k, k});
        left.back() = right[0];
        return multiply_by_weights(rows, b).reshape(left);
    }
    left.insert(left.end() - 1, 1);
    right.insert(right.end() - 2, 1);
    left.insert(left.begin(), std::max(left.size(), right.size()) - left.size(), 1);
    right.insert(right.begin(), left.size() - right.size(), 1);
    const int last = static_cast<int>(left.size()) - 1;
    const Term sums = a.with(a.graph->contract(a.reshape(left).id, b.reshape(right).id, {last}));
    Shape result = sums.shape();
    result.pop_back();
    return sums.reshape(result);
}

Term swap_last_axes(Term x) {
    std::vector<int> order = axis_range(0, x.rank());
    std::swap(order[order.size() - 1], order[order.size() - 2]);
    return x.transpose(order);
}

Term matrix_product(OnnxNode& node) {
    const Term a = node.input(0, 1);
    const Term b = node.input(1, 1);
    const auto as_row = [](Term vector) { return vector.reshape({1, vector.shape()[0]}); };
    const Term result = multiply_rows(a.rank() == 1 ? as_row(a) : a, b.rank() == 1 ? as_row(b) : swap_last_axes(b));
    Shape shape = result.shape();
    if (a.rank() == 1) shape.erase(shape.end() - 2);
    if (b.rank() == 1) shape.pop_back();
    return result.reshape(shape);
}

Term general_matrix_product(OnnxNode& node) {
    const Term a = node.input(0);
    const Term b = node.input(1);
    require(a.rank() == 2 && b.rank() == 2, describe(a.shape()), " and ", describe(b.shape()),
            " are not both matrices");
    const auto scaled = [&](Term x, const char* factor) {
        return node.number(factor, 1) == 1 ? x : x * node.number(factor, 1);
    };
    const Term result = scaled(multiply_rows(node.integer("transA", 0) ? swap_last_axes(a) : a,
                                             node.integer("transB", 0) ? b : swap_last_axes(b)),
                               "alpha");
    if (!node.has_input(2)) return result;
    const Term biased = result + scaled(node.input(2), "beta");
    require(biased.shape() == result.shape(), "the bias ", describe(node.input(2).shape()), " does not broadcast to ",
            describe(result.shape()));
    return biased;
}

constexpr std::string_view k_reduce_attributes = "axes keepdims noop_with_empty_axes";

constexpr Operator k_reduction_operators[] = {
    {"ArgMax", 1, "axis keepdims select_last_index", position_of<Function::max>},
    {"ArgMin", 1, "axis keepdims select_last_index", position_of<Function::min>},
    {"BatchNormalization", 5, "epsilon is_test momentum spatial training_mode", batch_normalization},
    {"CumSum", 2, "exclusive reverse", cumulative_sum},
    {"Gemm", 3, "alpha beta broadcast transA transB", general_matrix_product},
    {"GlobalAveragePool", 1, "", global_pool<mean>},
    {"GlobalMaxPool", 1, "", global_pool<maximum>},
    {"GroupNormalization", 3, "epsilon num_groups stash_type", group_normalization},
    {"InstanceNormalization", 3, "epsilon", instance_normalization},
    {"LayerNormalization", 3, "axis epsilon stash_type", layer_normalization},
    {"LogSoftmax", 1, "axis", softmax<true>},
    {"LpNormalization", 1, "axis p", lp_normalization},
    {"MatMul", 2, "", matrix_product},
    {"ReduceL1", 2, k_reduce_attributes, reduce<sum_of_magnitudes>},
    {"ReduceL2", 2, k_reduce_attributes, reduce<length>},
    {"ReduceLogSum", 2, k_reduce_attributes, reduce<log_sum>},
    {"ReduceLogSumExp", 2, k_reduce_attributes, reduce<log_sum_exp>},
    {"ReduceMax", 2, k_reduce_attributes, reduce<maximum>},
    {"ReduceMean", 2, k_reduce_attributes, reduce<mean>},
    {"ReduceMin", 2, k_reduce_attributes, reduce<fold<Function::min>>},
    {"ReduceProd", 2, k_reduce_attributes, reduce<fold<Function::mul>>},
    {"ReduceSum", 2, k_reduce_attributes, reduce<sum>},
    {"ReduceSumSquare", 2, k_reduce_attributes, reduce<sum_of_squares>},
    {"Softmax", 1, "axis", softmax<false>},
};

} // namespace

std::optional<Term> as_global_pool(Term x, PoolKind kind, std::vector<int> axes) {
    std::sort(axes.begin(), axes.end());
    Shape shape = x.shape();
    if (x.rank() != 4 || axes != axis_range(2, 4) || product(shape) == 0 || product(shape, 2) > k_max_reduce_length ||
        x.graph->values(x.id))
        return {};
    shape[2] = shape[3] = 1;
    return x.with(x.graph->layer(PoolOp{{.kind = kind}}, x.id, shape));
}

std::span<const Operator> reduction_operators() {
    return k_reduction_operators;
}

} // namespace fn::gfx::detail
