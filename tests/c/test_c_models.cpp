// Detectors, networks, crops and masks give the same bits in C as in C++.
#include "c_api.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/nn/gpu_points.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/onnx/onnx_picture_model.h"
#include "gfx/vision/gpu_background.h"
#include "gfx/vision/gpu_mask_refiner.h"
#include "gfx/vision/gpu_tracker.h"
#include "onnx/toy_detector_picture.h"
#include "onnx/toy_pictures.h"
#include "support/test_picture.h"

#include <glad/gl.h>

#include <algorithm>

using namespace fn::gfx;
using namespace test;

namespace {

/// A texture for each API to write.
struct Targets {
    GpuImage of_c, of_cpp;
    fngfx_picture picture;

    explicit Targets(glm::ivec2 size)
        : of_c(gpu_image_create({.size = size})), of_cpp(gpu_image_create({.size = size})), picture(c_picture(of_c)) {}

    void check_same() const {
        const glm::ivec2 size = gpu_image_desc(of_c).size;
        std::vector<std::uint32_t> found(static_cast<std::size_t>(size.x) * size.y), expected = found;
        REQUIRE_OK(gpu_image_readback(of_c, std::as_writable_bytes(std::span(found))));
        REQUIRE_OK(gpu_image_readback(of_cpp, std::as_writable_bytes(std::span(expected))));
        CHECK(found == expected);
        CHECK(std::ranges::min(expected) != std::ranges::max(expected));
    }
};

void check_same_points(fngfx_handle handle, const std::vector<glm::vec4>& expected) {
    std::vector<glm::vec4> points(expected.size());
    REQUIRE(!points.empty());
    C_OK(fngfx_get_points(handle, &points[0].x, 4 * points.size()));
    CHECK(points == expected);
}

std::vector<float> c_output(fngfx_network network, std::size_t count) {
    std::vector<float> values(count);
    C_OK(fngfx_get_output(network, 0, values.data(), count));
    return values;
}

/// y is 500.25 times x. In half precision a stored tensor overflows on an x over 65.
ModelText c_amplifier(const Integers& shape) {
    const auto diagonal = [](const char* name, double by) {
        return OnnxTensor{.name = name, .shape = {3, 3, 1, 1}, .values = {by, 0, 0, 0, by, 0, 0, 0, by}};
    };
    return {.inputs = {{"x", shape}},
            .weights = {diagonal("up", 1000.5), diagonal("down", 0.5)},
            .nodes = {{"Conv", {"x", "up"}, "large"}, {"Conv", {"large", "down"}, "y"}}};
}

} // namespace

TEST_CASE("c: a detector's boxes, points and masks equal C++'s") {
    CContext c;
    const TempDir folder;
    for (const std::string family : {"YOLOv8-pose", "YOLOv8-seg"}) {
        const std::string path = write_toy_detector(folder.path, family);
        fngfx_detector_desc desc = c_defaults(fngfx_detector_defaults);
        DetectorDesc same;
        if (family == "YOLOv8-pose") {
            desc.family = "yolov8";
            same.min_score = desc.min_score = 0.4f;
            same.nms_iou = desc.nms_iou = 0.6f;
            same.max_detections = desc.max_detections = 7;
        }
        const fngfx_graph graph = c.make(fngfx_onnx_load_detector, path.c_str(), nullptr);
        const fngfx_detector detector = c.make(fngfx_detector_create, graph, &desc);
        C_OK(fngfx_destroy(graph));
        GpuDetector peer = gpu_detector_create(onnx_load_detector(path), same);
        const DetectorInfo known = gpu_detector_info(peer);
        fngfx_detector_info info{.size = sizeof info};
        C_OK(fngfx_detector_describe(detector, &info));
        CHECK(same_bits(info.input_size, known.input_size));
        CHECK(std::tuple(info.classes, info.points, info.masks != 0, info.min_score, info.nms_iou) ==
              std::tuple(known.classes, known.points, known.masks, known.min_score, known.nms_iou));
        CHECK(info.family == known.family);
        CHECK(std::vector<std::string>(info.labels, info.labels + known.labels.size()) == known.labels);

        const GpuImage image = toy_picture(family).upload();
        const fngfx_picture picture = c_picture(image);
        C_OK(fngfx_detector_run(detector, &picture, 41));
        REQUIRE_OK(gpu_detector_run(peer, image));
        const Result<DetectorResult> expected = gpu_detector_read(peer);
        const fngfx_result result = c_fetch(detector);
        REQUIRE(result.count == 1);
        CHECK(result.frame == 41);
        CHECK(same_bits(c_records(fngfx_get_detections, detector, 1)[0], expected->detections.at(0)));
        CHECK(c_download(detector) == download<std::uint32_t>(gpu_detector_buffer(peer)));
        if (known.masks) {
            const Targets masks({48, 24});
            C_OK(fngfx_detector_draw_masks(detector, &masks.picture, 0, 1, 2, 1));
            REQUIRE_OK(gpu_detector_draw_masks(peer, masks.of_cpp, {0, 1, {2, 1}}));
            masks.check_same();
        } else {
            check_same_points(detector, expected->points);
            CHECK(c_download(detector, 1) == download<std::uint32_t>(gpu_detector_points(peer)));
        }

        const auto count_now = [&] {
            C_OK(fngfx_detector_run(detector, &picture, 0));
            return c_fetch(detector).count;
        };
        const std::int32_t other_class = 0;
        C_OK(fngfx_detector_set_classes(detector, &other_class, 1));
        CHECK(count_now() == (expected->detections[0].class_id == 0 ? 1 : 0));
        C_OK(fngfx_detector_set_classes(detector, nullptr, 0));
        CHECK(count_now() == 1);
        C_OK(fngfx_detector_set_thresholds(detector, 0.95f, 0.5f));
        CHECK(count_now() == 0);
    }
}

