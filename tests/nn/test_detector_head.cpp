// Decoding and suppression, on made-up network outputs.
#include "gfx/nn/detail/detect/detector_head.h"
#include "onnx/toy_detectors.h"
#include "reference/detectors.h"
#include "support/test_gpu.h"

#include <glm/geometric.hpp>

#include <cmath>
#include <functional>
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
    std::function<std::vector<Proposal>(const Outputs&, glm::ivec2)> decode;
    std::map<std::string, std::string> metadata = {};
    std::optional<DetectorHeadDesc> own_head = {};
};

const Family k_ultraface{"ultraface-decoded", {50, 30}, {{1, 777, 2}, {1, 777, 4}}, reference::decode_ultraface};

Family yunet_family() {
    Shapes shapes;
    for (const int values : {1, 1, 4, 10}) {
        for (const int cells : {240, 60, 15}) shapes.push_back({1, cells, values});
    }
    return {"yunet", {160, 96}, shapes, reference::decode_yunet};
}

Family host_family() {
    DetectorHeadDesc head{.box = {{0}}, .coding = BoxCoding::distances, .scores = {{0}, 4}};
    for (int y = 4; y < 56; y += 8)
        for (int x = 4; x < 72; x += 8) head.anchors.push_back({glm::vec2(x, y), glm::vec2(8)});
    return {"a host's", {72, 56}, {{1, 7, 9, 5}}, reference::decode_distances, {}, head};
}

std::vector<Family> families() {
    using namespace reference;
    return {
        yunet_family(),
        k_ultraface,
        {"ultraface-undecoded", {100, 52}, {{1, 351, 2}, {1, 351, 4}}, decode_ultraface_priors},
        {"fastestdet", {224, 96}, {{1, 12, 6, 14}}, decode_fastestdet},
        {"yolox-undecoded", {96, 160}, {{1, 315, 8}}, decode_yolox},
        {"yolox-decoded", {96, 160}, {{1, 315, 8}}, [](auto& o, auto) { return decode_yolov5(o[0], 3); }},
        {"yolov5", {33, 35}, {{1, 131, 40}}, [](auto& o, auto) { return decode_yolov5(o[0], 35); }},
        {"yolov8", {33, 35}, {{1, 5, 129}}, [](auto& o, auto) { return decode_yolov8(o[0], 1); }},
        {"yolo-end2end", {33, 35}, {{1, 300, 6}}, [](auto& o, auto) { return decode_end_to_end(o[0], 6, 0, 4, 5); }},
        {"yolov7-end2end", {33, 35}, {{99, 7}}, [](auto& o, auto) { return decode_end_to_end(o[0], 7, 1, 6, 5); }},
        {"rtdetr", {33, 35}, {{1, 77, 9}, {1, 77, 4}}, decode_rtdetr_logits},
        host_family()};
}

/// Its outputs are zeros.
Graph graph_of(const Family& family) {
    test::ModelText model{
        .inputs = {{"x", {1, 3, family.size.y, family.size.x}}}, .outputs = {}, .metadata = family.metadata};
    for (const auto& shape : family.shapes) {
        const std::string name = "y" + std::to_string(model.outputs.size());
        model.weights.push_back(test::integer_list(name + ".shape", shape));
        model.nodes.push_back({"ConstantOfShape", {name + ".shape"}, name});
        model.outputs.push_back(name);
    }
    return model.load();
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
    bool across_classes = false;
    std::vector<int> classes = {};
};

struct Checked {
    Ssbo outputs;
    DetectorHead head;
    std::vector<Proposal> kept;
};

// The picture is twice as wide and three times as high as the part of the input that it fills, from (4, 2).
glm::dvec2 in_picture(glm::dvec2 input) {
    return (input - glm::dvec2(4, 2)) * glm::dvec2(2, 3);
}

