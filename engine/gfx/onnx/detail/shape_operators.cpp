// Operators that make constants or rearrange elements.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace fn::gfx::detail {
namespace {

Term integer_list(const OnnxNode& node, const Shape& shape, const Shape& values) {
    return node.constant(shape, std::vector<double>(values.begin(), values.end()), ElementType::int64);
}

Term tensor_attribute(const OnnxNode& node) {
    const auto* tensor = std::get_if<Term>(&node.attributes.find("value")->second);
    require(tensor != nullptr, "the attribute value is not a tensor");
    return *tensor;
}

Term constant(OnnxNode& node) {
    require(node.attributes.size() == 1, "it has ", node.attributes.size(), " values, not one");
    if (node.has("value")) return tensor_attribute(node);
    if (node.has("value_float")) return node.constant({}, node.numbers("value_float"));
    if (node.has("value_int")) return integer_list(node, {}, node.integers("value_int"));
    if (node.has("value_ints"))
        return integer_list(node, {std::ssize(node.integers("value_ints"))}, node.integers("value_ints"));
    return node.constant({std::ssize(node.numbers("value_floats"))}, node.numbers("value_floats"));
}

Term constant_of_shape(OnnxNode& node) {
    const Term value = node.has("value") ? tensor_attribute(node).reshape({}) : node.constant({}, {0});
    return value.with(node.graph.expand(value.id, node.known_integers(0)));
}

Term range(OnnxNode& node) {
    std::array<double, 3> operands = {};
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const std::vector<double> values = node.known_numbers(i);
        require(values.size() == 1, "input ", i, " is not a scalar");
        operands[i] = values[0];
    }
    const auto [start, limit, delta] = operands;
    const double count = std::ceil((limit - start) / delta);
    require(count <= k_max_table, "a range of ", count, " values is past the limit of ", k_max_table);
    const auto size = static_cast<int>(std::max(count, 0.0));
    node.graph.charge(size);
    std::vector<double> values(size);
    for (int i = 0; i < size; ++i) values[i] = start + i * delta;
    return node.constant({std::ssize(values)}, values, node.input(0).type());
}

/// Counts a negative position from the end, then clamps it.
std::int64_t clamp_position(std::int64_t position, std::int64_t size, std::int64_t low, std::int64_t high) {
    return std::max(low, std::min(position < 0 ? position + size : position, high));
}

Term shape_of(OnnxNode& node) {
    const Shape shape = node.input(0).shape();
    const std::int64_t rank = std::ssize(shape);
    const std::int64_t first = clamp_position(node.integer("start", 0), rank, 0, rank);
    const std::int64_t last = clamp_position(node.integer("end", rank), rank, first, rank);
    return integer_list(node, {last - first}, Shape(shape.begin() + first, shape.begin() + last));
}

Term reshape(OnnxNode& node) {
    const Term x = node.input(0);
    require(node.has("shape") || node.has_input(1), "the shape is missing");
    Shape shape = node.list("shape", 1);
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        if (shape[axis] == 0 && !node.integer("allowzero", 0)) shape[axis] = x.shape()[checked_axis(axis, x.rank())];
    if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
        *open = 1;
        *open = product(x.shape()) / std::max<std::int64_t>(checked_elements(shape), 1);
    }
    return x.reshape(shape);
}

Term flatten(OnnxNode& node) {
    const Term x = node.input(0);
    const std::int64_t given = node.integer("axis", 1);
    const int axis = given == x.rank() ? x.rank() : checked_axis(given, x.rank());
    return x.reshape({product(x.shape(), 0, axis), product(x.shape(), axis)});
}

Term squeeze(OnnxNode& node) {
    const Term x = node.input(0);
    const std::vector<int> axes = checked_axes(node.list("axes", 1), x.rank());
    Shape shape;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const std::int64_t size = x.shape()[axis];
        const bool dropped = axes.empty() ? size == 1 : std::count(axes.begin(), axes.end(), axis) > 0;
        require(!dropped || size == 1, "axis ", axis, " of ", describe(x.shape()), " is not of size 1");
        if (!dropped) shape.push_back(size);
    }
    return x.reshape(shape);
}

Term unsqueeze(OnnxNode& node) {
    const Term x = node.input(0);
    const Shape given = node.list("axes", 1);
    require(!given.empty() && given.size() <= k_max_rank, "it takes 1 to ", k_max_rank, " axes, not ", given.size());
    std::vector<int> axes = checked_axes(given, x.rank() + static_cast<int>(given.size()));
    std::sort(axes.begin(), axes.end());
    Shape shape = x.shape();
    for (const int axis : axes) shape.insert(shape.begin() + axis, 1);
    return x.reshape(shape);
}

