#include "nn/layer_checks.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"

#include <glad/gl.h>

#include <algorithm>
#include <cmath>

using namespace fn::gfx;
using namespace reference;
using test::check_close;
using test::TestPicture;
using test::to_tensor;
using test::values_of;

namespace {

// The share that each of `from` pixels has in pixel `at` of `to`.
std::vector<double> axis_weights(int at, int from, int to, ImageFilter filter) {
    std::vector<double> weights(from);
    const double step = static_cast<double>(from) / to;
    const double centre = std::clamp((at + 0.5) * step - 0.5, 0.0, from - 1.0);
    for (int i = 0; i < from; ++i) {
        const double covered = std::min(i + 1.0, (at + 1) * step) - std::max(1.0 * i, at * step);
        const bool area = filter == ImageFilter::area && step > 1;
        weights[i] = std::max(0.0, area ? covered / step : 1 - std::abs(i - centre));
    }
    return weights;
}

// The colour, from 0 to 1, of one pixel of the picture resized to `size`.
std::array<double, 3> resized(const TestPicture& picture, glm::ivec2 size, glm::ivec2 at, ImageFilter filter) {
    const std::vector<double> across = axis_weights(at.x, picture.size.x, size.x, filter);
    const std::vector<double> down = axis_weights(at.y, picture.size.y, size.y, filter);
    std::array<double, 3> colour{};
    for (int y = 0; y < picture.size.y; ++y)
        for (int x = 0; x < picture.size.x && down[y] > 0; ++x)
            for (int c = 0; c < 3; ++c)
                colour.at(c) += across[x] * down[y] * picture.rgb(x, y).at(c) / std::max(1, picture.levels());
    return colour;
}

void fill_item(Array& array, const TestPicture& crop, const Rect& placed, const TensorFromImageDesc& desc) {
    for (int i = 0; i < array.shape.h * array.shape.w; ++i) {
        const int x = i % array.shape.w, y = i / array.shape.w;
        std::array<double, 3> colour{desc.pad, desc.pad, desc.pad};
        if (x >= placed.x && x < placed.x + placed.w && y >= placed.y && y < placed.y + placed.h)
            colour = resized(crop, {placed.w, placed.h}, {x - placed.x, y - placed.y}, desc.filter);
        if (array.shape.c == 1) colour[0] = 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2];
        if (array.shape.c == 3 && desc.order == ChannelOrder::bgr) std::swap(colour[0], colour[2]);
        for (int c = 0; c < array.shape.c; ++c)
            array.values[array.index(desc.item, c, y, x)] = (colour.at(c) - desc.mean.at(c)) * desc.scale.at(c);
    }
}

template <class T>
std::vector<T> pixels_of(const GpuImage& image, std::size_t count) {
    std::vector<T> pixels(count);
    REQUIRE_OK(gpu_image_readback(image, std::as_writable_bytes(std::span(pixels))));
    return pixels;
}

} // namespace

TEST_CASE("a tensor gives back what went in, and lies in slices of four channels") {
    Random random(461);
    for (int channels = 1; channels <= 9; ++channels) {
        const TensorShape shape{2, channels, 3, 5};
        Tensor tensor = tensor_create(shape);
        check_close(tensor, Array(shape), 0);
        const Array array = random_array(random, shape);
        REQUIRE_OK(tensor_upload(tensor, array.floats()));
        check_close(tensor, array, 0);
        const int c = channels - 1, slices = c / 4 + 1;
        CHECK(test::download<float>(tensor_buffer(tensor)).at((((slices + c / 4) * 3 + 2) * 5 + 1) * 4 + c % 4) ==
              array.values[array.index(1, c, 2, 1)]);
    }
}

TEST_CASE("a tensor of no size or the wrong number of values is refused") {
    CHECK_REFUSED(tensor_create({1, -2, 3, 4}), invalid_argument, "[1, -2, 3, 4] has a size below 1");
    CHECK_REFUSED(tensor_create({INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX}), limit_exceeded, "the limit");
    CHECK_REFUSED(tensor_create({1, 2, 1, 1}, std::vector<float>(3)), invalid_argument, "takes 2 values, not 3");
    Tensor tensor = tensor_create({1, 2, 1, 1}, std::vector<float>{4, 5});
    CHECK_REFUSED(tensor_upload(tensor, std::vector<float>{1}), invalid_argument, "[1, 2, 1, 1] takes 2 values");
    CHECK(values_of(tensor) == std::vector<float>{4, 5});
    tensor_destroy(tensor);
    CHECK(tensor_shape(tensor) == TensorShape{0, 0, 0, 0});
    CHECK_REFUSED(tensor_read(tensor), empty_object, "empty");
}

