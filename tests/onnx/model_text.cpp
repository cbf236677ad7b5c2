// The numbers are those of onnx.proto. test_messages.cpp has Protobuf read such models too.
#include "model_text.h"

#include "reference/random.h"

#include <glm/gtc/packing.hpp>
#include <protozero/pbf_writer.hpp>

#include <array>
#include <fstream>
#include <numeric>

namespace test {

using namespace fn::gfx;

namespace {

using Message = protozero::pbf_writer;
using Entries = std::map<std::string, std::string>;

/// A message that `fill` writes. protozero's nested writers would leave out an empty one, such as a scalar's shape.
template <class Fill>
std::string message_of(const Fill& fill) {
    std::string bytes;
    Message message(bytes);
    fill(message);
    return bytes;
}

int onnx_type(ElementType type) {
    constexpr std::array types = {1, 6, 7, 9, 10, 2, 3, 4, 5}; // In the order of ElementType.
    return types.at(static_cast<std::size_t>(type));
}

void add_entries(Message& owner, int field, const Entries& entries) {
    for (const auto& entry : entries)
        owner.add_message(field, message_of([&](Message& pair) {
                              pair.add_string(1, entry.first);
                              pair.add_string(2, entry.second);
                          }));
}

std::string port_message(const GraphPort& port) {
    const std::string shape = message_of([&](Message& dims) {
        for (const std::int64_t size : port.shape) {
            Message dim(dims, 1);
            size == -1 ? dim.add_string(2, "n") : dim.add_int64(1, size);
        }
    });
    return message_of([&](Message& info) {
        info.add_string(1, port.name);
        Message type(info, 2);
        Message tensor_type(type, 1);
        tensor_type.add_int32(1, onnx_type(port.type));
        tensor_type.add_message(2, shape);
    });
}

std::string tensor_message(const OnnxTensor& tensor, const Entries& external_data) {
    enum { dims = 1, data_type, float_data = 4, int32_data, int64_data = 7, name, external = 13, data_location };
    return message_of([&](Message& out) {
        for (const std::int64_t size : tensor.shape) out.add_int64(dims, size);
        out.add_int32(data_type, onnx_type(tensor.type));
        if (tensor.type == ElementType::float32) {
            const std::vector<float> floats(tensor.values.begin(), tensor.values.end());
            out.add_packed_float(float_data, floats.begin(), floats.end());
        } else {
            Integers integers;
            for (const double value : tensor.values)
                integers.push_back(tensor.type == ElementType::float16 ? glm::packHalf1x16(static_cast<float>(value))
                                                                       : static_cast<std::int64_t>(value));
            out.add_packed_int64(tensor.type == ElementType::int64 ? int64_data : int32_data, integers.begin(),
                                 integers.end());
        }
        out.add_string(name, tensor.name);
        add_entries(out, external, external_data);
        if (!external_data.empty()) out.add_enum(data_location, 1);
    });
}

std::string graph_message(const ModelText& model);

struct AttributeWriter {
    enum { f = 2, i, s, g = 6, floats = 7, ints, type = 20 };
    Message& out;

    void operator()(int value) const {
        out.add_int64(i, value);
        out.add_enum(type, 2);
    }
    void operator()(float value) const {
        out.add_float(f, value);
        out.add_enum(type, 1);
    }
    void operator()(const std::string& value) const {
        out.add_string(s, value);
        out.add_enum(type, 3);
    }
    void operator()(const Integers& values) const {
        for (const std::int64_t value : values) out.add_int64(ints, value);
        out.add_enum(type, 7);
    }
    void operator()(const std::vector<float>& values) const {
        for (const float value : values) out.add_float(floats, value);
        out.add_enum(type, 6);
    }
    void operator()(const Branch& branch) const {
        out.add_message(g, graph_message(*branch));
        out.add_enum(type, 5);
    }
};

std::string node_message(const NodeText& node) {
    enum { input = 1, output, name, op_type, attribute, domain = 7 };
    return message_of([&](Message& out) {
        for (const std::string& value : node.inputs) out.add_string(input, value);
        out.add_string(output, node.output);
        for (const std::string& value : node.more_outputs) out.add_string(output, value);
        out.add_string(name, node.name);
        const std::size_t dot = node.type.rfind('.');
        out.add_string(op_type, node.type.substr(dot + 1));
        for (const auto& [key, value] : node.attributes) {
            Message one(out, attribute);
            one.add_string(1, key);
            std::visit(AttributeWriter{one}, value);
        }
        if (dot != std::string::npos) out.add_string(domain, node.type.substr(0, dot));
    });
}

std::string graph_message(const ModelText& model) {
    enum { node = 1, initializer = 5, input = 11, output };
    return message_of([&](Message& out) {
        for (const NodeText& one : model.nodes) out.add_message(node, node_message(one));
        for (const OnnxTensor& one : model.weights)
            out.add_message(initializer,
                            tensor_message(one, &one == model.weights.data() ? model.external_data : Entries{}));
        for (const GraphPort& port : model.inputs) out.add_message(input, port_message(port));
        for (const std::string& name : model.outputs) Message(out, output).add_string(1, name);
    });
}

} // namespace

std::vector<std::byte> ModelText::bytes() const {
    enum { ir_version = 1, graph = 7, opset_import, metadata_props = 14 };
    const std::string model = message_of([&](Message& out) {
        out.add_int64(ir_version, 8);
        out.add_message(graph, graph_message(*this));
        Message(out, opset_import).add_int64(2, opset);
        add_entries(out, metadata_props, metadata);
    });
    const auto view = std::as_bytes(std::span(model));
    return {view.begin(), view.end()};
}

OnnxTensor random_weights(const std::string& name, const Integers& shape, float least, float most) {
    const std::int64_t count = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
    const std::vector<float> values =
        reference::Random(std::accumulate(name.begin(), name.end(), count)).floats(count, least, most);
    return {name, shape, ElementType::float32, {values.begin(), values.end()}};
}

OnnxTensor integer_list(const std::string& name, const Integers& values) {
    return {name, {std::ssize(values)}, ElementType::int64, {values.begin(), values.end()}};
}

void write_file(const std::string& path, std::span<const std::byte> bytes) {
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

} // namespace test
