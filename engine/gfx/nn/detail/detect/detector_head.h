// From a detector network's outputs to its boxes, points and masks.
#pragma once

#include "gfx/nn/detail/detect/head_layout.h"
#include "gfx/nn/detail/detect/suppression.h"
#include "gfx/nn/gpu_detector.h"

namespace fn::gfx::detail {

/// `detector_head_for` with no family, inside another call.
DetectorHeadDesc recognise_head(const Graph& graph);

class DetectorHead {
public:
    DetectorHead() = default;
    /// `outputs` are those of `graph`, as parts of `buffer`.
    DetectorHead(Gpu& gpu, const DetectorHeadDesc& desc, const Graph& graph, const BufferView& buffer,
                 std::span<const BufferView> outputs, int max_detections);

    /// None stands for all.
    void set_classes(Gpu& gpu, std::span<const int> classes) const;
    /// `filled` is the part of the network's input that a picture of `picture_size` fills.
    void run(Gpu& gpu, const SuppressionRule& rule, const Rect& filled, glm::ivec2 picture_size);
    /// Those of the last run, whose outputs must still be in the buffer.
    void draw_masks(Gpu& gpu, const Picture& target, const DetectorMasksDesc& desc) const;

    /// Its attached values are the points.
    [[nodiscard]] const Suppression& suppression() const { return m_suppression; }

private:
    void bind_for_kept(Gpu& gpu, Kernel kernel) const;

    HeadLayout m_layout;
    int m_classes = 0;
    Kernel m_decode, m_points, m_masks;
    BufferView m_outputs;
    Buffer m_tables;
    Suppression m_suppression;
    glm::vec4 m_to_picture{0, 0, 1, 1};
    glm::vec2 m_picture_size{1};
};

} // namespace fn::gfx::detail
