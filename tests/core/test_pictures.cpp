// Pictures that are not plain RGB: YUV, parts, turns, other targets, HLG and PQ.
#include "core/pictures.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_state_scope.h"
#include "gfx/nn/tensor.h"
#include "support/hostile_host.h"

#include <glad/gl.h>

using namespace fn::gfx;
using reference::YuvSamples;
using test::defined_rgb;
using test::Random;
using test::TestPicture;

namespace {

/// What gpu_image_convert gives, in levels up to `white`, or as it is for 0.
TestPicture converted(const ImageView& view, int white) {
    GpuImage rgb = gpu_image_create({.size = {1, 1}, .format = PixelFormat::rgba32f});
    REQUIRE_OK(gpu_image_convert(view, rgb));
    TestPicture picture(gpu_image_desc(rgb).size, PixelFormat::rgba32f);
    std::vector<float> values(4 * picture.pixels.size());
    REQUIRE_OK(gpu_image_readback(rgb, std::as_writable_bytes(std::span(values))));
    for (std::size_t i = 0; i < values.size(); ++i)
        if (i % 4 < 3) picture.pixels[i / 4][i % 4] = white > 0 ? std::round(values[i] * white) : values[i];
    return picture;
}

/// What a kernel reads through `Gpu::inspect`, in the same units.
TestPicture as_read(const ImageView& view, glm::ivec2 size, int white) {
    Tensor tensor = tensor_create({1, 3, size.y, size.x});
    REQUIRE_OK(tensor_from_image(tensor, view));
    const std::vector<float> values = tensor_read(tensor).value;
    TestPicture picture(size, PixelFormat::rgba32f);
    for (std::size_t i = 0, area = picture.pixels.size(); i < values.size(); ++i)
        picture.pixels[i % area][i / area] = white > 0 ? std::round(values[i] * white) : values[i];
    return picture;
}

void check_picture(const ImageView& view, const TestPicture& expected) {
    const TestPicture got = converted(view, expected.levels());
    REQUIRE(got.size == expected.size);
    CHECK(got.pixels == expected.pixels);
    CHECK(as_read(view, expected.size, expected.levels()).pixels == expected.pixels);
}

Rect seeded_part(glm::ivec2 size, Random& random) {
    const int x = random.integer(0, size.x - 1), y = random.integer(0, size.y - 1);
    return {x, y, random.integer(1, size.x - x), random.integer(1, size.y - y)};
}

/// Sets one of the 16 mixes of origin, turn and mirror.
ImageView oriented(ImageView view, int mix) {
    view.origin = Origin(mix & 1);
    view.mirrored = (mix & 2) != 0;
    view.turn = Turn(mix >> 2);
    return view;
}

TestPicture seen_through(const TestPicture& stored, const ImageView& view) {
    const Rect part = view.part.value_or(Rect{0, 0, stored.size.x, stored.size.y});
    reference::Grid<reference::Colour> grid{{part.w, part.h}};
    for (int i = 0; i < part.w * part.h; ++i) grid.values[i] = stored.rgb(part.x + i % part.w, part.y + i / part.w);
    grid = reference::upright(grid, view);
    TestPicture picture(grid.size, stored.format);
    for (std::size_t i = 0; i < grid.values.size(); ++i)
        std::copy_n(grid.values[i].begin(), 3, picture.pixels[i].begin());
    return picture;
}

/// A host's texture of bytes, with GL's default filter. An array has them in the last of three layers.
class HostPlane {
public:
    HostPlane(GLenum target, int channels, const reference::Grid<std::byte>& bytes) {
        const GLenum format = std::array<GLenum, 4>{GL_RED, GL_RG, GL_RGB, GL_RGBA}[channels - 1];
        const glm::ivec2 size(bytes.size.x / channels, bytes.size.y);
        glGenTextures(1, &id);
        glBindTexture(target, id);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        if (target == GL_TEXTURE_2D_ARRAY) {
            glTexImage3D(target, 0, format, size.x, size.y, 3, 0, format, GL_UNSIGNED_BYTE, nullptr);
            glTexSubImage3D(target, 0, 0, 0, 2, size.x, size.y, 1, format, GL_UNSIGNED_BYTE, bytes.values.data());
        } else {
            glTexImage2D(target, 0, format, size.x, size.y, 0, format, GL_UNSIGNED_BYTE, bytes.values.data());
        }
        glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    }
    ~HostPlane() { glDeleteTextures(1, &id); }
    HostPlane(const HostPlane&) = delete;
    HostPlane& operator=(const HostPlane&) = delete;

