// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
// Buffers, images, programs, the timer and histograms.
#include "released.h"

#include <cmath>

namespace released {

namespace {

void check_buffers() {
    const Floats values{1, 2, 3, 4};
    Ssbo buffer = made(ssbo_create(16, values.data(), 0x88E4));
    expect(buffer.id != 0 && buffer.bytes == 16);
    ok(ssbo_upload(buffer, 4, 4, &values[3]));
    Floats part(2);
    ok(buffer_readback(BufferView(buffer).part(4, 8), part.data()));
    expect_near(part, {4, 3});
    ssbo_destroy(buffer);
    expect(!buffer && buffer.id == 0);

    const ComputeProgram broken = compile_compute("nonsense", 1);
    expect(!broken.ok && !broken.err_msg.empty() && broken.status.code == StatusCode::compile_failed);
    const ComputeProgram program = made(compile_compute("void main() {}", 1));
    expect(program.ok);
    ok(delete_compute_program(program.program));
}

void check_images() {
    GpuImage image = made(gpu_image_create({{2, 2}, PixelFormat::r16f}));
    const Floats padded{1, 2, 9, 3, 4, 9};
    ok(gpu_image_upload(image, std::as_bytes(std::span(padded)), 12));
    Floats pixels(4);
    ok(gpu_image_readback(image, std::as_writable_bytes(std::span(pixels))));
    expect_near(pixels, {1, 2, 3, 4});
    const ImageView view = image;
    expect(view.texture != 0 && view.texture == gpu_image_texture(image) && view.origin == Origin::top_left);
    expect(gpu_image_desc(image).size == glm::ivec2(2) && gpu_image_desc(image).format == PixelFormat::r16f);
    gpu_image_destroy(image);
    expect(gpu_image_texture(image) == 0 && gpu_image_desc(image).size == glm::ivec2(0));
}

void check_timer() {
    GpuTimer timer = made(gpu_timer_create());
    expect(gpu_timer_poll(timer).status.code == StatusCode::not_ready);
    expect(gpu_timer_read(timer).status.code == StatusCode::not_ready);
    for (int frame = 0; frame < 3; ++frame) {
        ok(gpu_timer_begin(timer));
        ok(gpu_timer_mark(timer, "stage"));
        ok(gpu_timer_end(timer));
    }
    finish();
    expect(made(gpu_timer_poll(timer))->frame == 0);
    const Result<FrameTimes> times = made(gpu_timer_read(timer));
    expect(times && (*times).frame == 2 && times->stages.at(0).label == "stage");
    expect(!gpu_timer_poll(timer));
    gpu_timer_destroy(timer);
    expect(!timer);
}

void check_stats(const HistogramView& counts) {
    GpuHistogramStats stats = made(gpu_histogram_stats_create(counts, {{0.25F, 0.5F, 0.75F, 1}, 0.25F, 0}));
    ok(gpu_histogram_stats_update(stats, counts));
    const Floats wanted{4, 1.25F, 1.5F, std::sqrt(3.F) / 4, 1, 4 / 3.F, 5 / 3.F, 2, 1, 4};
    expect_near(through_shader(gpu_histogram_stats_buffer(stats), R"(
        struct Stats { uint count; float mean, trimmed_mean, deviation; float percentiles[4]; uint cumulative[2]; };
        layout(std430, binding = 0) readonly buffer All { Stats s[]; };)",
                               "s[0].count, s[0].mean, s[0].trimmed_mean, s[0].deviation, s[0].percentiles[0], "
                               "s[0].percentiles[1], s[0].percentiles[2], s[0].percentiles[3], s[0].cumulative[0], "
                               "s[0].cumulative[1]"),
                wanted);
    const HistogramStats read = made(gpu_histogram_stats_read(stats))->at(0);
    expect(read.count == 4 && read.cumulative == Counts{1, 4});
    expect_near({read.mean, read.trimmed_mean, read.deviation, read.percentiles[0]}, {&wanted[1], &wanted[5]});
    gpu_histogram_stats_destroy(stats);
    expect(!stats);
}

const std::string k_two_bins = R"(
    struct Histogram { uint bins[2]; uint below, above, nan, overflowed; };
    layout(std430, binding = 0) readonly buffer All { Histogram h[]; };)";

