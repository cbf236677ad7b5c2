// fngfx detect, and fngfx track with a model.
#include "demo/clips.h"
#include "demo/support.h"
#include "demo/toy_scene.h"
#include "media/writer.h"
#include "onnx/model_text.h"

#include <algorithm>
#include <filesystem>

using namespace test;

namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Without the header.
Rows detection_rows(const std::string& table) {
    REQUIRE(table.starts_with("x,y,w,h,score,class"));
    return csv_rows(table.substr(table.find('\n') + 1));
}

Rows detect(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "detect");
    const Outcome run = fngfx(arguments);
    REQUIRE_MESSAGE((run.status == 0 && run.err.empty()), run.err);
    return detection_rows(run.out);
}

struct Faces {
    TempDir folder;
    std::string image = data_path("models/yunet_n_dynamic/image.png");
    std::string model = data_path("models/yunet_n_dynamic/model.onnx");
};

} // namespace

TEST_CASE("detect finds each model's reference boxes with its defaults" * needs_data()) {
    for (const std::string name : {"yunet_n_dynamic", "ultraface_slim_320", "fastestdet", "yolox_nano"}) {
        CAPTURE(name);
        const std::string folder = data_path("models/" + name);
        const Rows expected = detection_rows(file_bytes(folder + "/detections.csv"));
        const Rows found = detect({folder + "/image.png", "--model", folder + "/model.onnx"});
        REQUIRE(!expected.empty());
        CHECK(found.size() <= expected.size() + 1);
        for (const auto& wanted : expected)
            CHECK(std::any_of(found.begin(), found.end(), [&](const auto& row) {
                return gfx::box_iou(box_from(row, 0), box_from(wanted, 0)) > 0.85 &&
                       std::stoi(row.at(5)) == std::stoi(wanted.at(5));
            }));
    }
}

TEST_CASE_FIXTURE(Faces, "detect takes a threshold, and a name from the cache" * needs_data()) {
    std::filesystem::create_directories(FNGFX_TEST_CACHE "/fngfx/models");
    write_file(FNGFX_TEST_CACHE "/fngfx/models/yunet.onnx", file_bytes(model));
    CHECK(detect({image, "--model", "yunet", "--threshold", "0.99"}).empty());
    check_refused(fngfx({"detect", image, "--model", model, "--size", "100x100"}), 1, "32");
}

TEST_CASE_FIXTURE(Faces, "track with a model starts a track for each face and keeps its id" * needs_data()) {
    const Rows faces = detect({image, "--model", model});
    media::Frame still = media::read_picture(image);
    const auto video =
        write_clip(folder / "a.mp4",
                   {.width = still.width, .height = still.height, .frames = 6, .picture = [&](int) { return still; }});
    const Outcome run = fngfx({"track", video, "--model", model, "--every", "3", "--delay", "1"});
    REQUIRE_MESSAGE(run.status == 0, run.err);
    const Rows rows = csv_rows(run.out);
    REQUIRE(rows.size() == 1 + 5 * faces.size());
    CHECK(rows[1][0] == "1");
    for (const auto& row : std::span(rows).last(faces.size())) {
        CHECK(std::stoul(row[2]) <= faces.size());
        CHECK(row[8] + " " + row[9] == "tracked 0");
        CHECK(std::any_of(faces.begin(), faces.end(),
                          [&](const auto& face) { return gfx::box_iou(box_from(row, 3), box_from(face, 0)) > 0.8; }));
    }
}

TEST_CASE("detect runs a model of each family, with a threshold and a size") {
    const TempDir folder;
    const std::string image = folder / "a.png";
    for (const std::string& family : k_detector_families) {
        CAPTURE(family);
        media::write_png(image, toy_frame(family));
        const Rows found = detect({image, "--model", write_toy_detector(folder.path, family), "--size", "96x64"});
        const gfx::Detection expected = toy_detection(family);
        REQUIRE(found.size() == 1);
        CHECK(gfx::box_iou(box_from(found[0], 0), expected.box) > 0.995);
        CHECK(std::abs(std::stof(found[0].at(4)) - expected.score) < 1e-3);
        CHECK(std::stoi(found[0].at(5)) == expected.class_id);
    }
    const std::string model = write_toy_detector(folder.path, "YOLOX");
    CHECK(detect({image, "--model", model, "--threshold", "0.83"}).empty());
    check_refused(fngfx({"detect", image, "--model", model, "--size", "100x100"}), 1, "32");
}

TEST_CASE("track with a late model starts a track on what it finds, and keeps its id and class") {
    const TempDir folder;
    const auto video = write_clip(
        folder / "a.mp4", {.width = 192, .height = 96, .frames = 6, .picture = [](int) { return toy_frame("YOLOX"); }});
    const Outcome run =
        fngfx({"track", video, "--model", write_toy_detector(folder.path, "YOLOX"), "--every", "3", "--delay", "1"});
    REQUIRE_MESSAGE(run.status == 0, run.err);
    const Rows rows = csv_rows(run.out);
    REQUIRE(rows.size() == 6);
    for (int frame = 1; frame < 6; ++frame) {
        const auto& row = rows[frame];
        CHECK(row[0] + " " + row[2] + " " + row[8] + " " + row[9] == std::to_string(frame) + " 1 tracked 1");
        CHECK(gfx::box_iou(box_from(row, 3), toy_detection("YOLOX").box) > 0.8);
    }
}

TEST_CASE("a model that is no detector is refused with the known kinds") {
    const TempDir folder;
    const ModelText classifier{.inputs = {{"x", {1, 3, 32, 32}}}, .nodes = {{"GlobalAveragePool", {"x"}, "y"}}};
    write_file(folder / "model.onnx", classifier.bytes());
    const auto video = write_clip(folder / "a.mp4", {.frames = 1});
    check_refused(fngfx({"detect", video, "--model", folder / "model.onnx"}), 1, "YOLOX");
}

TEST_CASE("a model that is missing or is no model is refused by name") {
    const TempDir folder;
    const auto video = write_clip(folder / "a.mp4", {.frames = 1});
    check_refused(fngfx({"detect", video, "--model", folder / "absent.onnx"}), 1, "absent.onnx: no such file");
    check_refused(fngfx({"track", video, "--model", write_file(folder / "text.onnx", "Text.\n")}), 1, "text.onnx");
    check_refused(fngfx({"track", video, "--model", "yolox-nano"}), 1, "save it as");
}
