#include "model_text.h"

#include <glm/gtc/packing.hpp>
#include <onnx/onnx_pb.h>

#include <array>
#include <fstream>

namespace test {

using namespace fn::gfx;

namespace {

onnx::TensorProto::DataType onnx_type(ElementType type) {
    using Proto = onnx::TensorProto;
    constexpr std::array types = {Proto::FLOAT, Proto::INT32, Proto::INT64,  Proto::BOOL, Proto::FLOAT16,
                                  Proto::UINT8, Proto::INT8,  Proto::UINT16, Proto::INT16};
    return types.at(static_cast<std::size_t>(type));
}

void write_port(const GraphPort& port, onnx::ValueInfoProto& proto) {
    proto.set_name(port.name);
    auto& type = *proto.mutable_type()->mutable_tensor_type();
    type.set_elem_type(onnx_type(port.type));
    auto& shape = *type.mutable_shape();
    for (const std::int64_t size : port.shape)
        size == -1 ? shape.add_dim()->set_dim_param("n") : shape.add_dim()->set_dim_value(size);
}

void write_tensor(const OnnxTensor& tensor, onnx::TensorProto& proto) {
    proto.set_name(tensor.name);
    proto.set_data_type(onnx_type(tensor.type));
    proto.mutable_dims()->Add(tensor.shape.begin(), tensor.shape.end());
    if (tensor.type == ElementType::float32)
        proto.mutable_float_data()->Add(tensor.values.begin(), tensor.values.end());
    else if (tensor.type == ElementType::int64)
        proto.mutable_int64_data()->Add(tensor.values.begin(), tensor.values.end());
    else
        for (const double value : tensor.values)
            proto.add_int32_data(tensor.type == ElementType::float16 ? glm::packHalf1x16(static_cast<float>(value))
                                                                     : static_cast<int>(value));
}

struct AttributeWriter {
    onnx::AttributeProto& proto;

    void operator()(int value) const {
        proto.set_type(onnx::AttributeProto::INT);
        proto.set_i(value);
    }
    void operator()(float value) const {
        proto.set_type(onnx::AttributeProto::FLOAT);
        proto.set_f(value);
    }
    void operator()(const std::string& value) const {
        proto.set_type(onnx::AttributeProto::STRING);
        proto.set_s(value);
    }
    void operator()(const Integers& values) const {
        proto.set_type(onnx::AttributeProto::INTS);
        proto.mutable_ints()->Add(values.begin(), values.end());
    }
    void operator()(const std::vector<float>& values) const {
        proto.set_type(onnx::AttributeProto::FLOATS);
        proto.mutable_floats()->Add(values.begin(), values.end());
    }
};

void write_node(const NodeText& node, onnx::NodeProto& proto) {
    const std::size_t dot = node.type.rfind('.');
    if (dot != std::string::npos) proto.set_domain(node.type.substr(0, dot));
    proto.set_op_type(node.type.substr(dot + 1));
    proto.set_name(node.name);
    for (const std::string& input : node.inputs) proto.add_input(input);
    proto.add_output(node.output);
    for (const std::string& output : node.more_outputs) proto.add_output(output);
    for (const auto& [name, value] : node.attributes) {
        onnx::AttributeProto& attribute = *proto.add_attribute();
        attribute.set_name(name);
        std::visit(AttributeWriter{attribute}, value);
    }
}

} // namespace

std::vector<std::byte> ModelText::bytes() const {
    onnx::ModelProto model;
    model.set_ir_version(8);
    model.add_opset_import()->set_version(opset);
    onnx::GraphProto& graph = *model.mutable_graph();
    for (const GraphPort& input : inputs) write_port(input, *graph.add_input());
    for (const OnnxTensor& tensor : weights) write_tensor(tensor, *graph.add_initializer());
    for (const NodeText& node : nodes) write_node(node, *graph.add_node());
    for (const std::string& output : outputs) graph.add_output()->set_name(output);
    for (const auto& [key, value] : metadata) {
        auto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }
    for (const auto& [key, value] : external_data) {
        onnx::TensorProto& tensor = *graph.mutable_initializer(0);
        tensor.set_data_location(onnx::TensorProto::EXTERNAL);
        auto& entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
    std::vector<std::byte> bytes(model.ByteSizeLong());
    model.SerializeToArray(bytes.data(), static_cast<int>(bytes.size()));
    return bytes;
}

OnnxTensor integer_list(const std::string& name, const Integers& values) {
    return {name, {std::ssize(values)}, ElementType::int64, {values.begin(), values.end()}};
}

void write_file(const std::string& path, std::span<const std::byte> bytes) {
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

} // namespace test
