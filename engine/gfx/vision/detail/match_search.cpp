// The steps of a search; the shaders of match/search say how each works.
#include "gfx/vision/detail/match_search.h"

#include "gfx/detail/pieces.h"

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {

namespace {

/// The survey's grid, on each axis. Its time grows with the fourth power of this.
constexpr int k_survey_cells = 24;
/// From one surveyed size to the next, in hundredths: at worst, a box's edge is then off by half a cell.
constexpr int k_survey_step = 8;
constexpr glm::ivec2 k_survey_tile{64, 32};
constexpr int k_found_in_tile = 256;
constexpr glm::ivec2 k_cell_threads{32, 8};
constexpr int k_most_samples = 32; // As cells.glsl has it.

constexpr int k_list_threads = 256;
constexpr int k_list_slots = 2048;
/// One match is found at several sizes, and takes a candidate for each.
constexpr int k_candidates_for_peak = 6;
/// For look-alikes, which the survey cannot tell from the match.
constexpr int k_spare_candidates = 250, k_least_spare_candidates = 12;
/// The first round drops the worst candidates to read about this many pixels. Each later one reads half as many, as
/// finer grids have ranked them by then. A large template has few distinct places to begin with.
constexpr int k_round_pixels = 1 << 24;

// As round.glsl has them.
constexpr int k_sizes_tried = 5, k_refine_chunk = 32;
constexpr std::size_t k_record_bytes = 27 * sizeof(glm::vec4);
/// Bands keep an invocation's loops short. Candidates alone fill a GPU, so small templates have one band.
constexpr int k_band_pixels = 1 << 15, k_most_bands = 128;
/// Candidates go through a round in batches that fit, which also bounds the work of a dispatch.
constexpr std::size_t k_most_record_bytes = std::size_t{8} << 20;

int tile_count(glm::ivec2 places) {
    return ceil_div(places.x, k_survey_tile.x) * ceil_div(places.y, k_survey_tile.y);
}

/// The tiles of one dispatch. Few enough for a watchdog, and for keep.comp's loops on llvmpipe.
int tiles_at_once(const Gpu& gpu) {
    return gpu.limits().software ? 64 : 1024;
}

} // namespace

int cell_levels(int side) {
    const int widest_cell = 2 * side / (k_survey_cells + 1);
    return 1 + static_cast<int>(std::bit_width(static_cast<unsigned>(widest_cell / k_most_samples)));
}

Search::Search(Gpu& gpu, const MatcherDesc& desc, const MatchTemplate& source)
    : m_desc(desc), m_pattern(gpu, desc, source),
      m_candidates(
          std::min(k_spare_candidates + k_candidates_for_peak * desc.max_peaks, k_list_slots - 2 * k_list_threads)),
      m_copier(gpu, desc, false), m_template_cells(gpu.texture(glm::ivec2(k_survey_cells), PixelFormat::rgba32f)),
      m_kept(gpu.buffer(m_candidates * sizeof(glm::uvec4))) {
    const Defines scoring{{"SURVEY_CELLS", k_survey_cells},
                          {"CHANNELS", match_channels(desc)},
                          {"DIFFERENCE", desc.score == MatchScore::squared_difference},
                          {"ALPHA", m_pattern.alpha}};
    const std::array<KernelSource, 7> sources{{
        {"vision/match/search/halve.comp", {{"THREADS_X", k_cell_threads.x}, {"THREADS_Y", k_cell_threads.y}}},
        {"vision/match/search/cells.comp",
         {{"SURVEY_CELLS", k_survey_cells}, {"THREADS_X", k_cell_threads.x}, {"THREADS_Y", k_cell_threads.y}}},
        {"vision/match/search/survey.comp", scoring},
        {"vision/match/search/keep.comp", {{"THREADS", k_list_threads}, {"SLOTS", k_list_slots}}},
        {"vision/match/search/refine.comp", scoring},
        {"vision/match/search/choose.comp", scoring},
        {"vision/match/search/pick.comp", {{"THREADS", k_list_threads}}},
    }};
    gpu.compile_together(sources);
    auto next = sources.begin();
    for (Kernel* kernel : {&m_halve, &m_cells, &m_survey, &m_keep, &m_refine, &m_choose, &m_pick}) {
        *kernel = gpu.kernel(next->file, next->defines);
        ++next;
    }
    write_levels(gpu, m_pattern.taps);
}

int Search::sizes_tried(const Plan& plan) {
    return plan.sides.x == plan.sides.y ? 1 : k_sizes_tried;
}

std::size_t Search::record_bytes(const Plan& plan, const Round& round) const {
    return k_record_bytes * sizes_tried(plan) * match_channels(m_desc) * round.bands;
}

Search::Plan Search::make_plan(Gpu& gpu, glm::ivec2 picture) const {
    const glm::ivec2 pattern = m_pattern.taps.size;
    const auto fits = [&](int side) { return glm::all(glm::lessThanEqual(scaled_size(pattern, side), picture)); };
    Plan plan{.sides = m_pattern.sides};
    require(fits(plan.sides.x), "the template, ", scaled_size(pattern, plan.sides.x),
            plan.sides.x < plan.sides.y ? " at its smallest" : "", ", is larger than the picture, ", picture);
    while (!fits(plan.sides.y)) --plan.sides.y;
    require_at_most(plan.sides.y, k_max_match_search_side, "the template's longer side, scaled,");

    // The largest come first: they have few places, and raise the bar for those that have many.
    glm::ivec2 most_cells(0);
    for (int side = plan.sides.y;; side = std::max(side - std::max(side * k_survey_step / 100, 1), plan.sides.x)) {
        const glm::ivec2 size = scaled_size(pattern, side), cells = glm::min(size, k_survey_cells);
        const glm::ivec2 places = ((picture - size) * (cells + 1) + size) / (size + 1) + 1;
        plan.levels.push_back({size, cells, places});
        most_cells = glm::max(most_cells, places + cells - 1);
        if (side == plan.sides.x) break;
    }

    // The grid doubles until it is exact. One more round serves the candidates that were still climbing.
    const glm::ivec2 largest = plan.levels.front().size;
    const int bands =
        std::min(ceil_div(std::max(largest.x * largest.y, pattern.x * pattern.y), k_band_pixels), k_most_bands);
    const int fewest = k_least_spare_candidates + k_candidates_for_peak * m_desc.max_peaks;
    std::size_t bytes = 0;
    for (int limit = 2 * k_survey_cells; limit / 4 < plan.sides.y || plan.rounds.size() < 2; limit *= 2) {
        const glm::ivec2 cells = glm::min(largest, limit), chunks = (cells + k_refine_chunk - 1) / k_refine_chunk;
        const int affordable = (k_round_pixels >> plan.rounds.size()) / (largest.x * largest.y);
        const Round round{limit, std::min(chunks.x * chunks.y, bands),
                          std::min(std::max(affordable, fewest), m_candidates)};
        plan.rounds.push_back(round);
        bytes = std::max(bytes, record_bytes(plan, round) * round.candidates);
    }

    const PixelFormat format = m_desc.colour ? PixelFormat::rgba32f : PixelFormat::r32f;
    plan.values = gpu.texture(picture, format, cell_levels(plan.sides.y));
    plan.cells = gpu.texture(most_cells, format);
    plan.found =
        gpu.buffer((1 + std::min(tile_count(most_cells), tiles_at_once(gpu)) * k_found_in_tile) * sizeof(glm::uvec4));
    plan.records = gpu.buffer(std::min(bytes, k_most_record_bytes));
    return plan;
}

void Search::set_for_sums(Gpu& gpu) const {
    if (m_pattern.alpha) gpu.uniform(1, m_pattern.shape_alone ? 1.0f : 0.0f);
    gpu.uniform(4, m_pattern.anchor);
}

void Search::set_for_merits(Gpu& gpu) const {
    if (m_desc.score != MatchScore::squared_difference) return;
    gpu.uniform(6, glm::vec4(m_pattern.colour, 0));
    const double area = static_cast<double>(m_pattern.taps.size.x) * m_pattern.taps.size.y;
    gpu.uniform(2, glm::vec2(m_pattern.unit / m_picture_unit, m_picture_unit * m_picture_unit * area));
}

void Search::write_levels(Gpu& gpu, const Texture& texture) const {
    for (int level = 1; level < texture.levels; ++level) {
        const glm::ivec2 size = glm::max(texture.size >> level, 1);
        gpu.use(m_halve);
        gpu.bind_texture(0, texture.id(), Filter::trilinear);
        gpu.bind_image(0, texture, level);
        gpu.uniform(0, level - 1);
        gpu.dispatch(ceil_div(size.x, k_cell_threads.x), ceil_div(size.y, k_cell_threads.y));
        gpu.barrier_images();
    }
}

void Search::write_cells(Gpu& gpu, const Level& level) const {
    gpu.use(m_cells);
    gpu.uniform(0, glm::ivec4(level.size, m_pattern.taps.size));
    for (const bool of_template : {true, false}) {
        const glm::ivec2 count = of_template ? level.cells : level.places + level.cells - 1;
        gpu.bind_texture(0, (of_template ? m_pattern.taps : m_plan.values).id(), Filter::trilinear);
        gpu.bind_image(0, of_template ? m_template_cells : m_plan.cells);
        gpu.uniform(1, glm::ivec4(count, of_template, 0));
        gpu.dispatch(ceil_div(count.x, k_cell_threads.x), ceil_div(count.y, k_cell_threads.y));
    }
}

void Search::survey(Gpu& gpu, const Level& level) const {
    write_cells(gpu, level);
    for_each_piece(gpu, tile_count(level.places), tiles_at_once(gpu), [&](int first, std::int64_t count) {
        gpu.barrier_images();
        gpu.use(m_survey);
        set_for_sums(gpu);
        set_for_merits(gpu);
        gpu.bind(1, m_plan.found);
        gpu.uniform(0, glm::ivec4(level.places, first, m_candidates));
        gpu.uniform(3, glm::ivec4(level.size, m_plan.values.size));
        gpu.dispatch(count);
        keep(gpu, m_candidates);
    });
}

// Its barrier also lets the next level write cells while it runs.
void Search::keep(Gpu& gpu, int candidates) const {
    gpu.barrier_images();
    gpu.use(m_keep);
    gpu.bind(1, m_plan.found);
    gpu.uniform(0, candidates);
    gpu.dispatch(1);
}

void Search::refine(Gpu& gpu, const Round& round) const {
    const int sizes = sizes_tried(m_plan);
    const auto batch = static_cast<int>(m_plan.records.bytes() / record_bytes(m_plan, round));
    gpu.bind(1, m_plan.records);
    for_each_piece(gpu, round.candidates, batch, [&](int first, std::int64_t count) {
        const auto use = [&](Kernel kernel) {
            gpu.barrier();
            gpu.use(kernel);
            gpu.uniform(0, glm::ivec4(first, round.cells, round.bands, sizes));
            gpu.uniform(3, glm::ivec4(m_pattern.taps.size, m_plan.values.size));
            gpu.uniform(5, m_plan.sides);
        };
        use(m_refine);
        set_for_sums(gpu);
        gpu.dispatch(round.bands, sizes * match_channels(m_desc), count);
        use(m_choose);
        set_for_merits(gpu);
        gpu.dispatch(1, 1, count);
    });
    keep(gpu, round.candidates);
}

void Search::pick(Gpu& gpu, const BufferView& peaks) const {
    gpu.barrier();
    gpu.use(m_pick);
    gpu.bind(1, peaks);
    gpu.uniform(0, glm::ivec4(m_pattern.taps.size, m_desc.min_distance.value_or(glm::ivec2(0))));
    gpu.uniform(1, peak_sense(m_desc));
    gpu.uniform(2, glm::ivec2(m_plan.rounds.back().candidates, m_desc.max_peaks));
    gpu.dispatch(1);
}

void Search::run(Gpu& gpu, const Picture& picture, const BufferView& peaks) {
    if (picture.size != m_plan.values.size) m_plan = make_plan(gpu, picture.size);
    gpu.fill(m_kept);
    m_picture_unit = m_copier.copy(gpu, picture, {}, {0, 0}, m_plan.values);
    write_levels(gpu, m_plan.values);

    gpu.bind(0, m_kept);
    gpu.bind_texture(1, m_pattern.taps.id(), Filter::trilinear);
    gpu.bind_texture(2, m_plan.cells.id(), Filter::nearest);
    gpu.bind_texture(3, m_template_cells.id(), Filter::nearest);
    for (const Level& level : m_plan.levels) survey(gpu, level);
    gpu.bind_texture(0, m_plan.values.id(), Filter::trilinear);
    for (const Round& round : m_plan.rounds) refine(gpu, round);
    pick(gpu, peaks);
}

} // namespace fn::gfx::detail
