#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fn::gfx::detail {
namespace {

template <class Kind>
const Kind* find_attribute(const OnnxNode& node, std::string_view name) {
    const auto found = node.attributes.find(name);
    if (found == node.attributes.end()) return nullptr;
    const auto* value = std::get_if<Kind>(&found->second);
    require(value != nullptr, "the attribute ", name, " has the wrong type");
    return value;
}

template <class Number>
Number only_value(const std::vector<Number>& values, std::string_view name) {
    require(values.size() == 1, "the attribute ", name, " has ", values.size(), " values, not one");
    return values[0];
}

} // namespace

std::int64_t OnnxNode::integer(std::string_view attribute, std::optional<std::int64_t> fallback) const {
    if (const auto* values = find_attribute<Shape>(*this, attribute)) return only_value(*values, attribute);
    if (!fallback) refuse(StatusCode::invalid_argument, "the attribute ", attribute, " is missing");
    return *fallback;
}

double OnnxNode::number(std::string_view attribute, double fallback) const {
    return has(attribute) ? only_value(numbers(attribute), attribute) : fallback;
}

Shape OnnxNode::integers(std::string_view attribute, const Shape& fallback) const {
    const auto* values = find_attribute<Shape>(*this, attribute);
    return values ? *values : fallback;
}

std::vector<double> OnnxNode::numbers(std::string_view attribute) const {
    const auto* values = find_attribute<std::vector<double>>(*this, attribute);
    return values ? *values : std::vector<double>{};
}

std::string OnnxNode::words(std::string_view attribute) const {
    const auto* text = find_attribute<std::string>(*this, attribute);
    if (!text) refuse(StatusCode::invalid_argument, "the attribute ", attribute, " is missing");
    return *text;
}

std::string_view OnnxNode::choice(std::string_view attribute, std::initializer_list<std::string_view> choices) const {
    const auto* text = find_attribute<std::string>(*this, attribute);
    if (!text) return *choices.begin();
    const auto* found = std::find(choices.begin(), choices.end(), *text);
    if (found == choices.end())
        refuse(StatusCode::unsupported, attribute, " = ", printable(*text), " is not supported");
    return *found;
}

Term OnnxNode::input(std::size_t index) const {
    require(has_input(index), "input ", index, " is missing");
    return {&graph, inputs[index]};
}

Term OnnxNode::input(std::size_t index, int min_rank) const {
    const Term value = input(index);
    require(value.rank() >= min_rank, "input ", index, " is ", describe(value.shape()), " and needs at least ",
            min_rank, " axes");
    return value;
}

std::vector<double> OnnxNode::known_numbers(std::size_t index) const {
    if (!has_input(index)) return {};
    const auto values = graph.values_assuming(inputs[index], given);
    if (!values)
        refuse(StatusCode::unsupported, "input ", index,
               " must be known at load, but depends on the data or on an input whose values must be given at load");
    check_table_size(std::ssize(*values));
    graph.charge(std::ssize(*values));
    std::vector<double> result(values->size());
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = (*values)[i];
    return result;
}

Shape OnnxNode::known_integers(std::size_t index) const {
    constexpr double far = 0x1p62; // Stands for the largest int64, and leaves room to add a size.
    Shape result;
    for (const double value : known_numbers(index)) {
        require(value == std::trunc(value), "input ", index, " holds ", value, ", which is not a whole number");
        result.push_back(static_cast<std::int64_t>(std::clamp(value, -far, far)));
    }
    return result;
}

Shape OnnxNode::list(std::string_view attribute, std::size_t index) const {
    require(!has(attribute) || !has_input(index), attribute, " is both an attribute and an input");
    return has(attribute) ? integers(attribute) : known_integers(index);
}

Term OnnxNode::constant(const Shape& shape, const std::vector<double>& values, ElementType type) const {
    Values converted;
    for (const double value : values) converted.append(type, value);
    return {&graph, graph.constant(shape, type, std::move(converted))};
}

Term OnnxNode::positions(int rank, int axis, std::int64_t size) const {
    check_table_size(size);
    graph.charge(size);
    std::vector<double> counting(size);
    std::iota(counting.begin(), counting.end(), 0);
    return constant(along_axis(rank, axis, size), counting, ElementType::int64);
}

Term OnnxNode::filled(Term x, const Extent& extent, Term fill) const {
    return (positions(x.rank(), extent.axis, x.shape()[extent.axis]) < counts->value(extent.size)).select(x, fill);
}

Term OnnxNode::as(std::string_view name, const std::vector<Term>& operands) const {
    OnnxNode other{.graph = graph, .opset = opset, .output_count = 1, .attributes = attributes, .given = given};
    for (const Term& operand : operands) other.inputs.push_back(operand.id);
    return operator_table().at(name).import(other);
}

int checked_axis(std::int64_t axis, int rank) {
    require(axis >= -rank && axis < rank, "axis ", axis, " is outside rank ", rank);
    return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> checked_axes(const Shape& axes, int rank) {
    std::vector<int> result;
    for (const std::int64_t axis : axes) {
        const int index = checked_axis(axis, rank);
        require(std::count(result.begin(), result.end(), index) == 0, "axis ", axis, " is given twice");
        result.push_back(index);
    }
    return result;
}

std::vector<int> axis_range(int first, int last) {
    std::vector<int> axes(last - first);
    std::iota(axes.begin(), axes.end(), first);
    return axes;
}

std::vector<int> axis_to_end(int rank, int axis) {
    std::vector<int> order = axis_range(0, rank);
    std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
    return order;
}

std::vector<int> axis_from_end(int rank, int axis) {
    std::vector<int> order = axis_range(0, rank);
    std::rotate(order.begin() + axis, order.end() - 1, order.end());
    return order;
}

Shape along_axis(int rank, int axis, std::int64_t size) {
    Shape shape(rank, 1);
    shape[axis] = size;
    return shape;
}

std::string printable(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::string result(text.substr(0, longest));
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    std::replace_if(result.begin(), result.end(), is_control, '?');
    return "'" + result + (text.size() > longest ? "...'" : "'");
}

const std::map<std::string_view, Operator>& operator_table() {
    static const auto table = [] {
        std::map<std::string_view, Operator> all;
        for (const auto family : {elementwise_operators(), shape_operators(), reduction_operators(), window_operators(),
                                  resize_operators(), index_operators(), sampling_operators(), einsum_operators(),
                                  quantised_operators(), fused_operators(), selection_operators()})
            for (const Operator& row : family) all.emplace(row.name, row);
        return all;
    }();
    return table;
}

} // namespace fn::gfx::detail
