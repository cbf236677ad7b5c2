// Scores small templates by the direct sum; match/direct.comp says how.
#include "gfx/detail/pieces.h"
#include "gfx/vision/detail/match.h"

namespace fn::gfx::detail {

namespace {

/// What a tile of 64x64 places may need.
constexpr std::size_t k_tall_tile_shared_bytes = 43 * 1024;

class DirectScorer final : public Scorer {
public:
    DirectScorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern) : m_desc(desc) {
        const glm::ivec2 size = pattern.size();
        const bool difference = desc.score == MatchScore::squared_difference;
        // Windows share a pivot only if an invocation's span is no wider than they are.
        const bool shared_pivot = !difference && !pattern.masked && size.x >= 8;
        // With many taps it pays to load fewer pixels for each place, although fewer groups then run at once.
        const Limits& limits = gpu.limits();
        const bool heavy = size.x >= 16 && size.x * size.y > 256 && limits.shared_bytes >= k_tall_tile_shared_bytes &&
                           !limits.few_registers;
        const int span = heavy && (shared_pivot || difference) ? 16 : 8;
        m_tile = {64, heavy ? 64 : 32};
        m_kernel = gpu.kernel("vision/match/direct.comp", {{"WIDTH", size.x},
                                                           {"HEIGHT", size.y},
                                                           {"CHANNELS", match_channels(desc)},
                                                           {"DIFFERENCE", difference},
                                                           {"SHARED_PIVOT", shared_pivot},
                                                           {"SPAN", span},
                                                           {"SPANS", m_tile.x / span},
                                                           {"TILE_X", m_tile.x},
                                                           {"TILE_Y", m_tile.y},
                                                           {"FEW_REGISTERS", limits.few_registers}});
    }

    void score(Gpu& gpu, const ScoreJob& job) override {
        gpu.use(m_kernel);
        if (m_desc.score == MatchScore::squared_difference) gpu.uniform(3, job.units);
        const glm::ivec2 tiles = (job.places + m_tile - 1) / m_tile;
        const int taps = job.pattern.size().x * job.pattern.size().y * match_channels(m_desc);
        dispatch_in_pieces(gpu, tiles.x * tiles.y, m_tile.x * m_tile.y * taps);
    }

private:
    MatcherDesc m_desc;
    glm::ivec2 m_tile{0};
    Kernel m_kernel;
};

} // namespace

std::unique_ptr<Scorer> make_direct_scorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern) {
    return std::make_unique<DirectScorer>(gpu, desc, pattern);
}

} // namespace fn::gfx::detail
