// gpu_loading.h.
#include "gfx/gpu_loading.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/onnx/onnx_tracker.h"
#include "model_text.h"
#include "support/hostile_host.h"
#include "support/test_gpu.h"
#include "toy_detectors.h"
#include "toy_tracker.h"

using namespace fn::gfx;

namespace {

/// With no time, so that it pauses wherever it can. Gives the status at the end.
Status load_in_pieces(GpuLoading& loading, const std::function<Status()>& create) {
    for (float progress = 0;;) {
        const ContextStats before = test::stats();
        Status status = gpu_loading_advance(loading, create, 0);
        CHECK(test::stats().programs_built - before.programs_built <= 1);
        CHECK(test::stats().waits == before.waits);
        if (status.code != StatusCode::not_ready) return status;
        CHECK(gpu_loading_progress(loading) >= progress);
        progress = gpu_loading_progress(loading);
        CHECK(progress < 1);
    }
}

Graph convolution_chain(int layers) {
    test::Random random(layers);
    test::ModelText model{.inputs = {{"x0", {1, 3, 21, 17}}}};
    for (int i = 0; i < layers; ++i) {
        const std::string n = std::to_string(i), next = std::to_string(i + 1);
        const std::vector<float> weights = random.floats(81, -0.3F, 0.3F);
        model.weights.push_back({.name = "w" + n, .shape = {3, 3, 3, 3}, .values = {weights.begin(), weights.end()}});
        model.nodes.push_back({"Conv", {"x" + n, "w" + n}, "c" + n});
        model.nodes.push_back({i % 2 == 0 ? "Tanh" : "Relu", {"c" + n}, i + 1 < layers ? "x" + next : "y"});
    }
    return model.load();
}

std::vector<float> output_on_noise(Network& network) {
    const TensorShape shape = network_info(network).input_shapes.at(0);
    Tensor input = tensor_create(shape);
    REQUIRE_OK(tensor_upload(input, test::Random(1).floats(std::size_t{3} * shape.n * shape.h * shape.w, -1, 1)));
    REQUIRE_OK(network_run(network, input));
    return network_read(network)->outputs.at(0);
}

} // namespace

TEST_CASE("loading: networks made in pieces are those made at once, and leave nothing to compile") {
    int logged = 0;
    ContextDesc desc = test::headless_desc().context;
    desc.log = [&](const Status&) { ++logged; };
    const test::OwnContext own(desc);
    const Graph deep = convolution_chain(4), shallow = convolution_chain(2);
    GpuLoading loading = gpu_loading_create();
    Network first, second;
    {
        const test::HostileHost host;
        REQUIRE_OK(load_in_pieces(loading, [&] {
            first = network_create(deep);
            second = network_create(shallow, {.max_items = 3}); // Even after a pause in the first.
            return first ? second.status : first.status;
        }));
    }
    CHECK(logged == 0);
    CHECK(gpu_loading_progress(loading) == 0);

    const std::uint64_t programs = test::stats().programs_built;
    Network plain_first = network_create(deep), plain_second = network_create(shallow, {.max_items = 3});
    CHECK(test::stats().programs_built == programs);
    CHECK(output_on_noise(first) == output_on_noise(plain_first));
    CHECK(output_on_noise(second) == output_on_noise(plain_second));

    // With another graph, the same loading starts afresh.
    REQUIRE_OK(load_in_pieces(loading, [&] { return (first = network_create(shallow, {.max_items = 3})).status; }));
    CHECK(output_on_noise(first) == output_on_noise(plain_second));
}

TEST_CASE("loading: a detector and a tracker made in pieces give the results of those made at once") {
    const test::OwnContext own;
    const test::TempDir folder;
    const Graph graph = onnx_load_detector(test::write_toy_detector(folder.path, "YOLOX"));
    const TrackerModel model = onnx_load_tracker(test::write_toy_tracker(folder.path));
    const TrackerDesc tracker_desc{.method = TrackerMethod::siamese, .max_tracks = 2, .model = &model};
    const DetectorDesc detector_desc{.min_score = 0.0F};
    GpuLoading loading = gpu_loading_create();
    GpuDetector detector;
    GpuTracker tracker;
    REQUIRE_OK(load_in_pieces(loading, [&] { return (detector = gpu_detector_create(graph, detector_desc)).status; }));
    REQUIRE_OK(load_in_pieces(loading, [&] { return (tracker = gpu_tracker_create(tracker_desc)).status; }));

    const std::uint64_t programs = test::stats().programs_built;
    GpuDetector plain_detector = gpu_detector_create(graph, detector_desc);
    GpuTracker plain_tracker = gpu_tracker_create(tracker_desc);
    CHECK(test::stats().programs_built == programs);

    std::vector<std::uint8_t> pixels;
    for (const float level : test::Random(1).floats(4 * 96 * 80, 0, 255))
        pixels.push_back(static_cast<std::uint8_t>(level));
    for (std::size_t green = 1; green < pixels.size(); green += 4) pixels[green] = 0; // The toy detector finds red.
    const GpuImage image = test::make_image({96, 80}, PixelFormat::rgba8, pixels);
    const auto results = [&](GpuDetector& finder, GpuTracker& follower) {
        REQUIRE_OK(gpu_detector_run(finder, image));
        REQUIRE_OK(gpu_tracker_add(follower, image, Box{30, 20, 24, 28}));
        REQUIRE_OK(gpu_tracker_update(follower, image));
        const Track track = gpu_tracker_read(follower)->tracks.at(0);
        std::vector<float> numbers{track.box.x, track.box.y, track.box.w, track.score};
        const Result<DetectorResult> found = gpu_detector_read(finder);
        REQUIRE(!found->detections.empty());
        for (const Detection& each : found->detections) numbers.insert(numbers.end(), {each.box.x, each.score});
        return numbers;
    };
    CHECK(results(detector, tracker) == results(plain_detector, plain_tracker));
}

