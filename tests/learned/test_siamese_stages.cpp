// The siamese method's kernels, one at a time, against the reference.
#include "gfx/learned/detail/siamese.h"
#include "gfx/vision/detail/tracker_frames.h"
#include "reference/layers.h"
#include "reference/siamese.h"
#include "support/test_gpu.h"
#include "support/test_picture.h"

#include <glm/geometric.hpp>

using namespace fn::gfx;
using namespace fn::gfx::detail;
using reference::siamese::Place;

namespace {

constexpr int k_stage_tracks = 7;
constexpr glm::ivec2 k_stage_size{251, 191};

/// Tracks that the filter has just moved, listed backwards, with the last slot left out.
struct Stage {
    struct Results {
        glm::vec4 header{};
        std::array<Track, k_stage_tracks> tracks;
    };
    struct Course {
        Box source;
        glm::vec2 expected{};
        std::array<float, 14> rest{};
    };

    /// The first track starts at `left`, and the others nearer the middle.
    explicit Stage(int seed, float left = 90) : random(seed) {
        layout = {.template_side = 9 + seed,
                  .search_side = 17 + 2 * seed,
                  .square = seed % 2 == 0,
                  .margin = random.uniform(0.1f, 0.6f),
                  .search_scale = random.uniform(1.5f, 2.5f),
                  .order = static_cast<ChannelOrder>(seed / 2 % 2),
                  .white = seed % 3 == 0 ? 1.0f : 255.0f,
                  .stride = 1.5f};
        for (int slot = 0; slot < k_stage_tracks; ++slot) {
            const Box last{slot == 0 ? left : random.uniform(90, 130), random.uniform(60, 90), random.uniform(20, 40),
                           random.uniform(20, 40)};
            const auto near = [&] {
                return Box{last.x + random.uniform(-4, 4), last.y + random.uniform(-4, 4),
                           last.w * random.uniform(0.9f, 1.1f), last.h * random.uniform(0.9f, 1.1f)};
            };
            joints[slot] = {.last = last,
                            .lent = near(),
                            .grown = {random.uniform(-0.3f, 0.3f), random.uniform(-0.2f, 0.2f)},
                            .wander = {random.uniform(-0.2f, 0.2f), random.uniform(-0.2f, 0.2f)},
                            .found_cells = {random.uniform(-4, 4), random.uniform(-2, 2)},
                            .lesson = slot == 2 ? 0 : random.uniform(),
                            .accord = random.uniform(0.5f, 1),
                            .state = slot % 3 == 1 ? TrackState::lost : TrackState::tracked,
                            .sights = slot * slot * 3u,
                            .lessons = 1u * slot};
            results.tracks[slot] = {.box = near(), .score = random.uniform(), .state = TrackState::tracked};
            courses[slot] = {near(), Place::of(near()).centre};
            list[slot] = k_stage_tracks - 2 - slot;
        }
    }

    [[nodiscard]] reference::siamese::Moved moved(int slot) const {
        const SiameseJoint& joint = joints[slot];
        const Track& track = results.tracks[slot];
        return {Place::of(joint.last), Place::of(joint.lent),
                Place::of(track.box),  courses[slot].expected,
                track.score,           joint.grown,
                joint.wander,          joint.accord,
                joint.sights,          joint.state == TrackState::lost};
    }

    /// Runs kernel `index` of Siamese::kernels on `picture`. `dispatch` binds the kernel's own blocks. With a `scale`
    /// of 0 the kernel has no window.
    void run(int index, const ImageView& picture, float scale, Callback<Gpu&> dispatch) {
        test::with_gpu([&](Gpu& gpu) {
            Frames frames(gpu, {});
            frames.store(gpu, 0, gpu.inspect(picture));
            gpu.barrier_images();
            const Buffer tracks = gpu.buffer(sizeof results, &results), slots = gpu.buffer(sizeof list, &list);
            const Buffer own_courses = gpu.buffer(sizeof courses, &courses),
                         own_joints = gpu.buffer(sizeof joints, &joints);
            const KernelSource source = Siamese::kernels().at(index);
            gpu.use(gpu.kernel(source.file, source.defines));
            TrackBlocks{tracks, slots, own_courses}.bind(gpu);
            gpu.bind(3, own_joints);
            frames.bind(gpu, 0);
            gpu.uniform(0, 0);
            if (scale > 0) gpu.uniform(1, glm::vec4(layout.square, layout.margin, scale, layout.search_side));
            dispatch(gpu);
            gpu.download(tracks, &after);
            gpu.download(own_joints, &joints_after);
        });
    }

