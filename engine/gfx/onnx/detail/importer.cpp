#include "gfx/onnx/detail/importer.h"

#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <unordered_map>
#include <unordered_set>

namespace fn::gfx::detail {
namespace {

bool is_default_domain(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
}

int default_opset(const ModelProto& model) {
    for (const auto& entry : model.opset_import) {
        if (!is_default_domain(entry.domain)) continue;
        if (entry.version < 1 || entry.version > k_newest_opset)
            refuse(StatusCode::unsupported, "opset ", entry.version, " is outside the limits of 1 to ", k_newest_opset);
        return static_cast<int>(entry.version);
    }
    refuse(StatusCode::invalid_data, "it names no opset of ONNX's own operators; it may be cut short");
}

const GraphProto& checked_graph(const ModelProto& model) {
    if (model.graph.output.empty()) refuse(StatusCode::invalid_data, "it has no graph with an output");
    const GraphProto& graph = model.graph;
    require_at_most(graph.node.size(), k_max_model_nodes, "the number of nodes");
    require_at_most(std::max(graph.input.size(), graph.output.size()), k_max_model_nodes,
                    "the number of inputs or outputs");
    if (!graph.sparse_initializer.empty()) refuse(StatusCode::unsupported, "sparse weights are not supported");
    return graph;
}

/// Old exporters list the weights among the inputs too.
std::vector<const ValueInfoProto*> true_inputs(const GraphProto& graph) {
    std::unordered_set<std::string_view> weights;
    for (const auto& tensor : graph.initializer) weights.insert(tensor.name);
    std::vector<const ValueInfoProto*> inputs;
    for (const auto& input : graph.input)
        if (!weights.contains(input.name)) inputs.push_back(&input);
    return inputs;
}

GraphPort declared_port(const ValueInfoProto& info) {
    const TensorTypeProto type = info.type.tensor_type.value_or(TensorTypeProto());
    GraphPort port{info.name, {}, type.elem_type == 0 ? ElementType::float32 : element_type(type.elem_type)};
    if (type.shape)
        for (const auto& size : type.shape->dim)
            port.shape.push_back(std::max<std::int64_t>(size.dim_value.value_or(-1), -1));
    return port;
}

std::map<std::string, std::string> read_metadata(const ModelProto& model) {
    std::map<std::string, std::string> metadata;
    for (const auto& entry : model.metadata_props) metadata[entry.key] = entry.value;
    return metadata;
}

/// As the table of operators has it.
std::string operator_name(const NodeProto& node) {
    return is_default_domain(node.domain) ? node.op_type : node.domain + "." + node.op_type;
}

std::string describe_node(const NodeProto& node) {
    const std::string& name = node.name.empty() && !node.output.empty() ? node.output[0] : node.name;
    const std::string type = printable(operator_name(node));
    return text(type.substr(1, type.size() - 2), " ", printable(name));
}

/// The row for a node, as far as that can be judged without its inputs.
const Operator& find_operator(const NodeProto& node) {
    const auto found = operator_table().find(operator_name(node));
    if (found == operator_table().end()) refuse(StatusCode::unsupported, "the operator is not supported");
    const Operator& row = found->second;
    require(node.input.size() <= row.max_inputs, "it has ", node.input.size(), " inputs; it takes at most ",
            row.max_inputs);
    require(!node.output.empty(), "it has no output");
    const std::string honoured = text(" ", row.attributes, " consumed_inputs "); // That one was a hint about memory.
    for (const auto& attribute : node.attribute)
        if (attribute.name.find(' ') != std::string::npos ||
            honoured.find(" " + attribute.name + " ") == std::string::npos)
            refuse(StatusCode::unsupported, "the attribute ", printable(attribute.name), " is not supported");
    return row;
}

class Importer {
public:
    Importer(const ModelProto& model, TensorDecoder decoder)
        : m_proto(checked_graph(model)), m_opset(default_opset(model)), m_decoder(std::move(decoder)) {}

    Graph run(const OnnxDesc& desc) {
        for (const auto& tensor : m_proto.initializer)
            define(tensor.name, concerning("the tensor " + printable(tensor.name), [&] { return weights(tensor); }));
        add_inputs(desc.inputs);
        for (const auto& output : m_proto.output) m_wanted.insert(output.name);
        for (const auto& node : m_proto.node) m_wanted.insert(node.input.begin(), node.input.end());
        add_nodes();

        std::vector<ValueId> outputs;
        for (const auto& output : m_proto.output) {
            const auto found = m_values.find(output.name);
            if (found == m_values.end())
                refuse(StatusCode::invalid_data, "nothing produces the output ", printable(output.name));
            concerning("the output " + printable(output.name), [&] { check_exact(found->second); });
            outputs.push_back(found->second);
            m_result.outputs.push_back({output.name, m_builder.shape(found->second), m_builder.type(found->second)});
        }
        add_counts(outputs);
        m_result.data = std::make_shared<GraphData>(m_builder.finish(outputs));
        return std::move(m_result);
    }

private:
    void define(const std::string& name, ValueId value) {
        if (!m_values.emplace(name, value).second)
            refuse(StatusCode::invalid_data, printable(name), " is defined twice");
        m_builder.name(value, name);
    }

