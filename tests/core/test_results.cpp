// The rule for polls and reads in docs/embedding.md, in every module that has them.
#include "gfx/gpu_histogram_image.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/gpu_points.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_matcher.h"
#include "gfx/vision/gpu_tracker.h"
#include "onnx/toy_detectors.h"
#include "support/test_picture.h"

#include <glad/gl.h>

using namespace fn::gfx;

namespace {

/// Where a module's released calls differ from the rule.
struct Exceptions {
    StatusCode first_read = StatusCode::invalid_argument;
    bool reads_once = false; ///< With frames in flight.
};

template <class Object, class Outcome>
void check_rule(const std::function<Object(int frames_in_flight)>& make,
                const std::function<Status(Object&, int frame)>& update, Outcome (*poll)(Object&),
                Outcome (*read)(Object&), const Exceptions& exceptions = {}) {
    for (const int frames_in_flight : {0, 2}) {
        CAPTURE(frames_in_flight);
        Object object = make(frames_in_flight);
        REQUIRE_OK(object);
        const StatusCode nothing = frames_in_flight == 0 ? StatusCode::invalid_argument : StatusCode::not_ready;
        CHECK(poll(object).status.code == nothing);
        CHECK(read(object).status.code == exceptions.first_read);
        const std::uint64_t waits = test::stats().waits;
        for (int frame = 0; frame < 3; ++frame) REQUIRE_OK(update(object, frame));
        glFinish();
        const Outcome oldest = poll(object);
        CHECK((frames_in_flight == 0 ? oldest.status.code == nothing : oldest->frame == 1 && oldest->dropped == 1));
        CHECK(test::stats().waits == waits);
        CHECK(read(object)->frame == 2);
        CHECK(poll(object).status.code == nothing);
        const Outcome again = read(object);
        CHECK((exceptions.reads_once && frames_in_flight > 0 ? again.status.code == nothing : again->frame == 2));
    }
    CHECK_REFUSED(make(65), limit_exceeded, "frames_in_flight is 65");
    CHECK_REFUSED(make(-1), invalid_argument, "frames_in_flight is -1");
}

} // namespace

TEST_CASE("every module answers polls and reads by one rule") {
    test::Random random(1);
    const GpuImage image = test::TestPicture::noise({96, 64}, PixelFormat::rgba8, random).upload();
    const Ssbo floats = test::make_ssbo(random.floats(4, 1, 9));
    Tensor batch = tensor_create({1, 3, 2, 2});
    const GpuCrops no_crops = gpu_crops_create(tensor_shape(batch));
    const test::TempDir folder;
    const Graph graph = onnx_load_detector(test::write_toy_detector(folder.path, "FastestDet"));

    check_rule<GpuImageHistogram>([](int n) { return gpu_image_histogram_create({.frames_in_flight = n}); },
                                  [&](auto& it, int) { return gpu_image_histogram_update(it, image); },
                                  gpu_image_histogram_poll, gpu_image_histogram_read);
    check_rule<GpuCorrelator>(
        [](int n) {
            return gpu_correlator_create({4, 4, 1, SignalMean::window, n});
        },
        [&](auto& it, int) { return gpu_correlator_update(it, floats, floats); }, gpu_correlator_poll,
        gpu_correlator_read);
    check_rule<GpuMatcher>([](int n) { return gpu_matcher_create({.frames_in_flight = n}); },
                           [&](auto& it, int frame) {
                               if (frame == 0) REQUIRE_OK(gpu_matcher_set_template(it, {image, Rect{0, 0, 4, 4}}));
                               return gpu_matcher_update(it, image);
                           },
                           gpu_matcher_poll, gpu_matcher_read);
    check_rule<GpuCrops>([&](int n) { return gpu_crops_create(tensor_shape(batch), {.frames_in_flight = n}); },
                         [&](auto& it, int) {
                             return gpu_crops_update(it, batch, image, {floats, 1});
                         },
                         gpu_crops_poll, gpu_crops_read);
    check_rule<GpuPoints>([&](int n) { return gpu_points_create(no_crops, {.points = 2, .frames_in_flight = n}); },
                          [&](auto& it, int) { return gpu_points_update(it, no_crops, floats); }, gpu_points_poll,
                          gpu_points_read);
    check_rule<GpuTracker>(
        [](int n) { return gpu_tracker_create({.method = TrackerMethod::ncc, .frames_in_flight = n}); },
        [&](auto& it, int) { return gpu_tracker_update(it, image).status; }, gpu_tracker_poll, gpu_tracker_read,
        {.first_read = StatusCode::ok});
    check_rule<GpuDetector>([&](int n) { return gpu_detector_create(graph, {.frames_in_flight = n}); },
                            [&](auto& it, int frame) { return gpu_detector_run(it, image, frame); }, gpu_detector_poll,
                            gpu_detector_read, {.first_read = StatusCode::not_ready, .reads_once = true});
}

TEST_CASE("a detector's network takes memory for requests only when one is made") {
    const test::TempDir folder;
    const Graph graph = onnx_load_detector(test::write_toy_detector(folder.path, "YOLOX"));
    const auto bytes_of = [&](const DetectorDesc& desc) {
        const std::size_t before = test::stats().gpu_bytes;
        const GpuDetector detector = gpu_detector_create(graph, desc);
        REQUIRE_OK(detector);
        return test::stats().gpu_bytes - before;
    };
    CHECK(bytes_of({}) == bytes_of({.network = {.frames_in_flight = 0}}));

    GpuDetector detector = gpu_detector_create(graph);
    REQUIRE_OK(network_request(*gpu_detector_network(detector), 7));
    glFinish();
    CHECK(network_poll(*gpu_detector_network(detector))->frame == 7);
    CHECK_REFUSED(gpu_detector_create(graph, {.network = {.max_items = 2}}), invalid_argument, "one picture");
}