    test::Random random;
    SiameseLayout layout;
    Results results, after;
    std::array<int, k_stage_tracks> list{};
    std::array<Course, k_stage_tracks> courses;
    std::array<SiameseJoint, k_stage_tracks> joints{}, joints_after{};
};

} // namespace

TEST_CASE("siamese: templates and searches are the reference's windows, with the mean colour outside the picture") {
    // Red is x and green is y, so every level of the pyramid gives the same, and a pixel says where it was taken.
    test::TestPicture ramp(k_stage_size, PixelFormat::rgba8);
    for (int y = 0; y < ramp.size.y; ++y)
        for (int x = 0; x < ramp.size.x; ++x) ramp.at(x, y) = {static_cast<float>(x), static_cast<float>(y), 40};
    const GpuImage image = ramp.upload();
    int inside = 0, outside = 0;
    for (int seed = 0; seed < 8 * test::scale(); ++seed) {
        CAPTURE(seed);
        Stage stage(seed % 40, -5);
        const SiameseLayout& layout = stage.layout;
        for (const bool search : {false, true}) {
            const int side = search ? layout.search_side : layout.template_side, each = 5;
            const float scale = search ? layout.search_scale : 1;
            const Ssbo crops = ssbo_create(sizeof(glm::vec4) * k_stage_tracks * side * side), count = ssbo_create(4);
            const std::vector<float> templates = stage.random.floats(std::size_t{8} * each * k_stage_tracks);
            const Ssbo kept = test::make_ssbo(templates), features = ssbo_create(kept.bytes / 2);
            stage.run(search ? 3 : 1, image, scale, [&](Gpu& gpu) {
                for (int binding = 4; const Ssbo* buffer : {&crops, &count, &kept, &features})
                    gpu.bind(binding++, *buffer);
                gpu.uniform(2, glm::vec4(side, layout.white, layout.order == ChannelOrder::bgr, 0));
                gpu.dispatch(ceil_div(side, 16), ceil_div(side, 16), k_stage_tracks);
            });
            CHECK(test::download<int>(count).at(0) == k_stage_tracks - 1);
            const auto pixels = test::download<glm::vec4>(crops);
            const auto copied = test::download<float>(features);
            int wrong = 0;
            for (int item = 0; item < k_stage_tracks - 1; ++item) {
                const int slot = stage.list[item];
                const Place box = search ? expected_place(stage.moved(slot), TrackerDesc().lost_below)
                                         : Place::of(stage.courses[slot].source);
                const glm::dvec2 window = reference::siamese::template_window(layout, box.sides) * double{scale},
                                 size(k_stage_size);
                for (int i = 0; i < side * side; ++i) {
                    const glm::dvec2 at =
                        box.centre +
                        ((glm::dvec2(glm::ivec2(i % side, i / side)) + 0.5) / static_cast<double>(side) - 0.5) * window;
                    glm::dvec4 seen = glm::dvec4(pixels[item * side * side + i]) * (255.0 / layout.white);
                    if (layout.order == ChannelOrder::bgr) std::swap(seen.x, seen.z);
                    const double depth = std::min({at.x, at.y, size.x - at.x, size.y - at.y});
                    if (depth > 16) ++inside, wrong += glm::distance(seen, glm::dvec4(at - 0.5, 40, 0)) > 1.5;
                    if (depth < -0.01) ++outside, wrong += glm::distance(seen, glm::dvec4(size / 2.0, 40, 0)) > 4;
                }
                for (int i = 0; search && i < 4 * each; ++i) {
                    const double first = templates[slot * 8 * each + i],
                                 recent = templates[slot * 8 * each + 4 * each + i];
                    wrong += std::abs(copied[item * 4 * each + i] -
                                      std::lerp(first, recent, reference::siamese::k("recent_share"))) > 1e-6;
                }
            }
            CHECK(wrong == 0);
        }
    }
    CHECK((inside > 1000 && outside > 10));
}

