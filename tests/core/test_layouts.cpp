// The sizes and offsets that C++ assumes for GLSL's structs, against those of the compiled kernels. A new struct takes
// one line in the test whose work runs its kernel.
#include "gfx/learned/detail/siamese.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/gpu_points.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/onnx/onnx_tracker.h"
#include "gfx/vision/detail/tracker.h"
#include "gfx/vision/detail/tracker_camera.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_matcher.h"
#include "onnx/toy_detectors.h"
#include "onnx/toy_tracker.h"
#include "support/block_spy.h"
#include "support/test_picture.h"

#include <algorithm>
#include <map>

using namespace fn::gfx;

namespace {

/// By GLSL's names.
using Offsets = std::map<std::string, std::size_t>;
#define AT(Type, member)                                                                                               \
    { #member, offsetof(Type, member) }

class Layouts {
public:
    explicit Layouts(const std::function<void()>& work) : m_members(test::spy_on_blocks(work)) {}

    /// In the kernels whose names begin with `files`, `array` starts at `start`, and its struct is C++'s `Type`.
    template <class Type>
    void check_struct(const std::string& files, const std::string& array, std::size_t start,
                      const Offsets& offsets) const {
        INFO(files, ": ", array);
        for (const test::BlockMember& member : find(files, array + "[0].")) {
            INFO(member.file, ": ", member.name);
            CHECK(member.stride == sizeof(Type));
            const auto known = offsets.find(member.name.substr(member.name.find('.') + 1));
            REQUIRE(known != offsets.end());
            CHECK(member.offset == start + known->second);
        }
    }

    /// The same for the members of a block.
    void check_members(const std::string& files, const Offsets& offsets) const {
        for (const auto& known : offsets) {
            INFO(files, ": ", known.first);
            for (const test::BlockMember& member : find(files, known.first)) CHECK(member.offset == known.second);
        }
    }

    /// For a struct of which C++ knows only the size: the range bound to `array` ends with its last of `count`.
    void check_room(const std::string& files, const std::string& array, std::size_t count) const {
        INFO(files, ": ", array);
        const std::vector<test::BlockMember> members = find(files, array + "[0].");
        const std::size_t start = std::ranges::min(members, {}, &test::BlockMember::offset).offset;
        for (const test::BlockMember& member : members) CHECK(member.bound_bytes == start + count * member.stride);
    }

private:
    [[nodiscard]] std::vector<test::BlockMember> find(const std::string& files, const std::string& start) const {
        std::vector<test::BlockMember> found;
        for (const test::BlockMember& member : m_members)
            if (member.file.starts_with(files) && member.name.starts_with(start)) found.push_back(member);
        REQUIRE_MESSAGE(!found.empty(), "no such kernel ran with it");
        return found;
    }

    std::vector<test::BlockMember> m_members;
};

GpuImage noise_image() {
    test::Random random(1);
    return test::TestPicture::noise({96, 64}, PixelFormat::rgba8, random).upload();
}

} // namespace

TEST_CASE("the tracker's structs are laid out as its kernels' are") {
    constexpr int k_slots = 3;
    const Layouts layouts([] {
        const GpuImage image = noise_image();
        for (const TrackerMethod method : {TrackerMethod::dcf, TrackerMethod::ncc}) {
            GpuTracker tracker = gpu_tracker_create({.method = method, .max_tracks = k_slots});
            REQUIRE_OK(gpu_tracker_add(tracker, image, Box{20, 20, 30, 30}));
            REQUIRE_OK(gpu_tracker_update(tracker, image));
        }
    });
    using detail::FrameBlock, detail::TrackRequest;
    layouts.check_struct<Track>("vision/", "tracks", k_tracks_offset,
                                {AT(Track, box), AT(Track, shift), AT(Track, score), AT(Track, state), AT(Track, id),
                                 AT(Track, class_id), AT(Track, age), AT(Track, missed)});
    layouts.check_struct<TrackRequest>(
        "vision/tracker/edit", "requests", 0,
        {AT(TrackRequest, source), AT(TrackRequest, start), AT(TrackRequest, class_id), AT(TrackRequest, id)});
    layouts.check_members("vision/", {{"u_frame_size", offsetof(FrameBlock, frame_size)},
                                      {"u_texel", offsetof(FrameBlock, texel)},
                                      {"u_pixel_level", offsetof(FrameBlock, pixel_level)},
                                      {"u_lost_below", offsetof(FrameBlock, lost_below)},
                                      {"u_follow_size", offsetof(FrameBlock, follow_size)}});
    layouts.check_room("vision/tracker/", "courses", k_slots);
    layouts.check_room("vision/tracker/ncc", "models", k_slots);
    layouts.check_room("vision/dcf/", "models", k_slots);
    layouts.check_room("vision/dcf/", "findings", k_slots);
}

TEST_CASE("the state of the rules for identities has the room that its kernels take") {
    constexpr int k_slots = 3;
    const Layouts layouts([] {
        GpuTracker tracker = gpu_tracker_create(
            {.method = TrackerMethod::ncc, .max_tracks = k_slots, .max_delay = 1, .rules = TrackerRules::identities});
        for (int frame = 0; frame < 2; ++frame) REQUIRE_OK(gpu_tracker_update(tracker, noise_image()));
    });
    using detail::Motion;
    layouts.check_struct<Motion>("vision/", "motions", 0,
                                 {AT(Motion, shift), AT(Motion, turn), AT(Motion, confidence), AT(Motion, cut)});
    layouts.check_room("vision/camera/", "patches", 128);
    layouts.check_room("vision/identities/", "lives", k_slots);
    layouts.check_room("vision/identities/", "estimates", std::size_t{2} * k_slots);
}

TEST_CASE("the matcher's and the correlator's structs are laid out as their kernels' are") {
    const Layouts layouts([] {
        const GpuImage image = noise_image();
        GpuMatcher matcher = gpu_matcher_create();
        REQUIRE_OK(gpu_matcher_set_template(matcher, {image, Rect{0, 0, 4, 4}}));
        REQUIRE_OK(gpu_matcher_update(matcher, image));
        const Ssbo signal = ssbo_create(64);
        GpuCorrelator correlator = gpu_correlator_create({.signal_length = 16, .template_length = 16});
        REQUIRE_OK(gpu_correlator_update(correlator, signal, signal));
    });
    layouts.check_struct<MatchPeak>(
        "vision/match/", "b_peaks", 0,
        {AT(MatchPeak, box), AT(MatchPeak, offset), AT(MatchPeak, score), AT(MatchPeak, found)});
    layouts.check_room("vision/match/template", "b_groups", 256); // One for each invocation of a group.
    layouts.check_struct<CorrelationPeak>(
        "vision/correlate", "b_peaks", 0,
        {AT(CorrelationPeak, offset), AT(CorrelationPeak, fraction), AT(CorrelationPeak, score)});
}

TEST_CASE("the detector's structs are laid out as its kernels' are") {
    const Layouts layouts([] {
        const test::TempDir folder;
        GpuDetector detector =
            gpu_detector_create(onnx_load_detector(test::write_toy_detector(folder.path, "FastestDet")));
        REQUIRE_OK(gpu_detector_run(detector, noise_image()));
    });
    layouts.check_struct<Detection>(
        "nn/detectors/", "detections", 8,
        {AT(Box, x), AT(Box, y), AT(Box, w), AT(Box, h), AT(Detection, score), AT(Detection, class_id)});
    layouts.check_room("nn/detectors/", "candidates", 6 * 4); // One for each cell.
}

TEST_CASE("a crop is laid out as its kernels' is") {
    const Layouts layouts([] {
        GpuCrops crops = gpu_crops_create({2, 3, 4, 4});
        GpuPoints points = gpu_points_create(crops, {.points = 1});
        REQUIRE_OK(points);
    });
    constexpr std::size_t k_box = offsetof(Crop, box);
    const Offsets offsets{AT(Crop, origin),   AT(Crop, right),  AT(Crop, down),    {"x", k_box},
                          {"y", k_box + 4},   {"w", k_box + 8}, {"h", k_box + 12}, AT(Crop, score),
                          AT(Crop, class_id), AT(Crop, id),     AT(Crop, record)};
    layouts.check_struct<Crop>("nn/crops/", "crops", 8, offsets);
    layouts.check_struct<Crop>("nn/crops/points", "copied_crops", 8, offsets);
}

TEST_CASE("siamese's struct is laid out as its kernels' is") {
    const Layouts layouts([] {
        const TrackerModel model = onnx_load_tracker(test::write_toy_tracker(test::TempDir().path));
        GpuTracker tracker = gpu_tracker_create({.method = TrackerMethod::siamese, .max_tracks = 1, .model = &model});
        REQUIRE_OK(gpu_tracker_add(tracker, noise_image(), Box{20, 20, 30, 30}));
    });
    using Joint = detail::SiameseJoint;
    layouts.check_struct<Joint>("learned/", "joints", 0,
                                {AT(Joint, last), AT(Joint, lent), AT(Joint, filter_offset), AT(Joint, grown),
                                 AT(Joint, wander), AT(Joint, found_cells), AT(Joint, lesson), AT(Joint, accord),
                                 AT(Joint, state), AT(Joint, filter_state), AT(Joint, sights), AT(Joint, lessons),
                                 AT(Joint, doubts), AT(Joint, strays), AT(Joint, leapt)});
}