TEST_CASE("loading: one that is cancelled at any point leaves only its finished programs") {
    const Graph graph = convolution_chain(2);
    const test::OwnContext own;
    const auto others = [] { return test::stats().gl_objects - test::stats().programs_built; };
    const ContextStats start = test::stats();
    const auto others_at_start = others();
    Status status{StatusCode::not_ready};
    for (int pieces = 1; status.code == StatusCode::not_ready; pieces *= 2) {
        GpuLoading loading = gpu_loading_create();
        status = {StatusCode::not_ready};
        for (int i = 0; i < pieces && status.code == StatusCode::not_ready; ++i)
            status = gpu_loading_advance(
                loading, [&] { return network_create(graph, {.frames_in_flight = 0}).status; }, 0);
        gpu_loading_destroy(loading);
        CHECK(test::stats().gpu_bytes == start.gpu_bytes);
        CHECK(others() == others_at_start);
    }
    CHECK_OK(status);
}

TEST_CASE("loading: it waits for no program that the driver's threads are still compiling") {
    const test::OwnContext own(ContextDesc{});
    GpuLoading loading = gpu_loading_create();
    const Graph graph = convolution_chain(1);
    const auto create = [&] { return network_create(graph).status; };
    {
        const test::StalledCompiler stalled(own.headless.context);
        while (test::StalledCompiler::questions() < 5)
            REQUIRE(gpu_loading_advance(loading, create, 1e6F).code == StatusCode::not_ready);
        CHECK(test::stats().programs_built == 0);
    }
    Network between = network_create(graph); // It needs the programs that the load has begun.
    const std::uint64_t programs = test::stats().programs_built;
    CHECK_OK(load_in_pieces(loading, create));
    CHECK(test::stats().programs_built == programs);
}

TEST_CASE("loading: with a second context, another thread compiles, and the load or the context can end meanwhile") {
    const Graph graph = convolution_chain(2);
    Network plain = network_create(graph);
    const std::vector<float> expected = output_on_noise(plain);
    GpuLoading abandoned; // It outlives the context.
    const test::OwnContext own(test::headless_desc().context, true);
    Network network;
    const auto create = [&] { return (network = network_create(graph)).status; };
    GpuLoading cancelled = gpu_loading_create();
    while (test::stats().programs_built == 0 || gpu_loading_progress(cancelled) == 0)
        REQUIRE(gpu_loading_advance(cancelled, create, 0).code == StatusCode::not_ready);
    gpu_loading_destroy(cancelled);
    GpuLoading loading = gpu_loading_create();
    const int compiled_here = test::shaders_compiled_on_this_thread(own.headless.context, [&] {
        REQUIRE_OK(load_in_pieces(loading, create));
        CHECK(output_on_noise(network) == expected);
    });
    CHECK(compiled_here == 0);
    abandoned = gpu_loading_create();
    CHECK(gpu_loading_advance(abandoned, [] { return gpu_tracker_create().status; }).code == StatusCode::not_ready);
}

TEST_CASE("loading: a compile context that is not there is named as the cause") {
    ContextDesc desc;
    desc.use_compile_context = [other = std::make_shared<HeadlessContext>()](bool current) {
        *other = current ? headless_create({.device = test::headless_desc().device}) : HeadlessContext();
    };
    const test::OwnContext own(desc);
    GpuLoading loading = gpu_loading_create();
    CHECK_REFUSED(load_in_pieces(loading, [] { return gpu_tracker_create().status; }), compile_failed,
                  "shares objects");
}

TEST_CASE("loading: a failure ends it with its cause, and misuse is refused") {
    const test::OwnContext own;
    test::dump_shaders(own.headless.context, {}); // The broken shader is not one for the linter.
    GpuLoading loading = gpu_loading_create(), other = gpu_loading_create(), empty;
    const Graph graph = convolution_chain(2), longer = convolution_chain(3);
    const auto create = [&] { return network_create(graph).status; };
    CHECK_REFUSED(load_in_pieces(loading, [&] { return network_create(graph, {.max_bytes = 2000}).status; }),
                  limit_exceeded, "GPU memory");
    const detail::ShaderFile broken{"broken.comp", "void main() { missing; }"};
    CHECK_REFUSED(load_in_pieces(loading,
                                 [&] {
                                     return detail::call("test", [&](detail::Gpu& gpu) {
                                         gpu.kernel("broken.comp", {}, {&broken, 1});
                                     });
                                 }),
                  compile_failed, "broken.comp:1");
    REQUIRE(gpu_loading_advance(loading, create, 0).code == StatusCode::not_ready);
    CHECK_REFUSED(load_in_pieces(loading, [&] { return network_create(longer).status; }), invalid_argument,
                  "another graph");
    CHECK_REFUSED(gpu_loading_advance(loading, [&] { return gpu_loading_advance(other, create); }), invalid_argument,
                  "from the create function");
    CHECK_REFUSED(gpu_loading_advance(loading, {}), invalid_argument, "create is empty");
    CHECK_REFUSED(gpu_loading_advance(loading, create, -1), invalid_argument, "milliseconds");
    CHECK_REFUSED(gpu_loading_advance(empty, create), empty_object, "empty");
    CHECK_OK(load_in_pieces(loading, create));
}
