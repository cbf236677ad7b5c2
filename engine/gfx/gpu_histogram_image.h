// Exact histograms of a texture: of all of it, of a rectangle, under a mask, or one for each box in a buffer.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_boxes.h"
#include "gfx/gpu_histogram.h"
#include "gfx/gpu_image.h"

#include <cstdint>
#include <optional>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_histogram_boxes = 16384;

/// The value of a pixel that a histogram counts. Normalised textures give 0 to 1, float textures what they hold, and
/// sRGB textures what ImageView::light asks for.
enum class Channel {
    red,
    green,
    blue,
    luma,          ///< 0.299 R + 0.587 G + 0.114 B, rounded to a level in 8-bit and 16-bit textures.
    hue,           ///< As in HSV: red is 0, green 1/3, blue 2/3. Grey has hue 0.
    saturation,    ///< As in HSV: (largest - smallest) / largest of R, G and B. Black has 0.
    log_luminance, ///< log2(0.2126 R + 0.7152 G + 0.0722 B), in stops; black is below any range.
};

/// The second axis of a 2-D histogram.
struct HistogramRows {
    Channel channel = Channel::saturation;
    int bins = 32;
    float min = 0;
    float max = 1;
};

struct ImageHistogramDesc {
    /// One histogram for each of these, 1 to 4, counted in one pass.
    std::vector<Channel> channels = {Channel::red, Channel::green, Channel::blue, Channel::luma};
    int bins = 256;
    float min = 0; ///< The range is [min, max]: a value equal to `max` counts in the last bin.
    float max = 1;
    /// Makes each histogram 2-D, with the count of (column, row) at index `row * bins + column`.
    std::optional<HistogramRows> rows = {};
    int max_boxes = 1; ///< The most boxes in one gpu_image_histogram_update_boxes, up to k_max_histogram_boxes.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
};

/// Which pixels an update counts.
struct HistogramRegion {
    std::optional<Rect> rect = {}; ///< The whole picture by default. The part outside the picture is ignored.
    ImageView mask = {};           ///< If given, as large as the picture; pixels where its red is zero are left out.
};

/// The counts of one channel in one region.
struct Histogram {
    std::vector<std::uint32_t> bins;
    HistogramOutliers outliers;
};

struct ImageHistogramResult {
    std::uint64_t frame = 0;   ///< Which update this is, from 0.
    std::uint64_t dropped = 0; ///< How many results so far were overwritten before anyone polled them.
    /// One for each of the Desc's channels; after an update with boxes, at index `box * channels + channel`.
    std::vector<Histogram> histograms;
};

struct GpuImageHistogram : GpuObject {};

FNGFX_EXPORT GpuImageHistogram gpu_image_histogram_create(const ImageHistogramDesc& desc = {});

/// Replaces the counts with those of `image`. Does not wait; shaders that run afterwards see the new counts.
FNGFX_EXPORT Status gpu_image_histogram_update(GpuImageHistogram& histogram, const ImageView& image,
                                               const HistogramRegion& region = {});

/// The same, with separate counts for each box, all in one dispatch. A pixel of the region belongs to a box if its
/// centre does, so a box that is empty, not finite or outside gives zeros, as does a record that is not in use.
FNGFX_EXPORT Status gpu_image_histogram_update_boxes(GpuImageHistogram& histogram, const ImageView& image,
                                                     const BoxBuffer& boxes, const HistogramRegion& region = {});

/// The counts on the GPU: `max_boxes * channels` records, in the order of ImageHistogramResult::histograms, zero past
/// those of the last update. The same for as long as the histogram lives.
FNGFX_EXPORT HistogramView gpu_image_histogram_view(const GpuImageHistogram& histogram);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<ImageHistogramResult> gpu_image_histogram_poll(GpuImageHistogram& histogram);

/// Waits for the result of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<ImageHistogramResult> gpu_image_histogram_read(GpuImageHistogram& histogram);

/// Frees the histogram early and leaves it empty.
FNGFX_EXPORT void gpu_image_histogram_destroy(GpuImageHistogram& histogram);

} // namespace fn::gfx

#pragma pop_macro("Status")
