// The detector on a generated model of each family, and on the four real ones. Each real one's stored input is turned
// back into a picture, so no image decoder is needed; tests/demo runs them on the full-size pictures.
#include "gfx/nn/gpu_detector.h"
#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "model_text.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"
#include "toy_detector_picture.h"

#include <algorithm>
#include <cmath>
#include <fstream>

using namespace fn::gfx;

namespace {

struct Model {
    std::string folder, family;
    bool bgr;
    double mean, scale;      ///< From the network's values back to levels.
    glm::ivec2 picture_size; ///< The part of the input that the 640x480 picture filled.
};

const Model k_models[] = {{"yunet_n_dynamic", "YuNet", true, 0, 1, {320, 240}},
                          {"ultraface_slim_320", "UltraFace", false, 127, 128, {320, 240}},
                          {"fastestdet", "FastestDet", true, 0, 255, {352, 352}},
                          {"yolox_nano", "YOLOX", true, 0, 1, {416, 312}}};

std::string file(const Model& model, const std::string& name) {
    return test::data_path("models/" + model.folder + "/" + name);
}

test::TestPicture stored_picture(const Model& model) {
    const auto input = onnx_tensor_load(file(model, "test_data_set_0/input_0.pb"));
    REQUIRE_OK(input);
    test::TestPicture picture(model.picture_size, PixelFormat::rgba8);
    for (int y = 0; y < picture.size.y; ++y) {
        for (int x = 0; x < picture.size.x; ++x) {
            for (int c = 0; c < 3; ++c) {
                const double value = input->values[(c * input->shape[2] + y) * input->shape[3] + x];
                picture.at(x, y)[model.bgr ? 2 - c : c] =
                    std::round(static_cast<float>(value * model.scale + model.mean));
            }
        }
    }
    return picture;
}

void check_detections(const Model& model, const std::vector<Detection>& found, float least_iou = 0.995f,
                      float score_error = 1e-3f) {
    std::ifstream csv(file(model, "detections.csv"));
    csv.ignore(100, '\n');
    const glm::vec2 scale = glm::vec2(model.picture_size) / glm::vec2(640, 480);
    std::size_t count = 0;
    Detection e;
    for (char comma = 0; csv >> e.box.x >> comma >> e.box.y >> comma >> e.box.w >> comma >> e.box.h >> comma >>
                         e.score >> comma >> e.class_id;) {
        const Detection& d = found.at(count++);
        CHECK(box_iou(d.box, {e.box.x * scale.x, e.box.y * scale.y, e.box.w * scale.x, e.box.h * scale.y}) > least_iou);
        CHECK(std::abs(d.score - e.score) < score_error);
        CHECK(d.class_id == e.class_id);
    }
    CHECK(count >= 3);
    CHECK(found.size() == count);
}

void check_toy_detections(const std::string& family, const std::vector<Detection>& found) {
    const Detection expected = test::toy_detection(family);
    REQUIRE(found.size() == 1);
    CHECK(box_iou(found[0].box, expected.box) > 0.995f);
    CHECK(std::abs(found[0].score - expected.score) < 1e-3f);
    CHECK(found[0].class_id == expected.class_id);
}

Graph load_toy(const std::string& family, const OnnxDetectorDesc& desc = {.input_size = {96, 64}}) {
    return onnx_load_detector(test::write_toy_detector(test::TempDir().path, family), desc);
}

} // namespace

TEST_CASE("each family's model is recognised, and gets the picture as its makers prepare it") {
    for (const std::string& family : test::k_detector_families) {
        CAPTURE(family);
        GpuDetector detector = gpu_detector_create(load_toy(family));
        REQUIRE_OK(detector);
        CHECK(gpu_detector_info(detector).family == family);
        REQUIRE_OK(gpu_detector_run(detector, test::toy_picture(family).upload()));
        check_toy_detections(family, gpu_detector_read(detector)->detections);
    }
}

