// fngfx track --method siamese.
#include "demo/support.h"
#include "demo/toy_scene.h"
#include "media/writer.h"
#include "onnx/toy_tracker.h"

#include <filesystem>

using namespace test;

TEST_CASE("track: siamese takes its model from a folder, and names what is wrong with one") {
    const TempDir folder;
    fn::media::write_png(folder / "a.png", toy_frame("YOLOX"));
    std::filesystem::copy_file(folder / "a.png", folder / "1.png");
    std::filesystem::rename(folder / "a.png", folder / "2.png");
    const TempDir model;
    const auto track = [&](const std::string& method, const std::string& name) {
        return fngfx({"track", folder.path, "--box", "64,32,32,32", "--method", method, "--tracker-model", name});
    };
    const Outcome empty = track("siamese", model.path), unknown = track("siamese", "nanotrack-v9");
    CHECK((empty.status == 1 && unknown.status == 1 && empty.out.empty()));
    CHECK_CONTAINS(empty.err, "NanoTrack's backbone.onnx and head.onnx");
    CHECK_CONTAINS(unknown.err, "not the name of a tracker's model (nanotrack-v3)");
    CHECK(track("dcf", model.path).status == 2);

    const auto rows = csv_rows(track("siamese", write_toy_tracker(model.path)).out);
    REQUIRE(rows.size() == 3);
    CHECK(fn::gfx::box_iou(box_from(rows[2], 3), {64, 32, 32, 32}) > 0.9F);
    CHECK(rows[2].at(8) == "tracked");
}
