// Pictures, histograms, the matcher and the tracker give the same bits in C as in C++. Settings differ from their
// defaults, so that a field which went to the wrong place shows.
#include "c_api.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/onnx/onnx_tracker.h"
#include "gfx/vision/gpu_matcher.h"
#include "onnx/toy_tracker.h"
#include "support/hostile_host.h"

#include <glad/gl.h>

using namespace fn::gfx;
using namespace test;

namespace {

std::vector<std::byte> seeded_bytes(std::size_t count) {
    std::vector<std::byte> bytes;
    for (const float value : Random(19).floats(count, 0, 255)) bytes.push_back(static_cast<std::byte>(value));
    return bytes;
}

void check_same_picture(CContext& c, const fngfx_picture& picture, const ImageView& view) {
    GpuImage expected;
    REQUIRE_OK(gpu_image_convert(view, expected));
    const glm::ivec2 size = gpu_image_desc(expected).size;
    std::vector<std::byte> wanted(std::size_t{4} * size.x * size.y), found = wanted;
    REQUIRE_OK(gpu_image_readback(expected, wanted));
    const fngfx_image_format format{.size = sizeof format, .width = 1, .height = 1};
    const fngfx_image rgb = c.make(fngfx_image_create, &format);
    C_OK(fngfx_image_convert(rgb, &picture));
    C_OK(fngfx_image_read(rgb, found.data(), found.size()));
    CHECK(found == wanted);
}

void check_same_counts(fngfx_histogram histogram, GpuImageHistogram& peer) {
    const Result<ImageHistogramResult> expected = gpu_image_histogram_read(peer);
    const fngfx_result result = c_fetch(histogram);
    CHECK(result.frame == expected->frame);
    REQUIRE(result.count == expected->histograms.size());
    for (std::uint32_t i = 0; i < result.count; ++i) {
        std::vector<std::uint32_t> bins(expected->histograms[i].bins.size());
        std::uint32_t outliers[3];
        C_OK(fngfx_get_counts(histogram, i, bins.data(), bins.size(), outliers));
        CHECK(bins == expected->histograms[i].bins);
        CHECK(same_bits(outliers, expected->histograms[i].outliers));
    }
    C_REFUSED(fngfx_get_counts(histogram, result.count, nullptr, 0, nullptr), INVALID_ARGUMENT, "index is");
}

void check_same_tracks(fngfx_tracker tracker, GpuTracker& peer, std::size_t count) {
    const Result<TrackerResult> expected = gpu_tracker_read(peer);
    const fngfx_result result = c_fetch(tracker);
    REQUIRE(expected->tracks.size() == count);
    REQUIRE(result.count == count);
    CHECK(result.frame == expected->frame);
    CHECK(result.dropped == expected->dropped);
    CHECK(result.left_out == expected->unplaced);
    const std::vector<fngfx_track> tracks = c_records(fngfx_get_tracks, tracker, result.count);
    for (std::size_t i = 0; i < count; ++i) {
        const fngfx_track& t = tracks[i];
        const Track found{{t.box.x, t.box.y, t.box.w, t.box.h},
                          {t.shift[0], t.shift[1]},
                          t.score,
                          static_cast<TrackState>(t.state),
                          t.id,
                          t.class_id,
                          t.age,
                          t.missed};
        CHECK(same_bits(found, expected->tracks[i]));
        CHECK(same_bits(TrackDetails{t.detection_score, t.detections}, expected->details[i]));
    }
    fngfx_camera camera{.size = sizeof camera};
    C_OK(fngfx_get_camera(tracker, &camera));
    CHECK(same_bits(camera.pan, expected->pan));
    const CameraMotion motion{{camera.shift[0], camera.shift[1]},
                              camera.zoom,
                              camera.roll,
                              camera.confidence,
                              static_cast<std::uint32_t>(camera.cut)};
    CHECK(same_bits(motion, expected->camera));
    CHECK(c_download(tracker, 0) == download<std::uint32_t>(gpu_tracker_buffer(peer)));
    CHECK(c_download(tracker, 1) == download<std::uint32_t>(gpu_tracker_details_buffer(peer)));
}

} // namespace

