// Crops from boxes on the GPU.
#include "reference/crops.h"
#include "support/hostile_host.h"
#include "support/test_boxes.h"
#include "support/test_picture.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

using namespace fn::gfx;
using test::HostBoxes;
using test::TestPicture;

namespace {

using BoxRecords = std::vector<HostBoxes::Record>;

struct Cropper {
    explicit Cropper(TensorShape batch_shape, const CropsDesc& desc = {})
        : shape(batch_shape), crops(gpu_crops_create(shape, desc)), batch(tensor_create(shape)) {
        REQUIRE_OK(crops);
    }

    CropsResult run(const ImageView& image, const BoxBuffer& boxes, const std::optional<CropTurns>& turns = {}) {
        REQUIRE_OK(gpu_crops_update(crops, batch, image, boxes, turns));
        values = *tensor_read(batch);
        return *gpu_crops_read(crops);
    }

    [[nodiscard]] std::vector<float> item(std::ptrdiff_t index) const {
        const std::ptrdiff_t size = std::ssize(values) / shape.n;
        return {values.begin() + index * size, values.begin() + (index + 1) * size};
    }

    TensorShape shape;
    GpuCrops crops;
    Tensor batch;
    std::vector<float> values;
};

std::vector<std::uint32_t> records_of(const CropsResult& result) {
    std::vector<std::uint32_t> records;
    for (const Crop& crop : result.crops) records.push_back(crop.record);
    return records;
}

template <class T>
double largest_gap(const std::vector<float>& actual, const std::vector<T>& expected) {
    REQUIRE(actual.size() == expected.size());
    double gap = 0;
    for (std::size_t i = 0; i < actual.size(); ++i)
        gap = std::isfinite(actual[i]) ? std::max<double>(gap, std::abs(actual[i] - expected[i])) : HUGE_VAL;
    return gap;
}

CropsDesc any_crops_desc(test::Random& random) {
    CropsDesc desc{.margin = random.uniform(-0.3f, 0.6f),
                   .fit = static_cast<CropFit>(random.integer(0, 1)),
                   .angle = random.integer(0, 1) == 0 ? 0 : random.uniform(-4, 4),
                   .filter = random.integer(0, 3) == 0 ? ImageFilter::bilinear : ImageFilter::area,
                   .order = static_cast<ChannelOrder>(random.integer(0, 1))};
    for (auto* values : {&desc.mean, &desc.scale, &desc.fill})
        for (float& value : *values) value = random.uniform(-1, 1);
    return desc;
}

} // namespace

TEST_CASE("crops agree with the reference, for seeded boxes, turns, sizes and formats") {
    const test::HostileHost host;
    constexpr PixelFormat k_formats[] = {PixelFormat::rgba8, PixelFormat::r8, PixelFormat::srgb8_alpha8,
                                         PixelFormat::rgba16, PixelFormat::rgba32f};
    for (int seed = 0; seed < 30 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const glm::ivec2 size(2 * random.integer(1, 40) + 1, 2 * random.integer(1, 30) + 1);
        const TestPicture picture = TestPicture::noise(size, k_formats[seed % 5], random);
        const auto origin = static_cast<Origin>(seed % 2);
        const GpuImage image = picture.upload(origin);
        const CropsDesc desc = any_crops_desc(random);
        Cropper cropper({5, seed % 3 == 0 ? 1 : 3, random.integer(1, 35), random.integer(1, 35)}, desc);

        BoxRecords records(random.integer(1, 5));
        std::vector<glm::vec4> turns; // An angle, or two points.
        std::vector<float> angles;
        for (auto& record : records) {
            const glm::vec2 sides(std::exp2(random.uniform(0, 7)), std::exp2(random.uniform(0, 7)));
            const glm::vec2 centre = glm::vec2(size) * glm::vec2(random.uniform(), random.uniform());
            record.box = {centre.x - sides.x / 2, centre.y - sides.y / 2, sides.x, sides.y};
            const float angle = angles.emplace_back(seed % 4 < 2 ? random.uniform(-20, 20) : 0);
            turns.push_back(seed % 4 == 0 ? glm::vec4(angle)
                                          : glm::vec4(1, 2, 1 + 50 * std::cos(angle), 2 + 50 * std::sin(angle)));
        }
        const Ssbo turn_buffer = test::make_ssbo(turns);
        std::optional<CropTurns> given;
        if (seed % 4 < 2)
            given = CropTurns{turn_buffer, sizeof(glm::vec4), 0, seed % 4 == 0 ? std::nullopt : std::optional(8)};

        const CropsResult result = cropper.run({gpu_image_texture(image), origin}, HostBoxes(records).boxes, given);
        REQUIRE(result.crops.size() == records.size());
        const auto colour = [&](int x, int y) {
            const auto [r, g, b] = picture.rgb(x, y);
            return glm::dvec4(glm::dvec3(r, g, b) / std::max<double>(picture.levels(), 1), 1);
        };
        for (int i = 0; i < std::ssize(records); ++i) {
            const auto frame =
                reference::crop_frame(records[i].box, double{desc.angle} + angles[i], cropper.shape, desc);
            const Crop& crop = result.crops[i];
            CHECK(crop.box == records[i].box);
            CHECK(glm::distance(glm::dvec2(crop.origin), frame.origin) < 1e-3);
            CHECK(glm::distance(glm::dvec2(crop.right), frame.right) < 1e-5 * glm::length(frame.right));
            CHECK(glm::distance(glm::dvec2(crop.down), frame.down) < 1e-5 * glm::length(frame.down));
            CHECK(largest_gap(cropper.item(i), reference::crop_values(colour, size, frame, cropper.shape, desc)) <
                  1e-3);
        }
    }
}

