// Arithmetic whose every bit is defined, against the CPU's.
#include "gfx/detail/error.h"
#include "gfx/nn/detail/graph/graph_data.h"
#include "model_text.h"
#include "support/sine.h"
#include "support/test.h"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace fn::gfx;
using test::ModelText;
using test::Random;

namespace {

using Operands = std::vector<std::pair<float, float>>;

/// Runs nodes that read "a" and "b". Zeros of either sign count as equal, and so does every NaN.
void check_exactly(const std::vector<test::NodeText>& nodes, const Operands& operands,
                   double (*expected)(double, double), ElementType type = ElementType::float32) {
    const std::int64_t count = std::ssize(operands);
    const ModelText model{.opset = 14, .inputs = {{"a", {count}, type}, {"b", {count}, type}}, .nodes = nodes};
    test::Outputs inputs(2);
    for (const auto& [a, b] : operands) {
        inputs[0].push_back(a);
        inputs[1].push_back(b);
    }
    const std::vector<float> actual = test::run_graph(model.load(), inputs).at(0);
    int wrong = 0;
    for (std::int64_t i = 0; i < count && wrong < 3; ++i) {
        const auto [a, b] = operands[i];
        const auto wanted = static_cast<float>(expected(a, b));
        if (actual[i] == wanted || (std::isnan(actual[i]) && std::isnan(wanted))) continue;
        ++wrong;
        MESSAGE(detail::text(a, " and ", b, " give ", actual[i], ", not ", wanted));
    }
    CHECK(wrong == 0);
}

/// Of either sign, from 2^-range to 2^range.
float any_float(Random& random, int range) {
    return std::ldexp(random.uniform(1, 2), random.integer(-range, range)) * (random.integer(0, 1) > 0 ? 1.0f : -1.0f);
}

Operands seeded_floats(Operands operands, int range) {
    Random random(1);
    for (int i = 0; i < 5000 * test::scale(); ++i) {
        const float a = any_float(random, range);
        operands.emplace_back(a, any_float(random, range));
    }
    return operands;
}

} // namespace

TEST_CASE("integers up to 2^24 divide exactly, towards zero") {
    Operands operands = {{41, 41}, {-94, 47}, {7, -3}, {-7, 3}, {8396999, 1000}, {0x1p24f, 3}, {16777215, 0x1p24f}};
    Random random(1);
    for (int i = 0; i < 3000; ++i) {
        const int b = random.integer(1, 1 << random.integer(1, 23)) * (i % 2 ? 1 : -1);
        operands.emplace_back(random.integer(1 - (1 << 24), (1 << 24) - 1) / b * b + random.integer(-1, 1), b);
    }
    constexpr ElementType whole = ElementType::int64;
    check_exactly(
        {{"Div", {"a", "b"}, "y"}}, operands, [](double a, double b) { return std::trunc(a / b); }, whole);
    check_exactly(
        {{"Mod", {"a", "b"}, "y"}}, operands, [](double a, double b) { return a - std::floor(a / b) * b; }, whole);
}

TEST_CASE("a remainder of floats is exact at any size") {
    const Operands edges = {{1e9f, 7}, {41, 41}, {1e6f, 6.2831855f}, {5, HUGE_VALF}, {HUGE_VALF, 5},
                            {5, 0},    {0, 5},   {3e38f, 1e-20f},    {5, NAN}};
    check_exactly({{"Mod", {"a", "b"}, "y", {{"fmod", 1}}}}, seeded_floats(edges, 40),
                  [](double a, double b) { return std::fmod(a, b); });
}

TEST_CASE("a quotient that is rounded or compared is the correctly rounded one") {
    Operands operands =
        seeded_floats({{0, 3}, {3, 0}, {3, HUGE_VALF}, {3e38f, 0.25f}, {1e-30f, 1e30f}, {16777215, 0x1p24f}}, 30);
    for (int i = 1; i < 1000; ++i) operands.emplace_back(i * (1 + i % 7), i);
    const std::vector<test::NodeText> nodes = {
        {"Div", {"a", "b"}, "y"}, {"Neg", {"y"}, "minus"}, {"Floor", {"minus"}, "z"}};
    check_exactly(nodes, operands, [](double a, double b) { return a / b; });

    // llvmpipe's own division is right too, so only the graph shows which was used.
    const auto exact_divisions = [](const std::vector<test::NodeText>& used) {
        const Graph graph = ModelText{.inputs = {{"a", {2}}, {"b", {2}}}, .nodes = used}.load();
        return std::count_if(graph.data->nodes.begin(), graph.data->nodes.end(), [](const detail::Node& node) {
            const auto* op = node.as<detail::ElementwiseOp>();
            return op && op->function == detail::Function::exact_div;
        });
    };
    CHECK(exact_divisions(nodes) == 1);
    CHECK(exact_divisions({nodes[0], nodes[1]}) == 0);
}

TEST_CASE("a whole power is exact where a float holds it") {
    Operands operands = {{2, 127}, {0.5f, 100}, {1.5f, 15}, {4095, 2}, {-1, 127}};
    for (int base = -30; base <= 30; ++base)
        for (int exponent = 0; exponent < 25 && std::pow(std::abs(base), exponent) <= 0x1p24; ++exponent)
            operands.emplace_back(base, exponent);
    const auto power = [](double a, double b) { return std::pow(a, b); };
    check_exactly({{"Pow", {"a", "b"}, "y"}}, operands, power);
    check_exactly({{"Pow", {"a", "b"}, "y"}}, {{10, 7}, {-3, 15}, {0, 0}}, power, ElementType::int64);
    check_exactly({{"Pow", {"a", "b"}, "y"}}, {{2, -20}, {-4, -3}}, power);
}

