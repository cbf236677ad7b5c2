// Decoding and suppression, on made-up network outputs.
#include "gfx/nn/detail/detect/detector_head.h"
#include "reference/detectors.h"
#include "support/test_gpu.h"

#include <cmath>
#include <numeric>

using namespace fn::gfx;
using namespace fn::gfx::detail;
using reference::Outputs;
using reference::Proposal;

namespace {

using Shapes = std::vector<std::vector<std::int64_t>>;

struct Family {
    std::string name;
    glm::ivec2 size;
    Shapes shapes;
    std::vector<Proposal> (*decode)(const Outputs&, glm::ivec2);
};

const Family k_ultraface{"UltraFace", {50, 30}, {{1, 777, 2}, {1, 777, 4}}, reference::decode_ultraface};

std::vector<Family> families() {
    Shapes yunet;
    for (const int values : {1, 1, 4, 10}) {
        for (const int cells : {240, 60, 15}) yunet.push_back({1, cells, values});
    }
    return {{"YuNet", {160, 96}, yunet, reference::decode_yunet},
            k_ultraface,
            {"FastestDet", {224, 96}, {{1, 12, 6, 14}}, reference::decode_fastestdet},
            {"YOLOX", {96, 160}, {{1, 315, 8}}, reference::decode_yolox}};
}

DetectorLayout recognise(glm::ivec2 size, const Shapes& shapes) {
    std::vector<GraphPort> outputs;
    for (const auto& shape : shapes) outputs.push_back({"", shape});
    return recognise_detector({{"", {1, 3, size.y, size.x}}}, outputs);
}

Outputs random_outputs(const Family& family, test::Random& random) {
    Outputs outputs;
    for (const auto& shape : family.shapes) {
        outputs.push_back(random.floats(std::accumulate(shape.begin(), shape.end(), 1L, std::multiplies()), 0, 1));
    }
    return outputs;
}

struct Run {
    float min_score = 0.5f, nms_iou = 0.4f;
    int max_detections = 300;
};

// The picture is twice as wide and three times as high as the part of the input that it fills, from (4, 2).
void check_head(const Family& family, const Outputs& outputs, const Run& run) {
    std::vector<float> packed;
    for (const auto& output : outputs) packed.insert(packed.end(), output.begin(), output.end());
    const Ssbo ssbo = test::make_ssbo(packed);
    std::vector<BufferView> parts;
    for (std::size_t offset = 0; const auto& output : outputs) {
        parts.push_back(BufferView(ssbo).part(offset, 4 * output.size()));
        offset += 4 * output.size();
    }
    DetectorHead head;
    test::with_gpu([&](Gpu& gpu) {
        const DetectorLayout layout = recognise(family.size, family.shapes);
        REQUIRE(layout.family->name == family.name);
        head = DetectorHead(gpu, layout, ssbo, parts, run.max_detections);
        head.run(gpu, 0, 1, {0, 0, 1, 1}, {1, 1}); // Nothing of one run may reach the next.
        head.run(gpu, run.min_score, run.nms_iou, {4, 2, 10, 10}, {20, 30});
    });
    const auto header = test::download<DetectionsHeader>(head.detections())[0];
    const auto found =
        test::download<Detection>(head.detections().part(sizeof header, header.count * sizeof(Detection)));

    const auto expected = reference::suppress(family.decode(outputs, family.size), run.min_score, run.nms_iou);
    CHECK((header.truncated != 0) == (std::ssize(expected) > run.max_detections));
    REQUIRE(found.size() == std::min<std::size_t>(expected.size(), run.max_detections));
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Proposal& e = expected[i];
        const Box& box = found[i].box;
        CAPTURE(i);
        REQUIRE(std::abs(box.x - 2 * (e.x - 4)) + std::abs(box.y - 3 * (e.y - 2)) < 0.02);
        REQUIRE(std::abs(box.w - 2 * e.w) + std::abs(box.h - 3 * e.h) < 0.02);
        REQUIRE(std::abs(found[i].score - e.score) < 1e-5);
        REQUIRE(found[i].class_id == e.class_id);
    }
}

} // namespace

TEST_CASE("each detector family's boxes agree with the definition") {
    for (const Family& family : families()) {
        for (int seed = 0; seed < 5 * test::scale(); ++seed) {
            CAPTURE(family.name);
            CAPTURE(seed);
            test::Random random(seed);
            check_head(family, random_outputs(family, random),
                       {random.uniform(0.1f, 0.9f), random.uniform(0.1f, 0.9f)});
        }
    }
}

TEST_CASE("suppression keeps the best when there are too many, and breaks ties by place") {
    test::Random random(1);
    Outputs outputs = random_outputs(k_ultraface, random);
    check_head(k_ultraface, outputs, {.max_detections = 3});
    check_head(k_ultraface, outputs, {.min_score = 1});
    check_head(k_ultraface, outputs, {.min_score = 0, .nms_iou = 1});
    check_head(k_ultraface, outputs, {.nms_iou = 0});
    std::fill(outputs[0].begin(), outputs[0].end(), 0.75f);
    check_head(k_ultraface, outputs, {});
}

TEST_CASE("a proposal with NaN in it is no detection") {
    test::Random random(2);
    Outputs outputs = random_outputs(k_ultraface, random);
    for (auto& output : outputs) {
        for (std::size_t i = 0; i < output.size(); i += 7) output[i] = NAN;
    }
    check_head(k_ultraface, outputs, {});
}

TEST_CASE("a model that proposes 100,000 boxes stays within the driver's loop limit") {
    const Family large{"UltraFace", {64, 64}, {{1, 100'000, 2}, {1, 100'000, 4}}, reference::decode_ultraface};
    test::Random random(3);
    check_head(large, random_outputs(large, random), {.min_score = 0.01f, .max_detections = 200});
}

TEST_CASE("an unknown layout is refused with the known ones") {
    for (const Shapes& shapes : {Shapes{}, {{1, 1000}}, {{1, 314, 8}}, {{1, 315, 5}}, {{1, 9, 2}, {1, 8, 4}}}) {
        const Status status = guard("test", [&] { recognise({96, 160}, shapes); });
        for (const Family& family : families()) CHECK_REFUSED(status, unsupported, family.name.c_str());
    }
}
