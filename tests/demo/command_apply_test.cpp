// fngfx apply.
#include "demo/clips.h"
#include "demo/support.h"
#include "demo/toy_scene.h"
#include "media/writer.h"
#include "onnx/model_text.h"
#include "onnx/toy_pictures.h"

#include <filesystem>

using namespace test;

namespace {

struct Portrait {
    TempDir folder;
    std::string picture = folder / "in.png", out = folder / "out.png", model = write_toy_portrait(folder.path);

    Portrait() { media::write_png(picture, toy_portrait_frame()); }

    [[nodiscard]] Outcome run(std::vector<std::string> options) const {
        options.insert(options.begin(), {"apply", picture, "--model", model, "--out", out});
        return fngfx(options);
    }

    [[nodiscard]] media::Frame applied(const std::vector<std::string>& options) const {
        const Outcome outcome = run(options);
        REQUIRE_MESSAGE((outcome.status == 0 && outcome.err.empty()), outcome.err);
        return media::read_picture(out);
    }

    void use_model(const ModelText& text) const { write_file(model, text.bytes()); }
};

using Rgba = std::array<int, 4>;

Rgba rgba_at(const media::Frame& frame, int x, int y) {
    const std::uint8_t* pixel = &frame.rgba.at(std::size_t{4} * (y * frame.width + x));
    return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

} // namespace

TEST_CASE_FIXTURE(Portrait, "apply writes a mask at the picture's size, and blurs or replaces what is behind") {
    const media::Frame mask = applied({});
    CHECK((mask.width == 192 && mask.height == 128));
    CHECK(rgba_at(mask, 90, 60) == Rgba{255, 255, 255, 255});
    CHECK(rgba_at(mask, 20, 20) == Rgba{0, 0, 0, 255});

    const media::Frame blurred = applied({"--background", "blur"});
    CHECK(rgba_at(blurred, 90, 60) == Rgba{250, 0, 0, 255});
    CHECK(std::abs(rgba_at(blurred, 20, 20)[1] - 120) <= 1);
    CHECK(rgba_at(applied({"--background", "#00b140"}), 20, 20) == Rgba{0, 177, 64, 255});
    const media::Frame cut_out = applied({"--background", "none"});
    CHECK((rgba_at(cut_out, 20, 20)[3] == 0 && rgba_at(cut_out, 90, 60) == Rgba{250, 0, 0, 255}));
    media::write_png(folder / "behind.png", clip_frame(0, 192, 128));
    CHECK(rgba_at(applied({"--background", folder / "behind.png"}), 20, 20) ==
          rgba_at(clip_frame(0, 192, 128), 20, 20));
}

TEST_CASE_FIXTURE(Portrait, "apply normalises as it is told, and warns of an output that it clips") {
    use_model({.inputs = {{"x", {1, 3, -1, -1}}}, .nodes = {{"Identity", {"x"}, "y"}}});
    CHECK(frame_difference(applied({}), toy_portrait_frame()) == 0);
    const media::Frame red = applied({"--bgr", "--input-range", "0:255", "--mean", "0,0,50", "--std", "1,1,2",
                                      "--channel", "2", "--range", "0:255"});
    CHECK(rgba_at(red, 90, 60)[0] == 100);
    CHECK_CONTAINS(run({"--input-range", "0:255"}).err, "the output runs from 0.00 to 250.00");
    CHECK(rgba_at(applied({"--input-range", "0:9", "--range", "auto"}), 90, 60) == Rgba{255, 0, 0, 255});
}

TEST_CASE_FIXTURE(Portrait, "apply carries a recurrent model's state through a video, and says what it chose") {
    model = write_toy_matting(folder.path);
    const auto white = [](int) {
        return media::Frame{.width = 160, .height = 120, .rgba = std::vector<std::uint8_t>(76800, 255)};
    };
    picture = write_clip(folder / "in.mp4", {.frames = 4, .picture = white});
    out = folder / "out.mp4";
    const Outcome outcome = run({"--set", "downsample_ratio=0.25", "--frames", "3"});
    CHECK(outcome.status == 0);
    CHECK_CONTAINS(outcome.err, "writing the output 'pha'");
    CHECK_CONTAINS(outcome.err, "'r1o' to 'r1i'");
    const std::vector<media::Frame> frames = read_all(*media::open_file(out));
    REQUIRE(frames.size() == 3);
    for (int i = 0; i < 3; ++i) CHECK(std::abs(rgba_at(frames[i], 80, 60)[1] - (255 - (255 >> (i + 1)))) <= 3);
}

TEST_CASE_FIXTURE(Portrait, "apply refuses bad input, and loses no file") {
    write_file(out, "old");
    check_refused(run({"--channel", "1"}), 1, "no channel 1");
    check_refused(run({"--output", "z"}), 1, "it has no output 'z'");
    check_refused(run({"--background", folder / "none.png"}), 1, "none.png");
    check_refused(run({"--background", "#12"}), 2, "--background");
    check_refused(run({"--background", "none", "--blur", "3"}), 2, "both blurred and replaced");
    check_refused(run({"--range", "1:1"}), 2, "empty range");
    check_refused(run({"--frames", "2"}), 2, "--frames");
    model = write_toy_detector(folder.path, "YOLOX");
    check_refused(run({}), 1, "no output is a picture");
    CHECK(file_bytes(out) == "old");
    out = folder / "out.jpg";
    check_refused(run({}), 1, ".png");
    out = picture;
    check_refused(run({}), 1, "in.png");
    CHECK(frame_difference(media::read_picture(picture), toy_portrait_frame()) == 0);
}

TEST_CASE_FIXTURE(Portrait, "apply knows SINet's settings by its content and by its name" * needs_data()) {
    picture = data_path("models/yolox_nano/image.png");
    model = data_path("models-more/sinet/model.onnx");
    const media::Frame spelled_out = applied({"--bgr", "--input-range", "0:255", "--mean", "102.89,111.25,126.91",
                                              "--std", "16047.15,16019.1,16921.8", "--channel", "1"});
    CHECK(frame_difference(applied({}), spelled_out) < 0.01);
    CHECK(frame_difference(applied({"--bgr"}), spelled_out) < 0.01);
    CHECK(frame_difference(applied({"--input-range", "0:255"}), spelled_out) < 0.01);
    CHECK(frame_difference(applied({"--input-range", "0:1"}), spelled_out) > 1);
    std::filesystem::create_directories(FNGFX_TEST_CACHE "/fngfx/models");
    write_file(FNGFX_TEST_CACHE "/fngfx/models/sinet.onnx", file_bytes(model));
    model = "sinet";
    CHECK(frame_difference(applied({}), spelled_out) < 0.01);
}