TEST_CASE("c: boxes go from a detector through a tracker, crops and a network to points on the GPU, as in C++") {
    CContext c;
    const TempDir folder;
    const std::string finder = write_toy_detector(folder.path, "YOLOv8-pose"), marker = write_toy_points(folder.path);
    const GpuImage image = toy_picture("YOLOv8-pose").upload();
    const fngfx_picture picture = c_picture(image);
    const Ssbo ends = make_ssbo(std::vector<float>{9, 0, 0, 4, 1, 9, 0, 0, 4, 1});

    GpuDetector detector_peer = gpu_detector_create(onnx_load_detector(finder));
    GpuTracker tracker_peer = gpu_tracker_create({.method = TrackerMethod::ncc, .max_tracks = 2});
    Network network_peer = network_create(onnx_load(marker), {.max_items = 2});
    Tensor batch = tensor_create(network_info(network_peer).input_shapes.at(0));
    GpuCrops crops_peer = gpu_crops_create(tensor_shape(batch), {.margin = 0.3f,
                                                                 .fit = CropFit::square,
                                                                 .angle = 0.1f,
                                                                 .mean = {0, 0.01f, 0, 0},
                                                                 .scale = {1.1f, 1, 1, 1},
                                                                 .fill = {0, 0, 0.5f, 0}});
    GpuPoints points_peer = gpu_points_create(crops_peer, {.points = 2, .values = 3, .depth = true});
    REQUIRE_OK(gpu_tracker_update(tracker_peer, image));
    REQUIRE_OK(gpu_detector_run(detector_peer, image));
    REQUIRE_OK(gpu_tracker_associate_boxes(tracker_peer, 0, gpu_detector_boxes(detector_peer)));
    REQUIRE_OK(gpu_crops_update(crops_peer, batch, image, gpu_tracker_boxes(tracker_peer), CropTurns{ends, 20, 4, 12}));
    REQUIRE_OK(network_run_items(network_peer, batch, gpu_crops_buffer(crops_peer)));
    REQUIRE_OK(gpu_points_update(points_peer, crops_peer, network_info(network_peer).outputs[0]));
    const CropPoints expected = gpu_points_read(points_peer)->items.at(0);

    const fngfx_detector detector =
        c.make(fngfx_detector_create, c.make(fngfx_onnx_load_detector, finder.c_str(), nullptr), nullptr);
    fngfx_tracker_desc tracker_desc = c_defaults(fngfx_tracker_defaults);
    tracker_desc.method = FNGFX_METHOD_NCC;
    tracker_desc.max_tracks = 2;
    const fngfx_tracker tracker = c.make(fngfx_tracker_create, &tracker_desc);
    fngfx_network_desc network_desc = c_defaults(fngfx_network_defaults);
    network_desc.max_items = 2;
    const fngfx_network network =
        c.make(fngfx_network_create, c.make(fngfx_onnx_load, marker.c_str(), nullptr), &network_desc);
    fngfx_port input{.size = sizeof input}, output = input;
    C_OK(fngfx_network_input(network, 0, &input));
    C_OK(fngfx_network_output(network, 0, &output));
    fngfx_crops_desc crops_desc = c_defaults(fngfx_crops_defaults);
    crops_desc.margin = 0.3f;
    crops_desc.square = 1;
    crops_desc.angle = 0.1f;
    crops_desc.mean[1] = 0.01f;
    crops_desc.scale[0] = 1.1f;
    crops_desc.fill[2] = 0.5f;
    const fngfx_crops crops = c.make(fngfx_crops_create, &input.shape, &crops_desc);
    fngfx_points_desc points_desc = c_defaults(fngfx_points_defaults);
    points_desc.points = 2;
    points_desc.values = 3;
    points_desc.depth = 1;
    const fngfx_points points = c.make(fngfx_points_create, crops, &points_desc);
    const fngfx_boxes detected = c_boxes(detector), tracked = c_boxes(tracker);
    const fngfx_turns turns{sizeof turns, 20, {0, ends.bytes, ends.id}, 4, 8};
    fngfx_buffer items{};
    C_OK(fngfx_buffer_of(crops, 0, &items));
    C_OK(fngfx_tracker_update(tracker, &picture, nullptr));
    C_OK(fngfx_detector_run(detector, &picture, 0));
    C_OK(fngfx_tracker_associate_boxes(tracker, 0, &detected));
    C_OK(fngfx_crops_update(crops, network, 0, &picture, &tracked, &turns));
    C_OK(fngfx_network_run(network, &items));
    C_OK(fngfx_points_update(points, crops, &output.buffer));

    std::vector<std::uint32_t> cut(input.buffer.bytes / 4);
    C_OK(fngfx_buffer_read(&input.buffer, cut.data()));
    CHECK(cut == download<std::uint32_t>(tensor_buffer(batch)));
    for (const fngfx_handle handle : {crops, points}) {
        REQUIRE(c_fetch(handle).count == 1);
        const fngfx_crop crop = c_records(fngfx_get_crops, handle, 1)[0];
        const Crop found{{crop.origin[0], crop.origin[1]},
                         {crop.right[0], crop.right[1]},
                         {crop.down[0], crop.down[1]},
                         {crop.box.x, crop.box.y, crop.box.w, crop.box.h},
                         crop.score,
                         crop.class_id,
                         crop.id,
                         crop.record};
        CHECK(same_bits(found, expected.crop));
    }
    check_same_points(points, expected.points);
    CHECK(c_download(points) == download<std::uint32_t>(gpu_points_buffer(points_peer)));
}