TEST_CASE("under OpenGL 4.3's limits a tensor past 16 MiB is refused, as an input, an output or weights") {
    const test::OwnContext context({.baseline = true});
    CHECK_OK(tensor_create({1, 4, 1024, 1024}));
    CHECK_REFUSED(tensor_create({1, 3, 1024, 1025}), limit_exceeded,
                  "[1, 3, 1024, 1025] takes 16793600 bytes; the limit on this device is 16777216");
    CHECK_REFUSED(layer_create_pool({1, 5, 1024, 1024}, {}), limit_exceeded, "the input [1, 5, 1024, 1024]");
    CHECK_REFUSED(layer_create_conv({1, 1, 1024, 1024}, {.out_channels = 5, .weights = std::vector<float>(5)}),
                  limit_exceeded, "the output [1, 5, 1024, 1024]");
    CHECK_REFUSED(layer_create_dense({1, 4096, 1, 1}, {.out_features = 1025}), limit_exceeded, "the weight tensor");
}

TEST_CASE("a texture is cropped, resized and normalised into a tensor as the reference does it") {
    Random random(462);
    constexpr std::array k_formats{PixelFormat::rgba8, PixelFormat::srgb8_alpha8, PixelFormat::r8, PixelFormat::rgba16,
                                   PixelFormat::rgba32f};
    for (int i = 0; i < 60 * test::scale(); ++i) {
        const glm::ivec2 size{random.integer(1, 60), random.integer(1, 50)};
        const TestPicture picture = TestPicture::noise(size, k_formats.at(i % k_formats.size()), random);
        const Origin origin = random.integer(0, 1) == 1 ? Origin::bottom_left : Origin::top_left;
        Rect crop{random.integer(0, size.x / 2), random.integer(0, size.y / 2), 0, 0};
        crop.w = random.integer(1, size.x - crop.x);
        crop.h = random.integer(1, size.y - crop.y);
        const TensorFromImageDesc desc{.crop = crop,
                                       .fit = static_cast<ImageFit>(random.integer(0, 2)),
                                       .filter = static_cast<ImageFilter>(random.integer(0, 1)),
                                       .order = static_cast<ChannelOrder>(random.integer(0, 1)),
                                       .mean = {0.1f, 0.2f, 0.3f},
                                       .scale = {2, -3, 4},
                                       .pad = 0.75f,
                                       .item = random.integer(0, 1)};
        Array expected = random_array(random, {2, i % 4 == 0 ? 1 : 3, random.integer(1, 24), random.integer(1, 40)});
        INFO("case ", i, ": ", crop.w, "x", crop.h, " into ", expected.shape.w, "x", expected.shape.h);
        Tensor tensor = to_tensor(expected);
        const GpuImage image = picture.upload(origin);
        const Result<Rect> placed = tensor_from_image(tensor, {gpu_image_texture(image), origin}, desc);
        REQUIRE_OK(placed);
        fill_item(expected, picture.crop({crop.x, crop.y}, {crop.w, crop.h}), *placed, desc);
        check_close(tensor, expected, 1e-4);
    }
}

TEST_CASE("a letterbox keeps the aspect ratio, and says where the picture went") {
    const GpuImage wide = TestPicture({64, 48}, PixelFormat::rgba8).upload();
    const GpuImage thin = TestPicture({1, 300}, PixelFormat::rgba8).upload();
    Tensor tensor = tensor_create({1, 3, 32, 32});
    CHECK(*tensor_from_image(tensor, wide) == Rect{0, 0, 32, 32});
    CHECK(*tensor_from_image(tensor, wide, {.fit = ImageFit::letterbox_top_left}) == Rect{0, 0, 32, 24});
    CHECK(*tensor_from_image(tensor, wide, {.fit = ImageFit::letterbox_centre}) == Rect{0, 4, 32, 24});
    CHECK(*tensor_from_image(tensor, thin, {.fit = ImageFit::letterbox_centre}) == Rect{15, 0, 1, 32});
}

TEST_CASE("a rendered texture is upright in the tensor, and goes back as it came") {
    Random random(463);
    const std::vector<std::uint8_t> bytes = random.bytes(std::size_t{37} * 5 * 4);
    const GpuImage rendered = test::make_image({37, 5}, PixelFormat::rgba8, bytes);
    const GpuImage drawn = gpu_image_create({.size = {37, 5}});
    Tensor tensor = tensor_create({1, 4, 5, 37});
    REQUIRE_OK(tensor_from_image(tensor, {gpu_image_texture(rendered), Origin::bottom_left}));
    CHECK(std::lround(values_of(tensor).front() * 255) == bytes[std::size_t{4} * 37 * 4]);
    REQUIRE_OK(tensor_to_image(tensor, {gpu_image_texture(drawn), Origin::bottom_left}));
    CHECK(pixels_of<std::uint8_t>(drawn, bytes.size()) == bytes);
}

TEST_CASE("a host's texture with the default filter and no mipmaps is written, and keeps its filter") {
    const std::vector<float> values{1, 2, 3, 4};
    std::vector<float> pixels(4);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, 2, 2, 0, GL_RED, GL_FLOAT, pixels.data());
    REQUIRE_OK(tensor_to_image(tensor_create({1, 1, 2, 2}, values), {texture}));
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_FLOAT, pixels.data());
    GLint filter = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
    glDeleteTextures(1, &texture);
    CHECK(pixels == values);
    CHECK(filter == GL_NEAREST_MIPMAP_LINEAR);
}