    /// Each output whose size depends on the data is zeroed past that size, which becomes one more output.
    void add_counts(std::vector<ValueId>& outputs) {
        const OnnxNode node{.graph = m_builder, .given = m_given, .counts = &m_counts};
        for (int i = 0; i < std::ssize(m_proto.output); ++i) {
            const auto found = m_extents.find(m_proto.output[i].name);
            if (found == m_extents.end()) continue;
            const auto& [name, extent] = *found;
            const Term padded{&m_builder, outputs[i]};
            outputs[i] = node.filled(padded, extent, padded.number(0)).id;
            m_result.counts.push_back({i, extent.axis, static_cast<int>(outputs.size())});
            outputs.push_back(m_counts.value(extent.size).id);
            m_result.outputs.push_back({name + ".count", {}, ElementType::int64});
        }
        if (const auto overflow = m_counts.overflow()) {
            m_result.overflow_output = static_cast<int>(outputs.size());
            outputs.push_back(overflow->id);
            m_result.outputs.push_back({"overflow", {}, ElementType::boolean});
        }
    }

    /// Outputs leave the GPU as floats.
    void check_exact(ValueId output) const {
        const auto values = m_builder.values(output);
        if (!values) return;
        for (const double value : values->integers)
            if (std::abs(value) > 0x1p24)
                refuse(StatusCode::unsupported, "it holds ", value, "; integers are exact only up to 2^24");
    }

    ValueId weights(const TensorProto& tensor) {
        DecodedTensor decoded = m_decoder.decode(tensor);
        return m_builder.weights(decoded.shape, decoded.type, std::move(decoded.values));
    }

    void add_inputs(const std::vector<OnnxTensor>& settings) {
        const auto inputs = true_inputs(m_proto);
        std::vector<const OnnxTensor*> chosen(inputs.size());
        for (std::size_t i = 0; i < settings.size(); ++i) {
            const std::string& name = settings[i].name;
            const auto named =
                std::find_if(inputs.begin(), inputs.end(), [&](auto* input) { return input->name == name; });
            const std::size_t index = name.empty() ? i : named - inputs.begin();
            require(name.empty() || named != inputs.end(), "it has no input named ", printable(name));
            require(index < inputs.size(), settings.size(), " inputs were given; it has ", inputs.size());
            require(!chosen[index], "the input ", printable(inputs[index]->name), " was given twice");
            chosen[index] = &settings[i];
        }
        for (std::size_t i = 0; i < inputs.size(); ++i)
            concerning("the input " + printable(inputs[i]->name), [&] { add_input(*inputs[i], chosen[i]); });
    }

    static Shape input_shape(const ValueInfoProto& info, Shape declared, const OnnxTensor* setting) {
        const bool has_shape = info.type.tensor_type->shape.has_value();
        if (setting) {
            require(!has_shape || setting->shape.size() == declared.size(), "the shape ", describe(setting->shape),
                    " has another rank than the model's ", describe(declared));
            return setting->shape;
        }
        if (!declared.empty() && declared[0] < 0) declared[0] = 1;
        require(has_shape && std::count(declared.begin(), declared.end(), -1) == 0, "its shape ", describe(declared),
                " is symbolic, so its size must be given");
        return declared;
    }

    void add_input(const ValueInfoProto& info, const OnnxTensor* setting) {
        if (!info.type.tensor_type) refuse(StatusCode::unsupported, "it is not a tensor");
        GraphPort port = declared_port(info);
        port.shape = input_shape(info, port.shape, setting);
        const int onnx_type = info.type.tensor_type->elem_type;
        if (onnx_type == 0 || onnx_type == TensorProto::k_double || onnx_type == TensorProto::k_bfloat16)
            refuse(StatusCode::unsupported, "an input of type ", type_name(onnx_type), " is not supported");

        std::optional<ValueId> known;
        if (checked_elements(port.shape) == 0 || (setting && !setting->values.empty())) {
            Values values;
            if (setting)
                for (const double value : setting->values) values.append(port.type, value);
            known = m_builder.weights(port.shape, port.type, std::move(values));
        }
        const bool holds_data = is_float(port.type) || narrow_range(port.type);
        if (known && (!holds_data || product(port.shape) == 0)) return define(port.name, *known);
        const ValueId value = m_builder.input(port.shape, port.type);
        if (known) m_given.emplace(value, *known);
        define(port.name, value);
        m_result.inputs.push_back(std::move(port));
    }