TEST_CASE("c: a network takes pictures, values and its own output, and tells of an overflow in half precision") {
    CContext c;
    const std::vector<std::byte> bytes = c_amplifier({1, 3, -1, -1}).bytes();
    const std::uint32_t rank = 4;
    const std::int64_t sizes[] = {1, 3, 8, 6};
    const fngfx_onnx_shapes shapes{sizeof shapes, 1, &rank, sizes};
    const fngfx_graph graph = c.make(fngfx_onnx_load_bytes, bytes.data(), bytes.size(), &shapes);
    const fngfx_network network = c.make(fngfx_network_create, graph, nullptr);
    std::uint32_t inputs = 0, outputs = 0;
    C_OK(fngfx_network_ports(network, &inputs, &outputs));
    CHECK((inputs == 1 && outputs == 1));
    fngfx_port port{.size = sizeof port};
    C_OK(fngfx_network_output(network, 0, &port));
    CHECK(port.name == std::string("y"));
    CHECK(same_bits(port.shape, TensorShape{1, 3, 8, 6}));
    C_REFUSED(fngfx_network_input(network, 1, &port), INVALID_ARGUMENT, "input is 1; it must be below 1");

    const GpuImage image = c_frame(0);
    const fngfx_picture picture = c_picture(image);
    const fngfx_input_desc desc{sizeof desc,
                                FNGFX_FIT_LETTERBOX_CENTRE,
                                FNGFX_FILTER_AREA,
                                FNGFX_ORDER_BGR,
                                {0.1f, 0.2f, 0.3f},
                                {2, 3, 4},
                                0.5f,
                                {10, 20, 90, 60}};
    fngfx_rect filled{};
    C_OK(fngfx_network_set_picture(network, 0, &picture, &desc, &filled));
    C_OK(fngfx_network_run(network, nullptr));
    C_OK(fngfx_network_request(network, 17));
    Network peer = network_create(onnx_load(bytes, {.inputs = {{.shape = {1, 3, 8, 6}}}}));
    Tensor input = tensor_create({1, 3, 8, 6});
    CHECK(same_bits(filled, *tensor_from_image(input, image,
                                               {{10, 20, 90, 60},
                                                ImageFit::letterbox_centre,
                                                ImageFilter::area,
                                                ChannelOrder::bgr,
                                                {0.1f, 0.2f, 0.3f},
                                                {2, 3, 4},
                                                0.5f})));
    REQUIRE_OK(network_run(peer, input));
    glFinish();
    CHECK(c_fetch(network, FNGFX_POLL).frame == 17);
    CHECK(c_output(network, 144) == network_read(peer)->outputs.at(0));

    fngfx_network_desc half = c_defaults(fngfx_network_defaults);
    half.precision = FNGFX_FP16;
    const fngfx_network in_halves = c.make(fngfx_network_create, graph, &half);
    const auto run = [&](fngfx_network which) {
        C_OK(fngfx_network_run(which, nullptr));
        return c_fetch(which).overflowed;
    };
    C_OK(fngfx_network_set_values(in_halves, 0, std::vector(144, 0.5f).data(), 144));
    CHECK(run(in_halves) == 0);
    CHECK(c_output(in_halves, 144) == std::vector(144, 250.125f));
    C_OK(fngfx_network_set_from_output(network, 0, in_halves, 0));
    CHECK(run(network) == 0);
    CHECK(c_output(network, 144) == std::vector(144, 125125.03125f));
    C_OK(fngfx_network_set_from_output(in_halves, 0, in_halves, 0));
    CHECK(run(in_halves) == 1);
    C_OK(fngfx_network_set_zeros(in_halves, 0));
    CHECK(run(in_halves) == 0);
    CHECK(c_output(in_halves, 144) == std::vector(144, 0.0f));
}

