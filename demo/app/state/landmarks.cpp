#include "app/state/landmarks.h"

#include "app/state/gpu.h"

#include "gfx/onnx/onnx.h"

#include <stdexcept>

namespace fn::app {
namespace {

/// The face mesh was trained on crops of about 1.4 times a face's box.
constexpr float k_crop_margin = 0.2F;

} // namespace

void Landmarks::load(const std::string& model) {
    loader.start(model, [](const std::string& path) { return checked(gfx::onnx_load(path)); });
}

void Landmarks::unload() {
    loader.cancel();
    m_name.clear();
    m_stages = {};
    m_points.clear();
    m_left_out = 0;
}

Landmarks::Stages Landmarks::make_stages(const gfx::Graph& graph) const {
    const bool takes_a_picture = graph.inputs.size() == 1 && graph.inputs[0].shape.size() == 4 &&
                                 graph.inputs[0].shape[0] == 1 && graph.inputs[0].shape[1] == 3;
    if (!takes_a_picture || graph.outputs.empty())
        throw std::runtime_error("a model that finds points takes one input of [1, 3, H, W]");
    const int values = layout == PointLayout::xyz ? 3 : 2;
    std::int64_t count = 1;
    for (const std::int64_t size : graph.outputs[0].shape) count *= size;
    if (count % values != 0)
        throw std::runtime_error("its first output has " + std::to_string(count) + " values, which are not points of " +
                                 std::to_string(values) + "; see --points-as");

    // The network's own result comes to the CPU only to tell of an overflow.
    const bool has_halves = precision == gfx::Precision::fp16;
    Stages stages{checked(gfx::network_create(
        graph, {.frames_in_flight = has_halves ? 2 : 0, .max_items = k_max_tracks, .precision = precision}))};
    stages.has_halves = has_halves;
    const gfx::TensorShape shape = gfx::network_info(stages.network).input_shapes[0];
    stages.batch = checked(gfx::tensor_create(shape));
    stages.crops = checked(
        gfx::gpu_crops_create(shape, {.margin = k_crop_margin, .fit = gfx::CropFit::square, .frames_in_flight = 0}));
    stages.points = checked(gfx::gpu_points_create(
        stages.crops,
        {.points = static_cast<int>(count / values), .values = values, .normalised = layout == PointLayout::uv}));
    return stages;
}

void Landmarks::advance() {
    Stages stages;
    const std::optional<ModelLoader::Loaded> loaded = loader.advance(
        [&](const ModelLoader::Loaded& read) { stages = make_stages(std::get<gfx::Graph>(read.model)); });
    if (!loaded) return;
    m_stages = std::move(stages);
    m_name = loaded->name;
    request();
}

void Landmarks::run(const gfx::ImageView& image, const Tracking& tracking) {
    m_requested = false;
    auto& [network, batch, crops, points, runs, collected, has_halves, overflowed] = m_stages;
    check(gfx::gpu_crops_update(crops, batch, image, tracking.boxes()));
    check(gfx::network_run_items(network, batch, gfx::gpu_crops_buffer(crops)));
    if (has_halves) check(gfx::network_request(network));
    check(gfx::gpu_points_update(points, crops, gfx::network_info(network).outputs[0]));
    ++runs;
}

bool Landmarks::collect(const Tracking& tracking) {
    while (m_stages.collected < m_stages.runs) {
        auto result = gfx::gpu_points_poll(m_stages.points);
        if (!arrived(result)) return false;
        if (m_stages.has_halves)
            while (const auto run = gfx::network_poll(m_stages.network)) m_stages.overflowed |= run->overflowed;
        m_stages.collected = result->frame + 1;
        if (m_stages.collected < m_stages.runs) continue; // It was of a source that has been closed.
        m_points.clear();
        for (gfx::CropPoints& item : result->items) m_points[tracking.shown_id(item.crop.id)] = std::move(item.points);
        m_left_out = result->left_out;
    }
    return true;
}

std::span<const glm::vec4> Landmarks::of(gfx::TrackId id) const {
    const auto found = m_points.find(id);
    return found == m_points.end() ? std::span<const glm::vec4>() : found->second;
}

} // namespace fn::app
