#include "gfx/nn/detail/detect/detector_head.h"

#include "gfx/nn/gpu_detector.h"

namespace fn::gfx::detail {

namespace {

constexpr int k_decode_group = 128;
constexpr std::size_t k_candidates_offset = 16, k_candidate_bytes = 32;

constexpr int k_max_places = 1 << 18;
constexpr int k_max_classes = 1 << 14;
/// What one invocation of suppress.comp may loop in all; llvmpipe silently stops at 65,535.
constexpr int k_max_iterations = 60000;

int suppress_iterations(int places, int max_detections, int group) {
    return (max_detections + 1) * (ceil_div(places, group) + 2);
}

} // namespace

DetectorHead::DetectorHead(Gpu& gpu, const DetectorLayout& layout, const BufferView& buffer,
                           std::span<const BufferView> outputs, int max_detections)
    : m_outputs(buffer), m_places(layout.places) {
    require_at_most(layout.places, k_max_places, "the number of boxes that the model proposes");
    require_at_most(layout.classes, k_max_classes, "the number of classes");
    require_range(max_detections, 1, k_max_detections, "max_detections");
    const int group = suppress_iterations(m_places, max_detections, 256) <= k_max_iterations ? 256 : 1024;
    require_at_most(max_detections, k_max_iterations / suppress_iterations(m_places, 0, group) - 1,
                    text("for a model that proposes ", m_places, " boxes, max_detections"));

    Defines defines{{"PLACES", m_places},
                    {"CLASSES", layout.classes},
                    {"INPUT_W", layout.input_size.x},
                    {"INPUT_H", layout.input_size.y}};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        defines.emplace_back(text("OUTPUT_", i), (outputs[i].offset - buffer.offset) / sizeof(float));
    }
    m_decode = gpu.kernel(layout.family->shader, defines);
    m_suppress = gpu.kernel("nn/detectors/suppress.comp", {{"GROUP", group}, {"MAX_DETECTIONS", max_detections}});
    m_candidates = gpu.buffer(k_candidates_offset + k_candidate_bytes * static_cast<std::size_t>(m_places));
    m_detections = gpu.buffer(sizeof(DetectionsHeader) + sizeof(Detection) * static_cast<std::size_t>(max_detections));
}

void DetectorHead::run(Gpu& gpu, float min_score, float nms_iou, const Rect& filled, glm::ivec2 picture_size) const {
    gpu.use(m_decode);
    gpu.bind(0, m_outputs);
    gpu.bind(1, m_candidates);
    gpu.uniform(0, min_score);
    gpu.dispatch(ceil_div(m_places, k_decode_group));
    gpu.barrier();

    gpu.use(m_suppress);
    gpu.bind(0, m_detections);
    gpu.uniform(0, nms_iou);
    gpu.uniform(1, glm::vec4(glm::vec2(filled.x, filled.y), glm::vec2(picture_size) / glm::vec2(filled.w, filled.h)));
    gpu.dispatch(1);
    gpu.publish();
}

} // namespace fn::gfx::detail
