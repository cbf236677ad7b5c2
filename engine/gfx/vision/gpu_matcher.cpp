// A Scorer fills the score map, and match/peaks.comp searches it. With scales or alpha, a Search does both jobs.
#include "gfx/vision/gpu_matcher.h"

#include "gfx/detail/result_stream.h"
#include "gfx/vision/detail/match_search.h"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr glm::ivec2 k_peak_tile{64, 64};
constexpr int k_peak_strips = 8;

/// What a Plan was made for.
struct Shape {
    glm::ivec2 picture{0};
    glm::ivec2 pattern{0};
    bool masked = false;

    bool operator==(const Shape&) const = default;
};

struct Plan {
    Shape shape;
    std::unique_ptr<Scorer> scorer;
    Texture values, scores;
    Buffer tile_candidates;
};

struct MatcherState : State {
    MatcherDesc desc;
    Pattern pattern;
    bool new_pattern = false;
    Plan plan;
    std::optional<Search> search; ///< In place of `pattern`.
    ValueCopier copier;
    Kernel pick_peak;
    Buffer peaks, finished_groups;
    ResultStream results;
};

glm::ivec2 peak_tiles(glm::ivec2 places) {
    return (places + k_peak_tile - 1) / k_peak_tile;
}

void make_plan(Gpu& gpu, MatcherState& state, const Shape& shape) {
    const glm::ivec2 places = shape.picture - shape.pattern + 1, tiles = peak_tiles(places);
    Plan plan{.shape = shape};
    plan.scorer = takes_direct_sum(shape.pattern) ? make_direct_scorer(gpu, state.desc, state.pattern)
                                                  : make_fourier_scorer(gpu, state.desc, state.pattern, shape.picture);
    plan.values = gpu.texture(shape.picture, state.desc.colour ? PixelFormat::rgba32f : PixelFormat::r32f);
    plan.tile_candidates = gpu.buffer(sizeof(glm::uvec2) * tiles.x * tiles.y);
    const bool same_places = places == state.plan.scores.size;
    plan.scores = same_places ? std::move(state.plan.scores) : gpu.texture(places, PixelFormat::r32f);
    state.plan = std::move(plan);
    state.new_pattern = true;
}

void score(Gpu& gpu, MatcherState& state, const Picture& picture) {
    const Plan& plan = state.plan;
    const double unit = state.copier.copy(gpu, picture, {}, {0, 0}, plan.values);
    gpu.bind_texture(0, plan.values.id(), Filter::nearest);
    gpu.bind_image(0, plan.scores);
    state.pattern.bind(gpu);
    plan.scorer->score(gpu, {.pattern = state.pattern,
                             .new_pattern = std::exchange(state.new_pattern, false),
                             .places = plan.scores.size,
                             .units = {state.pattern.unit / unit, unit * unit}});
    gpu.barrier_images();
}

void pick_peaks(Gpu& gpu, const MatcherState& state) {
    const MatcherDesc& desc = state.desc;
    const Texture& scores = state.plan.scores;
    const glm::ivec2 distance = desc.min_distance.value_or((state.pattern.size() + 1) / 2);
    const glm::ivec2 tiles = peak_tiles(scores.size), near_tiles = glm::min(tiles, peak_tiles(2 * distance - 2) + 1);

    gpu.use(state.pick_peak);
    gpu.bind_texture(0, scores.id(), Filter::nearest);
    gpu.bind(0, state.peaks);
    gpu.bind(1, state.plan.tile_candidates);
    gpu.bind(2, state.finished_groups);
    gpu.uniform(0, glm::ivec4(scores.size, state.pattern.size()));
    gpu.uniform(1, peak_sense(desc));
    for (int peak = 0; peak < desc.max_peaks; ++peak) {
        if (desc.max_peaks > 1) gpu.uniform(2, glm::ivec4(distance, peak, 0));
        const glm::ivec2 groups = peak == 0 ? tiles : near_tiles;
        gpu.barrier();
        gpu.dispatch(groups.x, groups.y);
    }
}

void score_every_place(Gpu& gpu, MatcherState& state, const Picture& picture) {
    const Shape shape{picture.size, state.pattern.size(), state.pattern.masked};
    require(shape.pattern.x > 0, "no template has been set");
    require(shape.pattern.x <= picture.size.x && shape.pattern.y <= picture.size.y, "the template, ", shape.pattern,
            ", is larger than the picture, ", picture.size);
    if (shape != state.plan.shape) make_plan(gpu, state, shape);

    score(gpu, state, picture);
    pick_peaks(gpu, state);
}

MatchResult unpack_matches(const Readback& readback) {
    auto peaks = readback.values<MatchPeak>(0, readback.bytes.size() / sizeof(MatchPeak));
    std::erase_if(peaks, [](const MatchPeak& peak) { return peak.found == 0; });
    return {readback.frame, readback.dropped, std::move(peaks)};
}

} // namespace