Term transpose(OnnxNode& node) {
    const Term x = node.input(0);
    Shape reversed(x.rank());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return x.transpose(checked_axes(node.integers("perm", reversed), x.rank()));
}

Term expand(OnnxNode& node) {
    const Term x = node.input(0);
    require(node.has_input(1), "the shape is missing");
    return x.with(node.graph.expand(x.id, broadcast_shape(x.shape(), node.known_integers(1))));
}

Term tile(OnnxNode& node) {
    const Term x = node.input(0);
    const Shape repeats = node.known_integers(1);
    require(std::ssize(repeats) == x.rank(), repeats.size(), " repeats do not match rank ", x.rank());
    checked_elements(repeats);
    Shape spaced, repeated, result;
    for (int axis = 0; axis < x.rank(); ++axis) {
        spaced.insert(spaced.end(), {1, x.shape()[axis]});
        repeated.insert(repeated.end(), {repeats[axis], x.shape()[axis]});
        result.push_back(repeats[axis] * x.shape()[axis]);
    }
    return x.with(node.graph.expand(x.reshape(spaced).id, repeated)).reshape(result);
}

Term concat(OnnxNode& node) {
    int rank = node.input(0).rank();
    for (std::size_t i = 1; i < node.inputs.size(); ++i) rank = std::max(rank, node.input(i).rank());
    const std::int64_t axis = node.opset < 4 ? node.integer("axis", 1) : node.integer("axis");
    return {&node.graph, node.graph.concat(node.inputs, checked_axis(axis, rank))};
}

Term split(OnnxNode& node) {
    const Term x = node.input(0);
    const int axis = checked_axis(node.integer("axis", 0), x.rank());
    const std::int64_t size = x.shape()[axis];
    const auto parts = static_cast<std::int64_t>(node.output_count);
    Shape sizes = node.list("split", 1);
    if (sizes.empty()) {
        sizes.assign(parts, (size + parts - 1) / parts);
        sizes.back() = size - sizes[0] * (parts - 1);
    }
    require(std::ssize(sizes) == parts && node.integer("num_outputs", parts) == parts, "it has ", parts,
            " outputs, which is not its number of parts");
    std::vector<Term> pieces;
    std::int64_t first = 0;
    for (const std::int64_t count : sizes) {
        require(count >= 0 && count <= size - first, "a part of ", count, " does not fit an axis of size ", size);
        pieces.push_back(x.with(node.graph.slice(x.id, axis, first, count)));
        first += count;
    }
    require(first == size, "its parts take ", first, " of an axis of size ", size);
    node.more_outputs.assign(pieces.begin() + 1, pieces.end());
    return pieces[0];
}

Term slice(OnnxNode& node) {
    Term x = node.input(0);
    const Shape starts = node.list("starts", 1);
    const Shape ends = node.list("ends", 2);
    Shape axes = node.list("axes", 3);
    Shape steps = node.known_integers(4);
    if (steps.empty()) steps.assign(starts.size(), 1);
    if (axes.empty())
        for (int axis = 0; axis < std::ssize(starts); ++axis) axes.push_back(axis);
    require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
            "starts, ends, axes and steps differ in length");
    const std::vector<int> checked = checked_axes(axes, x.rank());
    for (std::size_t i = 0; i < checked.size(); ++i) {
        require(steps[i] != 0, "a step is 0");
        const std::int64_t size = x.shape()[checked[i]];
        const std::int64_t back = steps[i] < 0 ? 1 : 0;
        const std::int64_t first = clamp_position(starts[i], size, 0, size - back);
        const std::int64_t last = clamp_position(ends[i], size, -back, size - back);
        const std::int64_t span = std::clamp<std::int64_t>(back ? first - last : last - first, 0, size);
        const std::int64_t count = (span + std::abs(steps[i]) - 1) / std::abs(steps[i]);
        x = x.with(node.graph.slice(x.id, checked[i], first, count, steps[i]));
    }
    return x;
}

/// The position that padding at `i` copies, on an axis of `size`; -1 for the constant.
std::int64_t padded_position(std::int64_t i, std::int64_t size, std::string_view mode) {
    const auto wrapped = [&](std::int64_t period) { return (i % period + period) % period; };
    if (i >= 0 && i < size) return i;
    if (mode == "constant") return -1;
    require(size > 0, "an empty axis has nothing to repeat");
    if (mode == "wrap") return wrapped(size);
    if (mode == "edge" || size == 1) return std::clamp<std::int64_t>(i, 0, size - 1);
    return size - 1 - std::abs(wrapped(2 * size - 2) - (size - 1));
}

