#include "c/detail/views.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuImageHistogram> = "a histogram";
template <>
inline constexpr const char* k_kind<GpuHistogramStats> = "a stats object";

namespace {

struct HistogramHolder : Holder<GpuImageHistogram> {
    using Holder::Holder;
    Fetched<ImageHistogramResult> last;

    [[nodiscard]] HistogramView view() const { return gpu_image_histogram_view(value); }
    [[nodiscard]] std::vector<BufferView> buffers() const override { return {view().counts}; }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_image_histogram_read(value) : gpu_image_histogram_poll(value));
        result.count = last->histograms.size();
        return result;
    }
};

struct StatsHolder : Holder<GpuHistogramStats> {
    using Holder::Holder;

    [[nodiscard]] std::vector<BufferView> buffers() const override { return {gpu_histogram_stats_buffer(value)}; }
};

fngfx_histogram_desc histogram_defaults() {
    const ImageHistogramDesc desc;
    const HistogramRows rows;
    return {.channel_count = 4,
            .channels = {FNGFX_CHANNEL_RED, FNGFX_CHANNEL_GREEN, FNGFX_CHANNEL_BLUE, FNGFX_CHANNEL_LUMA},
            .bins = desc.bins,
            .min = desc.min,
            .max = desc.max,
            .max_boxes = desc.max_boxes,
            .frames_in_flight = desc.frames_in_flight,
            .row_channel = FNGFX_CHANNEL_SATURATION,
            .row_min = rows.min,
            .row_max = rows.max};
}

fngfx_stats_desc stats_defaults() {
    const HistogramStatsDesc desc;
    fngfx_stats_desc out{.trim_low = desc.trim_low, .trim_high = desc.trim_high};
    std::ranges::copy(desc.percentiles, out.percentiles);
    return out;
}

Channel channel_from_c(std::int32_t channel) {
    using enum Channel;
    return choose(channel, "a channel", {red, green, blue, luma, hue, saturation, log_luminance});
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_histogram_defaults(fngfx_histogram_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, histogram_defaults);
}

fngfx_status fngfx_histogram_create(const fngfx_histogram_desc* desc, fngfx_histogram* histogram) {
    return create<HistogramHolder>(__func__, histogram, [&] {
        const fngfx_histogram_desc in = read_or(desc, "desc", histogram_defaults());
        ImageHistogramDesc out{.channels = {},
                               .bins = in.bins,
                               .min = in.min,
                               .max = in.max,
                               .max_boxes = in.max_boxes,
                               .frames_in_flight = in.frames_in_flight};
        detail::require_range(in.channel_count, 1, std::ssize(in.channels), "channel_count");
        for (int i = 0; i < in.channel_count; ++i) out.channels.push_back(channel_from_c(in.channels[i]));
        if (in.row_bins != 0) out.rows = {channel_from_c(in.row_channel), in.row_bins, in.row_min, in.row_max};
        return gpu_image_histogram_create(out);
    });
}

fngfx_status fngfx_histogram_update(fngfx_histogram histogram, const fngfx_picture* picture, const fngfx_rect* rect,
                                    const fngfx_picture* mask, const fngfx_boxes* boxes) {
    return with<HistogramHolder>(__func__, histogram, [&](auto& self) {
        const ImageView view = read_picture(picture);
        const HistogramRegion region{optional_rect(rect), optional_picture(mask, "mask")};
        pass_on(boxes != nullptr ? gpu_image_histogram_update_boxes(self.value, view, read_boxes(boxes), region)
                                 : gpu_image_histogram_update(self.value, view, region));
    });
}

fngfx_status fngfx_get_counts(fngfx_histogram histogram, uint32_t index, uint32_t* bins, uint32_t capacity,
                              uint32_t outliers[3]) {
    return with<HistogramHolder>(__func__, histogram, [&](auto& self) {
        const Histogram& one = element(self.last->histograms, index, "index");
        write_values(bins, capacity, "bins", one.bins);
        if (outliers != nullptr)
            std::ranges::copy(std::array{one.outliers.below, one.outliers.above, one.outliers.nan}, outliers);
    });
}

fngfx_status fngfx_stats_defaults(fngfx_stats_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, stats_defaults);
}

fngfx_status fngfx_stats_create(fngfx_histogram histogram, const fngfx_stats_desc* desc, fngfx_stats* stats) {
    return create<StatsHolder>(__func__, stats, [&] {
        const fngfx_stats_desc in = read_or(desc, "desc", stats_defaults());
        return gpu_histogram_stats_create(find<HistogramHolder>(histogram)->view(),
                                          {.percentiles = std::to_array(in.percentiles),
                                           .trim_low = in.trim_low,
                                           .trim_high = in.trim_high,
                                           .include_outliers = flag(in.include_outliers, "include_outliers")});
    });
}

fngfx_status fngfx_stats_update(fngfx_stats stats, fngfx_histogram histogram) {
    return with<StatsHolder>(__func__, stats, [&](auto& self) {
        pass_on(gpu_histogram_stats_update(self.value, find<HistogramHolder>(histogram)->view()));
    });
}
