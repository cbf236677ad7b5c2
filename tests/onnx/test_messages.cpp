// The library's reader of ONNX's messages against ONNX's own Protobuf classes, on whole and on damaged bytes.
#include "gfx/onnx/detail/messages.h"
#include "gfx/onnx/onnx.h"
#include "model_text.h"
#include "support/test.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace messages {
namespace {

namespace ours = fn::gfx::detail;

struct Same {
    template <class Mine, class Theirs>
    bool lists(const Mine& mine, const Theirs& theirs) const {
        return std::equal(mine.begin(), mine.end(), theirs.begin(), theirs.end(), *this);
    }

    bool operator()(const std::string& a, const std::string& b) const { return a == b; }
    template <class Number>
    bool operator()(Number a, Number b) const {
        return a == b || (std::isnan(a) && std::isnan(b));
    }
    bool operator()(const ours::EntryProto& a, const onnx::StringStringEntryProto& b) const {
        return a.key == b.key() && a.value == b.value();
    }
    bool operator()(const ours::OpsetProto& a, const onnx::OperatorSetIdProto& b) const {
        return a.domain == b.domain() && a.version == b.version();
    }
    bool operator()(const ours::TensorProto& a, const onnx::TensorProto& b) const {
        return a.name == b.name() && lists(a.dims, b.dims()) && a.data_type == b.data_type() &&
               lists(a.float_data, b.float_data()) && lists(a.double_data, b.double_data()) &&
               lists(a.int32_data, b.int32_data()) && lists(a.int64_data, b.int64_data()) &&
               (b.has_raw_data() ? a.raw_data == b.raw_data() : !a.raw_data) &&
               a.is_external == (b.data_location() == onnx::TensorProto::EXTERNAL) &&
               lists(a.external_data, b.external_data());
    }
    bool operator()(const ours::AttributeProto& a, const onnx::AttributeProto& b) const {
        return a.name == b.name() && a.type == b.type() && (*this)(a.f, b.f()) && a.i == b.i() && a.s == b.s() &&
               (a.t ? (*this)(*a.t, b.t()) : !b.has_t()) && (a.g ? (*this)(*a.g, b.g()) : !b.has_g()) &&
               lists(a.floats, b.floats()) && lists(a.ints, b.ints());
    }
    bool operator()(const ours::NodeProto& a, const onnx::NodeProto& b) const {
        return lists(a.input, b.input()) && lists(a.output, b.output()) && a.name == b.name() &&
               a.op_type == b.op_type() && a.domain == b.domain() && lists(a.attribute, b.attribute());
    }
    bool operator()(const ours::DimensionProto& a, const onnx::TensorShapeProto::Dimension& b) const {
        return b.has_dim_value() ? a.dim_value == b.dim_value() : !a.dim_value;
    }
    bool operator()(const ours::ValueInfoProto& a, const onnx::ValueInfoProto& b) const {
        const auto& mine = a.type.tensor_type;
        const auto& theirs = b.type().tensor_type();
        if (a.name != b.name() || mine.has_value() != b.type().has_tensor_type()) return false;
        return !mine || (mine->elem_type == theirs.elem_type() && mine->shape.has_value() == theirs.has_shape() &&
                         (!mine->shape || lists(mine->shape->dim, theirs.shape().dim())));
    }
    bool operator()(const ours::GraphProto& a, const onnx::GraphProto& b) const {
        return lists(a.node, b.node()) && lists(a.initializer, b.initializer()) && lists(a.input, b.input()) &&
               lists(a.output, b.output()) && std::ssize(a.sparse_initializer) == b.sparse_initializer_size();
    }
    bool operator()(const ours::ModelProto& a, const onnx::ModelProto& b) const {
        return lists(a.opset_import, b.opset_import()) && lists(a.metadata_props, b.metadata_props()) &&
               (*this)(a.graph, b.graph());
    }
};

/// Whether the bytes were accepted. Both readers must say the same, and read the same.
bool read_alike(const std::string& bytes) {
    ours::ModelProto mine;
    onnx::ModelProto theirs;
    const bool accepted = parse(std::as_bytes(std::span(bytes)), mine);
    CHECK(accepted == theirs.ParseFromString(bytes));
    if (accepted) CHECK(Same()(mine, theirs));
    return accepted;
}

void fill(onnx::StringStringEntryProto* entry) {
    entry->set_key("k");
    entry->set_value("v");
}

void fill(onnx::TensorProto* tensor) {
    tensor->set_name("t");
    tensor->set_data_type(onnx::TensorProto::FLOAT);
    tensor->mutable_segment()->set_end(9);
    for (const int value : {3, -1}) {
        tensor->add_dims(value);
        tensor->add_float_data(value * 0.5f);
        tensor->add_double_data(value * 0.25);
        tensor->add_int32_data(value);
        tensor->add_int64_data(value * (std::int64_t{1} << 40));
        tensor->add_uint64_data(value + 300);
    }
    tensor->set_raw_data("raw");
    tensor->set_data_location(onnx::TensorProto::EXTERNAL);
    fill(tensor->add_external_data());
}

void fill(onnx::SparseTensorProto* sparse) {
    sparse->mutable_values()->set_name("v");
    sparse->mutable_indices()->set_name("i");
    sparse->add_dims(4);
}

void fill(onnx::TypeProto* type) {
    type->mutable_tensor_type()->set_elem_type(7);
    type->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_value(300);
    type->mutable_tensor_type()->mutable_shape()->add_dim()->set_dim_param("n");
}

void fill(onnx::GraphProto* inner) {
    inner->add_node()->set_op_type("Relu");
}

void fill(onnx::NodeProto* node) {
    node->add_input("x");
    node->add_input("");
    node->add_output("y");
    node->set_name("n");
    node->set_op_type("Op");
    node->set_domain("d");
    onnx::AttributeProto& attribute = *node->add_attribute();
    attribute.set_name("a");
    attribute.set_type(onnx::AttributeProto::INTS);
    attribute.set_f(1.5f);
    attribute.set_i(-2);
    attribute.set_s("s");
    attribute.add_floats(2);
    attribute.add_ints(1000);
    attribute.add_tensors()->set_name("t");
    fill(attribute.mutable_t());
    fill(attribute.mutable_g());
    fill(attribute.add_graphs());
    fill(attribute.mutable_sparse_tensor());
    fill(attribute.add_sparse_tensors());
    fill(attribute.mutable_tp());
    fill(attribute.add_type_protos());
}

/// It means nothing, but has every kind of message in every place.
std::string every_message() {
    onnx::ModelProto model;
    model.set_ir_version(8);
    model.add_opset_import()->set_version(13);
    model.add_opset_import()->set_domain("d");
    fill(model.add_metadata_props());
    onnx::TrainingInfoProto& training = *model.add_training_info();
    fill(training.mutable_initialization());
    fill(training.mutable_algorithm());
    fill(training.add_initialization_binding());
    fill(training.add_update_binding());
    onnx::FunctionProto& function = *model.add_functions();
    function.add_node()->set_op_type("Relu");
    function.add_opset_import()->set_version(1);
    onnx::GraphProto& graph = *model.mutable_graph();
    fill(graph.add_node());
    fill(graph.add_initializer());
    fill(graph.add_sparse_initializer());
    fill(graph.add_quantization_annotation()->add_quant_parameter_tensor_names());
    fill(graph.add_value_info()->mutable_type());
    fill(graph.add_input()->mutable_type());
    fill(graph.add_input()->mutable_type()->mutable_sequence_type()->mutable_elem_type());
    fill(graph.add_input()->mutable_type()->mutable_optional_type()->mutable_elem_type());
    fill(graph.add_output()->mutable_type()->mutable_map_type()->mutable_value_type());
    graph.add_output()->mutable_type()->mutable_sparse_tensor_type()->mutable_shape()->add_dim();
    graph.mutable_output(0)->set_name("y");
    return model.SerializeAsString();
}

} // namespace

