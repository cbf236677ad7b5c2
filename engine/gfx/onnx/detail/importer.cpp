#include "gfx/onnx/detail/importer.h"

#include "gfx/onnx/detail/node_order.h"
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace fn::gfx::detail {
namespace {

int default_opset(const ModelProto& model) {
    for (const auto& entry : model.opset_import) {
        if (!is_default_domain(entry.domain)) continue;
        if (entry.version < 1 || entry.version > k_newest_opset)
            refuse(StatusCode::unsupported, "opset ", entry.version, " is outside the limits of 1 to ", k_newest_opset);
        return static_cast<int>(entry.version);
    }
    refuse(StatusCode::invalid_data, "it names no opset of ONNX's own operators; it may be cut short");
}

void refuse_sparse_weights(const GraphProto& graph) {
    if (!graph.sparse_initializer.empty()) refuse(StatusCode::unsupported, "sparse weights are not supported");
}

const GraphProto& checked_graph(const ModelProto& model) {
    if (model.graph.output.empty()) refuse(StatusCode::invalid_data, "it has no graph with an output");
    const GraphProto& graph = model.graph;
    require_at_most(graph.node.size(), k_max_model_nodes, "the number of nodes");
    require_at_most(std::max(graph.input.size(), graph.output.size()), k_max_model_nodes,
                    "the number of inputs or outputs");
    refuse_sparse_weights(graph);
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
        add_weights(m_proto);
        add_inputs(desc.inputs);
        add_nodes(m_proto);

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
    void define(const std::string& name, ValueId value, const std::optional<Extent>& extent = {}) {
        if (!m_values.emplace(name, value).second)
            refuse(StatusCode::invalid_data, printable(name), " is defined twice");
        m_builder.name(value, name);
        m_names.push_back(name);
        if (extent) m_extents[name] = *extent;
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

    void add_weights(const GraphProto& graph) {
        for (const auto& tensor : graph.initializer)
            define(tensor.name, concerning("the tensor " + printable(tensor.name), [&] { return weights(tensor); }));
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

    /// Goes on past a node that fails, so that one message can list them all.
    void add_nodes(const GraphProto& graph) {
        m_node_count += graph.node.size();
        require_at_most(m_node_count, k_max_model_nodes, "the number of nodes");
        for (const auto& output : graph.output) m_wanted.insert(output.name);
        for (const auto& node : graph.node)
            for (const std::string_view name : names_read(node)) m_wanted.insert(name);
        const auto is_defined = [&](std::string_view name) { return m_values.contains(std::string(name)); };
        std::vector<Status> failures;
        for (const NodeProto* next : sorted_nodes(graph, is_defined)) {
            const NodeProto& node = *next;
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
        for (const std::string_view name : names_read(proto))
            if (!name.empty() && !m_values.contains(std::string(name))) return; // An earlier failure hides it.
        for (const std::string& name : proto.input) {
            if (m_extents.contains(name)) node.extents[node.inputs.size()] = m_extents.at(name);
            node.inputs.push_back(name.empty() ? -1 : m_values.at(name));
        }
        if (row.name == "If") return add_branch(proto, node.known_numbers(0));
        node.output_count = proto.output.size();
        for (const auto& attribute : proto.attribute)
            require(node.attributes.emplace(attribute.name, read_attribute(attribute)).second, "the attribute ",
                    attribute.name, " is given twice");

        const Term first = m_counts.empty() ? row.import(node) : import_with_extents(row, node);
        for (int i = 0; i < std::ssize(proto.output); ++i) {
            const std::string& name = proto.output[i];
            if (name.empty() || !m_wanted.contains(name)) continue;
            if (i > std::ssize(node.more_outputs)) refuse(StatusCode::unsupported, "output ", i, " is not supported");
            define(name, i == 0 ? first.id : node.more_outputs[i - 1].id, node.result_extent);
        }
    }

    /// Exporters write an If for a choice that depends on a symbolic size, as in a squeeze. Sizes are fixed by now.
    void add_branch(const NodeProto& proto, const std::vector<double>& condition) {
        require(condition.size() == 1, "its condition has ", condition.size(), " values, not 1");
        const std::string chosen = condition[0] != 0 ? "then_branch" : "else_branch";
        const auto attribute = std::ranges::find(proto.attribute, chosen, &AttributeProto::name);
        require(attribute != proto.attribute.end() && attribute->g, "it has no ", chosen);
        const GraphProto& branch = *attribute->g;
        require(branch.input.empty() && branch.output.size() == proto.output.size(), "its ", chosen,
                " must have no input, and as many outputs as it has");

        refuse_sparse_weights(branch);

        const std::size_t outer_names = m_names.size();
        std::vector<std::pair<ValueId, std::optional<Extent>>> results;
        try {
            add_weights(branch);
            add_nodes(branch);
        } catch (const Refusal&) {
            forget_names(outer_names);
            throw;
        }
        for (const auto& output : branch.output) {
            require(m_values.contains(output.name), "nothing produces the output ", printable(output.name));
            results.emplace_back(m_values.at(output.name), std::nullopt);
            if (m_extents.contains(output.name)) results.back().second = m_extents.at(output.name);
        }
        forget_names(outer_names);
        for (std::size_t i = 0; i < results.size(); ++i)
            if (!proto.output[i].empty()) define(proto.output[i], results[i].first, results[i].second);
    }

    /// A branch's names are its own, and another branch may use them again.
    void forget_names(std::size_t kept) {
        for (; m_names.size() > kept; m_names.pop_back()) {
            m_values.erase(m_names.back());
            m_extents.erase(m_names.back());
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
    std::vector<std::string> m_names;              ///< Those of m_values, in the order of their definition.
    std::size_t m_node_count = 0;                  ///< With those of the branches taken.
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
