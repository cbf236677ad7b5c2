// ExpressionWriter's statements, index arithmetic, and values read one float at a time.
#include "gfx/nn/detail/plan/expression.h"

#include "gfx/detail/error.h"
#include "gfx/detail/shader_source.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fn::gfx::detail {
namespace {

constexpr int k_division_cost = 4;
constexpr int k_branch_cost = 8;
/// Every device has room for these, at a vec4 each. Further numbers go into the text.
constexpr std::size_t k_max_uniform_numbers = 64;

/// Negative numbers wrap, and so add up correctly.
std::string literal(std::int64_t value) {
    return text(static_cast<std::uint32_t>(value), "u");
}

} // namespace

Frame frame_of(const Shape& shape) {
    return {shape.empty() ? 1 : shape[0], shape.size() < 2 ? 1 : shape[1], product(shape, 2)};
}

ExpressionWriter::ExpressionWriter(std::span<const Node> nodes, const Placements& placements, bool sizes_as_uniforms)
    : m_nodes(nodes), m_placements(placements), m_sizes_as_uniforms(sizes_as_uniforms) {}

std::string ExpressionWriter::element(ValueId value, ValueId computed) {
    begin(computed);
    const Code result = read_element(value, "i");
    return text(m_body, "return ", result, ";");
}

std::string ExpressionWriter::place(ValueId value) {
    begin(-1);
    const Frame frame = m_placements[value].value().sliced.value();
    const Code index = slice_index(frame, {frame.items > 1 ? "n" : "0u", "s", "p"});
    return text(m_body, "return ", start_of(value), " + ", index, ";");
}

std::string ExpressionWriter::uniform(std::int64_t value) {
    const std::size_t index = m_inputs.numbers.size();
    if (index >= k_max_uniform_numbers) return literal(value);
    m_inputs.numbers.push_back(static_cast<int>(value));
    return text("uint(u_numbers[", index, "])");
}

std::string ExpressionWriter::number(std::int64_t value) {
    if (!m_sizes_as_uniforms || (value >= 0 && value <= 1)) return literal(value);
    Code& code = m_shared[text("size ", value)];
    if (code.empty()) code = uniform(value);
    return code;
}

void ExpressionWriter::begin(ValueId computed) {
    m_body.clear();
    m_known.clear();
    m_computed = computed;
    m_given = -1;
    m_variables = m_cost = m_reads = 0;
}

ExpressionWriter::Code ExpressionWriter::let(const char* type, const Code& expression, int cost) {
    Code& name = m_known[expression];
    if (name.empty()) {
        name = text("t", m_variables++);
        m_body += text(type, " ", name, " = ", expression, "; ");
        m_cost += cost;
    }
    return name;
}

/// `let`, for an expression that reads a block.
ExpressionWriter::Code ExpressionWriter::read(const char* type, const Code& expression, int cost) {
    m_reads += m_known.contains(expression) ? 0 : 1;
    return let(type, expression, cost);
}

/// `index` counts from the start of the page.
ExpressionWriter::Code ExpressionWriter::load_slice(const Placement& from, const Code& index, int cost) {
    const std::size_t before = m_body.size();
    const Code load = text("VECTOR_AT(", page(from.page), ", ", index, ")");
    Code name = read("vec4", from.half ? text("unpack_halves(", load, ")") : load, k_load_cost + cost);
    if (m_body.size() > before) m_last_load = {name, from, index, before};
    return name;
}

ExpressionWriter::Code ExpressionWriter::single_at(const Placement& from, const Code& index) {
    return text(from.half ? "HALF_AT(" : "FLOAT_AT(", page(from.page), ", ", index, ")");
}

/// Writes code in a scope of its own, and takes it back out of the body.
ExpressionWriter::Arm ExpressionWriter::write_arm(const std::function<Code()>& write) {
    std::string outer = std::exchange(m_body, {});
    const auto known = m_known;
    const int cost = std::exchange(m_cost, 0);
    const int reads = std::exchange(m_reads, 0);
    m_last_load = {};
    Code result = write();
    const bool is_load = m_reads == 1 && result == m_last_load.name;
    Arm arm{std::exchange(m_body, std::move(outer)), std::move(result), std::exchange(m_cost, cost),
            is_load ? std::optional(m_last_load) : std::nullopt};
    m_known = known;
    m_reads = reads;
    return arm;
}

/// A GPU cannot overlap loads that are behind branches, so a choice between two loads becomes one of two indices.
ExpressionWriter::Code ExpressionWriter::branch(const char* type, const Code& condition,
                                                const std::function<Code()>& yes, const std::function<Code()>& no) {
    const Arm a = write_arm(yes);
    const Arm b = write_arm(no);
    if (a.load && b.load && a.load->from.page == b.load->from.page) {
        m_body += a.body.substr(0, a.load->body_size) + b.body.substr(0, b.load->body_size);
        return load_slice(a.load->from, text("(", condition, " ? ", a.load->index, " : ", b.load->index, ")"),
                          a.cost + b.cost - 2 * k_load_cost + 1);
    }
    Code name = text("t", m_variables++);
    m_body += text(type, " ", name, "; if (", condition, ") { ", a.body, name, " = ", a.result, "; } else { ", b.body,
                   name, " = ", b.result, "; } ");
    m_cost += std::max(a.cost, b.cost) + k_branch_cost;
    ++m_reads;
    return name;
}

