// The decoding thread, cameras, the built-in scene, and what is drawn and written.
#include "demo/clips.h"
#include "demo/support.h"
#include "media/annotate.h"
#include "media/camera.h"
#include "media/detail/v4l2.h"
#include "media/reader.h"
#include "media/scene.h"
#include "media/writer.h"

#include <linux/videodev2.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>

using namespace test;

namespace {

std::vector<std::int64_t> take(media::Reader& reader, int count) {
    std::vector<std::int64_t> indices;
    for (media::Frame frame; count-- > 0 && reader.wait(frame);)
        indices.push_back(frame.jump ? -frame.index - 100 : frame.index);
    return indices;
}

/// How take() shows a frame that follows a seek or a loop.
constexpr std::int64_t jump_to(int index) {
    return -index - 100;
}

std::unique_ptr<media::Source> virtual_camera(const std::string& graph) {
    return media::open_camera({.device = graph, .driver = "lavfi"});
}

/// A usual webcam, as its driver describes it: uncompressed HD is slow, because USB 2 cannot carry more.
bool webcam_query(unsigned long request, void* argument) {
    if (request == VIDIOC_ENUM_FMT) {
        auto& format = *static_cast<v4l2_fmtdesc*>(argument);
        const std::array<std::uint32_t, 3> formats{V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_Z16, V4L2_PIX_FMT_MJPEG};
        format.pixelformat = formats[format.index % formats.size()];
        return format.index < formats.size();
    }
    if (request == VIDIOC_ENUM_FRAMESIZES) {
        auto& size = *static_cast<v4l2_frmsizeenum*>(argument);
        size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size.discrete = size.index == 0 ? v4l2_frmsize_discrete{640, 480} : v4l2_frmsize_discrete{1920, 1080};
        return size.index < 2;
    }
    auto& interval = *static_cast<v4l2_frmivalenum*>(argument);
    interval.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    interval.discrete = {1, interval.pixel_format == V4L2_PIX_FMT_YUYV && interval.width > 640 ? 5U : 30U};
    return interval.index == 0;
}

std::array<int, 3> pixel(const media::Frame& frame, int x, int y) {
    const std::uint8_t* p = &frame.rgba[4 * (y * frame.width + x)];
    return {p[0], p[1], p[2]};
}

} // namespace

TEST_CASE("the reader delivers every frame of a file, and seeks and loops") {
    using Indices = std::vector<std::int64_t>;
    const TempDir folder;
    media::Reader reader(media::open_file(write_clip(folder / "a.mp4", {.frames = 6})));
    CHECK(reader.info().frame_count == 6);
    CHECK(take(reader, 99) == Indices{0, 1, 2, 3, 4, 5});
    CHECK(reader.ended());
    media::Frame frame;
    CHECK_FALSE(reader.poll(frame));

    reader.seek(40);
    CHECK_FALSE(reader.ended());
    CHECK(take(reader, 2) == Indices{jump_to(1), 2});
    for (int i = 0; i < 20; ++i) reader.seek(40.0 * (i % 5)); // as a dragged slider does; the last one counts
    CHECK(take(reader, 99) == Indices{jump_to(4), 5});

    reader.set_loop(true);
    CHECK(take(reader, 8) == Indices{jump_to(0), 1, 2, 3, 4, 5, jump_to(0), 1});
    CHECK(reader.damage() == "");
    CHECK(reader.dropped() == 0);
}

TEST_CASE("the reader reports a file that goes away while it loops") {
    const TempDir folder;
    const auto path = write_clip(folder / "a.mp4", {.frames = 3});
    media::Reader reader(media::open_file(path));
    unlink(path.c_str());
    reader.set_loop(true);
    CHECK(take(reader, 99).size() == 3);
    CHECK_CONTAINS(reader.damage(), "a.mp4: No such file");
}

