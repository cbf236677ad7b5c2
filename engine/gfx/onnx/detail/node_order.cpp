#include "gfx/onnx/detail/node_order.h"

#include "gfx/onnx/detail/operator.h"

#include <queue>
#include <unordered_map>
#include <unordered_set>

namespace fn::gfx::detail {
namespace {

void add_outer_names(const GraphProto& branch, std::vector<std::string_view>& names) {
    std::unordered_set<std::string_view> own;
    for (const auto& input : branch.input) own.insert(input.name);
    for (const auto& tensor : branch.initializer) own.insert(tensor.name);
    for (const auto& node : branch.node) own.insert(node.output.begin(), node.output.end());
    for (const auto& node : branch.node)
        for (const std::string_view name : names_read(node))
            if (!own.contains(name)) names.push_back(name);
    for (const auto& output : branch.output)
        if (!own.contains(output.name)) names.push_back(output.name);
}

} // namespace

bool is_default_domain(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
}

std::string operator_name(const NodeProto& node) {
    return is_default_domain(node.domain) ? node.op_type : node.domain + "." + node.op_type;
}

std::string describe_node(const NodeProto& node) {
    const std::string& name = node.name.empty() && !node.output.empty() ? node.output[0] : node.name;
    const std::string type = printable(operator_name(node));
    return text(type.substr(1, type.size() - 2), " ", printable(name));
}

std::vector<std::string_view> names_read(const NodeProto& node) {
    std::vector<std::string_view> names(node.input.begin(), node.input.end());
    for (const auto& attribute : node.attribute)
        if (attribute.g) add_outer_names(*attribute.g, names);
    return names;
}

std::vector<const NodeProto*> sorted_nodes(const GraphProto& graph,
                                           const std::function<bool(std::string_view)>& is_defined) {
    const std::vector<NodeProto>& nodes = graph.node;
    std::unordered_map<std::string_view, int> producers;
    for (int i = 0; i < std::ssize(nodes); ++i)
        for (const std::string& name : nodes[i].output)
            if (!name.empty() && (is_defined(name) || !producers.emplace(name, i).second))
                refuse(StatusCode::invalid_data, printable(name), " is defined twice");

    std::vector<int> waiting(nodes.size());
    std::vector<std::vector<int>> readers(waiting.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (int i = 0; i < std::ssize(nodes); ++i) {
        for (const std::string_view name : names_read(nodes[i])) {
            if (name.empty() || is_defined(name)) continue;
            if (!producers.contains(name))
                refuse(StatusCode::invalid_data, describe_node(nodes[i]), " reads ", printable(name),
                       ", which nothing produces");
            readers[producers[name]].push_back(i);
            ++waiting[i];
        }
        if (waiting[i] == 0) ready.push(i);
    }
    std::vector<const NodeProto*> order;
    while (!ready.empty()) {
        const int next = ready.top();
        ready.pop();
        order.push_back(&nodes[next]);
        for (const int reader : readers[next])
            if (--waiting[reader] == 0) ready.push(reader);
    }
    for (int i = 0; i < std::ssize(nodes); ++i)
        if (waiting[i] > 0) refuse(StatusCode::invalid_data, describe_node(nodes[i]), " depends on a cycle");
    return order;
}

} // namespace fn::gfx::detail