Term pad(OnnxNode& node) {
    Term x = node.input(0);
    const std::string_view mode = node.choice("mode", {"constant", "reflect", "edge", "wrap"});
    const Shape pads = node.list("pads", 1);
    const std::vector<double> value = node.known_numbers(2);
    const auto fill = static_cast<float>(value.empty() ? node.number("value", 0) : value[0]);
    const std::vector<int> axes =
        node.has_input(3) ? checked_axes(node.known_integers(3), x.rank()) : axis_range(0, x.rank());
    require(pads.size() == 2 * axes.size(), pads.size(), " pads do not match ", axes.size(), " axes");
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const std::int64_t before = pads[i];
        const std::int64_t after = pads[axes.size() + i];
        if (before == 0 && after == 0) continue;
        const std::int64_t size = x.shape()[axes[i]];
        require(std::min(before, after) >= -size && std::max(before, after) <= k_max_table, "the pads ", before,
                " and ", after, " are outside the limits of ", -size, " to ", k_max_table);
        check_table_size(before + size + after);
        std::vector<int> indices;
        for (std::int64_t position = -before; position < size + after; ++position)
            indices.push_back(static_cast<int>(padded_position(position, size, mode)));
        x = x.with(node.graph.lookup(x.id, axes[i], std::move(indices), fill));
    }
    return x;
}

/// N, C, H, W and the block size.
std::array<std::int64_t, 5> block_sizes(const OnnxNode& node) {
    const Shape shape = node.input(0).shape();
    const std::int64_t block = node.integer("blocksize");
    require(shape.size() == 4, "the input ", describe(shape), " is not of rank 4");
    require(block >= 1 && block <= 4096, "blocksize ", block, " is outside the limits of 1 to 4096");
    return {shape[0], shape[1], shape[2], shape[3], block};
}

Term depth_to_space(OnnxNode& node) {
    const auto [n, channels, h, w, b] = block_sizes(node);
    const std::int64_t c = channels / (b * b);
    const Term blocks = node.choice("mode", {"DCR", "CRD"}) == "DCR"
                            ? node.input(0).reshape({n, b, b, c, h, w}).transpose({0, 3, 4, 1, 5, 2})
                            : node.input(0).reshape({n, c, b, b, h, w}).transpose({0, 1, 4, 2, 5, 3});
    return blocks.reshape({n, c, h * b, w * b});
}

Term space_to_depth(OnnxNode& node) {
    const auto [n, c, h, w, b] = block_sizes(node);
    const Term blocks = node.input(0).reshape({n, c, h / b, b, w / b, b}).transpose({0, 3, 5, 1, 2, 4});
    return blocks.reshape({n, c * b * b, h / b, w / b});
}

constexpr Operator k_shape_operators[] = {
    {"Concat", k_any_inputs, "axis", concat},
    {"Constant", 0, "value value_float value_floats value_int value_ints", constant},
    {"ConstantOfShape", 1, "value", constant_of_shape},
    {"DepthToSpace", 1, "blocksize mode", depth_to_space},
    {"Expand", 2, "", expand},
    {"Flatten", 1, "axis", flatten},
    {"Identity", 1, "", [](OnnxNode& n) { return n.input(0); }},
    {"If", 1, "else_branch then_branch", nullptr}, // It holds graphs, so the importer takes it itself.
    {"Pad", 4, "mode pads value", pad},
    {"Range", 3, "", range},
    {"Reshape", 2, "allowzero shape", reshape},
    {"Shape", 1, "end start", shape_of},
    {"Size", 1, "", [](OnnxNode& n) { return integer_list(n, {}, {product(n.input(0).shape())}); }},
    {"Slice", 5, "axes ends starts", slice},
    {"SpaceToDepth", 1, "blocksize", space_to_depth},
    {"Split", 2, "axis num_outputs split", split},
    {"Squeeze", 2, "axes", squeeze},
    {"Tile", 2, "", tile},
    {"Transpose", 1, "perm", transpose},
    {"Unsqueeze", 2, "axes", unsqueeze},
};

} // namespace

std::span<const Operator> shape_operators() {
    return k_shape_operators;
}

} // namespace fn::gfx::detail
