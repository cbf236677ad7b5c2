// ExpressionWriter's values read four channels at a time. Where a view keeps slices whole, that is one vec4 for each
// load; anything else falls back on four floats.
#include "gfx/nn/detail/plan/expression.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace fn::gfx::detail {
namespace {

constexpr std::int64_t k_max_selected_channels = 1 << 14;
/// With more runs of whole slices than this, a table is cheaper than comparisons.
constexpr std::size_t k_max_runs = 6;

/// Where each channel of a value lies, if it is nothing but whole channels of stored values: the result of any
/// concatenation, slice and shuffle of channels.
struct ChannelSelection {
    Placement from;                   ///< Of any of them: they share a page.
    std::vector<std::int64_t> starts; ///< The float or half that holds each channel's first pixel.
    std::vector<ValueId> sources;
};

template <class Stored>
std::optional<ChannelSelection> trace_channels(std::span<const Node> nodes, const Stored& stored, ValueId value,
                                               const Frame& frame) {
    if (frame.items > 1 || frame.channels > k_max_selected_channels) return {};
    ChannelSelection selection;
    for (std::int64_t channel = 0; channel < frame.channels; ++channel) {
        ViewSource source{value, channel * frame.pixels, frame.pixels};
        while (!stored(source.value)) {
            if (!nodes[source.value].is_view()) return {};
            source = view_source(nodes, nodes[source.value], source.index);
            if (source.value < 0 || source.run < frame.pixels) return {};
        }
        const Placement& placement = *stored(source.value);
        if (!placement.sliced || placement.sliced->items > 1 || placement.sliced->pixels != frame.pixels ||
            source.index % frame.pixels != 0 || (channel > 0 && placement.page != selection.from.page))
            return {};
        const std::int64_t from = source.index / frame.pixels;
        selection.from = placement;
        selection.starts.push_back((placement.offset + from / 4 * frame.pixels) * 4 + from % 4);
        selection.sources.push_back(source.value);
    }
    return selection;
}

/// The first slice of each run that lies in order in one source. Empty if the slices are not whole.
std::vector<std::int64_t> slice_runs(const ChannelSelection& selection, std::int64_t pixels) {
    std::vector<std::int64_t> runs;
    for (std::int64_t c = 0; c < std::ssize(selection.starts); ++c) {
        const auto follows = [&](std::int64_t back, std::int64_t distance) {
            return c >= back && selection.sources[c] == selection.sources[c - back] &&
                   selection.starts[c] == selection.starts[c - back] + distance;
        };
        if (selection.starts[c] % 4 != c % 4 || (c % 4 != 0 && !follows(1, 1))) return {};
        if (c % 4 == 0 && !follows(4, 4 * pixels)) runs.push_back(c / 4);
    }
    return runs;
}

/// Whether both put each element in the same place. Items of whole slices lie as more channels would.
bool lie_alike(const std::optional<Frame>& a, const Frame& b) {
    return a && (*a == b || (a->pixels == b.pixels && a->channels % 4 == 0 && b.channels % 4 == 0));
}

/// A strided view's axes, as those of a frame's items, channels and pixels. The channels are at most one axis.
struct FrameAxes {
    std::vector<Axis> items, pixels;
    std::int64_t channel_stride;
};

std::optional<FrameAxes> frame_axes(const View& view, const Frame& frame) {
    const auto part = [&](std::int64_t size, std::int64_t unit) { return compose({-1, 0, {{size, unit}}}, view); };
    const auto items = part(frame.items, frame.channels * frame.pixels), channels = part(frame.channels, frame.pixels),
               pixels = part(frame.pixels, 1);
    if (!items || !channels || !pixels || channels->axes.size() > 1 ||
        !compose(whole_view(-1, {frame.items, frame.channels, frame.pixels}), view))
        return {};
    return FrameAxes{items->axes, pixels->axes, channels->axes[0].stride};
}

/// What a step along some axes moves in the operand: for each of its items, slices and pixels, strides for every axis.
using Moves = std::array<std::vector<Axis>, 3>;

Moves moves_in(const Frame& from, std::span<const Axis> axes) {
    const std::array<std::int64_t, 3> units{from.channels * from.pixels, 4 * from.pixels, 1};
    Moves moves;
    for (auto [size, stride] : axes)
        for (std::size_t k = 0; k < units.size(); ++k)
            moves[k].push_back({size, stride % units[k] == 0 ? std::exchange(stride, 0) / units[k] : 0});
    return moves;
}

/// Whether `first` and every sum of steps from it lie from 0 to `last`.
bool stays_within(std::int64_t first, std::span<const Axis> some, std::span<const Axis> more, std::int64_t last) {
    std::int64_t lowest = first, highest = first;
    for (const std::span<const Axis> axes : {some, more})
        for (const auto [size, stride] : axes) (stride < 0 ? lowest : highest) += stride * (size - 1);
    return lowest >= 0 && highest <= last;
}

} // namespace