TEST_CASE("c: a host's texture, its parts and turns, and YUV planes are the pictures that C++ sees") {
    CContext c;
    const GpuImage image = make_image({24, 16}, PixelFormat::srgb8_alpha8, seeded_bytes(std::size_t{24} * 16 * 4));
    check_same_picture(c, c_picture(image), image);
    const unsigned texture = gpu_image_texture(image);
    check_same_picture(c,
                       {sizeof(fngfx_picture),
                        texture,
                        FNGFX_ORIGIN_BOTTOM_LEFT,
                        FNGFX_LIGHT_LINEAR,
                        {1, 2, 15, 9},
                        FNGFX_TURN_LEFT,
                        1},
                       {texture, Origin::bottom_left, Light::linear, Rect{1, 2, 15, 9}, Turn::left, true});

    const std::vector<std::byte> bytes = seeded_bytes(1024);
    const auto check_yuv = [&](const fngfx_yuv& yuv, const YuvFormat& same, const std::vector<std::size_t>& rows) {
        std::vector<ImagePlane> planes;
        std::vector<fngfx_plane> c_planes;
        for (const std::size_t row : rows) {
            const auto pixels = std::span(bytes).subspan(planes.size() * 100, 512);
            planes.push_back({pixels, row});
            c_planes.push_back({pixels.data(), pixels.size(), row});
        }
        const GpuImage peer = gpu_image_create({.size = {16, 8}, .yuv = same});
        REQUIRE_OK(gpu_image_upload_planes(peer, planes));
        const ImageView view = peer;
        check_same_picture(c,
                           {.size = sizeof(fngfx_picture),
                            .texture = view.texture,
                            .chroma_textures = {view.chroma_textures[0], view.chroma_textures[1]},
                            .yuv = yuv},
                           view);
        const fngfx_image_format format{.size = sizeof format, .width = 16, .height = 8, .yuv = yuv};
        const fngfx_image own = c.make(fngfx_image_create, &format);
        C_OK(fngfx_image_upload(own, c_planes.data(), c_planes.size()));
        check_same_picture(c, {.size = sizeof(fngfx_picture), .image = own}, view);
    };
    check_yuv({FNGFX_YUV_Y_UV}, {}, {20, 24});
    check_yuv({FNGFX_YUV_Y_U_V, FNGFX_CHROMA_422, 8, FNGFX_MATRIX_BT601, 1, FNGFX_SITING_CENTRE},
              {YuvLayout::y_u_v, Chroma::c422, 8, YuvMatrix::bt601, true, ChromaSiting::centre}, {16, 8, 12});
}

TEST_CASE("c: each format of pixels is the GL format of its name") {
    CContext c;
    const std::pair<int, GLint> formats[] = {{FNGFX_PIXELS_RGBA8, GL_RGBA8},
                                             {FNGFX_PIXELS_RGB8, GL_RGB8},
                                             {FNGFX_PIXELS_RG8, GL_RG8},
                                             {FNGFX_PIXELS_R8, GL_R8},
                                             {FNGFX_PIXELS_SRGB8_ALPHA8, GL_SRGB8_ALPHA8},
                                             {FNGFX_PIXELS_RGBA16, GL_RGBA16},
                                             {FNGFX_PIXELS_RG16, GL_RG16},
                                             {FNGFX_PIXELS_R16, GL_R16},
                                             {FNGFX_PIXELS_RGBA16F, GL_RGBA16F},
                                             {FNGFX_PIXELS_R16F, GL_R16F},
                                             {FNGFX_PIXELS_RGBA32F, GL_RGBA32F},
                                             {FNGFX_PIXELS_R32F, GL_R32F}};
    for (const auto& pair : formats) {
        const fngfx_image_format format{sizeof format, 2, 2, pair.first};
        std::uint32_t texture = 0;
        C_OK(fngfx_image_texture(c.make(fngfx_image_create, &format), &texture));
        GLint found = 0;
        glBindTexture(GL_TEXTURE_2D, texture);
        glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &found);
        CHECK(found == pair.second);
    }
}

