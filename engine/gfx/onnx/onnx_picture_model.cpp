#include "gfx/onnx/onnx_picture_model.h"

#include "gfx/detail/error.h"
#include "gfx/nn/detail/graph/graph_builder.h"
#include "gfx/nn/detail/picture/picture_ports.h"
#include "gfx/onnx/onnx.h"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

/// The stride of most encoders.
constexpr int k_usual_multiple = 32;
/// The longer side at which RobustVideoMatting's makers run its encoder by default.
constexpr double k_matting_side = 512;

bool holds_one_number(const GraphPort& port) {
    return port.shape.size() <= 1 && std::abs(product(port.shape)) == 1;
}

/// A message of one of the calls below, without the name of the call.
Status without_call(Status status) {
    if (!status) status.message.erase(0, status.message.find(": ") + 2);
    return status;
}

class PictureModelLoader {
public:
    PictureModelLoader(const std::string& path, const OnnxPictureModelDesc& desc) : m_path(path), m_desc(desc) {
        const Result<OnnxSignature> signature = onnx_signature(path);
        pass_on(without_call(signature.status));
        m_inputs = signature->inputs;
        for (const auto& number : desc.numbers) {
            const auto found = std::ranges::find(m_inputs, number.first, &GraphPort::name);
            require(found != m_inputs.end() && holds_one_number(*found), path, ": it has no input named '",
                    number.first, "' that holds one number");
            require(std::isfinite(number.second), "the number for '", number.first, "' is not finite");
        }
        while (m_picture < m_inputs.size() && input_readings(m_inputs[m_picture], {}).empty()) ++m_picture;
        // Some exporters leave even the channels open.
        if (m_picture == m_inputs.size() && !m_inputs.empty() && m_inputs[0].shape == Shape(4, -1)) {
            m_picture = 0;
            m_inputs[0].shape[1] = 3;
        }
    }

    [[nodiscard]] Graph load() const {
        if (m_picture == m_inputs.size()) { // gpu_picture_model_create says what it has instead.
            Graph graph = onnx_load(m_path);
            graph.status = without_call(graph.status);
            return graph;
        }
        const auto axes = input_readings(m_inputs[m_picture], {});
        if (m_desc.input_size != glm::ivec2(0)) {
            require(axes.size() == 1, m_path, ": the input ", describe_port(m_inputs[m_picture]),
                    " could be NCHW or NHWC, so its size cannot be set");
            Graph graph = load_at(axes[0], m_desc.input_size);
            if (!graph && axes[0].size.x > 0 && axes[0].size.y > 0 && axes[0].size != m_desc.input_size)
                graph.status.message +=
                    text("\nThe model was exported for ", axes[0].size, " and may not allow ", m_desc.input_size);
            return graph;
        }
        const auto where_open = [&](glm::ivec2 size) {
            return glm::mix(axes[0].size, size, glm::lessThan(axes[0].size, glm::ivec2(0)));
        };
        const glm::ivec2 own = where_open(m_desc.picture_size);
        const glm::ivec2 rounded =
            where_open(glm::max((own + k_usual_multiple / 2) / k_usual_multiple, 1) * k_usual_multiple);
        Graph graph = load_at(axes[0], own);
        return graph.status.code == StatusCode::invalid_data && rounded != own ? load_at(axes[0], rounded) : graph;
    }

private:
    [[nodiscard]] double number_for(const GraphPort& port, glm::ivec2 size) const {
        if (const auto found = m_desc.numbers.find(port.name); found != m_desc.numbers.end()) return found->second;
        require(port.name == "downsample_ratio", m_path, ": the input ", describe_port(port),
                " holds one number, whose value must be given");
        return std::min(k_matting_side / std::max(size.x, size.y), 1.0);
    }

    /// A state of open sizes is first loaded with sizes of 1, which such models expand, to learn the true ones.
    [[nodiscard]] Graph load_at(const PictureAxes& axes, glm::ivec2 size) const {
        OnnxDesc settings;
        std::vector<std::size_t> states;
        bool has_open_state = false;
        for (const GraphPort& port : m_inputs) {
            const std::size_t index = settings.inputs.size();
            OnnxTensor& setting = settings.inputs.emplace_back(OnnxTensor{port.name, port.shape});
            std::ranges::replace(setting.shape, -1, 1);
            if (index == m_picture) {
                const auto height = setting.shape.end() - (axes.layout == TensorLayout::nchw ? 2 : 3);
                height[0] = size.y;
                height[1] = size.x;
            } else if (holds_one_number(port)) {
                setting.values = {number_for(port, size)};
            } else {
                states.push_back(index);
                has_open_state |= std::count(port.shape.begin() + 1, port.shape.end(), -1) > 0;
            }
        }
        Graph graph = onnx_load(m_path, settings);
        if (graph && has_open_state && graph.outputs.size() > states.size()) {
            auto next = graph.outputs.end() - std::ssize(states);
            for (const std::size_t state : states) settings.inputs[state].shape = (next++)->shape;
            graph = onnx_load(m_path, settings);
        }
        graph.status = without_call(graph.status);
        return graph ? with_numbers_fixed(graph, settings) : graph;
    }

    static Graph with_numbers_fixed(Graph graph, const OnnxDesc& settings) {
        if (std::ranges::none_of(graph.inputs, holds_one_number)) return graph;
        GraphBuilder builder;
        std::vector<ValueId> inputs;
        for (const GraphPort& port : graph.inputs) {
            const auto& values = std::ranges::find(settings.inputs, port.name, &OnnxTensor::name)->values;
            inputs.push_back(values.empty() ? builder.input(port.shape, port.type)
                                            : builder.reshape(builder.scalar(values[0], port.type), port.shape));
        }
        graph.data = std::make_shared<GraphData>(builder.finish(builder.embed(*graph.data, inputs)));
        std::erase_if(graph.inputs, holds_one_number);
        return graph;
    }

    const std::string& m_path;
    const OnnxPictureModelDesc& m_desc;
    std::vector<GraphPort> m_inputs; ///< As declared.
    std::size_t m_picture = 0;       ///< Which of them; past the last if there is none.
};

} // namespace

Graph onnx_load_picture_model(const std::string& path, const OnnxPictureModelDesc& desc) {
    Graph graph;
    const Status status = guard("onnx_load_picture_model", [&] {
        const bool is_given = desc.input_size != glm::ivec2(0);
        const glm::ivec2 size = is_given ? desc.input_size : desc.picture_size;
        for (const int side : {size.x, size.y})
            require_range(side, 1, k_max_image_side, is_given ? "a side of input_size" : "a side of picture_size");
        graph = pass_on(PictureModelLoader(path, desc).load());
    });
    return status ? graph : Graph{.status = status};
}

} // namespace fn::gfx
