#include "gfx/geometry.h"
#include "support/hostile_host.h"
#include "support/test_gpu.h"

#include <glad/gl.h>

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace fn::gfx;
using namespace fn::gfx::detail;

namespace {

/// Every pixel as shaders see it, from the top left, or bilinear samples `shift` away from them.
Result<std::vector<glm::vec4>> probe(const ImageView& view, glm::vec2 shift = {}) {
    return fetch<std::vector<glm::vec4>>("probe", [&](Gpu& gpu) {
        const Picture picture = gpu.inspect(view);
        std::vector<glm::vec4> pixels(static_cast<std::size_t>(picture.size.x) * picture.size.y);
        const Buffer out = gpu.buffer(pixels.size() * sizeof(glm::vec4));
        gpu.use(gpu.kernel("core/image_probe.comp", {}, test_shader_files()));
        gpu.bind(0, out);
        gpu.bind_picture(0, 0, picture);
        gpu.uniform(1, shift);
        gpu.dispatch(ceil_div(picture.size.x, 8), ceil_div(picture.size.y, 8));
        gpu.download(out, pixels.data());
        return pixels;
    });
}

std::vector<std::uint8_t> as_bytes(const Result<std::vector<glm::vec4>>& pixels, int channels) {
    REQUIRE_OK(pixels);
    std::vector<std::uint8_t> bytes;
    for (const glm::vec4& pixel : *pixels) {
        for (int c = 0; c < channels; ++c) bytes.push_back(static_cast<std::uint8_t>(std::lround(pixel[c] * 255)));
    }
    return bytes;
}

struct HostTexture {
    explicit HostTexture(GLenum target = GL_TEXTURE_2D) {
        glGenTextures(1, &id);
        glBindTexture(target, id);
    }
    ~HostTexture() { glDeleteTextures(1, &id); }

    GLuint id = 0;
};

} // namespace

TEST_CASE("RGB rows of 321 pixels upload at any stride, whatever the host's pixel state") {
    const test::HostileHost host;
    const GpuImage image = gpu_image_create({.size = {321, 5}, .format = PixelFormat::rgb8});
    for (const std::size_t stride : {963, 966, 1024}) {
        CAPTURE(stride);
        const std::vector<std::uint8_t> padded = test::Random(stride).bytes(stride * 4 + 963);
        std::vector<std::uint8_t> packed;
        for (std::size_t y = 0; y < 5; ++y) packed.insert(packed.end(), &padded[y * stride], &padded[y * stride] + 963);
        REQUIRE_OK(gpu_image_upload(image, std::as_bytes(std::span(padded)), stride));
        CHECK(as_bytes(probe(image), 3) == packed);

        std::vector<std::uint8_t> back(packed.size());
        REQUIRE_OK(gpu_image_readback(image, std::as_writable_bytes(std::span(back))));
        CHECK(back == packed);
    }
}

TEST_CASE("wide formats keep their values, and one channel reads as grey") {
    const test::HostileHost host;
    CHECK(probe(test::make_image<std::uint16_t>({1, 1}, PixelFormat::r16, {0x1234}))->at(0).b * 65535 ==
          doctest::Approx(0x1234));
    CHECK(probe(test::make_image<float>({1, 1}, PixelFormat::r16f, {300.5f}))->at(0) ==
          glm::vec4(300.5, 300.5, 300.5, 1));
    CHECK(probe(test::make_image<float>({1, 1}, PixelFormat::rgba32f, {-1e9f, 0.1f, 3, 4}))->at(0) ==
          glm::vec4(-1e9f, 0.1f, 3, 4));
}

TEST_CASE("an sRGB texture gives its stored bytes, unless linear light is asked for") {
    std::vector<std::uint8_t> ramp(1024);
    for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<std::uint8_t>(i / 4);
    const GpuImage image = test::make_image({256, 1}, PixelFormat::srgb8_alpha8, ramp);
    CHECK(as_bytes(probe(image), 4) == ramp);

    const auto linear = probe({.texture = gpu_image_texture(image), .light = Light::linear});
    double worst = 0;
    for (int i = 0; i < 256; ++i) {
        const double expected = i <= 10 ? i / 255.0 / 12.92 : std::pow((i / 255.0 + 0.055) / 1.055, 2.4);
        worst = std::max(worst, std::abs(linear->at(i).g - expected));
    }
    CHECK(worst < 1.0 / 255);
}

