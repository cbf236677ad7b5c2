// Planned graphs give what their nodes define, in few dispatches and little memory.
#include "gfx/nn/detail/plan/arena.h"
#include "model_text.h"
#include "reference/onnx/graphs.h"
#include "support/test.h"

#include <algorithm>

using namespace fn::gfx;
using detail::Shape;
using test::check_graph;
using test::integer_list;
using test::Integers;
using test::ModelText;
using test::Random;
using test::random_weights;

namespace {

std::vector<int> levels_of(const std::vector<NetworkStep>& steps) {
    std::vector<int> levels(steps.size());
    std::transform(steps.begin(), steps.end(), levels.begin(), [](const NetworkStep& step) { return step.level; });
    return levels;
}

} // namespace

TEST_CASE("seeded graphs agree with the reference") {
    for (int seed = 0; seed < (test::limits().software ? 4 : 96) * test::scale(); ++seed) {
        INFO("seed ", seed);
        check_graph(reference::random_graph(seed, 5 + seed % 8), {.fuse = seed % 4 != 3});
    }
}

TEST_CASE("seeded graphs agree with the reference in half precision") {
    for (int seed = 0; seed < (test::limits().software ? 2 : 10) * test::scale(); ++seed) {
        INFO("seed ", seed);
        check_graph(reference::random_graph(1'000'000 + seed, 5 + seed % 8),
                    {.fuse = seed % 4 != 3, .precision = Precision::fp16});
    }
}

TEST_CASE("planned steps have their sizes baked in on a GPU, and share programs on a software renderer") {
    const test::OwnContext own;
    const auto programs_for = [](std::int64_t width) {
        const std::uint64_t before = test::stats().programs_built;
        check_graph(ModelText{.inputs = {{"x", {1, 8, 5, width}}}, .nodes = {{"Neg", {"x"}, "y"}}}.load());
        return test::stats().programs_built - before;
    };
    CHECK(programs_for(7) > 0);
    CHECK((programs_for(11) > 0) == !test::limits().software);
}

TEST_CASE("a pad, a batch norm, a residual and an activation join their convolution") {
    const ModelText model{.inputs = {{"x", {1, 5, 6, 7}}},
                          .weights = {integer_list("pads", {0, 0, 1, 1, 0, 0, 1, 1}), random_weights("w", {5, 5, 3, 3}),
                                      random_weights("any", {5}), random_weights("variance", {5}, 0.5f)},
                          .nodes = {{"Pad", {"x", "pads"}, "padded"},
                                    {"Conv", {"padded", "w"}, "conv"},
                                    {"BatchNormalization", {"conv", "any", "any", "any", "variance"}, "norm"},
                                    {"Add", {"norm", "x"}, "sum"},
                                    {"Relu", {"sum"}, "y"}}};
    CHECK(check_graph(model.load()).size() == 1);
}

TEST_CASE("convolutions of one input are one dispatch, and a concatenation and a shuffle of them are none") {
    const ModelText model{.inputs = {{"x", {1, 6, 5, 7}}},
                          .weights = {random_weights("u", {5, 6, 1, 1}), random_weights("v", {3, 6, 1, 1}),
                                      random_weights("w", {2, 8, 3, 3}), integer_list("halves", {1, 2, 4, 5, 7}),
                                      integer_list("whole", {1, 8, 5, 7})},
                          .nodes = {{"Conv", {"x", "u"}, "a"},
                                    {"Sigmoid", {"a"}, "left"},
                                    {"Conv", {"x", "v"}, "right"},
                                    {"Concat", {"left", "right"}, "both", {{"axis", 1}}},
                                    {"Reshape", {"both", "halves"}, "split"},
                                    {"Transpose", {"split"}, "swapped", {{"perm", Integers{0, 2, 1, 3, 4}}}},
                                    {"Reshape", {"swapped", "whole"}, "shuffled"},
                                    {"Conv", {"shuffled", "w"}, "y"}}};
    CHECK(levels_of(check_graph(model.load())) == std::vector{0, 1});
}