std::string ExpressionWriter::slice(ValueId value, const Frame& frame, ValueId computed, ValueId given) {
    begin(computed);
    m_given = given;
    const Code result = read_slice(value, frame, {frame.items > 1 ? "n" : "0u", "s", "p"});
    const bool is_clean =
        frame.channels % 4 == 0 || (stored(value) && stored(value)->sliced == frame && value != given);
    return text(m_body, "return ", is_clean ? result : text("zero_past(", result, ", s, ", number(frame.channels), ")"),
                ";");
}

/// Halves that are only loaded stay packed, so that nothing waits for the load until they are used.
std::string ExpressionWriter::halves(ValueId value, const Frame& frame) {
    m_last_load = {};
    const std::string floats = slice(value, frame);
    if (m_reads == 1 && m_last_load.from.half && floats == text(m_body, "return ", m_last_load.name, ";"))
        return text(m_body.substr(0, m_last_load.body_size), "return VECTOR_AT(", page(m_last_load.from.page), ", ",
                    m_last_load.index, ");");
    return "return pack_halves(generated_input(n, s, p));";
}

ExpressionWriter::Code ExpressionWriter::read_slice(ValueId value, const Frame& frame, const Position& at) {
    if (value == m_given) return "v";
    const std::string key =
        text("slice ", value, " ", frame.channels, " ", frame.pixels, " ", at.item, " ", at.slice, " ", at.pixel);
    if (const auto found = m_known.find(key); found != m_known.end()) return found->second;
    const std::optional<Code> whole = whole_slice(value, frame, at);
    const Code result = whole ? *whole : gathered_slice(value, frame, at);
    return m_known[key] = result;
}

std::optional<ExpressionWriter::Code> ExpressionWriter::whole_slice(ValueId value, const Frame& frame,
                                                                    const Position& at) {
    const Node& node = m_nodes[value];
    if (const Placement* placement = stored(value)) {
        if (!lie_alike(placement->sliced, frame)) return {};
        const Code index = slice_index(frame, at);
        return load_slice(*placement, text(start_of(value), " + ", index));
    }
    if (node.as<ConstantOp>()) return constant_slice(value, frame, at);
    if (node.as<ReshapeOp>()) return read_slice(node.operands[0], frame, at);
    if (node.as<ElementwiseOp>())
        return function_call(node, true, [&](ValueId operand) { return read_slice(operand, frame, at); });
    if (m_nodes[node.operands[0]].elements() == 1 && node.as<StridedOp>())
        return text("vec4(", read_element(node.operands[0], "0u"), ")");
    if (auto selected = selected_slice(value, frame, at)) return selected;
    if (node.as<StridedOp>()) return strided_slice(node, frame, at);
    if (node.shape.size() < 2 || frame_of(node.shape) != frame) return {};

    const auto operand_slice = [&](ValueId operand, const Position& there) {
        return read_slice(operand, frame_of(m_nodes[operand].shape), there);
    };
    const auto operand_pixel = [&](ValueId operand, const Code& pixel) {
        return operand_slice(operand, {at.item, at.slice, pixel});
    };
    if (const auto* gather = node.as<GatherOp>()) { // Whole only where every channel takes the same pixel.
        const auto* positions = m_nodes[node.operands[1]].as<StridedOp>();
        if (gather->axis < 2 || !positions || positions->strides[1] != 0) return {};
        const Code first = sum({scaled(at.item, frame.channels * frame.pixels), at.pixel});
        return at_position(node, "vec4", 2, at.pixel, read_element(node.operands[1], first), operand_pixel);
    }
    const auto* concat = node.as<ConcatOp>();
    const int axis = concat ? concat->axis : node.as<LookupOp>()->axis;
    if (axis >= 2) return along_axis(node, "vec4", 2, at.pixel, operand_pixel);
    const std::int64_t first_channels = m_nodes[node.operands[0]].shape[1];
    if (!concat || axis != 1 || first_channels % 4 != 0) return {};
    const Code split = number(first_channels / 4);
    return branch(
        "vec4", text(at.slice, " < ", split), [&] { return operand_slice(node.operands[0], at); },
        [&] {
            return operand_slice(node.operands[1], {at.item, sum({text(at.slice, " - ", split)}), at.pixel});
        });
}

ExpressionWriter::Code ExpressionWriter::constant_slice(ValueId value, const Frame& frame, const Position& at) {
    const Values& values = *m_nodes[value].as<ConstantOp>()->values;
    if (values.size() == 1) return text("vec4(", read_element(value, "0u"), ")");
    const Code start = add_constants(text("sliced ", value, " ", frame.channels, " ", frame.pixels), [&] {
        const std::size_t first = m_inputs.constants.size();
        m_inputs.constants.resize(first + 4 * frame.vectors());
        for (std::int64_t i = 0; i < std::ssize(values); ++i) {
            const std::int64_t channel = i / frame.pixels % frame.channels;
            const std::int64_t slice = i / frame.pixels / frame.channels * frame.slices() + channel / 4;
            m_inputs.constants[first + (slice * frame.pixels + i % frame.pixels) * 4 + channel % 4] =
                std::bit_cast<std::uint32_t>(static_cast<float>(values[i]));
        }
    });
    return read("vec4", text("uintBitsToFloat(constant_words[", start, " + ", slice_index(frame, at), "])"),
                k_load_cost);
}

