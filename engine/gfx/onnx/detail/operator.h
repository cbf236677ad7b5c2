// The table of ONNX operators, and what each one's import function sees of a node.
#pragma once

#include "gfx/detail/error.h"
#include "gfx/onnx/detail/counts.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace fn::gfx::detail {

/// One of: whole numbers, numbers, a text, a tensor.
using Attribute = std::variant<Shape, std::vector<double>, std::string, Term>;

/// A node being imported. Every accessor checks, and refuses by throwing.
struct OnnxNode {
    GraphBuilder& graph;
    int opset = 0;
    std::vector<ValueId> inputs = {}; ///< -1 where an optional one is left out.
    std::size_t output_count = 0;
    std::map<std::string, Attribute, std::less<>> attributes = {};
    /// For the inputs of the graph whose values the caller gave, and for what follows from them: those values.
    std::map<ValueId, ValueId>& given;
    /// An operator returns its first output, and puts any others here.
    std::vector<Term> more_outputs = {};

    /// Sizes that depend on the data: the graph's counts, the extents of inputs by index, and that of every output.
    Counts* counts = nullptr;
    std::map<std::size_t, Extent> extents = {};
    std::optional<Extent> result_extent = {};

    bool has(std::string_view attribute) const { return attributes.contains(attribute); }
    /// With no fallback, the attribute is required.
    std::int64_t integer(std::string_view attribute, std::optional<std::int64_t> fallback = {}) const;
    double number(std::string_view attribute, double fallback) const;
    Shape integers(std::string_view attribute, const Shape& fallback = {}) const;
    std::vector<double> numbers(std::string_view attribute) const;
    /// A text, which is required.
    std::string words(std::string_view attribute) const;
    /// One of `choices`, of which the first is the default.
    std::string_view choice(std::string_view attribute, std::initializer_list<std::string_view> choices) const;

    bool has_input(std::size_t index) const { return index < inputs.size() && inputs[index] >= 0; }
    Term input(std::size_t index) const;
    /// The same, with at least `min_rank` axes.
    Term input(std::size_t index, int min_rank) const;
    /// The values of an input that must be known at load; none if it is left out.
    std::vector<double> known_numbers(std::size_t index) const;
    Shape known_integers(std::size_t index) const;
    /// A list that older opsets give as an attribute and newer ones as an input.
    Shape list(std::string_view attribute, std::size_t index) const;

    /// 0, 1, 2, ... along one axis of `rank`.
    Term positions(int rank, int axis, std::int64_t size) const;
    /// `x`, with `fill` past its extent.
    Term filled(Term x, const Extent& extent, Term fill) const;
    /// What another operator gives for these inputs, with this node's attributes.
    Term as(std::string_view name, const std::vector<Term>& operands) const;

    Term constant(const Shape& shape, const std::vector<double>& values, ElementType type = ElementType::float32) const;
};

/// Counts a negative axis from the end, and refuses one outside the rank.
int checked_axis(std::int64_t axis, int rank);
/// The same for a list, which must not repeat an axis.
std::vector<int> checked_axes(const Shape& axes, int rank);
/// first, first + 1, ... up to but without `last`.
std::vector<int> axis_range(int first, int last);
/// The order of axes that moves one to the end, and the order that moves it back.
std::vector<int> axis_to_end(int rank, int axis);
std::vector<int> axis_from_end(int rank, int axis);
/// Ones, but `size` on `axis`: the shape in which a list broadcasts along that axis.
Shape along_axis(int rank, int axis, std::int64_t size);

/// A reduction over all spatial axes is a global pool, whose kernel reads four channels at once. Empty for any other.
std::optional<Term> as_global_pool(Term x, PoolKind kind, std::vector<int> axes);

/// A name from a model, quoted and made safe to show in a message.
std::string printable(std::string_view text);

struct Operator {
    std::string_view name; ///< After its domain and a dot, unless that is ONNX's own.
    std::size_t max_inputs;
    std::string_view attributes; ///< Those that `import` honours, between spaces. A node with any other is refused.
    Term (*import)(OnnxNode&);
};

constexpr std::size_t k_any_inputs = 1 << 16;

std::span<const Operator> elementwise_operators();
std::span<const Operator> shape_operators();
std::span<const Operator> reduction_operators();
std::span<const Operator> window_operators();
std::span<const Operator> resize_operators();
std::span<const Operator> index_operators();
std::span<const Operator> sampling_operators();
std::span<const Operator> einsum_operators();
std::span<const Operator> quantised_operators();
std::span<const Operator> fused_operators();
std::span<const Operator> selection_operators();

/// Imports a node of a graph that has counts, and sets its `result_extent`. Refuses an operator that would take the
/// padding of an input for real values.
Term import_with_extents(const Operator& row, OnnxNode& node);

/// All of them, by name.
const std::map<std::string_view, Operator>& operator_table();

} // namespace fn::gfx::detail