TEST_CASE("a sine and a cosine are right to 2e-7 for an angle of any size") {
    std::vector<float> angles = {0, 0.7499f, 0.75f, 0.7854f, 3.14159265f, 1e-30f, 0x1p24f, 3.4e38f, HUGE_VALF, NAN};
    Random random(1);
    for (int i = 0; i < 4000 * test::scale(); ++i) angles.push_back(any_float(random, i % 2 == 0 ? 5 : 126));
    const ModelText model{.inputs = {{"x", {std::ssize(angles)}}},
                          .nodes = {{"Sin", {"x"}, "sin"}, {"Cos", {"x"}, "cos"}},
                          .outputs = {"sin", "cos"}};
    const test::Outputs actual = test::run_graph(model.load(), {angles});
    int wrong = 0;
    for (std::size_t i = 0; i < angles.size(); ++i) {
        const double angle = angles[i], sine = actual[0][i], cosine = actual[1][i];
        const test::SineAndCosine exact = test::sine_and_cosine(angle);
        const bool right = std::isfinite(angle) ? std::hypot(sine - exact.sine, cosine - exact.cosine) <= 2e-7
                                                : std::isnan(sine) && std::isnan(cosine);
        wrong += right ? 0 : 1;
    }
    CHECK(wrong == 0);
}

TEST_CASE("a cast to float16 rounds to the nearest half float, and ties to the even one") {
    const ModelText model{.inputs = {{"x", {8}}}, .nodes = {{"Cast", {"x"}, "y", {{"to", 10}}}}};
    CHECK(model.load().outputs.at(0).type == ElementType::float16);
    CHECK(test::run_graph(model.load(), {{2049, -2051, 2049.001f, 65519, -65520, 0x1p-25f, 0x1.8p-24f, 0.1f}}).at(0) ==
          std::vector<float>{2048, -2052, 2050, 65504, -HUGE_VALF, 0, 0x1p-23f, 0x1.998p-4f});
    check_exactly({{"Cast", {"a"}, "y", {{"to", 10}}}}, seeded_floats({{NAN, 0}, {HUGE_VALF, 0}}, 27),
                  [](double a, double) { return detail::round_to_half(a); });
}

TEST_CASE("bytes wrap as they do in C") {
    const Operands operands = {{200, 100}, {3, 250}, {255, 255}, {0, 1}};
    constexpr ElementType byte = ElementType::uint8;
    check_exactly(
        {{"Add", {"a", "b"}, "y"}}, operands, [](double a, double b) { return 1.0 * (static_cast<int>(a + b) & 255); },
        byte);
    check_exactly(
        {{"Sub", {"a", "b"}, "y"}}, operands, [](double a, double b) { return 1.0 * (static_cast<int>(a - b) & 255); },
        byte);
    check_exactly(
        {{"Mul", {"a", "b"}, "y"}}, operands, [](double a, double b) { return 1.0 * (static_cast<int>(a * b) & 255); },
        byte);
    check_exactly(
        {{"Cast", {"a"}, "y", {{"to", 3}}}}, operands, [](double a, double) { return a > 127 ? a - 256 : a; }, byte);
}

TEST_CASE("a nearest Resize takes a position that rounding moved off half-way as a tie") {
    const auto source_of = [](int from, int to, const char* coordinates, const char* rounding, int index) {
        const ModelText model{
            .inputs = {{"x", {from}}},
            .weights = {test::integer_list("size", {to})},
            .nodes = {{"Resize",
                       {"x", "", "", "size"},
                       "y",
                       {{"coordinate_transformation_mode", coordinates}, {"nearest_mode", rounding}}}}};
        std::vector<float> positions(from);
        std::iota(positions.begin(), positions.end(), 0.0f);
        return test::run_graph(model.load(), {positions}).at(0).at(index);
    };
    CHECK(source_of(14, 19, "half_pixel", "round_prefer_floor", 9) == 6); // 6.5
    CHECK(source_of(7, 2, "asymmetric", "round_prefer_ceil", 1) == 4);    // 3.5
}

TEST_CASE("running sums are right along any axis, in either direction, at any length") {
    Random random(1);
    for (const int size : {1, 3, 32, 33, 1061}) {
        for (int form = 0; form < 4; ++form) {
            const int exclusive = form & 1, reverse = form >> 1;
            const int outer = random.integer(1, 3), inner = random.integer(1, 3);
            INFO(outer, " x ", size, " x ", inner, ", exclusive ", exclusive, ", reverse ", reverse);
            std::vector<float> x(static_cast<std::size_t>(outer) * size * inner), expected(x.size());
            for (float& value : x) value = static_cast<float>(random.integer(-1000, 1000)); // Whole, so exact.
            x[x.size() / 2] = HUGE_VALF;
            for (int row = 0; row < outer * inner; ++row) {
                double total = 0;
                for (int i = 0; i < size; ++i) {
                    const int at = (row / inner * size + (reverse ? size - 1 - i : i)) * inner + row % inner;
                    expected[at] = static_cast<float>(exclusive ? total : total + x[at]);
                    total += x[at];
                }
            }
            const ModelText model{
                .opset = 14,
                .inputs = {{"x", {outer, size, inner}}},
                .weights = {test::integer_list("axis", {reverse ? -2 : 1})},
                .nodes = {{"CumSum", {"x", "axis"}, "y", {{"exclusive", exclusive}, {"reverse", reverse}}}}};
            CHECK(test::run_graph(model.load(), {x}).at(0) == expected);
        }
    }
}
