// Writes the GLSL that computes values which are not stored: a view becomes index arithmetic, an element-wise node one
// call, and a stored value or a constant one load. Only numbers reach the text, never a name from a model.
//
// The text fills the macros of shaders/nn/generated.glsl's users, and reads the blocks that it declares.
#pragma once

#include "gfx/nn/detail/plan/views.h"

#include <functional>
#include <map>
#include <optional>

namespace fn::gfx::detail {

/// A value's elements taken as [items, channels, pixels], which is all that the layout of Tensor needs to know.
struct Frame {
    std::int64_t items = 1;
    std::int64_t channels = 1;
    std::int64_t pixels = 1;

    std::int64_t slices() const { return (channels + 3) / 4; }
    std::int64_t vectors() const { return items * slices() * pixels; }
    friend bool operator==(const Frame&, const Frame&) = default;
};
Frame frame_of(const Shape& shape);

/// Where a stored value lies.
struct Placement {
    std::optional<Frame> sliced; ///< In slices of four channels, or else dense. The outputs are dense either way.
    int page = 0;                ///< Which buffer: see Plan.
    std::int64_t offset = 0;     ///< In slices, or in fours of a dense value.
    bool half = false;           ///< Its slices are of halves, as are all in its page.
};
using Placements = std::vector<std::optional<Placement>>;

/// What the code of one step needs to have bound and set.
struct ExpressionInputs {
    std::vector<int> pages;               ///< In the order of the blocks page0, page1, ...
    std::vector<int> numbers;             ///< u_numbers. Offsets are here, so that like steps share a program.
    std::vector<std::uint32_t> constants; ///< The block of that name.
};

/// The cost of one load, in additions.
constexpr int k_load_cost = 16;

/// Each public method gives the body of one GLSL function of a step.
class ExpressionWriter {
public:
    /// With `sizes_as_uniforms` more steps share a program, and each runs slower.
    ExpressionWriter(std::span<const Node> nodes, const Placements& placements, bool sizes_as_uniforms);

    /// Returns element `i` of the value, as a float. `computed` is worked out even if it is stored.
    std::string element(ValueId value, ValueId computed = -1);
    /// Returns slice `s` of pixel `p` of item `n`, as a vec4 with zeros past the last channel. That slice of `given`,
    /// from which `value` follows element by element, is in `v`.
    std::string slice(ValueId value, const Frame& frame, ValueId computed = -1, ValueId given = -1);

    /// Returns the same as a uvec2 of halves.
    std::string halves(ValueId value, const Frame& frame);

    /// Returns the index in its page of slice `s` of pixel `p` of item `n` of a value that is stored in slices.
    std::string place(ValueId value);

    /// GLSL for where a stored value starts in its page.
    std::string start_of(ValueId value);
    /// GLSL for a size, and for a number that is always a uniform.
    std::string number(std::int64_t value);
    std::string uniform(std::int64_t value);

    /// Of the longest path through the latest body, in additions.
    int cost() const { return m_cost; }
    const ExpressionInputs& inputs() const { return m_inputs; }

private:
    /// The name of a variable, or a short expression.
    using Code = std::string;
    struct Position {
        Code item, slice, pixel;
    };
    /// A slice that was read from a page.
    struct Load {
        Code name;
        Placement from;
        Code index;
        std::size_t body_size = 0; ///< Before its statement.
    };
    /// One way through a branch.
    struct Arm {
        std::string body;
        Code result;
        int cost;
        std::optional<Load> load; ///< If it is index arithmetic and then this, and reads nothing else.
    };
    /// Gives an operand at an index that runs over the axes from some first one on.
    using OperandReader = std::function<Code(ValueId, const Code&)>;

    void begin(ValueId computed);
    Code let(const char* type, const Code& expression, int cost);
    Arm write_arm(const std::function<Code()>& write);
    Code branch(const char* type, const Code& condition, const std::function<Code()>& yes,
                const std::function<Code()>& no);
    Code scaled(const Code& value, std::int64_t factor);
    Code digit(const Code& index, std::int64_t unit, std::int64_t size, std::int64_t total);
    Code sum(std::initializer_list<Code> terms);
    Code strided_index(std::span<const Axis> axes, const Code& index);
    Code along_axis(const Node& node, const char* type, int first_axis, const Code& index,
                    const OperandReader& operand_value);
    Code at_position(const Node& node, const char* type, int first_axis, const Code& index, const Code& position,
                     const OperandReader& operand_value);
    Code function_call(const Node& node, bool is_slice, const std::function<Code(ValueId)>& operand_value);

    const Placement* stored(ValueId value) const;
    Code page(int id);
    Code read(const char* type, const Code& expression, int cost);
    Code load_slice(const Placement& from, const Code& index, int cost = 0);
    Code single_at(const Placement& from, const Code& index);
    Code add_constants(const std::string& key, const std::function<void()>& append);
    Code slice_index(const Frame& frame, const Position& at);

    Code read_element(ValueId value, const Code& index);
    Code load_element(ValueId value, const Code& index);
    Code read_slice(ValueId value, const Frame& frame, const Position& at);
    std::optional<Code> whole_slice(ValueId value, const Frame& frame, const Position& at);
    Code constant_slice(ValueId value, const Frame& frame, const Position& at);
    std::optional<Code> strided_slice(const Node& node, const Frame& frame, const Position& at);
    std::optional<Code> selected_slice(ValueId value, const Frame& frame, const Position& at);
    Code gathered_slice(ValueId value, const Frame& frame, const Position& at);

    std::span<const Node> m_nodes;
    const Placements& m_placements;
    bool m_sizes_as_uniforms;
    ExpressionInputs m_inputs;
    std::map<std::string, Code> m_shared; ///< Uniforms and constants that have been added, by a key.

    // Of the body being written.
    std::string m_body;
    std::map<std::string, Code> m_known; ///< What is already in a variable of this scope.
    ValueId m_computed = -1;
    ValueId m_given = -1;
    int m_variables = 0;
    int m_reads = 0; ///< Of any block, along one path.
    Load m_last_load;
    int m_cost = 0;
};

} // namespace fn::gfx::detail
