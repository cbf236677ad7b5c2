#include "toy_transformer.h"

#include <cmath>

namespace test {

namespace {

/// Adds nodes and weights under names of its own, which it gives.
struct BlockWriter {
    ModelText& model;

    std::string node(const std::string& type, const std::vector<std::string>& inputs,
                     const decltype(NodeText::attributes)& attributes = {}) const {
        model.nodes.push_back({type, inputs, "node" + std::to_string(model.nodes.size()), attributes});
        return model.nodes.back().output;
    }

    std::string next_name() const { return "weights" + std::to_string(model.weights.size()); }

    std::string weights(const Integers& shape, float least, float most) const {
        return model.weights.emplace_back(random_weights(next_name(), shape, least, most)).name;
    }

    std::string number(double value) const {
        return model.weights.emplace_back(fn::gfx::OnnxTensor{.name = next_name(), .values = {value}}).name;
    }

    std::string list(const Integers& values) const {
        return model.weights.emplace_back(integer_list(next_name(), values)).name;
    }

    std::string linear(const std::string& x, std::int64_t inputs, std::int64_t outputs) const {
        const float most = 2 / std::sqrt(static_cast<float>(inputs));
        return node("Add", {weights({outputs}, -1, 1), node("MatMul", {x, weights({inputs, outputs}, -most, most)})});
    }

    std::string layer_norm(const std::string& x, std::int64_t width) const {
        const std::string scale = weights({width}, 0.5f, 1.5f), shift = weights({width}, -1, 1);
        if (model.opset >= 17) return node("LayerNormalization", {x, scale, shift}, {{"axis", -1}, {"epsilon", 1e-6f}});
        const auto mean = [&](const std::string& of) { return node("ReduceMean", {of}, {{"axes", Integers{-1}}}); };
        const std::string centred = node("Sub", {x, mean(x)});
        const std::string variance = node("Add", {mean(node("Pow", {centred, number(2)})), number(1e-6)});
        return node("Add", {node("Mul", {node("Div", {centred, node("Sqrt", {variance})}), scale}), shift});
    }

    std::string gelu(const std::string& x) const {
        const std::string twice = node("Add", {node("Erf", {node("Div", {x, number(std::sqrt(2.0))})}), number(1)});
        return node("Mul", {node("Mul", {x, twice}), number(0.5)});
    }

    /// As PyTorch exports it, with the root of the scale on either operand.
    std::string attention(const std::string& q, const std::string& k, const std::string& v, std::int64_t depth,
                          const std::string& bias = {}) const {
        const std::string root = number(std::pow(static_cast<double>(depth), -0.25));
        const std::string turned = node("Transpose", {k}, {{"perm", Integers{0, 1, 3, 2}}});
        std::string scores = node("MatMul", {node("Mul", {q, root}), node("Mul", {turned, root})});
        if (!bias.empty()) scores = node("Add", {scores, bias});
        return node("MatMul", {node("Softmax", {scores}, {{"axis", -1}}), v});
    }
};

} // namespace

ModelText ToyAttention::model() const {
    ModelText text{
        .inputs = {{"q", {1, heads, queries, depth}}, {"k", {1, heads, keys, depth}}, {"v", {1, heads, keys, width}}}};
    const BlockWriter add{text};
    // Scores of several units, so that the weights are far from even.
    const std::string large = add.node("Mul", {"q", add.number(8)});
    text.outputs = {add.attention(large, "k", "v", depth, bias ? add.weights({heads, queries, keys}, -3, 3) : "")};
    return text;
}

ModelText ToyTransformer::model() const {
    ModelText text{.opset = opset, .inputs = {{"x", {1, tokens, width}}}};
    const BlockWriter add{text};
    const std::int64_t depth = width / heads;
    std::string x = "x";
    for (int block = 0; block < blocks; ++block) {
        const std::string rows = add.linear(add.layer_norm(x, width), width, 3 * width);
        const std::string parts =
            add.node("Transpose", {add.node("Reshape", {rows, add.list({1, tokens, 3, heads, depth})})},
                     {{"perm", Integers{2, 0, 3, 1, 4}}});
        const auto part = [&](std::int64_t index) {
            const std::string one = add.node("Slice", {parts, add.list({index}), add.list({index + 1})});
            return add.node("Squeeze", {one, add.list({0})});
        };
        const std::string q = part(0), k = part(1), v = part(2);
        const std::string mixed =
            add.node("Transpose", {add.attention(q, k, v, depth)}, {{"perm", Integers{0, 2, 1, 3}}});
        x = add.node("Add", {x, add.linear(add.node("Reshape", {mixed, add.list({1, tokens, width})}), width, width)});
        const std::string hidden = add.gelu(add.linear(add.layer_norm(x, width), width, 4 * width));
        x = add.node("Add", {x, add.linear(hidden, 4 * width, width)});
    }
    text.outputs = {x};
    return text;
}

} // namespace test
