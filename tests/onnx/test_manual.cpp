// The examples of docs/models.md, docs/detection.md and docs/identities.md and the table of docs/operators.md, which
// CMake cuts out of the pages.
#include "gfx/nn/gpu_detector.h"
#include "gfx/onnx/detail/operator.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/vision/gpu_tracker.h"
#include "model_text.h"
#include "models_example.h"
#include "operators_page.h"
#include "people_example.h"
#include "support/test.h"
#include "toy_detector_picture.h"

// Only compiled: the tests of the command run the same loop.
#include "detection_example.h"

TEST_CASE("the manual's people counter follows what its detector finds") {
    const test::TempDir folder;
    const Box box = test::toy_detection("UltraFace").box;
    const GpuImage picture = test::toy_picture("UltraFace").upload();
    CHECK_REFUSED(PeopleCounter(folder / "absent.onnx", 0).run(picture), empty_object, "absent.onnx");

    PeopleCounter people(test::write_toy_detector(folder.path, "UltraFace"), 0);
    for (int frame = 0; frame < 6; ++frame) REQUIRE_OK(people.run(picture));
    const TrackerResult result = *gpu_tracker_read(people.tracker);
    REQUIRE(result.tracks.size() == 1);
    CHECK(box_iou(result.tracks[0].box, box) > 0.9);
    CHECK(result.details[0].detections == 2);
    people.counter.count(result);
    CHECK(people.counter.was_right == std::map<TrackId, bool>{{1, true}});
}

TEST_CASE("the manual's example classifies a texture") {
    const test::TempDir folder;
    const test::ModelText strongest_colour{.inputs = {{"x", {-1, 3, 8, 8}}},
                                           .nodes = {{"GlobalAveragePool", {"x"}, "y"}}};
    test::write_file(folder / "model.onnx", strongest_colour.bytes());
    const GpuImage green = test::make_image({20, 10}, PixelFormat::rgba8, std::vector<std::uint32_t>(200, 0xff20c040));
    CHECK_REFUSED(Classifier(folder / "absent.onnx").submit(green, 0), empty_object, "absent.onnx");

    Classifier classifier(folder / "model.onnx");
    REQUIRE_OK(classifier.submit(green, 0));
    Result<std::ptrdiff_t> best = classifier.poll();
    while (best.status.code == StatusCode::not_ready) best = classifier.poll();
    CHECK(best.value == 1);
}

TEST_CASE("the manual lists exactly the importer's operators and attributes") {
    const std::string_view page = k_operators_page;
    for (const auto& [name, row] : detail::operator_table()) {
        const std::string line = detail::text("\n| ", name, " | ", row.attributes, " |");
        CHECK_MESSAGE(page.find(line) != page.npos, line);
    }
    const std::string_view table = page.substr(page.find("|---|"));
    CHECK(std::count(table.begin(), table.end(), '\n') == 1 + std::ssize(detail::operator_table()));
}
