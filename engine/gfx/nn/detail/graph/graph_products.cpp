// Sums of products: a ProductOp where they are a product of matrices, and otherwise a reduction.
#include "gfx/nn/detail/graph/graph_builder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fn::gfx::detail {
namespace {

/// With fewer rows or columns than this a tile shares few loads, and a reduction is as quick.
constexpr std::int64_t k_min_matrix_side = 4;

enum ProductRole : std::uint8_t { item_axes, row_axes, column_axes, summed_axes };

} // namespace

ValueId GraphBuilder::contract(ValueId a, ValueId b, const std::vector<int>& axes) {
    const Shape left = shape(a), right = shape(b);
    Shape to = broadcast_shape(left, right);
    std::array<std::vector<int>, 4> roles;
    std::array<std::int64_t, 4> sizes{1, 1, 1, 1};
    bool sums_both = true;
    for (int axis = 0; axis < std::ssize(to); ++axis) {
        const bool is_summed = std::ranges::count(axes, axis) > 0, in_both = left[axis] == right[axis];
        const ProductRole role = is_summed          ? summed_axes
                                 : in_both          ? item_axes
                                 : right[axis] == 1 ? row_axes
                                                    : column_axes;
        roles[role].push_back(axis);
        sizes[role] *= is_summed ? std::exchange(to[axis], 1) : to[axis];
        sums_both = sums_both && (in_both || !is_summed);
    }
    const auto [items, rows, columns, depth] = sizes;
    if (!sums_both || !is_float(type(a)) || (values(a) && values(b)) || items == 0 ||
        std::min(rows, columns) < k_min_matrix_side || depth <= k_unrolled_reduction || depth > k_max_product_depth)
        return reduce(Function::add, apply(Function::mul, {a, b}), axes);

    const auto order_of = [&](std::initializer_list<ProductRole> wanted) {
        std::vector<int> order;
        for (const ProductRole role : wanted) order.insert(order.end(), roles[role].begin(), roles[role].end());
        return order;
    };
    a = reshape(transpose(a, order_of({item_axes, summed_axes, row_axes, column_axes})), {items, depth, 1, rows});
    b = reshape(transpose(b, order_of({item_axes, column_axes, summed_axes, row_axes})), {items, columns, 1, depth});
    const ValueId result = append({ProductOp{}, {a, b}, {items, columns, 1, rows}, type(a)});

    Shape stored;
    std::vector<int> back(to.size());
    for (const int axis : order_of({item_axes, column_axes, row_axes, summed_axes})) {
        back[axis] = static_cast<int>(stored.size());
        stored.push_back(to[axis]);
    }
    return transpose(reshape(result, stored), back);
}

} // namespace fn::gfx::detail
