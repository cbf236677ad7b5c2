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
    REQUIRE_MESSAGE((run.status == 0 && run.err.starts_with("note: ") && run.err.find('\n') + 1 == run.err.size()),
                    run.err);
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

TEST_CASE("detect gives YOLOv5n's reference boxes, and the same face from both exports of UltraFace" * needs_data()) {
    const std::string image = data_path("models/yolox_nano/image.png"), more = data_path("models-more/");
    const auto check_same = [](const Rows& found, const Rows& expected) {
        REQUIRE(!expected.empty());
        REQUIRE(found.size() == expected.size());
        for (std::size_t i = 0; i < found.size(); ++i) {
            CHECK(gfx::box_iou(box_from(found[i], 0), box_from(expected[i], 0)) > 0.995);
            CHECK(std::abs(std::stof(found[i][4]) - std::stof(expected[i][4])) < 0.005);
            CHECK(std::stoi(found[i][5]) == std::stoi(expected[i][5]));
        }
    };
    check_same(detect({image, "--model", more + "yolov5n/model.onnx"}),
               detection_rows(file_bytes(more + "yolov5n/detections.csv")));
    check_same(detect({image, "--model", more + "ultraface_undecoded/model.onnx"}),
               detect({image, "--model", data_path("models/ultraface_slim_320/model.onnx")}));
    check_refused(fngfx({"detect", image, "--model", more + "fear_xs/template.onnx"}), 1, "in doubt");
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

TEST_CASE("detect says which family it took, and takes another, labels and classes") {
    const TempDir folder;
    const std::string image = folder / "a.png", model = write_toy_detector(folder.path, "YOLOv5");
    media::write_png(image, toy_frame("YOLOv5"));
    const auto run = [&](std::vector<std::string> more) {
        more.insert(more.begin(), {"detect", image, "--model", model});
        return fngfx(more);
    };
    CHECK_CONTAINS(run({}).err, "is read as YOLOv5");
    CHECK_CONTAINS(run({"--family", "YOLO11"}).err, "is read as YOLOv8");
    check_refused(run({"--family", "yunet"}), 1, "[1, 24, 7]");
    check_refused(run({"--family", "yolo99"}), 2, "yolov5");

    const std::string labels = write_file(folder / "names.txt", "sky\r\nred, small\r\n");
    CHECK(run({"--labels", labels, "--names", "--classes", "\"Red, small\""}).out ==
          "x,y,w,h,score,class,name\n64.00,16.00,32.00,32.00,0.8235,1,\"red, small\"\n");
    CHECK(run({"--classes", "0"}).out == "x,y,w,h,score,class\n");
    check_refused(run({"--classes", "sky"}), 1, "--labels");
    check_refused(run({"--classes", "2"}), 1, "no class 2");
    check_refused(run({"--names"}), 1, "--labels");
    check_refused(run({"--labels", write_file(folder / "one.txt", "sky\n")}), 1, "2 classes");
    check_refused(run({"--points"}), 1, "no points");
    check_refused(run({"--masks", folder / "masks"}), 1, "no masks");
}

TEST_CASE("detect suppresses by --iou, and across classes on request") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_frame("YOLOv8"));
    // Three boxes on one another, of classes 0, 0 and 1.
    const std::vector<double> rows{40, 30, 20, 20, 0.9, 0, 45, 30, 20, 20, 0.8, 0, 41, 30, 20, 20, 0, 0.7};
    const ModelText model{.inputs = {{"x", {1, 3, 64, 96}}},
                          .weights = {{"rows", {1, 3, 6}, {}, rows}},
                          .nodes = {{"Identity", {"rows"}, "y"}},
                          .metadata = {{"author", "Ultralytics"}, {"task", "detect"}, {"names", "['a', 'b']"}}};
    write_file(folder / "m.onnx", model.bytes());
    CHECK(detect({folder / "a.png", "--model", folder / "m.onnx"}).size() == 3);
    CHECK(detect({folder / "a.png", "--model", folder / "m.onnx", "--iou", "0.5"}).size() == 2);
    CHECK(detect({folder / "a.png", "--model", folder / "m.onnx", "--iou", "0.5", "--across-classes"}).size() == 1);
}

TEST_CASE("detect prints points and writes masks") {
    const TempDir folder;
    const std::string image = folder / "mask_0.png";
    media::write_png(image, toy_frame("YOLOv8"));
    CHECK(fngfx({"detect", image, "--model", write_toy_detector(folder.path, "YOLOv8-pose"), "--points"}).out ==
          "x,y,w,h,score,class,x0,y0,score0,x1,y1,score1\n"
          "64.00,16.00,32.00,32.00,0.8235,1,72.00,24.00,0.7500,88.00,32.00,0.2500\n");
    const std::string model = write_toy_detector(folder.path, "YOLOv8-seg");
    const Rows found = detect({image, "--model", model, "--masks", folder / "out", "--names"});
    REQUIRE(found.size() == 1);
    CHECK(found[0].at(6) == "robin's breast");
    const media::Frame mask = media::read_picture(found[0].at(7));
    REQUIRE(mask.rgba.size() == 4 * 192 * 96);
    CHECK(mask.rgba[4 * (30 * 192 + 72)] > 250);
    CHECK(mask.rgba[4 * (30 * 192 + 88)] < 5);
    check_refused(fngfx({"detect", image, "--model", model, "--masks", folder.path}), 1, "overwritten");
}

TEST_CASE("track filters a file's detections by --threshold and --classes, and a model's too") {
    const TempDir folder;
    const auto video =
        write_clip(folder / "a.mp4",
                   {.width = 192, .height = 96, .frames = 1, .picture = [](int) { return toy_frame("YOLOv8"); }});
    const std::string table = write_file(
        folder / "d.csv", "frame,x,y,w,h,score,class\n0,4,4,30,30,0.8,0\n0,64,16,32,32,0.9,1\n0,120,40,30,30,0.95,2\n");
    const std::string labels = write_file(folder / "names.txt", "a\nb\nc\n");
    const auto classes = [&](std::vector<std::string> more) {
        more.insert(more.begin(), {"track", video});
        const Outcome run = fngfx(more);
        REQUIRE_MESSAGE(run.status == 0, run.err);
        std::string all;
        for (const auto& row : csv_rows(run.out.substr(run.out.find('\n') + 1))) all += row.at(9);
        std::ranges::sort(all);
        return all;
    };
    CHECK(classes({"--detections", table}) == "012");
    CHECK(classes({"--detections", table, "--threshold", "0.9"}) == "12");
    CHECK(classes({"--detections", table, "--labels", labels, "--classes", "c,0"}) == "02");
    CHECK_CONTAINS(fngfx({"track", video, "--detections", table, "--classes", "7"}).err, "no row passes");
    const std::string model = write_toy_detector(folder.path, "YOLO-end2end");
    CHECK(classes({"--model", model, "--classes", "robin's breast"}) == "1");
    CHECK(classes({"--model", model, "--classes", "sky"}).empty());
    check_refused(fngfx({"track", video, "--classes", "1"}), 2, "--model or --detections");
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
