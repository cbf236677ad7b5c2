// What a 1080p frame costs when it is not plain RGB, and what an upload costs its caller.
#include "reference/pictures.h"
#include "bench.h"
#include "gfx/gpu_histogram_image.h"
#include "stopwatch.h"

#include <cmath>

namespace {

using namespace fn::gfx;

struct YuvFrame {
    reference::YuvSamples samples;
    std::vector<reference::Grid<std::byte>> bytes;
    GpuImage image;

    explicit YuvFrame(const YuvFormat& format)
        : samples({1920, 1080}, format), image(gpu_image_create({.size = samples.size(), .yuv = format})) {
        reference::Random random(1);
        for (auto& plane : samples.planes)
            for (int& value : plane.values) value = random.integer(0, (1 << format.bits) - 1);
        bytes = samples.laid_out();
        upload();
    }

    void upload() const {
        std::array<ImagePlane, 3> planes;
        for (std::size_t i = 0; i < bytes.size(); ++i) planes[i].pixels = bytes[i].values;
        bench::check(gpu_image_upload_planes(image, std::span(planes).first(bytes.size())));
    }

    [[nodiscard]] std::vector<std::uint32_t> red_counts() const {
        std::vector<std::uint32_t> counts(256);
        for (const reference::Colour& colour : samples.rgb({0, 0, 1920, 1080}, true).values)
            ++counts[std::min(static_cast<int>(std::floor(colour[0] + 0.5)) * 256 / samples.white(), 255)];
        return counts;
    }
};

void time_histogram(const std::string& kind, const ImageView& view, const std::vector<std::uint32_t>& red_counts) {
    GpuImageHistogram histogram = gpu_image_histogram_create({.frames_in_flight = 0});
    const auto run = [&] { bench::check(gpu_image_histogram_update(histogram, view)); };
    run();
    bench::check(gpu_image_histogram_read(histogram)->histograms.at(0).bins == red_counts, kind + ": wrong counts");
    bench::time({.row = "RGB and luma histograms 1080p, " + kind}, run);
}

void time_conversion(const std::string& kind, const ImageView& view) {
    GpuImage rgb;
    const auto run = [&] { bench::check(gpu_image_convert(view, rgb)); };
    run();
    bench::time({.row = "1080p to RGBA8, " + kind}, run);
}

const bench::Group pictures_group("pictures", [] {
    const YuvFrame nv12({}), p010({.bits = 10, .matrix = YuvMatrix::bt2020});
    GpuImage rgba;
    bench::check(gpu_image_convert(nv12.image, rgba));
    ImageView turned = nv12.image, hlg = p010.image;
    turned.turn = Turn::right;
    hlg.transfer = Transfer::hlg;

    const std::vector<std::uint32_t> counts = nv12.red_counts();
    time_histogram("RGBA8", rgba, counts);
    time_histogram("NV12", nv12.image, counts);
    time_histogram("NV12 turned", turned, counts);
    time_histogram("P010", p010.image, p010.red_counts());
    time_conversion("NV12", nv12.image);
    time_conversion("P010 with HLG", hlg);

    const bench::Timing upload = bench::stopwatch().measure([&] {
        nv12.upload();
        bench::check(gpu_image_convert(nv12.image, rgba));
    });
    bench::report({.row = "1080p NV12 from the CPU to RGBA8"}, upload.gpu_us);
    bench::report({.row = "1080p NV12 from the CPU to RGBA8, the caller's CPU"}, upload.cpu_us);
});

} // namespace
