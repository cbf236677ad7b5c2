// What the importer takes, and how it refuses the rest.
#include "gfx/nn/network.h"
#include "gfx/onnx/detail/operator.h"
#include "model_text.h"
#include "support/test.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>

using namespace fn::gfx;
using detail::text;
using test::integer_list;
using test::Integers;
using test::ModelText;

namespace {

constexpr ElementType k_float = ElementType::float32;

/// y = x + w, on two values.
ModelText sum_model() {
    return {.inputs = {{"x", {2}}}, .weights = {{"w", {2}, k_float, {10, 20}}}, .nodes = {{"Add", {"x", "w"}, "y"}}};
}

std::vector<float> run(const Graph& graph, const std::vector<float>& input) {
    return test::run_graph(graph, {input}).at(0);
}

bool contains(const std::string& message, const std::string& words) {
    return message.find(words) != std::string::npos;
}

} // namespace

TEST_CASE("shape arithmetic is folded at load, and a slice of step 2 is addressing") {
    const ModelText model{.inputs = {{"x", {-1, 2, 4}}},
                          .weights = {{"first", {}, ElementType::int64, {0}},
                                      integer_list("zero", {0}),
                                      integer_list("rest", {-1}),
                                      integer_list("far", {1ll << 62}),
                                      integer_list("two", {2})},
                          .nodes = {{"Shape", {"x"}, "shape"},
                                    {"Gather", {"shape", "first"}, "batch"},
                                    {"Unsqueeze", {"batch", "zero"}, "list"},
                                    {"Concat", {"list", "rest"}, "target", {{"axis", 0}}},
                                    {"Reshape", {"x", "target"}, "flat"},
                                    {"Slice", {"flat", "zero", "far", "rest", "two"}, "y"}}};
    const Graph graph = model.load();
    REQUIRE_OK(graph);
    CHECK(graph);
    CHECK(graph.outputs[0].shape == Integers{1, 4});
    CHECK(network_info(network_create(graph)).steps.size() == 1);
    CHECK(run(graph, {0, 1, 2, 3, 4, 5, 6, 7}) == std::vector<float>{0, 2, 4, 6});
}

TEST_CASE("one error lists every unsupported node, with its operator and the reason") {
    const ModelText model{.inputs = {{"x", {1, 1, 4, 4}}},
                          .nodes = {{"Pad", {"x"}, "a", {{"mode", "spiral"}}, "first"},
                                    {"Relu", {"a"}, "b", {}, "innocent"},
                                    {"Det", {"b"}, "c", {}, "second"},
                                    {"Reshape", {"x", "x"}, "d", {}, "third"},
                                    {"Relu", {"c"}, "y", {{"leak", 0.5f}}, "fourth"}}};
    const Graph graph = model.load();
    CHECK_REFUSED(graph, unsupported, "4 nodes");
    for (const char* line :
         {"Pad 'first': mode = 'spiral' is not supported", "Det 'second': the operator is not supported",
          "Reshape 'third': input 1 must be known at load", "Relu 'fourth': the attribute 'leak' is not supported"})
        CHECK_MESSAGE(contains(graph.status.message, line), graph.status.message);
    CHECK_FALSE(contains(graph.status.message, "innocent"));
    CHECK_REFUSED(network_create(graph), empty_object, "Det");
}

TEST_CASE("every operator refuses an attribute that it does not know") {
    for (const auto& [name, row] : detail::operator_table()) {
        const ModelText model{.nodes = {{std::string(name), {}, "y", {{"novelty", 1}}}}};
        CHECK_REFUSED(model.load(), unsupported, "the attribute 'novelty'");
    }
}

TEST_CASE("an operator has the meaning that its opset gives it") {
    ModelText model{.inputs = {{"x", {1, 2, 2}}}, .nodes = {{"Softmax", {"x"}, "y", {{"axis", 1}}}}};
    CHECK(run(model.load(), {3, 3, 3, 3}) == std::vector(4, 0.5f));
    model.opset = 11;
    CHECK(run(model.load(), {3, 3, 3, 3}) == std::vector(4, 0.25f));
    model.opset = 99;
    CHECK_REFUSED(model.load(), unsupported, "opset 99");
}

