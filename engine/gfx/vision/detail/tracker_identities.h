// TrackerRules::identities. The method's tracks are private, and the host sees estimates that they and the detections
// both go into.
#pragma once

#include "gfx/vision/detail/tracker_camera.h"
#include "gfx/vision/detail/tracker_describer.h"
#include "gfx/vision/detail/tracker_rules.h"

namespace fn::gfx::detail {

class IdentityRules final : public Rules {
public:
    IdentityRules(Gpu& gpu, const TrackerParts& parts);

    [[nodiscard]] BufferView followers() const override { return m_followers; }
    void use_editor(Gpu& gpu, const BufferView& requests) override;
    void associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int fresh) override;
    void begin_step(Gpu& gpu, const TrackerStep& step) override;
    void end_step(Gpu& gpu, const TrackerStep& step) override;

    /// For tests: as looks.glsl has them.
    [[nodiscard]] const Buffer& looks() const { return m_looks; }

private:
    enum class Step { edit, describe, rank, assign, learn, carry, report };

    void use(Gpu& gpu, Step step) const;
    void use_publisher(Gpu& gpu, Step step, std::uint64_t frame, std::uint64_t last_frame) const;
    void use_on_keyframe(Gpu& gpu, int place) const;
    void describe(Gpu& gpu, int place, const BoxSource& detections);

    const TrackerParts& m_parts;
    Camera m_camera;
    std::unique_ptr<Describer> m_describer;
    Buffer m_followers, m_estimates, m_lives, m_looks, m_keyframe;
    std::vector<Kernel> m_kernels;
};

} // namespace fn::gfx::detail
