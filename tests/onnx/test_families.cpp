// Recognising a detector's family. No GPU takes part.
#include "gfx/nn/detector_head.h"
#include "support/test.h"
#include "toy_detectors.h"

using namespace fn::gfx;

namespace {

using Metadata = std::map<std::string, std::string>;

Result<DetectorHeadDesc> toy_head(const std::string& toy, const Metadata& metadata, const std::string& family = "") {
    test::ModelText model = test::toy_detector(toy);
    model.metadata = metadata;
    return detector_head_for(model.load(), family);
}

/// A convolution of stride 16 on 96x64, then `last`, in the given shape.
Graph plain_network(std::int64_t channels, const std::string& last, const test::Integers& shape) {
    return test::ModelText{.inputs = {{"x", {1, 3, 64, 96}}},
                           .weights = {{"w", {channels, 3, 1, 1}, {}, std::vector<double>(3 * channels, 1)},
                                       test::integer_list("shape", shape)},
                           .nodes = {{"Conv", {"x", "w"}, "maps", {{"strides", test::Integers{16, 16}}}},
                                     {last, {"maps"}, "values"},
                                     {"Reshape", {"values", "shape"}, "y"}}}
        .load();
}

} // namespace

TEST_CASE("a model that only has a detector's shapes is refused with the candidates, unless its family is given") {
    for (const char* last : {"Identity", "Relu", "Sigmoid"}) {
        const Graph backbone = plain_network(48, last, {1, 48, 4, 6});
        CHECK_REFUSED(detector_head_for(backbone), unsupported, "These fit its shapes: fastestdet");
        CHECK(detector_head_for(backbone, "FastestDet")->classes == 43);
        CHECK_REFUSED(detector_head_for(plain_network(8, last, {1, 8, 24})), unsupported, "yolov8");
    }
    CHECK_REFUSED(detector_head_for(plain_network(42, "Identity", {1, 126, 8})), unsupported, "yolox-undecoded");
    // The same six columns are corners in pixels or centres from 0 to 1, and the input is anyone's.
    for (const char* toy : {"YOLO-end2end", "RT-DETR"})
        CHECK_REFUSED(toy_head(toy, {}), unsupported, "yolo-end2end, rtdetr");
    CHECK_REFUSED(toy_head("RT-DETR-scores", {}), unsupported, "rtdetr");
    CHECK_REFUSED(toy_head("YOLOv7-end2end", {}), unsupported, "yolov7-end2end");
}

TEST_CASE("a family's name takes the variant that the graph computes, and a variant's name overrides that") {
    CHECK(toy_head("YOLOX", {}, "yolox")->family == "YOLOX");
    CHECK(toy_head("YOLOX-decoded", {}, "yolox")->family == "YOLOX-decoded");
    CHECK(toy_head("YOLOX-decoded", {}, "yolox-undecoded")->family == "YOLOX");
    CHECK(toy_head("UltraFace-undecoded", {}, "ultraface")->family == "UltraFace-undecoded");
    CHECK(toy_head("YOLO-end2end", {}, "yolo26")->family == "YOLO-end2end");
    CHECK(toy_head("YOLOv8-rows", {}, "yolo26")->family == "YOLOv8");
    CHECK_REFUSED(toy_head("YOLOX", {}, "yolo"), invalid_argument, "yolov5, yolov7");
    CHECK_REFUSED(toy_head("YOLOX", {}, "fastestdet"), unsupported, "H / 16");
}

TEST_CASE("metadata names the classes, and must agree with the outputs") {
    using Names = std::vector<std::string>;
    const auto names = [](const std::string& text) { return toy_head("YOLOv5", {{"names", text}})->labels; };
    CHECK(names("['a', \"b's\"]") == Names{"a", "b's"});
    CHECK(names(R"({1: 'x\'y"\\', 0: 'caf\xe9\u20ac, }'})") == Names{"café€, }", "x'y\"\\"});
    for (const char* broken : {"", "{", "['a', 'b'", "{0: 'a', 2: 'b'}", "['a', 'b\\", "['a', '\\x4']", "a, b"}) {
        CAPTURE(broken);
        const auto head = toy_head("YOLOv5", {{"names", broken}});
        CHECK(head->classes == 2);
        CHECK(head->labels.empty());
    }
    CHECK_REFUSED(toy_head("YOLOv8", {{"names", "['a', 'b', 'c', 'd']"}}, "yolov8"), unsupported, "names 4 classes");
    CHECK_REFUSED(toy_head("YOLOv8", {{"author", "Ultralytics"}, {"task", "obb"}}), unsupported, "'obb'");
    CHECK_REFUSED(toy_head("YOLOv8-pose", {{"kpt_shape", "[17, 3]"}}, "yolov8"), unsupported, "[1, 12, 24]");
}

TEST_CASE("a model that takes bytes is not given fractions") {
    test::ModelText model = test::toy_detector("YOLOv5");
    model.inputs = {{"bytes", {1, 3, 64, 96}, ElementType::uint8}};
    model.nodes.insert(model.nodes.begin(), {"Cast", {"bytes"}, "x", {{"to", 1}}});
    CHECK_REFUSED(detector_head_for(model.load()), unsupported, "whole numbers");
}
