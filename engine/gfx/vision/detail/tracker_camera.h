// The camera's motion into each of the pictures that a tracker keeps.
#pragma once

#include "gfx/vision/detail/tracker_frames.h"

namespace fn::gfx::detail {

/// Motion in vision/camera/motion.glsl.
struct Motion {
    glm::vec2 shift{0}, turn{1, 0};
    float confidence = 0;
    std::uint32_t cut = 0;
};

class Camera {
public:
    Camera(Gpu& gpu, int places);

    /// Finds the motion into the picture of `frame`, which has been stored, from the one before, and carries the first
    /// `count` tracks of the list that is bound. For the first picture, and for the first of another size, it only
    /// notes that the motion is unknown, and gives false.
    bool measure(Gpu& gpu, const Frames& frames, std::uint64_t frame, int count);
    /// One for each place of `frames`.
    [[nodiscard]] const Buffer& motions() const { return m_motions; }

private:
    Buffer m_patches, m_finished, m_motions;
    Kernel m_kernel;
};

} // namespace fn::gfx::detail