    GLuint id = 0;
};

std::vector<std::uint32_t> red_counts(GpuImageHistogram& histogram, const ImageView& view, const ImageView& mask = {}) {
    REQUIRE_OK(gpu_image_histogram_update(histogram, view, {.mask = mask}));
    return gpu_image_histogram_read(histogram)->histograms.at(0).bins;
}

} // namespace

TEST_CASE("every YUV layout gives exactly the defined levels, on odd sizes, at any stride, and in any part") {
    const test::HostileHost host;
    Random random(1);
    for (const YuvFormat& layout : test::yuv_layouts()) {
        for (int i = 0; i < 8 * test::scale(); ++i) {
            const YuvFormat format = test::with_seeded_colours(layout, random);
            // Sides that are powers of two would make llvmpipe compile again.
            const glm::ivec2 size(random.integer(35, 61), random.integer(19, 29));
            INFO(test::describe(format), "; ", size.x, "x", size.y);
            const YuvSamples samples = test::yuv_noise(size, format, random);
            const GpuImage image = test::make_yuv(samples, i % 4 * 3);
            check_picture(image, defined_rgb(samples));

            ImageView view = oriented(image, random.integer(0, 3) + 8 * random.integer(0, 1));
            view.part = seeded_part(size, random);
            check_picture(view, defined_rgb(samples, view));
        }
    }
}

TEST_CASE("the smallest YUV pictures are read") {
    Random random(2);
    for (const glm::ivec2 size : {glm::ivec2(1, 1), {2, 1}, {1, 2}, {2, 2}}) {
        for (const YuvLayout layout : {YuvLayout::y_uv, YuvLayout::yuyv}) {
            const YuvSamples samples = test::yuv_noise(size, {.layout = layout}, random);
            check_picture(test::make_yuv(samples), defined_rgb(samples));
        }
    }
}

TEST_CASE("the defined levels are the standards', and colour bars have their colours") {
    Random random(3);
    for (int i = 0; i < 200; ++i) {
        const YuvFormat format = test::with_seeded_colours({.bits = 8 + i % 9}, random);
        const YuvSamples samples = test::yuv_noise({9, 7}, format, random);
        const auto exact = samples.rgb({0, 0, 9, 7}, false);
        const TestPicture defined = defined_rgb(samples);
        double worst = 0;
        for (int at = 0; at < 3 * 63; ++at)
            worst = std::max(worst, std::abs(defined.pixels[at / 3][at % 3] - exact.values[at / 3][at % 3]));
        CHECK(worst <= (format.bits == 8 ? 0.501 : 0.75));
    }
    struct Bar {
        YuvMatrix matrix;
        std::array<int, 3> yuv;
        std::array<float, 3> rgb;
    };
    for (const Bar& bar :
         {Bar{YuvMatrix::bt709, {235, 128, 128}, {255, 255, 255}}, Bar{YuvMatrix::bt709, {16, 128, 128}, {0, 0, 0}},
          Bar{YuvMatrix::bt709, {63, 102, 240}, {255, 0, 0}}, Bar{YuvMatrix::bt601, {145, 54, 34}, {0, 255, 0}},
          Bar{YuvMatrix::bt2020, {29, 240, 119}, {0, 0, 255}}}) {
        YuvSamples samples({1, 1}, {.matrix = bar.matrix});
        for (int plane = 0; plane < 3; ++plane) samples.planes[plane].values = {bar.yuv[plane]};
        const auto got = converted(test::make_yuv(samples), 255).pixels[0];
        for (int c = 0; c < 3; ++c) CHECK(std::abs(got[c] - bar.rgb[c]) <= 1);
    }
}