TEST_CASE("c: histograms and their statistics equal C++'s, and the host's GL state stays") {
    CContext c;
    const GpuImage image = c_frame(0),
                   mask = make_image({192, 128}, PixelFormat::r8, seeded_bytes(std::size_t{192} * 128));
    const fngfx_picture picture = c_picture(image), c_mask = c_picture(mask);
    const HostileHost host;
    const fngfx_histogram plain = c.make(fngfx_histogram_create, nullptr);
    GpuImageHistogram plain_peer = gpu_image_histogram_create();
    C_OK(fngfx_histogram_update(plain, &picture, nullptr, nullptr, nullptr));
    REQUIRE_OK(gpu_image_histogram_update(plain_peer, image));
    check_same_counts(plain, plain_peer);

    const fngfx_stats_desc stats_desc{sizeof stats_desc, {0.1f, 0.2f, 0.6f, 0.7f}, 0.05f, 0.3f, 1};
    const fngfx_stats stats = c.make(fngfx_stats_create, plain, &stats_desc);
    const HistogramView view = gpu_image_histogram_view(plain_peer);
    GpuHistogramStats stats_peer = gpu_histogram_stats_create(view, {{0.1f, 0.2f, 0.6f, 0.7f}, 0.05f, 0.3f, true});
    C_OK(fngfx_stats_update(stats, plain));
    REQUIRE_OK(gpu_histogram_stats_update(stats_peer, view));
    CHECK(c_download(stats) == download<std::uint32_t>(gpu_histogram_stats_buffer(stats_peer)));
    CHECK(c_download(plain) == download<std::uint32_t>(view.counts));

    const fngfx_histogram_desc desc{
        sizeof desc, 2,   {FNGFX_CHANNEL_HUE, FNGFX_CHANNEL_LUMA}, 12, 0.1f, 0.6f, 2, 0, 5, FNGFX_CHANNEL_BLUE,
        0.05f,       0.9f};
    const fngfx_histogram each = c.make(fngfx_histogram_create, &desc);
    GpuImageHistogram each_peer = gpu_image_histogram_create(
        {{Channel::hue, Channel::luma}, 12, 0.1f, 0.6f, HistogramRows{Channel::blue, 5, 0.05f, 0.9f}, 2, 0});
    const Ssbo buffer = make_ssbo(std::vector<Box>{{10, 20, 60, 50}, {120, 60, 50, 60}});
    const fngfx_boxes boxes{.size = sizeof boxes, .count = 2, .buffer = {0, buffer.bytes, buffer.id}, .stride = 16};
    const fngfx_rect rect{15, 25, 140, 80};
    C_OK(fngfx_histogram_update(each, &picture, &rect, &c_mask, &boxes));
    REQUIRE_OK(gpu_image_histogram_update_boxes(each_peer, image, {buffer, 2}, {Rect{15, 25, 140, 80}, mask}));
    check_same_counts(each, each_peer);
}

TEST_CASE("c: the matcher's peaks equal C++'s") {
    CContext c;
    const GpuImage first = c_frame(0), second = c_frame(3);
    const auto check = [&](const fngfx_matcher_desc* desc, const MatcherDesc& same) {
        const fngfx_matcher matcher = c.make(fngfx_matcher_create, desc);
        GpuMatcher peer = gpu_matcher_create(same);
        const fngfx_picture pattern = c_picture(first), picture = c_picture(second);
        const fngfx_rect rect{24, 34, 20, 16};
        C_OK(fngfx_matcher_set_template(matcher, &pattern, &rect, nullptr, FNGFX_ALPHA_IGNORED));
        REQUIRE_OK(gpu_matcher_set_template(peer, {first, Rect{24, 34, 20, 16}}));
        C_OK(fngfx_matcher_update(matcher, &picture));
        REQUIRE_OK(gpu_matcher_update(peer, second));
        const std::vector<MatchPeak> expected = gpu_matcher_read(peer)->peaks;
        const std::vector<fngfx_peak> peaks = c_records(fngfx_get_peaks, matcher, c_fetch(matcher).count);
        REQUIRE(peaks.size() == expected.size());
        CHECK(peaks.at(0).box.x == 33);
        for (std::size_t i = 0; i < peaks.size(); ++i) {
            CHECK(same_bits(peaks[i].box, expected[i].box));
            CHECK(same_bits(peaks[i].offset, expected[i].offset));
            CHECK(peaks[i].score == expected[i].score);
        }
        CHECK(c_download(matcher) == download<std::uint32_t>(gpu_matcher_buffer(peer)));
        CHECK(c_boxes(matcher).count == same.max_peaks);
    };
    check(nullptr, {});
    const fngfx_matcher_desc desc{sizeof desc, FNGFX_SCORE_SQUARED_DIFFERENCE, 1, 9, {2, 7}, 30, 1, 1, 0};
    check(&desc, {MatchScore::squared_difference, true, 9, glm::ivec2{2, 7}, 30, 0});

    fngfx_matcher_desc scaled = c_defaults(fngfx_matcher_defaults);
    scaled.min_scale = 3;
    scaled.max_scale = 2;
    fngfx_matcher refused = 0;
    C_REFUSED(fngfx_matcher_create(&scaled, &refused), INVALID_ARGUMENT,
              gpu_matcher_create({.min_scale = 3, .max_scale = 2}).status.message.c_str());
}

