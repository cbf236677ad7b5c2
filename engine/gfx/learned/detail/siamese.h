// The siamese method: the order of its kernels and networks. docs/siamese.md says how it works, and
// shaders/learned/siamese has the steps.
#pragma once

#include "gfx/learned/detail/siamese_model.h"
#include "gfx/nn/network.h"
#include "gfx/vision/detail/tracker_method.h"

#include <array>

namespace fn::gfx::detail {

/// What siamese keeps of a track beside dcf's model. Joint in joint.glsl.
struct alignas(16) SiameseJoint {
    Box last, lent;
    glm::vec4 filter_offset;
    glm::vec2 grown, wander, found_cells;
    float lesson, accord;
    TrackState state, filter_state;
    std::uint32_t sights, lessons, doubts, strays, leapt;
};

class Siamese final : public Method {
public:
    Siamese(Gpu& gpu, const TrackerDesc& desc, const TrackBlocks& blocks, const SiameseLayout& layout,
            const SiameseGraphs& graphs, const BufferView& overflow);

    void start(Gpu& gpu, int count) override;
    void move(Gpu& gpu, int count) override;
    void use_inspector(Gpu& gpu) override { m_filter->use_inspector(gpu); }

    /// For the tuner, which compiles them with constants of its own before it creates a tracker.
    static std::vector<KernelSource> kernels();

private:
    /// In the order of `kernels`.
    enum class Step { lend, crop_template, keep, crop_search, decide, remember };

    void use(Gpu& gpu, Step step, int first) const;
    void crop(Gpu& gpu, Step step, int first, int count, const Tensor& crops) const;
    void remember(Gpu& gpu, int first, int count) const;

    const TrackBlocks& m_blocks;
    SiameseLayout m_layout;
    int m_batch; ///< The tracks of one run of a network.
    std::unique_ptr<Method> m_filter;
    Network m_template_features, m_search_features, m_head;
    Tensor m_template_crops, m_search_crops;
    std::array<Tensor, 2> m_features; ///< The head's inputs.
    Buffer m_joints, m_templates, m_count, m_restarts;
    std::vector<Kernel> m_kernels;
};

} // namespace fn::gfx::detail