TEST_CASE("any part of a texture is read in every orientation, and keeps its values") {
    const test::HostileHost host;
    Random random(4);
    using enum PixelFormat;
    for (const PixelFormat format : {rgba8, srgb8_alpha8, r8, rgba16, rgba16f, rgba32f}) {
        const TestPicture stored = TestPicture::noise({37, 21}, format, random);
        const GpuImage image = stored.upload();
        for (int mix = 0; mix < 16; ++mix) {
            INFO("format ", static_cast<int>(format), ", mix ", mix);
            ImageView view = oriented(image, mix);
            check_picture(view, seen_through(stored, view));
            for (const Rect& part : {seeded_part(stored.size, random), Rect{0, 0, 30, 11}}) {
                view.part = part;
                check_picture(view, seen_through(stored, view));
            }
        }
    }
    const GpuImage row = test::make_image<std::uint8_t>({3, 1}, r8, {1, 2, 3});
    const TestPicture column = converted({.texture = gpu_image_texture(row), .turn = Turn::right}, 255);
    CHECK(column.size == glm::ivec2(1, 3));
    CHECK(column.pixels[0][0] == 1); // Turned clockwise, the left end comes to the top.
}

TEST_CASE("the host's own planes are read from 2-D, rectangle and array textures, which stay bound") {
    Random random(5);
    const YuvSamples samples = test::yuv_noise({45, 27}, {}, random);
    const auto bytes = samples.laid_out();
    TestPicture grey(samples.size(), PixelFormat::r8);
    for (std::size_t i = 0; i < grey.pixels.size(); ++i) grey.pixels[i].fill(samples.planes[0].values[i]);
    for (const auto& [target, name, binding] :
         {std::tuple(TextureTarget::texture_2d, GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D),
          {TextureTarget::rectangle, GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE},
          {TextureTarget::array, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY}}) {
        const HostPlane luma(name, 1, bytes[0]), chroma(name, 2, bytes[1]);
        ImageView view{.texture = luma.id, .target = target, .layer = target == TextureTarget::array ? 2 : 0};
        check_picture(view, grey);
        view.yuv = samples.format;
        view.chroma_textures = {chroma.id};
        view.turn = Turn::left;
        check_picture(view, defined_rgb(samples, view));

        GLint bound = 0;
        glGetIntegerv(binding, &bound);
        CHECK(bound == chroma.id);
        GpuImage rgb;
        view.layer += 1;
        CHECK_REFUSED(gpu_image_convert(view, rgb), invalid_argument, "has no layer");
    }
}

TEST_CASE("HLG and PQ agree with the reference, and ordinary colours come back from them") {
    Random random(6);
    for (const Transfer transfer : {Transfer::hlg, Transfer::pq}) {
        const YuvSamples samples = test::yuv_noise({45, 27}, {.bits = 10, .matrix = YuvMatrix::bt2020}, random);
        const GpuImage image = gpu_image_create({.size = {45, 27}, .yuv = samples.format, .transfer = transfer});
        test::upload_yuv(image, samples);
        const TestPicture signal = defined_rgb(samples), got = as_read(image, signal.size, 0);
        double worst = 0;
        for (std::size_t i = 0; i < got.pixels.size(); ++i) {
            const auto [r, g, b] = signal.pixels[i];
            const auto expected = reference::ordinary_range({r / 65535, g / 65535, b / 65535}, transfer);
            // As light: next to black the curve is too steep for any precision.
            for (int c = 0; c < 3; ++c)
                worst = std::max(worst, std::abs(std::pow(got.pixels[i][c], 2.4) - std::pow(expected[c], 2.4)));
        }
        CHECK(worst < 2e-4);

        const std::vector<reference::Colour> colours{{200, 40, 40}, {10, 10, 10}, {90, 160, 215}, {255, 255, 255}};
        TestPicture patches({5, 1}, PixelFormat::rgba32f, 1);
        for (int i = 0; i < 4; ++i) {
            const auto [r, g, b] = colours[i];
            std::ranges::copy(reference::hdr_signal({r / 255, g / 255, b / 255}, transfer), patches.pixels[i].begin());
        }
        const GpuImage rgb = patches.upload();
        const TestPicture back = converted({.texture = gpu_image_texture(rgb), .transfer = transfer}, 255);
        for (int i = 0; i < 3; ++i) CHECK(back.rgb(i, 0) == colours[i]);
        CHECK(back.rgb(3, 0) == reference::Colour{238, 238, 238});
        CHECK(back.rgb(4, 0) == reference::Colour{255, 255, 255});
    }
}