Checked check_head(const Family& family, const Outputs& outputs, const Run& run) {
    std::vector<float> packed;
    for (const auto& output : outputs) packed.insert(packed.end(), output.begin(), output.end());
    Checked checked{test::make_ssbo(packed)};
    std::vector<BufferView> parts;
    for (std::size_t offset = 0; const auto& output : outputs) {
        parts.push_back(BufferView(checked.outputs).part(offset, 4 * output.size()));
        offset += 4 * output.size();
    }
    const Graph graph = graph_of(family);
    DetectorHead& head = checked.head;
    test::with_gpu([&](Gpu& gpu) {
        const DetectorHeadDesc desc =
            family.own_head ? *family.own_head : *pass_on(detector_head_for(graph, family.name));
        head = DetectorHead(gpu, desc, graph, checked.outputs, parts, run.max_detections);
        head.run(gpu, {0, 1}, {0, 0, 1, 1}, {1, 1}); // Nothing of one run may reach the next.
        head.set_classes(gpu, run.classes);
        head.run(gpu, {run.min_score, run.nms_iou, run.across_classes}, {4, 2, 10, 10}, {20, 30});
    });
    const BufferView detections = head.suppression().detections();
    const auto header = test::download<DetectionsHeader>(detections)[0];
    const auto found = test::download<Detection>(detections.part(sizeof header, header.count * sizeof(Detection)));

    auto proposals = family.decode(outputs, family.size);
    for (Proposal& proposal : proposals)
        if (!run.classes.empty() && std::ranges::count(run.classes, proposal.class_id) == 0) proposal.score = 0;
    auto& expected = checked.kept = reference::suppress(proposals, run.min_score, run.nms_iou, run.across_classes);
    CHECK((header.truncated != 0) == (std::ssize(expected) > run.max_detections));
    REQUIRE(found.size() == std::min<std::size_t>(expected.size(), run.max_detections));
    expected.resize(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        const Proposal& e = expected[i];
        const Box& box = found[i].box;
        CAPTURE(i);
        REQUIRE(glm::distance(glm::dvec2(box.x, box.y), in_picture({e.x, e.y})) < 0.002);
        REQUIRE(std::abs(box.w - 2 * e.w) + std::abs(box.h - 3 * e.h) < 0.02);
        REQUIRE(std::abs(found[i].score - e.score) < 1e-5);
        REQUIRE(found[i].class_id == e.class_id);
    }
    return checked;
}

/// A YOLOv8 of two classes whose boxes lie about the picture.
Outputs random_yolov8(const Family& family, test::Random& random) {
    Outputs outputs = random_outputs(family, random);
    const auto rows = static_cast<std::size_t>(family.shapes[0][2]);
    for (std::size_t i = 0; i < 4 * rows; ++i) outputs[0][i] *= i < 2 * rows ? 16 : 8;
    return outputs;
}

