// What ONNX Runtime's optimiser writes for several operators in a row. The planner does its own fusing.
#include "gfx/onnx/detail/operator.h"

namespace fn::gfx::detail {
namespace {

/// A node for the activation alone, with the parameters that the fused node gives it.
Term activated(const OnnxNode& node, Term x, const std::vector<double>& parameters) {
    if (!node.has("activation")) return x;
    const std::string_view name =
        node.choice("activation", {"Relu", "Clip", "Elu", "HardSigmoid", "HardSwish", "LeakyRelu", "Selu", "Sigmoid",
                                   "Softplus", "Softsign", "Tanh", "ThresholdedRelu"});
    OnnxNode activation{.graph = node.graph, .opset = node.opset, .given = node.given};
    if (!parameters.empty()) activation.attributes[name == "Clip" ? "min" : "alpha"] = std::vector{parameters[0]};
    if (parameters.size() > 1) activation.attributes[name == "Clip" ? "max" : "beta"] = std::vector{parameters[1]};
    for (const std::string key : {"alpha", "beta", "gamma"})
        if (node.has("activation_" + key)) activation.attributes[key] = node.numbers("activation_" + key);
    return activation.as(name, {x});
}

/// Two operands, and the bias if there is one.
std::vector<Term> product_operands(const OnnxNode& node) {
    std::vector operands = {node.input(0), node.input(1)};
    if (node.has_input(2)) operands.push_back(node.input(2));
    return operands;
}

Term fused_convolution(OnnxNode& node) {
    const Term sums = node.as("Conv", product_operands(node));
    return activated(node, node.has_input(3) ? sums + node.input(3) : sums, node.numbers("activation_params"));
}

Term fused_product(OnnxNode& node) {
    const auto operand = [&](std::size_t index, const char* turns, const char* turns_batch) {
        Term x = node.input(index, 1);
        if (x.rank() == 1) return x;
        if (node.integer(turns_batch, 0) != 0) { // The first axis goes before the last.
            std::vector<int> order = axis_to_end(x.rank() - 1, 0);
            order.push_back(x.rank() - 1);
            x = x.transpose(order);
        }
        return node.integer(turns, 0) != 0 ? x.transpose(axis_to_end(x.rank(), x.rank() - 2)) : x;
    };
    return node.as("MatMul", {operand(0, "transA", "transBatchA"), operand(1, "transB", "transBatchB")}) *
           node.number("alpha", 1);
}

Term quick_gelu(OnnxNode& node) {
    return node.input(0) * (node.input(0) * node.number("alpha", 1.702)).apply(Function::sigmoid);
}

constexpr Operator k_fused_operators[] = {
    {"com.microsoft.BiasGelu", 2, "", [](OnnxNode& n) { return n.as("Gelu", {n.input(0) + n.input(1)}); }},
    {"com.microsoft.FusedConv", 4, "activation activation_params auto_pad dilations group kernel_shape pads strides",
     fused_convolution},
    {"com.microsoft.FusedGemm", 3,
     "activation activation_alpha activation_beta activation_gamma alpha beta transA transB",
     [](OnnxNode& n) { return activated(n, n.as("Gemm", product_operands(n)), {}); }},
    {"com.microsoft.FusedMatMul", 2, "alpha transA transB transBatchA transBatchB", fused_product},
    {"com.microsoft.Gelu", 1, "", [](OnnxNode& n) { return n.as("Gelu", {n.input(0)}); }},
    {"com.microsoft.QuickGelu", 1, "alpha", quick_gelu},
};

} // namespace

std::span<const Operator> fused_operators() {
    return k_fused_operators;
}

} // namespace fn::gfx::detail