TEST_CASE("the caller sets symbolic sizes and overrides declared ones") {
    const ModelText model{.inputs = {{"x", {1, 3, -1, -1}}}, .nodes = {{"Relu", {"x"}, "y"}}};
    CHECK(onnx_signature(model.bytes()).value.inputs.at(0).shape == Integers{1, 3, -1, -1});
    CHECK_REFUSED(model.load(), invalid_argument, "symbolic");
    CHECK(model.load({{{"x", {2, 3, 5, 7}}}}).outputs.at(0).shape == Integers{2, 3, 5, 7});
    CHECK(model.load({{{"", {1, 3, 4, 4}}}}).outputs.at(0).shape == Integers{1, 3, 4, 4});
    CHECK_REFUSED(model.load({{{"z", {1, 3, 4, 4}}}}), invalid_argument, "no input named 'z'");
    CHECK_REFUSED(model.load({{{"x", {3, 4, 4}}}}), invalid_argument, "another rank");
    CHECK_REFUSED(model.load({{{"x", {1, 3, 4, -4}}}}), invalid_argument, "negative");
}

TEST_CASE("an integer input is fixed at load") {
    const ModelText model{.inputs = {{"x", {6}}, {"shape", {2}, ElementType::int64}},
                          .nodes = {{"Reshape", {"x", "shape"}, "y"}}};
    CHECK_REFUSED(model.load(), unsupported, "must be given at load");
    const Graph graph = model.load({{integer_list("shape", {2, -1})}});
    CHECK(graph.inputs.size() == 1);
    CHECK(graph.outputs.at(0).shape == Integers{2, 3});
}

TEST_CASE("an integer input with no values is read at run time") {
    const ModelText model{.inputs = {{"index", {3}, ElementType::int64}},
                          .weights = {{"table", {3}, k_float, {10, 20, 30}}},
                          .nodes = {{"Gather", {"table", "index"}, "y"}}};
    CHECK(model.load().inputs.at(0).type == ElementType::int64);
    CHECK(run(model.load(), {2, -3, 1}) == std::vector<float>{30, 10, 20});
}

TEST_CASE("what follows from a float input's given values is known at load") {
    const ModelText model{.inputs = {{"x", {1, 1, 2, 4}}, {"ratio", {1}}},
                          .weights = {{"ones", {2}, k_float, {1, 1}}, {"two", {}, k_float, {2}}},
                          .nodes = {{"Mul", {"ratio", "two"}, "twice"},
                                    {"Concat", {"ones", "twice", "ratio"}, "scales", {{"axis", 0}}},
                                    {"Resize", {"x", "", "scales"}, "y", {{"mode", "linear"}}}}};
    CHECK_REFUSED(model.load(), unsupported, "must be known at load");
    const Graph graph = model.load({{{"ratio", {1}, k_float, {0.5}}}});
    CHECK(test::run_graph(graph, {{0, 2, 4, 6, 8, 10, 12, 14}, {0.5f}}) == test::Outputs{{1, 5, 9, 13}});
}

TEST_CASE("messages name element types") {
    ModelText model{.inputs = {{"x", {2}}}, .nodes = {{"Cast", {"x"}, "y", {{"to", 8}}}}};
    CHECK_REFUSED(model.load(), unsupported, "type string");
    model.nodes[0].attributes["to"] = 17;
    CHECK_REFUSED(model.load(), unsupported, "type float8e4m3fn");
    model.nodes[0].attributes["to"] = 1000;
    CHECK_REFUSED(model.load(), unsupported, "number 1000");
}

TEST_CASE("a model loads on a thread with no context, with its nodes in any order") {
    ModelText model = sum_model();
    model.nodes = {{"Neg", {"sum"}, "y"}, {"Add", {"x", "w"}, "sum"}};
    const Graph graph = std::async(std::launch::async, [&] { return model.load(); }).get();
    CHECK(run(graph, {1, 2}) == std::vector<float>{-11, -22});
}

TEST_CASE("a file that is missing, cut or something else is refused") {
    const test::TempDir folder;
    CHECK_REFUSED(onnx_load(folder / "absent.onnx"), io_error, "absent.onnx");
    CHECK_REFUSED(onnx_load(folder.path), io_error, "cannot read");
    const std::vector<std::byte> bytes = sum_model().bytes();
    for (std::size_t size = 0; size + 4 < bytes.size(); ++size)
        CHECK(onnx_load(std::span(bytes).first(size)).status.code == StatusCode::invalid_data);
    CHECK_REFUSED(onnx_load(std::as_bytes(std::span("<html>Not found</html>"))), invalid_data, "not an ONNX model");
}

