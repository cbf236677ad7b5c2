// A graph that runs once for each item, and outputs that become tensors.
#include "model_text.h"
#include "reference/onnx/cases.h"
#include "reference/onnx/graphs.h"
#include "support/hostile_host.h"
#include "support/test.h"

#include <glm/vec4.hpp>

using namespace fn::gfx;

namespace {

template <class T>
std::vector<T> item_of(const std::vector<T>& all, std::ptrdiff_t item, int items) {
    const std::ptrdiff_t size = std::ssize(all) / items;
    return {all.begin() + item * size, all.begin() + (item + 1) * size};
}

/// Runs on random items with each count in turn, or with -1 on all, and compares each item with the reference.
void check_items(const Graph& graph, const NetworkDesc& desc, const std::vector<int>& counts) {
    Network network = network_create(graph, desc);
    REQUIRE_OK(network);
    test::Random random(2);
    std::vector<std::vector<float>> values;
    std::vector<Tensor> inputs;
    for (const TensorShape& s : network_info(network).input_shapes)
        inputs.push_back(tensor_create(s, values.emplace_back(random.floats(std::size_t{1} * s.n * s.c * s.h * s.w))));
    std::vector<std::vector<std::vector<double>>> expected;
    for (int item = 0; item < desc.max_items; ++item) {
        std::vector<std::vector<float>> own;
        own.reserve(values.size());
        for (const auto& input : values) own.push_back(item_of(input, item, desc.max_items));
        expected.push_back(reference::evaluate_graph(*graph.data, own));
    }
    for (const int count : counts) {
        CAPTURE(count);
        const Ssbo words = test::make_ssbo(std::vector{7, count});
        REQUIRE_OK(count < 0 ? network_run(network, inputs) : network_run_items(network, inputs, {words.id, 4, 4}));
        const auto outputs = network_read(network).value.outputs;
        REQUIRE(outputs.size() == expected[0].size());
        for (int item = 0; item < desc.max_items; ++item) {
            for (std::size_t i = 0; i < outputs.size(); ++i) {
                const bool in_use = count < 0 || item < count;
                const auto wanted = in_use ? expected[item][i] : std::vector(expected[item][i].size(), 0.0);
                CHECK(reference::first_difference(item_of(outputs[i], item, desc.max_items), wanted,
                                                  in_use ? 1e-6 : 0) == "");
            }
        }
    }
}

/// Its batch of 1 is built into a Reshape and a Concat, and its softmax runs over that first axis too.
Graph built_in_batch() {
    return test::ModelText{.inputs = {{"x", {1, 3, 5, 7}}},
                           .weights = {test::integer_list("row", {1, 105}),
                                       test::integer_list("flat", {-1}),
                                       {"one", {1, 105}, ElementType::float32, std::vector(105, 1.0)}},
                           .nodes = {{"Reshape", {"x", "row"}, "a"},
                                     {"Concat", {"a", "one"}, "b", {{"axis", 0}}},
                                     {"Reshape", {"b", "flat"}, "c"},
                                     {"Softmax", {"c"}, "y"},
                                     {"GlobalMaxPool", {"x"}, "most"}},
                           .outputs = {"y", "most"}}
        .load();
}

} // namespace

TEST_CASE("seeded graphs give each item what they give it alone") {
    for (int seed = 0; seed < 8 * test::scale(); ++seed) {
        CAPTURE(seed);
        const int items = 1 + seed % 5;
        check_items(reference::random_graph(1000 + seed, 4 + seed % 8), {.fuse = seed % 4 != 3, .max_items = items},
                    {items / 2, -1});
    }
}

TEST_CASE("a graph with a batch of 1 built in runs for the items in use, and the others' outputs are zero") {
    const test::HostileHost host;
    check_items(built_in_batch(), {.max_items = 5}, {2, 5, 0, 0, 3, 1000, 1, -1, 4});
}

TEST_CASE("items share their dispatches, and a run neither waits, compiles nor allocates") {
    Network one = network_create(built_in_batch()), many = network_create(built_in_batch(), {.max_items = 64});
    const NetworkInfo& info = network_info(many);
    CHECK(info.input_shapes == std::vector<TensorShape>{{64, 3, 5, 7}});
    CHECK(info.output_shapes == std::vector<TensorShape>{{64 * 210, 1, 1, 1}, {64, 3, 1, 1}});
    CHECK(info.outputs.at(1).offset % 256 == 0);
    const Tensor batch = tensor_create(info.input_shapes[0]);
    Tensor most = tensor_create(info.output_shapes[1]);
    const Ssbo count = test::make_ssbo(std::vector{40});
    const ContextStats before = test::stats();
    REQUIRE_OK(network_run_items(many, batch, count));
    CHECK(test::stats().dispatches - before.dispatches == network_info(one).steps.size() + 1);
    REQUIRE_OK(network_output_to_tensor(many, 1, most));
    const ContextStats after = test::stats();
    CHECK((after.waits == before.waits && after.programs_built == before.programs_built &&
           after.allocations == before.allocations));
    CHECK(network_profile(many, std::span(&batch, 1))->size() == info.steps.size());

    CHECK_REFUSED(network_run_items(one, batch, count), invalid_argument, "max_items = 0");
    CHECK_REFUSED(network_run_items(many, batch, {count.id, 0, 2}), invalid_argument, "needed for the count");
    CHECK_REFUSED(network_run_items(many, most, count), invalid_argument, "it must be [64, 3, 5, 7]");
    CHECK_REFUSED(network_create(built_in_batch(), {.max_items = 1025}), limit_exceeded, "max_items is 1025");
}

