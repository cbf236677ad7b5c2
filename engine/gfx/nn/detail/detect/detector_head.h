// From a detector network's outputs to its boxes: decoding and non-maximum suppression, in two dispatches.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/geometry.h"
#include "gfx/nn/detail/detect/detector_families.h"

namespace fn::gfx::detail {

/// What comes before the Detections in `DetectorHead::detections`.
struct DetectionsHeader {
    std::uint32_t count, truncated;
};

class DetectorHead {
public:
    DetectorHead() = default;
    /// `outputs` are the network's, as parts of `buffer`.
    DetectorHead(Gpu& gpu, const DetectorLayout& layout, const BufferView& buffer, std::span<const BufferView> outputs,
                 int max_detections);

    /// `filled` is the part of the network's input that a picture of `picture_size` fills.
    void run(Gpu& gpu, float min_score, float nms_iou, const Rect& filled, glm::ivec2 picture_size) const;

    [[nodiscard]] BufferView detections() const { return m_detections; }

private:
    Kernel m_decode, m_suppress;
    BufferView m_outputs;
    Buffer m_candidates, m_detections;
    int m_places = 0;
};

} // namespace fn::gfx::detail
