// Sizes that depend on the data. A tensor with such an axis is held at the axis's bound, and a count on the GPU says
// how much of it is real. Arithmetic on shapes is followed as long as it is linear in one count, so that, for one,
// padding n rows with 300 - n more is known to give 300.
#pragma once

#include "gfx/nn/detail/graph/graph_builder.h"

#include <map>
#include <optional>

namespace fn::gfx::detail {

/// base + step * count.
struct LinearSize {
    std::int64_t base = 0;
    std::int64_t step = 0;
    ValueId count = -1; ///< -1 if, and only if, `step` is 0.

    bool varies() const { return step != 0; }
    friend bool operator==(const LinearSize&, const LinearSize&) = default;
};

/// a + factor * b, unless they follow different counts or the result is larger than any size.
std::optional<LinearSize> add_sizes(LinearSize a, LinearSize b, std::int64_t factor = 1);

/// Only the first `size` positions along `axis` are real; the others hold anything. `size.step` is above 0.
struct Extent {
    int axis = 0;
    LinearSize size;

    friend bool operator==(const Extent&, const Extent&) = default;
};

class Counts {
public:
    explicit Counts(GraphBuilder& graph) : m_graph(graph) {}

    bool empty() const { return m_bounds.empty(); }
    /// A new count, from a scalar that lies in 0 to `bound`.
    LinearSize add(Term count, std::int64_t bound);
    /// How many elements of `source` are not zero, given that as flags. The same source gives the same count.
    LinearSize of_flags(ValueId source, Term flags);
    /// Notes flags that are set where a bound of ours, and not the model's, has cut a result short.
    void add_overflow(Term flags);
    /// A scalar: whether any of those is set.
    std::optional<Term> overflow() const { return m_overflow; }

    /// The size when its count is at its bound.
    std::int64_t at_bound(LinearSize size) const;
    /// As an int64 scalar.
    Term value(LinearSize size) const;
    /// Each element of a short list of integers, if all are linear in a count.
    std::optional<std::vector<LinearSize>> resolve(ValueId list);

private:
    std::optional<LinearSize> element(ValueId value, std::int64_t index, int depth);
    std::optional<LinearSize> computed(const Node& node, std::int64_t index, int depth);

    GraphBuilder& m_graph;
    std::optional<Term> m_overflow;
    std::map<ValueId, std::int64_t> m_bounds;
    std::map<ValueId, LinearSize> m_by_source;
    std::map<std::pair<ValueId, std::int64_t>, std::optional<LinearSize>> m_elements;
};

} // namespace fn::gfx::detail