TEST_CASE("other layouts of a family are recognised too, or taken when it is named") {
    const std::array<std::string, 3> kinds[] = {{"YOLOv8-rows", "", "YOLOv8"},
                                                {"YOLOv8-shares", "", "YOLOv8"},
                                                {"YOLOv5-maps", "", "YOLOv5"},
                                                {"YOLOv8-pose", "", "YOLOv8"},
                                                {"YOLOv8-seg", "", "YOLOv8"},
                                                {"RT-DETR-scores", "", "RT-DETR"},
                                                {"YOLOv7-end2end", "yolov7", "YOLOv7-end2end"}};
    for (const auto& kind : kinds) {
        CAPTURE(kind[0]);
        const Graph graph = load_toy(kind[0]);
        const auto head = detector_head_for(graph, kind[1]);
        REQUIRE_OK(head);
        GpuDetector detector = gpu_detector_create(graph, {.head = &head.value});
        REQUIRE_OK(gpu_detector_run(detector, test::toy_picture(kind[0]).upload()));
        CHECK(gpu_detector_info(detector).family == kind[2]);
        check_toy_detections(kind[0], gpu_detector_read(detector)->detections);
    }
}

TEST_CASE("points and masks come with their boxes, in a hostile host, with no allocation") {
    const GpuImage image = test::toy_picture("YOLOv8").upload(), mask = gpu_image_create({{192, 96}, PixelFormat::r8});
    const test::HostileHost host;
    GpuDetector poser = gpu_detector_create(load_toy("YOLOv8-pose")),
                masker = gpu_detector_create(load_toy("YOLOv8-seg"));
    CHECK(gpu_detector_info(poser).points == 2);
    CHECK(gpu_detector_info(masker).labels == std::vector<std::string>{"sky", "robin's breast"});
    const ContextStats before = test::stats();
    REQUIRE_OK(gpu_detector_run(poser, image));
    REQUIRE_OK(gpu_detector_run(masker, image));
    REQUIRE_OK(gpu_detector_draw_masks(masker, mask));
    REQUIRE_OK(gpu_detector_set_classes(masker, std::array{0}));
    REQUIRE_OK(gpu_detector_run(masker, image));
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);
    CHECK(gpu_detector_read(masker)->detections.empty());

    const std::vector<glm::vec4> points{{72, 24, 0.75, 0}, {88, 32, 0.25, 0}};
    CHECK((gpu_detector_read(poser)->points == points));
    CHECK((test::download<glm::vec4>(gpu_detector_points(poser).part(0, 32)) == points));
    std::vector<std::uint8_t> levels(std::size_t{192} * 96);
    REQUIRE_OK(gpu_image_readback(mask, std::as_writable_bytes(std::span(levels))));
    for (int i = 0; i < std::ssize(levels); ++i)
        REQUIRE((levels[i] > 127) == (i % 192 >= 64 && i % 192 < 80 && i / 192 >= 16 && i / 192 < 48));

    CHECK(gpu_detector_points(masker).id == 0);
    CHECK_REFUSED(gpu_detector_draw_masks(poser, mask), invalid_argument, "no masks");
    CHECK_REFUSED(gpu_detector_draw_masks(masker, mask, {.tiles = {5, 1}}), invalid_argument, "5x1 tiles");
    CHECK_REFUSED(gpu_detector_set_classes(masker, std::array{2}), invalid_argument, "no class 2");
}

TEST_CASE("a model that gives each object once is suppressed only on request") {
    const Graph graph = load_toy("YOLO-end2end");
    CHECK(gpu_detector_info(gpu_detector_create(graph)).nms_iou == 1);
    CHECK(gpu_detector_info(gpu_detector_create(graph, {.across_classes = true})).nms_iou == 0.7f);
    CHECK(gpu_detector_info(gpu_detector_create(graph, {.nms_iou = 0.5f})).nms_iou == 0.5f);
}