TEST_CASE("c: a picture model, the refiner and the background equal C++'s") {
    CContext c;
    const TempDir folder;
    const std::string path = write_toy_matting(folder.path);
    const fngfx_onnx_sizes sizes{sizeof sizes, {48, 32}};
    fngfx_input_desc input = c_defaults(fngfx_input_defaults);
    input.filter = FNGFX_FILTER_AREA;
    fngfx_picture_model_desc desc = c_defaults(fngfx_picture_model_defaults);
    desc.input = &input;
    desc.range[0] = 0.1f;
    desc.range[1] = 0.6f;
    const fngfx_picture_model model =
        c.make(fngfx_picture_model_create, c.make(fngfx_onnx_load_picture_model, path.c_str(), &sizes), &desc);
    GpuPictureModel model_peer =
        gpu_picture_model_create(onnx_load_picture_model(path, {.picture_size = {48, 32}}),
                                 {.input = {.filter = ImageFilter::area}, .range = glm::vec2(0.1f, 0.6f)});
    const PictureModelInfo known = gpu_picture_model_info(model_peer);
    fngfx_picture_model_info info{.size = sizeof info};
    C_OK(fngfx_picture_model_describe(model, &info));
    CHECK((same_bits(info.input_size, known.input_size) && same_bits(info.output_size, known.output_size)));
    CHECK((info.output == known.output && info.channels == known.channels && same_bits(info.range, known.range)));

    const fngfx_refiner_desc refiner_desc{sizeof refiner_desc, 2, 0.1f, 3, 0.5f};
    const fngfx_refiner refiner = c.make(fngfx_refiner_create, &refiner_desc);
    GpuMaskRefiner refiner_peer = gpu_mask_refiner_create({2, 0.1f, 3, 0.5f});
    const fngfx_background background = c.make(fngfx_background_create);
    GpuBackground background_peer = gpu_background_create();
    const Targets coarse({48, 32}), mask({192, 128}), out({192, 128});
    for (int frame = 0; frame < 3; ++frame) {
        const GpuImage image = c_frame(frame);
        const fngfx_picture picture = c_picture(image);
        if (frame == 2) {
            C_OK(fngfx_picture_model_reset(model));
            REQUIRE_OK(gpu_picture_model_reset(model_peer));
            C_OK(fngfx_refiner_reset(refiner));
            REQUIRE_OK(gpu_mask_refiner_reset(refiner_peer));
        }
        C_OK(fngfx_picture_model_run(model, &picture, &coarse.picture));
        REQUIRE_OK(gpu_picture_model_run(model_peer, image, coarse.of_cpp));
        coarse.check_same();
        C_OK(fngfx_refiner_run(refiner, &picture, &coarse.picture, &mask.picture));
        REQUIRE_OK(gpu_mask_refiner_run(refiner_peer, image, coarse.of_cpp, mask.of_cpp));
        mask.check_same();
        C_OK(fngfx_background_blur(background, &picture, &mask.picture, 5, &out.picture));
        REQUIRE_OK(gpu_background_blur(background_peer, image, mask.of_cpp, 5, out.of_cpp));
        out.check_same();
        C_OK(fngfx_background_replace(background, &picture, &mask.picture, &coarse.picture, &out.picture));
        REQUIRE_OK(gpu_background_replace(background_peer, image, mask.of_cpp, coarse.of_cpp, out.of_cpp));
        out.check_same();
    }
}

