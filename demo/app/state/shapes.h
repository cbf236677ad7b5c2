// The points and masks that a detector gives with its boxes. They come on keyframes, and in between each moves and
// scales with the box of its track.
#pragma once

#include "gfx/nn/gpu_detector.h"
#include "gfx/vision/gpu_tracker.h"

#include <glm/vec3.hpp>

#include <deque>
#include <map>

namespace fn::app {

class Shapes {
public:
    /// Only the best detections of a keyframe, one for each tile, get a mask.
    static constexpr glm::ivec2 k_tiles{8, 4};
    /// YOLO's prototypes have 160 cells across the whole picture, so few boxes hold more detail than this.
    static constexpr int k_mask_side = 96;

    struct Shape {
        std::vector<glm::vec3> points; ///< x and y from 0 to 1 across the box, and a score.
        int tile = -1;                 ///< Of `masks`, row by row; -1 for none.
    };

    /// After each run of a detector that gives masks.
    void draw_masks(const gfx::GpuDetector& detector);
    /// For each run in turn, once it has finished; null if it is not wanted.
    void take(const gfx::DetectorResult* result);
    /// Gives the last keyframe's shapes to the tracks, once those have seen its boxes.
    void attach(std::span<const gfx::Track> tracks);

    /// For a new source, whose tracks count from 1 again.
    void forget();

    /// Null if the track has none.
    const Shape* of(gfx::TrackId id) const;
    unsigned masks() const { return gfx::gpu_image_texture(m_masks); }

private:
    std::deque<gfx::GpuImage> m_in_flight;
    std::vector<gfx::GpuImage> m_spare;
    std::optional<gfx::DetectorResult> m_arrived;
    gfx::GpuImage m_arrived_masks, m_masks;
    std::map<gfx::TrackId, Shape> m_shapes;
};

} // namespace fn::app
