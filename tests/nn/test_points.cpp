// Points in crops, mapped back to the picture.
#include "gfx/nn/gpu_points.h"
#include "reference/crops.h"
#include "support/hostile_host.h"
#include "support/test_boxes.h"
#include "support/test_picture.h"

#include <glm/geometric.hpp>

using namespace fn::gfx;

TEST_CASE("points agree with the reference, and those of items not in use are zero") {
    const test::HostileHost host;
    const GpuImage image = test::TestPicture({99, 99}, PixelFormat::rgba8).upload();
    for (int seed = 0; seed < 10 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        const TensorShape shape{random.integer(2, 6), 3, random.integer(1, 20), random.integer(1, 20)};
        const CropsDesc crop_desc{.margin = random.uniform(), .angle = random.uniform(-3, 3)};
        const PointsDesc desc{.points = random.integer(1, 300),
                              .values = 2 + seed % 4,
                              .normalised = seed % 3 == 0,
                              .depth = seed % 2 == 1,
                              .frames_in_flight = seed % 2};
        GpuCrops crops = gpu_crops_create(shape, crop_desc);
        GpuPoints points = gpu_points_create(crops, desc);
        Tensor batch = tensor_create(shape);
        std::vector<test::HostBoxes::Record> records(shape.n);
        for (auto& record : records)
            record.box = {random.uniform(0, 80), random.uniform(0, 80), random.uniform(1, 40), random.uniform(1, 40)};
        const std::vector<float> found =
            random.floats(static_cast<std::size_t>(shape.n) * desc.points * desc.values, -2, 2);
        const Ssbo buffer = test::make_ssbo(found);
        for (const int in_use : {shape.n, shape.n - 1}) {
            REQUIRE_OK(gpu_crops_update(crops, batch, image, test::HostBoxes(records, in_use).boxes));
            REQUIRE_OK(gpu_points_update(points, crops, buffer));
        }
        REQUIRE_OK(gpu_crops_update(crops, batch, image, test::HostBoxes(records, 0).boxes)); // Too late to matter.

        const PointsResult result = *gpu_points_read(points);
        CHECK(result.frame == 1);
        REQUIRE(std::ssize(result.items) == shape.n - 1);
        const auto on_gpu = test::download<glm::vec4>(gpu_points_buffer(points));
        REQUIRE(std::ssize(on_gpu) == shape.n * desc.points);
        const glm::dvec2 unit = desc.normalised ? glm::dvec2(shape.w, shape.h) : glm::dvec2(1);
        int wrong = 0;
        for (int i = 0; i < std::ssize(on_gpu); ++i) {
            const int item = i / desc.points;
            glm::dvec4 expected(0);
            if (item < shape.n - 1) {
                const auto frame = reference::crop_frame(records[item].box, crop_desc.angle, shape, crop_desc);
                for (int v = 0; v < std::min(desc.values, 4); ++v) expected[v] = found[i * desc.values + v];
                expected = {frame.origin + expected.x * unit.x * frame.right + expected.y * unit.y * frame.down,
                            expected.z * (desc.depth ? unit.x * glm::length(frame.right) : 1), expected.w};
                wrong += result.items[item].points.at(i % desc.points) != on_gpu[i] ||
                         result.items[item].crop.box != records[item].box;
            }
            wrong += !(glm::distance(glm::dvec4(on_gpu[i]), expected) < 1e-3);
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("the brightest place of a turned crop maps back onto the spot in the picture") {
    test::TestPicture picture({121, 91}, PixelFormat::rgba8);
    picture.at(70, 33) = {255, 255, 255};
    const GpuImage image = picture.upload(Origin::bottom_left);
    const TensorShape shape{1, 1, 150, 100};
    GpuCrops crops = gpu_crops_create(shape, {.margin = 0.3f, .fit = CropFit::square, .angle = 2.2f});
    Tensor batch = tensor_create(shape);
    REQUIRE_OK(gpu_crops_update(crops, batch, {gpu_image_texture(image), Origin::bottom_left},
                                test::HostBoxes({{.box = {50, 25, 30, 21}}}).boxes));
    glm::vec3 moments(0);
    const std::vector<float> values = *tensor_read(batch);
    for (int y = 0; y < shape.h; ++y)
        for (int x = 0; x < shape.w; ++x) moments += values[y * shape.w + x] * (glm::vec3(x, y, 0.5f) + 0.5f);

    GpuPoints points = gpu_points_create(crops, {.points = 1});
    REQUIRE_OK(gpu_points_update(points, crops, test::make_ssbo(std::vector{glm::vec2(moments) / moments.z})));
    Result<PointsResult> result = gpu_points_poll(points);
    while (result.status.code == StatusCode::not_ready) result = gpu_points_poll(points);
    CHECK(glm::distance(glm::vec2(result->items.at(0).points.at(0)), glm::vec2(70.5f, 33.5f)) < 0.02f);
}

TEST_CASE("points refuse a buffer or crops of another size") {
    const GpuCrops crops = gpu_crops_create({2, 3, 4, 4}), more = gpu_crops_create({3, 3, 4, 4});
    CHECK_REFUSED(gpu_points_create({}, {.points = 1}), empty_object, "empty");
    CHECK_REFUSED(gpu_points_create(crops, {}), invalid_argument, "the number of points is 0");
    CHECK_REFUSED(gpu_points_create(crops, {.points = 5, .depth = true}), invalid_argument, "3 values or more");
    GpuPoints points = gpu_points_create(crops, {.points = 5});
    const Ssbo found = test::make_ssbo(std::vector<float>(30));
    CHECK_REFUSED(gpu_points_update(points, crops, found), invalid_argument, "30 floats, not 2 items of 5 points of 2");
    CHECK_REFUSED(gpu_points_update(points, more, found), invalid_argument, "room for 3 items");
    gpu_points_destroy(points);
    CHECK_REFUSED(gpu_points_read(points), empty_object, "empty");
}
