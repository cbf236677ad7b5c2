#include "gfx/gpu_histogram_image.h"
#include "gfx/nn/layer.h"
#include "gfx/vision/gpu_tracker.h"
#include "support/comma_locale.h"
#include "support/test_gpu.h"

#include <filesystem>
#include <set>

using namespace fn::gfx;

namespace {

/// The hashes of the shaders that a few objects compile, and the message of a refusal.
std::set<std::string> generated_text() {
    const test::TempDir folder;
    const test::OwnContext own;
    test::dump_shaders(own.headless.context, folder.path);
    REQUIRE_OK(gpu_image_histogram_create({.bins = 2000, .min = 0.1f, .max = 1234.5f}));
    REQUIRE_OK(gpu_tracker_create({.method = TrackerMethod::ncc, .max_tracks = 1000, .min_iou = 0.1f}));
    const TensorShape shape{1, 1, 1, 2000};
    const std::array weights{0.5f};
    Layer layer = layer_create_conv(
        shape, {.out_channels = 1, .weights = weights, .activation = {ActivationKind::leaky_relu, 0.1f}});
    Tensor output = tensor_create(shape);
    REQUIRE_OK(layer_forward(layer, tensor_create(shape, std::vector(2000, -4.0f)), output));
    CHECK(tensor_read(output)->back() == -0.2f);

    std::set<std::string> all{gpu_tracker_create({.min_iou = 1234.5f}).status.message};
    CHECK(all.begin()->find("1234.5") != std::string::npos);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path)) {
        all.insert(entry.path().filename().string());
    }
    return all;
}

} // namespace

TEST_CASE("a decimal-comma locale changes no shader, result or message") {
    const std::set<std::string> plain = generated_text();
    const test::CommaLocale locale;
    CHECK(generated_text() == plain);
}