ExpressionWriter::Code ExpressionWriter::scaled(const Code& value, std::int64_t factor) {
    if (factor == 0 || value == "0u") return "0u";
    return factor == 1 ? value : text(value, " * ", number(factor));
}

/// index / unit % size, for an index below `total`.
ExpressionWriter::Code ExpressionWriter::digit(const Code& index, std::int64_t unit, std::int64_t size,
                                               std::int64_t total) {
    if (size == 1 || index == "0u") return "0u";
    const auto quotient = [&](std::int64_t by) {
        return by == 1 ? index : let("uint", text(index, " / ", number(by)), k_division_cost);
    };
    Code units = quotient(unit);
    if (unit * size >= total) return units;
    const Code whole = quotient(unit * size);
    return let("uint", text(units, " - ", scaled(whole, size)), 1);
}

ExpressionWriter::Code ExpressionWriter::sum(std::initializer_list<Code> terms) {
    Code joined;
    for (const Code& term : terms)
        if (term != "0u") joined += (joined.empty() ? "" : " + ") + term;
    if (joined.empty()) return "0u";
    return joined.find(' ') == Code::npos ? joined : let("uint", joined, 1);
}

/// The sum of the strides, for an index that runs over the axes.
ExpressionWriter::Code ExpressionWriter::strided_index(std::span<const Axis> axes, const Code& index) {
    const View view = View{.axes = {axes.begin(), axes.end()}}.merged();
    std::int64_t total = 1, unit = 1;
    for (const Axis& axis : axes) total *= axis.size;
    Code result = "0u";
    for (auto axis = view.axes.rbegin(); axis != view.axes.rend(); unit *= axis++->size)
        if (axis->stride != 0) result = sum({result, scaled(digit(index, unit, axis->size, total), axis->stride)});
    return result;
}

/// A lookup or a concatenation: both change the position along one axis.
ExpressionWriter::Code ExpressionWriter::along_axis(const Node& node, const char* type, int first_axis,
                                                    const Code& index, const OperandReader& operand_value) {
    const auto* lookup = node.as<LookupOp>();
    const int axis = lookup ? lookup->axis : node.as<ConcatOp>()->axis;
    const std::int64_t total = product(node.shape, first_axis);
    const std::int64_t inner = product(node.shape, axis + 1);
    const std::int64_t block = inner * node.shape[axis];
    const Code outer = digit(index, block, total / block, total);
    const auto operand_block = [&](int operand) { return m_nodes[node.operands[operand]].shape[axis] * inner; };
    const auto operand_at = [&](int operand, const Code& within) {
        return operand_value(node.operands[operand], sum({scaled(outer, operand_block(operand)), within}));
    };
    if (!lookup) {
        const Code within = digit(index, 1, block, total);
        const Code split = number(operand_block(0));
        return branch(
            type, text(within, " < ", split), [&] { return operand_at(0, within); },
            [&] { return operand_at(1, text(within, " - ", split)); });
    }

    const std::vector<int>& indices = *lookup->indices;
    const Code table = add_constants(text("lookup ", &node - m_nodes.data()), [&] {
        m_inputs.constants.insert(m_inputs.constants.end(), indices.begin(), indices.end());
    });
    const Code entry = digit(index, inner, node.shape[axis], total);
    const Code position = read("uint", text("constant_word(", table, ", ", entry, ")"), k_load_cost);
    const bool fills = std::find(indices.begin(), indices.end(), -1) != indices.end();
    const Code source = fills ? let("uint", text("uint(max(int(", position, "), 0))"), 1) : position;
    const Code within = digit(index, 1, inner, total);
    Code picked = operand_at(0, sum({scaled(source, inner), within}));
    if (!fills) return picked;
    return let(type, text(position, " != ~0u ? ", picked, " : ", type, "(", glsl_float(lookup->fill), ")"), 4);
}

/// A GatherOp. Whatever float `position` is, the load stays within the operand.
ExpressionWriter::Code ExpressionWriter::at_position(const Node& node, const char* type, int first_axis,
                                                     const Code& index, const Code& position,
                                                     const OperandReader& operand_value) {
    const int axis = node.as<GatherOp>()->axis;
    const std::int64_t size = m_nodes[node.operands[0]].shape[axis];
    const std::int64_t total = product(node.shape, first_axis);
    const std::int64_t inner = product(node.shape, axis + 1);
    const std::int64_t block = inner * node.shape[axis];
    const Code safe = let("uint", text("min(uint(int(", position, ")), ", number(size - 1), ")"), 2);
    const Code outer = scaled(digit(index, block, total / block, total), size * inner);
    const Code within = digit(index, 1, inner, total);
    const Code picked = operand_value(node.operands[0], sum({outer, scaled(safe, inner), within}));
    return let(type, text("float(", safe, ") == ", position, " ? ", picked, " : ", type, "(0.0)"), 4);
}