TEST_CASE("a conversion is never stale, and frames of several streams neither allocate, compile nor wait") {
    Random random(7);
    GpuImageHistogram histogram = gpu_image_histogram_create({.channels = {Channel::red}});
    const GpuImage wide = gpu_image_create({.size = {61, 19}, .yuv = YuvFormat{}});
    const GpuImage tall = gpu_image_create({.size = {19, 61}, .yuv = YuvFormat{}});
    GpuImage display;
    ContextStats warm;
    for (int frame = 0; frame < 12; ++frame) {
        const StateScope scope;
        for (const GpuImage* image : {&wide, &tall}) {
            const YuvSamples samples = test::yuv_noise(gpu_image_desc(*image).size, {}, random);
            const auto waits = test::stats().waits;
            test::upload_yuv(*image, samples);
            CHECK(test::stats().waits == waits);
            ImageView view = *image;
            if (frame > 0) view.part = seeded_part(samples.size(), random);
            std::vector<std::uint32_t> expected(256);
            for (const auto& pixel : defined_rgb(samples, view).pixels) ++expected[static_cast<int>(pixel[0])];
            CHECK(red_counts(histogram, view) == expected);
        }
        REQUIRE_OK(gpu_image_convert(wide, display));
        if (frame == 0) warm = test::stats();
    }
    CHECK(test::stats().allocations == warm.allocations);
    CHECK(test::stats().programs_built == warm.programs_built);

    const HostPlane plane(GL_TEXTURE_2D, 1, reference::Grid<std::byte>{{12, 3}});
    const ImageView mirrored{.texture = plane.id, .mirrored = true};
    CHECK(red_counts(histogram, mirrored)[0] == 36);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 4, 1, GL_RED, GL_UNSIGNED_BYTE, "\7\7\7\7");
    CHECK(red_counts(histogram, mirrored)[7] == 4);
    // A picture and its mask are converted side by side.
    CHECK(red_counts(histogram, mirrored, {.texture = plane.id, .turn = Turn::half})[0] == 4);
}

TEST_CASE("YUV frames that are queued with no wait between them each keep their own pixels") {
    Random random(8);
    const GpuImage image = gpu_image_create({.size = {253, 67}, .yuv = YuvFormat{}});
    std::vector<YuvSamples> frames;
    std::array<GpuImage, 16> queued;
    while (frames.size() < queued.size()) frames.push_back(test::yuv_noise({253, 67}, {}, random));
    for (std::size_t i = 0; i < queued.size(); ++i) {
        test::upload_yuv(image, frames[i]);
        REQUIRE_OK(gpu_image_convert(image, queued[i]));
    }
    GpuImageHistogram histogram = gpu_image_histogram_create({.channels = {Channel::red}});
    for (std::size_t i = 0; i < queued.size(); ++i) {
        std::vector<std::uint32_t> expected(256);
        for (const auto& pixel : defined_rgb(frames[i], image).pixels) ++expected[static_cast<int>(pixel[0])];
        CHECK(red_counts(histogram, queued[i]) == expected);
    }
}