TEST_CASE("the gate of a squeeze-and-excite block is one dispatch, as far as it is small") {
    const auto block = [](const Shape& shape, std::int64_t hidden, bool two_layers) {
        const std::int64_t channels = shape[1];
        ModelText model{.inputs = {{"x", shape}},
                        .weights = {random_weights("u", {hidden, channels, 1, 1}), random_weights("ub", {hidden}),
                                    random_weights("vw", {channels, two_layers ? hidden : channels, 1, 1}),
                                    random_weights("vb", {channels})},
                        .nodes = {{"Exp", {"x"}, "e"}, {"GlobalAveragePool", {"e"}, "means"}}};
        if (two_layers)
            model.nodes.insert(model.nodes.end(), {{"Conv", {"means", "u", "ub"}, "c"}, {"Sigmoid", {"c"}, "hidden"}});
        model.nodes.insert(model.nodes.end(), {{"Conv", {two_layers ? "hidden" : "means", "vw", "vb"}, "logits"},
                                               {"Softsign", {"logits"}, "gate"},
                                               {"Mul", {"x", "gate"}, "y"}});
        return model.load();
    };
    for (int seed = 0; seed < 6 * test::scale(); ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const Shape shape{random.integer(1, 3), random.integer(1, 130), random.integer(3, 23), random.integer(2, 19)};
        CHECK(check_graph(block(shape, random.integer(1, 70), seed % 3 != 0)).size() == 2);
    }
    CHECK(check_graph(block({1, 1024, 8, 8}, 3, true)).size() == 2);
    CHECK(check_graph(block({1, 1, 64, 63}, 1, true)).size() == 2);
    CHECK(check_graph(block({1, 21, 60, 60}, 5, true)).size() == 3);  // The pool is apart.
    CHECK(check_graph(block({2, 301, 3, 3}, 121, true)).size() == 2); // Several groups share its last layer.
    CHECK(check_graph(block({1, 1150, 2, 3}, 47, true)).size() == 3);
    CHECK(check_graph(block({1, 300, 3, 3}, 220, true)).size() == 4);
}

TEST_CASE("a pool over a whole plane is a global one, however large its window") {
    for (const char* pool : {"AveragePool", "MaxPool"}) {
        const ModelText model{.inputs = {{"x", {1, 5, 97, 101}}},
                              .nodes = {{pool, {"x"}, "y", {{"kernel_shape", Integers{97, 101}}}}}};
        const std::vector<NetworkStep> steps = check_graph(model.load());
        CHECK((steps.size() == 1 && steps[0].kernel.starts_with("global pool")));
    }
}

TEST_CASE("a layer writes a network's only output itself") {
    for (const std::int64_t channels : {1, 6, 8}) {
        ModelText model{.inputs = {{"x", {2, 3, 5, 7}}},
                        .weights = {random_weights("w", {channels, 3, 1, 1})},
                        .nodes = {{"Conv", {"x", "w"}, "conv"}, {"Tanh", {"conv"}, "y"}}};
        CHECK(check_graph(model.load()).size() == 1);
        model.outputs = {"y", "conv"};
        CHECK(check_graph(model.load()).size() == 2); // One gathers the two.
    }
}

TEST_CASE("a resize into the output is right when it is computed by the slice") {
    const ModelText model{.inputs = {{"x", {2, 6, 5, 7}}},
                          .weights = {{.name = "scales", .shape = {4}, .values = {1, 1, 3, 2}}},
                          .nodes = {{"Resize", {"x", "", "scales"}, "y", {{"mode", std::string("linear")}}}}};
    CHECK(check_graph(model.load()).size() == 1);
}

TEST_CASE("an output is held to a storage block by its own size, not with its channels rounded up") {
    const test::OwnContext small({.baseline = true});
    ModelText model{.inputs = {{"x", {1, 5, 8, 8}}},
                    .weights = {{.name = "scales", .shape = {4}, .values = {1, 1, 110, 110}}},
                    .nodes = {{"Resize", {"x", "", "scales"}, "y", {{"mode", std::string("linear")}}}}};
    CHECK_OK(network_create(model.load())); // 15.5 MB; with 8 channels, 24.8.
    model.weights[0].values = {1, 1, 120, 120};
    CHECK_REFUSED(network_create(model.load()), limit_exceeded, "the limit is 16777216");
}

TEST_CASE("no barrier lies between independent steps") {
    const ModelText model{
        .inputs = {{"x", {1, 4, 8, 8}}},
        .nodes = {{"GlobalMaxPool", {"x"}, "a"}, {"GlobalAveragePool", {"x"}, "b"}, {"Sub", {"a", "b"}, "y"}}};
    CHECK(levels_of(check_graph(model.load())) == std::vector{0, 0, 1});
    Network network = network_create(model.load());
    const Tensor input = tensor_create({1, 4, 8, 8});
    const std::uint64_t before = test::stats().barriers;
    REQUIRE_OK(network_run(network, input));
    CHECK(test::stats().barriers - before == 2); // One between the levels, and one for the host.
}

