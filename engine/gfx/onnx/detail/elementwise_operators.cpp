// Arithmetic, comparisons and activations, each as its formula.
#include "gfx/onnx/detail/operator.h"

#include "gfx/onnx/detail/protos.h"

#include <cmath>
#include <numbers>

namespace fn::gfx::detail {
namespace {

template <Function function>
Term unary(OnnxNode& node) {
    return node.input(0).apply(function);
}

/// Before opset 7, `axis` says where the second operand's axes start among the first's.
Term second_operand(const OnnxNode& node) {
    const Term a = node.input(0);
    const Term b = node.input(1);
    if (node.opset < 7 && node.integer("broadcast", 0) == 0)
        require(a.shape() == b.shape(), describe(a.shape()), " and ", describe(b.shape()),
                " differ, with no broadcast");
    if (!node.has("axis")) return b;
    const int axes = a.rank() - checked_axis(node.integer("axis"), a.rank());
    require(b.rank() <= axes, describe(b.shape()), " does not fit in ", describe(a.shape()), " from that axis on");
    Shape shape = b.shape();
    shape.resize(axes, 1);
    return b.reshape(shape);
}

template <Function function>
Term binary(OnnxNode& node) {
    return node.input(0).apply(function, second_operand(node));
}

/// For an operator that can leave the range of a narrow integer.
template <Term (*import)(OnnxNode&)>
Term wrapping(OnnxNode& node) {
    return {&node.graph, node.graph.wrap(import(node).id)};
}

Term negate(OnnxNode& node) {
    return node.input(0) * -1;
}

template <Function function>
Term variadic(OnnxNode& node) {
    Term result = node.input(0);
    for (std::size_t i = 1; i < node.inputs.size(); ++i) result = result.apply(function, node.input(i));
    return result;
}

Term average(OnnxNode& node) {
    return variadic<Function::add>(node) / static_cast<double>(node.inputs.size());
}

Term is_above(Term x, double threshold) {
    return x.number(threshold) < x;
}

Term greater(OnnxNode& node) {
    return second_operand(node) < node.input(0);
}

Term or_equal(Term strict, OnnxNode& node) {
    return strict.apply(Function::max, binary<Function::equal>(node));
}

Term sign(Term x) {
    return is_above(x, 0).select(x.number(1), (x < 0).select(x.number(-1), x));
}

Term divide(OnnxNode& node) {
    return node.input(0).apply(is_float(node.input(0).type()) ? Function::div : Function::quotient,
                               second_operand(node));
}

Term remainder(OnnxNode& node) {
    const Term b = node.input(1);
    const Term rest = node.input(0).apply(Function::fmod, b);
    return node.integer("fmod", 0) ? rest : (rest * sign(b) < 0).select(rest + b, rest);
}

Term power(OnnxNode& node) {
    const Term result = binary<Function::pow>(node);
    if (is_float(result.type()) || node.graph.values(result.id)) return result;
    if (is_float(node.input(1).type())) node.known_integers(1); // Only whole powers are exact enough to be cut.
    return result.apply(Function::trunc);
}

Term is_infinite(OnnxNode& node) {
    const auto finds = [&](const char* attribute, double infinity) {
        return node.input(0).apply(Function::equal, infinity) * (node.integer(attribute, 1) != 0 ? 1 : 0);
    };
    return finds("detect_negative", -HUGE_VAL) + finds("detect_positive", HUGE_VAL);
}

Term clip(OnnxNode& node) {
    Term x = node.input(0);
    if (node.has("min")) x = x.apply(Function::max, node.number("min", 0));
    if (node.has_input(1)) x = x.apply(Function::max, node.input(1));
    if (node.has("max")) x = x.apply(Function::min, node.number("max", 0));
    if (node.has_input(2)) x = x.apply(Function::min, node.input(2));
    return x;
}

Term leaky_relu(OnnxNode& node) {
    const Term x = node.input(0);
    return (x < 0).select(x * node.number("alpha", 0.01), x);
}

Term parametric_relu(OnnxNode& node) {
    const Term x = node.input(0);
    Term slope = node.input(1);
    if (node.opset < 7 && slope.rank() == 1 && x.rank() >= 2) // One for each channel.
        slope = slope.reshape(along_axis(x.rank(), 1, slope.shape()[0]));
    return (x < 0).select(x * slope, x);
}

Term thresholded_relu(OnnxNode& node) {
    const Term x = node.input(0);
    return is_above(x, node.number("alpha", 1)).select(x, x.number(0));
}

Term exponential_unit(Term x, double alpha) {
    return (x < 0).select((x.apply(Function::exp) - 1) * alpha, x);
}

Term scaled_unit(OnnxNode& node) {
    const bool early = node.opset < 6; // Its defaults had fewer digits.
    const Term unit = exponential_unit(node.input(0), node.number("alpha", early ? 1.6732 : 1.67326319217681884765625));
    return unit * node.number("gamma", early ? 1.0507 : 1.05070102214813232421875);
}

Term continuous_unit(OnnxNode& node) {
    const Term x = node.input(0);
    const double alpha = node.number("alpha", 1);
    return x.apply(Function::max, 0) + (((x / alpha).apply(Function::exp) - 1) * alpha).apply(Function::min, 0);
}

Term hard_sigmoid(Term x, double alpha, double beta) {
    return (x * alpha + beta).clamp(0, 1);
}

Term softplus(Term x) {
    return x.apply(Function::max, 0) + ((x.apply(Function::abs) * -1).apply(Function::exp) + 1).apply(Function::log);
}

Term gelu(OnnxNode& node) {
    const Term x = node.input(0);
    const Term centred =
        node.choice("approximate", {"none", "tanh"}) == "none"
            ? (x * (1 / std::numbers::sqrt2)).apply(Function::erf)
            : (x * (x * x * 0.044715 + 1) * (std::numbers::sqrt2 * std::numbers::inv_sqrtpi)).apply(Function::tanh);
    return x * 0.5 * (centred + 1);
}

Term cast(OnnxNode& node) {
    const std::int64_t to = node.integer("to");
    if (to == TensorProto::k_bfloat16) refuse(StatusCode::unsupported, "a cast to bfloat16 is not supported");
    return node.input(0).cast(element_type(to));
}

Term cast_like(OnnxNode& node) {
    return {&node.graph, node.graph.cast(node.input(0).id, node.input(1).type())};
}

Term dropout(OnnxNode& node) {
    const bool training = node.known_numbers(2) == std::vector{1.0} || node.integer("is_test", 1) == 0;
    if (training) refuse(StatusCode::unsupported, "training mode is not supported");
    const Term x = node.input(0);
    node.more_outputs.push_back(x.with(node.graph.expand(node.graph.scalar(1, ElementType::boolean), x.shape())));
    return x;
}

constexpr Operator k_elementwise_operators[] = {
    {"Abs", 1, "", wrapping<unary<Function::abs>>},
    {"Add", 2, "axis broadcast", wrapping<binary<Function::add>>},
    {"And", 2, "axis broadcast", binary<Function::min>},
    {"Cast", 1, "saturate to", cast},
    {"CastLike", 2, "saturate", cast_like},
    {"Ceil", 1, "", unary<Function::ceil>},
    {"Celu", 1, "alpha", continuous_unit},
    {"Clip", 3, "max min", clip},
    {"Cos", 1, "", unary<Function::cos>},
    {"Div", 2, "axis broadcast", divide},
    {"Dropout", 3, "is_test ratio seed", dropout},
    {"Elu", 1, "alpha", [](OnnxNode& n) { return exponential_unit(n.input(0), n.number("alpha", 1)); }},
    {"Equal", 2, "axis broadcast", binary<Function::equal>},
    {"Erf", 1, "", unary<Function::erf>},
    {"Exp", 1, "", unary<Function::exp>},
    {"Floor", 1, "", unary<Function::floor>},
    {"Gelu", 1, "approximate", gelu},
    {"Greater", 2, "axis broadcast", greater},
    {"GreaterOrEqual", 2, "", [](OnnxNode& n) { return or_equal(greater(n), n); }},
    {"HardSigmoid", 1, "alpha beta",
     [](OnnxNode& n) { return hard_sigmoid(n.input(0), n.number("alpha", 0.2), n.number("beta", 0.5)); }},
    {"HardSwish", 1, "", [](OnnxNode& n) { return n.input(0) * hard_sigmoid(n.input(0), 1.0 / 6, 0.5); }},
    {"IsInf", 1, "detect_negative detect_positive", is_infinite},
    {"IsNaN", 1, "", [](OnnxNode& n) { return n.input(0).apply(Function::is_nan).retype(ElementType::boolean); }},
    {"LeakyRelu", 1, "alpha", leaky_relu},
    {"Less", 2, "axis broadcast", binary<Function::less>},
    {"LessOrEqual", 2, "", [](OnnxNode& n) { return or_equal(binary<Function::less>(n), n); }},
    {"Log", 1, "", unary<Function::log>},
    {"Max", k_any_inputs, "", variadic<Function::max>},
    {"Mean", k_any_inputs, "", average},
    {"Min", k_any_inputs, "", variadic<Function::min>},
    {"Mish", 1, "", [](OnnxNode& n) { return n.input(0) * softplus(n.input(0)).apply(Function::tanh); }},
    {"Mod", 2, "fmod", remainder},
    {"Mul", 2, "axis broadcast", wrapping<binary<Function::mul>>},
    {"Neg", 1, "", wrapping<negate>},
    {"Not", 1, "", [](OnnxNode& n) { return n.input(0).apply(Function::equal, 0); }},
    {"Or", 2, "axis broadcast", binary<Function::max>},
    {"PRelu", 2, "", parametric_relu},
    {"Pow", 2, "axis broadcast", power},
    {"Reciprocal", 1, "", [](OnnxNode& n) { return n.input(0).number(1) / n.input(0); }},
    {"Relu", 1, "", [](OnnxNode& n) { return n.input(0).apply(Function::max, 0); }},
    {"Round", 1, "", unary<Function::round>},
    {"Selu", 1, "alpha gamma", scaled_unit},
    {"Sigmoid", 1, "", unary<Function::sigmoid>},
    {"Sign", 1, "", [](OnnxNode& n) { return sign(n.input(0)); }},
    {"Sin", 1, "", unary<Function::sin>},
    {"Softplus", 1, "", [](OnnxNode& n) { return softplus(n.input(0)); }},
    {"Softsign", 1, "", [](OnnxNode& n) { return n.input(0) / (n.input(0).apply(Function::abs) + 1); }},
    {"Sqrt", 1, "", unary<Function::sqrt>},
    {"Sub", 2, "axis broadcast", wrapping<binary<Function::sub>>},
    {"Sum", k_any_inputs, "", variadic<Function::add>},
    {"Swish", 1, "alpha",
     [](OnnxNode& n) { return n.input(0) * (n.input(0) * n.number("alpha", 1)).apply(Function::sigmoid); }},
    {"Tanh", 1, "", unary<Function::tanh>},
    {"ThresholdedRelu", 1, "alpha", thresholded_relu},
    {"Where", 3, "", [](OnnxNode& n) { return n.input(0).select(n.input(1), n.input(2)); }},
    {"Xor", 2, "axis broadcast", [](OnnxNode& n) { return binary<Function::equal>(n).apply(Function::equal, 0); }},
};

} // namespace

std::span<const Operator> elementwise_operators() {
    return k_elementwise_operators;
}

} // namespace fn::gfx::detail
