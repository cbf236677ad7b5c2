// Networks in half precision: what stays exact, the memory, and how an overflow reaches the caller.
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/onnx/onnx_tracker.h"
#include "model_text.h"
#include "reference/layers.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"
#include "toy_detectors.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

using namespace fn::gfx;
using test::ModelText;
using test::random_weights;

namespace {

constexpr NetworkDesc k_half{.precision = Precision::fp16};

/// Makes `from`, of three channels, `gain` times as large in a stored tensor, and as it was again in `to`.
void add_swell(ModelText& model, const std::string& from, const std::string& to, double gain) {
    const auto diagonal = [](const char* name, double by) {
        return OnnxTensor{.name = name, .shape = {3, 3, 1, 1}, .values = {by, 0, 0, 0, by, 0, 0, 0, by}};
    };
    model.weights.insert(model.weights.end(), {diagonal("up", gain), diagonal("down", 1 / gain)});
    model.nodes.insert(model.nodes.begin(), {{"Conv", {from, "up"}, "swollen"}, {"Conv", {"swollen", "down"}, to}});
}

/// Gives its input back, and overflows on a value over 64.
ModelText swelling(std::int64_t height, std::int64_t width, double gain = 1023.5) {
    ModelText model{.inputs = {{"x", {1, 3, height, width}}}};
    add_swell(model, "x", "y", gain);
    return model;
}

GpuImage grey_picture(float level) {
    return test::TestPicture({96, 64}, PixelFormat::rgba8, level).upload();
}

} // namespace

TEST_CASE("the driver has arithmetic in half precision where that is required") {
    CHECK(test::limits().half_arithmetic >= (std::getenv("FNGFX_REQUIRE_HALF_ARITHMETIC") != nullptr));
    CHECK(!test::OwnContext({.baseline = true}).headless.context.info.limits.half_arithmetic);
}

TEST_CASE("weights and activations take half the memory in half precision, and a step's maps can still be captured") {
    const ModelText model{.inputs = {{"x", {1, 64, 9, 11}}},
                          .weights = {random_weights("u", {128, 64, 1, 1}), random_weights("v", {128, 128, 1, 1}),
                                      random_weights("w", {4, 128, 1, 1})},
                          .nodes = {{"Conv", {"x", "u"}, "a"}, {"Conv", {"a", "v"}, "b"}, {"Conv", {"b", "w"}, "y"}}};
    Network full = network_create(model.load()), half = network_create(model.load(), k_half);
    REQUIRE_OK(half);
    const NetworkMemory &before = network_info(full).memory, &after = network_info(half).memory;
    CHECK(after.weights < before.weights * 55 / 100);
    CHECK(after.activations < before.activations * 55 / 100);
    CHECK(network_info(full).overflow.bytes == 0);

    const Tensor input = tensor_create({1, 64, 9, 11}, test::Random(1).floats(64 * 9 * 11));
    const auto maps_of = [&](Network& network) {
        Tensor maps = tensor_create({1, 128, 9, 11});
        REQUIRE_OK(network_capture(network, {&input, 1}, 1, maps));
        return tensor_read(maps).value;
    };
    const std::vector<float> expected = maps_of(full);
    const double error =
        reference::relative_error(maps_of(half), std::vector<double>(expected.begin(), expected.end()));
    CHECK((error > 1e-5 && error < 2e-3));
}

TEST_CASE("a head's floats take the memory of earlier halves in half precision") {
    // "wide" is the largest of the halves. "sum" is larger, and of floats, as it is decoded into the result.
    constexpr std::size_t k_pixels = 256, k_sum_bytes = 32 * k_pixels * 4, k_narrow_bytes = 4 * k_pixels * 2;
    const ModelText model{.inputs = {{"x", {1, 4, 16, 16}}},
                          .weights = {random_weights("u", {48, 4, 1, 1}), random_weights("v", {4, 48, 1, 1}),
                                      random_weights("w", {32, 4, 1, 1})},
                          .nodes = {{"Conv", {"x", "u"}, "wide"},
                                    {"Conv", {"wide", "v"}, "narrow"},
                                    {"Conv", {"narrow", "w"}, "sum"},
                                    {"GlobalMaxPool", {"sum"}, "y"}}};
    test::check_graph(model.load(), k_half);
    for (const int items : {1, 3}) {
        const Network network = network_create(model.load(), {.max_items = items, .precision = Precision::fp16});
        REQUIRE_OK(network);
        CHECK(network_info(network).memory.activations == items * (k_sum_bytes + k_narrow_bytes));
    }
}