TEST_CASE("a graph that makes no sense is refused with the name at fault") {
    ModelText model = sum_model();
    SUBCASE("a cycle") {
        model.nodes = {{"Add", {"x", "y"}, "a"}, {"Relu", {"a"}, "y"}};
        CHECK_REFUSED(model.load(), invalid_data, "Add 'a' depends on a cycle");
    }
    SUBCASE("a dangling name") {
        model.nodes[0].inputs[1] = "ghost";
        CHECK_REFUSED(model.load(), invalid_data, "'ghost', which nothing produces");
    }
    SUBCASE("a dangling output") {
        model.outputs = {"ghost"};
        CHECK_REFUSED(model.load(), invalid_data, "the output 'ghost'");
    }
    SUBCASE("a name given twice") {
        model.nodes.push_back(model.nodes[0]);
        CHECK_REFUSED(model.load(), invalid_data, "'y' is defined twice");
    }
    SUBCASE("weights that disagree with their shape") {
        model.weights[0].shape = {1 << 30};
        CHECK_REFUSED(model.load(), invalid_data, "'w': it has 8 bytes");
    }
    SUBCASE("shapes that do not broadcast") {
        model.inputs[0].shape = {3};
        CHECK_REFUSED(model.load(), invalid_data, "[3] and [2]");
    }
    SUBCASE("an integer that a float cannot hold") {
        model.weights = {integer_list("y", {(1 << 24) + 1})};
        model.nodes.clear();
        CHECK_REFUSED(model.load(), unsupported, "2^24");
    }
}

TEST_CASE("a model past a limit is refused") {
    ModelText model = sum_model();
    SUBCASE("a size that overflows") {
        model.weights[0].shape = {1ll << 32, 1ll << 32};
        CHECK_REFUSED(model.load(), limit_exceeded, "2147483647 elements");
    }
    SUBCASE("a small file that asks for a huge tensor") {
        model.weights = {integer_list("shape", {1 << 20, 1 << 20, 2})};
        model.nodes = {{"Expand", {"x", "shape"}, "y"}};
        CHECK_REFUSED(model.load(), limit_exceeded, "2147483647 elements");
    }
    SUBCASE("nodes") {
        model.nodes.assign(65537, {"Abs", {}, ""});
        CHECK_REFUSED(model.load(), limit_exceeded, "the number of nodes is 65537");
    }
    SUBCASE("the file's size") {
        const test::TempDir folder;
        test::write_file(folder / "huge.onnx", {});
        std::filesystem::resize_file(folder / "huge.onnx", (1 << 30) + 1);
        CHECK_REFUSED(onnx_load(folder / "huge.onnx"), limit_exceeded, "1073741824");
    }
    SUBCASE("constants that many nodes compute again") {
        model.weights = {integer_list("shape", {1 << 20})};
        model.nodes.clear();
        for (int i = 0; i < 1000; ++i) model.nodes.push_back({"ConstantOfShape", {"shape"}, text("y", i)});
        CHECK_REFUSED(model.load(), limit_exceeded, "constants at load");
    }
    SUBCASE("GPU memory") {
        model.inputs[0].shape = {1 << 18, 2};
        const std::size_t before = test::stats().allocations;
        CHECK_REFUSED(network_create(model.load(), {.max_bytes = 1 << 20}), limit_exceeded, "the limit is 1048576");
        CHECK(test::stats().allocations == before);
    }
}

TEST_CASE("external data is read from the model's folder and from nowhere else") {
    const test::TempDir root;
    std::filesystem::create_directories(root / "model/data");
    const std::vector<float> stored = {0, 10, 20};
    test::write_file(root / "model/data/weights", std::as_bytes(std::span(stored)));
    test::write_file(root / "outside", std::as_bytes(std::span(stored)));

    ModelText model = sum_model();
    model.weights[0].values.clear();
    const auto load = [&](const std::string& location, const std::string& offset = "4") {
        model.external_data = {{"location", location}, {"offset", offset}};
        test::write_file(root / "model/model.onnx", model.bytes());
        return onnx_load(root / "model/model.onnx");
    };
    CHECK(run(load("data/weights"), {1, 2}) == std::vector<float>{11, 22});
    CHECK_REFUSED(model.load(), unsupported, "by its path");
    CHECK_REFUSED(load("data/weights", "8"), invalid_data, "too few");
    CHECK_REFUSED(load("data/weights", "-4"), invalid_data, "not a number of bytes");
    CHECK_REFUSED(load("absent"), io_error, "'absent'");
    for (const std::string& location : {text("../outside"), root / "outside", text("data/../../outside")})
        CHECK_REFUSED(load(location), invalid_data, "outside the model's folder");
#ifdef _WIN32 // Only an administrator may make a link there.
    CHECK(run(load("data\\weights"), {1, 2}) == std::vector<float>{11, 22});
    for (const char* location : {"..\\outside", "\\outside", "C:outside"})
        CHECK_REFUSED(load(location), invalid_data, "outside the model's folder");
#else
    std::filesystem::create_symlink(root / "outside", root / "model/link");
    CHECK_REFUSED(load("link"), invalid_data, "outside the model's folder");
#endif
}