TEST_CASE("a crop on whole pixels is the exact mean, alpha too, and has no fill at the picture's edge") {
    test::Random random(3);
    const GpuImage image = test::make_image({60, 36}, PixelFormat::rgba8, random.bytes(std::size_t{60} * 36 * 4));
    for (const glm::ivec2 size : {glm::ivec2(60, 36), {20, 9}, {2, 3}, {97, 50}}) {
        Cropper cropper({1, 4, size.y, size.x}, {.order = ChannelOrder::bgr, .fill = {9, 9, 9, 9}});
        cropper.run(image, HostBoxes({{.box = {0, 0, 60, 36}}}).boxes);
        Tensor whole = tensor_create(cropper.shape);
        REQUIRE_OK(tensor_from_image(whole, image, {.filter = ImageFilter::area, .order = ChannelOrder::bgr}));
        CHECK(largest_gap(cropper.values, *tensor_read(whole)) < 2e-4);
    }
    Cropper uneven({1, 1, 7, 13}, {.fill = {1}});
    uneven.run(TestPicture({60, 36}, PixelFormat::rgba8).upload(), HostBoxes({{.box = {0, 0, 60, 36}}}).boxes);
    CHECK(largest_gap(uneven.values, std::vector(91, 0.0)) < 1e-4);
}

TEST_CASE("a shrinking crop of fine stripes is grey at any angle, and a crop's top right follows a clockwise turn") {
    TestPicture stripes({201, 201}, PixelFormat::rgba8);
    for (int y = 0; y < 201; ++y)
        for (int x = 0; x < 201; x += 2) stripes.at(x, y) = {255, 255, 255};
    for (const float angle : {0.0f, 0.3f, 1.0f}) {
        Cropper cropper({1, 1, 16, 16}, {.angle = angle});
        cropper.run(stripes.upload(), HostBoxes({{.box = {36.3f, 36, 128, 128}}}).boxes);
        CHECK(largest_gap(cropper.values, std::vector(256, 0.5)) < 0.06);
    }

    TestPicture corner({3, 3}, PixelFormat::rgba8);
    corner.at(2, 2) = {255, 255, 255}; // Turned a quarter clockwise, a box's top right lies at the bottom right.
    Cropper turned({1, 1, 3, 3}, {.angle = std::numbers::pi_v<float> / 2});
    turned.run(corner.upload(), HostBoxes({{.box = {0, 0, 3, 3}}}).boxes);
    CHECK(largest_gap(turned.values, std::vector{0, 0, 1, 0, 0, 0, 0, 0, 0}) < 1e-4);
}

