// Each stage of the dcf method against its reference, through the planes that it leaves in the atlas.
#include "gfx/vision/detail/tracker.h"
#include "gfx/vision/detail/tracker_dcf.h"
#include "reference/dcf.h"
#include "support/test_gpu.h"
#include "vision/tracking.h"

using namespace tracking;
using namespace reference::dcf;

namespace {

// As in model.glsl.
constexpr int k_window_planes = 0, k_mosaic_planes = 4, k_filter_planes = 28, k_response_plane = 45;
constexpr int k_tile_side = 8;
constexpr int k_cells = k_side * k_side;

/// How Model in model.glsl begins.
struct ModelHead {
    glm::vec4 first_edges;
    float recent_score, assurance;
};

const detail::Dcf& method_of(const GpuTracker& tracker) {
    return dynamic_cast<const detail::Dcf&>(detail::peek<detail::TrackerState>(tracker)->tracker->method());
}

ModelHead model_of(const GpuTracker& tracker) {
    ModelHead head{};
    test::with_gpu([&](detail::Gpu& gpu) { gpu.download(method_of(tracker).models().part(0, sizeof(head)), &head); });
    return head;
}

/// Up to four planes of the only track, as channels.
Cells planes(const GpuTracker& tracker, int first, int count = 4) {
    const detail::Texture& atlas = method_of(tracker).atlas();
    std::vector<glm::vec4> texels(static_cast<std::size_t>(atlas.size.x) * atlas.size.y);
    test::with_gpu([&](detail::Gpu& gpu) { gpu.download(atlas, 0, texels.data()); });
    Cells cells(k_cells);
    for (int i = 0; i < k_cells; ++i) {
        for (int c = 0; c < 4 * count; ++c)
            cells[i][c] = texels[i / k_side % 16 * atlas.size.x + (2 * (first + c / 4) + i / k_side / 16) * k_side +
                                 i % k_side][c % 4];
    }
    return cells;
}

Cells filter_of(const GpuTracker& tracker) {
    Cells cells = planes(tracker, k_filter_planes);
    for (const int c : {0, 1, 4, 5, 8, 9, 12, 13}) {
        reference::Signal spectrum;
        for (int i = 0; i < k_cells; ++i) {
            const auto& frequency = cells[i % k_side * k_side + i / k_side]; // A spectrum lies transposed.
            spectrum.emplace_back(frequency[c], frequency[c + 2]);
        }
        const reference::Signal weights = reference::dft_2d(spectrum, k_side, 1);
        for (int i = 0; i < k_cells; ++i) cells[i][c] = weights[i].real(), cells[i][c + 2] = weights[i].imag();
    }
    return cells;
}

/// The tile of the size's mosaic that shows the object as it was found. A slice of a mosaic is half a plane.
Cells middle_tile(const GpuTracker& tracker) {
    const Cells mosaic = planes(tracker, k_mosaic_planes, 2);
    Cells tile(std::size_t{k_tile_side} * k_tile_side);
    for (int i = 0; i < std::ssize(tile); ++i) {
        for (int c = 0; c < k_channels; ++c) {
            const int row = c / 4 % 2 * (k_side / 2) + k_tile_side + i / k_tile_side;
            tile[i][c] = mosaic[row * k_side + i % k_tile_side][c / 8 * 4 + c % 4];
        }
    }
    return tile;
}

/// The norm of the difference over that of `expected`, for some channels of the complete cells.
double error(const Cells& found, const Cells& expected, int first, int end) {
    double difference = 0, energy = 0;
    for (int i = k_side; i < k_cells; ++i) {
        for (int c = first; c < end && i % k_side > 0; ++c) {
            difference += std::pow(found[i][c] - expected[i][c], 2);
            energy += expected[i][c] * expected[i][c];
        }
    }
    return std::sqrt(difference / energy);
}

/// Its window may be enlarged, lie between levels of the pyramid, or pass the picture's edge.
Scene random_scene(int seed) {
    test::Random random(seed);
    const float size = 20.0f + 35.0f * static_cast<float>(seed % 3);
    const Box box{random.uniform(10, 110), random.uniform(10, 70), size * random.uniform(0.7f, 1.3f),
                  size * random.uniform(0.7f, 1.3f)};
    return {.size = {256, 192}, .sprites = {{box, static_cast<std::uint32_t>(seed + 1)}}, .background_contrast = 0.6f};
}

GpuTracker started_on(const Scene& scene) {
    GpuTracker tracker = make_tracker({.max_tracks = 1});
    add(tracker, picture(scene), scene.sprites[0].box);
    return tracker;
}

} // namespace

TEST_CASE("dcf: features match the reference") {
    for (int seed = 0; seed < 4 * test::scale(); ++seed) {
        CAPTURE(seed);
        Scene scene = random_scene(seed);
        Box& box = scene.sprites[0].box;
        // A sampler may round what it interpolates to 8 bits, so every fourth case has all samples on texels.
        const bool on_texels = seed % 4 == 0;
        if (on_texels) {
            const auto side = static_cast<float>(128 / (1 + setting("padding")));
            box = {100 + (1 - side) / 2, 80 + (1 - side) / 2, side, side};
        }
        const Pyramid frame(scene);
        const glm::dvec2 cell = glm::dvec2(box.w, box.h) / cells_of(box);
        const Cells expected = features(frame, Colours(frame, box), centre_of(box), cell, k_side);
        const Cells found = planes(started_on(scene), k_window_planes);
        CHECK(error(found, expected, 0, 12) < (on_texels ? 0.03 : 0.12));
        CHECK(error(found, expected, 12, 15) < 0.015);
    }
}