    /// The file's own order, as far as that puts each node after those that it reads.
    std::vector<int> sorted_nodes() const {
        std::unordered_map<std::string_view, int> producers;
        for (int i = 0; i < std::ssize(m_proto.node); ++i)
            for (const std::string& name : m_proto.node[i].output)
                if (!name.empty() && (m_values.contains(name) || !producers.emplace(name, i).second))
                    refuse(StatusCode::invalid_data, printable(name), " is defined twice");

        std::vector<int> waiting(m_proto.node.size());
        std::vector<std::vector<int>> readers(waiting.size());
        std::priority_queue<int, std::vector<int>, std::greater<>> ready;
        for (int i = 0; i < std::ssize(m_proto.node); ++i) {
            for (const std::string& name : m_proto.node[i].input) {
                if (name.empty() || m_values.contains(name)) continue;
                if (!producers.contains(name))
                    refuse(StatusCode::invalid_data, describe_node(m_proto.node[i]), " reads ", printable(name),
                           ", which nothing produces");
                readers[producers[name]].push_back(i);
                ++waiting[i];
            }
            if (waiting[i] == 0) ready.push(i);
        }
        std::vector<int> order;
        while (!ready.empty()) {
            order.push_back(ready.top());
            ready.pop();
            for (const int reader : readers[order.back()])
                if (--waiting[reader] == 0) ready.push(reader);
        }
        for (int i = 0; i < std::ssize(m_proto.node); ++i)
            if (waiting[i] > 0) refuse(StatusCode::invalid_data, describe_node(m_proto.node[i]), " depends on a cycle");
        return order;
    }

    /// Goes on past a node that fails, so that one message can list them all.
    void add_nodes() {
        std::vector<Status> failures;
        for (const int index : sorted_nodes()) {
            const NodeProto& node = m_proto.node[index];
            try {
                add_node(node);
            } catch (const Refusal& refusal) {
                failures.push_back({refusal.status.code, describe_node(node) + ": " + refusal.status.message});
                if (refusal.status.code == StatusCode::limit_exceeded) break;
            }
        }
        if (failures.empty()) return;
        std::string message = failures.size() == 1 ? "" : text(failures.size(), " nodes cannot be imported:");
        for (const Status& failure : failures) message += (failures.size() == 1 ? "" : "\n  ") + failure.message;
        refuse(failures[0].code == StatusCode::invalid_argument ? StatusCode::invalid_data : failures[0].code, message);
    }

    void add_node(const NodeProto& proto) {
        const Operator& row = find_operator(proto);
        OnnxNode node{.graph = m_builder, .opset = m_opset, .given = m_given, .counts = &m_counts};
        for (const std::string& name : proto.input) {
            const auto found = m_values.find(name);
            if (!name.empty() && found == m_values.end()) return; // An earlier failure hides it.
            if (m_extents.contains(name)) node.extents[node.inputs.size()] = m_extents.at(name);
            node.inputs.push_back(name.empty() ? -1 : found->second);
        }
        node.output_count = proto.output.size();
        for (const auto& attribute : proto.attribute)
            require(node.attributes.emplace(attribute.name, read_attribute(attribute)).second, "the attribute ",
                    attribute.name, " is given twice");

        const Term first = m_counts.empty() ? row.import(node) : import_with_extents(row, node);
        for (int i = 0; i < std::ssize(proto.output); ++i) {
            const std::string& name = proto.output[i];
            if (name.empty() || !m_wanted.contains(name)) continue;
            if (i > std::ssize(node.more_outputs)) refuse(StatusCode::unsupported, "output ", i, " is not supported");
            define(name, i == 0 ? first.id : node.more_outputs[i - 1].id);
            if (node.result_extent) m_extents[name] = *node.result_extent;
        }
    }

    Attribute read_attribute(const AttributeProto& attribute) {
        using Proto = AttributeProto;
        switch (attribute.type) {
        case Proto::k_int: return Shape{attribute.i};
        case Proto::k_ints: return attribute.ints;
        case Proto::k_float: return std::vector<double>{attribute.f};
        case Proto::k_floats: return std::vector<double>(attribute.floats.begin(), attribute.floats.end());
        case Proto::k_string: return attribute.s;
        case Proto::k_tensor: return Term{&m_builder, attribute.t ? weights(*attribute.t) : weights({})};
        default: refuse(StatusCode::invalid_data, "the attribute ", attribute.name, " has the wrong type");
        }
    }

    const GraphProto& m_proto;
    int m_opset;
    TensorDecoder m_decoder;
    GraphBuilder m_builder;
    std::unordered_map<std::string, ValueId> m_values;
    std::unordered_set<std::string_view> m_wanted; ///< What some node or the graph's outputs read.
    std::map<ValueId, ValueId> m_given;
    Counts m_counts{m_builder};
    std::unordered_map<std::string, Extent> m_extents;
    Graph m_result;
};

} // namespace

OnnxSignature read_signature(const ModelProto& model) {
    const GraphProto& graph = checked_graph(model);
    OnnxSignature signature{.metadata = read_metadata(model)};
    for (const auto* input : true_inputs(graph)) signature.inputs.push_back(declared_port(*input));
    for (const auto& output : graph.output) signature.outputs.push_back(declared_port(output));
    return signature;
}

Graph import_model(const ModelProto& model, TensorDecoder decoder, const OnnxDesc& desc) {
    Graph graph = Importer(model, std::move(decoder)).run(desc);
    graph.metadata = read_metadata(model);
    return graph;
}

} // namespace fn::gfx::detail
