// What a Graph holds: a list of nodes, each giving one value from earlier ones.
//
// There are few kinds of node, and an importer composes every operator from them. A value is a dense row-major array
// in meaning only; the planner decides which values are stored, and in what layout.
#pragma once

#include "gfx/nn/detail/graph/element_type.h"
#include "gfx/nn/layer.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace fn::gfx::detail {

using Shape = std::vector<std::int64_t>;
using ValueId = int; ///< An index into GraphData::nodes.

constexpr std::int64_t k_max_elements = (std::int64_t{1} << 31) - 1;
constexpr std::int64_t k_max_reduce_length = 1 << 20;
/// Of a row of SuppressOp: what fits in shared memory, and within llvmpipe's limit on an invocation's loops.
constexpr std::int64_t k_max_kept_boxes = 1024;
constexpr std::int64_t k_max_candidate_boxes = 1 << 17;
/// Of NormaliseOp's channels, and so of AttentionOp's keys: what one group keeps in its registers.
constexpr std::int64_t k_max_normalised_length = 8192;
/// Of AttentionOp's queries and keys: what a group's queries leave room for in shared memory.
constexpr std::int64_t k_max_attention_depth = 256;
/// Of ProductOp's sums: a convolution's limit.
constexpr std::int64_t k_max_product_depth = 1 << 20;
/// In floats: the largest alignment that OpenGL may ask of a bound range.
constexpr std::int64_t k_output_alignment = 64;
/// A step has few storage blocks, so inputs after these are copied among the activations.
constexpr int k_bound_inputs = 3;

/// The product of the sizes on axes [first, last); a `last` of -1 is the rank.
FNGFX_EXPORT std::int64_t product(const Shape& shape, int first = 0, int last = -1);
/// The product of all sizes. Refuses a negative size and more than k_max_elements.
FNGFX_EXPORT std::int64_t checked_elements(const Shape& shape);
FNGFX_EXPORT Shape dense_strides(const Shape& shape);
FNGFX_EXPORT std::string describe(const Shape& shape);
/// Merges axes past the fourth into the width, and makes missing ones 1.
TensorShape as_tensor_shape(const Shape& shape);

/// A constant's values. Floats are kept as they are; other types as doubles, which hold any size or index exactly.
struct Values {
    std::vector<float> floats = {};
    std::vector<double> integers = {};

    std::size_t size() const { return floats.size() + integers.size(); }
    double operator[](std::size_t i) const { return floats.empty() ? integers[i] : floats[i]; }
    FNGFX_EXPORT void append(ElementType type, double value);
};

/// The element-wise functions. Each has a row in graph_data.cpp and a body in shaders/nn/functions.glsl.
enum class Function : std::uint8_t {
    copy, ///< Always stored: its readers all see the same bits.
    abs,
    exp,
    log,
    sqrt,
    sigmoid,
    tanh,
    erf,
    sin,
    cos,
    floor,
    ceil,
    round,
    trunc,
    to_half, ///< The nearest half float.
    is_nan,  ///< 1 or 0.
    add,
    sub,
    mul,
    div,       ///< As the GPU divides, which may be a few units in the last place off.
    exact_div, ///< Correctly rounded. GraphBuilder::finish puts it for `div` where the last place matters.
    quotient,  ///< Of whole numbers, towards zero. 0 for a divisor of 0.
    fmod,      ///< Exact, with the dividend's sign.
    pow,
    min,
    max,
    less,   ///< 1 or 0.
    equal,  ///< 1 or 0.
    select, ///< The second operand where the first is not 0, else the third.
};

struct FunctionInfo {
    const char* name; ///< In GLSL, after "op_".
    int cost;         ///< Roughly, in additions.
    double (*evaluate)(double, double, double);
};
const FunctionInfo& function_info(Function function);

struct InputOp {
    int index;
};

struct ConstantOp {
    std::shared_ptr<const Values> values;
};

/// The same elements under another shape or type.
struct ReshapeOp {};

/// The element at coordinates x is the operand's at flat index offset + dot(x, strides). This is transposition,
/// slicing, broadcasting and sliding windows.
struct StridedOp {
    std::int64_t offset;
    Shape strides;
};

/// Position i along `axis` is the operand's position indices[i], or `fill` where that is -1.
struct LookupOp {
    int axis;
    std::shared_ptr<const std::vector<int>> indices;
    float fill;
};

/// Each element comes from the first operand, at the position along `axis` that the second holds there. It is 0 where
/// that is no position. The second operand has the node's shape, and so has the first on its other axes.
struct GatherOp {
    int axis;
};

