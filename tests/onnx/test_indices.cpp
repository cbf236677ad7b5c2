// Operators whose indices are computed at run time, against their definitions.
#include "model_text.h"
#include "reference/onnx/cases.h"
#include "support/test.h"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace fn::gfx;
using test::integer_list;
using test::ModelText;
using test::Outputs;
using test::Random;

namespace {

/// With `levels` different values, so that a small number gives many ties.
void check_top(int rows, int length, int count, int levels, int largest) {
    INFO(rows, " rows of ", length, ", top ", count, ", levels ", levels);
    const ModelText model{.inputs = {{"x", {rows, length}}},
                          .weights = {integer_list("k", {count})},
                          .nodes = {{"TopK", {"x", "k"}, "y", {{"largest", largest}}, "", {"indices"}}},
                          .outputs = {"y", "indices"}};
    constexpr int items = 2;
    Random random(length);
    std::vector<float> values(std::size_t{items} * rows * length);
    for (float& value : values)
        value = static_cast<float>(random.integer(0, levels - 1)) * (random.integer(0, 1) > 0 ? 0.37f : -0.37f);
    Outputs expected(2);
    for (auto row = values.begin(); row != values.end(); row += length) {
        std::vector<int> order(length);
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](int i, int j) { return largest ? row[i] > row[j] : row[i] < row[j]; });
        for (int i = 0; i < count; ++i) {
            expected[0].push_back(row[order[i]]);
            expected[1].push_back(static_cast<float>(order[i]));
        }
    }
    CHECK((test::run_graph(model.load(), {values}, {.max_items = items}) == expected));
}

} // namespace

TEST_CASE("TopK is a stable sort, for short and long rows and any k") {
    check_top(3, 1, 1, 5, 1);
    check_top(70, 13, 5, 4, 1);
    check_top(2, 512, 512, 1000, 0);
    check_top(3, 513, 1, 1 << 20, 1);
    check_top(2, 1031, 1031, 7, 0);
    check_top(1, 8400, 300, 1 << 20, 1);
    check_top(1, 70001, 1025, 1, 1);
    for (int seed = 0; seed < 6 * test::scale(); ++seed) {
        Random random(seed);
        const int length = random.integer(2, 3000);
        check_top(1 + seed % 3, length, random.integer(1, length), 1 << random.integer(1, 16), seed % 2);
    }
}

TEST_CASE("TopK takes the longest row that it allows, and refuses a longer one") {
    constexpr int longest = 1 << 20;
    ModelText model{.inputs = {{"x", {longest}}},
                    .weights = {integer_list("k", {600})},
                    .nodes = {{"TopK", {"x", "k"}, "values", {}, "", {"y"}}}};
    std::vector<float> values(longest), expected(600);
    values.back() = NAN;
    std::iota(expected.begin(), expected.end(), -1.0f);
    expected[0] = longest - 1;
    CHECK((test::run_graph(model.load(), {values}).at(0) == expected));
    model.inputs[0].shape = {longest + 1};
    CHECK_REFUSED(model.load(), limit_exceeded, "1048576");
}

TEST_CASE("a computed index outside its axis gives zero, and a known one is refused") {
    ModelText model{.inputs = {{"x", {2, 3}}, {"index", {3, 2}, ElementType::int64}},
                    .nodes = {{"Gather", {"x", "index"}, "y", {{"axis", 1}}}}};
    const Outputs inputs = {{1, 2, 3, 4, 5, 6}, {1, -1, 0, 3, -4, 1e30f}};
    CHECK(test::run_graph(model.load(), inputs) == Outputs{{2, 3, 1, 0, 0, 0, 5, 6, 4, 0, 0, 0}});
    model.nodes[0] = {"GatherND", {"x", "index"}, "y"};
    CHECK(test::run_graph(model.load(), inputs) == Outputs{{6, 0, 0}});
    CHECK_REFUSED(model.load({{{"index", {1, 2}, ElementType::int64, {0, 3}}}}), invalid_data,
                  "index 3 is outside an axis of size 3");
}

TEST_CASE("GridSample interpolates every channel of every item, with zeros outside") {
    constexpr int items = 2, batch = 2, channels = 6, height = 5, width = 7, points = 33;
    const ModelText model{.opset = 16,
                          .inputs = {{"x", {batch, channels, height, width}}, {"grid", {batch, 3, 11, 2}}},
                          .nodes = {{"GridSample", {"x", "grid"}, "y"}}};
    Random random(3);
    const std::vector<float> x = random.floats(std::size_t{items} * batch * channels * height * width);
    const std::vector<float> grid = random.floats(std::size_t{items} * batch * points * 2, -1.5f, 1.5f);
    std::vector<double> expected;
    for (int plane = 0; plane < items * batch * channels; ++plane) {
        for (int point = 0; point < points; ++point) {
            const int at = 2 * (plane / channels * points + point);
            const double u = ((grid[at] + 1.0) * width - 1) / 2, v = ((grid[at + 1] + 1.0) * height - 1) / 2;
            double& sum = expected.emplace_back();
            for (int row = 0; row < height; ++row)
                for (int column = 0; column < width; ++column)
                    sum += x[(plane * height + row) * width + column] * std::max(1 - std::abs(column - u), 0.0) *
                           std::max(1 - std::abs(row - v), 0.0);
        }
    }
    for (const bool fuse : {true, false})
        CHECK(reference::first_difference(
                  test::run_graph(model.load(), {x, grid}, {.fuse = fuse, .max_items = items}).at(0), expected) == "");
}

TEST_CASE("Einsum contracts several operands, and refuses an equation that does not fit them") {
    ModelText model{.inputs = {{"a", {2, 2}}, {"b", {2}}},
                    .nodes = {{"Einsum", {"a", "a", "b"}, "y", {{"equation", "ij, jk, k"}}}}};
    CHECK(test::run_graph(model.load(), {{1, 2, 3, 4}, {1, 10}}) == Outputs{{107, 235}});
    for (const auto& [equation, words] : {std::pair{"ij,jk", "2 terms for 3"},
                                          {"ij,jk,kl", "does not fit"},
                                          {"ij,jk,k->z", "label z"},
                                          {"ij,j1,k", "a letter"}}) {
        model.nodes[0].attributes["equation"] = equation;
        CHECK_REFUSED(model.load(), invalid_data, words);
    }
}