TEST_CASE("weights past one storage block are run in pieces, and a tensor past one is refused") {
    const test::OwnContext small({.baseline = true});
    ModelText model{.inputs = {{"x", {1, 1024}}},
                    .weights = {random_weights("w", {4101, 1024}), random_weights("b", {4101})},
                    .nodes = {{"Gemm", {"x", "w", "b"}, "sum", {{"transB", 1}}}, {"PRelu", {"sum", "b"}, "y"}}};
    CHECK(levels_of(check_graph(model.load())) == std::vector{0, 0, 0});

    model = {.inputs = {{"x", {1}}},
             .weights = {integer_list("shape", {1 << 23})},
             .nodes = {{"Expand", {"x", "shape"}, "y"}}};
    CHECK_REFUSED(network_create(model.load()), limit_exceeded, "the limit is 16777216");
}

TEST_CASE("a long chain is cut into steps that compile") {
    ModelText model{.inputs = {{"x", {7}}}, .nodes = {{"Neg", {"x"}, "0"}}, .outputs = {"500"}};
    for (int i = 0; i < 500; ++i)
        model.nodes.push_back({i % 2 ? "Sub" : "Add", {std::to_string(i), "x"}, std::to_string(i + 1)});
    const std::size_t steps = check_graph(model.load()).size();
    CHECK((steps > 1 && steps < 10));
}

TEST_CASE("a long expression is not repeated for each output of a convolution's tile") {
    for (const int length : {8, 100}) {
        ModelText model{.inputs = {{"0", {1, 4, 3, 3}}}, .weights = {random_weights("w", {4, 4, 1, 1})}};
        model.nodes.push_back({"Conv", {"0", "w"}, "conv"});
        for (int i = 0; i < length; ++i)
            model.nodes.push_back({i % 2 ? "Abs" : "Neg", {std::to_string(i)}, std::to_string(i + 1)});
        model.nodes.push_back({"Add", {"conv", std::to_string(length)}, "y"});
        CHECK(check_graph(model.load()).size() == (length == 8 ? 1 : 2));
    }
}

TEST_CASE("400 transposes are one view, and with reshapes between them are cut into steps that compile") {
    for (const bool reshapes : {false, true}) {
        ModelText model{
            .inputs = {{"0", {3, 5, 7}}}, .weights = {integer_list("shape", {3, 5, 7})}, .outputs = {"400"}};
        for (int i = 0; i < 400; ++i) {
            const std::string from = std::to_string(i), to = std::to_string(i + 1);
            model.nodes.push_back({"Transpose", {from}, reshapes ? "turned" + to : to, {{"perm", Integers{1, 2, 0}}}});
            if (reshapes) model.nodes.push_back({"Reshape", {"turned" + to, "shape"}, to});
        }
        const std::size_t steps = check_graph(model.load()).size();
        CHECK((reshapes ? steps >= 400 / 16 && steps < 100 : steps == 1));
    }
}

TEST_CASE("a reduction too long for one invocation or one group is right") {
    const ModelText model{.inputs = {{"x", {1, 4, 517, 519}}},
                          .nodes = {{"Exp", {"x"}, "e"}, {"ReduceSum", {"e"}, "y"}}};
    check_graph(model.load());
}

TEST_CASE("tensors that are live together never share memory") {
    for (int seed = 0; seed < 200 * test::scale(); ++seed) {
        INFO("seed ", seed);
        Random random(seed);
        std::vector<detail::Lifetime> tensors(random.integer(1, 30));
        for (auto& [size, first, last, leads] : tensors) {
            size = random.integer(1, 1024);
            first = random.integer(0, 12);
            last = first + random.integer(0, 4);
        }
        tensors.back().leads = seed % 3 == 0;
        const std::int64_t page_size = seed % 2 ? 1024 : 1 << 20;
        const detail::Arena arena = detail::allocate_arena(tensors, page_size);
        bool sound = *std::max_element(arena.pages.begin(), arena.pages.end()) <= page_size;
        for (std::size_t i = 0; i < tensors.size(); ++i) {
            const auto a = arena.places[i];
            sound = sound && a.offset + tensors[i].size <= arena.pages.at(a.page);
            for (std::size_t j = 0; j < i; ++j) {
                const auto b = arena.places[j];
                sound = sound &&
                        (tensors[i].last < tensors[j].first || tensors[j].last < tensors[i].first || a.page != b.page ||
                         a.offset + tensors[i].size <= b.offset || b.offset + tensors[j].size <= a.offset);
            }
        }
        CHECK(sound);
        if (tensors.back().leads) CHECK((arena.places.back().page == 0 && arena.places.back().offset == 0));
    }
}