GpuMatcher gpu_matcher_create(const MatcherDesc& desc) {
    return create<GpuMatcher>("gpu_matcher_create", [&](Gpu& gpu, GpuMatcher& matcher) {
        require(desc.score == MatchScore::correlation || desc.score == MatchScore::squared_difference,
                static_cast<int>(desc.score), " is not a MatchScore");
        require_range(desc.max_peaks, 1, k_max_match_peaks, "max_peaks");
        const glm::ivec2 distance = desc.min_distance.value_or(glm::ivec2(1));
        for (const int pixels : {distance.x, distance.y}) require_range(pixels, 1, k_max_image_side, "min_distance");
        require(std::isfinite(desc.threshold.value_or(0)), "the threshold is not finite");
        require(desc.min_scale > 0 && desc.min_scale <= desc.max_scale, "the scales are ", desc.min_scale, " to ",
                desc.max_scale, "; the first must be above 0, and no more than the second");
        if (desc.min_scale < 1 / k_max_match_scale || desc.max_scale > k_max_match_scale) {
            refuse(StatusCode::limit_exceeded, "the scales are ", desc.min_scale, " to ", desc.max_scale,
                   "; the limits are ", 1 / k_max_match_scale, " and ", k_max_match_scale);
        }

        auto& state = gpu.attach<MatcherState>(matcher);
        state.desc = desc;
        state.results = ResultStream(gpu, desc.max_peaks * sizeof(MatchPeak), desc.frames_in_flight);
        state.copier = ValueCopier(gpu, desc, false);
        state.pick_peak = gpu.kernel("vision/match/peaks.comp", {{"MANY", desc.max_peaks > 1},
                                                                 {"MAX_PEAKS", k_max_match_peaks},
                                                                 {"STRIPS", k_peak_strips},
                                                                 {"TILE_X", k_peak_tile.x},
                                                                 {"TILE_Y", k_peak_tile.y}});
        state.peaks = gpu.buffer(desc.max_peaks * sizeof(MatchPeak));
        state.finished_groups = gpu.buffer(sizeof(std::uint32_t));
    });
}

Status gpu_matcher_set_template(GpuMatcher& matcher, const MatchTemplate& pattern) {
    return call("gpu_matcher_set_template", [&](Gpu& gpu) {
        auto& state = gpu.state<MatcherState>(matcher);
        if (state.desc.min_scale != 1 || state.desc.max_scale != 1 || pattern.alpha != TemplateAlpha::ignored) {
            state.search = Search(gpu, state.desc, pattern);
            return;
        }
        state.pattern.set(gpu, state.desc, pattern);
        state.search.reset();
        state.new_pattern = true;
    });
}

Status gpu_matcher_update(GpuMatcher& matcher, const ImageView& image) {
    return call("gpu_matcher_update", [&](Gpu& gpu) {
        auto& state = gpu.state<MatcherState>(matcher);
        const Picture picture = gpu.inspect(image);
        if (state.search) {
            state.search->run(gpu, picture, state.peaks);
            state.plan = {};
        } else {
            require(image.texture != state.plan.scores.id(), "the picture is this matcher's own score map");
            score_every_place(gpu, state, picture);
        }
        state.results.submit(gpu, state.peaks);
    });
}

ImageView gpu_matcher_scores(const GpuMatcher& matcher) {
    const auto* state = peek<MatcherState>(matcher);
    if (state == nullptr) return {};
    return {.texture = state->plan.scores.id(), .owner = state->device.get()};
}

BufferView gpu_matcher_buffer(const GpuMatcher& matcher) {
    const auto* state = peek<MatcherState>(matcher);
    return state != nullptr ? state->peaks : BufferView{};
}

BoxBuffer gpu_matcher_boxes(const GpuMatcher& matcher) {
    const auto* state = peek<MatcherState>(matcher);
    if (state == nullptr) return {};
    BoxBuffer boxes{.buffer = state->peaks,
                    .count = state->desc.max_peaks,
                    .stride = sizeof(MatchPeak),
                    .state_offset = offsetof(MatchPeak, found)};
    if (state->desc.score == MatchScore::correlation) boxes.score_offset = offsetof(MatchPeak, score);
    return boxes;
}

Result<MatchResult> gpu_matcher_poll(GpuMatcher& matcher) {
    return fetch<MatchResult>("gpu_matcher_poll", [&](Gpu& gpu) {
        const auto readback = gpu.state<MatcherState>(matcher).results.poll(gpu);
        return readback ? std::optional(unpack_matches(*readback)) : std::nullopt;
    });
}

Result<MatchResult> gpu_matcher_read(GpuMatcher& matcher) {
    return fetch<MatchResult>("gpu_matcher_read", [&](Gpu& gpu) {
        return unpack_matches(gpu.state<MatcherState>(matcher).results.read(gpu));
    });
}

Result<ScoreMap> gpu_matcher_read_scores(const GpuMatcher& matcher) {
    return fetch<ScoreMap>("gpu_matcher_read_scores", [&](Gpu& gpu) {
        const auto& state = gpu.state<MatcherState>(matcher);
        state.results.require_update();
        if (!state.plan.scores)
            refuse(StatusCode::unsupported, "a search with scales or alpha leaves no map of scores");
        const glm::ivec2 size = state.plan.scores.size;
        ScoreMap map{size, std::vector<float>(static_cast<std::size_t>(size.x) * size.y)};
        gpu.download(state.plan.scores, 0, map.scores.data());
        return map;
    });
}

void gpu_matcher_destroy(GpuMatcher& matcher) {
    matcher = {};
}

} // namespace fn::gfx