// In patches of one colour that are large beside the box, rounding moves few samples to another bin.
TEST_CASE("dcf: the colour model matches the reference") {
    for (int seed = 0; seed < 3 * test::scale(); ++seed) {
        CAPTURE(seed);
        const Scene scene = random_scene(3 * seed);
        const Box box = scene.sprites[0].box;
        const std::vector<std::uint8_t> smooth = scene.draw();
        std::vector<std::uint8_t> patches = smooth;
        for (int i = 0; i < std::ssize(patches); ++i) {
            const glm::ivec2 corner = glm::ivec2(i / 4 % scene.size.x, i / 4 / scene.size.x) / 24 * 24;
            patches[i] = smooth[4 * (corner.y * scene.size.x + corner.x) + i % 4];
        }
        GpuTracker tracker = make_tracker({.max_tracks = 1});
        add(tracker, test::make_image(scene.size, PixelFormat::rgba8, patches), box);
        const Pyramid frame(scene.size, patches);
        const glm::dvec2 cell = glm::dvec2(box.w, box.h) / cells_of(box);
        const Cells expected = features(frame, Colours(frame, box), centre_of(box), cell, k_side);
        const Cells found = planes(tracker, k_window_planes);
        int close = 0;
        for (int i = 0; i < k_cells; ++i) close += std::abs(found[i].back() - expected[i].back()) < 0.01 ? 1 : 0;
        CHECK(close > 0.8 * k_cells);
        CHECK(error(found, expected, 15, 16) < 0.1);
    }
}

// The transforms and the atlas hold half floats.
TEST_CASE("dcf: the filter and its response match the reference") {
    for (int seed = 0; seed < 3 * test::scale(); ++seed) {
        CAPTURE(seed);
        Scene scene = random_scene(seed);
        Box& box = scene.sprites[0].box;
        GpuTracker tracker = started_on(scene);
        const Cells filter = filter_of(tracker), first = planes(tracker, k_window_planes);
        const double usual = usual_peak(filter, first);
        CHECK(error(filter, first_filter(first, cells_of(box)), 0, k_channels) < 0.01);

        box = moved(box, {0.23f * box.w, -0.12f * box.h});
        CHECK(distance(step(tracker, picture(scene)).tracks.at(0).box, box) < 0.02 * box.w);
        const Cells window = planes(tracker, k_window_planes);
        Cells expected(k_cells);
        for (int half = 0; half < 4; ++half) {
            const std::vector<double> values = response(filter, window, {half % 2, half / 2});
            for (int i = 0; i < k_cells; ++i) expected[i][half] = values[i] / usual;
        }
        CHECK(error(planes(tracker, k_response_plane, 1), expected, 0, 4) < 0.01);
    }
}

TEST_CASE("dcf: the outline matches the reference, and is the object's") {
    for (int seed = 0; seed < 4 * test::scale(); ++seed) {
        CAPTURE(seed);
        Scene scene = random_scene(seed);
        scene.background_contrast = 0.1f;
        const Box object = scene.sprites[0].box;
        const Box box{object.x - 0.15f * object.w, object.y, 1.15f * object.w, object.h};
        GpuTracker tracker = make_tracker({.max_tracks = 1});
        add(tracker, picture(scene), box);
        const glm::dvec4 expected = outline(Pyramid(scene), box), truth(-0.3 / 1.15, 0, 0, 0);
        for (int side = 0; side < 4; ++side) {
            CAPTURE(side);
            CHECK(std::abs(model_of(tracker).first_edges[side] - expected[side]) < 0.02);
            CHECK(std::abs(expected[side] - truth[side]) < 0.2);
        }
        CHECK(expected[0] < -0.1);
    }
}

TEST_CASE("dcf: after a poor spell, the score is held to the reference's likeness to the first frame") {
    for (int seed = 0; seed < 3 * test::scale(); ++seed) {
        CAPTURE(seed);
        Scene scene = random_scene(seed);
        const Box box = scene.sprites[0].box;
        GpuTracker tracker = started_on(scene);
        const Cells first = middle_tile(tracker);
        step(tracker, picture(scene));
        const GpuImage bare = picture({.size = scene.size, .background_contrast = 0});
        for (int frame = 0; frame < 8; ++frame) step(tracker, bare);

        scene.sprites.push_back({{box.x, box.y, 0.45f * box.w, box.h}, 99});
        const Track track = step(tracker, picture(scene)).tracks.at(0);
        const double expected = look(first, middle_tile(tracker)) / setting("same_look");
        REQUIRE(track.state == TrackState::tracked);
        CHECK(expected < 1);
        CHECK(model_of(tracker).assurance == doctest::Approx(expected).epsilon(0.002));
        CHECK(track.score <= std::max(std::pow(expected, setting("assurance_power")), 0.3) + 0.002);
    }
}

TEST_CASE("dcf: a change of size matches the reference") {
    for (int seed = 0; seed < 3 * test::scale(); ++seed) {
        CAPTURE(seed);
        const Scene before = random_scene(seed);
        const Box box = before.sprites[0].box;
        const float factor = std::array{1.06f, 0.95f, 1.03f}[seed % 3];
        Scene after = before;
        after.sprites[0].box = {box.x, box.y, box.w * factor, box.h * factor};
        GpuTracker tracker = started_on(before);
        const Box found = step(tracker, picture(after)).tracks.at(0).box;
        const double expected = growth(Pyramid(before), box, Pyramid(after), centre_of(found));
        CHECK(std::abs(std::sqrt(found.w * found.h / (box.w * box.h)) - expected) < 0.003);
        CHECK(std::abs(expected - factor) < 0.5 * std::abs(factor - 1));
    }
}
