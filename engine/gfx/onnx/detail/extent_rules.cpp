// How operators carry an axis whose size depends on the data. Each rule runs the ordinary import on the bounds, and
// says which axis of the result follows which count. An operator with no rule is refused such an input.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fn::gfx::detail {
namespace {

void require_form(bool supported) {
    if (!supported) refuse(StatusCode::unsupported, "this use of a size that depends on the data is not supported");
}

LinearSize linear_size(const std::optional<LinearSize>& size) {
    require_form(size.has_value());
    return size.value_or(LinearSize{});
}

/// Of the first input, where no other may have one.
Extent only_extent(const OnnxNode& node) {
    require_form(node.extents.size() == 1 && node.extents.contains(0));
    return node.extents.at(0);
}

Term carried(const Operator& row, OnnxNode& node, const Extent& extent) {
    node.result_extent = extent;
    return row.import(node);
}

/// The sizes that an input lists.
std::vector<LinearSize> listed_sizes(const OnnxNode& node, std::size_t index) {
    const auto sizes = node.counts->resolve(node.input(index).id);
    require_form(sizes && !node.extents.contains(index));
    return sizes.value_or(std::vector<LinearSize>{});
}

void list_bounds(OnnxNode& node, std::size_t index, const std::vector<LinearSize>& sizes) {
    std::vector<double> bounds;
    bounds.reserve(sizes.size());
    for (const LinearSize& size : sizes) bounds.push_back(static_cast<double>(node.counts->at_bound(size)));
    node.inputs[index] = node.constant({std::ssize(bounds)}, bounds, ElementType::int64).id;
}

std::vector<LinearSize> sizes_of(const OnnxNode& node, std::size_t index) {
    std::vector<LinearSize> sizes;
    for (const std::int64_t size : node.input(index).shape()) sizes.push_back({size});
    if (const auto found = node.extents.find(index); found != node.extents.end())
        sizes[found->second.axis] = found->second.size;
    return sizes;
}

/// The one axis that varies when these shapes are broadcast together. The others' size there must be 1.
Extent broadcast_extent(const std::vector<std::vector<LinearSize>>& shapes) {
    std::vector<LinearSize> result;
    for (const std::vector<LinearSize>& shape : shapes) {
        if (shape.size() > result.size()) result.insert(result.begin(), shape.size() - result.size(), {1});
        auto joined = result.end() - std::ssize(shape);
        for (const LinearSize& size : shape) {
            if (*joined == LinearSize{1}) *joined = size;
            require_form(size == *joined || size == LinearSize{1});
            ++joined;
        }
    }
    const auto varying = std::ranges::find_if(result, &LinearSize::varies);
    require_form(std::ranges::count_if(result, &LinearSize::varies) == 1 && varying->step > 0 && varying->base >= 0);
    return {static_cast<int>(varying - result.begin()), *varying};
}

Term elementwise_rule(const Operator& row, OnnxNode& node) {
    require_form(!node.has("axis") && node.opset >= 7);
    std::vector<std::vector<LinearSize>> shapes;
    for (std::size_t i = 0; i < node.inputs.size(); ++i)
        if (node.has_input(i)) shapes.push_back(sizes_of(node, i));
    return carried(row, node, broadcast_extent(shapes));
}

Term expand_rule(const Operator& row, OnnxNode& node) {
    const std::size_t list = row.name == "Expand" ? 1 : 0;
    std::vector<std::vector<LinearSize>> shapes = {listed_sizes(node, list)};
    if (list > 0) shapes.push_back(sizes_of(node, 0));
    list_bounds(node, list, shapes[0]);
    return carried(row, node, broadcast_extent(shapes));
}

Term shape_rule(const Operator& /*row*/, OnnxNode& node) {
    require_form(!node.has("start") && !node.has("end"));
    std::vector<ValueId> sizes;
    for (const LinearSize& size : sizes_of(node, 0)) sizes.push_back(node.counts->value(size).reshape({1}).id);
    return {&node.graph, node.graph.concat(sizes, 0)};
}

Term transpose_rule(const Operator& row, OnnxNode& node) {
    const auto [axis, size] = only_extent(node);
    const int rank = node.input(0).rank();
    const std::vector<int> order = checked_axes(node.integers("perm"), rank);
    const auto place = static_cast<int>(std::ranges::find(order, axis) - order.begin());
    return carried(row, node, {order.empty() ? rank - 1 - axis : place, size});
}

/// The real elements stay together if the axes before the varying one keep their product.
Term reshaped_along(OnnxNode& node, Term result, int axis) {
    const auto [from, size] = only_extent(node);
    const Shape before = node.input(0).shape(), after = result.shape();
    require_form(axis < result.rank() && product(after) > 0 && product(before, 0, from) == product(after, 0, axis));
    const LinearSize elements = linear_size(add_sizes({}, size, product(before, from + 1)));
    const std::int64_t inner = product(after, axis + 1);
    require_form(elements.base % inner == 0 && elements.step % inner == 0);
    node.result_extent = {axis, {elements.base / inner, elements.step / inner, size.count}};
    return result;
}

Term reshape_rule(const Operator& row, OnnxNode& node) {
    const Extent extent = only_extent(node);
    std::vector<LinearSize> sizes = listed_sizes(node, 1);
    if (extent.axis < std::ssize(sizes) && sizes[extent.axis] == LinearSize{0} && node.integer("allowzero", 0) == 0)
        sizes[extent.axis] = extent.size;
    list_bounds(node, 1, sizes);
    auto open = std::ranges::find_if(sizes, &LinearSize::varies);
    if (open == sizes.end()) open = std::ranges::find(sizes, LinearSize{-1});
    const Term result = reshaped_along(node, row.import(node), static_cast<int>(open - sizes.begin()));
    require_form(std::ranges::count_if(sizes, &LinearSize::varies) <= 1 &&
                 (!open->varies() || node.result_extent->size == *open));
    return result;
}

Term flatten_rule(const Operator& row, OnnxNode& node) {
    const Term result = row.import(node);
    const std::int64_t split = node.integer("axis", 1);
    return reshaped_along(node, result,
                          only_extent(node).axis < (split < 0 ? split + node.input(0).rank() : split) ? 0 : 1);
}

int count_below(const std::vector<int>& axes, int axis) {
    return static_cast<int>(std::ranges::count_if(axes, [&](int other) { return other < axis; }));
}

Term squeeze_rule(const Operator& row, OnnxNode& node) {
    const auto [axis, size] = only_extent(node);
    const std::vector<int> axes = checked_axes(node.list("axes", 1), node.input(0).rank());
    require_form(!axes.empty() && std::ranges::count(axes, axis) == 0);
    return carried(row, node, {axis - count_below(axes, axis), size});
}

Term unsqueeze_rule(const Operator& row, OnnxNode& node) {
    Extent extent = only_extent(node);
    const Term result = row.import(node);
    std::vector<int> axes = checked_axes(node.list("axes", 1), result.rank());
    std::ranges::sort(axes);
    for (const int added : axes) extent.axis += added <= extent.axis ? 1 : 0;
    node.result_extent = extent;
    return result;
}

/// Concat and Split, along another axis.
Term parts_rule(const Operator& row, OnnxNode& node) {
    require_form(node.extents.contains(0) && node.opset >= 4);
    const Extent extent = node.extents.at(0);
    require_form(checked_axis(node.integer("axis", 0), node.input(0).rank()) != extent.axis);
    require_form(node.extents.size() == (row.name == "Concat" ? node.inputs.size() : 1));
    for (const auto& [index, other] : node.extents)
        require_form(other == extent && node.input(index).rank() == node.input(0).rank());
    return carried(row, node, extent);
}

/// The varying axis may be cut to its first so many.
Term slice_rule(const Operator& row, OnnxNode& node) {
    Extent extent = only_extent(node);
    const Term result = row.import(node);
    const Shape starts = node.list("starts", 1), steps = node.known_integers(4);
    std::vector<int> axes = checked_axes(node.list("axes", 3), result.rank());
    if (axes.empty()) axes = axis_range(0, static_cast<int>(starts.size()));
    if (const auto i = std::ranges::find(axes, extent.axis) - axes.begin(); i < std::ssize(axes))
        require_form(starts[i] == 0 && node.list("ends", 2)[i] > 0 && (steps.empty() || steps[i] == 1));
    if (const std::int64_t bound = result.shape()[extent.axis]; bound < node.counts->at_bound(extent.size))
        extent.size =
            node.counts->add(node.counts->value(extent.size).apply(Function::min, static_cast<double>(bound)), bound);
    node.result_extent = extent;
    return result;
}

/// Constant padding, of which only that after the varying axis may vary.
Term pad_rule(const Operator& row, OnnxNode& node) {
    const auto [axis, size] = only_extent(node);
    const Term x = node.input(0);
    std::vector<LinearSize> pads = listed_sizes(node, 1);
    require_form(node.choice("mode", {"constant"}) == "constant" && !node.has_input(3) &&
                 std::ssize(pads) == 2L * x.rank());
    const LinearSize after = std::exchange(pads[x.rank() + axis], {});
    require_form(std::ranges::none_of(pads, &LinearSize::varies) && pads[axis].base >= 0);
    const LinearSize total = linear_size(add_sizes(linear_size(add_sizes(size, after)), pads[axis]));
    require_form(total.step >= 0 && total.base >= 0);
    pads[x.rank() + axis] = after;
    list_bounds(node, 1, pads);
    const std::vector<double> fill = node.known_numbers(2);
    node.inputs[0] = node.filled(x, {axis, size}, x.number(fill.empty() ? 0 : fill[0])).id;
    if (total.varies()) node.result_extent = {axis, total};
    return row.import(node);
}

Term gather_rule(const Operator& row, OnnxNode& node) {
    const int axis = checked_axis(node.integer("axis", 0), node.input(0).rank());
    const Term indices = node.input(1);
    if (node.extents.contains(1)) node.result_extent = {axis + node.extents.at(1).axis, node.extents.at(1).size};
    if (!node.extents.contains(0)) return row.import(node);
    const Extent data = node.extents.at(0);
    if (data.axis != axis) {
        require_form(!node.result_extent);
        return carried(row, node, {data.axis + (data.axis > axis ? indices.rank() - 1 : 0), data.size});
    }
    const Term size = node.counts->value(data.size);
    const Term position = (indices < 0).select(indices + size, indices);
    const Term outside = indices.number(static_cast<double>(node.counts->at_bound(data.size)));
    node.inputs[1] = (position < 0).select(outside, (position < size).select(position, outside)).id;
    return row.import(node);
}

Term gather_tuples_rule(const Operator& row, OnnxNode& node) {
    require_form(!node.extents.contains(0) && node.extents.contains(1));
    const Extent extent = node.extents.at(1);
    require_form(extent.axis >= node.integer("batch_dims", 0) && extent.axis < node.input(1).rank() - 1);
    return carried(row, node, extent);
}

/// Along other axes; a sum, a maximum and a minimum also along the varying one.
Term reduction_rule(const Operator& row, OnnxNode& node) {
    const Extent extent = only_extent(node);
    const Term x = node.input(0);
    std::vector<int> axes =
        checked_axes(row.name.starts_with("Arg") ? Shape{node.integer("axis", 0)} : node.list("axes", 1), x.rank());
    if (axes.empty() && node.integer("noop_with_empty_axes", 0) == 0) axes = axis_range(0, x.rank());
    if (std::ranges::count(axes, extent.axis) == 0)
        return carried(
            row, node,
            {extent.axis - (node.integer("keepdims", 1) != 0 ? 0 : count_below(axes, extent.axis)), extent.size});
    require_form(row.name == "ReduceSum" || row.name == "ReduceMax" || row.name == "ReduceMin");
    const double neutral = row.name == "ReduceSum" ? 0 : row.name == "ReduceMax" ? -HUGE_VAL : HUGE_VAL;
    node.inputs[0] = node.filled(x, extent, x.number(neutral)).id;
    return row.import(node);
}

using ExtentRule = Term (*)(const Operator&, OnnxNode&);

ExtentRule find_rule(std::string_view name) {
    static const std::map<std::string_view, ExtentRule> rules = {
        {"ArgMax", reduction_rule},     {"ArgMin", reduction_rule},
        {"Concat", parts_rule},         {"ConstantOfShape", expand_rule},
        {"Expand", expand_rule},        {"Flatten", flatten_rule},
        {"Gather", gather_rule},        {"GatherND", gather_tuples_rule},
        {"Identity", elementwise_rule}, {"Pad", pad_rule},
        {"Reshape", reshape_rule},      {"Shape", shape_rule},
        {"Slice", slice_rule},          {"Split", parts_rule},
        {"Squeeze", squeeze_rule},      {"Transpose", transpose_rule},
        {"Unsqueeze", unsqueeze_rule}};
    if (rules.contains(name)) return rules.at(name);
    if (name.starts_with("Reduce")) return reduction_rule;
    // These two have inputs that do not reach the result.
    const bool is_elementwise = name != "CastLike" && name != "Dropout" &&
                                std::ranges::count(elementwise_operators(), name, &Operator::name) > 0;
    return is_elementwise ? elementwise_rule : nullptr;
}

/// Whether the operator makes a tensor from a list of sizes of which one varies.
bool lists_a_count(const Operator& row, const OnnxNode& node) {
    if (row.name != "Expand" && row.name != "ConstantOfShape") return false;
    const auto sizes = node.counts->resolve(node.input(row.name == "Expand" ? 1 : 0).id);
    return sizes && std::ranges::any_of(*sizes, &LinearSize::varies);
}

} // namespace

Term import_with_extents(const Operator& row, OnnxNode& node) {
    if (std::ranges::count(selection_operators(), row.name, &Operator::name) > 0) return row.import(node);
    if (!node.extents.empty() || lists_a_count(row, node)) {
        const ExtentRule rule = find_rule(row.name);
        if (!rule) refuse(StatusCode::unsupported, "it cannot take an input whose size depends on the data");
        return rule(row, node);
    }
    // The fixed sizes of a shape that has a count are constants again.
    const Term result = row.import(node);
    const auto sizes = node.graph.values(result.id) ? std::nullopt : node.counts->resolve(result.id);
    if (!sizes || std::ranges::any_of(*sizes, &LinearSize::varies)) return result;
    std::vector<double> values;
    for (const LinearSize& size : *sizes) values.push_back(static_cast<double>(size.base));
    return node.constant(result.shape(), values, result.type());
}

} // namespace fn::gfx::detail