TEST_CASE("a bottom-left texture is read upright") {
    const GpuImage image = test::make_image<std::uint8_t>({2, 3}, PixelFormat::r8, {1, 2, 3, 4, 5, 6});
    CHECK(as_bytes(probe({.texture = gpu_image_texture(image), .origin = Origin::bottom_left}), 1) ==
          std::vector<std::uint8_t>{5, 6, 3, 4, 1, 2});
}

TEST_CASE("bilinear samples agree with the definition, and clamp at the edge") {
    const std::vector<float> values = test::Random(3).floats(35);
    const auto at = [&](int x, int y) -> double { return values[std::clamp(y, 0, 4) * 7 + std::clamp(x, 0, 6)]; };
    const auto samples = probe(test::make_image({7, 5}, PixelFormat::r32f, values), {0.3f, -0.6f});
    for (int i = 0; i < 35; ++i) {
        const int x = i % 7, y = i / 7;
        const double expected =
            0.6 * (0.7 * at(x, y - 1) + 0.3 * at(x + 1, y - 1)) + 0.4 * (0.7 * at(x, y) + 0.3 * at(x + 1, y));
        CHECK(std::abs(samples->at(i).r - expected) < 1e-5);
    }
}

TEST_CASE("a host's texture with the default filter and no mipmaps is read, and not changed") {
    const std::vector<std::uint8_t> pixels = test::Random(4).bytes(std::size_t{4} * 6 * 2);
    const HostTexture texture;
    SUBCASE("at level 0") {
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 6, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    }
    SUBCASE("at another base level") {
        glTexStorage2D(GL_TEXTURE_2D, 3, GL_RGBA8, 12, 4);
        glTexSubImage2D(GL_TEXTURE_2D, 1, 0, 0, 6, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
    }
    CHECK(as_bytes(probe({texture.id}), 4) == pixels);
    GLint filter = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &filter);
    CHECK(filter == GL_NEAREST_MIPMAP_LINEAR);
}

TEST_CASE("a texture of an unsupported kind is refused with no GL error") {
    CHECK_REFUSED(probe({}), invalid_argument, "0 is not the name of a texture");
    for (const GLenum target :
         {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_RECTANGLE, GL_TEXTURE_2D_MULTISAMPLE}) {
        CHECK_REFUSED(probe({HostTexture(target).id}), unsupported, "is not a GL_TEXTURE_2D");
    }
    const HostTexture texture;
    CHECK_REFUSED(probe({texture.id}), invalid_argument, "has no picture");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8UI, 2, 2, 0, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, nullptr);
    CHECK_REFUSED(probe({texture.id}), unsupported, "an integer format");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 2, 2, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    CHECK_REFUSED(probe({texture.id}), unsupported, "no red channel");
}

TEST_CASE("wrong sizes of images and of their pixels are refused") {
    CHECK_REFUSED(gpu_image_create({.size = {0, 4}}), invalid_argument, "the width is 0");
    CHECK_REFUSED(gpu_image_create({.size = {4, k_max_image_side + 1}}), limit_exceeded, "16384");
    CHECK_REFUSED(gpu_image_create({.size = {4, 4}, .format = static_cast<PixelFormat>(77)}), invalid_argument, "77");
    const GpuImage image = gpu_image_create({.size = {4, 4}});
    CHECK(gpu_image_desc(image).size == glm::ivec2(4, 4));
    std::vector<std::byte> pixels(63);
    CHECK_REFUSED(gpu_image_upload(image, pixels), invalid_argument, "4x4 needs 64 bytes, but 63");
    CHECK_REFUSED(gpu_image_upload(image, pixels, 15), invalid_argument, "row_bytes is 15");
    CHECK_REFUSED(gpu_image_readback(image, pixels), invalid_argument, "room for 63");
}

TEST_CASE("the overlap of boxes") {
    CHECK(box_iou({0, 0, 4, 2}, {2, 0, 4, 2}) == doctest::Approx(1.0 / 3));
    CHECK(box_iou({1, 2, 3, 4}, {1, 2, 3, 4}) == 1);
    CHECK(box_iou({0, 0, 1, 1}, {1, 0, 1, 1}) == 0);
    CHECK(box_iou({0, 0, 0, 0}, {0, 0, 0, 0}) == 0);
}