TEST_CASE("items whose activations pass one storage block lie in several, and a tensor past one is refused") {
    const test::OwnContext small({.baseline = true});
    const Graph graph = test::ModelText{.inputs = {{"x", {1, 4, 1, 1}}},
                                        .weights = {test::integer_list("large", {1, 4, 300, 300})},
                                        .nodes = {{"Expand", {"x", "large"}, "a"},
                                                  {"Sigmoid", {"a"}, "b"},
                                                  {"Sub", {"a", "b"}, "c"},
                                                  {"GlobalMaxPool", {"c"}, "y"}}}
                            .load();
    check_items(graph, {.fuse = false, .max_items = 7}, {6});
    CHECK_REFUSED(network_create(graph, {.fuse = false, .max_items = 12}), limit_exceeded, "for each of 12 items");
}

TEST_CASE("an output goes to a texture and to another network, with no shader of the host's") {
    const test::HostileHost host;
    const test::ModelText negate{.inputs = {{"x", {2, 5, 3, 7}}}, .nodes = {{"Neg", {"x"}, "y"}}};
    const test::ModelText mask{.inputs = {{"x", {2, 5, 3, 7}}},
                               .nodes = {{"ReduceMax", {"x"}, "y", {{"axes", test::Integers{0, 1}}, {"keepdims", 0}}}}};
    Network first = network_create(negate.load()), second = network_create(mask.load());
    const std::vector<float> values = test::Random(4).floats(210);
    Tensor middle = tensor_create(network_info(first).output_shapes.at(0)), plane = tensor_create({1, 1, 3, 7});
    const GpuImage image = gpu_image_create({.size = {7, 3}, .format = PixelFormat::r32f});
    REQUIRE_OK(network_run(first, tensor_create({2, 5, 3, 7}, values)));
    REQUIRE_OK(network_output_to_tensor(first, 0, middle));
    REQUIRE_OK(network_run(second, middle));
    REQUIRE_OK(network_output_to_tensor(second, 0, plane));
    REQUIRE_OK(tensor_to_image(plane, image));

    std::vector<float> pixels(21), expected(21, -HUGE_VALF);
    REQUIRE_OK(gpu_image_readback(image, std::as_writable_bytes(std::span(pixels))));
    for (int i = 0; i < 210; ++i) expected[i % 21] = std::max(expected[i % 21], -values[i]);
    CHECK(pixels == expected);
    const auto slices = test::download<glm::vec4>(tensor_buffer(middle));
    CHECK(slices.at(21) == glm::vec4(-values[84], 0, 0, 0)); // The lanes past the last channel stay zero.

    Tensor turned = tensor_create({1, 1, 7, 3});
    CHECK_REFUSED(network_output_to_tensor(second, 0, turned), invalid_argument, "output 0 is [3, 7, 1, 1]");
    CHECK_REFUSED(network_output_to_tensor(second, 1, plane), limit_exceeded, "the output is 1");
}

TEST_CASE("an output is the next run's state, until that is cleared") {
    const test::ModelText sum{.inputs = {{"x", {1, 2, 1, 1}}, {"state", {1, 2, 1, 1}}},
                              .nodes = {{"Add", {"x", "state"}, "next"}, {"Neg", {"next"}, "y"}},
                              .outputs = {"y", "next"}};
    Network network = network_create(sum.load());
    std::array inputs = {tensor_create({1, 2, 1, 1}, std::array{1.0f, 10.0f}), tensor_create({1, 2, 1, 1})};
    const auto after = [&](int runs) {
        for (int run = 0; run < runs; ++run) {
            REQUIRE_OK(network_run(network, inputs));
            REQUIRE_OK(network_output_to_tensor(network, 1, inputs[1]));
        }
        return network_read(network).value.outputs.at(0);
    };
    CHECK(after(50) == std::vector{-50.0f, -500.0f});
    REQUIRE_OK(tensor_clear(inputs[1]));
    CHECK(after(2) == std::vector{-2.0f, -20.0f});
}

TEST_CASE("face mesh and NanoTrack v3, exported for one item, run for several" * test::needs_data() * test::slow()) {
    for (const char* file : {"face_mesh/model.onnx", "nanotrack_v3/head.onnx"}) {
        CAPTURE(file);
        check_items(onnx_load(test::data_path(std::string("models-more/") + file)), {.max_items = 3}, {2});
    }
    const std::string backbone = test::data_path("models-more/nanotrack_v3/backbone.onnx");
    check_items(onnx_load(backbone, {.inputs = {{.shape = {1, 3, 127, 127}}}}), {.max_items = 3}, {2});
}
