// Re-identification through the tracker's public calls, with a generated network.
#include "gfx/onnx/onnx_tracker.h"
#include "onnx/model_text.h"
#include "onnx/toy_tracker.h"
#include "vision/situations.h"

using namespace tracking;

namespace {

/// An object with a red and a blue side leaves, and one comes back, which may be its mirror image. Both have the same
/// colours at each height, so only the network can tell them apart.
std::size_t ids_after_return(const ReidModel* reid, bool mirrored, int delay) {
    const Playing playing{60, 2, delay, {.method = TrackerMethod::ncc, .max_tracks = 4, .reid = reid}};
    return play(playing,
                [=](Shot& shot, float frame) {
                    const bool turned = mirrored && frame >= 30;
                    const Box box{frame < 30 ? 230 + 5 * frame : 295 - 5 * (frame - 40), 40, 28, 50};
                    shot.show({box});
                    shot.scene.sprites.push_back({{box.x + (turned ? 14.0f : 0), 40, 14, 50}, 1, {1, 0, 0}});
                    shot.scene.sprites.push_back({{box.x + (turned ? 0 : 14.0f), 40, 14, 50}, 2, {0, 0, 1}});
                })
        .objects.size();
}

} // namespace

TEST_CASE("reid: the network tells apart what colours cannot" * test::slow()) {
    const ReidModel reid = onnx_load_reid(test::write_toy_reid(test::TempDir().path));
    REQUIRE_OK(reid);
    CHECK(ids_after_return(nullptr, true, 0) == 1);
    for (const int delay : {0, 2}) {
        CHECK(ids_after_return(&reid, false, delay) == 1);
        CHECK(ids_after_return(&reid, true, delay) == 2);
    }
}

TEST_CASE("reid: a network of another kind is refused, with its file") {
    const test::TempDir folder;
    const test::ModelText picture_to_picture{.inputs = {{"x", {1, 3, 8, 8}}}, .nodes = {{"Relu", {"x"}, "y"}}};
    test::write_file(folder / "other.onnx", picture_to_picture.bytes());
    CHECK_REFUSED(onnx_load_reid(folder / "other.onnx"), invalid_argument, "one vector");
    CHECK_REFUSED(onnx_load_reid(folder / "other.onnx"), invalid_argument, "other.onnx");
}
