// Quantised operators, computed in floats. A quantised tensor holds its whole numbers; an operator takes the zero
// point off, runs its float twin, and rounds again.
#include "gfx/onnx/detail/operator.h"

#include "gfx/onnx/detail/protos.h"

#include <algorithm>

namespace fn::gfx::detail {
namespace {

Term as_floats(Term x) {
    return x.cast(ElementType::float32);
}

/// A scale or a zero point of `x`, shaped to broadcast: one for all, one for each position of `axis`, or one for each
/// block of positions there.
Term parameter(const OnnxNode& node, std::size_t index, Term x, std::int64_t axis) {
    const Term given = as_floats(node.input(index));
    if (product(given.shape()) == 1) return given.reshape({});
    const int along = checked_axis(axis, x.rank());
    const std::int64_t size = x.shape()[along];
    const std::int64_t block = node.integer("block_size", 0);
    if (block == 0)
        return given.rank() == 1 ? given.reshape(along_axis(x.rank(), along, size)) : given.expand(x.shape());
    require(block > 0 && given.rank() == x.rank(), "input ", index, " is ", describe(given.shape()),
            ", which is not blocks of ", block, " of ", describe(x.shape()));
    check_table_size(size);
    std::vector<int> blocks = axis_range(0, static_cast<int>(size));
    for (int& position : blocks) position = static_cast<int>(position / block);
    return given.with(node.graph.lookup(given.id, along, std::move(blocks))).expand(x.shape());
}

/// Whether a zero point is left out or all zeros, as those of most weights are.
bool is_zero(const OnnxNode& node, std::size_t index) {
    if (!node.has_input(index)) return true;
    const auto known = node.graph.values(node.input(index).id);
    if (!known) return false;
    node.graph.charge(std::ssize(*known));
    return std::count(known->integers.begin(), known->integers.end(), 0) == std::ssize(*known);
}

/// Input `index`, less the zero point at input `zero`.
Term centred(const OnnxNode& node, std::size_t index, std::size_t zero, std::int64_t axis = 1) {
    const Term x = as_floats(node.input(index));
    return is_zero(node, zero) ? x : x - parameter(node, zero, x, axis);
}

/// Input `first`, by the scale and the zero point that follow it.
Term dequantised(const OnnxNode& node, std::size_t first, std::int64_t axis = 1) {
    const Term x = centred(node, first, first + 2, axis);
    return x * parameter(node, first + 1, x, axis);
}

/// Rounds a number of steps, adds the zero point at input `zero`, and saturates to its type or else to `type`.
Term saturated(const OnnxNode& node, Term steps, std::size_t zero, ElementType type, std::int64_t axis = 1) {
    if (node.has_input(zero)) type = node.input(zero).type();
    const auto range = narrow_range(type);
    if (!range) refuse(StatusCode::unsupported, "quantising to ", type_name(type), " is not supported");
    Term whole = steps.apply(Function::round);
    if (!is_zero(node, zero)) whole = whole + parameter(node, zero, whole, axis);
    return whole.clamp(range->low, range->high).retype(type);
}

/// By the scale at input `scale` and the zero point after it.
Term quantised(const OnnxNode& node, Term x, std::size_t scale, ElementType type, std::int64_t axis = 1) {
    return saturated(node, x / parameter(node, scale, x, axis), scale + 1, type, axis);
}

ElementType output_type(const OnnxNode& node, ElementType fallback) {
    const std::int64_t named = node.integer("output_dtype", 0);
    return named == 0 ? fallback : element_type(named);
}

Term quantize_linear(OnnxNode& node) {
    return quantised(node, as_floats(node.input(0)), 1, output_type(node, ElementType::uint8), node.integer("axis", 1));
}

Term dequantize_linear(OnnxNode& node) {
    const ElementType type = output_type(node, node.input(1).type());
    require(is_float(type), "it cannot give ", type_name(type));
    return dequantised(node, 0, node.integer("axis", 1)).retype(type);
}

Term dynamic_quantize_linear(OnnxNode& node) {
    const Term x = as_floats(node.input(0));
    const auto extreme = [&](Function function) {
        return x.reduce(function, axis_range(0, x.rank())).reshape({}).apply(function, 0);
    };
    const Term low = extreme(Function::min);
    const Term width = extreme(Function::max) - low;
    const Term scale = width.select(width.apply(Function::exact_div, 255), x.number(1));
    const Term zero = (low * -1 / scale).clamp(0, 255).apply(Function::round);
    node.more_outputs = {scale, zero.retype(ElementType::uint8)};
    return ((x / scale).apply(Function::round) + zero).clamp(0, 255).retype(ElementType::uint8);
}

/// Rounding makes the sums whole again where a kernel transforms its weights, and keeps scales out of the weights.
Term whole_sums(const OnnxNode& node, std::string_view name, Term a, Term b) {
    return node.as(name, {a, b}).apply(Function::round);
}

Term integer_convolution(OnnxNode& node) {
    return whole_sums(node, "Conv", centred(node, 0, 2), centred(node, 1, 3, 0)).retype(ElementType::int32);
}

Term integer_product(OnnxNode& node) {
    return whole_sums(node, "MatMul", centred(node, 0, 2, -2), centred(node, 1, 3, -1)).retype(ElementType::int32);
}

Term linear_convolution(OnnxNode& node) {
    Term sums = whole_sums(node, "Conv", centred(node, 0, 2), centred(node, 3, 5, 0));
    const auto of = [&](std::size_t index) { return parameter(node, index, sums, 1); };
    if (node.has_input(8)) sums = sums + of(8);
    return saturated(node, sums * (of(1) * of(4) / of(6)), 7, node.input(0).type());
}

Term linear_product(OnnxNode& node) {
    const Term sums = whole_sums(node, "MatMul", centred(node, 0, 2, -2), centred(node, 3, 5, -1));
    const Term factor = parameter(node, 1, sums, -2) * parameter(node, 4, sums, -1) / parameter(node, 6, sums, -2);
    return saturated(node, sums * factor, 7, node.input(0).type(), -2);
}

Term linear_general_product(OnnxNode& node) {
    const Term a = centred(node, 0, 2), b = centred(node, 3, 5, node.integer("transB", 0) != 0 ? 0 : 1);
    OnnxNode unscaled = node;
    unscaled.attributes.erase("alpha");
    Term sums = whole_sums(unscaled, "Gemm", a, b);
    if (node.has_input(6)) sums = sums + as_floats(node.input(6));
    const Term factor = parameter(node, 1, sums, 0) * node.number("alpha", 1) * parameter(node, 4, sums, 1);
    if (!node.has_input(7)) return sums * factor;
    return saturated(node, sums * (factor / parameter(node, 7, sums, 1)), 8, node.input(0).type());
}

/// ONNX Runtime's pattern: each operand with its scale and zero point, then those of the result.
Term linear(const OnnxNode& node, std::string_view name, std::size_t operands) {
    std::vector<Term> floats;
    for (std::size_t i = 0; i < operands; ++i) floats.push_back(dequantised(node, 3 * i));
    return quantised(node, node.as(name, floats), 3 * operands, node.input(0).type());
}

Term linear_pool(const OnnxNode& node, std::string_view name) {
    if (node.integer("channels_last", 0) != 0) refuse(StatusCode::unsupported, "channels_last is not supported");
    return linear(node, name, 1);
}

Term linear_softmax(OnnxNode& node) {
    node.opset = node.integer("opset") < 13 ? 11 : 13;
    return linear(node, "Softmax", 1);
}

Term linear_concat(OnnxNode& node) {
    std::vector<Term> parts;
    const ElementType type = node.input(2).type();
    for (std::size_t first = 2; first < node.inputs.size(); first += 3)
        parts.push_back(quantised(node, dequantised(node, first), 0, type));
    return node.as("Concat", parts);
}

constexpr Operator k_quantised_operators[] = {
    {"ConvInteger", 4, "auto_pad dilations group kernel_shape pads strides", integer_convolution},
    {"DequantizeLinear", 3, "axis block_size output_dtype", dequantize_linear},
    {"DynamicQuantizeLinear", 1, "", dynamic_quantize_linear},
    {"MatMulInteger", 4, "", integer_product},
    {"QLinearConv", 9, "auto_pad dilations group kernel_shape pads strides", linear_convolution},
    {"QLinearMatMul", 8, "", linear_product},
    {"QuantizeLinear", 3, "axis block_size output_dtype saturate", quantize_linear},
    {"com.microsoft.DequantizeLinear", 3, "axis", dequantize_linear},
    {"com.microsoft.QGemm", 9, "alpha transA transB", linear_general_product},
    {"com.microsoft.QLinearAdd", 8, "", [](OnnxNode& n) { return linear(n, "Add", 2); }},
    {"com.microsoft.QLinearAveragePool", 5,
     "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides",
     [](OnnxNode& n) { return linear_pool(n, "AveragePool"); }},
    {"com.microsoft.QLinearConcat", k_any_inputs, "axis", linear_concat},
    {"com.microsoft.QLinearGlobalAveragePool", 5, "channels_last",
     [](OnnxNode& n) { return linear_pool(n, "GlobalAveragePool"); }},
    {"com.microsoft.QLinearLeakyRelu", 5, "alpha", [](OnnxNode& n) { return linear(n, "LeakyRelu", 1); }},
    {"com.microsoft.QLinearMul", 8, "", [](OnnxNode& n) { return linear(n, "Mul", 2); }},
    {"com.microsoft.QLinearSigmoid", 5, "", [](OnnxNode& n) { return linear(n, "Sigmoid", 1); }},
    {"com.microsoft.QLinearSoftmax", 5, "axis opset", linear_softmax},
    {"com.microsoft.QuantizeLinear", 3, "axis", quantize_linear},
};

} // namespace

std::span<const Operator> quantised_operators() {
    return k_quantised_operators;
}

} // namespace fn::gfx::detail
