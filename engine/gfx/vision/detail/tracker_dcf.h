// The dcf method: the order of its kernels. docs/dcf.md says how it works, and shaders/vision/dcf has the steps.
#pragma once

#include "gfx/vision/detail/tracker_method.h"

namespace fn::gfx::detail {

class Dcf final : public Method {
public:
    Dcf(Gpu& gpu, int slots);

    void start(Gpu& gpu, int count) override;
    void move(Gpu& gpu, int count) override;
    void use_inspector(Gpu& gpu) override;

    /// For the tuner, which compiles them with constants of its own before it creates a tracker.
    static std::vector<KernelSource> kernels(const Limits& limits);
    /// For tests.
    [[nodiscard]] const Buffer& models() const { return m_models; }
    [[nodiscard]] const Texture& atlas() const { return m_atlas; }

private:
    /// In the order of `kernels`.
    enum class Step { window, mosaic, locate, remember, filter, shape, colours, review, inspect };

    template <class Mode>
    void use(Gpu& gpu, Step step, Mode mode) const;
    void bind(Gpu& gpu) const;
    void search_widely(Gpu& gpu) const;
    void learn_object(Gpu& gpu, int count, bool fresh) const;

    Buffer m_models, m_findings, m_searches;
    Texture m_atlas;
    std::vector<Kernel> m_kernels;
};

} // namespace fn::gfx::detail
