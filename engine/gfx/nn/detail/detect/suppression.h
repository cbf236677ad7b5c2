// Greedy non-maximum suppression, for the detector and for the suppressor. A kernel of theirs appends candidates, as
// shaders/nn/detectors/candidates.glsl does it, and `run` turns those into detections.
#pragma once

#include "gfx/detail/readback_ring.h"
#include "gfx/gpu_boxes.h"

namespace fn::gfx::detail {

/// What comes before the Detections in `Suppression::detections`.
struct DetectionsHeader {
    std::uint32_t count, truncated;
};

struct SuppressionRule {
    float min_score = 0, nms_iou = 1;
    bool across_classes = false;

    /// Refuses a threshold outside 0 to 1.
    void set_thresholds(float score, float iou);
};

class Suppression {
public:
    static constexpr int k_max_candidates = 1 << 18;
    /// Of the kernels that append candidates.
    static constexpr int k_append_group = 128;

    Suppression() = default;
    /// `attached_bytes` are kept after the results, for values that go with them to the CPU.
    Suppression(Gpu& gpu, int candidates, int max_detections, std::size_t attached_bytes = 0);

    /// Binds the candidates for the kernel in use, and dispatches it over `count` of them.
    void append(Gpu& gpu, const SuppressionRule& rule, int count) const;
    /// A box is written as (box - to_picture.xy) * to_picture.zw.
    void run(Gpu& gpu, const SuppressionRule& rule, glm::vec4 to_picture = {0, 0, 1, 1}) const;

    [[nodiscard]] int max_detections() const { return m_max_detections; }
    /// The next four, each at an offset that can be bound.
    [[nodiscard]] BufferView results() const { return m_results; }
    [[nodiscard]] BufferView detections() const;
    /// A `uint` for each detection: the index of its candidate.
    [[nodiscard]] BufferView sources() const;
    /// A `uint` for the owner to write, which is 0 until it does.
    [[nodiscard]] BufferView flag() const;
    [[nodiscard]] BufferView attached() const;
    [[nodiscard]] BoxBuffer boxes() const;

private:
    Kernel m_kernel;
    Buffer m_candidates, m_results;
    int m_max_detections = 0;
    std::size_t m_attached_bytes = 0;
};

/// A DetectorResult or a SuppressorResult, from a copy of `Suppression::results`.
template <class Found>
Found unpack_detections(const Readback& readback) {
    const auto header = readback.value<DetectionsHeader>();
    return {readback.frame, readback.dropped, header.truncated != 0,
            readback.values<Detection>(sizeof header, header.count)};
}

} // namespace fn::gfx::detail
