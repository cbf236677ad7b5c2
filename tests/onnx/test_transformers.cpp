// Products of computed tensors, softmax, layer norm and attention: each is one kernel, and gives what its nodes define.
#include "gfx/nn/detail/plan/plan.h"
#include "reference/onnx/cases.h"
#include "support/test.h"
#include "toy_transformer.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

using namespace fn::gfx;
using test::check_graph;
using test::Integers;
using test::ModelText;
using test::Random;
using test::random_weights;

namespace {

std::ptrdiff_t steps_with(const std::vector<NetworkStep>& steps, const std::string& words) {
    return std::ranges::count_if(steps,
                                 [&](const NetworkStep& step) { return step.kernel.find(words) != std::string::npos; });
}

detail::Plan plan_of(const ModelText& model) {
    const Graph graph = model.load();
    REQUIRE_OK(graph);
    return detail::make_plan(*graph.data, {.block_bytes = 1 << 27, .pairs = [](const auto&...) { return false; }});
}

ModelText normalising(const std::string& type, const Integers& shape, int axis) {
    const Integers rest(shape.begin() + axis, shape.end());
    return {.opset = 17,
            .inputs = {{"x", shape}},
            .weights = {{.name = "gain", .values = {6}}, random_weights("scale", rest), random_weights("shift", rest)},
            .nodes = {{"Mul", {"x", "gain"}, "large"},
                      {type,
                       type == "Softmax" ? std::vector<std::string>{"large"}
                                         : std::vector<std::string>{"large", "scale", "shift"},
                       "y",
                       {{"axis", axis}}}}};
}

} // namespace

TEST_CASE("a product of two computed tensors is one dispatch, at any size") {
    const auto check = [](const Integers& a, const Integers& b) {
        const ModelText model{.inputs = {{"a", a}, {"b", b}}, .nodes = {{"MatMul", {"a", "b"}, "y"}}};
        CHECK(steps_with(check_graph(model.load()), "product") == 1);
    };
    for (int seed = 0; seed < 2 * test::scale(); ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const std::int64_t items = random.integer(1, 3), depth = random.integer(9, 70);
        check({items, random.integer(9, 50), depth}, {items, depth, random.integer(9, 50)});
    }
}

TEST_CASE("a softmax and a layer norm are one dispatch, along any axis and at any length") {
    const auto check = [](const std::string& type, const Integers& shape, int axis) {
        INFO(type, " of ", shape[axis], " along ", axis);
        const auto steps = check_graph(normalising(type, shape, axis).load());
        CHECK(steps_with(steps, type == "Softmax" ? "softmax" : "layer norm") == 1);
    };
    check("Softmax", {2, 8191}, 1);
    check("LayerNormalization", {3, 5, 1001}, 2);
    for (int seed = 0; seed < test::scale(); ++seed) {
        Random random(seed);
        const Integers shape{random.integer(5, 9), random.integer(5, 90), random.integer(5, 40)};
        check("Softmax", shape, (seed + 1) % 3);
        check("LayerNormalization", {shape[0], shape[1], shape[2] / 3}, 1 + seed % 2);
    }
}

TEST_CASE("a layer norm inside its convolution keeps the variance of values that are far from zero") {
    const ModelText model{.opset = 17,
                          .inputs = {{"x", {1, 7, 44}}},
                          .weights = {{.name = "far", .values = {300}},
                                      random_weights("scale", {44}),
                                      random_weights("shift", {44}),
                                      random_weights("w", {44, 10})},
                          .nodes = {{"Add", {"x", "far"}, "moved"},
                                    {"LayerNormalization", {"moved", "scale", "shift"}, "norm"},
                                    {"MatMul", {"norm", "w"}, "y"}}};
    CHECK(steps_with(check_graph(model.load()), "after layer norm") == 1);
}

TEST_CASE("attention is one dispatch, at any size") {
    const auto check = [](const test::ToyAttention& toy) {
        INFO(toy.heads, " heads, ", toy.queries, " by ", toy.keys, ", ", toy.depth, " deep, ", toy.width, " wide");
        const auto steps = check_graph(toy.model().load());
        CHECK(steps_with(steps, "attention") == 1);
        CHECK(steps_with(steps, "product") + steps_with(steps, "softmax") == 0);
    };
    check({.heads = 2, .queries = 13, .keys = 301, .depth = 9, .width = 22, .bias = true});
    for (int seed = 0; seed < test::scale(); ++seed) {
        Random random(seed);
        check({random.integer(1, 9), random.integer(9, 300), random.integer(9, 70), random.integer(9, 80),
               random.integer(9, 80), seed % 3 == 2});
    }
}

TEST_CASE("attention gives no weight to keys that are masked, even to a whole round of them") {
    constexpr std::int64_t k_queries = 9, k_keys = 300;
    ModelText model = test::ToyAttention{1, k_queries, k_keys, 9, 9, true}.model();
    std::vector<double>& bias =
        std::ranges::find(model.weights, Integers{1, k_queries, k_keys}, &OnnxTensor::shape)->values;
    for (std::int64_t i = 0; i < std::ssize(bias); ++i)
        if (i % k_keys < 290 + i / k_keys) bias[i] = -std::numeric_limits<double>::infinity();
    CHECK(steps_with(check_graph(model.load()), "attention") == 1);
}

