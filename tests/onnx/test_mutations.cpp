// Damaged models: each is refused with a message, or gives a graph that can be planned. Run under the sanitizers too.
#include "gfx/nn/detail/plan/plan.h"
#include "gfx/onnx/detail/operator.h"
#include "reference/onnx/cases.h"
#include "runtime_models.h"
#include "support/test.h"
#include "toy_detectors.h"

#include <onnx/onnx_pb.h>

#include <array>
#include <cmath>
#include <fstream>
#include <limits>
#include <sstream>

using namespace fn::gfx;
using google::protobuf::RepeatedField;
using google::protobuf::RepeatedPtrField;
using test::Random;

namespace {

std::int64_t odd_integer(Random& random) {
    using Limits = std::numeric_limits<std::int64_t>;
    constexpr std::array<std::int64_t, 8> k_far = {255,       4097,      1 << 25,       INT32_MAX,
                                                   INT32_MIN, 1ll << 32, Limits::max(), Limits::min()};
    return random.integer(0, 2) > 0 ? random.integer(-5, 9) : k_far[random.integer(0, 7)];
}

float odd_number(Random& random) {
    constexpr std::array k_far = {0.0f, -1.0f, 1e-30f, 3e38f, HUGE_VALF, std::numeric_limits<float>::quiet_NaN()};
    return random.integer(0, 1) > 0 ? random.uniform(-3, 3) : k_far[random.integer(0, 5)];
}

template <class T>
T& any_of(Random& random, RepeatedPtrField<T>& items) {
    return items.empty() ? *items.Add() : items[random.integer(0, items.size() - 1)];
}

void mutate_list(Random& random, RepeatedField<std::int64_t>& list) {
    const int at = random.integer(-1, list.size());
    if (at < 0 && !list.empty()) return list.RemoveLast();
    if (at < 0 || at == list.size()) return list.Add(odd_integer(random));
    list[at] = odd_integer(random);
}

/// Changes an attribute, or adds one that the operator knows.
void mutate_attribute(Random& random, onnx::NodeProto& node) {
    const auto row = detail::operator_table().find(node.domain() + (node.domain().empty() ? "" : ".") + node.op_type());
    if (row != detail::operator_table().end() && (node.attribute().empty() || random.integer(0, 2) == 0)) {
        std::istringstream words{std::string(row->second.attributes)};
        std::string name;
        for (int skip = random.integer(0, 7); skip >= 0; --skip) words >> name;
        onnx::AttributeProto& added = *node.add_attribute();
        added.set_name(name);
        added.set_type(random.integer(0, 1) > 0 ? onnx::AttributeProto::INT : onnx::AttributeProto::INTS);
    }
    onnx::AttributeProto& attribute = any_of(random, *node.mutable_attribute());
    attribute.set_i(odd_integer(random));
    attribute.set_f(odd_number(random));
    mutate_list(random, *attribute.mutable_ints());
    if (std::string& words = *attribute.mutable_s(); !words.empty()) // Such as an Einsum's equation.
        words[random.integer(0, static_cast<int>(words.size()) - 1)] = "ijk.,->"[random.integer(0, 6)];
}

void mutate_input(Random& random, OnnxTensor& input) {
    if (input.values.size() > 16 || (!input.shape.empty() && random.integer(0, 2) == 0)) {
        input.values.clear();
        input.shape[random.integer(0, static_cast<int>(input.shape.size()) - 1)] = odd_integer(random);
    } else if (!input.values.empty()) {
        input.values[random.integer(0, static_cast<int>(input.values.size()) - 1)] =
            input.type == ElementType::float32 ? odd_number(random) : static_cast<double>(odd_integer(random));
    }
}

void mutate(Random& random, onnx::ModelProto& model, OnnxDesc& desc) {
    onnx::GraphProto& graph = *model.mutable_graph();
    onnx::NodeProto& node = any_of(random, *graph.mutable_node());
    const auto& table = detail::operator_table();
    switch (random.integer(0, 9)) {
    case 0: return any_of(random, *model.mutable_opset_import()).set_version(random.integer(1, 24));
    case 1:
        node.clear_attribute();
        node.clear_domain();
        return node.set_op_type(
            std::string(std::next(table.begin(), random.integer(0, static_cast<int>(table.size()) - 1))->first));
    case 2: any_of(random, *node.mutable_input()) = any_of(random, *graph.mutable_input()).name(); return;
    case 3: return node.add_input(random.integer(0, 1) > 0 ? "" : any_of(random, *graph.mutable_input()).name());
    case 4:
        if (!graph.initializer().empty())
            mutate_list(random, *any_of(random, *graph.mutable_initializer()).mutable_dims());
        return;
    case 5:
    case 6:
        if (!desc.inputs.empty())
            mutate_input(random, desc.inputs[random.integer(0, static_cast<int>(desc.inputs.size()) - 1)]);
        return;
    default: return mutate_attribute(random, node);
    }
}

struct Outcomes {
    int loaded = 0;
    int refused = 0;

