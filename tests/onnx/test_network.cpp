// A network inside a host's frame.
#include "gfx/nn/network.h"
#include "model_text.h"
#include "support/hostile_host.h"
#include "support/test.h"

#include <filesystem>

using namespace fn::gfx;
using test::Integers;
using test::ModelText;

namespace {

constexpr TensorShape k_image{1, 3, 4, 6};

/// "maps" is red - blue + 1 and twice green; "y" is the mean of each.
Graph colour_graph() {
    return ModelText{.inputs = {{"x", {1, 3, 4, 6}}},
                     .weights = {{"w", {2, 3, 1, 1}, ElementType::float32, {1, 0, -1, 0, 2, 0}},
                                 {"b", {2}, ElementType::float32, {1, 0}}},
                     .nodes = {{"Conv", {"x", "w", "b"}, "maps"}, {"GlobalAveragePool", {"maps"}, "y"}},
                     .outputs = {"y", "maps"}}
        .load();
}

Tensor grey(float level) {
    return tensor_create(k_image, std::vector(72, level));
}

void check_means(const std::vector<float>& means, float first, float second) {
    REQUIRE(means.size() == 2);
    CHECK(means[0] == doctest::Approx(first));
    CHECK(means[1] == doctest::Approx(second));
}

void check_run(Network& network, float level) {
    REQUIRE_OK(network_run(network, grey(level)));
    check_means(network_read(network).value.outputs.at(0), 1, 2 * level);
}

} // namespace

TEST_CASE("a texture goes through a network into a buffer, with no copy to the CPU") {
    Network network = network_create(colour_graph());
    Tensor input = tensor_create(network_info(network).input_shapes.at(0));
    const GpuImage image = test::make_image({50, 30}, PixelFormat::rgba8, std::vector<std::uint32_t>(1500, 0xff00ff33));
    const std::uint64_t waits = test::stats().waits;
    REQUIRE_OK(tensor_from_image(input, image));
    REQUIRE_OK(network_run(network, input));
    CHECK(test::stats().waits == waits);
    check_means(test::download<float>(network_info(network).outputs.at(0)), 1.2f, 2);
    CHECK(network_info(network).outputs.at(1).offset == 256);
}

TEST_CASE("frames neither compile, allocate nor wait, and results carry their frame") {
    Network network = network_create(colour_graph(), {.frames_in_flight = 3});
    std::vector<Tensor> inputs(5);
    for (int frame = 0; frame < 5; ++frame) inputs[frame] = grey(static_cast<float>(frame));
    CHECK_REFUSED(network_poll(network), not_ready, "not ready");

    const ContextStats before = test::stats();
    for (int frame = 0; frame < 5; ++frame) {
        REQUIRE_OK(network_run(network, inputs[frame]));
        REQUIRE_OK(network_request(network, 100 + frame));
    }
    for (int frame = 2; frame < 5;) {
        const Result<NetworkResult> result = network_poll(network);
        if (result.status.code == StatusCode::not_ready) continue;
        REQUIRE_OK(result);
        CHECK(result->frame == 100 + frame);
        CHECK(result->dropped == 2);
        check_means(result->outputs.at(0), 1, 2.0f * static_cast<float>(frame++));
    }
    const ContextStats after = test::stats();
    CHECK(after.programs_built == before.programs_built);
    CHECK(after.allocations == before.allocations);
    CHECK(after.waits == before.waits);
}

TEST_CASE("a second start takes every program from the disk cache, and a damaged cache only costs time") {
    const test::TempDir folder;
    const auto start = [&](const std::string& cache) {
        const test::OwnContext own({.program_cache_dir = cache});
        Network network = network_create(colour_graph());
        check_run(network, 3);
        return test::stats();
    };
    CHECK(start(folder.path).programs_cached == 0);
    const ContextStats warm = start(folder.path);
    CHECK(warm.programs_cached == (test::limits().program_binaries ? warm.programs_built : 0));
    for (const auto& file : std::filesystem::directory_iterator(folder.path))
        std::filesystem::resize_file(file, file.file_size() / 2);
    CHECK(start(folder.path).programs_cached == 0);
    test::write_file(folder / "file", {});
    CHECK(start(folder / "file/cache").programs_cached == 0);
}

