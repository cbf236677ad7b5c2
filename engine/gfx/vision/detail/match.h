// The parts of the matcher: its copy of the template, and two ways to score it.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/vision/gpu_matcher.h"

#include <cfloat>

namespace fn::gfx::detail {

/// Templates with no longer side take the direct sum, and others the Fourier method.
inline constexpr int k_max_direct_side = 32;

inline bool takes_direct_sum(glm::ivec2 template_size) {
    return template_size.x <= k_max_direct_side && template_size.y <= k_max_direct_side;
}

inline int match_channels(const MatcherDesc& desc) {
    return desc.colour ? 3 : 1;
}

/// The `u_sense` of the kernels that pick peaks.
inline glm::vec2 peak_sense(const MatcherDesc& desc) {
    const float sense = desc.score == MatchScore::correlation ? 1 : -1;
    return {sense, desc.threshold ? sense * *desc.threshold : -FLT_MAX};
}

/// A MatchTemplate that has been checked.
struct TemplateSource {
    Picture picture;
    std::optional<Picture> mask;
    Rect rect;
};

TemplateSource inspect_template(Gpu& gpu, const MatchTemplate& source);

/// Turns pictures into the values of match/values.comp.
class ValueCopier {
public:
    ValueCopier() = default;
    ValueCopier(Gpu& gpu, const MatcherDesc& desc, bool masked, bool with_alpha = false);

    /// Fills `values` from the pixels that start at `corner`, with a barrier after. Gives what one value is worth.
    double copy(Gpu& gpu, const Picture& picture, const std::optional<Picture>& mask, glm::ivec2 corner,
                const Texture& values) const;

private:
    bool m_colour = false;
    Kernel m_kernel;
};

/// A template as match/template.glsl describes it.
struct Pattern {
    ValueCopier copier;
    Kernel measure;
    Texture taps;
    Buffer statistics, finished_groups;
    Buffer corners = {}; ///< For match/normalise.comp; the direct sum has none.
    bool masked = false;
    double unit = 1;

    /// Copies `source`. A refusal changes nothing.
    void set(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source);
    [[nodiscard]] glm::ivec2 size() const { return taps.size; }
    /// For match/template.glsl.
    void bind(Gpu& gpu) const;
};

/// What a Scorer works on. The picture's values are bound to texture unit 0, and the scores to image unit 0.
struct ScoreJob {
    const Pattern& pattern;
    bool new_pattern; ///< The template has changed since the last job.
    glm::ivec2 places;
    glm::vec2 units; ///< The `u_units` of the kernels that compute squared differences.
};

/// Scores templates of one size in pictures of one size.
class Scorer {
public:
    virtual ~Scorer() = default;
    /// Leaves the barrier after it to the caller.
    virtual void score(Gpu& gpu, const ScoreJob& job) = 0;
};

std::unique_ptr<Scorer> make_direct_scorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern);
std::unique_ptr<Scorer> make_fourier_scorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern,
                                            glm::ivec2 picture_size);

} // namespace fn::gfx::detail
