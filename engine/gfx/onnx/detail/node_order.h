// The order in which a graph's nodes can be imported, and how messages name them.
#pragma once

#include "gfx/onnx/detail/messages.h"

#include <functional>

namespace fn::gfx::detail {

bool is_default_domain(const std::string& domain);
/// As the table of operators has it.
std::string operator_name(const NodeProto& node);
std::string describe_node(const NodeProto& node);

/// A node's inputs, and the names that its branches take from outside themselves.
std::vector<std::string_view> names_read(const NodeProto& node);

/// The file's own order, as far as that puts each node after those that it reads. `is_defined` knows the names that
/// exist before any of them runs.
std::vector<const NodeProto*> sorted_nodes(const GraphProto& graph,
                                           const std::function<bool(std::string_view)>& is_defined);

} // namespace fn::gfx::detail