ExpressionWriter::Code ExpressionWriter::function_call(const Node& node, bool is_slice,
                                                       const std::function<Code(ValueId)>& operand_value) {
    const FunctionInfo& info = function_info(node.as<ElementwiseOp>()->function);
    Code arguments;
    for (const ValueId operand : node.operands)
        arguments += text(arguments.empty() ? "" : ", ", is_slice ? "(" : "vec4(", operand_value(operand), ")");
    const Code call = text("op_", info.name, "(", arguments, ")");
    return is_slice ? let("vec4", call, 4 * info.cost) : let("float", call + ".x", info.cost);
}

const Placement* ExpressionWriter::stored(ValueId value) const {
    const std::optional<Placement>& placement = m_placements[value];
    return placement && value != m_computed ? &*placement : nullptr;
}

ExpressionWriter::Code ExpressionWriter::page(int id) {
    std::vector<int>& pages = m_inputs.pages;
    if (std::find(pages.begin(), pages.end(), id) == pages.end()) pages.push_back(id);
    return text("page", std::find(pages.begin(), pages.end(), id) - pages.begin());
}

std::string ExpressionWriter::start_of(ValueId value) {
    Code& code = m_shared[text("value ", value)];
    if (code.empty()) code = uniform(m_placements[value].value().offset);
    return code;
}

/// Where the words that `append` adds begin, in vec4. It runs once for each key.
ExpressionWriter::Code ExpressionWriter::add_constants(const std::string& key, const std::function<void()>& append) {
    if (!m_shared.contains(key)) {
        const Code start = number(std::ssize(m_inputs.constants) / 4);
        append();
        m_inputs.constants.resize((m_inputs.constants.size() + 3) / 4 * 4);
        m_shared[key] = start;
    }
    return m_shared[key];
}

ExpressionWriter::Code ExpressionWriter::slice_index(const Frame& frame, const Position& at) {
    const Code item = scaled(at.item, frame.slices() * frame.pixels);
    return sum({item, scaled(at.slice, frame.pixels), at.pixel});
}

ExpressionWriter::Code ExpressionWriter::read_element(ValueId value, const Code& index) {
    const Node& node = m_nodes[value];
    if (stored(value) || node.as<ConstantOp>()) return load_element(value, index);
    const std::string key = text("element ", value, " ", index);
    if (const auto found = m_known.find(key); found != m_known.end()) return found->second;
    const auto operand_element = [&](ValueId from, const Code& at) { return read_element(from, at); };
    Code result;
    if (node.as<ReshapeOp>())
        result = read_element(node.operands[0], index);
    else if (const auto* strided = node.as<StridedOp>())
        result = read_element(node.operands[0],
                              sum({strided_index(strided_view(node).axes, index), number(strided->offset)}));
    else if (node.as<ElementwiseOp>())
        result = function_call(node, false, [&](ValueId operand) { return read_element(operand, index); });
    else if (node.as<GatherOp>())
        result = at_position(node, "float", 0, index, read_element(node.operands[1], index), operand_element);
    else
        result = along_axis(node, "float", 0, index, operand_element);
    return m_known[key] = result;
}

ExpressionWriter::Code ExpressionWriter::load_element(ValueId value, const Code& index) {
    const Placement* placement = stored(value);
    if (!placement) {
        const Values& values = *m_nodes[value].as<ConstantOp>()->values;
        if (values.size() == 1) return glsl_float(static_cast<float>(values[0]));
        const Code start = add_constants(text("dense ", value), [&] {
            for (std::size_t i = 0; i < values.size(); ++i)
                m_inputs.constants.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(values[i])));
        });
        return read("float", text("uintBitsToFloat(constant_word(", start, ", ", index, "))"), k_load_cost);
    }
    Code offset = index;
    if (placement->sliced) {
        const Frame frame = *placement->sliced;
        const std::int64_t total = m_nodes[value].elements();
        const Code channel = digit(index, frame.pixels, frame.channels, total);
        const Code vector =
            slice_index(frame, {digit(index, frame.pixels * frame.channels, frame.items, total),
                                frame.channels <= 4 ? "0u" : channel + " / 4u", digit(index, 1, frame.pixels, total)});
        offset = text("(", vector, ") * 4u + (", channel, " & 3u)");
    }
    return read("float", single_at(*placement, text(start_of(value), " * 4u + ", offset)), k_load_cost);
}

} // namespace fn::gfx::detail
