// The nodes of a graph that is being rewritten. A node that equals an earlier one is not added again.
#pragma once

#include "gfx/nn/detail/plan/views.h"

#include <map>

namespace fn::gfx::detail {

class NodeList {
public:
    [[nodiscard]] std::span<const Node> nodes() const { return m_nodes; }
    /// Until the next node is added.
    const Node& operator[](ValueId id) const { return m_nodes[id]; }

    ValueId add(Node node);
    /// A view's elements under `shape`, taken from as early a value as strides can say.
    ValueId add(const View& view, const Shape& shape, ElementType type = ElementType::float32);
    /// A float, repeated.
    ValueId add_number(double value, const Shape& shape);
    void name(ValueId id, const std::string& name);

    /// Whether it is a layer's result, or follows from one element by element. It may then be computed as that is
    /// stored.
    [[nodiscard]] bool follows_layer(ValueId id) const { return m_follows_layer[id]; }

    /// Ends the list with a node that is never merged.
    std::vector<Node> finish(Node last);

private:
    std::vector<Node> m_nodes;
    std::vector<bool> m_follows_layer;
    std::map<std::vector<std::int64_t>, ValueId> m_known;
};

} // namespace fn::gfx::detail