TEST_CASE("paths are UTF-8: a model, its external data, a tensor file and the program cache") {
    const test::TempDir root;
    // The files are named in UTF-32, so that the test does not rest on the conversion that it checks.
    const std::filesystem::path folder = std::filesystem::path(root.path) / U"mod\u00e8le \u65e5\U0001F600";
    const std::string name = root / "mod\xc3\xa8le \xe6\x97\xa5\xf0\x9f\x98\x80";
    std::filesystem::create_directory(folder);
    const float stored[] = {10, 20};
    std::ofstream(folder / U"\u0436", std::ios::binary).write(reinterpret_cast<const char*>(stored), sizeof stored);
    ModelText model = sum_model();
    model.weights[0].values.clear();
    model.external_data = {{"location", "\xd0\xb6"}};
    test::write_file(root / "m.onnx", model.bytes());
    std::filesystem::rename(root / "m.onnx", folder / "m.onnx");

    const test::OwnContext own({.program_cache_dir = name + "/cache"});
    CHECK(run(onnx_load(name + "/m.onnx"), {1, 2}) == std::vector<float>{11, 22});
    CHECK(std::filesystem::exists(folder / "cache") == test::limits().program_binaries);
    REQUIRE_OK(onnx_tensor_save(name + "/t.pb", test::integer_list("t", {7})));
    CHECK(std::filesystem::exists(folder / "t.pb"));
    CHECK(onnx_tensor_load(name + "/t.pb")->values == std::vector<double>{7});
}

TEST_CASE("names in a model reach neither a shader nor a terminal's controls") {
    CHECK(run(sum_model().load(), {1, 2}) == std::vector<float>{11, 22});
    const std::string name = "*/\n#error %s \x1b[2J";
    ModelText model = sum_model();
    model.weights[0].name = model.nodes[0].inputs[1] = name;
    model.outputs[0] = model.nodes[0].output = model.nodes[0].name = name + "y";
    const std::uint64_t programs = test::stats().programs_built;
    CHECK(run(model.load(), {1, 2}) == std::vector<float>{11, 22});
    CHECK(test::stats().programs_built == programs);

    model.nodes[0].type = name;
    const std::string message = model.load().status.message;
    CHECK(contains(message, "#error %s"));
    CHECK(std::none_of(message.begin(), message.end(), [](char c) { return c == '\n' || c == '\x1b'; }));
}

TEST_CASE("a tensor file keeps its name, shape, type and values") {
    const test::TempDir folder;
    using enum ElementType;
    for (const ElementType type : {float32, int32, int64, boolean, float16, uint8, int8, uint16, int16}) {
        const OnnxTensor tensor{"t", {1, 3}, type, {1, 0, 1}};
        REQUIRE_OK(onnx_tensor_save(folder / "t.pb", tensor));
        const OnnxTensor read = onnx_tensor_load(folder / "t.pb").value;
        CHECK((read.name == "t" && read.shape == tensor.shape && read.type == type && read.values == tensor.values));
    }
    const auto kept = [&](ElementType type, const std::vector<double>& values) {
        REQUIRE_OK(onnx_tensor_save(folder / "t.pb", {"t", {std::ssize(values)}, type, values}));
        return onnx_tensor_load(folder / "t.pb").value.values;
    };
    CHECK(kept(float16, {-2049, 2051, 65519, 65520, 0x1.8p-24, 0x1p-14, 0}) ==
          std::vector<double>{-2048, 2052, 65504, HUGE_VAL, 0x1p-23, 0x1p-14, 0});
    CHECK(kept(int8, {-128, 127}) == std::vector<double>{-128, 127});
    CHECK_REFUSED(onnx_tensor_save(folder / "t.pb", {"t", {1}, uint8, {-1}}), invalid_argument, "fit the type uint8");
    CHECK_REFUSED(onnx_tensor_save(folder / "t.pb", {"t", {2}, k_float, {1}}), invalid_argument, "do not fill");
    CHECK_REFUSED(onnx_tensor_save(folder / "absent/t.pb", {"t", {1}, k_float, {1}}), io_error, "absent/t.pb");
}