    void try_model(const std::string& bytes, const OnnxDesc& desc) {
        const Graph graph = onnx_load(std::as_bytes(std::span(bytes)), desc);
        const auto always = [](const auto&...) { return true; };
        const Status status = !graph.status ? graph.status : detail::guard("planning", [&] {
            detail::make_plan(*graph.data, {.block_bytes = 1 << 27, .pairs = always});
        });
        ++(status ? loaded : refused);
        if (status.code == StatusCode::internal_error || status.code == StatusCode::out_of_memory)
            FAIL_CHECK(status.message);
    }

    void try_mutated(const std::string& bytes, const OnnxDesc& given, std::uint64_t& seed) {
        onnx::ModelProto original;
        REQUIRE(original.ParseFromString(bytes));
        for (int round = 0; round < 20 * test::scale(); ++round) {
            INFO("seed ", seed + 1);
            Random random(++seed);
            onnx::ModelProto model = original;
            OnnxDesc desc = given;
            for (int changes = random.integer(1, 3); changes > 0; --changes) mutate(random, model, desc);
            try_model(model.SerializeAsString(), desc);
        }
    }

    /// With bits flipped in the bytes up to `last`.
    void try_damaged(const std::string& original, int last, const OnnxDesc& desc) {
        for (int seed = 0; seed < 60 * test::scale(); ++seed) {
            INFO("seed ", seed);
            Random random(seed);
            std::string bytes = original;
            for (int changes = random.integer(1, 2); changes > 0; --changes)
                bytes[random.integer(0, last)] ^= static_cast<char>(1 << random.integer(0, 7));
            try_model(bytes, desc);
        }
    }
};

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

} // namespace

TEST_CASE("ONNX's cases with odd attributes, shapes, operators and wiring never crash the importer") {
    Outcomes outcomes;
    std::uint64_t seed = 0;
    for (const std::string& folder : reference::listed_onnx_cases()) {
        INFO(folder);
        OnnxDesc given{reference::case_tensors(folder, "input")};
        for (OnnxTensor& input : given.inputs)
            if (input.values.size() > 1000) input.values = {};
        outcomes.try_mutated(read_file(folder + "/model.onnx"), given, seed);
        if (folder.find("/test_gather") != std::string::npos)
            outcomes.try_mutated(read_file(folder + "/model.onnx"), {}, seed);
    }
    for (const test::WorkedModel& worked : test::runtime_models()) {
        INFO(worked.model.nodes.back().type);
        const std::vector<std::byte> bytes = worked.model.bytes();
        outcomes.try_mutated({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                             {{{.shape = worked.model.inputs[0].shape}}}, seed);
    }
    // ONNX's own cases of CumSum have float64 inputs, which are refused before the operator is reached.
    const auto sums = test::ModelText{.inputs = {{"x", {2, 40}}},
                                      .weights = {test::integer_list("axis", {1})},
                                      .nodes = {{"CumSum", {"x", "axis"}, "y", {{"exclusive", 1}, {"reverse", 1}}}}}
                          .bytes();
    outcomes.try_mutated({reinterpret_cast<const char*>(sums.data()), sums.size()}, {{{.shape = {2, 40}}}}, seed);
    CHECK(outcomes.loaded > outcomes.refused / 10);
    CHECK(outcomes.refused > outcomes.loaded / 10);
}

TEST_CASE("real models with damaged bytes never crash the importer" * test::needs_data()) {
    Outcomes outcomes;
    for (const std::string name : {"mnist", "yunet_n_dynamic", "fastestdet"}) {
        INFO(name);
        const std::string folder = test::data_path("models/" + name);
        const OnnxDesc desc{{{.shape = reference::case_tensors(folder, "input").at(0).shape}}};
        // The nodes come first in a file. What follows is nearly all weights.
        outcomes.try_damaged(read_file(folder + "/model.onnx"), name == "mnist" ? 1200 : 20000, desc);
    }
    CHECK(outcomes.loaded > 0);
    CHECK(outcomes.refused > 0);
}

TEST_CASE("generated models with damaged bytes never crash the importer") {
    const test::TempDir folder;
    Outcomes outcomes;
    for (const std::string family : {"YuNet", "UltraFace", "FastestDet", "YOLOX", "YOLO-end2end"}) {
        INFO(family);
        const std::string bytes = read_file(test::write_toy_detector(folder.path, family));
        outcomes.try_damaged(bytes, static_cast<int>(bytes.size()) - 1, {{{.shape = {1, 3, 64, 96}}}});
    }
    CHECK(outcomes.loaded > 0);
    CHECK(outcomes.refused > 0);
}
