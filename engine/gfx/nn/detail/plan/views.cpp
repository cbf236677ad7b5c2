#include "gfx/nn/detail/plan/views.h"

#include <algorithm>
#include <utility>

namespace fn::gfx::detail {
namespace {

/// Bounds the time that a graph of nothing but views takes to plan. Exporters' chains have under ten.
constexpr int k_max_composed_views = 32;

std::vector<Axis> dense_axes(const View& view) {
    std::vector<Axis> axes = view.axes;
    std::int64_t unit = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); unit *= axis++->size) axis->stride = unit;
    return axes;
}

} // namespace

View View::merged() const {
    View result{base, offset};
    for (const Axis& axis : axes) {
        if (axis.size == 1) continue;
        if (!result.axes.empty() && result.axes.back().stride == axis.size * axis.stride)
            result.axes.back() = {result.axes.back().size * axis.size, axis.stride};
        else
            result.axes.push_back(axis);
    }
    return result;
}

View whole_view(ValueId value, const Shape& shape) {
    View view{value};
    for (int axis = 0; axis < std::ssize(shape); ++axis) view.axes.push_back({shape[axis], product(shape, axis + 1)});
    return view;
}

View strided_view(const Node& node) {
    const auto& [offset, strides] = *node.as<StridedOp>();
    View view{node.operands[0], offset};
    for (std::size_t axis = 0; axis < strides.size(); ++axis) view.axes.push_back({node.shape[axis], strides[axis]});
    return view;
}

View turned_view(ValueId value, const Shape& shape, const std::vector<int>& order) {
    View view{value};
    for (const int axis : order) view.axes.push_back({shape[axis], product(shape, axis + 1)});
    return view;
}

// `inner`'s axes are the digits of a number. Strides say the result only if no sum of `outer`'s steps carries.
std::optional<View> compose(const View& outer, const View& inner) {
    const View strided = inner.merged();
    const std::vector<Axis> digits = dense_axes(strided);
    View result{inner.base, inner.offset};
    std::vector<std::int64_t> highest;
    for (std::size_t d = 0; d < digits.size(); ++d) {
        highest.push_back(outer.offset / digits[d].stride % digits[d].size);
        result.offset += highest[d] * strided.axes[d].stride;
    }
    for (auto [size, stride] : outer.axes) {
        const auto place = std::ssize(result.axes);
        if (size == 1 || stride == 0) result.axes.push_back({std::exchange(size, 1), 0});
        while (size > 1) {
            std::size_t d = 0;
            while (d < digits.size() && digits[d].stride > stride) ++d;
            if (d == digits.size() || stride % digits[d].stride != 0) return {};
            const std::int64_t step = stride / digits[d].stride;
            const std::int64_t count = (size - 1) * step < digits[d].size ? size : digits[d].size / step;
            if (count < size && (count < 2 || digits[d].size % step != 0 || size % count != 0)) return {};
            if ((highest[d] += (count - 1) * step) >= digits[d].size) return {};
            result.axes.insert(result.axes.begin() + place, {count, step * strided.axes[d].stride});
            size /= count;
            stride *= count;
        }
    }
    return result;
}

View deepest(std::span<const Node> nodes, View view) {
    view = view.merged();
    for (int depth = 0; depth < k_max_composed_views; ++depth) {
        const Node& node = nodes[view.base];
        if (node.as<StridedOp>()) {
            const std::optional<View> composed = compose(view, strided_view(node));
            if (!composed) break;
            view = composed->merged();
        } else if (node.as<ReshapeOp>()) {
            view.base = node.operands[0];
        } else {
            break;
        }
    }
    return view;
}

View deepest(std::span<const Node> nodes, ValueId value) {
    return deepest(nodes, whole_view(value, {nodes[value].elements()}));
}

bool is_identity(std::span<const Node> nodes, const View& view) {
    return view == whole_view(view.base, {nodes[view.base].elements()}).merged();
}

bool is_permutation(std::span<const Node> nodes, const View& view) {
    View sorted = view;
    std::ranges::sort(sorted.axes, std::greater(), &Axis::stride);
    return is_identity(nodes, sorted.merged());
}

View inverse(const View& permutation) {
    std::vector<std::pair<std::int64_t, Axis>> by_stride;
    for (const Axis& axis : dense_axes(permutation))
        by_stride.emplace_back(-permutation.axes[by_stride.size()].stride, axis);
    std::ranges::sort(by_stride, {}, [](const auto& entry) { return entry.first; });
    View result;
    for (const auto& [key, axis] : by_stride) result.axes.push_back(axis);
    return result;
}

std::optional<double> repeated_number(std::span<const Node> nodes, const View& view) {
    const View source = deepest(nodes, view);
    const auto* constant = nodes[source.base].as<ConstantOp>();
    if (!constant || constant->values->size() == 0 ||
        std::ranges::any_of(source.axes, [](const Axis& axis) { return axis.stride != 0; }))
        return {};
    return (*constant->values)[source.offset];
}

} // namespace fn::gfx::detail
