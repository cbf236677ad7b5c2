#include "c/detail/views.h"
#include "gfx/vision/gpu_matcher.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuMatcher> = "a matcher";

namespace {

struct MatcherHolder : Holder<GpuMatcher> {
    using Holder::Holder;
    Fetched<MatchResult> last;

    [[nodiscard]] std::vector<BufferView> buffers() const override { return {gpu_matcher_buffer(value)}; }
    [[nodiscard]] BoxBuffer boxes() const override { return gpu_matcher_boxes(value); }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_matcher_read(value) : gpu_matcher_poll(value));
        result.count = last->peaks.size();
        return result;
    }
};

fngfx_matcher_desc matcher_defaults() {
    const MatcherDesc desc;
    return {.max_peaks = desc.max_peaks,
            .min_distance = {-1, -1},
            .threshold = NAN,
            .min_scale = desc.min_scale,
            .max_scale = desc.max_scale,
            .frames_in_flight = desc.frames_in_flight};
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_matcher_defaults(fngfx_matcher_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, matcher_defaults);
}

fngfx_status fngfx_matcher_create(const fngfx_matcher_desc* desc, fngfx_matcher* matcher) {
    return create<MatcherHolder>(__func__, matcher, [&] {
        const fngfx_matcher_desc in = read_or(desc, "desc", matcher_defaults());
        const glm::ivec2 distance{in.min_distance[0], in.min_distance[1]};
        return gpu_matcher_create(
            {.score = choose(in.score, "score", {MatchScore::correlation, MatchScore::squared_difference}),
             .colour = flag(in.colour, "colour"),
             .max_peaks = in.max_peaks,
             .min_distance = distance == glm::ivec2(-1) ? std::nullopt : std::optional(distance),
             .threshold = unless_nan(in.threshold),
             .frames_in_flight = in.frames_in_flight,
             .min_scale = in.min_scale,
             .max_scale = in.max_scale});
    });
}

fngfx_status fngfx_matcher_set_template(fngfx_matcher matcher, const fngfx_picture* picture, const fngfx_rect* rect,
                                        const fngfx_picture* mask, int32_t alpha) {
    return with<MatcherHolder>(__func__, matcher, [&](auto& self) {
        const MatchTemplate pattern{
            read_picture(picture), optional_rect(rect), optional_picture(mask, "mask"),
            choose(alpha, "alpha", {TemplateAlpha::ignored, TemplateAlpha::straight, TemplateAlpha::premultiplied})};
        pass_on(gpu_matcher_set_template(self.value, pattern));
    });
}

fngfx_status fngfx_matcher_update(fngfx_matcher matcher, const fngfx_picture* picture) {
    return with<MatcherHolder>(__func__, matcher,
                               [&](auto& self) { pass_on(gpu_matcher_update(self.value, read_picture(picture))); });
}

fngfx_status fngfx_get_peaks(fngfx_matcher matcher, fngfx_peak* peaks, uint32_t capacity, uint32_t record_size) {
    return with<MatcherHolder>(__func__, matcher, [&](auto& self) {
        write_records(peaks, capacity, record_size, "peaks", self.last->peaks.size(), [&](std::size_t i) {
            const MatchPeak& peak = self.last->peaks[i];
            return fngfx_peak{to_c(peak.box), {peak.offset.x, peak.offset.y}, peak.score};
        });
    });
}
