// gpu_mask_refiner.h and gpu_background.h.
#include "gfx/vision/gpu_background.h"
#include "gfx/vision/gpu_mask_refiner.h"
#include "support/hostile_host.h"
#include "support/test_texels.h"

using namespace fn::gfx;
using test::FloatTarget;
using test::grey_texels;
using test::largest_gap;
using test::SeededTexture;
using test::Texels;
using test::texels_of;

namespace {

glm::ivec2 awkward_size(test::Random& random, int most) {
    const auto side = [&] { return random.integer(0, 5) == 0 ? 1 : random.integer(2, most); };
    return {side(), side()};
}

Texels refined(GpuMaskRefiner& refiner, const Texels& picture, const Texels& mask) {
    const FloatTarget target(picture.size);
    REQUIRE_OK(gpu_mask_refiner_run(refiner, test::float_image(picture), test::float_image(mask), target.view));
    return target.read();
}

Texels blurred(const Texels& picture, const Texels& mask, float blur) {
    GpuBackground background = gpu_background_create();
    const FloatTarget target(picture.size);
    REQUIRE_OK(gpu_background_blur(background, test::float_image(picture), test::float_image(mask), blur, target.view));
    return target.read();
}

Texels flat_texels(glm::ivec2 size, double level) {
    return grey_texels(size, [&](int, int) { return level; });
}

} // namespace

TEST_CASE("masks: the refiner matches its reference over seeded frames, formats and sizes") {
    for (int seed = 0; seed < 40 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const MaskRefinerDesc desc{.radius = seed % 8 == 0 ? k_max_mask_radius : random.integer(0, 5),
                                   .edge = seed % 5 == 0 ? 0.005f : random.uniform(0.01f, 0.3f),
                                   .contrast = random.uniform(1, 3),
                                   .steadiness = random.uniform(0, 0.95f)};
        const glm::ivec2 size = awkward_size(random, 90), mask_size = awkward_size(random, 40);
        GpuMaskRefiner refiner = gpu_mask_refiner_create(desc);
        reference::MaskRefiner expected(desc);
        SeededTexture frame(size, random);
        const FloatTarget target(size, test::any_origin(random));
        for (int i = 0; i < 3; ++i) {
            frame.picture.paste(test::TestPicture::noise((size + 1) / 2, frame.picture.format, random), size / 4);
            SeededTexture mask(mask_size, random);
            REQUIRE_OK(gpu_mask_refiner_run(refiner, frame.upload(), mask.upload(), target.view));
            // The covariance of a grey picture is singular, so the least `edge` divides its rounding by 2.5e-5.
            CHECK(largest_gap(target.read(), expected.run(texels_of(frame.picture), texels_of(mask.picture))) < 2e-3);
        }
    }
}

TEST_CASE("masks: a coarse edge moves to the picture's own") {
    const auto inside = [](double x, double y) { return std::hypot(x - 81, y - 59) < 37; };
    const Texels picture = grey_texels({160, 120}, [&](int x, int y) { return inside(x + 0.5, y + 0.5) ? 0.7 : 0.3; });
    const Texels coarse = grey_texels({20, 15}, [&](int x, int y) { return inside(8 * x + 4, 8 * y + 4) ? 1 : 0; });
    const auto wrong_pixels = [&](const Texels& mask) {
        int count = 0;
        for (std::size_t i = 0; i < mask.values.size(); ++i)
            count += std::abs(mask.values[i].r - (picture.values[i].r > 0.5 ? 1 : 0)) > 0.1 ? 1 : 0;
        return count;
    };
    GpuMaskRefiner refiner = gpu_mask_refiner_create();
    CHECK(wrong_pixels(reference::scaled_texels(coarse, picture.size)) > 1000);
    CHECK(wrong_pixels(refined(refiner, picture, coarse)) == 0);
}