/// Two operands, end to end along `axis`.
struct ConcatOp {
    int axis;
};

/// One to three operands of the node's shape.
struct ElementwiseOp {
    Function function;
};

/// Folds each row of a [rows, length] operand with add, mul, min or max.
struct ReduceOp {
    Function function;
};

/// For each row of a stored [rows, length] operand, the positions of its largest values, from the largest down. Of
/// equal values the earlier comes first, and NaN is above any number.
struct TopOp {};

/// Greedy suppression in each row of a [rows, boxes, 5] operand, best box first: low x and y, high x and y, and 1 for a
/// candidate, or 0 for each of those that follow the candidates. Gives the positions that are kept, then -1.
struct SuppressOp {
    float max_iou;
};

/// On a rank 4 operand. Of `desc` only the geometry is set.
struct ConvOp {
    ConvDesc desc;
    std::shared_ptr<const Values> weights;
    std::vector<float> bias; ///< One for each output channel.
    // The planner sets these.
    std::optional<float> epsilon = {}; ///< If set, it is 1x1 and reads a layer norm of its operand, as NormaliseOp's.
    bool half = false;                 ///< Its weights and what they multiply are halves.

    /// `desc`, with views of the weights and the bias.
    ConvDesc layer() const;
};

/// On a rank 4 operand.
struct PoolOp {
    PoolDesc desc;
};

/// A 1x1 convolution whose weights are computed: [items, K, 1, M] by [items, N, 1, K] gives [items, N, 1, M].
struct ProductOp {};

/// Across the channels of an [items, channels, 1, pixels] operand: a softmax, or else a layer norm with no scale and no
/// shift. Only the planner makes it.
struct NormaliseOp {
    bool softmax;
    float epsilon;
};

/// Of queries [items, D, 1, Q], keys [items, D, 1, K], values [items, E, 1, K] and perhaps a bias [items, Q, 1, K]:
/// for each query, the values weighed by the softmax of scale * dot(query, key) + bias. It gives [items, E, 1, Q].
/// Only the planner makes it.
struct AttentionOp {
    float scale;
    bool zero_for_nan; ///< A query whose weights are NaN, as when every key is masked, gives zeros.
};

using Op = std::variant<InputOp, ConstantOp, ReshapeOp, StridedOp, LookupOp, ConcatOp, ElementwiseOp, ReduceOp, ConvOp,
                        PoolOp, GatherOp, TopOp, SuppressOp, ProductOp, NormaliseOp, AttentionOp>;

struct Node {
    Op op;
    std::vector<ValueId> operands;
    Shape shape;
    ElementType type = ElementType::float32;
    std::string name = {}; ///< The model's, if this is one of its tensors. For people only.

    template <class Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&op);
    }
    std::int64_t elements() const { return product(shape); }
    /// Whether it only rearranges its operands' elements.
    bool is_view() const { return as<ReshapeOp>() || as<StridedOp>() || as<LookupOp>() || as<ConcatOp>(); }
    /// Whether its kernel loads and stores slices, through code that the planner writes.
    bool is_layer() const {
        return as<ConvOp>() || as<PoolOp>() || as<ProductOp>() || as<NormaliseOp>() || as<AttentionOp>();
    }
    /// Whether it has a kernel of its own, so that it cannot be computed inside another's.
    bool is_kernel() const { return is_layer() || as<ReduceOp>() || as<TopOp>() || as<SuppressOp>(); }
};

/// A run of floats within the last node.
struct OutputRange {
    std::int64_t first;
    std::int64_t count;
};

struct GraphData {
    std::vector<Node> nodes; ///< Operands come first. The last node holds every output.
    std::vector<Shape> inputs;
    std::vector<OutputRange> outputs;
    std::vector<Shape> output_shapes;
};

/// Where an element of a view comes from.
struct ViewSource {
    ValueId value; ///< -1 for a lookup's fill.
    std::int64_t index;
    std::int64_t run; ///< At least this many elements from here on are consecutive in both.
};
FNGFX_EXPORT ViewSource view_source(std::span<const Node> nodes, const Node& view, std::int64_t index);

/// The flat index in a GatherOp's first operand for its element `index`, given the position; -1 if that is none.
std::int64_t gather_source(std::span<const Node> nodes, const Node& gather, std::int64_t index, double position);

/// For each value, the nodes that read it and that the outputs need, in order and once each.
std::vector<std::vector<ValueId>> find_readers(std::span<const Node> nodes);

} // namespace fn::gfx::detail