TEST_CASE("pictures that keep changing shape do not keep taking memory") {
    const test::OwnContext context;
    const GpuImage image = TestPicture({90, 90}, PixelFormat::r8).upload();
    Tensor tensor = tensor_create({1, 1, 2, 2});
    std::size_t objects = 0;
    for (int i = 1; i < 40; ++i) {
        REQUIRE_OK(
            tensor_from_image(tensor, {.texture = gpu_image_texture(image), .part = Rect{1, 1, 40 + i, 80 - i}}));
        if (i == 10) objects = test::stats().gl_objects;
    }
    CHECK(test::stats().gl_objects == objects);
}

TEST_CASE("an image of another context is refused, though this one has a texture of the same name") {
    const test::OwnContext first;
    const GpuImage foreign = gpu_image_create({.size = {4, 4}});
    const test::OwnContext second;
    const GpuImage own = gpu_image_create({.size = {4, 4}});
    GpuImageHistogram histogram = gpu_image_histogram_create();
    CHECK_REFUSED(gpu_image_histogram_update(histogram, foreign), wrong_context, "another context");
    CHECK_REFUSED(gpu_image_histogram_update(histogram, own, {.mask = foreign}), wrong_context, "another context");
}

TEST_CASE("a view that does not fit its textures is refused, and the image to fill stays as it was") {
    Random random(8);
    const GpuImage nv12 = test::make_yuv(test::yuv_noise({9, 7}, {}, random));
    GpuImage rgb;
    const auto with = [&](const auto& change) {
        ImageView view = nv12;
        change(view);
        return gpu_image_convert(view, rgb);
    };
    CHECK_REFUSED(with([](ImageView& v) { v.part = Rect{4, 0, 6, 7}; }), invalid_argument, "leaves the texture of 9x7");
    CHECK_REFUSED(with([](ImageView& v) { v.part = Rect{}; }), invalid_argument, "is empty");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv->chroma = Chroma::c422; }), invalid_argument, "is 5x4, but");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv->bits = 10; }), invalid_argument, "GL_R16");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv->bits = 17; }), limit_exceeded, "8 to 16");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv->layout = YuvLayout::y_u_v; }), invalid_argument, "GL_R8");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv->layout = YuvLayout::yuyv; }), invalid_argument, "layout does not");
    CHECK_REFUSED(with([](ImageView& v) { v.yuv.reset(); }), invalid_argument, "no YUV format");
    CHECK_REFUSED(with([](ImageView& v) { v.chroma_textures = {}; }), invalid_argument, "has a plane 1");
    CHECK_REFUSED(with([](ImageView& v) { v.turn = Turn(90); }), invalid_argument, "90 is not a Turn");
    CHECK(!rgb);

    REQUIRE_OK(gpu_image_convert(nv12, rgb));
    CHECK(gpu_image_desc(rgb) == GpuImageDesc{{9, 7}, PixelFormat::rgba8});
    CHECK_REFUSED(gpu_image_convert(rgb, rgb), invalid_argument, "the same texture");
    GpuImage srgb = gpu_image_create({{2, 2}, PixelFormat::srgb8_alpha8});
    CHECK_REFUSED(gpu_image_convert(nv12, srgb), unsupported, "cannot write");
    CHECK(gpu_image_desc(srgb).size == glm::ivec2(2, 2));
    CHECK_REFUSED(tensor_to_image(tensor_create({1, 3, 7, 9}), nv12), unsupported, "only a plain picture");

    std::vector<std::byte> bytes(63);
    CHECK_REFUSED(gpu_image_upload(nv12, bytes), invalid_argument, "the image has 2");
    const std::array planes{ImagePlane{bytes}, ImagePlane{std::span(bytes).first(39)}};
    CHECK_REFUSED(gpu_image_upload_planes(nv12, planes), invalid_argument, "plane 1 of 5x4 needs 40 bytes, but 39");
    CHECK_REFUSED(gpu_image_readback(nv12, bytes), unsupported, "gpu_image_convert");
}