TEST_CASE("long sums are carried in floats in half precision") {
    // A half stops growing by 1 at 2,048, and ends at 65,504.
    const ModelText wide{.inputs = {{"x", {1, 8192, 1, 2}}},
                         .weights = {{.name = "w", .shape = {1, 8192, 1, 1}, .values = std::vector(8192, 10.5)}},
                         .nodes = {{"Conv", {"x", "w"}, "y"}}};
    CHECK(test::run_graph(wide.load(), {std::vector(2 * 8192, 1.0f)}, k_half) == test::Outputs{{86016, 86016}});

    ModelText pooled = swelling(256, 256, 0.5);
    pooled.nodes.back().inputs[0] = "mean";
    pooled.nodes.insert(pooled.nodes.begin() + 1, {"GlobalAveragePool", {"swollen"}, "mean"});
    pooled.weights.back().values = {2.5, 0, 0, 0, 2.5, 0, 0, 0, 2.5};
    CHECK(test::run_graph(pooled.load(), {std::vector(3 * 256 * 256, 1.0f)}, k_half) ==
          test::Outputs{{1.25, 1.25, 1.25}});
}

TEST_CASE("what is decoded into a result stays a float in half precision") {
    // Whole weights decode, as YOLOv8's do for its boxes. The sum is stored for the pool, and is no half.
    const ModelText model{.inputs = {{"x", {1, 2, 2, 2}}},
                          .weights = {{.name = "w", .shape = {1, 2, 1, 1}, .values = {1, 3}}},
                          .nodes = {{"Conv", {"x", "w"}, "sum"}, {"GlobalMaxPool", {"sum"}, "y"}}};
    CHECK(test::run_graph(model.load(), {{0, 0, 0, 0.25, 1, 1, 1, 100'001}}, k_half) == test::Outputs{{300'003.25}});
}

TEST_CASE("whole weights still decode in half precision once a scale is folded into them") {
    const ModelText model{
        .inputs = {{"x", {1, 2, 1, 2}}},
        .weights = {{.name = "w", .shape = {1, 2, 1, 1}, .values = {1, 3}}, {.name = "scale", .values = {0.125}}},
        .nodes = {{"Conv", {"x", "w"}, "sum"}, {"Mul", {"sum", "scale"}, "y"}}};
    CHECK(test::run_graph(model.load(), {{8, 0, 0, 4'001}}, k_half) == test::Outputs{{1, 1'500.375}});
}

TEST_CASE("a peak equals its pool in half precision") {
    const ModelText model{
        .inputs = {{"x", {1, 4, 8, 8}}},
        .weights = {random_weights("w", {4, 8, 1, 1})},
        .nodes = {
            {"MaxPool", {"x"}, "pool", {{"kernel_shape", test::Integers{3, 3}}, {"pads", test::Integers{1, 1, 1, 1}}}},
            {"Equal", {"x", "pool"}, "is_peak"},
            {"Cast", {"is_peak"}, "peaks", {{"to", 1}}},
            {"Concat", {"peaks", "pool"}, "both", {{"axis", 1}}},
            {"Conv", {"both", "w"}, "y"}}};
    test::check_graph(model.load(), k_half);
}

TEST_CASE("a mask is no overflow in half precision") {
    OnnxTensor mask{.name = "mask", .shape = {1, 8, 4, 4}, .values = std::vector(128, 0.0)};
    for (int i = 0; i < 128; i += 7) mask.values[i] = -1e9;
    ModelText model{.inputs = {{"x", {1, 8, 4, 4}}},
                    .weights = {mask, random_weights("v", {8, 8, 1, 1}), random_weights("w", {8, 8, 1, 1})},
                    .nodes = {{"Conv", {"x", "v"}, "scores"},
                              {"Add", {"scores", "mask"}, "masked"},
                              {"MaxPool", {"masked"}, "kept", {{"kernel_shape", test::Integers{2, 2}}}},
                              {"Conv", {"kept", "w"}, "y"}}};
    test::check_graph(model.load(), k_half);

    // One that comes from an input is known by the softmax that takes it.
    model.weights[0] = {.name = "large", .values = {6e4}};
    model.inputs.push_back({"given", {1, 8, 1, 1}});
    model.nodes.insert(model.nodes.begin(), {{"Floor", {"given"}, "off"},
                                             {"Mul", {"off", "large"}, "half_way"},
                                             {"Add", {"half_way", "half_way"}, "mask"}});
    model.nodes.end()[-2] = {"Softmax", {"masked"}, "kept", {{"axis", 1}}};
    test::check_graph(model.load(), k_half);
}

TEST_CASE("a step in half precision can read three inputs and both kinds of activations") {
    const test::Integers shape{1, 8, 6, 6};
    const ModelText model{.inputs = {{"a", shape}, {"b", shape}, {"c", shape}},
                          .weights = {random_weights("v", {8, 8, 1, 1}), random_weights("w", {8, 8, 1, 1})},
                          .nodes = {{"Conv", {"a", "v"}, "t"},
                                    {"GlobalAveragePool", {"a"}, "mean"},
                                    {"Conv", {"t", "w"}, "u"},
                                    {"Mul", {"u", "mean"}, "gated"},
                                    {"Mul", {"b", "c"}, "state"},
                                    {"Sum", {"gated", "a", "state"}, "y"}}};
    test::check_graph(model.load(), k_half);
}

TEST_CASE("a run in half precision says whether it overflowed, with no wait and no allocation") {
    const Tensor small = tensor_create({1, 3, 3, 5}, std::vector(45, 64.0f));
    std::vector<float> values(45, 1.0f);
    values.back() = -64.1f;
    const Tensor large = tensor_create({1, 3, 3, 5}, values);
    const test::HostileHost host;
    Network network = network_create(swelling(3, 5).load(), k_half);
    REQUIRE_OK(network);
    for (const bool overflows : {false, true, false}) {
        const ContextStats before = test::stats();
        REQUIRE_OK(network_run(network, overflows ? large : small));
        REQUIRE_OK(network_request(network));
        CHECK(test::stats().waits == before.waits);
        CHECK(test::stats().allocations == before.allocations);
        CHECK(network_read(network)->overflowed == overflows);
        CHECK(network_poll(network)->overflowed == overflows);
        CHECK(test::download<std::uint32_t>(network_info(network).overflow).at(0) == (overflows ? 1 : 0));
    }
    Network full = network_create(swelling(3, 5).load());
    REQUIRE_OK(network_run(full, large));
    CHECK(!network_read(full)->overflowed);
}

TEST_CASE("a last layer in half precision says that it overflowed itself, for that run alone") {
    // The second input becomes a half only as the last layer loads it.
    const ModelText model{.inputs = {{"x", {1, 4, 3, 5}}, {"late", {1, 4, 3, 5}}},
                          .weights = {random_weights("v", {4, 4, 1, 1}), random_weights("w", {4, 8, 1, 1})},
                          .nodes = {{"Conv", {"x", "v"}, "early"},
                                    {"Concat", {"early", "late"}, "both", {{"axis", 1}}},
                                    {"Conv", {"both", "w"}, "y"}}};
    Network network = network_create(model.load(), k_half);
    REQUIRE(network_info(network).steps.size() == 2);
    for (const glm::vec2 sizes : {glm::vec2(1, 1), {1, 1e6}, {1, 1}, {1e6, 1}, {1, 1}}) {
        const std::array inputs{tensor_create({1, 4, 3, 5}, std::vector(60, sizes.x)),
                                tensor_create({1, 4, 3, 5}, std::vector(60, sizes.y))};
        REQUIRE_OK(network_run(network, inputs));
        CHECK(network_read(network)->overflowed == (sizes != glm::vec2(1)));
    }
}

TEST_CASE("an overflow in half precision is forgotten where the only halves lie beside larger floats") {
    const ModelText model{.inputs = {{"x", {1, 4, 3, 5}}},
                          .weights = {random_weights("v", {4, 4, 1, 1}), random_weights("w", {8, 4, 1, 1}),
                                      random_weights("u", {4, 8, 1, 1})},
                          .nodes = {{"Conv", {"x", "v"}, "halves"},
                                    {"Conv", {"halves", "w"}, "floats"},
                                    {"Softmax", {"floats"}, "shares", {{"axis", 1}}},
                                    {"Conv", {"shares", "u"}, "y"}}};
    Network network = network_create(model.load(), k_half);
    REQUIRE_OK(network);
    for (const float level : {1.0f, 1e7f, 1.0f}) {
        REQUIRE_OK(network_run(network, tensor_create({1, 4, 3, 5}, std::vector(60, level))));
        CHECK(network_read(network)->overflowed == (level > 1));
    }
}

TEST_CASE("an overflow in half precision counts only in an item that is in use") {
    Network network = network_create(swelling(3, 5).load(), {.max_items = 3, .precision = Precision::fp16});
    REQUIRE_OK(network);
    std::vector<float> values(std::size_t{3} * 45, 2.0f);
    values.back() = 1e6f;
    const Tensor input = tensor_create({3, 3, 3, 5}, values);
    for (const std::uint32_t count : {3U, 2U, 3U, 0U}) {
        CAPTURE(count);
        REQUIRE_OK(network_run_items(network, input, test::make_ssbo(std::vector{count})));
        const NetworkResult result = network_read(network).value;
        CHECK(result.overflowed == (count == 3));
        CHECK(result.outputs.at(0).at(89) == doctest::Approx(count >= 2 ? 2 : 0).epsilon(2e-3));
    }
}

TEST_CASE("a detector, a picture model and a tracker in half precision say that they overflowed") {
    const GpuImage dark = grey_picture(20), bright = grey_picture(250);

    ModelText toy = test::toy_detector("YOLOX"); // It takes levels up to 255.
    add_swell(toy, "picture", std::exchange(toy.inputs[0].name, "picture"), 1023.5);
    GpuDetector detector = gpu_detector_create(toy.load(), {.network = k_half});
    for (const bool overflows : {false, true, false}) {
        REQUIRE_OK(gpu_detector_run(detector, overflows ? bright : dark));
        CHECK(gpu_detector_read(detector)->overflowed == overflows);
    }

    GpuPictureModel model =
        gpu_picture_model_create(swelling(8, 12).load(), {.input = {.scale = {255, 255, 255}}, .network = k_half});
    const GpuImage target = grey_picture(0);
    for (int run = 0; run < 3; ++run) {
        REQUIRE_OK(gpu_picture_model_run(model, run == 1 ? bright : dark, target));
        CHECK(gpu_picture_model_overflowed(model, true).value == (run >= 1));
    }

    // A dark grey is -1.8 after ImageNet's normalisation, a middle one near 0.
    ModelText describer = swelling(8, 4, 8191.5);
    describer.weights.push_back({.name = "eight", .values = {8}});
    describer.nodes.front().inputs[0] = "large";
    describer.nodes.insert(describer.nodes.begin(), {"Mul", {"x", "eight"}, "large"});
    describer.nodes.push_back({"Flatten", {"y"}, "vector"});
    describer.outputs = {"vector"};
    const test::TempDir folder;
    test::write_file(folder / "reid.onnx", describer.bytes());
    const ReidModel reid = onnx_load_reid(folder / "reid.onnx", Precision::fp16);
    GpuTracker tracker = gpu_tracker_create(
        {.method = TrackerMethod::ncc, .max_tracks = 2, .rules = TrackerRules::identities, .reid = &reid});
    const GpuImage middle = grey_picture(115);
    const Detection found[] = {{{30, 10, 20, 40}, 1, 0}};
    for (int frame = 0; frame < 3; ++frame) {
        REQUIRE_OK(gpu_tracker_update(tracker, frame == 1 ? dark : middle));
        REQUIRE_OK(gpu_tracker_associate(tracker, frame, found));
        CHECK(gpu_tracker_read(tracker)->overflowed == (frame >= 1));
    }
}
