// Operators whose number of results depends on the data. See counts.h.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// Input `index`, with `fill` past its extent if it has one.
Term whole_input(const OnnxNode& node, std::size_t index, double fill) {
    const Term x = node.input(index);
    return node.extents.contains(index) ? node.filled(x, node.extents.at(index), x.number(fill)) : x;
}

/// The flat positions of the flags that are set, in order, and then those of the others.
Term set_positions(Term flags) {
    const std::int64_t size = product(flags.shape());
    return flags.with(flags.graph->top(flags.reshape({size}).id, size));
}

Term counted(OnnxNode& node, Term result, int axis, LinearSize size) {
    if (!size.varies()) return result.slice(axis, 0, size.base);
    node.result_extent = {axis, size};
    return result;
}

Term non_zero(OnnxNode& node) {
    const Term x = whole_input(node, 0, 0);
    const Shape shape = node.input(0, 1).shape();
    if (product(shape) == 0) return node.constant({x.rank(), 0}, {}, ElementType::int64);
    // Not a cast, which would leave a bool as it is: a malformed model can put 2 in one, and the flags are summed.
    const Term flags = x.apply(Function::equal, 0).apply(Function::equal, 0);
    const Term flat = set_positions(flags).reshape({1, product(shape)});
    std::vector<ValueId> rows;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const auto unit = static_cast<double>(product(shape, axis + 1));
        const Term units = unit == 1 ? flat : flat.apply(Function::quotient, unit);
        rows.push_back(axis == 0 ? units.id : units.apply(Function::fmod, static_cast<double>(shape[axis])).id);
    }
    return counted(node, x.with(node.graph.concat(rows, 0)), 1, node.counts->of_flags(x.id, flags));
}

double known_scalar(const OnnxNode& node, std::size_t index, double fallback) {
    const std::vector<double> values = node.known_numbers(index);
    require(values.size() <= 1, "input ", index, " is not a scalar");
    return values.empty() ? fallback : values[0];
}

/// [batch, boxes, 4] as the low corner and then the high one.
Term ordered_corners(const OnnxNode& node) {
    const Term first = node.input(0).slice(2, 0, 2), second = node.input(0).slice(2, 2, 2);
    const bool centred = node.integer("center_point_box", 0) != 0;
    const Term low = centred ? first - second * 0.5 : first.apply(Function::min, second);
    const Term high = centred ? first + second * 0.5 : first.apply(Function::max, second);
    return low.with(node.graph.concat(std::vector{low.id, high.id}, 2));
}

Term non_max_suppression(OnnxNode& node) {
    const Shape shape = node.input(1).shape();
    require(shape.size() == 3 && node.input(0).shape() == Shape{shape[0], shape[2], 4}, "the boxes ",
            describe(node.input(0).shape()), " do not fit the scores ", describe(shape));
    require(is_float(node.input(0).type()) && is_float(node.input(1).type()),
            "the boxes and the scores are not floats");
    const auto& extents = node.extents;
    if (!extents.empty() && (extents.size() != 2 || !extents.contains(0) || !extents.contains(1) ||
                             extents.at(0).axis != 1 || extents.at(1) != Extent{2, extents.at(0).size}))
        refuse(StatusCode::unsupported,
               "only the number of boxes may depend on the data, and the scores must follow it");
    const double wanted = known_scalar(node, 2, 0), max_iou = known_scalar(node, 3, 0);
    require(max_iou >= 0 && max_iou <= 1, "iou_threshold is ", max_iou, ", outside 0 to 1");
    if (!(wanted >= 1) || product(shape) == 0) return node.constant({0, 3}, {}, ElementType::int64);
    const std::int64_t batch = shape[0], classes = shape[1], boxes = shape[2], rows = batch * classes;
    const auto kept =
        static_cast<std::int64_t>(std::min(wanted, static_cast<double>(std::min(boxes, k_max_kept_boxes))));

    const Term scores = whole_input(node, 1, -HUGE_VAL);
    const Term nothing = scores.number(-HUGE_VAL);
    const Term passes = scores.number(known_scalar(node, 4, -HUGE_VAL)) < scores;
    const Term keys =
        scores.apply(Function::is_nan).select(nothing, passes.select(scores, nothing)).reshape({rows, boxes});
    const Term order = keys.with(node.graph.top(keys.id, boxes));
    const Term corners = ordered_corners(node).gather(1, order.reshape({batch, classes * boxes, 1}));
    const Term is_candidate = (nothing < keys.gather(1, order)).retype(corners.type());
    const ValueId sorted = node.graph.concat(
        std::vector{corners.reshape({rows, boxes, 4}).id, is_candidate.reshape({rows, boxes, 1}).id}, 2);
    const Term picked = keys.with(node.graph.suppress(sorted, static_cast<float>(max_iou), kept));

    const Term flags = picked.number(-1) < picked;
    if (wanted > static_cast<double>(kept) && boxes > kept) node.counts->add_overflow(flags.slice(1, kept - 1, 1));
    const Term slots = (rows == 1 ? node.positions(1, 0, kept) : set_positions(flags)).reshape({rows * kept, 1});
    const Term row = slots.apply(Function::quotient, static_cast<double>(kept));
    const std::vector columns = {row.apply(Function::quotient, static_cast<double>(classes)).id,
                                 row.apply(Function::fmod, static_cast<double>(classes)).id,
                                 order.gather(1, picked).reshape({rows * kept, 1}).gather(0, slots).id};
    return counted(node, slots.with(node.graph.concat(columns, 1)), 0, node.counts->of_flags(flags.id, flags));
}

constexpr Operator k_selection_operators[] = {
    {"NonMaxSuppression", 5, "center_point_box", non_max_suppression},
    {"NonZero", 1, "", non_zero},
};

} // namespace

std::span<const Operator> selection_operators() {
    return k_selection_operators;
}

} // namespace fn::gfx::detail
