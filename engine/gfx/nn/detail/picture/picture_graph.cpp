#include "gfx/nn/detail/picture/picture_graph.h"

#include "gfx/detail/error.h"
#include "gfx/nn/detail/graph/graph_builder.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// At a border between classes one invocation reads every score, and llvmpipe ends its loops after 65,535 turns.
constexpr int k_max_argmax_classes = 4096;

void check_picture_desc(const PictureModelDesc& desc) {
    require_enum(desc.values, PictureValues::argmax, "PictureValues");
    require_enum(desc.palette, Palette::classes, "Palette");
    for (const auto& layout : {desc.input_layout, desc.output_layout})
        if (layout) require_enum(*layout, TensorLayout::nhwc, "TensorLayout");
    require(desc.input.crop == Rect{} && desc.input.item == 0,
            "input.crop and input.item must be zero; the picture's view can have a part");
    require(desc.network.max_items == 0, "network.max_items is ", desc.network.max_items, "; it takes one picture");
    require(!desc.own_range || !desc.range, "both range and own_range are set");
    require(!desc.own_range || desc.values != PictureValues::argmax, "class numbers cannot have a range of their own");
    if (const auto& range = desc.range)
        require(std::isnormal(range->y - range->x), "the range from ", range->x, " to ", range->y, " is empty");
}

/// The whole numbers that a picture's levels span in a type of integers.
IntegerRange levels_of(ElementType type) {
    return narrow_range(type).value_or(IntegerRange{0, type == ElementType::boolean ? 1.0 : 255.0});
}

TensorFromImageDesc preparation_for(ElementType type, TensorFromImageDesc desc) {
    const TensorFromImageDesc plain;
    if (is_float(type) || desc.mean != plain.mean || desc.scale != plain.scale) return desc;
    const auto [low, high] = levels_of(type);
    desc.mean.fill(static_cast<float>(-low / (high - low)));
    desc.scale.fill(static_cast<float>(high - low));
    return desc;
}

Term picture_input(GraphBuilder& builder, const GraphPort& port, const PictureAxes& axes) {
    Term picture{&builder, builder.input({1, axes.channels, axes.size.y, axes.size.x})};
    if (!is_float(port.type)) picture = picture.apply(Function::round);
    if (const auto range = narrow_range(port.type)) picture = picture.clamp(range->low, range->high);
    picture = picture.retype(port.type);
    return (axes.layout == TensorLayout::nhwc ? picture.transpose({0, 2, 3, 1}) : picture).reshape(port.shape);
}

/// As [1, C, H, W].
Term output_planes(Term output, const PictureAxes& axes) {
    output = output.retype(ElementType::float32);
    if (axes.layout == TensorLayout::nchw) return output.reshape({1, axes.channels, axes.size.y, axes.size.x});
    return output.reshape({1, axes.size.y, axes.size.x, axes.channels}).transpose({0, 3, 1, 2});
}

/// The first of equals.
Term largest_channel(Term scores) {
    const std::int64_t classes = scores.shape()[1];
    Values numbers;
    for (int i = 0; i < classes; ++i) numbers.append(ElementType::float32, i);
    const Term number = scores.with(scores.graph->constant({1, classes, 1, 1}, ElementType::float32, numbers));
    return (scores < scores.reduce(Function::max, {1}))
        .select(scores.number(static_cast<double>(classes - 1)), number)
        .reduce(Function::min, {1});
}

Term chances(Term planes, const PictureModelDesc& desc) {
    const auto chosen = [&](Term all) { return desc.channel ? all.slice(1, *desc.channel, 1) : all; };
    if (desc.values == PictureValues::sigmoid) return chosen(planes).apply(Function::sigmoid);
    if (desc.values != PictureValues::softmax) return chosen(planes);
    const Term powers = (planes - planes.reduce(Function::max, {1})).apply(Function::exp);
    return chosen(powers) / powers.reduce(Function::add, {1});
}

/// From 0 to 1, or all 0 if flat. Rows go first, since one group would be slow over a whole picture.
Term in_own_range(Term planes) {
    const auto extreme = [&](Function which) { return planes.reduce(which, {3}).reduce(which, {1, 2}); };
    const Term least = extreme(Function::min);
    return (planes - least) / (extreme(Function::max) - least).apply(Function::max, FLT_MIN);
}