TEST_CASE("a result is truncated when the model's own suppression reaches our bound on it") {
    constexpr int k_boxes = 1100;
    for (const int found : {1000, k_boxes}) {
        OnnxTensor apart{"boxes", {1, k_boxes, 4}},
            scores{"scores", {1, 1, k_boxes}, {}, std::vector<double>(found, 1)};
        for (int i = 0; i < k_boxes; ++i) apart.values.insert(apart.values.end(), {0, 2.0 * i, 1, 2.0 * i + 1});
        scores.values.resize(k_boxes);
        const Graph graph =
            test::ModelText{.inputs = {{"x", {1, 3, 2, 2}}},
                            .weights = {apart,
                                        scores,
                                        test::integer_list("all", {5000}),
                                        {"half", {}, {}, {0.5}},
                                        {"row", {1, 7}, {}, {0, 0, 0, 1, 1, 0, 1}}},
                            .nodes = {{"ReduceMin", {"x"}, "least", {{"keepdims", 0}}},
                                      {"Mul", {"scores", "least"}, "seen"},
                                      {"NonMaxSuppression", {"boxes", "seen", "all", "half", "half"}, "kept"},
                                      {"Identity", {"row"}, "y"}}}
                .load();
        const auto head = detector_head_for(graph, "yolov7");
        GpuDetector detector = gpu_detector_create(graph, {.head = &head.value});
        REQUIRE_OK(gpu_detector_run(detector, test::TestPicture({2, 2}, PixelFormat::rgba8, 255).upload()));
        const DetectorResult result = *gpu_detector_read(detector);
        CHECK(result.detections.size() == 1);
        CHECK(result.truncated == (found > 1024));
    }
}

TEST_CASE("a host's head that does not fit the model is refused with the cause") {
    const Graph graph = load_toy("YOLOv8-seg");
    const auto with = [&](auto change) {
        DetectorHeadDesc head = *detector_head_for(graph);
        change(head);
        return gpu_detector_create(graph, {.head = &head});
    };
    CHECK_REFUSED(with([](auto& h) { h = {}; }), invalid_argument, "box");
    CHECK_REFUSED(with([](auto& h) { h.box.column = 4; }), invalid_argument, "4 columns from column 4");
    CHECK_REFUSED(with([](auto& h) { h.scores.outputs = {2}; }), invalid_argument, "output 2");
    CHECK_REFUSED(with([](auto& h) { h.object.outputs = {1}; }), invalid_argument, "96 rows");
    CHECK_REFUSED(with([](auto& h) { h.coding = BoxCoding::log_size; }), invalid_argument, "needs 24");
    CHECK_REFUSED(with([](auto& h) { h.labels.pop_back(); }), invalid_argument, "1 labels");
    CHECK_REFUSED(with([](auto& h) { h.prototypes = 0; }), invalid_argument, "[1, 7, 24]");
    CHECK_REFUSED(with([](auto& h) { h.point_count = 3; }), invalid_argument, "points");
    CHECK_REFUSED(with([](auto& h) { h.class_power = NAN; }), invalid_argument, "power");
}

TEST_CASE("each real detector is recognised and finds its stored boxes" * test::needs_data() * test::slow()) {
    for (const Model& model : k_models) {
        CAPTURE(model.folder);
        GpuDetector detector = gpu_detector_create(onnx_load_detector(file(model, "model.onnx")));
        REQUIRE_OK(detector);
        CHECK(gpu_detector_info(detector).family == model.family);
        REQUIRE_OK(gpu_detector_run(detector, stored_picture(model).upload()));
        check_detections(model, gpu_detector_read(detector)->detections);
    }
}

TEST_CASE("each real detector finds the same boxes in half precision" * test::needs_data() * test::slow()) {
    for (const Model& model : k_models) {
        CAPTURE(model.folder);
        GpuDetector detector = gpu_detector_create(onnx_load_detector(file(model, "model.onnx")),
                                                   {.network = {.precision = Precision::fp16}});
        REQUIRE_OK(gpu_detector_run(detector, stored_picture(model).upload()));
        const DetectorResult result = gpu_detector_read(detector).value;
        CHECK(!result.overflowed);
        check_detections(model, result.detections, 0.95f, 0.02f);
    }
}