TEST_CASE("messages: a model is read as Protobuf reads it, also with any bit flipped or cut anywhere") {
    const std::string whole = every_message();
    CHECK(read_alike(whole));
    CHECK(read_alike(whole + whole)); // Protobuf merges the two.
    // After 1.12, ONNX has more messages of metadata. The library passes over those, so it sees no damage in them.
    const bool has_later_fields = onnx::NodeProto::descriptor()->FindFieldByName("metadata_props") != nullptr;
    int accepted = 0, refused = 0, passed_over = 0;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        INFO("byte ", at);
        read_alike(whole.substr(0, at));
        for (int bit = 0; bit < 8; ++bit) {
            INFO("bit ", bit);
            std::string damaged = whole;
            damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
            // The tag that starts a group, and the one that ends it. No ONNX writer makes groups, and they are refused.
            if ((damaged[at] & 7) == 3 && damaged[at + 1] == damaged[at] + 1) continue;
            ours::ModelProto mine;
            if (has_later_fields && !onnx::ModelProto().ParseFromString(damaged) &&
                parse(std::as_bytes(std::span(damaged)), mine))
                ++passed_over;
            else
                ++(read_alike(damaged) ? accepted : refused);
        }
    }
    CHECK(accepted > 1000);
    CHECK(refused > 1000);
    CHECK(passed_over <= 2);
}

