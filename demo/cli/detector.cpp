#include "cli/detector.h"

#include "cli/console.h"
#include "cli/gpu.h"
#include "cli/models.h"

#include "gfx/onnx/onnx_detector.h"

namespace fn::cli {

Detector::Detector(const DetectorArgs& args, glm::ivec2 picture_size) : m_model(resolve_model(args.model)) {
    const gfx::Graph graph =
        created(gfx::onnx_load_detector(m_model.path, {.picture_size = picture_size, .input_size = args.size}));
    m_detector =
        gfx::gpu_detector_create(graph, {.min_score = args.threshold, .max_detections = gfx::k_max_detections});
    // At a very large --size the library keeps fewer boxes than that.
    if (m_detector.status.code == gfx::StatusCode::limit_exceeded)
        m_detector = gfx::gpu_detector_create(graph, {.min_score = args.threshold});
    require(m_detector.status, m_model.path);
}

std::vector<gfx::Detection> Detector::detect(const gfx::ImageView& image) {
    require(gfx::gpu_detector_run(m_detector, image));
    gfx::DetectorResult result = require(gfx::gpu_detector_read(m_detector));
    warn_if_truncated(result);
    return std::move(result.detections);
}

gfx::BoxBuffer Detector::run(const gfx::ImageView& image) {
    require(gfx::gpu_detector_run(m_detector, image));
    return gfx::gpu_detector_boxes(m_detector);
}

void Detector::check_runs() {
    while (const auto result = gfx::gpu_detector_poll(m_detector)) warn_if_truncated(*result);
}

void Detector::warn_if_truncated(const gfx::DetectorResult& result) {
    if (result.truncated && !std::exchange(m_warned, true))
        warn("the model found too many boxes, and only the best " + std::to_string(result.detections.size()) +
             " are kept; raise --threshold");
}

} // namespace fn::cli