TEST_CASE("a detector takes rendered frames in a hostile host, and neither waits nor allocates") {
    const Graph graph = load_toy("YuNet");
    const GpuImage image = test::toy_picture("YuNet").upload(Origin::bottom_left);
    const ImageView view{gpu_image_texture(image), Origin::bottom_left};
    const test::HostileHost host;
    GpuDetector detector = gpu_detector_create(graph, {.frames_in_flight = 2});
    REQUIRE_OK(detector);
    CHECK(gpu_detector_info(detector).input_size == glm::ivec2(96, 64));
    CHECK_REFUSED(gpu_detector_read(detector), not_ready, "");

    const ContextStats before = test::stats();
    for (const int frame : {10, 20}) REQUIRE_OK(gpu_detector_run(detector, view, frame));
    CHECK_REFUSED(gpu_detector_run(detector, ImageView{}), invalid_argument, "texture");
    CHECK_REFUSED(gpu_detector_set_thresholds(detector, NAN, 0.5f), invalid_argument, "min_score");
    REQUIRE_OK(gpu_detector_set_thresholds(detector, 0.99f, 0.45f));
    REQUIRE_OK(gpu_detector_run(detector, view, 30));
    Result<DetectorResult> result;
    while ((result = gpu_detector_poll(detector)).status.code == StatusCode::not_ready) {
    }
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);
    CHECK(result->frame == 20);
    CHECK(result->dropped == 1);
    check_toy_detections("YuNet", result->detections);
    CHECK(network_info(*gpu_detector_network(detector)).input_shapes.at(0) ==
          tensor_shape(*gpu_detector_input(detector)));

    result = gpu_detector_read(detector);
    CHECK(result->frame == 30);
    CHECK(result->detections.empty());
    CHECK(test::download<std::uint32_t>(gpu_detector_buffer(detector))[0] == 0);
    gpu_detector_destroy(detector);
    CHECK(gpu_detector_network(detector) == nullptr);
    CHECK(gpu_detector_input(detector) == nullptr);
    CHECK_REFUSED(gpu_detector_run(detector, view), empty_object, "empty");
}

TEST_CASE("a detector's input size follows the picture, or the caller") {
    const auto load = [](const OnnxDetectorDesc& desc) { return load_toy("YuNet", desc); };
    using Shape = std::vector<std::int64_t>;
    CHECK(load({}).inputs.at(0).shape == Shape{1, 3, 256, 320});
    CHECK(load({.picture_size = {1920, 1080}}).inputs.at(0).shape == Shape{1, 3, 192, 320});
    CHECK(load({.picture_size = {3, 400}}).inputs.at(0).shape == Shape{1, 3, 320, 32});
    CHECK(load({.input_size = {640, 480}}).inputs.at(0).shape == Shape{1, 3, 480, 640});
    CHECK_REFUSED(load({.input_size = {100, 96}}), invalid_argument, "100x96");
    test::ModelText noted = test::toy_detector("YuNet");
    noted.metadata = {{"imgsz", "[640, 640]"}, {"stride", "64"}};
    const test::TempDir folder;
    test::write_file(folder / "noted.onnx", noted.bytes());
    CHECK(onnx_load_detector(folder / "noted.onnx").inputs.at(0).shape == Shape{1, 3, 512, 640});
    const Graph fixed = load_toy("YOLOX", {.input_size = {256, 192}});
    CHECK(fixed.status.message.ends_with("exported for 96x64 and may not allow 256x192"));
}

TEST_CASE("a classifier or a missing file is no detector") {
    const test::TempDir folder;
    const test::ModelText classifier{.inputs = {{"x", {1, 3, 32, 32}}}, .nodes = {{"GlobalAveragePool", {"x"}, "y"}}};
    test::write_file(folder / "model.onnx", classifier.bytes());
    CHECK_REFUSED(gpu_detector_create(onnx_load_detector(folder / "model.onnx")), unsupported, "YOLOX");
    CHECK_REFUSED(gpu_detector_create(onnx_load_detector("no such model")), io_error, "no such model");
}