TEST_CASE("messages: they nest as deep as in Protobuf, and no deeper") {
    for (const int depth : {99, 100, 101, 102, 1000}) {
        INFO("depth ", depth);
        onnx::ModelProto model;
        onnx::TypeProto* type = model.mutable_graph()->add_input()->mutable_type(); // The third level.
        for (int level = 3; level + 2 <= depth; level += 2) type = type->mutable_sequence_type()->mutable_elem_type();
        if (depth % 2 == 0) type->mutable_sequence_type();
        CHECK(read_alike(model.SerializeAsString()) == (depth <= 100));
    }
}

TEST_CASE("messages: the models that the tests write say to Protobuf what they are meant to") {
    using enum fn::gfx::ElementType;
    const test::NodeText node{
        "d.Op", {"x", ""},
        "y",    {{"a", -2}, {"b", 0.5F}, {"c", "s"}, {"d", test::Integers{-1}}, {"e", std::vector{2.0F}}},
        "n",    {"z"}};
    const std::vector<std::byte> bytes = test::ModelText{
        .inputs = {{"x", {-1, 2}}, {"s", {}, int32}},
        .weights = {{"f", {1}, float32, {3}}, {"i", {}, int8, {-4}}, {"l", {}, int64, {-5}}},
        .nodes = {node},
        .external_data = {{"location", "w"}},
        .metadata = {{"k", "v"}}}.bytes();
    onnx::ModelProto model;
    REQUIRE(model.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())));
    CHECK(model.ShortDebugString() ==
          R"(ir_version: 8 graph { node { input: "x" input: "" output: "y" output: "z" name: "n" op_type: "Op" )"
          R"(attribute { name: "a" i: -2 type: INT } attribute { name: "b" f: 0.5 type: FLOAT } )"
          R"(attribute { name: "c" s: "s" type: STRING } attribute { name: "d" ints: -1 type: INTS } )"
          R"(attribute { name: "e" floats: 2 type: FLOATS } domain: "d" } )"
          R"(initializer { dims: 1 data_type: 1 float_data: 3 name: "f" )"
          R"(external_data { key: "location" value: "w" } data_location: EXTERNAL } )"
          R"(initializer { data_type: 3 int32_data: -4 name: "i" } )"
          R"(initializer { data_type: 7 int64_data: -5 name: "l" } )"
          R"(input { name: "x" type { tensor_type { elem_type: 1 )"
          R"(shape { dim { dim_param: "n" } dim { dim_value: 2 } } } } } )"
          R"(input { name: "s" type { tensor_type { elem_type: 6 shape { } } } } output { name: "y" } } )"
          R"(opset_import { version: 13 } metadata_props { key: "k" value: "v" })");
}

TEST_CASE("messages: a saved tensor has the bytes that Protobuf gives it") {
    const test::TempDir folder;
    for (const std::int64_t size : {0, 200}) {
        const fn::gfx::OnnxTensor tensor{"t", {1, size}, fn::gfx::ElementType::uint8, std::vector<double>(size, 'A')};
        REQUIRE_OK(onnx_tensor_save(folder / "t.pb", tensor));
        onnx::TensorProto expected;
        expected.set_name("t");
        expected.add_dims(1);
        expected.add_dims(size);
        expected.set_data_type(onnx::TensorProto::UINT8);
        expected.set_raw_data(std::string(size, 'A'));
        std::ifstream file(folder / "t.pb", std::ios::binary);
        CHECK(std::string(std::istreambuf_iterator<char>(file), {}) == expected.SerializeAsString());
    }
}

TEST_CASE("sparse weights are refused, also where only the signature is asked for") {
    const std::string model = every_message();
    const auto bytes = std::as_bytes(std::span(model));
    CHECK_REFUSED(fn::gfx::onnx_signature(bytes), unsupported, "sparse weights");
    CHECK_REFUSED(fn::gfx::onnx_load(bytes), unsupported, "sparse weights");
}

} // namespace messages
