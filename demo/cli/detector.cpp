#include "cli/detector.h"

#include "cli/console.h"
#include "cli/gpu.h"
#include "cli/models.h"
#include "models/overflow.h"
#include "tables/labels.h"

#include "gfx/onnx/onnx_detector.h"

#include <utility>

namespace fn::cli {

Detector::Detector(const DetectorArgs& args, glm::ivec2 picture_size, gfx::Precision precision)
    : m_model(resolve_model(args.model)) {
    const gfx::Graph graph =
        created(gfx::onnx_load_detector(m_model.path, {.picture_size = picture_size, .input_size = args.size}));
    const auto head = gfx::detector_head_for(graph, args.family);
    require(head.status, m_model.path);
    if (!head->labels.empty()) m_model.labels = head->labels;
    if (!args.labels.empty()) m_model.labels = tables::labels_read(args.labels, head->classes);
    const auto classes =
        args.classes ? tables::classes_parse(*args.classes, m_model.labels, head->classes) : std::vector<int>();

    gfx::DetectorDesc desc{.min_score = args.threshold,
                           .nms_iou = args.iou,
                           .max_detections = gfx::k_max_detections,
                           .network = {.precision = precision},
                           .head = &head.value,
                           .across_classes = args.across_classes};
    m_detector = gfx::gpu_detector_create(graph, desc);
    // At a very large --size the library keeps fewer boxes than that.
    if (m_detector.status.code == gfx::StatusCode::limit_exceeded) {
        desc.max_detections = gfx::DetectorDesc().max_detections;
        m_detector = gfx::gpu_detector_create(graph, desc);
    }
    require(m_detector.status, m_model.path);
    require(gfx::gpu_detector_set_classes(m_detector, classes), "--classes");
    note(args.model + " is read as " + head->family + (args.family.empty() ? "; --family overrides that" : ""));
}

gfx::DetectorResult Detector::detect(const gfx::ImageView& image, std::int64_t frame) {
    require(gfx::gpu_detector_run(m_detector, image, frame));
    gfx::DetectorResult result = require(gfx::gpu_detector_read(m_detector));
    check_result(result);
    return result;
}

gfx::BoxBuffer Detector::run(const gfx::ImageView& image, std::int64_t frame) {
    require(gfx::gpu_detector_run(m_detector, image, frame));
    return gfx::gpu_detector_boxes(m_detector);
}

void Detector::check_runs() {
    while (const auto result = gfx::gpu_detector_poll(m_detector)) check_result(*result);
}

void Detector::check_result(const gfx::DetectorResult& result) {
    if (result.truncated && !std::exchange(m_told_truncated, true))
        warn("the model found too many boxes, and only the best " + std::to_string(result.detections.size()) +
             " are kept; raise --threshold");
    if (result.overflowed && !std::exchange(m_told_overflowed, true))
        warn(models::overflow_warning(m_model.path, "in frame " + std::to_string(result.frame)));
}

} // namespace fn::cli
