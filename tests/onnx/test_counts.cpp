// Sizes that depend on the data.
#include "runtime_models.h"
#include "support/test.h"

#include <algorithm>
#include <array>
#include <cmath>

using namespace fn::gfx;
using test::Integers;
using test::ModelText;
using test::Outputs;

namespace {

using ScoredBox = std::array<float, 5>;

/// On whole pixels, so that many overlaps are exactly at the threshold. Scores are below `top_score`, with ties.
std::vector<ScoredBox> random_boxes(int count, int field, float top_score) {
    test::Random random(count);
    const auto whole = [&](int least, int most) { return static_cast<float>(random.integer(least, most)); };
    std::vector<ScoredBox> boxes(count);
    for (ScoredBox& box : boxes) {
        const float x = whole(0, field), y = whole(0, field);
        box = {x, y, x + whole(1, 8), y + whole(1, 8), whole(0, 99) / 100 * top_score};
    }
    return boxes;
}

std::vector<float> kept_by_definition(std::vector<ScoredBox> boxes, std::size_t most) {
    std::stable_sort(boxes.begin(), boxes.end(), [](const ScoredBox& a, const ScoredBox& b) { return a[4] > b[4]; });
    const auto area = [](const ScoredBox& a, const ScoredBox& b) {
        return std::max(0.0, 1.0 * std::min(a[2], b[2]) - std::max(a[0], b[0])) *
               std::max(0.0, 1.0 * std::min(a[3], b[3]) - std::max(a[1], b[1]));
    };
    std::vector<ScoredBox> kept;
    std::vector<float> values;
    for (const ScoredBox& a : boxes) {
        const auto hides = [&](const ScoredBox& b) {
            return area(a, b) / (area(a, a) + area(b, b) - area(a, b)) > 0.25;
        };
        if (a[4] <= 0.5f || kept.size() == most || std::any_of(kept.begin(), kept.end(), hides)) continue;
        kept.push_back(a);
        values.insert(values.end(), a.begin(), a.end());
    }
    return values;
}

} // namespace

TEST_CASE("a model that masks, suppresses and pads gives each item its own boxes and count") {
    for (const auto& sizes : {std::array{1, 5, 3}, {37, 10, 300}, {2100, 30, 300}, {3001, 400, 1024}}) {
        const auto [rows, field, most] = sizes;
        INFO(sizes[0], " rows");
        Outputs input(1), expected(rows > 1024 ? 4 : 3); // The fourth says whether it reached the bound.
        for (const float top_score : {1.0f, 0.4f, 0.6f}) {
            const std::vector<ScoredBox> boxes = random_boxes(rows, field, top_score);
            for (const ScoredBox& box : boxes) input[0].insert(input[0].end(), box.begin(), box.end());
            const std::vector<float> kept = kept_by_definition(boxes, most);
            for (const int output : {0, 1}) {
                const std::size_t room = std::size_t{5} * (output == 0 ? most : std::min(most, rows));
                expected[output].insert(expected[output].end(), kept.begin(), kept.end());
                expected[output].resize(expected[output].size() + room - kept.size());
            }
            expected[2].push_back(static_cast<float>(kept.size()) / 5);
            if (rows > 1024) expected[3].push_back(kept_by_definition(boxes, 1024).size() / 5 == 1024 ? 1 : 0);
        }
        CHECK((test::run_graph(test::suppressing_model(rows, most).load(), input, {.max_items = 3}) == expected));
    }
}

TEST_CASE("an output whose size depends on the data has a bound, zeros past its count, and that count") {
    const Graph graph = ModelText{.inputs = {{"x", {2, 3}}}, .nodes = {{"NonZero", {"x"}, "y"}}}.load();
    REQUIRE(graph.counts.size() == 1);
    CHECK((graph.counts[0].output == 0 && graph.counts[0].axis == 1 && graph.counts[0].count_output == 1));
    CHECK(graph.outputs.at(0).shape == Integers{2, 6});
    const Outputs outputs = test::run_graph(graph, {{0, -1, 0, 2, 0, 3}});
    CHECK(outputs == Outputs{{0, 1, 1, 0, 0, 0, 1, 0, 2, 0, 0, 0}, {3}});
    const std::vector<OnnxTensor> cut = onnx_outputs(graph, outputs).value;
    REQUIRE(cut.size() == 1);
    CHECK(cut[0].shape == Integers{2, 3});
    CHECK(cut[0].values == std::vector<double>{0, 1, 1, 1, 0, 2});
    CHECK_REFUSED(onnx_outputs(graph, Outputs{{0}, {3}}), invalid_argument, "do not fill");
}

TEST_CASE("padding is never taken for data: an operator leaves it out, or is refused") {
    ModelText model{
        .inputs = {{"x", {4}}},
        .weights = {test::integer_list("last", {-1}), test::integer_list("four", {4})},
        .nodes = {
            {"NonZero", {"x"}, "found"}, {"Transpose", {"found"}, "tuples"}, {"GatherND", {"x", "tuples"}, "a"}, {}}};
    const auto with = [&](test::NodeText node) {
        model.nodes.back() = std::move(node);
        return model.load();
    };
    CHECK(test::run_graph(with({"ReduceMax", {"a"}, "y"}), {{0, -7, -2, 0}}) == Outputs{{-2}});
    CHECK(test::run_graph(with({"Gather", {"a", "last"}, "y"}), {{0, -7, -2, 0}}) == Outputs{{-2}});
    for (const test::NodeText& node : std::vector<test::NodeText>{{"Softmax", {"a"}, "y"},
                                                                  {"ReduceMean", {"a"}, "y"},
                                                                  {"Add", {"a", "x"}, "y"},
                                                                  {"Concat", {"a", "a"}, "y", {{"axis", 0}}},
                                                                  {"Reshape", {"a", "four"}, "y"},
                                                                  {"Slice", {"a", "last", "four"}, "y"}})
        CHECK_REFUSED(with(node), unsupported, "depends on the data");
}

TEST_CASE("a bool that holds 2 counts once") {
    const test::ModelText model{.inputs = {{"x", {1}}},
                                .weights = {{"flags", {2}, ElementType::boolean, {1, 1}}},
                                .nodes = {{"Add", {"flags", "flags"}, "twos"}, {"NonZero", {"twos"}, "y"}}};
    CHECK(model.load().outputs.at(0).shape == Integers{1, 2});
}
