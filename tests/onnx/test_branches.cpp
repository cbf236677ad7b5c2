// If, whose branch is chosen at load.
#include "model_text.h"
#include "support/test.h"

using namespace fn::gfx;
using test::integer_list;
using test::ModelText;
using test::NodeText;

namespace {

NodeText if_node(const std::string& condition, const std::string& output, const ModelText& yes, const ModelText& no) {
    return {"If",
            {condition},
            output,
            {{"then_branch", std::make_shared<const ModelText>(yes)},
             {"else_branch", std::make_shared<const ModelText>(no)}}};
}

ModelText one_step(const std::string& type, const std::vector<std::string>& inputs) {
    return {.nodes = {{type, inputs, "own"}}, .outputs = {"own"}};
}

/// "single" says whether x, of any length, has one value.
ModelText on_length(std::vector<NodeText> nodes) {
    nodes.insert(nodes.end(), {{"Shape", {"x"}, "length"}, {"Equal", {"length", "one"}, "single"}});
    return {.inputs = {{"x", {-1}}}, .weights = {integer_list("one", {1})}, .nodes = std::move(nodes)};
}

std::vector<float> run_on(const ModelText& model, const std::vector<float>& x) {
    return test::run_graph(model.load({{{"x", {std::ssize(x)}}}}), {x}).at(0);
}

} // namespace

TEST_CASE("an If on a size takes one branch, and the other may be anything") {
    ModelText squeezed = one_step("Squeeze", {"x", "axes"});
    squeezed.weights = {integer_list("axes", {0})};
    const ModelText model = on_length({if_node("single", "y", squeezed, one_step("Neg", {"x"}))});
    CHECK(model.load().outputs.at(0).shape.empty());
    CHECK(run_on(model, {3}) == std::vector{3.0F});
    CHECK(run_on(model, {3, -4}) == std::vector{-3.0F, 4.0F});

    const ModelText half_known = on_length({if_node("single", "y", one_step("Abs", {"x"}), one_step("Det", {"x"}))});
    CHECK(run_on(half_known, {-3}) == std::vector{3.0F});
    CHECK_REFUSED(half_known.load({{{"x", {2}}}}), unsupported, "If 'y': Det 'own': the operator is not supported");
}

TEST_CASE("branches nest, read what the file lists after them, and reuse each other's names") {
    const ModelText passed_on{.outputs = {"twice"}};
    const ModelText outer{.nodes = {if_node("single", "inner", one_step("Neg", {"twice"}), passed_on)},
                          .outputs = {"inner"}};
    const ModelText model =
        on_length({if_node("single", "y", one_step("Add", {"first", "x"}), one_step("Abs", {"first"})),
                   if_node("single", "first", outer, outer),
                   {"Add", {"x", "x"}, "twice"}});
    CHECK(run_on(model, {3}) == std::vector{-3.0F});
    CHECK(run_on(model, {3, -4}) == std::vector{6.0F, 8.0F});
}

TEST_CASE("a size that depends on the data keeps its count through a branch") {
    const ModelText found = one_step("NonZero", {"x"});
    const Graph graph = on_length({if_node("single", "y", found, found)}).load({{{"x", {3}}}});
    CHECK(test::run_graph(graph, {{0, 5, 6}}) == test::Outputs{{1, 2, 0}, {2}});
}

TEST_CASE("an If on the data, or one that is malformed, is refused with the cause") {
    const ModelText fine = one_step("Neg", {"x"});
    const auto load = [](const std::vector<NodeText>& nodes) { return on_length(nodes).load(); };
    CHECK_REFUSED(load({{"Less", {"x", "x"}, "less"}, if_node("less", "y", fine, fine)}), unsupported,
                  "must be known at load");
    CHECK_REFUSED(load({{"If", {"single"}, "y"}}), invalid_data, "it has no then_branch");
    CHECK_REFUSED(load({if_node("", "y", fine, fine)}), invalid_data, "its condition has 0 values");
    CHECK_REFUSED(load({if_node("single", "y", {.outputs = {"x", "x"}}, fine)}), invalid_data, "as many outputs");
    CHECK_REFUSED(load({if_node("single", "y", one_step("Neg", {"y"}), fine)}), invalid_data, "cycle");
    CHECK_REFUSED(load({if_node("single", "z", fine, fine), {"Neg", {"own"}, "y"}}), invalid_data, "nothing produces");
}
