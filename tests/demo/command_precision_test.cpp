// --precision, in each command that has it.
#include "demo/overflowing.h"
#include "demo/toy_scene.h"

using namespace test;

namespace {

/// In fp16 it warns once, with these words, and goes on. By default it does not warn.
void check_overflow_warning(std::vector<std::string> arguments, const std::string& model, const std::string& when) {
    const Outcome full = fngfx(arguments);
    CHECK_MESSAGE((full.status == 0 && !contains(full.err, "overflowed")), full.err);
    arguments.insert(arguments.end(), {"--precision", "fp16"});
    const Outcome half = fngfx(arguments);
    CHECK(half.status == 0);
    CHECK_CONTAINS(half.err, "warning: " + model + ": a value overflowed fp16" + when + ",");
    CHECK_CONTAINS(half.err, "use --precision fp32");
    CHECK(half.err.find("overflowed") == half.err.rfind("overflowed"));
}

} // namespace

TEST_CASE("precision: detect finds the same box in fp16, with no warning") {
    const TempDir folder;
    fn::media::write_png(folder / "a.png", toy_frame("YOLOX"));
    const Outcome run =
        fngfx({"detect", folder / "a.png", "--model", write_toy_detector(folder.path, "YOLOX"), "--precision", "fp16"});
    const auto rows = csv_rows(run.out);
    REQUIRE_MESSAGE(rows.size() == 2, run.err);
    CHECK(fn::gfx::box_iou(box_from(rows[1], 0), toy_detection("YOLOX").box) > 0.99F);
    CHECK_FALSE(contains(run.err, "warning"));
}

TEST_CASE("precision: detect, apply and run name the model and the frame that overflowed") {
    const Overflowing with;
    const TempDir out;
    check_overflow_warning({"detect", with.frames.path, "--frame", "3", "--model", with.detector}, with.detector,
                           " in frame 3");
    check_overflow_warning({"apply", with.frames.path, "--model", with.picture, "--out", out / "a.mp4"}, with.picture,
                           " in frame 2");
    REQUIRE_OK(fn::gfx::onnx_tensor_save(out / "x.pb", {"given", {1, 3, 4, 6}, {}, std::vector<double>(72, 1)}));
    check_overflow_warning({"run", with.picture, "--input", out / "x.pb", "--out", out.path}, with.picture, "");
}

TEST_CASE("precision: track does so for its detector, its siamese network and its re-identification") {
    const Overflowing with;
    const std::string& video = with.frames.path;
    check_overflow_warning({"track", video, "--method", "ncc", "--model", with.detector, "--every", "1"}, with.detector,
                           " in frame 2");
    check_overflow_warning(
        {"track", video, "--box", "40,24,16,16", "--method", "siamese", "--tracker-model", with.tracker}, with.tracker,
        " by frame 2");
    const std::string table =
        write_file(with.models / "d.csv", "frame,x,y,w,h\n0,40,24,16,16\n2,40,24,16,16\n3,40,24,16,16\n");
    check_overflow_warning({"track", video, "--method", "ncc", "--detections", table, "--reid-model", with.reid},
                           with.reid, " by frame 2");
}

TEST_CASE("precision: another name, or no network to have it, is bad usage") {
    check_refused(fngfx({"run", "a.onnx", "--out", "b", "--precision", "int8"}), 2, "fp16");
    check_refused(fngfx({"track", "--scene", "--precision", "fp16"}), 2, "--model, --reid-model or --method siamese");
}