TEST_CASE("siamese: the decision agrees with the reference, for seeded maps of either kind, and survives NaN" *
          test::slow()) {
    test::TestPicture blocks(k_stage_size, PixelFormat::rgba8);
    for (int y = 0; y < blocks.size.y; ++y)
        for (int x = 0; x < blocks.size.x; ++x) blocks.at(x, y).fill((x / 8 + y / 8) % 2 == 0 ? 0 : 255);
    const GpuImage image = blocks.upload();
    int found = 0, held = 0;
    for (int seed = 0; seed < 20 * test::scale(); ++seed) {
        CAPTURE(seed);
        Stage stage(seed % 8);
        stage.random = test::Random(seed);
        const int side = std::array{2, 5, 15, 16, 19}[seed % 5], cells = side * side, channels = 1 + seed % 2;
        std::vector<float> scores =
            stage.random.floats(std::size_t{1} * k_stage_tracks * channels * cells, -4, seed % 3 == 0 ? -3 : 9);
        std::vector<float> distances = stage.random.floats(std::size_t{4} * k_stage_tracks * cells, 1.5f, 4);
        const auto run = [&] {
            const Ssbo score_maps = test::make_ssbo(scores), distance_maps = test::make_ssbo(distances),
                       restarts = ssbo_create(sizeof stage.list);
            stage.run(4, image, stage.layout.search_scale, [&](Gpu& gpu) {
                for (int binding = 4; const Ssbo* buffer : {&score_maps, &distance_maps, &restarts})
                    gpu.bind(binding++, *buffer);
                gpu.uniform(2, glm::vec4(side, channels, stage.layout.stride, 0));
                gpu.dispatch(k_stage_tracks);
            });
        };
        run();
        for (int item = 0; item < k_stage_tracks - 1; ++item) {
            std::vector<double> logits(cells);
            for (int i = 0, at = item * channels * cells; i < cells; ++i)
                logits[i] = channels == 1 ? scores[at + i] : scores[at + cells + i] - double{scores[at + i]};
            const auto expected =
                decide(stage.layout, stage.moved(stage.list[item]), logits,
                       std::span(distances).subspan(std::size_t{4} * item * cells), TrackerDesc().lost_below);
            if (expected.lead < 1e-4) continue; // Either cell is right.
            ++(expected.found ? found : held);
            const Track& track = stage.after.tracks[stage.list[item]];
            CHECK(glm::distance(Place::of(track.box).centre, expected.box.centre) +
                      glm::distance(Place::of(track.box).sides, expected.box.sides) <
                  0.01);
            CHECK(std::abs(track.score - expected.score) < 1e-3);
            const SiameseJoint& joint = stage.joints_after[stage.list[item]];
            CHECK(glm::distance(glm::dvec4(joint.found_cells, joint.wander),
                                glm::dvec4(expected.found_cells, expected.wander)) < 1e-3);
            CHECK((joint.lesson > 0) == expected.learns);
        }
        CHECK(stage.after.tracks.back().box == stage.results.tracks.back().box);

        std::ranges::fill(seed % 2 == 0 ? scores : distances, NAN);
        run();
        for (const Track& track : stage.after.tracks)
            CHECK(std::isfinite(track.box.x + track.box.y + track.box.w + track.box.h + track.score));
    }
    CHECK((found > 20 && held > 5));
}

TEST_CASE("siamese: the recent features move towards the reference's part of the search, and the first ones stay") {
    const GpuImage image = test::TestPicture(k_stage_size, PixelFormat::rgba8).upload();
    for (int seed = 0; seed < 6 * test::scale(); ++seed) {
        CAPTURE(seed);
        Stage stage(seed % 40);
        const int slices = 1 + seed % 5, side = stage.random.integer(1, 9), wide = side + seed % 8;
        const int each = 4 * slices * side * side, searched = 4 * slices * wide * wide;
        const std::vector<float> searches = stage.random.floats(std::size_t{1} * k_stage_tracks * searched);
        const std::vector<float> before = stage.random.floats(std::size_t{2} * k_stage_tracks * each);
        const Ssbo source = test::make_ssbo(searches), templates = test::make_ssbo(before);
        stage.run(5, image, 0, [&](Gpu& gpu) {
            gpu.bind(4, source);
            gpu.bind(5, templates);
            gpu.uniform(1, glm::ivec4(slices, side, wide, 0));
            gpu.dispatch(ceil_div(each / 4, 256), k_stage_tracks);
        });
        std::vector<double> expected(before.begin(), before.end()), plane(std::size_t{1} * wide * wide);
        for (int item = 0; item < k_stage_tracks - 1; ++item) {
            const int slot = stage.list[item];
            for (int channel = 0; channel < 4 * slices; ++channel) {
                const auto place = [&](int cells, int cell) { return 4 * (channel / 4 * cells + cell) + channel % 4; };
                for (int i = 0; i < wide * wide; ++i) plane[i] = searches[item * searched + place(wide * wide, i)];
                const auto seen = reference::siamese::features_at(plane, side, stage.joints[slot].found_cells);
                for (int i = 0; i < side * side; ++i) {
                    double& kept = expected[(2 * slot + 1) * each + place(side * side, i)];
                    kept = std::lerp(kept, seen[i], double{stage.joints[slot].lesson});
                }
            }
        }
        CHECK(reference::relative_error(test::download<float>(templates), expected) < 1e-5);
    }
}