void check_points(const Checked& checked, int count, const std::function<glm::dvec3(std::size_t, int)>& expected) {
    const auto points = test::download<glm::vec4>(checked.head.suppression().attached());
    REQUIRE(checked.kept.size() > 3);
    REQUIRE(points.size() > checked.kept.size() * count);
    for (std::size_t i = 0; i < points.size(); ++i) {
        glm::dvec4 wanted(0);
        if (i / count < checked.kept.size()) {
            const glm::dvec3 point = expected(checked.kept[i / count].place, static_cast<int>(i % count));
            wanted = {in_picture(point), point.z, 0};
        }
        REQUIRE(glm::distance(glm::dvec4(points[i]), wanted) < 1e-3);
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

TEST_CASE("classes are filtered before suppression, which can go across them") {
    const Family family{
        "yolov5", {33, 35}, {{1, 999, 75}}, [](auto& o, auto) { return reference::decode_yolov5(o[0], 70); }};
    test::Random random(4);
    const Outputs outputs = random_outputs(family, random);
    CHECK(check_head(family, outputs, {.across_classes = true}).kept.size() <
          check_head(family, outputs, {}).kept.size());
    for (const bool across : {false, true})
        CHECK(check_head(family, outputs, {.across_classes = across, .classes = {0, 31, 32, 69}}).kept.size() > 4);
}

TEST_CASE("points agree with the definition, and follow their boxes through suppression") {
    for (int seed = 0; seed < 2 * test::scale(); ++seed) {
        test::Random random(seed);
        const Family yunet = yunet_family();
        const Outputs faces = random_outputs(yunet, random);
        check_points(check_head(yunet, faces, {}), 5, [&](std::size_t place, int k) {
            return glm::dvec3(reference::yunet_point(faces, yunet.size, place, k), 1);
        });
        for (const int values : {2, 3}) {
            const Family pose{"yolov8",
                              {33, 35},
                              {{1, 6 + 7 * values, 131}},
                              [&](auto& o, auto) { return reference::decode_yolov8(o[0], 2, 7 * values); },
                              {{"names", "['a', 'b']"}, {"kpt_shape", text("[7, ", values, "]")}}};
            const Outputs poses = random_yolov8(pose, random);
            check_points(check_head(pose, poses, {}), 7, [&](std::size_t place, int k) {
                const auto at = [&](int i) { return poses[0][(6 + k * values + i) * std::size_t{131} + place]; };
                return glm::dvec3(at(0), at(1), values == 3 ? at(2) : 1);
            });
        }
    }
}

TEST_CASE("masks agree with the definition, over the picture and in tiles") {
    const Family family{"yolov8",
                        {17, 13},
                        {{1, 11, 37}, {1, 5, 7, 9}},
                        [](auto& o, auto) { return reference::decode_yolov8(o[0], 2, 5); },
                        {{"names", "['a', 'b']"}}};
    const glm::ivec2 size(39, 22);
    const GpuImage image = gpu_image_create({.size = size, .format = PixelFormat::r32f});
    for (int seed = 0; seed < 2 * test::scale(); ++seed) {
        test::Random random(seed);
        Outputs outputs = random_yolov8(family, random);
        outputs[1] = random.floats(outputs[1].size(), -3, 3);
        const Checked checked = check_head(family, outputs, {.min_score = 0.8f});
        REQUIRE(checked.kept.size() > 5);
        const auto chance = [&](const Proposal& box, glm::dvec2 input) {
            std::vector<double> weights;
            for (std::size_t map = 0; map < 5; ++map) weights.push_back(outputs[0][(6 + map) * 37 + box.place]);
            return reference::mask_chance(weights, outputs[1], {9, 7}, input / glm::dvec2(family.size));
        };
        for (const DetectorMasksDesc& desc : {DetectorMasksDesc{}, {2, 1}, {1, 4, {3, 2}}, {0, 99, {13, 2}}}) {
            const bool flipped = desc.first == 2;
            const ImageView view{gpu_image_texture(image), flipped ? Origin::bottom_left : Origin::top_left};
            test::with_gpu([&](Gpu& gpu) { checked.head.draw_masks(gpu, gpu.inspect(view), desc); });
            std::vector<float> drawn(std::size_t{1} * size.x * size.y);
            REQUIRE_OK(gpu_image_readback(image, std::as_writable_bytes(std::span(drawn))));
            const glm::ivec2 side = size / glm::max(desc.tiles, 1);
            for (int i = 0; i < std::ssize(drawn); ++i) {
                const glm::ivec2 pixel(i % size.x, flipped ? size.y - 1 - i / size.x : i / size.x), tile = pixel / side;
                const glm::dvec2 within = (glm::dvec2(pixel % side) + 0.5) / glm::dvec2(side);
                double expected = 0;
                for (int k = desc.first; k < std::min<int>(desc.first + desc.count, std::ssize(checked.kept)); ++k) {
                    const Proposal& box = checked.kept[k];
                    const glm::dvec2 at = glm::dvec2(4, 2) + within * 10.0;
                    if (desc.tiles.x > 0 && k == desc.first + tile.y * desc.tiles.x + tile.x)
                        expected = chance(box, {box.x + within.x * box.w, box.y + within.y * box.h});
                    if (desc.tiles.x == 0 && at.x >= box.x && at.x < box.x + box.w && at.y >= box.y &&
                        at.y < box.y + box.h)
                        expected = std::max(expected, chance(box, at));
                }
                REQUIRE(std::abs(drawn[i] - expected) < 1e-4);
            }
        }
    }
}

TEST_CASE("an unknown layout is refused with the known ones") {
    for (const Shapes& shapes : {Shapes{{1, 1000}}, {{1, 315, 4}, {1, 2}}, {{2, 315, 8}}, {{1, 9, 2}, {1, 8, 4}}}) {
        const auto head = detector_head_for(graph_of({"", {96, 160}, shapes}));
        for (const std::string& family : test::k_detector_families) CHECK_REFUSED(head, unsupported, family.c_str());
    }
}
