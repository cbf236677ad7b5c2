#include "gfx/nn/detail/detect/suppression.h"

#include "gfx/nn/gpu_detector.h"

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_candidates_offset = 16, k_candidate_bytes = 32;
/// What one invocation of suppress.comp may loop in all; llvmpipe silently stops at 65,535.
constexpr int k_max_iterations = 60000;

int suppress_iterations(int candidates, int max_detections, int group) {
    return (max_detections + 1) * (ceil_div(candidates, group) + 2);
}

std::size_t detections_bytes(int max_detections) {
    return sizeof(DetectionsHeader) + sizeof(Detection) * max_detections;
}

std::size_t flag_offset(int max_detections) {
    return round_up(detections_bytes(max_detections), k_max_alignment) +
           round_up(sizeof(std::uint32_t) * max_detections, k_max_alignment);
}

std::size_t attached_offset(int max_detections) {
    return flag_offset(max_detections) + k_max_alignment;
}

} // namespace

void SuppressionRule::set_thresholds(float score, float iou) {
    require(score >= 0 && score <= 1, "min_score is ", score, "; it must be from 0 to 1");
    require(iou >= 0 && iou <= 1, "nms_iou is ", iou, "; it must be from 0 to 1");
    min_score = score;
    nms_iou = iou;
}

Suppression::Suppression(Gpu& gpu, int candidates, int max_detections, std::size_t attached_bytes)
    : m_max_detections(max_detections), m_attached_bytes(attached_bytes) {
    require_range(max_detections, 1, k_max_detections, "max_detections");
    const int group = suppress_iterations(candidates, max_detections, 256) <= k_max_iterations ? 256 : 1024;
    require_at_most(max_detections, k_max_iterations / suppress_iterations(candidates, 0, group) - 1,
                    text("for ", candidates, " proposed boxes, max_detections"));
    m_kernel = gpu.kernel("nn/detectors/suppress.comp", {{"GROUP", group}, {"MAX_DETECTIONS", max_detections}});
    m_candidates = gpu.buffer(k_candidates_offset + k_candidate_bytes * static_cast<std::size_t>(candidates));
    m_results = gpu.buffer(attached_offset(max_detections) + attached_bytes);
}

void Suppression::append(Gpu& gpu, const SuppressionRule& rule, int count) const {
    gpu.bind(1, m_candidates);
    gpu.uniform(0, rule.min_score);
    gpu.dispatch(ceil_div(count, k_append_group));
    gpu.barrier();
}

void Suppression::run(Gpu& gpu, const SuppressionRule& rule, glm::vec4 to_picture) const {
    gpu.use(m_kernel);
    gpu.bind(0, detections());
    gpu.bind(1, m_candidates);
    gpu.bind(2, sources());
    // The overlap of two equal boxes may round to just over 1, and a limit of 1 must drop nothing.
    gpu.uniform(0, rule.nms_iou < 1 ? rule.nms_iou : 2.0f);
    gpu.uniform(1, to_picture);
    gpu.uniform(2, static_cast<int>(rule.across_classes));
    gpu.dispatch(1);
}

BufferView Suppression::detections() const {
    return m_results.part(0, detections_bytes(m_max_detections));
}

BufferView Suppression::sources() const {
    return m_results.part(round_up(detections().bytes, k_max_alignment), sizeof(std::uint32_t) * m_max_detections);
}

BufferView Suppression::flag() const {
    return m_results.part(flag_offset(m_max_detections), sizeof(std::uint32_t));
}

BufferView Suppression::attached() const {
    return m_attached_bytes > 0 ? m_results.part(attached_offset(m_max_detections), m_attached_bytes) : BufferView{};
}

BoxBuffer Suppression::boxes() const {
    constexpr int k_first = sizeof(DetectionsHeader);
    return {.buffer = detections(),
            .count = m_max_detections,
            .stride = sizeof(Detection),
            .offset = k_first,
            .count_offset = offsetof(DetectionsHeader, count),
            .score_offset = k_first + offsetof(Detection, score),
            .class_offset = k_first + offsetof(Detection, class_id)};
}

} // namespace fn::gfx::detail