/// Sets all of `wrapped` that follows from the output's type and channels.
void choose_drawing(const GraphPort& port, int channels, const PictureModelDesc& desc, PictureGraph& wrapped) {
    const bool argmax = desc.values == PictureValues::argmax;
    const bool is_index = port.type == ElementType::int32 || port.type == ElementType::int64;
    const bool has_numbers = channels == 1 && (argmax ? !is_float(port.type) : is_index);
    const std::string subject = text("the output ", describe_port(port), " has ", channels);
    if (has_numbers) {
        require(argmax || desc.values == PictureValues::plain, subject, " channel of class numbers, and no scores");
        require(desc.channel.value_or(0) >= 0, "the channel is negative");
        wrapped.scaling = PictureScaling::nearest;
    } else {
        require(channels > 1 || (!argmax && desc.values != PictureValues::softmax), subject,
                " channel; a softmax or an argmax needs more");
        const int channel = desc.channel.value_or(0);
        require(channel >= 0 && channel < channels, subject, channels == 1 ? " channel" : " channels",
                ", counted from 0, so no channel ", channel);
        require(argmax || desc.channel || (channels != 2 && channels <= 4), subject,
                " channels; choose one as the `channel`, or take their `argmax`");
        if (argmax) require_at_most(channels, k_max_argmax_classes, "the number of classes");
        wrapped.scaling = argmax ? PictureScaling::best_class : PictureScaling::bilinear;
        wrapped.classes = argmax ? channels : 0;
    }

    wrapped.info.has_classes = wrapped.scaling != PictureScaling::bilinear;
    const bool shows_numbers = wrapped.info.has_classes && !desc.channel;
    const bool shows_levels =
        wrapped.scaling == PictureScaling::bilinear && desc.values == PictureValues::plain && !is_float(port.type);
    const IntegerRange usual = shows_levels ? levels_of(port.type) : IntegerRange{0, shows_numbers ? 255.0 : 1.0};
    wrapped.info.range = desc.own_range ? glm::vec2(0, 1) : desc.range.value_or(glm::vec2(usual.low, usual.high));
    wrapped.info.channels = desc.channel || argmax ? 1 : channels;
    require(!desc.own_range || !has_numbers, "class numbers cannot have a range of their own");
    require(desc.palette == Palette::grey || wrapped.info.channels == 1, subject, " channels; a palette colours one");
    require(desc.palette != Palette::classes || shows_numbers, "the palette of classes needs class numbers");
}

} // namespace

PictureGraph wrap_picture_model(const Graph& model, const PictureModelDesc& desc) {
    if (!model) refuse(StatusCode::empty_object, "the graph is empty", model.status ? "" : ": ", model.status.message);
    check_picture_desc(desc);
    const PicturePorts ports = find_picture_ports(model, desc);
    PictureGraph wrapped;
    wrapped.info.input_size = ports.input_axes.size;
    wrapped.info.output_size = ports.output_axes.size;
    wrapped.info.output = ports.output;
    wrapped.info.states = ports.states;
    wrapped.preparation = preparation_for(model.inputs[ports.input].type, desc.input);
    choose_drawing(model.outputs[ports.output], ports.output_axes.channels, desc, wrapped);

    GraphBuilder builder;
    std::vector<ValueId> inputs(model.inputs.size(), -1);
    inputs[ports.input] = picture_input(builder, model.inputs[ports.input], ports.input_axes).id;
    for (const PictureModelState& state : ports.states)
        inputs[state.input] = builder.input(model.inputs[state.input].shape, model.inputs[state.input].type);
    for (std::size_t i = 0; i < inputs.size(); ++i) // Nothing reads those that are left.
        if (inputs[i] < 0)
            inputs[i] = builder.windows(builder.scalar(0), model.inputs[i].shape, Shape(model.inputs[i].shape.size()));
    const std::vector<ValueId> results = builder.embed(*model.data, inputs);

    const Term planes = output_planes({&builder, results[ports.output]}, ports.output_axes);
    Term shown = planes;
    if (wrapped.scaling == PictureScaling::best_class) shown = largest_channel(planes);
    if (wrapped.scaling == PictureScaling::bilinear) shown = chances(planes, desc);
    std::vector<ValueId> outputs{(desc.own_range ? in_own_range(shown) : shown).id};
    for (const PictureModelState& state : ports.states) outputs.push_back(results[state.output]);
    if (wrapped.scaling == PictureScaling::best_class) outputs.push_back(planes.id);

    for (const ValueId output : outputs) wrapped.graph.outputs.push_back({{}, builder.shape(output)});
    wrapped.graph.data = std::make_shared<GraphData>(builder.finish(outputs));
    for (const Shape& shape : wrapped.graph.data->inputs) wrapped.graph.inputs.push_back({{}, shape});
    return wrapped;
}

} // namespace fn::gfx::detail
