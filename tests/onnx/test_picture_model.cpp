// gpu_picture_model.h and onnx_picture_model.h.
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/onnx/onnx_picture_model.h"
#include "model_text.h"
#include "reference/onnx/cases.h"
#include "support/test_texels.h"
#include "toy_pictures.h"

using namespace fn::gfx;
using test::FloatTarget;
using test::Integers;
using test::largest_gap;
using test::ModelText;
using test::Texels;

namespace {

Texels applied(GpuPictureModel& model, const Texels& picture, glm::ivec2 size, Origin origin = Origin::top_left) {
    REQUIRE_OK(model);
    const FloatTarget target(size, origin);
    REQUIRE_OK(gpu_picture_model_run(model, test::float_image(picture), target.view));
    return target.read();
}

Texels applied(const ModelText& text, const PictureModelDesc& desc, const Texels& picture, glm::ivec2 size = {}) {
    GpuPictureModel model = gpu_picture_model_create(text.load(), desc);
    return applied(model, picture, size.x > 0 ? size : picture.size);
}

Texels colour_noise(glm::ivec2 size, test::Random& random) {
    return test::texels_of(test::TestPicture::noise(size, PixelFormat::rgb8, random));
}

ModelText passing_on(const Integers& shape, ElementType type = ElementType::float32) {
    return {.inputs = {{"x", shape, type}}, .nodes = {{"Identity", {"x"}, "y"}}};
}

/// A 1x1 convolution of stride 2, in any layout.
struct ChannelMixer {
    glm::ivec2 size;
    int channels;
    bool nhwc_in, nhwc_out;
    std::vector<float> weights;

    [[nodiscard]] Graph load() const {
        ModelText model{
            .inputs = {{"x", nhwc_in ? Integers{1, size.y, size.x, 3} : Integers{1, 3, size.y, size.x}}},
            .weights = {{.name = "w", .shape = {channels, 3, 1, 1}, .values = {weights.begin(), weights.end()}}}};
        if (nhwc_in) model.nodes.push_back({"Transpose", {"x"}, "planes", {{"perm", Integers{0, 3, 1, 2}}}});
        model.nodes.push_back(
            {"Conv", {nhwc_in ? "planes" : "x", "w"}, nhwc_out ? "c" : "y", {{"strides", Integers{2, 2}}}});
        if (nhwc_out) model.nodes.push_back({"Transpose", {"c"}, "y", {{"perm", Integers{0, 2, 3, 1}}}});
        return model.load();
    }

    /// Each as grey.
    [[nodiscard]] std::vector<Texels> planes(const Texels& picture) const {
        std::vector<Texels> all;
        for (int c = 0; c < channels; ++c) {
            const glm::dvec4 gains(weights[3 * c], weights[3 * c + 1], weights[3 * c + 2], 0);
            all.push_back(test::grey_texels((size + 1) / 2,
                                            [&](int x, int y) { return glm::dot(gains, picture.at(2 * x, 2 * y)); }));
        }
        return all;
    }
};

ChannelMixer seeded_mixer(int channels, test::Random& random) {
    return {{random.integer(30, 70), random.integer(15, 29)},
            channels,
            random.integer(0, 1) == 1,
            random.integer(0, 1) == 1,
            random.floats(std::size_t{3} * channels, -3, 3)};
}

/// The chosen channel as `desc` makes it, at the planes' size.
Texels chosen_plane(const std::vector<Texels>& planes, const PictureModelDesc& desc) {
    const Texels plane = test::grey_texels(planes[0].size, [&](int x, int y) {
        const double value = planes[*desc.channel].at(x, y).r;
        double sum = 0;
        for (const Texels& other : planes) sum += std::exp(other.at(x, y).r - value);
        if (desc.values == PictureValues::softmax) return 1 / sum;
        return desc.values == PictureValues::sigmoid ? 1 / (1 + std::exp(-value)) : value;
    });
    const auto [least, most] = std::ranges::minmax(plane.values, {}, [](const glm::dvec4& texel) { return texel.r; });
    const glm::dvec2 range = desc.own_range ? glm::dvec2(least.r, most.r) : glm::dvec2(desc.range.value());
    return test::grey_texels(plane.size,
                             [&](int x, int y) { return (plane.at(x, y).r - range.x) / (range.y - range.x); });
}

} // namespace