TEST_CASE("a box that is empty, not finite or outside gives a filled crop and harms no other") {
    test::Random random(5);
    const GpuImage image = TestPicture::noise({41, 31}, PixelFormat::rgba8, random).upload();
    const Box good{5, 4, 20, 22};
    const std::vector<Box> bad = {{5, 5, 0, 10},       {5, 5, -8, -8},       {NAN, 5, 9, 9},       {5, 5, 9, NAN},
                                  {5, 5, INFINITY, 9}, {-INFINITY, 0, 9, 9}, {0, 0, 3e38f, 3e38f}, {41, 0, 10, 10},
                                  {0, -9, 9, 9},       {1e7f, 1e7f, 1, 1}};
    BoxRecords records;
    for (const Box& box : bad) records.insert(records.end(), {{.box = box}, {.score = 0.1f, .box = good}});
    const CropsDesc desc{
        .margin = 0.2f, .mean = {0.25f, 0.25f, 0.25f}, .scale = {2, 2, 2}, .fill = {0.75f, 0.75f, 0.75f}};
    Cropper alone({1, 3, 7, 9}, desc), mixed({20, 3, 7, 9}, desc), tight({10, 3, 7, 9}, desc);
    alone.run(image, HostBoxes({{.box = good}}).boxes);

    const CropsResult result = mixed.run(image, HostBoxes(records).boxes);
    REQUIRE(result.crops.size() == 20);
    for (int i = 0; i < 20; ++i) {
        CAPTURE(i);
        CHECK(mixed.item(i) == (i % 2 == 0 ? std::vector(189, 1.0f) : alone.values));
        const Crop& crop = result.crops[i];
        CHECK(std::isfinite(glm::length(crop.origin + crop.right + crop.down) + crop.box.x + crop.box.h));
    }
    CHECK(records_of(tight.run(image, HostBoxes(records).boxes)) ==
          std::vector<std::uint32_t>{1, 3, 5, 7, 9, 11, 13, 15, 17, 19});

    const Ssbo turns = test::make_ssbo(std::vector<float>{NAN, 1, 2, 3, 7, 7, 7, 7});
    for (const CropTurns& none : {CropTurns{turns}, CropTurns{turns, 16, 0, 8}, CropTurns{turns, 16, 16, 24}}) {
        mixed.run(image, HostBoxes({{.box = good}}).boxes, none);
        CHECK(mixed.item(0) == alone.values);
    }
}

TEST_CASE("too many boxes are counted and the best are kept, and records that are not in use are never taken") {
    const GpuImage image = TestPicture({33, 33}, PixelFormat::rgba8, 51).upload();
    for (int seed = 0; seed < 12 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        BoxRecords records(seed == 0 ? k_max_crops : random.integer(1, 300));
        const int in_use = seed < 2 ? 5000 : random.integer(0, std::ssize(records)),
                  room = seed == 1 ? k_max_crops : random.integer(1, 70);
        std::vector<std::uint32_t> wanted;
        for (int i = 0; i < std::ssize(records); ++i) {
            const float score = i % 17 == 3 ? NAN : static_cast<float>(random.integer(-8, 8)) / 8;
            records[i] = {score,
                          static_cast<std::uint32_t>(random.integer(0, 3) == 0 ? 2 * (i % 2) : 1),
                          {1, 2, 9, 8},
                          100u + i,
                          i % 7};
            if (i < in_use && records[i].state == 1) wanted.push_back(i);
        }
        const auto rank = [&](std::uint32_t i) { return std::isnan(records[i].score) ? HUGE_VALF : -records[i].score; };
        std::vector<std::uint32_t> kept = wanted;
        std::ranges::stable_sort(kept, {}, rank);
        kept.resize(std::min<std::size_t>(kept.size(), room));
        std::ranges::sort(kept);

        Cropper cropper({room, 1, 2, 3});
        const CropsResult result = cropper.run(image, HostBoxes(records, in_use).boxes);
        CHECK(records_of(result) == kept);
        CHECK(result.left_out == wanted.size() - kept.size());
        for (const Crop& crop : result.crops)
            CHECK((crop.id == 100 + crop.record && crop.class_id == records[crop.record].class_id));
        std::vector expected(cropper.values.size(), 0.0);
        std::fill_n(expected.begin(), 6 * kept.size(), 0.2);
        CHECK(largest_gap(cropper.values, expected) < 1e-6);

        CHECK(cropper.run(image, HostBoxes(records, 0).boxes).crops.empty());
        CHECK(std::ranges::count(test::download<std::uint32_t>(gpu_crops_buffer(cropper.crops)), 0u) == 2 + 14 * room);
    }
}

