// The example of docs/boxes.md, which CMake copies into this header.
#include "boxes_example.h"
#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"
#include "toy_detectors.h"

#include <glm/geometric.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

constexpr int k_example_frames = 7;

/// Frame `frame` of a camera that pans over `still`, two pixels at a time.
GpuImage panned(const test::TestPicture& still, int frame) {
    return still.crop({2 * frame, 0}, still.size - glm::ivec2(2 * k_example_frames, 0)).upload();
}

/// For check_points.py, if it is what runs this.
void save_for_runtime(const Landmarks& example, const std::string& model, const std::string& name) {
    const char* root = std::getenv("FNGFX_TEST_POINTS");
    if (root == nullptr) return;
    const std::filesystem::path folder = std::filesystem::path(root) / name;
    std::filesystem::create_directories(folder);
    std::filesystem::copy_file(model, folder / "model.onnx");
    const auto save = [&](const char* file, const std::vector<float>& values) {
        std::ofstream(folder / file, std::ios::binary)
            .write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof(float));
    };
    save("batch", *tensor_read(example.batch));
    save("crops", test::download<float>(gpu_crops_buffer(example.crops)));
    save("points", test::download<float>(gpu_points_buffer(example.points)));
}

/// Runs the example beside the route through the CPU, and gives its last points.
PointsResult run_example(const std::string& detector, const std::string& model, int point_count,
                         const test::TestPicture& still, const std::string& name) {
    const test::HostileHost host;
    const Graph faces = onnx_load_detector(detector, {.picture_size = still.size});
    Landmarks example(faces, onnx_load(model), point_count);
    GpuDetector cpu_detector = gpu_detector_create(faces);
    GpuTracker cpu_tracker = gpu_tracker_create({.max_tracks = 8, .rules = TrackerRules::identities});
    for (int frame = 0; frame < k_example_frames; ++frame) {
        CAPTURE(frame);
        const GpuImage picture = panned(still, frame);
        const ContextStats before = test::stats();
        example.update(picture);
        const ContextStats after = test::stats();
        CHECK(after.waits == before.waits);
        CHECK(
            (frame == 0 || (after.allocations == before.allocations && after.programs_built == before.programs_built)));

        REQUIRE_OK(gpu_tracker_update(cpu_tracker, picture));
        if (frame % 5 == 0) {
            REQUIRE_OK(gpu_detector_run(cpu_detector, picture));
            REQUIRE_OK(gpu_tracker_associate(cpu_tracker, frame, gpu_detector_read(cpu_detector)->detections));
        }
        CHECK(test::download<std::uint32_t>(gpu_tracker_buffer(example.tracker)) ==
              test::download<std::uint32_t>(gpu_tracker_buffer(cpu_tracker)));
    }
    PointsResult result = *gpu_points_read(example.points);
    const std::vector<Track> tracks = gpu_tracker_read(cpu_tracker)->tracks;
    CHECK(result.frame == k_example_frames - 1);
    REQUIRE(result.items.size() == tracks.size());
    for (std::size_t i = 0; i < tracks.size(); ++i)
        CHECK((result.items[i].crop.id == tracks[i].id && result.items[i].crop.box == tracks[i].box));
    save_for_runtime(example, model, name);
    return result;
}

} // namespace

TEST_CASE("the manual's pipeline finds points on a generated object") {
    const test::TempDir folder;
    test::TestPicture still({192 + 2 * k_example_frames, 96}, PixelFormat::rgba8, test::k_toy_ground);
    for (int y = 24; y < 48; ++y)
        for (int x = 74; x < 106; ++x) still.at(x, y) = test::k_toy_colour;
    const PointsResult result = run_example(test::write_toy_detector(folder.path, "UltraFace"),
                                            test::write_toy_points(folder.path), 2, still, "generated");
    REQUIRE(result.items.size() == 1);
    CHECK(glm::distance(glm::vec2(result.items[0].points.at(1)), glm::vec2(90 - 2 * (k_example_frames - 1), 36)) <
          0.5f);
}

TEST_CASE("the manual's pipeline puts the face mesh on each of YuNet's faces" * test::needs_data() * test::slow()) {
    const std::string yunet = test::data_path("models/yunet_n_dynamic/");
    const auto input = onnx_tensor_load(yunet + "test_data_set_0/input_0.pb");
    REQUIRE_OK(input);
    test::TestPicture still({320, 240}, PixelFormat::rgba8);
    for (int c = 0; c < 3; ++c)
        for (int i = 0; i < 320 * 240; ++i)
            still.pixels[i][2 - c] = std::round(static_cast<float>(input->values[c * 320 * 256 + i]));
    const PointsResult result =
        run_example(yunet + "model.onnx", test::data_path("models-more/face_mesh/model.onnx"), 468, still, "faces");
    CHECK(result.items.size() >= 3);
    for (const auto& [crop, points] : result.items) {
        glm::vec2 least(HUGE_VALF), most(-HUGE_VALF);
        for (const glm::vec2 point : points) least = glm::min(least, point), most = glm::max(most, point);
        CHECK(box_iou({least.x, least.y, most.x - least.x, most.y - least.y}, crop.box) > 0.5f);
    }
}
