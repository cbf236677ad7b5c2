// The matcher's way with a template that has many sizes or partial weights. Scoring each size at every place would take
// a whole match for each, so a survey on a reduced grid finds candidates, and those climb to exact scores.
#pragma once

#include "gfx/vision/detail/match.h"

#include <vector>

namespace fn::gfx::detail {

/// The template's shape with this longer side.
glm::ivec2 scaled_size(glm::ivec2 pattern, int side);

/// The mipmap levels that the widest cells of a box with this longer side read. 1 up to about 400 pixels.
int cell_levels(int side);

/// A template as match/search/fit.glsl describes it: t of each channel, and the opacity.
struct SearchPattern {
    Texture taps;
    glm::vec3 colour{0}; ///< The mean.
    glm::vec2 anchor{0}; ///< The `u_anchor` of the kernels.
    glm::ivec2 sides{0}; ///< The least and the most that its longer side may be scaled to.
    double unit = 1;
    bool alpha = false;       ///< Not every tap need be opaque.
    bool shape_alone = false; ///< It has one colour, which would not correlate, so the ground round it counts too.

    /// Waits for the GPU.
    SearchPattern(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source);
};

class Search {
public:
    Search(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source);

    /// Fills all of `peaks`. Refuses a picture that is smaller than every size of the template.
    void run(Gpu& gpu, const Picture& picture, const BufferView& peaks);

private:
    /// One size that the survey tries.
    struct Level {
        glm::ivec2 size, cells, places;
    };

    /// One round of match/search/round.glsl.
    struct Round {
        int cells, bands, candidates;
    };

    /// What depends on the picture's size.
    struct Plan {
        glm::ivec2 sides{0};
        std::vector<Level> levels;
        std::vector<Round> rounds;
        Texture values, cells;
        Buffer found, records;
    };

    [[nodiscard]] Plan make_plan(Gpu& gpu, glm::ivec2 picture) const;
    [[nodiscard]] static int sizes_tried(const Plan& plan);
    [[nodiscard]] std::size_t record_bytes(const Plan& plan, const Round& round) const;

    void set_for_sums(Gpu& gpu) const;
    void set_for_merits(Gpu& gpu) const;
    void write_levels(Gpu& gpu, const Texture& texture) const;
    void write_cells(Gpu& gpu, const Level& level) const;
    void survey(Gpu& gpu, const Level& level) const;
    void keep(Gpu& gpu, int candidates) const;
    void refine(Gpu& gpu, const Round& round) const;
    void pick(Gpu& gpu, const BufferView& peaks) const;

    MatcherDesc m_desc;
    SearchPattern m_pattern;
    int m_candidates;
    ValueCopier m_copier;
    Kernel m_halve, m_cells, m_survey, m_keep, m_refine, m_choose, m_pick;
    Texture m_template_cells;
    Buffer m_kept;
    Plan m_plan;
    double m_picture_unit = 1;
};

} // namespace fn::gfx::detail