TEST_CASE("c: every method of the tracker, its identities and the camera's motion equal C++'s") {
    CContext c;
    const TempDir folder;
    const std::string reid_path = write_toy_reid(folder.path);
    const TrackerModel model = onnx_load_tracker(write_toy_tracker(folder.path));
    const ReidModel reid = onnx_load_reid(reid_path, Precision::fp16);
    fngfx_tracker_desc desc = c_defaults(fngfx_tracker_defaults);
    TrackerDesc same{.max_tracks = 3, .max_delay = 1, .frames_in_flight = 2};
    desc.max_tracks = 3;
    desc.max_delay = 1;
    desc.frames_in_flight = 2;
    SUBCASE("ncc") {
        desc.method = FNGFX_METHOD_NCC;
        same.method = TrackerMethod::ncc;
        desc.min_iou = same.min_iou = 0.6f;
        desc.lost_below = same.lost_below = 0.1f;
    }
    SUBCASE("dcf, with identities") {
        desc.rules = FNGFX_RULES_IDENTITIES;
        same.rules = TrackerRules::identities;
        desc.follow_size = same.follow_size = false;
        desc.scores[0] = 0.1f;
        desc.scores[1] = 0.8f;
        same.scores = ScoreRange{0.1f, 0.8f};
        desc.reid = c.make(fngfx_onnx_load_reid, reid_path.c_str(), FNGFX_FP16);
        same.reid = &reid;
    }
    SUBCASE("siamese") {
        desc.method = FNGFX_METHOD_SIAMESE;
        same.method = TrackerMethod::siamese;
        desc.model = c.make(fngfx_onnx_load_tracker, folder.path.c_str(), FNGFX_FP32);
        same.model = &model;
    }
    const fngfx_tracker tracker = c.make(fngfx_tracker_create, &desc);
    GpuTracker peer = gpu_tracker_create(same);

    GpuImage image = c_frame(0);
    fngfx_picture picture = c_picture(image);
    const fngfx_box boxes[] = {{20, 30, 40, 36}, {130, 70, 36, 40}};
    const std::int32_t classes[] = {5, FNGFX_NO_CLASS};
    std::uint32_t ids[2] = {};
    C_OK(fngfx_tracker_add(tracker, &picture, boxes, classes, 2, ids));
    const TrackDesc tracks[] = {{.box = {20, 30, 40, 36}, .class_id = 5}, {.box = {130, 70, 36, 40}}};
    CHECK(gpu_tracker_add(peer, image, tracks).value == std::vector{ids[0], ids[1]});
    for (int frame = 1; frame <= 4; ++frame) {
        image = c_frame(frame);
        picture = c_picture(image);
        std::uint64_t number = 99;
        C_OK(fngfx_tracker_update(tracker, &picture, &number));
        CHECK(number == *gpu_tracker_update(peer, image));
    }
    check_same_tracks(tracker, peer, 2);

    const fngfx_detection found[] = {{{29, 33, 40, 36}, 0.75f, 5}, {{500, 500, 20, 20}, 0.7f, 1}};
    C_OK(fngfx_tracker_associate(tracker, 2, found, 2, sizeof *found));
    REQUIRE_OK(gpu_tracker_associate(
        peer, 2, std::vector<Detection>{{{29, 33, 40, 36}, 0.75f, 5}, {{500, 500, 20, 20}, 0.7f, 1}}));
    check_same_tracks(tracker, peer, 2);

    C_OK(fngfx_tracker_refresh(tracker, ids[1], &picture, &boxes[1]));
    REQUIRE_OK(gpu_tracker_refresh(peer, ids[1], image, tracks[1].box));
    C_OK(fngfx_tracker_remove(tracker, ids[0]));
    REQUIRE_OK(gpu_tracker_remove(peer, ids[0]));
    check_same_tracks(tracker, peer, 1);
}
