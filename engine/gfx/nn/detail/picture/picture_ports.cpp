#include "gfx/nn/detail/picture/picture_ports.h"

#include "gfx/detail/error.h"
#include "gfx/nn/detail/graph/graph_data.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {
namespace {

/// How far an output's proportions may be from the input's. Strides and valid convolutions change them a little.
constexpr double k_max_stretch = 1.5;

std::vector<PictureAxes> readings(Shape shape, std::optional<TensorLayout> layout) {
    while (shape.size() > 3 && std::abs(shape[0]) == 1) shape.erase(shape.begin());
    if (shape.size() == 2) return {{TensorLayout::nchw, 1, {shape[1], shape[0]}}};
    if (shape.size() != 3) return {};
    std::vector<PictureAxes> both{{TensorLayout::nchw, static_cast<int>(shape[0]), {shape[2], shape[1]}},
                                  {TensorLayout::nhwc, static_cast<int>(shape[2]), {shape[1], shape[0]}}};
    std::erase_if(both, [&](const PictureAxes& axes) { return layout && axes.layout != *layout; });
    return both;
}

/// 0 for the same proportions.
double stretch(glm::ivec2 a, glm::ivec2 b) {
    return std::abs(std::log(static_cast<double>(a.x) * b.y / (static_cast<double>(a.y) * b.x)));
}

/// Those that come nearest to the input's proportions. A classifier's 1x1 is no picture.
std::vector<PictureAxes> output_readings(const GraphPort& port, glm::ivec2 input, std::optional<TensorLayout> layout) {
    if (product(port.shape) == 0) return {};
    std::vector<PictureAxes> found = readings(port.shape, layout);
    std::erase_if(found, [&](const PictureAxes& axes) {
        return (axes.size == glm::ivec2(1) && input != axes.size) ||
               (!layout && stretch(axes.size, input) > std::log(k_max_stretch));
    });
    if (found.size() == 2) {
        const double first = stretch(found[0].size, input), second = stretch(found[1].size, input);
        if (first != second) found = {found[first < second ? 0 : 1]};
    }
    return found;
}

std::string describe_ports(const std::vector<GraphPort>& ports) {
    constexpr std::size_t k_most_listed = 8;
    std::string list;
    for (const GraphPort& port : std::span(ports).first(std::min(ports.size(), k_most_listed)))
        list += (list.empty() ? "" : ", ") + describe_port(port);
    return ports.empty() ? "none" : ports.size() > k_most_listed ? list + " and more" : list;
}

PictureAxes only_reading(const std::vector<PictureAxes>& found, const char* side, const GraphPort& port) {
    require(found.size() == 1, "the ", side, " ", describe_port(port), " could be NCHW or NHWC; give its layout");
    return found[0];
}

void find_input(const Graph& graph, const PictureModelDesc& desc, PicturePorts& ports) {
    for (; ports.input < std::ssize(graph.inputs); ++ports.input) {
        const GraphPort& port = graph.inputs[ports.input];
        if (const auto found = input_readings(port, desc.input_layout); !found.empty()) {
            ports.input_axes = only_reading(found, "input", port);
            return;
        }
    }
    refuse(StatusCode::unsupported, "no input is one picture of 1, 3 or 4 channels; it has ",
           describe_ports(graph.inputs));
}

/// The inputs that some output depends on.
std::vector<bool> inputs_read(const GraphData& graph) {
    const auto readers = find_readers(graph.nodes);
    std::vector<bool> read(graph.inputs.size());
    for (std::size_t id = 0; id < graph.nodes.size(); ++id)
        if (const auto* input = graph.nodes[id].as<InputOp>()) read[input->index] = !readers[id].empty();
    return read;
}

/// Models list their state last, and in the same order on both sides.
void find_states(const Graph& graph, const PictureModelDesc& desc, PicturePorts& ports) {
    const std::vector<bool> read = inputs_read(*graph.data);
    std::vector<bool> taken(graph.outputs.size());
    if (desc.output) taken[*desc.output] = true;
    for (int input = static_cast<int>(graph.inputs.size()) - 1; input >= 0; --input) {
        if (input == ports.input || !read[input]) continue;
        const GraphPort& port = graph.inputs[input];
        // One of the picture's own size is more likely a second picture, such as a background or a trimap. It counts as
        // state only if the output has its name, but for an ending: "r1i" and "r1o", or "state" and "state_out".
        const bool like_picture =
            std::ranges::count(input_readings(port, {}), ports.input_axes.size, &PictureAxes::size);
        const std::string stem = port.name.substr(0, std::max<std::size_t>(port.name.size(), 2) - 1);
        const auto feeds = [&](int output) {
            const GraphPort& next = graph.outputs[output];
            return !taken[output] && graph.outputs.size() > 1 && next.shape == port.shape &&
                   (!like_picture || next.name.starts_with(stem));
        };
        int output = static_cast<int>(graph.outputs.size()) - 1;
        while (output >= 0 && !feeds(output)) --output;
        if (output < 0) {
            refuse(StatusCode::unsupported, "the input ", describe_port(port),
                   " is neither the picture nor state that an output feeds back; the outputs are ",
                   describe_ports(graph.outputs));
        }
        taken[output] = true;
        ports.states.insert(ports.states.begin(), {input, output});
    }
}

void find_output(const Graph& graph, const PictureModelDesc& desc, PicturePorts& ports) {
    std::vector<PictureAxes> best;
    for (int output = 0; output < std::ssize(graph.outputs); ++output) {
        const bool is_state = std::ranges::count(ports.states, output, &PictureModelState::output) > 0;
        if (is_state || output != desc.output.value_or(output)) continue;
        const auto found = output_readings(graph.outputs[output], ports.input_axes.size, desc.output_layout);
        if (found.empty() || (!best.empty() && (best[0].channels == 1 || found[0].channels != 1))) continue;
        best = found;
        ports.output = output;
    }
    if (best.empty()) {
        refuse(StatusCode::unsupported, desc.output ? "the chosen output is not" : "no output is",
               " a picture in the proportions of the input, ", ports.input_axes.size, "; it has ",
               describe_ports(graph.outputs));
    }
    ports.output_axes = only_reading(best, "output", graph.outputs[ports.output]);
}

} // namespace

std::string describe_port(const GraphPort& port) {
    constexpr std::size_t k_longest_name = 80;
    std::string name = port.name.substr(0, k_longest_name);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
    return text("'", name, "' ", describe(port.shape));
}

std::vector<PictureAxes> input_readings(const GraphPort& port, std::optional<TensorLayout> layout) {
    if (port.shape.size() < 3) return {};
    std::vector<PictureAxes> found = readings(port.shape, layout);
    std::erase_if(found,
                  [](const PictureAxes& axes) { return axes.channels < 1 || axes.channels == 2 || axes.channels > 4; });
    return found;
}

PicturePorts find_picture_ports(const Graph& graph, const PictureModelDesc& desc) {
    if (desc.output) require_range(*desc.output, 0, std::ssize(graph.outputs) - 1, "the output");
    PicturePorts ports;
    find_input(graph, desc, ports);
    find_states(graph, desc, ports);
    find_output(graph, desc, ports);
    return ports;
}

} // namespace fn::gfx::detail
