// Chains of reshapes and strided views as one map of indices, so that two can be compared and undone.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

#include <optional>

namespace fn::gfx::detail {

struct Axis {
    std::int64_t size, stride;
    friend bool operator==(const Axis&, const Axis&) = default;
};

/// Elements of `base` in row-major order over `axes`: that at coordinates x is at offset + dot(x, strides).
struct View {
    ValueId base = -1;
    std::int64_t offset = 0;
    std::vector<Axis> axes = {};

    /// The same elements in the same order of another value of the base's size.
    [[nodiscard]] View of(ValueId other) const { return {other, offset, axes}; }
    /// With no axis of size 1, and with neighbours that run on from each other merged. Equal maps then compare equal.
    [[nodiscard]] View merged() const;
    friend bool operator==(const View&, const View&) = default;
};

/// All of a value, with an axis for each of `shape`.
View whole_view(ValueId value, const Shape& shape);
/// Of a StridedOp.
View strided_view(const Node& node);
/// A value of `shape` with its axes in this order.
View turned_view(ValueId value, const Shape& shape, const std::vector<int>& order);

/// `outer`'s positions taken as `inner`'s elements. Each axis of `outer` gives one axis or, where it crosses from one
/// of `inner`'s to the next, several. Nothing if no strides can say it.
std::optional<View> compose(const View& outer, const View& inner);

/// The same elements, merged, from the earliest value of which they are a view.
View deepest(std::span<const Node> nodes, View view);
View deepest(std::span<const Node> nodes, ValueId value);

/// These two take a merged view. A permutation takes each element once, in any order.
bool is_identity(std::span<const Node> nodes, const View& view);
bool is_permutation(std::span<const Node> nodes, const View& view);
/// Where each element of a permutation's base lies in the permutation. The result has no base.
View inverse(const View& permutation);

/// The number that a view repeats, if it is of a constant and takes one element.
std::optional<double> repeated_number(std::span<const Node> nodes, const View& view);

} // namespace fn::gfx::detail