void check_histogram_1d() {
    const Floats values{0.5F, 1.5F, 1.5F, 2, -1, -1, 3, 3, 3, 3, 3, NAN};
    const Ssbo samples = made(ssbo_create(48, values.data()));
    GpuHistogram1D histogram = made(gpu_histogram_1d_create(2));
    ok(gpu_histogram_1d_accumulate(histogram, samples, 12, 0, 2));
    Counts bins(2);
    ok(gpu_histogram_1d_readback(histogram, bins.data()));
    expect(bins == Counts{1, 2} && histogram.nbins == 2);
    ok(gpu_histogram_1d_clear(histogram));
    ok(gpu_histogram_1d_accumulate(histogram, samples, 12, 0, 2, TopEdge::closed));
    HistogramOutliers outliers;
    ok(gpu_histogram_1d_readback(histogram, bins.data(), &outliers));
    expect(bins == Counts{1, 3} && outliers.below == 2 && outliers.above == 5 && outliers.nan == 1);
    expect_near(through_shader(histogram.bins, k_two_bins,
                               "h[0].bins[0], h[0].bins[1], h[0].below, h[0].above, h[0].nan, h[0].overflowed"),
                {1, 3, 2, 5, 1, 0});
    check_stats(gpu_histogram_1d_view(histogram, 0, 2));
    gpu_histogram_1d_destroy(histogram);
    expect(!histogram);
}

void check_image_histogram(int frames_in_flight) {
    const GpuImage image = square_image({32, 32});
    GpuImageHistogram histogram = made(gpu_image_histogram_create({{Channel::luma}, 2, 0, 1, {}, 3, frames_in_flight}));
    const Floats records{9, 24, 32, 16, 8, 9, 60, 60, 10, 10}; // Each box follows one other float.
    const Ssbo boxes = made(ssbo_create(40, records.data()));
    if (frames_in_flight > 0) expect(gpu_image_histogram_poll(histogram).status.code == StatusCode::not_ready);
    {
        const StateScope scope;
        ok(gpu_image_histogram_update(histogram, image));
        ok(gpu_image_histogram_update(histogram, image, {Rect{0, 0, 40, 40}}));
        ok(gpu_image_histogram_update_boxes(histogram, image, {boxes, 2, 20, 4}));
    }
    finish();
    if (frames_in_flight > 0) {
        const ImageHistogramResult first = *made(gpu_image_histogram_poll(histogram));
        expect(first.frame == 1 && first.dropped == 1 && first.histograms.at(0).bins == Counts{1536, 64});
    }
    const ImageHistogramResult last = *made(gpu_image_histogram_read(histogram));
    expect(last.frame == 2 && last.histograms.size() == 2 && last.histograms.at(1).bins == Counts{84, 16});
    expect(!gpu_image_histogram_poll(histogram));
    const HistogramView view = gpu_image_histogram_view(histogram);
    expect(view.histograms == 3 && view.bins == 2 && view.min == 0 && view.max == 1);
    expect_near(through_shader(view.counts, k_two_bins, "h[0].bins[0], h[0].bins[1], h[1].bins[0], h[2].bins[0]"),
                {64, 64, 84, 0});
    gpu_image_histogram_destroy(histogram);
    expect(!histogram);
}

} // namespace

void check_core() {
    expect_near({box_iou({0, 0, 2, 2}, {1, 0, 2, 2})}, {1 / 3.F});
    check_buffers();
    check_images();
    check_timer();
}

void check_histograms() {
    check_histogram_1d();
    for (const int frames_in_flight : {2, 0}) check_image_histogram(frames_in_flight);
}

} // namespace released