TEST_CASE("masks: flicker is damped where the picture stands still, and a change is followed at once") {
    constexpr glm::ivec2 k_size{8, 6};
    GpuMaskRefiner refiner = gpu_mask_refiner_create({.radius = 0, .contrast = 1, .steadiness = 0.75f});
    const auto next = [&](double picture, double mask, glm::ivec2 mask_size) {
        return refined(refiner, flat_texels(k_size, picture), flat_texels(mask_size, mask)).at(3, 3).r;
    };
    CHECK(next(0.5, 1, k_size) == doctest::Approx(1));
    CHECK(next(0.5, 0, k_size) == doctest::Approx(0.75));
    CHECK(next(0.8, 0, k_size) == doctest::Approx(0));
    REQUIRE_OK(gpu_mask_refiner_reset(refiner));
    CHECK(next(0.8, 1, k_size) == doctest::Approx(1));
    CHECK(next(0.8, 0, k_size / 2) == doctest::Approx(0));
}

TEST_CASE("masks: a value that is not finite spoils neither its neighbours nor the next frame") {
    Texels picture = flat_texels({24, 24}, 0.5), mask = flat_texels({24, 24}, 0);
    picture.at(3, 3).g = NAN;
    mask.at(12, 12).r = INFINITY;
    GpuMaskRefiner refiner = gpu_mask_refiner_create();
    for (int i = 0; i < 2; ++i) CHECK(largest_gap(refined(refiner, picture, mask), flat_texels({24, 24}, 0)) == 0);
    CHECK(largest_gap(blurred(picture, mask, 2), flat_texels({24, 24}, 0.5)) < 2e-3);
}

TEST_CASE("masks: the blur and the replacement match their references over seeded formats and sizes") {
    GpuBackground background = gpu_background_create();
    for (int seed = 0; seed < 40 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const glm::ivec2 size = awkward_size(random, 110);
        SeededTexture frame(size, random), mask(seed % 2 == 0 ? size : awkward_size(random, 40), random);
        const Texels picture = texels_of(frame.picture), kept = texels_of(mask.picture);
        const FloatTarget target(size, test::any_origin(random));

        const float blur = seed == 0 ? k_max_background_blur : std::exp2(random.uniform(0, 5.5f));
        REQUIRE_OK(gpu_background_blur(background, frame.upload(), mask.upload(), blur, target.view));
        const int side = std::max(static_cast<int>(blur / 2), 1);
        // The cells are half floats, and a sampler's weights may have 8 bits.
        CHECK(largest_gap(target.read(), reference::blurred_background(picture, kept, blur, side)) < 4e-3);

        Texels other{awkward_size(random, 50)};
        for (glm::dvec4& texel : other.values)
            texel = {random.uniform(), random.uniform(), random.uniform(), random.uniform(0.1f, 1)};
        REQUIRE_OK(
            gpu_background_replace(background, frame.upload(), mask.upload(), test::float_image(other), target.view));
        CHECK(largest_gap(target.read(), reference::replaced_background(picture, kept, other)) < 2e-4);
    }
}

TEST_CASE("masks: the blur on cells is close to the Gaussian on pixels") {
    const Texels picture = grey_texels({192, 144}, [](int x, int y) { return (x / 37 + y / 29) % 2; });
    const Texels mask = grey_texels(picture.size, [](int x, int y) { return std::hypot(x - 90, y - 70) < 30; });
    for (const float blur : {4.0f, 7.3f, 12.0f})
        CHECK(largest_gap(blurred(picture, mask, blur), reference::blurred_background(picture, mask, blur, 1)) < 0.04);
}

TEST_CASE("masks: what is kept stays exact and leaves no halo") {
    const Texels mask = grey_texels({97, 61}, [](int x, int y) { return x > 40 && y > 20; });
    const Texels picture = grey_texels(mask.size, [&](int x, int y) { return mask.at(x, y).r > 0 ? 1 : 0.25; });
    CHECK(largest_gap(blurred(picture, mask, 6), picture) < 0.01);

    GpuBackground background = gpu_background_create();
    const FloatTarget target(mask.size);
    REQUIRE_OK(gpu_background_replace(background, test::float_image(picture), test::float_image(mask),
                                      test::float_image({{1, 1}, {glm::dvec4(0)}}), target.view));
    Texels cut_out = picture;
    for (std::size_t i = 0; i < mask.values.size(); ++i) cut_out.values[i].a = mask.values[i].r;
    CHECK(largest_gap(target.read(), cut_out) == 0);
}