TEST_CASE("any channels of any item go to a texture, scaled and in either order") {
    const Tensor tensor = tensor_create({2, 6, 1, 1}, std::vector<float>{0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6});
    const GpuImage image = gpu_image_create({{1, 1}, PixelFormat::rgba32f});
    const auto drawn = [&](TensorToImageDesc desc) {
        desc.item = 1;
        REQUIRE_OK(tensor_to_image(tensor, image, desc));
        return pixels_of<float>(image, 4);
    };
    CHECK(drawn({}) == std::vector<float>{1, 2, 3, 4});
    CHECK(drawn({.first_channel = 5}) == std::vector<float>{6, 6, 6, 1});
    CHECK(drawn({.first_channel = 4}) == std::vector<float>{5, 6, 0, 1});
    CHECK(drawn({2, 3, ChannelOrder::bgr, {1, 10, 100}, {0.5f}}) == std::vector<float>{500, 40, 3.5f, 1});
}

TEST_CASE("a pass between a texture and a tensor that do not agree is refused") {
    const GpuImage image = gpu_image_create({.size = {200, 100}});
    Tensor two = tensor_create({1, 2, 4, 4}), dot = tensor_create({1, 3, 1, 1}), same = tensor_create({1, 3, 100, 200});
    CHECK_REFUSED(tensor_from_image(two, image), invalid_argument, "[1, 2, 4, 4]; a picture fills 1, 3 or 4");
    CHECK_REFUSED(tensor_from_image(dot, image, {.crop = {150, 0, 51, 9}}), invalid_argument, "leaves the picture");
    CHECK_REFUSED(tensor_from_image(dot, image, {.item = 1}), invalid_argument, "has no item 1");
    CHECK_REFUSED(tensor_from_image(dot, image, {.filter = ImageFilter::area}), limit_exceeded, "the limit is 16384");
    CHECK_REFUSED(tensor_to_image(two, image), invalid_argument, "200x100 but the tensor is [1, 2, 4, 4]");
    CHECK_REFUSED(tensor_to_image(same, image, {.first_channel = -1}), invalid_argument, "the first channel");
    CHECK_FALSE(tensor_to_image(same, image, {.first_channel = 1, .channels = 3}).ok());
    CHECK_REFUSED(tensor_to_image(same, gpu_image_create({{200, 100}, PixelFormat::rgb8})), unsupported, "format");
}

TEST_CASE("every call on tensors and layers is right under a hostile host, and leaves its state alone") {
    Random random(464);
    const TestPicture picture = TestPicture::noise({9, 7}, PixelFormat::rgba8, random);
    const GpuImage image = picture.upload(), drawn = gpu_image_create({{9, 7}, PixelFormat::rgba32f});
    ConvCase conv(random, {1, 3, 7, 9}, square_conv(4, 3));
    conv.desc.trainable = true;
    Array input(conv.input_shape);
    fill_item(input, picture, {0, 0, 9, 7}, {});
    const Array sums = reference::conv(input, conv.desc), targets = softmax(random_array(random, sums.shape));
    const Array slopes = softmax_cross_entropy(sums, targets).gradient;
    {
        const test::HostileHost host;
        Tensor source = tensor_create(input.shape), wanted = tensor_create(sums.shape);
        Tensor output = tensor_create(sums.shape), gradient = tensor_create(sums.shape);
        Tensor loss = tensor_create({1, 1, 7, 9});
        Layer layer = layer_create_conv(input.shape, conv.desc);
        REQUIRE_OK(tensor_upload(wanted, targets.floats()));
        REQUIRE_OK(tensor_from_image(source, image));
        REQUIRE_OK(layer_forward(layer, source, output));
        REQUIRE_OK(tensor_softmax_cross_entropy(output, wanted, loss, gradient));
        REQUIRE_OK(layer_backward(layer, source, gradient));
        REQUIRE_OK(layer_sgd_step(layer, 0.5f));
        REQUIRE_OK(tensor_to_image(output, drawn));
        host.check_unchanged();
        check_close(*layer_tensor(layer, LayerTensor::weight_gradient),
                    conv_backward(input, conv.desc, {}, slopes).weights);
        CHECK_OK(layer_create_pool(sums.shape, {.argmax = true}));
        CHECK_OK(layer_create_softmax(sums.shape));
        CHECK_OK(layer_create_activation(sums.shape, {ActivationKind::relu}));
        CHECK_OK(layer_create_dense({1, 2, 1, 1}, {.out_features = 1, .weights = std::vector<float>(2)}));
    }
    CHECK(pixels_of<float>(drawn, sums.values.size()).front() == doctest::Approx(sums.values.front()));
}