TEST_CASE("many crops that shrink past the most taps are complete") {
    const GpuImage image = TestPicture({2101, 2101}, PixelFormat::r8, 51).upload();
    Cropper cropper({3, 1, 33, 33});
    cropper.run(image, HostBoxes(BoxRecords(3, {.box = {0, 0, 2101, 2101}})).boxes);
    CHECK(largest_gap(cropper.values, std::vector(cropper.values.size(), 0.2)) < 1e-4);
}

TEST_CASE("an update of crops is one dispatch that neither waits, compiles nor allocates") {
    const GpuImage image = TestPicture({33, 33}, PixelFormat::rgba8).upload();
    const HostBoxes host({{.box = {1, 1, 9, 9}}});
    Cropper cropper({4, 3, 8, 8});
    const ContextStats before = test::stats();
    REQUIRE_OK(gpu_crops_update(cropper.crops, cropper.batch, image, host.boxes));
    Result<CropsResult> result = gpu_crops_poll(cropper.crops);
    while (result.status.code == StatusCode::not_ready) result = gpu_crops_poll(cropper.crops);
    CHECK(result->crops.size() == 1);
    const ContextStats after = test::stats();
    CHECK(after.dispatches == before.dispatches + 1);
    CHECK((after.waits == before.waits && after.programs_built == before.programs_built &&
           after.allocations == before.allocations));
}

TEST_CASE("crops refuse what has no meaning, and name it") {
    CHECK_REFUSED(gpu_crops_create({1025, 3, 2, 2}), limit_exceeded, "the number of crops is 1025");
    CHECK_REFUSED(gpu_crops_create({1, 2, 2, 2}), invalid_argument, "1, 3 or 4 channels");
    CHECK_REFUSED(gpu_crops_create({0, 3, 2, 2}), invalid_argument, "the batch");
    CHECK_REFUSED(gpu_crops_create({1, 3, 2, 2}, {.margin = -0.5f}), invalid_argument, "the margin is -0.5");
    CHECK_REFUSED(gpu_crops_create({1, 3, 2, 2}, {.angle = NAN}), invalid_argument, "the angle");
    CHECK_REFUSED(gpu_crops_create({1, 3, 2, 2}, {.fill = {NAN}}), invalid_argument, "the fill");

    const GpuImage image = TestPicture({33, 33}, PixelFormat::rgba8).upload();
    Cropper cropper({2, 3, 2, 2});
    const HostBoxes host(BoxRecords(3));
    const auto changed = [&](auto change) {
        BoxBuffer boxes = host.boxes;
        change(boxes);
        return gpu_crops_update(cropper.crops, cropper.batch, image, boxes);
    };
    CHECK_REFUSED(changed([](BoxBuffer& b) { b = {}; }), invalid_argument, "no buffer");
    CHECK_REFUSED(changed([](BoxBuffer& b) { b.count = 4; }), invalid_argument, "bytes are needed for the boxes");
    CHECK_REFUSED(changed([](BoxBuffer& b) { b.count = 1025; }), limit_exceeded, "the number of boxes is 1025");
    CHECK_REFUSED(changed([](BoxBuffer& b) { b.score_offset = 2; }), invalid_argument, "score_offset is 2");
    CHECK_REFUSED(changed([](BoxBuffer& b) { b.id_offset = 36; }), invalid_argument, "bytes are needed");
    CHECK_REFUSED(changed([](BoxBuffer& b) { b.count_offset = 100; }), invalid_argument, "104 bytes are needed");
    CHECK_REFUSED(changed([&](BoxBuffer& b) {
                      b = {gpu_crops_buffer(cropper.crops), 1};
                  }),
                  invalid_argument, "this call writes");
    const Ssbo two_angles = test::make_ssbo(std::vector<float>(2));
    CHECK_REFUSED(gpu_crops_update(cropper.crops, cropper.batch, image, host.boxes, CropTurns{two_angles}),
                  invalid_argument, "needed for the turns");
    Tensor other = tensor_create({1, 3, 2, 2});
    CHECK_REFUSED(gpu_crops_update(cropper.crops, other, image, host.boxes), invalid_argument,
                  "it must be [2, 3, 2, 2]");
    CHECK_REFUSED(gpu_crops_read(cropper.crops), invalid_argument, "no update yet");
    gpu_crops_destroy(cropper.crops);
    CHECK_REFUSED(changed([](BoxBuffer&) {}), empty_object, "empty");
}