/// A view that gives every channel the same value, or that leaves the channels in order and moves by whole slices.
std::optional<ExpressionWriter::Code> ExpressionWriter::strided_slice(const Node& node, const Frame& frame,
                                                                      const Position& at) {
    const View view = strided_view(node);
    const std::optional<FrameAxes> axes = frame_axes(view, frame);
    if (!axes) return {};
    const auto index = [&](std::span<const Axis> items, std::span<const Axis> pixels, std::int64_t offset) {
        return sum({strided_index(items, at.item), strided_index(pixels, at.pixel), number(offset)});
    };
    if (axes->channel_stride == 0)
        return text("vec4(", read_element(view.base, index(axes->items, axes->pixels, view.offset)), ")");

    const auto slice_in = [&](const Frame& from) -> std::optional<Code> {
        const std::int64_t item_size = from.channels * from.pixels;
        const std::int64_t first_channel = view.offset % item_size / from.pixels,
                           first_pixel = view.offset % from.pixels;
        const Moves items = moves_in(from, axes->items), pixels = moves_in(from, axes->pixels);
        if (axes->channel_stride != from.pixels || first_channel % 4 != 0 || frame.channels > from.channels ||
            !stays_within(first_channel / 4, items[1], pixels[1], (from.channels - frame.channels) / 4) ||
            !stays_within(first_pixel, items[2], pixels[2], from.pixels - 1))
            return {};
        return read_slice(view.base, from,
                          {index(items[0], pixels[0], view.offset / item_size),
                           sum({at.slice, index(items[1], pixels[1], first_channel / 4)}),
                           index(items[2], pixels[2], first_pixel)});
    };
    const Placement* placement = stored(view.base);
    const Frame from = placement && placement->sliced ? *placement->sliced : frame_of(m_nodes[view.base].shape);
    if (auto slice = slice_in(from)) return slice;
    if (from.items == 1 || from.channels % 4 != 0) return {};
    return slice_in({1, from.items * from.channels, from.pixels});
}

std::optional<ExpressionWriter::Code> ExpressionWriter::selected_slice(ValueId value, const Frame& frame,
                                                                       const Position& at) {
    const auto selection = trace_channels(
        m_nodes, [&](ValueId id) { return stored(id); }, value, frame);
    if (!selection) return {};
    const std::vector<std::int64_t> runs = slice_runs(*selection, frame.pixels);
    if (!runs.empty() && runs.size() <= k_max_runs) {
        Code base;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const Code start = uniform(selection->starts[4 * runs[i]] / 4 - runs[i] * frame.pixels);
            base += i + 1 < runs.size() ? text(at.slice, " < ", number(runs[i + 1]), " ? ", start, " : ") : start;
        }
        const Code index = slice_index(frame, at);
        return load_slice(selection->from, text("(", base, ") + ", index), static_cast<int>(runs.size()));
    }
    const Code table = add_constants(text("channels ", value, " ", frame.pixels), [&] {
        for (std::int64_t channel = 0; channel < 4 * frame.slices(); ++channel)
            m_inputs.constants.push_back(
                static_cast<std::uint32_t>(selection->starts[std::min(channel, frame.channels - 1)]));
    });
    const Code starts = read("uvec4", text("constant_words[", table, " + ", at.slice, "]"), k_load_cost / 4);
    if (!runs.empty()) return load_slice(selection->from, text(starts, ".x / 4u + ", at.pixel));
    Code lanes;
    for (const char* lane : {".x", ".y", ".z", ".w"})
        lanes +=
            (lanes.empty() ? "" : ", ") + single_at(selection->from, text(starts, lane, " + (", at.pixel, ") * 4u"));
    return read("vec4", "vec4(" + lanes + ")", 4 * k_load_cost);
}

ExpressionWriter::Code ExpressionWriter::gathered_slice(ValueId value, const Frame& frame, const Position& at) {
    Code lanes;
    for (int lane = 0; lane < 4; ++lane) {
        Code channel = text(std::min<std::int64_t>(lane, frame.channels - 1), "u");
        if (frame.channels > 4) {
            channel = text(at.slice, " * 4u + ", channel);
            if (frame.channels % 4 != 0) channel = text("min(", channel, ", ", number(frame.channels - 1), ")");
            channel = let("uint", channel, 1);
        }
        const Code item = scaled(at.item, frame.channels * frame.pixels);
        lanes += (lane > 0 ? ", " : "") + read_element(value, sum({item, scaled(channel, frame.pixels), at.pixel}));
    }
    return let("vec4", "vec4(" + lanes + ")", 0);
}

} // namespace fn::gfx::detail