TEST_CASE("masks: a turned NV12 frame gives what its RGB does, and the host's state is kept") {
    const test::HostileHost host;
    test::Random random(3);
    const GpuImage planes = gpu_image_create({.size = {46, 30}, .yuv = YuvFormat{}});
    const auto luma = random.bytes(std::size_t{46} * 30), chroma = random.bytes(std::size_t{46} * 15);
    REQUIRE_OK(gpu_image_upload_planes(
        planes, std::array{ImagePlane{std::as_bytes(std::span(luma))}, ImagePlane{std::as_bytes(std::span(chroma))}}));
    SeededTexture noise({9, 11}, random);
    ImageView turned = planes, mask = noise.upload();
    turned.turn = mask.turn = Turn::right;
    GpuImage rgb;
    REQUIRE_OK(gpu_image_convert(turned, rgb));

    const auto results = [&](const ImageView& frame) {
        GpuMaskRefiner refiner = gpu_mask_refiner_create();
        GpuBackground background = gpu_background_create();
        const FloatTarget fine({30, 46}), soft({30, 46}), replaced({30, 46});
        REQUIRE_OK(gpu_mask_refiner_run(refiner, frame, mask, fine.view));
        REQUIRE_OK(gpu_background_blur(background, frame, mask, 5, soft.view));
        REQUIRE_OK(gpu_background_replace(background, frame, mask, planes, replaced.view));
        return std::array{fine.read().values, soft.read().values, replaced.read().values};
    };
    CHECK(results(turned) == results(rgb));
}

TEST_CASE("masks: bad settings and targets are refused") {
    CHECK_REFUSED(gpu_mask_refiner_create({.radius = -1}), invalid_argument, "radius");
    CHECK_REFUSED(gpu_mask_refiner_create({.radius = 17}), limit_exceeded, "radius");
    CHECK_REFUSED(gpu_mask_refiner_create({.edge = NAN}), invalid_argument, "edge");
    CHECK_REFUSED(gpu_mask_refiner_create({.contrast = 0.5f}), invalid_argument, "contrast");
    CHECK_REFUSED(gpu_mask_refiner_create({.steadiness = 1}), invalid_argument, "steadiness");

    GpuMaskRefiner refiner = gpu_mask_refiner_create();
    GpuBackground background = gpu_background_create();
    const GpuImage frame = gpu_image_create({.size = {8, 8}}), target = gpu_image_create({.size = {8, 8}});
    const GpuImage small = gpu_image_create({.size = {4, 4}});
    const GpuImage srgb = gpu_image_create({.size = {8, 8}, .format = PixelFormat::srgb8_alpha8});
    CHECK_REFUSED(gpu_mask_refiner_run(refiner, frame, frame, small), invalid_argument, "the target is 4x4");
    CHECK_REFUSED(gpu_mask_refiner_run(refiner, frame, small, frame), invalid_argument, "both read and written");
    CHECK_REFUSED(gpu_mask_refiner_run(refiner, frame, small, srgb), unsupported, "not sRGB");
    CHECK_REFUSED(gpu_background_blur(background, frame, small, NAN, target), invalid_argument, "the blur");
    CHECK_REFUSED(gpu_background_blur(background, frame, small, 1001, target), limit_exceeded, "the blur");
    CHECK_REFUSED(gpu_background_replace(background, frame, small, target, target), invalid_argument, "both read");
    gpu_mask_refiner_destroy(refiner);
    gpu_background_destroy(background);
    CHECK_REFUSED(gpu_mask_refiner_reset(refiner), empty_object, "empty");
    CHECK_REFUSED(gpu_background_blur(background, frame, small, 2, target), empty_object, "empty");
}