TEST_CASE("a slow consumer of a camera gets the newest frame") {
    media::Reader reader(virtual_camera("testsrc=size=64x48:rate=30,format=yuyv422,trim=end_frame=50"));
    CHECK(reader.info().kind == media::SourceKind::camera);
    CHECK_CONTAINS(reader.info().format, "64x48");
    for (int waited_ms = 0; reader.dropped() < 49 && waited_ms < 60'000; ++waited_ms) usleep(1000);
    CHECK(take(reader, 99) == std::vector<std::int64_t>{49});
}

TEST_CASE("a camera's colours are right, and it can be closed while it runs") {
    media::Reader reader(virtual_camera("color=0xC85032:size=64x48:rate=30,format=yuyv422,realtime"));
    media::Frame frame;
    REQUIRE(reader.wait(frame));
    CHECK(frame.planes != nullptr);
    media::convert_to_rgba(frame);
    for (int c = 0; c < 3; ++c) CHECK(std::abs(pixel(frame, 30, 20)[c] - std::array{200, 80, 50}[c]) <= 2);
}

TEST_CASE("a camera's fastest mode comes first, then its largest") {
    std::vector<std::string> modes;
    for (const auto& mode : media::detail::v4l2_modes(webcam_query)) modes.push_back(media::camera_mode_text(mode));
    CHECK(modes == std::vector<std::string>{"mjpeg:1920x1080@30", "yuyv422:640x480@30", "mjpeg:640x480@30",
                                            "yuyv422:1920x1080@5"});
}

TEST_CASE("a camera mode can be typed") {
    CHECK(media::camera_mode_parse("yuyv422:640x480@7.5") == media::CameraMode{"yuyv422", 640, 480, 7.5});
    for (const char* text : {"", "640x480", "mjpeg:640x480", "mjpeg:0x480@30", "mjpeg:640x480@30fps"})
        CHECK_CONTAINS(thrown_by([&] { media::camera_mode_parse(text); }), "not a camera mode");
}

TEST_CASE("a missing or busy camera says so") {
    const TempDir folder;
    CHECK_CONTAINS(thrown_by([&] { media::open_camera({.device = folder / "video0"}); }),
                   "video0: there is no such camera");
    CHECK_CONTAINS(thrown_by([&] { media::open_camera({.device = write_file(folder / "file", "text")}); }),
                   "not a camera");
    CHECK_CONTAINS(media::detail::camera_failure(-EBUSY), "busy");
}

TEST_CASE("the scene's objects stay inside the picture, only the first two meet, and its end meets its start") {
    const auto scene = media::open_scene();
    const media::SourceInfo& info = scene->info();
    CHECK(info.start_boxes == media::scene_boxes(0));
    for (int index = 0; index < info.frame_count; ++index) {
        CAPTURE(index);
        const auto boxes = media::scene_boxes(index), next = media::scene_boxes((index + 1) % info.frame_count);
        for (std::size_t i = 0; i < boxes.size(); ++i) {
            const gfx::Box& box = boxes[i];
            REQUIRE((box.x >= 0 && box.y >= 0 && box.x + box.w <= info.width && box.y + box.h <= info.height));
            REQUIRE(std::hypot(next[i].x - box.x, next[i].y - box.y) < 5);
            for (std::size_t j = 0; j < i; ++j) REQUIRE((i == 1 || gfx::box_iou(box, boxes[j]) == 0));
        }
    }
    const std::vector<gfx::Box> met = media::scene_boxes(50); // The second is wholly behind the first.
    CHECK(gfx::box_iou(met[0], met[1]) == doctest::Approx(met[1].w * met[1].h / (met[0].w * met[0].h)));

    media::Frame first, later, again;
    REQUIRE(scene->read(first));
    scene->seek(1000);
    REQUIRE(scene->read(later));
    CHECK(later.index == 30);
    CHECK(later.rgba != first.rgba);
    REQUIRE(media::open_scene()->read(again));
    CHECK(again.rgba == first.rgba);
}

TEST_CASE("an outline surrounds its box and leaves the inside alone") {
    const media::Frame plain = clip_frame(0);
    media::Frame frame = plain;
    media::annotate(frame, std::array{media::Annotation{.box = {40, 50, 30, 20}, .colour = {1, 2, 3}}});
    for (int y = 0; y < frame.height; ++y) {
        for (int x = 0; x < frame.width; ++x) {
            const bool outline = x >= 39 && x <= 70 && y >= 49 && y <= 70 && (x == 39 || x == 70 || y == 49 || y == 70);
            REQUIRE(pixel(frame, x, y) == (outline ? std::array{1, 2, 3} : pixel(plain, x, y)));
        }
    }
}

TEST_CASE("a label makes way for an earlier one") {
    media::Frame frame = clip_frame(0);
    media::annotate(frame, std::array{media::Annotation{{40, 50, 30, 20}, {1, 2, 3}, "first"},
                                      media::Annotation{{40, 50, 30, 20}, {4, 5, 6}, "second"}});
    CHECK(pixel(frame, 40, 42) == std::array{1, 2, 3});
    CHECK(pixel(frame, 40, 78) == std::array{4, 5, 6});
}

TEST_CASE("any label can be drawn on a box anywhere") {
    const auto drawn = [](const gfx::Box& box, const std::string& label) {
        media::Frame frame = clip_frame(0);
        media::annotate(frame, std::array{media::Annotation{box, media::track_colour(1), label, true}});
        return frame.rgba;
    };
    CHECK(drawn({40, 50, 30, 20}, "é") != drawn({40, 50, 30, 20}, "e"));
    CHECK(drawn({-20, -20, 30, 30}, "%s%n \xFF" + std::string(500, 'W')) != clip_frame(0).rgba);
    CHECK(drawn({1e20F, 0, 30, 30}, "far") == clip_frame(0).rgba);
    CHECK(drawn({NAN, NAN, NAN, NAN}, "nowhere") == clip_frame(0).rgba);
}

TEST_CASE("a written video reads back with its colours, times and shape") {
    const TempDir folder;
    for (const char* name : {"a:1 %d.mp4", "a.mkv", "a.mov", "a.webm"}) {
        CAPTURE(std::string(name));
        const std::array times{0.0, 40.0, 200.0, 220.0, 1500.0, 0.0}; // the last is a loop
        {
            media::VideoWriter writer(folder / name, 159, 119, 25, 1.5);
            for (int i = 0; i < 6; ++i) {
                media::Frame frame = clip_frame(i, 159, 119);
                frame.time_ms = times[i];
                writer.write(frame);
            }
            CHECK_CONTAINS(thrown_by([&] { writer.write(clip_frame(0)); }), "159x119");
        }
        const auto source = media::open_file(folder / name);
        const auto frames = read_all(*source);
        REQUIRE(frames.size() == 6);
        CHECK(source->damage() == "");
        CHECK(source->info().pixel_aspect == 1.5);
        for (int i = 0; i < 6; ++i) {
            CHECK(frame_difference(frames[i], clip_frame(i)) < 3);
            CHECK(frames[i].time_ms == doctest::Approx(i < 5 ? times[i] : 1540));
        }
    }
}

TEST_CASE("a written PNG reads back exactly") {
    const TempDir folder;
    media::write_png(folder / "a:%d.png", clip_frame(3, 33, 71));
    CHECK(media::read_picture(folder / "a:%d.png").rgba == clip_frame(3, 33, 71).rgba);
}

TEST_CASE("an output that cannot be written says why") {
    const TempDir folder;
    const auto open = [](const std::string& path) { return thrown_by([&] { media::VideoWriter(path, 16, 16, 25); }); };
    CHECK_CONTAINS(open(folder / "absent/a.mp4"), "a.mp4: No such file");
    CHECK_CONTAINS(open(folder / "a.wav"), "must end in .mp4");
    CHECK_FALSE(file_exists(folder / "a.wav"));
    CHECK_CONTAINS(thrown_by([] { media::write_png("/dev/full", clip_frame(0)); }), "No space left");
}