TEST_CASE("a row that is all masked with the lowest float has even weights") {
    constexpr float k_lowest = std::numeric_limits<float>::lowest();
    const ModelText softmax{.inputs = {{"x", {2, 8}}}, .nodes = {{"Softmax", {"x"}, "y"}}};
    const test::Outputs weights = test::run_graph(softmax.load(), {std::vector(16, k_lowest)});
    CHECK(reference::first_difference(weights.at(0), std::vector(16, 0.125)) == "");

    ModelText model = test::ToyAttention{1, 9, 11, 9, 9, true}.model();
    std::vector<double>& bias = std::ranges::find(model.weights, Integers{1, 9, 11}, &OnnxTensor::shape)->values;
    std::fill(bias.begin() + 70, bias.end(), k_lowest);
    CHECK(steps_with(check_graph(model.load()), "attention") == 1);
}

TEST_CASE("a mask that replaces scores joins attention where adding it gives the same") {
    const auto check = [](double fill, bool where_true, Precision precision) {
        INFO(fill, ", ", where_true);
        ModelText model = test::ToyAttention{2, 9, 11, 9, 9, true}.model();
        OnnxTensor mask{.name = "mask", .shape = {9, 11}, .type = ElementType::boolean};
        // The first row has no key left, unless that would make it NaN.
        for (int i = 0; i < 9 * 11; ++i)
            mask.values.push_back((i % 11 >= i / 11 + (std::isinf(fill) ? 1 : 0)) == where_true ? 1 : 0);
        model.weights.insert(model.weights.end(), {mask, {.name = "fill", .values = {fill}}});
        const auto softmax = std::ranges::find(model.nodes, "Softmax", &test::NodeText::type);
        const std::string scores = std::exchange(softmax->inputs[0], "masked");
        model.nodes.insert(softmax,
                           {"Where", {"mask", where_true ? "fill" : scores, where_true ? scores : "fill"}, "masked"});
        return steps_with(check_graph(model.load(), {.precision = precision}), "attention");
    };
    CHECK(check(-std::numeric_limits<double>::infinity(), true, Precision::fp32) == 1);
    CHECK(check(std::numeric_limits<float>::lowest(), false, Precision::fp16) == 1);
    CHECK(check(-1e9, true, Precision::fp16) == 0);
}

TEST_CASE("a vision transformer's block takes five levels in either exported form") {
    for (const int opset : {14, 17}) {
        CAPTURE(opset);
        const auto levels = [&](int blocks) {
            return plan_of(test::ToyTransformer{197, 192, 3, blocks, opset}.model()).steps.back().level();
        };
        CHECK(levels(3) - levels(2) == 5);
    }
    check_graph(test::ToyTransformer{.tokens = 19, .width = 24, .heads = 2, .opset = 14}.model().load());
}

TEST_CASE("a vision transformer's block is right in half precision") {
    const Graph graph = test::ToyTransformer{.tokens = 19, .width = 24, .heads = 2}.model().load();
    CHECK(steps_with(check_graph(graph, {.precision = Precision::fp16}), "fp16") == 4);
}

TEST_CASE("2,048 tokens in 8 heads run, with no matrix of scores in memory" * test::slow()) {
    constexpr int k_heads = 8, k_tokens = 2048, k_depth = 5;
    Network network = network_create(test::ToyAttention{k_heads, k_tokens, k_tokens, k_depth, k_depth}.model().load());
    REQUIRE_OK(network);
    CHECK(network_info(network).memory.activations < sizeof(float) * k_tokens * k_tokens);

    // The reference would hold every score, so only some rows are worked out, here.
    Random random(7);
    test::Outputs values;
    std::vector<Tensor> inputs;
    for (const TensorShape& shape : network_info(network).input_shapes)
        inputs.push_back(tensor_create(shape, values.emplace_back(random.floats(k_heads * k_tokens * k_depth))));
    REQUIRE_OK(network_run(network, inputs));
    const std::vector<float> actual = network_read(network).value.outputs.at(0);
    for (int row = 0; row < k_heads * k_tokens; row += 381) {
        std::vector<double> expected(k_depth);
        double total = 0;
        for (int key = row / k_tokens * k_tokens, end = key + k_tokens; key < end; ++key) {
            double score = 0;
            for (int c = 0; c < k_depth; ++c)
                score += 8.0 * values[0][row * k_depth + c] * values[1][key * k_depth + c];
            const double weight = std::exp(score / std::sqrt(k_depth));
            total += weight;
            for (int c = 0; c < k_depth; ++c) expected[c] += weight * values[2][key * k_depth + c];
        }
        for (double& value : expected) value /= total;
        const auto first = actual.begin() + std::ptrdiff_t{row} * k_depth;
        CHECK(reference::first_difference({first, first + k_depth}, expected) == "");
    }
}

TEST_CASE("equal nodes are computed once") {
    const ModelText model{
        .inputs = {{"x", {1, 4, 9, 9}}},
        .nodes = {{"GlobalMaxPool", {"x"}, "a"}, {"GlobalMaxPool", {"x"}, "b"}, {"Mul", {"a", "b"}, "y"}}};
    CHECK(plan_of(model).steps.size() == 1);
}