TEST_CASE("c: a picture model tells of an overflow in half precision") {
    CContext c;
    const std::vector<std::byte> bytes = c_amplifier({1, 3, 8, 6}).bytes();
    fngfx_input_desc input = c_defaults(fngfx_input_defaults);
    input.scale[0] = 255;
    fngfx_picture_model_desc desc = c_defaults(fngfx_picture_model_defaults);
    desc.input = &input;
    desc.precision = FNGFX_FP16;
    const fngfx_picture_model model =
        c.make(fngfx_picture_model_create, c.make(fngfx_onnx_load_bytes, bytes.data(), bytes.size(), nullptr), &desc);
    const Targets out({6, 8});
    for (const float level : {10.0f, 200.0f}) {
        const GpuImage image = TestPicture({6, 8}, PixelFormat::rgba8, level).upload();
        const fngfx_picture picture = c_picture(image);
        C_OK(fngfx_picture_model_run(model, &picture, &out.picture));
        std::int32_t overflowed = -1;
        C_OK(fngfx_picture_model_overflowed(model, FNGFX_WAIT, &overflowed));
        CHECK(overflowed == (level > 65 ? 1 : 0));
    }
}

TEST_CASE("c: a detector, a network, a picture model and a tracker load over many frames") {
    CContext c;
    const TempDir folder;
    const fngfx_loading loading = c.make(fngfx_loading_create, 0.0f);
    const auto load = [&](auto defaults, auto create, auto... graph) {
        auto desc = c_defaults(defaults);
        desc.loading = loading;
        fngfx_handle handle = 0;
        fngfx_status status = FNGFX_OK;
        float progress = 0;
        while ((status = create(graph..., &desc, &handle)) == FNGFX_NOT_READY) {
            REQUIRE(handle == 0);
            C_OK(fngfx_loading_progress(loading, &progress));
        }
        C_OK(status);
        CHECK(progress > 0);
        return handle;
    };
    const std::string finder = write_toy_detector(folder.path, "YOLOv8-pose"),
                      portrait = write_toy_portrait(folder.path);
    const fngfx_detector detector =
        load(fngfx_detector_defaults, fngfx_detector_create, c.make(fngfx_onnx_load_detector, finder.c_str(), nullptr));
    const GpuImage image = toy_picture("YOLOv8-pose").upload();
    const fngfx_picture picture = c_picture(image);
    C_OK(fngfx_detector_run(detector, &picture, 0));
    CHECK(c_fetch(detector).count == 1);
    C_OK(fngfx_destroy(detector));

    const fngfx_graph graph = c.make(fngfx_onnx_load, portrait.c_str(), nullptr);
    C_OK(fngfx_destroy(load(fngfx_network_defaults, fngfx_network_create, graph)));
    C_OK(fngfx_destroy(load(fngfx_picture_model_defaults, fngfx_picture_model_create, graph)));
    C_OK(fngfx_destroy(load(fngfx_tracker_defaults, fngfx_tracker_create)));
}