TEST_CASE("a network averages 256x256 ones to 1") {
    const ModelText model{.inputs = {{"x", {1, 1, 256, 256}}},
                          .nodes = {{"AveragePool", {"x"}, "y", {{"kernel_shape", Integers{256, 256}}}},
                                    {"GlobalAveragePool", {"x"}, "global"}},
                          .outputs = {"y", "global"}};
    Network network = network_create(model.load());
    REQUIRE_OK(network_run(network, tensor_create({1, 1, 256, 256}, std::vector(65536, 1.0f))));
    CHECK(network_read(network).value.outputs == std::vector<std::vector<float>>{{1}, {1}});
}

TEST_CASE("every call on a network works under a hostile host") {
    const Graph graph = colour_graph();
    const Tensor input = grey(2);
    const test::HostileHost host;
    Network network = network_create(graph);
    host.check_unchanged();
    REQUIRE_OK(network_run(network, input));
    REQUIRE_OK(network_request(network));
    check_means(network_read(network).value.outputs.at(0), 1, 4);
    while (network_poll(network).status.code == StatusCode::not_ready) {
    }
    host.check_unchanged();

    const std::vector<NetworkStep>& steps = network_info(network).steps;
    CHECK(steps.at(0).name == "maps");
    Tensor maps = tensor_create(steps.at(0).feature_maps.value_or(TensorShape{}));
    REQUIRE_OK(network_capture(network, {&input, 1}, 0, maps));
    CHECK(tensor_read(maps).value == network_read(network).value.outputs.at(1));

    const auto times = network_profile(network, {&input, 1});
    REQUIRE(times.value.size() == steps.size());
    for (const double microseconds : times.value) CHECK(microseconds >= 0);
    check_means(network_read(network).value.outputs.at(0), 1, 4);
    network_destroy(network);
}

TEST_CASE("a refused call leaves the network as it was") {
    Network network = network_create(colour_graph(), {.frames_in_flight = 0});
    check_run(network, 1);
    const Tensor input = grey(5);
    Tensor maps = tensor_create({1, 2, 4, 5});
    CHECK_REFUSED(network_run(network, tensor_create({1, 3, 6, 4})), invalid_argument, "[1, 3, 4, 6]");
    CHECK_REFUSED(network_run(network, std::span<const Tensor>()), invalid_argument, "the network has 1");
    CHECK_REFUSED(network_run(network, Tensor()), empty_object, "empty");
    CHECK_REFUSED(network_request(network), invalid_argument, "frames_in_flight");
    CHECK_REFUSED(network_capture(network, {&input, 1}, 0, maps), invalid_argument, "[1, 2, 4, 6]");
    CHECK_REFUSED(network_capture(network, {&input, 1}, 2, maps), invalid_argument, "no feature maps");
    CHECK_REFUSED(network_capture(network, {&input, 1}, 3, maps), limit_exceeded, "the step");
    {
        const test::OwnContext other;
        CHECK_REFUSED(network_run(network, input), wrong_context, "another context");
    }
    check_means(network_read(network).value.outputs.at(0), 1, 2);

    network_destroy(network);
    CHECK_REFUSED(network_run(network, input), empty_object, "empty");
    CHECK(network_info(network).steps.empty());
    CHECK_REFUSED(network_create(colour_graph(), {.frames_in_flight = 65}), limit_exceeded, "frames_in_flight");
}

TEST_CASE("a network that passes the context's memory budget is refused, and gives its memory back") {
    const test::OwnContext own({.memory_budget = 1 << 16});
    const ModelText model{.inputs = {{"x", {10000}}}, .nodes = {{"Abs", {"x"}, "y"}}};
    CHECK_REFUSED(network_create(model.load()), out_of_memory, "65536");
    CHECK(test::stats().gpu_bytes == 0);
}
