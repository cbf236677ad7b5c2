// Template matching: scores every place of a template in a picture, and finds the best distinct ones on the GPU.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_boxes.h"
#include "gfx/gpu_image.h"
#include "gfx/gpu_ssbo.h"

#include <glm/vec2.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_match_peaks = 1024;
/// The most corners in the outline of a mask. Any mask of up to 2047x2047 has fewer.
inline constexpr int k_max_match_mask_corners = 1 << 22;
/// A template is scaled by no more than this, and by no less than its inverse.
inline constexpr float k_max_match_scale = 8;
/// The longest side of a template with scales or alpha, as it is given and as it is scaled.
inline constexpr int k_max_match_search_side = 4096;

/// Normalised textures are compared as 0 to 1, float ones as they are. A value that is not finite reads as 0.
enum class MatchScore {
    correlation,        ///< Zero-mean normalised, -1 to 1; higher is better. A flat window or template scores 0.
    squared_difference, ///< Summed over pixels and channels; lower is better. Equal pixels score exactly 0.
};

struct MatcherDesc {
    MatchScore score = MatchScore::correlation;
    bool colour = false; ///< Compare R, G and B, each less its own mean, rather than luma.
    int max_peaks = 1;   ///< 1 to k_max_match_peaks.
    /// A peak is left out if a better one is closer than this on both axes, in pixels. The default is half the
    /// template's size, rounded up.
    std::optional<glm::ivec2> min_distance = {};
    std::optional<float> threshold = {}; ///< Peaks that score worse than this are left out.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
    /// Unless both are 1, the template is also looked for at every size in this range that fits the picture.
    float min_scale = 1;
    float max_scale = 1;
};

/// What a template's alpha channel is. Unless it is ignored it weights each pixel, and lets the ground show through.
/// In a template of one colour, it is the shape to look for.
enum class TemplateAlpha { ignored, straight, premultiplied };

/// What to look for.
struct MatchTemplate {
    ImageView image;
    std::optional<Rect> rect = {}; ///< The part of `image` to take, which lies inside it; all of it by default.
    ImageView mask = {};           ///< If given, as large as `image`; pixels where its red is zero are left out.
    TemplateAlpha alpha = TemplateAlpha::ignored;
};

/// A place that scores no worse than its eight neighbours. The layout is also the std430 one.
struct MatchPeak {
    Box box;            ///< Where the template lies in the picture, and at what size, in whole pixels.
    glm::vec2 offset{}; ///< Add this to the box's corner for the position below a pixel; -0.5 to 0.5.
    float score = 0;
    std::uint32_t found = 0; ///< 1. In the buffer, records past the last peak are all zero.
};

struct MatchResult {
    std::uint64_t frame = 0;      ///< Which update this is, from 0.
    std::uint64_t dropped = 0;    ///< How many results so far were overwritten before anyone polled them.
    std::vector<MatchPeak> peaks; ///< Best first; equal scores from top to bottom, then from left to right.
};

/// The score of the template with its top-left corner at (x, y) is `scores[y * size.x + x]`.
struct ScoreMap {
    glm::ivec2 size{}; ///< The picture's size less the template's, plus one.
    std::vector<float> scores;
};

struct GpuMatcher : GpuObject {};

FNGFX_EXPORT GpuMatcher gpu_matcher_create(const MatcherDesc& desc = {});

/// Copies the template, which may be 1 pixel to as large as the pictures. A new size may compile and allocate.
/// A masked template with a side over 32 pixels waits for the GPU, as its outline is traced on the CPU.
/// With scales or alpha, every template allocates and waits.
FNGFX_EXPORT Status gpu_matcher_set_template(GpuMatcher& matcher, const MatchTemplate& pattern);

/// Scores every place where the template lies inside `image`, and picks the peaks. Does not wait; shaders that run
/// afterwards see both. A template larger than the picture is an error.
/// With scales or alpha it searches from coarse to fine, which gives peaks but no map of scores.
FNGFX_EXPORT Status gpu_matcher_update(GpuMatcher& matcher, const ImageView& image);

/// The last update's scores as an R32F texture with a top-left origin. Valid until either size changes.
FNGFX_EXPORT ImageView gpu_matcher_scores(const GpuMatcher& matcher);

/// The last update's peaks, as `max_peaks` std430 records, the same for as long as the matcher lives:
///
///     struct Peak { vec4 box; vec2 offset; float score; uint found; };
FNGFX_EXPORT BufferView gpu_matcher_buffer(const GpuMatcher& matcher);
/// The same as boxes, best first. They have scores only with `MatchScore::correlation`, where higher is better.
FNGFX_EXPORT BoxBuffer gpu_matcher_boxes(const GpuMatcher& matcher);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<MatchResult> gpu_matcher_poll(GpuMatcher& matcher);

/// Waits for the peaks of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<MatchResult> gpu_matcher_read(GpuMatcher& matcher);

/// Waits for the scores of the last update.
FNGFX_EXPORT Result<ScoreMap> gpu_matcher_read_scores(const GpuMatcher& matcher);

/// Frees the matcher early and leaves it empty.
FNGFX_EXPORT void gpu_matcher_destroy(GpuMatcher& matcher);

} // namespace fn::gfx

#pragma pop_macro("Status")
