#include "gfx/nn/gpu_suppressor.h"
#include "reference/detectors.h"
#include "support/hostile_host.h"
#include "support/test_boxes.h"

#include <cmath>

using namespace fn::gfx;

TEST_CASE("a suppressor agrees with the definition on a host's boxes") {
    for (int seed = 0; seed < 6 * test::scale(); ++seed) {
        CAPTURE(seed);
        test::Random random(seed);
        std::vector<test::HostBoxes::Record> records(std::array{1, 129, 2001}[seed % 3]);
        const std::uint32_t in_use = records.size() - records.size() / 9;
        std::vector<reference::Proposal> proposals;
        for (auto& record : records) {
            const Box box{random.uniform(-9, 99), random.uniform(-9, 99), random.uniform(-2, 40),
                          random.uniform(1, 40)};
            record = {static_cast<float>(random.integer(0, 20)) / 20, random.integer(0, 9) > 0 ? 1U : 2U, box, 0,
                      random.integer(-1, 1)};
            if (random.integer(0, 30) == 0) record.box.w = NAN;
            const bool used = record.state == 1 && proposals.size() < in_use;
            proposals.push_back({box.x, box.y, record.box.w, box.h, used ? record.score : 0, record.class_id});
        }
        const test::HostBoxes host(records, in_use);
        const SuppressorDesc desc{.max_boxes = 2001,
                                  .max_detections = 150,
                                  .min_score = 0.25f,
                                  .nms_iou = random.uniform(0.1f, 0.6f),
                                  .across_classes = seed % 2 == 1};
        GpuSuppressor suppressor = gpu_suppressor_create(desc);
        for (int update = 0; update < 2; ++update) REQUIRE_OK(gpu_suppressor_update(suppressor, host.boxes));
        const SuppressorResult result = *gpu_suppressor_read(suppressor);

        const auto expected = reference::suppress(proposals, desc.min_score, desc.nms_iou, desc.across_classes);
        CHECK(result.frame == 1);
        CHECK(result.truncated == (expected.size() > 150));
        REQUIRE(result.detections.size() == std::min<std::size_t>(expected.size(), 150));
        for (std::size_t i = 0; i < result.detections.size(); ++i) {
            REQUIRE(result.sources.at(i) == expected[i].place);
            const auto& record = records[expected[i].place];
            REQUIRE((result.detections[i].box == record.box && result.detections[i].score == record.score &&
                     result.detections[i].class_id == record.class_id));
        }
    }
}

TEST_CASE("a suppressor neither waits nor allocates, takes its own boxes again, and refuses too many") {
    const test::HostBoxes host({{.score = 0.5f, .box = {0, 0, 9, 9}}, {.box = {0, 0, 9, 9}}, {.box = {50, 0, 9, 9}}});
    const test::HostileHost hostile;
    GpuSuppressor suppressor = gpu_suppressor_create({.max_boxes = 3, .max_detections = 3, .nms_iou = 1});
    const ContextStats before = test::stats();
    REQUIRE_OK(gpu_suppressor_update(suppressor, host.boxes));
    REQUIRE_OK(gpu_suppressor_set_thresholds(suppressor, 0, 0.5f));
    REQUIRE_OK(gpu_suppressor_update(suppressor, gpu_suppressor_boxes(suppressor)));
    Result<SuppressorResult> first;
    while ((first = gpu_suppressor_poll(suppressor)).status.code == StatusCode::not_ready) {
    }
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);
    CHECK(first->sources == std::vector<std::uint32_t>{1, 2, 0});
    CHECK(gpu_suppressor_read(suppressor)->detections.size() == 2);
    CHECK(test::download<std::uint32_t>(gpu_suppressor_sources(suppressor))[1] == 1);

    CHECK_REFUSED(gpu_suppressor_update(suppressor, test::HostBoxes(std::vector<test::HostBoxes::Record>(4)).boxes),
                  limit_exceeded, "4");
    CHECK_REFUSED(gpu_suppressor_create({.nms_iou = 2}), invalid_argument, "nms_iou");
    CHECK_REFUSED(gpu_suppressor_create({.max_boxes = 1 << 19}), limit_exceeded, "max_boxes");
    gpu_suppressor_destroy(suppressor);
    CHECK_REFUSED(gpu_suppressor_update(suppressor, host.boxes), empty_object, "empty");
}
