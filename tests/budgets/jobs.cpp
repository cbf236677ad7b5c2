#include "jobs.h"

#include "gfx/gpu_histogram_1d.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/nn/gpu_points.h"
#include "gfx/nn/gpu_suppressor.h"
#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/onnx/onnx_picture_model.h"
#include "gfx/onnx/onnx_tracker.h"
#include "gfx/vision/gpu_background.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_mask_refiner.h"
#include "gfx/vision/gpu_matcher.h"
#include "gfx/vision/gpu_tracker.h"
#include "onnx/model_text.h"
#include "onnx/toy_detectors.h"
#include "onnx/toy_pictures.h"
#include "onnx/toy_tracker.h"
#include "onnx/toy_transformer.h"
#include "reference/layer_cases.h"

#include <glm/vec3.hpp>

#include <stdexcept>

namespace budgets {

using namespace fn::gfx;

namespace {

constexpr glm::ivec2 k_frame_size{1280, 720};

void must(const Status& status) {
    if (!status) throw std::runtime_error(status.message);
}

template <class T>
T made(T object_or_result) {
    must(object_or_result.status);
    return object_or_result;
}

GpuImage frame(PixelFormat format = PixelFormat::rgba8) {
    return made(gpu_image_create({.size = k_frame_size, .format = format}));
}

void pictures(const std::string& /*folder*/) {
    GpuImage rgb;
    for (const GpuImageDesc& desc : {GpuImageDesc{.size = k_frame_size, .yuv = YuvFormat{}},
                                     {.size = k_frame_size, .yuv = YuvFormat{.layout = YuvLayout::y_u_v}},
                                     {.size = k_frame_size, .yuv = YuvFormat{.bits = 10}, .transfer = Transfer::pq}}) {
        must(gpu_image_convert(made(gpu_image_create(desc)), rgb));
    }
}

void histograms(const std::string& /*folder*/) {
    const Ssbo words = made(ssbo_create(1024));
    for (const int bins : {256, 65536}) {
        must(gpu_histogram_1d_accumulate(made(gpu_histogram_1d_create(bins)), words, 256, 0, 1));
    }
    const ImageHistogramDesc descs[] = {
        {},
        {.channels = {Channel::log_luminance}, .min = -8, .max = 8},
        {.channels = {Channel::hue}, .bins = 180, .rows = HistogramRows{.bins = 256}},
    };
    using enum PixelFormat;
    const GpuImage mask = frame(r8);
    for (const PixelFormat format : {rgba8, srgb8_alpha8, rgba16, rgba16f}) {
        const GpuImage image = frame(format);
        for (const ImageHistogramDesc& desc : descs) {
            GpuImageHistogram histogram = made(gpu_image_histogram_create(desc));
            must(gpu_image_histogram_update(histogram, image));
            must(gpu_image_histogram_update_boxes(histogram, image, {words, 1}, {.mask = mask}));
            GpuHistogramStats stats = made(gpu_histogram_stats_create(gpu_image_histogram_view(histogram)));
            must(gpu_histogram_stats_update(stats, gpu_image_histogram_view(histogram)));
        }
    }
}

void correlation(const std::string& /*folder*/) {
    for (const int taps : {2, 32, 4096}) made(gpu_correlator_create({1 << 16, taps, 1, SignalMean::whole}));
}

void search(const std::string& /*folder*/) {
    const GpuImage image = frame();
    for (const MatchScore score : {MatchScore::correlation, MatchScore::squared_difference}) {
        for (const bool colour : {false, true}) {
            GpuMatcher matcher = made(gpu_matcher_create({.score = score, .colour = colour, .min_scale = 0.5f}));
            for (const TemplateAlpha alpha : {TemplateAlpha::ignored, TemplateAlpha::straight}) {
                must(gpu_matcher_set_template(matcher, {.image = image, .rect = Rect{0, 0, 96, 32}, .alpha = alpha}));
                must(gpu_matcher_update(matcher, image));
            }
        }
    }
}

void matching(const std::string& /*folder*/) {
    const GpuImage image = frame();
    for (const MatcherDesc& desc : {MatcherDesc{},
                                    {.colour = true, .max_peaks = 16},
                                    {.score = MatchScore::squared_difference},
                                    {.score = MatchScore::squared_difference, .colour = true}}) {
        GpuMatcher matcher = made(gpu_matcher_create(desc));
        for (const int side : {8, 16, 32, 128}) {
            must(gpu_matcher_set_template(matcher, {image, Rect{0, 0, side, side}}));
            must(gpu_matcher_update(matcher, image));
        }
        must(gpu_matcher_set_template(matcher, {image, Rect{0, 0, 24, 24}, image}));
        must(gpu_matcher_update(matcher, image));
    }
}

void track(TrackerDesc desc) {
    desc.max_delay = 2;
    const GpuImage image = frame();
    const Ssbo boxes = made(ssbo_create(sizeof(Box)));
    const Detection detections[] = {{{300, 200, 60, 90}, 1, 0}};
    GpuTracker tracker = made(gpu_tracker_create(desc));
    const TrackId id = *made(gpu_tracker_add(tracker, image, Box{100, 100, 64, 64}));
    for (int i = 0; i < 3; ++i) made(gpu_tracker_update(tracker, image));
    must(gpu_tracker_associate(tracker, 0, detections));
    must(gpu_tracker_associate_boxes(tracker, 2, {boxes, 1}));
    made(gpu_tracker_inspect(tracker, id));
}

void siamese(const std::string& folder) {
    const TrackerModel model = made(onnx_load_tracker(test::write_toy_tracker(folder)));
    track({.method = TrackerMethod::siamese, .model = &model});
}

void identities(const std::string& folder) {
    const ReidModel reid = made(onnx_load_reid(test::write_toy_reid(folder)));
    track({.method = TrackerMethod::ncc, .rules = TrackerRules::identities, .reid = &reid});
    track({.method = TrackerMethod::ncc, .max_tracks = 1024, .rules = TrackerRules::identities});
}

void crops_and_points(const std::string& folder) {
    constexpr TensorShape k_batch{8, 3, 24, 24};
    const GpuImage image = frame();
    const Ssbo boxes = made(ssbo_create(64 * sizeof(Box)));
    Tensor batch = made(tensor_create(k_batch));
    Network network = made(network_create(made(onnx_load(test::write_toy_points(folder))), {.max_items = k_batch.n}));
    for (const ImageFilter filter : {ImageFilter::area, ImageFilter::bilinear}) {
        GpuCrops crops = made(gpu_crops_create(k_batch, {.filter = filter}));
        GpuPoints points = made(gpu_points_create(crops, {.points = 2, .values = 3}));
        must(gpu_crops_update(crops, batch, image, {boxes, 64}));
        must(gpu_crops_update(crops, batch, image, {boxes, 64}, CropTurns{boxes}));
        must(network_run_items(network, batch, gpu_crops_buffer(crops)));
        must(gpu_points_update(points, crops, network_info(network).outputs[0]));
    }
}

void detectors(const std::string& folder) {
    const GpuImage image = frame();
    for (const std::string& family : test::k_detector_families) {
        GpuDetector detector = made(gpu_detector_create(onnx_load_detector(test::write_toy_detector(folder, family))));
        must(gpu_detector_run(detector, image));
    }
    const GpuDetector segmenter = made(gpu_detector_create(test::toy_detector("YOLOv8-seg").load()));
    must(gpu_detector_draw_masks(segmenter, made(gpu_image_create({.size = {64, 64}}))));
    GpuSuppressor suppressor = made(gpu_suppressor_create({.max_boxes = 100'000}));
    must(gpu_suppressor_update(suppressor, gpu_detector_boxes(segmenter)));
}

void masks(const std::string& folder) {
    const GpuImage image = frame(), target = frame();
    const Graph graph = made(onnx_load_picture_model(test::write_toy_matting(folder)));
    const PictureModelDesc descs[] = {{.own_range = true, .palette = Palette::heat},
                                      {.output = 0},
                                      {.output = 0, .values = PictureValues::argmax, .palette = Palette::classes}};
    for (const PictureModelDesc& desc : descs) {
        GpuPictureModel model = made(gpu_picture_model_create(graph, desc));
        must(gpu_picture_model_run(model, image, target));
    }
    made(gpu_mask_refiner_create());
    made(gpu_background_create());
}

void gates(const std::string& /*folder*/) {
    const auto weights = [](const char* name, std::int64_t outputs, std::int64_t inputs) {
        return OnnxTensor{.name = name, .shape = {outputs, inputs, 1, 1}, .values = std::vector(outputs * inputs, 0.5)};
    };
    for (const glm::ivec3 sizes :
         {glm::ivec3(16, 64, 8), {240, 14, 64}, {1024, 8, 16}, {1152, 7, 48}, {256, 16, 256}}) {
        const test::ModelText block{.inputs = {{"x", {1, sizes.x, sizes.y, sizes.y}}},
                                    .weights = {weights("u", sizes.z, sizes.x), weights("v", sizes.x, sizes.z)},
                                    .nodes = {{"GlobalAveragePool", {"x"}, "means"},
                                              {"Conv", {"means", "u"}, "hidden"},
                                              {"Conv", {"hidden", "v"}, "logits"},
                                              {"Sigmoid", {"logits"}, "y"}}};
        made(network_create(block.load()));
    }
}

void transformers(const std::string& /*folder*/) {
    const Graph block = made(test::ToyTransformer{.tokens = 197, .width = 192, .heads = 3}.model().load());
    for (const Precision precision : {Precision::fp32, Precision::fp16})
        made(network_create(block, {.precision = precision}));
    made(network_create(test::ToyAttention{8, 2048, 2048, 64, 64}.model().load()));
    const test::ModelText apart{.inputs = {{"a", {4, 256, 64}}, {"b", {4, 64, 1000}}},
                                .nodes = {{"MatMul", {"a", "b"}, "scores"}, {"Softmax", {"scores"}, "y"}}};
    made(network_create(apart.load()));
}

// One of each kernel that mixes channels, at sizes of YOLO's and MobileNet's.
void halves(const std::string& /*folder*/) {
    test::ModelText chain{.inputs = {{"0", {1, 3, 320, 320}}}};
    int inputs = 3;
    // The outputs, the kernel, the stride and the groups.
    for (const glm::ivec4 layer : {glm::ivec4(32, 3, 2, 1),
                                   {64, 3, 2, 1},
                                   {64, 3, 1, 1},
                                   {128, 1, 1, 1},
                                   {128, 3, 2, 128},
                                   {32, 1, 1, 1},
                                   {32, 3, 2, 1},
                                   {96, 1, 1, 1},
                                   {96, 3, 1, 96}}) {
        const std::string from = std::to_string(chain.weights.size()), to = std::to_string(chain.weights.size() + 1);
        chain.weights.push_back(test::random_weights("w" + to, {layer.x, inputs / layer.w, layer.y, layer.y}));
        chain.nodes.push_back(
            {"Conv",
             {from, "w" + to},
             "sum" + to,
             {{"strides", test::Integers(2, layer.z)}, {"pads", test::Integers(4, layer.y / 2)}, {"group", layer.w}}});
        chain.nodes.push_back({"Relu", {"sum" + to}, to});
        chain.outputs = {to};
        inputs = layer.x;
    }
    made(network_create(chain.load(), {.precision = Precision::fp16}));
}

void layers(const std::string& /*folder*/) {
    using reference::square_conv;
    const std::pair<TensorShape, ConvDesc> convolutions[] = {
        {{1, 64, 56, 56}, square_conv(64, 3)},
        {{1, 64, 224, 224}, square_conv(64, 3)},
        {{1, 3, 640, 640}, square_conv(32, 3, 2)},
        {{1, 64, 80, 80}, square_conv(128, 3, 2)},
        {{1, 128, 80, 80}, square_conv(128, 1)},
        {{1, 288, 22, 22}, square_conv(96, 1)},
        {{1, 256, 4, 5}, square_conv(6, 3)},
        {{1, 128, 80, 80}, square_conv(128, 3, 1, 128)},
        {{1, 240, 16, 16}, square_conv(240, 5, 1, 240)},
        {{1, 96, 56, 56}, square_conv(96, 7, 1, 96)},
        {{1, 3, 224, 224}, square_conv(64, 7, 2)},
    };
    reference::Random random(1);
    for (const auto& [shape, desc] : convolutions) {
        reference::ConvCase conv(random, shape, desc);
        conv.desc.activation = {ActivationKind::relu};
        made(layer_create_conv(shape, conv.desc));
    }
    constexpr TensorShape k_maps{1, 32, 28, 28};
    reference::ConvCase trained(random, k_maps, square_conv(32, 3));
    trained.desc.trainable = true;
    made(layer_create_conv(k_maps, trained.desc));
    made(layer_create_pool(k_maps, {.argmax = true}));
    made(layer_create_pool(k_maps, {.kind = PoolKind::global_average}));
    made(layer_create_softmax(k_maps));
}

} // namespace

const std::map<std::string, void (*)(const std::string&)>& jobs() {
    static const std::map<std::string, void (*)(const std::string&)> all{
        {"pictures", pictures},
        {"histograms", histograms},
        {"correlation", correlation},
        {"matching", matching},
        {"search", search},
        {"dcf", [](const std::string&) { track({.method = TrackerMethod::dcf}); }},
        {"ncc", [](const std::string&) { track({.method = TrackerMethod::ncc}); }},
        {"siamese", siamese},
        {"identities", identities},
        {"crops", crops_and_points},
        {"detectors", detectors},
        {"masks", masks},
        {"gates", gates},
        {"transformers", transformers},
        {"halves", halves},
        {"layers", layers},
    };
    return all;
}

void compile_model(const std::string& path) {
    made(network_create(made(onnx_load(path))));
}

} // namespace budgets
