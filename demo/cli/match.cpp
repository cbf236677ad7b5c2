// fngfx match: the places in one picture that look most like another.
#include "cli/console.h"
#include "cli/gpu.h"
#include "media/source.h"
#include "tables/rows.h"

#include "gfx/vision/gpu_matcher.h"

#include <algorithm>
#include <stdexcept>

namespace fn::cli {
namespace {

/// How a template's transparency goes to the matcher: not at all, as a mask, or as alpha.
struct Transparency {
    gfx::GpuImage mask;
    gfx::TemplateAlpha alpha = gfx::TemplateAlpha::ignored;
};

/// A mask is enough for a cut-out with hard edges, and with a mask the matcher scores every place. A cut-out of one
/// colour has only its shape to correlate, which takes alpha.
Transparency transparency_of(const media::Frame& pattern, const MatchArgs& args) {
    const std::size_t channel_bytes = pattern.bits / 8, pixel_bytes = 4 * channel_bytes;
    std::vector<std::uint8_t> shown;
    std::span<const std::uint8_t> first_colour;
    bool soft = false, one_colour = true;
    for (std::size_t at = 0; at < pattern.rgba.size(); at += pixel_bytes) {
        const std::span pixel = std::span(pattern.rgba).subspan(at, pixel_bytes);
        const std::uint8_t low = pixel[3 * channel_bytes], high = pixel.back();
        shown.push_back(low | high);
        if (shown.back() == 0) continue;
        soft = soft || (low & high) != 255;
        if (first_colour.empty()) first_colour = pixel;
        one_colour = one_colour && std::ranges::equal(pixel, first_colour);
    }
    const auto hidden = std::ranges::count(shown, 0);
    if (hidden == 0 && !soft) return {};
    if (hidden == std::ssize(shown)) throw std::runtime_error(args.pattern + ": the template is wholly transparent");
    if (soft || (one_colour && !args.difference)) return {.alpha = gfx::TemplateAlpha::straight};
    auto mask = created(gfx::gpu_image_create({{pattern.width, pattern.height}, gfx::PixelFormat::r8}));
    require(gfx::gpu_image_upload(mask, std::as_bytes(std::span(shown))));
    return {std::move(mask)};
}

} // namespace

void run_match(const CommonArgs& common, const MatchArgs& args) {
    const media::Frame frame = media::read_picture(args.file, args.frame, {.keep_16_bits = true});
    const media::Frame pattern = media::read_picture(args.pattern, 0, {.keep_16_bits = true});

    const auto gpu = open_gpu(common);
    gfx::GpuImage image, pattern_image;
    upload(frame, image);
    upload(pattern, pattern_image);
    const auto score = args.difference ? gfx::MatchScore::squared_difference : gfx::MatchScore::correlation;
    auto matcher = created(gfx::gpu_matcher_create({.score = score,
                                                    .colour = args.colour,
                                                    .max_peaks = args.top,
                                                    .min_scale = args.scales.x,
                                                    .max_scale = args.scales.y}));
    const Transparency transparency = transparency_of(pattern, args);
    require(gfx::gpu_matcher_set_template(
                matcher, {.image = pattern_image, .mask = transparency.mask, .alpha = transparency.alpha}),
            args.pattern);
    require(gfx::gpu_matcher_update(matcher, image), args.pattern);
    const gfx::MatchResult result = require(gfx::gpu_matcher_read(matcher));

    if (!args.difference && result.peaks.at(0).score == 0) {
        warn(args.pattern + ": nothing correlates; the template or the picture may have no texture");
    }
    std::string table = "x,y,w,h,score\n";
    for (const gfx::MatchPeak& peak : result.peaks) {
        for (const float pixels : {peak.box.x, peak.box.y, peak.box.w, peak.box.h}) {
            table += tables::fixed(pixels, 0) + ",";
        }
        table += tables::fixed(peak.score, 6) + "\n";
    }
    print(table);
}

} // namespace fn::cli
