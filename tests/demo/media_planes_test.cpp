// Planes as they were decoded: to the GPU, and to a written video.
#include "demo/clips.h"
#include "demo/support.h"
#include "media/gpu_frame.h"
#include "media/writer.h"

#include <cmath>

using namespace test;

namespace {

media::Frame as_the_gpu_sees(const media::Frame& frame) {
    gfx::GpuImage rgb, stored;
    media::upload_rgb(frame, rgb, stored);
    media::Frame seen{.width = frame.width, .height = frame.height};
    seen.rgba.resize(std::size_t{4} * seen.width * seen.height);
    REQUIRE(gfx::gpu_image_readback(rgb, std::as_writable_bytes(std::span(seen.rgba))).ok());
    return seen;
}

/// The signal of BT.2100 that shows an ordinary colour, with its white at 203 nits.
std::array<double, 3> hdr_signal(const std::array<double, 3>& levels, bool hlg) {
    const auto light = [&](int c) { return 203 * std::pow(levels[c] / 255, 2.4); };
    std::array<double, 3> nits{0.6274 * light(0) + 0.3293 * light(1) + 0.0433 * light(2),
                               0.0691 * light(0) + 0.9195 * light(1) + 0.0114 * light(2),
                               0.0164 * light(0) + 0.0880 * light(1) + 0.8956 * light(2)};
    const double luminance = (0.2627 * nits[0] + 0.6780 * nits[1] + 0.0593 * nits[2]) / 1000;
    for (double& value : nits) {
        const double scene = value / 1000 * std::pow(luminance, 1 / 1.2 - 1);
        const double y = std::pow(value / 10'000, 0.1593017578125);
        if (hlg)
            value =
                scene <= 1.0 / 12 ? std::sqrt(3 * scene) : 0.17883277 * std::log(12 * scene - 0.28466892) + 0.55991073;
        else
            value = std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
    }
    return nits;
}

} // namespace

TEST_CASE("the usual layouts go to the GPU as planes, the rare ones as RGBA, and all look the same there") {
    const TempDir folder;
    const auto check = [&](const std::string& name, ClipDesc desc, bool usual) {
        INFO(desc.pixel_format, " ", desc.matrix, " ", desc.full_range);
        desc.frames = 1;
        const media::Frame frame = media::read_picture(write_clip(folder / name, desc), 0, {.keep_planes = true});
        CHECK((frame.planes != nullptr) == usual);
        CHECK(frame.rgba.empty() == usual);
        CHECK(frame_difference(as_the_gpu_sees(frame), clip_frame(0, desc.width, desc.height)) < k_coding_error);
    };
    for (const char* format : {"yuv420p", "yuv422p", "yuv444p", "yuva420p", "yuv420p10le", "yuv444p16le", "yuv422p12le",
                               "nv12", "nv21", "yuyv422", "uyvy422"})
        check("a.nut", {.encoder = "rawvideo", .pixel_format = format, .width = 161, .height = 119}, true);
    for (const char* format : {"yuv411p", "yuv440p", "yuv420p10be"})
        check("a.nut", {.encoder = "rawvideo", .pixel_format = format}, false);
    for (const std::string matrix : {"smpte170m", "bt709", "bt2020nc", "smpte240m"})
        for (const bool full_range : {false, true})
            check("a.mp4", {.matrix = matrix, .full_range = full_range}, matrix != "smpte240m");
    check("a.jpg", k_mjpeg, true);
}

TEST_CASE("planes are turned upright on the GPU, mirrors included") {
    const TempDir folder;
    for (const auto& matrix : k_orientations) {
        const auto path = write_clip(folder / "a.mp4", turned({.frames = 1, .display_matrix = matrix}, matrix));
        const media::Frame frame = media::read_picture(path, 0, {.keep_planes = true});
        CHECK(frame.planes != nullptr);
        CHECK(frame_difference(as_the_gpu_sees(frame), clip_frame(0)) < k_coding_error);
    }
}

TEST_CASE("HDR video has its ordinary colours in hist, in --out and in --screenshot") {
    const TempDir folder;
    const std::array<double, 3> colour{190, 70, 50};
    const gfx::Box middle{100, 70, 20, 20};
    for (const auto& [hlg, format] : {std::pair{true, "yuv420p10le"}, {false, "yuv420p10le"}, {true, "yuv440p10le"}}) {
        const std::string kind = std::string(hlg ? "HLG " : "PQ ") + format;
        CAPTURE(kind);
        media::Frame signal = clip_frame(0);
        const auto values = hdr_signal(colour, hlg);
        for (std::size_t i = 0; i < signal.rgba.size(); ++i)
            if (i % 4 != 3) signal.rgba[i] = std::lround(255 * values[i % 4]);
        const auto path = write_clip(folder / "a.mkv", {.encoder = "ffv1",
                                                        .pixel_format = format,
                                                        .matrix = "bt2020nc",
                                                        .transfer = hlg ? "arib-std-b67" : "smpte2084",
                                                        .frames = 2,
                                                        .picture = [&](int) { return signal; }});
        const auto counts = csv_rows(fngfx({"hist", path}).out);
        CHECK(fngfx({"track", path, "--out", folder / "out.mp4", "--screenshot", folder / "last.png"}).status == 0);
        for (int c = 0; c < 3; ++c) {
            double counted = 0;
            for (int level = 0; level < 256; ++level)
                counted += level * std::stod(counts.at(level + 1).at(c + 1)) / (k_clip_width * k_clip_height);
            // The signal was rounded to 8 bits on its way in.
            for (const double found : {counted, mean_colour(media::read_picture(folder / "out.mp4"), middle)[c],
                                       mean_colour(media::read_picture(folder / "last.png"), middle)[c]})
                CHECK(std::abs(found - colour[c]) < 6);
        }
    }
}

TEST_CASE("what is drawn on planes looks as it does on RGBA") {
    const TempDir folder;
    const std::array annotations{media::Annotation{{40, 50, 60, 40}, {250, 200, 40}, "     label"}};
    for (const char* matrix : {"unknown", "bt709", "bt2020nc"}) {
        CAPTURE(std::string(matrix));
        const auto source =
            media::open_file(write_clip(folder / "a.mp4", {.matrix = matrix, .frames = 1}), {.keep_planes = true});
        media::VideoWriter writer(folder / "out.mp4", k_clip_width, k_clip_height, 25, 1, source->info().matrix);
        writer.write(read_all(*source).at(0), annotations);
        writer.finish();

        media::Frame expected = clip_frame(0);
        media::annotate(expected, annotations);
        const media::Frame written = media::read_picture(folder / "out.mp4");
        CHECK(frame_difference(written, expected) < 4);
        for (const gfx::Box& part : {gfx::Box{43, 39, 8, 6}, gfx::Box{16, 24, 16, 10}}) // the label's tab; the patch
            for (int c = 0; c < 3; ++c)
                CHECK(std::abs(mean_colour(written, part)[c] - mean_colour(expected, part)[c]) < 5);
    }
}
