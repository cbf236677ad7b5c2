#include "gfx/learned/detail/reid.h"

#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/tensor_state.h"
#include "gfx/vision/detail/tracker_describer.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

/// One run describes the detections that score best, so a keyframe's cost is bounded. The rest have only their colours.
constexpr int k_max_reid_batch = 32;
constexpr int k_min_reid_width = 16, k_max_reid_width = 4096;

class Reid final : public Describer {
public:
    Reid(Gpu& gpu, const Graph& graph, const CropsDesc& crops, int width, const NetworkDesc& desc,
         const BufferView& overflow)
        : m_network(make_network(gpu, graph, desc)), m_batch(make_tensor(gpu, network_info(m_network).input_shapes[0])),
          m_crops(gpu_crops_create(tensor_shape(m_batch), crops)),
          m_embed(
              gpu.kernel("vision/identities/embed.comp", {{"WIDTH", width}, {"NETWORK_QUADS", ceil_div(width, 4)}})) {
        pass_on(m_crops.status);
        share_overflow_words(m_network, overflow);
    }

    void describe(Gpu& gpu, const ImageView& picture, const BoxBuffer& detections, const BufferView& looks) override {
        pass_on(gpu_crops_update(m_crops, m_batch, picture, detections));
        pass_on(network_run_items(m_network, m_batch, gpu_crops_buffer(m_crops)));
        gpu.use(m_embed);
        gpu.bind(0, gpu_crops_buffer(m_crops));
        gpu.bind(4, network_info(m_network).outputs[0]);
        gpu.bind(5, looks);
        gpu.dispatch(std::min(tensor_shape(m_batch).n, detections.count));
    }

private:
    Network m_network;
    Tensor m_batch;
    GpuCrops m_crops;
    Kernel m_embed;
};

class ReidMaker final : public DescriberMaker {
public:
    ReidMaker(Graph graph, const CropsDesc& crops, int width, Precision precision)
        : m_graph(std::move(graph)), m_crops(crops), m_width(width), m_precision(precision) {
        m_crops.frames_in_flight = 0;
    }

    [[nodiscard]] int quads() const override { return ceil_div(m_width, 4); }

    std::unique_ptr<Describer> make(Gpu& gpu, const TrackerDesc& desc, const BufferView& overflow) const override {
        const NetworkDesc network{
            .frames_in_flight = 0, .max_items = std::min(desc.max_tracks, k_max_reid_batch), .precision = m_precision};
        return std::make_unique<Reid>(gpu, m_graph, m_crops, m_width, network, overflow);
    }

private:
    Graph m_graph;
    CropsDesc m_crops;
    int m_width;
    Precision m_precision;
};

} // namespace

ReidModel make_reid_model(Graph graph, const CropsDesc& crops, Precision precision) {
    require(graph.inputs.size() == 1 && graph.outputs.size() == 1, "it has ", graph.inputs.size(), " inputs and ",
            graph.outputs.size(), " outputs; a re-identification network has one of each");
    const auto &input = graph.inputs[0].shape, &output = graph.outputs[0].shape;
    require(input.size() == 4 && input[0] == 1 && input[1] == 3, "its input is ", describe(input),
            "; a re-identification network takes [1, 3, height, width]");
    const bool is_vector = std::ranges::count(output, 1) + 1 == std::ssize(output);
    const auto width = is_vector ? std::ranges::max(output) : 0;
    require(width >= k_min_reid_width && width <= k_max_reid_width, "its output is ", describe(output),
            "; a re-identification network gives one vector of ", k_min_reid_width, " to ", k_max_reid_width,
            " numbers");
    return {{}, std::make_shared<ReidMaker>(std::move(graph), crops, static_cast<int>(width), precision)};
}

} // namespace fn::gfx::detail