TEST_CASE("picture model: a channel, its sigmoid or its softmax is scaled to any size, from either layout") {
    for (int seed = 0; seed < 12 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const ChannelMixer mixer = seeded_mixer(random.integer(2, 7), random);
        PictureModelDesc desc{.channel = random.integer(0, mixer.channels - 1),
                              .values = static_cast<PictureValues>(seed % 3),
                              .own_range = seed % 4 == 0};
        if (!desc.own_range) desc.range = {random.uniform(-2, -1), random.uniform(1, 2)};
        GpuPictureModel model = gpu_picture_model_create(mixer.load(), desc);
        const Texels picture = colour_noise(mixer.size, random), plane = chosen_plane(mixer.planes(picture), desc);
        CHECK(gpu_picture_model_info(model).output_size == plane.size);
        for (const glm::ivec2 size : {plane.size, {1, 1}, {random.integer(1, 150), random.integer(1, 90)}}) {
            CHECK(largest_gap(applied(model, picture, size, test::any_origin(random)),
                              reference::scaled_texels(plane, size)) < 1e-4);
        }
    }
}

TEST_CASE("picture model: an argmax is that of the scaled scores") {
    for (int seed = 0; seed < 4 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const ChannelMixer mixer = seeded_mixer(random.integer(2, 9), random);
        const Texels picture = colour_noise(mixer.size, random);
        const glm::ivec2 size(random.integer(40, 150), random.integer(30, 90));
        std::vector<Texels> scores = mixer.planes(picture);
        for (Texels& plane : scores) plane = reference::scaled_texels(plane, size);

        GpuPictureModel all = gpu_picture_model_create(mixer.load(), {.values = PictureValues::argmax});
        GpuPictureModel one = gpu_picture_model_create(mixer.load(), {.channel = 1, .values = PictureValues::argmax});
        const Texels numbers = applied(all, picture, size), mask = applied(one, picture, size);
        int wrong = 0;
        for (std::size_t i = 0; i < numbers.values.size(); ++i) {
            const auto number = std::lround(255 * numbers.values[i].r);
            for (const Texels& other : scores) wrong += other.values[i].r > scores.at(number).values[i].r + 1e-4;
            wrong += mask.values[i].r != (number == 1 ? 1 : 0);
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("picture model: a model's own class numbers are never blended, and palettes colour them") {
    const ModelText model{.inputs = {{"x", {1, 3, 6, 9}}},
                          .nodes = {{"ArgMax", {"x"}, "y", {{"axis", 1}, {"keepdims", 0}}}}};
    Texels stripes{{9, 6}};
    for (int i = 0; i < 54; ++i) stripes.values[i][2 * i % 3] = 1;
    const Texels numbers = test::grey_texels({27, 18}, [](int x, int) { return 2 * (x / 3) % 3 / 255.0; });
    CHECK(largest_gap(applied(model, {}, stripes, numbers.size), numbers) < 1e-6);
    const Texels colours = applied(model, {.palette = Palette::classes}, stripes);
    CHECK(colours.at(0, 0) == glm::dvec4(0, 0, 0, 1));
    CHECK(glm::distance(colours.at(1, 0), colours.at(2, 0)) > 0.5);
    CHECK(colours.at(1, 0) == colours.at(4, 3));

    const Texels ramp = test::grey_texels({33, 20}, [](int x, int) { return x / 32.0; });
    const Texels heat = applied(passing_on({1, 1, 20, 33}), {.palette = Palette::heat}, ramp);
    CHECK(glm::distance(heat.at(16, 0), glm::dvec4(0.75, 0.2, 0.35, 1)) < 1e-5);
    for (int x = 1; x < 33; ++x) CHECK(glm::dot(heat.at(x, 0) - heat.at(x - 1, 0), {0.3, 0.6, 0.1, 0}) > 0);
}

TEST_CASE("picture model: a model that changes nothing gives the picture back, whatever its type, order and fit") {
    test::Random random(1);
    const Texels picture = colour_noise({23, 10}, random);
    using enum ElementType;
    for (const ElementType type : {float32, float16, uint8, int8}) {
        for (const Integers& shape : {Integers{1, 3, 10, 23}, {1, 10, 23, 3}, {3, 10, 23}, {1, 4, 10, 23}}) {
            CAPTURE(static_cast<int>(type));
            CHECK(largest_gap(applied(passing_on(shape, type), {.input = {.order = ChannelOrder::bgr}}, picture),
                              picture) < 1e-5);
        }
    }
    for (const ImageFit fit : {ImageFit::letterbox_centre, ImageFit::letterbox_top_left}) {
        const Texels large = applied(passing_on({1, 3, 17, 23}), {.input = {.fit = fit, .pad = 9}}, picture, {61, 47});
        CHECK(largest_gap(large, reference::scaled_texels(picture, large.size)) < 1e-5);
    }
    const Texels red = test::grey_texels(picture.size, [&](int x, int y) { return picture.at(x, y).r; });
    const ModelText of_bytes{.inputs = {{"x", {1, 10, 23, 3}, uint8}}, .nodes = {{"Cast", {"x"}, "y", {{"to", 1}}}}};
    CHECK(largest_gap(applied(of_bytes, {.channel = 0, .range = glm::vec2(0, 255)}, picture), red) < 1e-5);
}

TEST_CASE("picture model: a recurrent model with open sizes gets its state back after each frame") {
    const test::TempDir folder;
    const std::string path = test::write_toy_matting(folder.path);
    const glm::ivec2 size{38, 22};
    const Graph graph = onnx_load_picture_model(path, {.picture_size = size, .numbers = {{"downsample_ratio", 0.5}}});
    GpuPictureModel model = gpu_picture_model_create(graph);
    REQUIRE_OK(model);
    const PictureModelInfo info = gpu_picture_model_info(model);
    CHECK(graph.outputs[info.output].name == "pha");
    CHECK(info.states.size() == 1);

    test::Random random(1);
    Texels state{size / 2};
    for (int frame = 0; frame < 5; ++frame) {
        if (frame == 3) {
            REQUIRE_OK(gpu_picture_model_reset(model));
            state = {size / 2};
        }
        const Texels picture = colour_noise(size, random), small = reference::scaled_texels(picture, size / 2);
        state = test::grey_texels(size / 2, [&](int x, int y) { return (state.at(x, y).r + small.at(x, y).r) / 2; });
        CHECK(largest_gap(applied(model, picture, size), reference::scaled_texels(state, size)) < 1e-5);
    }

    CHECK(onnx_load_picture_model(path, {.picture_size = {1024, 64}}).inputs.at(1).shape == Integers{1, 3, 32, 512});
    CHECK_REFUSED(onnx_load_picture_model(path, {.numbers = {{"ratio", 1}}}), invalid_argument, "no input named");
    CHECK_REFUSED(onnx_load_picture_model(path, {.picture_size = {0, 4}}), invalid_argument, "picture_size");
}

TEST_CASE("picture model: a size that a model's strides do not divide is rounded") {
    const test::TempDir folder;
    const Integers cell{8, 8};
    const ModelText u_net{.inputs = {{"x", {1, 3, -1, -1}}},
                          .weights = {{.name = "scales", .shape = {4}, .values = {1, 1, 8, 8}}},
                          .nodes = {{"MaxPool", {"x"}, "small", {{"kernel_shape", cell}, {"strides", cell}}},
                                    {"Resize", {"small", "", "scales"}, "large"},
                                    {"Add", {"x", "large"}, "y"}}};
    test::write_file(folder / "u.onnx", u_net.bytes());
    const auto shape = [&](const OnnxPictureModelDesc& desc) {
        return onnx_load_picture_model(folder / "u.onnx", desc).inputs.at(0).shape;
    };
    CHECK(shape({.picture_size = {104, 56}}) == Integers{1, 3, 56, 104});
    CHECK(shape({.picture_size = {100, 50}}) == Integers{1, 3, 64, 96});
    CHECK(shape({.input_size = {16, 8}}) == Integers{1, 3, 8, 16});
}

TEST_CASE("picture model: what is no picture, or is in doubt, is refused with the cause") {
    const auto made = [](const ModelText& text, const PictureModelDesc& desc = {}) {
        return gpu_picture_model_create(text.load(), desc);
    };
    const ModelText colours = passing_on({1, 3, 8, 8});
    CHECK_REFUSED(made(passing_on({1, 100})), unsupported, "no input is one picture");
    CHECK_REFUSED(made({.inputs = colours.inputs, .nodes = {{"GlobalAveragePool", {"x"}, "y"}}}), unsupported,
                  "no output is a picture");
    CHECK_REFUSED(made(passing_on({1, 3, 8, 3})), invalid_argument, "could be NCHW or NHWC");
    CHECK_OK(made(passing_on({1, 3, 8, 3}), {.input_layout = TensorLayout::nhwc}));
    CHECK_REFUSED(
        made({.inputs = {{"x", {1, 3, 8, 8}}, {"ground", {1, 3, 8, 8}}}, .nodes = {{"Sub", {"x", "ground"}, "y"}}}),
        unsupported, "'ground'");
    CHECK_REFUSED(made({.inputs = {{"x", {1, 3, 8, 8}}, {"trimap", {1, 1, 8, 8}}},
                        .nodes = {{"Mul", {"x", "trimap"}, "front"}, {"Sqrt", {"trimap"}, "thin"}},
                        .outputs = {"front", "thin"}}),
                  unsupported, "'trimap'");
    CHECK_REFUSED(made({.inputs = colours.inputs, .nodes = {{"Concat", {"x", "x"}, "y", {{"axis", 1}}}}}),
                  invalid_argument, "6 channels; choose one");
    CHECK_REFUSED(made(colours, {.channel = 3}), invalid_argument, "no channel 3");
    CHECK_REFUSED(made(colours, {.range = glm::vec2(1)}), invalid_argument, "empty");
    CHECK_REFUSED(made(colours, {.palette = Palette::heat}), invalid_argument, "a palette colours one");
    CHECK_REFUSED(made(passing_on({1, 1, 8, 8}), {.values = PictureValues::softmax}), invalid_argument, "needs more");
    CHECK_REFUSED(gpu_picture_model_create(onnx_load_picture_model("missing.onnx")), empty_object, "missing.onnx");
}

TEST_CASE("each real mask and depth model gives ONNX Runtime's output, from a texture" * test::needs_data() *
          test::slow()) {
    const std::pair<std::string, PictureModelDesc> models[] = {
        {"selfie_segmentation", {}},
        {"tcmonodepth", {.input = {.scale = {255, 255, 255}}}},
        {"sinet",
         {.input = {.order = ChannelOrder::bgr,
                    .mean = {102.89f / 255, 111.25f / 255, 126.91f / 255},
                    .scale = {1 / 62.93f, 1 / 62.82f, 1 / 66.36f}},
          .channel = 1}}};
    for (const auto& [name, desc] : models) {
        const std::string folder = test::data_path("models-more/" + name);
        INFO(folder);
        const OnnxTensor input = reference::case_tensors(folder, "input").at(0);
        const std::vector<double> output = reference::case_tensors(folder, "output").at(0).values;
        GpuPictureModel model = gpu_picture_model_create(onnx_load_picture_model(folder + "/model.onnx"), desc);
        REQUIRE_OK(model);

        Texels picture{gpu_picture_model_info(model).input_size};
        const std::size_t pixels = picture.values.size();
        for (std::size_t i = 0; i < pixels; ++i) {
            for (int c = 0; c < 3; ++c) {
                const double value = input.values[input.shape[3] == 3 ? 3 * i + c : c * pixels + i];
                picture.values[i][desc.input.order == ChannelOrder::bgr ? 2 - c : c] =
                    value / desc.input.scale[c] + desc.input.mean[c];
            }
        }
        std::vector<float> found;
        for (const glm::dvec4& texel : applied(model, picture, picture.size).values) found.push_back(texel.r);
        CHECK(reference::first_difference(found, {output.end() - std::ssize(found), output.end()},
                                          reference::k_runtime_sigmoid_error) == "");
    }
}
