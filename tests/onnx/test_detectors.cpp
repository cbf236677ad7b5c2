// The detector on a generated model of each family, and on the four real ones. Each real one's stored input is turned
// back into a picture, so no image decoder is needed; tests/demo runs them on the full-size pictures.
#include "gfx/nn/gpu_detector.h"
#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "model_text.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"
#include "toy_detectors.h"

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

void check_detections(const Model& model, const std::vector<Detection>& found) {
    std::ifstream csv(file(model, "detections.csv"));
    csv.ignore(100, '\n');
    const glm::vec2 scale = glm::vec2(model.picture_size) / glm::vec2(640, 480);
    std::size_t count = 0;
    Detection e;
    for (char comma = 0; csv >> e.box.x >> comma >> e.box.y >> comma >> e.box.w >> comma >> e.box.h >> comma >>
                         e.score >> comma >> e.class_id;) {
        const Detection& d = found.at(count++);
        CHECK(box_iou(d.box, {e.box.x * scale.x, e.box.y * scale.y, e.box.w * scale.x, e.box.h * scale.y}) > 0.995f);
        CHECK(std::abs(d.score - e.score) < 1e-3f);
        CHECK(d.class_id == e.class_id);
    }
    CHECK(count >= 3);
    CHECK(found.size() == count);
}

test::TestPicture toy_picture(const std::string& family) {
    test::TestPicture picture({192, 96}, PixelFormat::rgba8, test::k_toy_ground);
    const Box box = test::toy_detection(family).box;
    test::TestPicture patch(glm::vec2(box.w, box.h), PixelFormat::rgba8);
    std::ranges::fill(patch.pixels, test::k_toy_colour);
    picture.paste(patch, glm::vec2(box.x, box.y));
    return picture;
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
        REQUIRE_OK(gpu_detector_run(detector, toy_picture(family).upload()));
        check_toy_detections(family, gpu_detector_read(detector)->detections);
    }
}

TEST_CASE("each real detector is recognised and finds its stored boxes" * test::needs_data()) {
    for (const Model& model : k_models) {
        CAPTURE(model.folder);
        GpuDetector detector = gpu_detector_create(onnx_load_detector(file(model, "model.onnx")));
        REQUIRE_OK(detector);
        CHECK(gpu_detector_info(detector).family == model.family);
        REQUIRE_OK(gpu_detector_run(detector, stored_picture(model).upload()));
        check_detections(model, gpu_detector_read(detector)->detections);
    }
}

TEST_CASE("a detector takes rendered frames in a hostile host, and neither waits nor allocates") {
    const Graph graph = load_toy("YuNet");
    const GpuImage image = toy_picture("YuNet").upload(Origin::bottom_left);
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
