// The application's state, with no window.
#include "app/state/app.h"
#include "app/state/clock.h"
#include "demo/app/desktop.h"
#include "demo/clips.h"
#include "demo/overflowing.h"
#include "demo/toy_scene.h"
#include "media/annotate.h"
#include "media/scene.h"
#include "media/writer.h"
#include "onnx/toy_pictures.h"
#include "onnx/toy_tracker.h"
#include "support/test_gpu.h"

#include <glad/gl.h>
#include <glm/geometric.hpp>

#include <algorithm>
#include <numbers>
#include <numeric>

using namespace test;
using namespace fn::app;

namespace {

const SessionDesc k_with_ncc{.method = gfx::TrackerMethod::ncc};

// The scene's second balloon passes behind the first.
constexpr double k_before_crossing_ms = 1000, k_hidden_ms = 1700;
constexpr int k_after_crossing = 72;

void run_until(Session& session, const std::function<bool()>& condition) {
    REQUIRE(eventually([&] {
        while (session.advance() && !condition()) continue;
        return condition();
    }));
}

void settle(Session& session) {
    run_until(session, [&] { return session.idle(); });
}

std::string all_messages(const Session& session) {
    std::string text;
    for (const Message& message : session.messages.list()) text += message.text + "\n";
    return text;
}

/// A picture whose grey level depends on the column.
std::string write_columns(const std::string& path, const std::function<int(int x)>& level) {
    media::Frame frame{.width = 192, .height = 48};
    for (int i = 0; i < frame.width * frame.height; ++i) {
        frame.rgba.insert(frame.rgba.end(), 3, static_cast<std::uint8_t>(level(i % frame.width)));
        frame.rgba.push_back(255);
    }
    media::write_png(path, frame);
    return path;
}

std::vector<std::uint8_t> red_of(unsigned texture, glm::ivec2 size) {
    std::vector<std::uint8_t> levels(std::size_t{1} * size.x * size.y);
    glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, levels.data());
    return levels;
}

double mean_of(const std::vector<std::uint8_t>& levels) {
    return std::accumulate(levels.begin(), levels.end(), 0.0) / static_cast<double>(levels.size());
}

} // namespace

TEST_CASE("session: a video plays at its own pace, with every frame, and never waits for the GPU") {
    const TempDir folder;
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    session.open_file(write_clip(folder / "clip.mp4", {.frames = 12}), {.boxes = {clip_box(0)}, .paused = true});
    settle(session);
    session.views.set_tone(Tone::equalised);
    session.start_recording(folder / "out.mp4");

    const double start = now_seconds();
    session.player.set_playing(true);
    settle(session);
    CHECK(now_seconds() - start >= 10.0 / k_clip_fps);
    CHECK(session.pipeline.frames_shown() == 12);
    CHECK(gfx::box_iou(session.tracking().tracks()[0].box, clip_box(11)) > 0.85F);
    CHECK(session.tracking().history().trail(session.frame(), 1, 1000).size() == 12);
    CHECK(stats().waits == waits);

    CHECK_CONTAINS(all_messages(session), "Saved 12 frames");
    const std::vector<media::Frame> recorded = read_all(*media::open_file(folder / "out.mp4"));
    REQUIRE(recorded.size() == 12);
    media::Frame plain = session.frame();
    media::convert_to_rgba(plain);
    media::Frame expected = plain;
    media::annotate(expected, media::track_annotations(session.tracking().tracks()));
    CHECK(frame_difference(recorded.back(), expected) < frame_difference(recorded.back(), plain));

    session.player.set_loop(true);
    session.player.set_playing(true);
    run_until(session, [&] { return session.pipeline.frames_shown() > 25; });
    CHECK(gfx::box_iou(session.tracking().tracks()[0].box, clip_box(session.frame().index)) > 0.85F);
}

TEST_CASE("session: steps back go frame by frame when the time stamps are uneven") {
    const TempDir folder;
    const auto tick = [](int index) { return index + (index > 2 ? 1 : 0) + (index > 4 ? 9 : 0); };
    Session session(stats, k_with_ncc);
    session.open_file(write_clip(folder / "uneven.mp4", {.frames = 8, .tick = tick}), {.boxes = {clip_box(0)}});
    settle(session);
    for (const int index : {6, 5, 4, 3, 2, 1, 0, 0}) {
        session.player.step_back();
        settle(session);
        CHECK(session.frame().time_ms == doctest::Approx(1000.0 * tick(index) / k_clip_fps));
        CHECK(gfx::box_iou(session.tracking().tracks()[0].box, clip_box(index)) > 0.9F);
    }
    for (const double time_ms : {1e9, 0.0, 200.0}) session.player.seek(time_ms);
    settle(session);
    CHECK(session.frame().time_ms <= 200);
    CHECK(session.frame().time_ms > 0);
}

TEST_CASE("session: a file that is cut short plays up to the damage, with a warning") {
    const TempDir folder;
    const auto whole = write_clip(folder / "a.mp4", {.options = "crf=12:movflags=faststart"});
    const auto cut = write_file(folder / "cut.mp4", file_bytes(whole).substr(0, packet_ranges(whole)[14][0] + 5));
    Session session(stats, k_with_ncc);
    session.open_file(cut, {.paused = true});
    settle(session);
    session.player.seek(1e9);
    settle(session);
    CHECK_CONTAINS(all_messages(session), "cut.mp4");
    session.player.seek(200);
    settle(session);
    CHECK(session.frame().index > 0);
    CHECK_FALSE(session.messages.failed());
}

TEST_CASE("session: tracks keep their ids when the method changes") {
    const TempDir folder;
    Session session(stats, k_with_ncc);
    session.open_file(write_clip(folder / "clip.mp4", {.frames = 4}),
                      {.boxes = {{100, 70, 30, 30}, clip_box(0)}, .paused = true});
    settle(session);
    session.pipeline.edit(RemoveTrack{1});
    session.set_method(gfx::TrackerMethod::dcf);
    session.pipeline.edit(AddBox{{100, 10, 30, 30}});
    settle(session);
    session.player.set_playing(true);
    settle(session);

    const auto tracks = session.tracking().tracks();
    REQUIRE(tracks.size() == 2);
    CHECK(session.tracking().method().kind == gfx::TrackerMethod::dcf);
    CHECK(tracks[0].id == 2);
    CHECK(gfx::box_iou(tracks[0].box, clip_box(3)) > 0.8F);
    CHECK(tracks[1].id == 3);
    CHECK(session.views.selected() == &tracks[1]);
    CHECK(session.views.selected_pictures().response.texture != 0);
}

TEST_CASE("session: histograms of the frame and the box, and the tones made from them") {
    const TempDir folder;
    Session session(stats, k_with_ncc);
    session.open_file(write_columns(folder / "dark.png", [](int x) { return 10 + x / 6; }));
    settle(session);
    session.pipeline.edit(AddBox{{12, 8, 6, 10}});
    settle(session);
    CHECK(session.views.levels().frame_counts()[3].bins[10] == 6 * 48);
    CHECK(session.views.levels().box_counts()[0].bins[12] == 6 * 10);

    const auto shown_with = [&](Tone tone) {
        session.views.set_tone(tone);
        settle(session);
        return red_of(session.views.texture(), {192, 48});
    };
    CHECK(std::abs(mean_of(shown_with(Tone::auto_exposure)) - 0.46 * 255) < 8);
    const std::vector<std::uint8_t> equalised = shown_with(Tone::equalised);
    for (int x = 0; x < 192; x += 6) CHECK(std::abs(equalised[x] - 255.0 * (x + 3) / 192) <= 1);
    CHECK(shown_with(Tone::unchanged)[0] == 10);
}

TEST_CASE("session: with no model, the edge filters answer to an edge of their own direction") {
    const TempDir folder;
    Session session(stats, k_with_ncc);
    session.open_file(write_columns(folder / "edge.png", [](int x) { return x < 100 ? 0 : 200; }));
    for (const int layer : {0, 1}) {
        session.views.features.choice.layer = layer;
        settle(session);
        const FeatureMaps::Atlas& atlas = session.views.features.atlas();
        REQUIRE(atlas.shape == gfx::TensorShape{1, 8, 44 >> layer, 188 >> layer});
        const glm::ivec2 size = gfx::gpu_image_desc(atlas.image).size;
        const auto red = red_of(gfx::gpu_image_texture(atlas.image), size);
        const int edge = 98 >> layer;
        CHECK(red[edge] > 240); // channel 0: brighter to the right
        CHECK(red[edge - 8] < 20);
        CHECK(red[atlas.shape.h * size.x + edge] < 20); // channel 4: brighter to the left
    }
}

TEST_CASE("session: of a camera's frames the newest is shown") {
    Session session(stats, k_with_ncc);
    session.open_camera({.device = "testsrc=size=160x120:rate=200,realtime", .driver = "lavfi"}, {.paused = true});
    settle(session);
    CHECK_FALSE(session.player.seekable());
    // Each round takes one frame and then leaves the camera alone for a while.
    CHECK(eventually([&] {
        const std::int64_t shown = session.pipeline.frames_shown();
        session.player.step_forward();
        run_until(session, [&] { return session.pipeline.frames_shown() > shown; });
        return session.frame().index > session.pipeline.frames_shown() + 10;
    }));
}

TEST_CASE("session: what goes wrong becomes a message, and nothing is lost") {
    const TempDir folder;
    const std::string clip = write_clip(folder / "clip.mp4", {.frames = 3});
    const std::string bytes = file_bytes(clip);
    Session session(stats, k_with_ncc);
    session.open_file(clip, {.boxes = {clip_box(0)}, .paused = true});
    settle(session);

    const auto fails_with = [&](const std::string& words) {
        run_until(session, [&] { return session.idle() && !session.messages.list().empty(); });
        CHECK_CONTAINS(all_messages(session), words);
        CHECK(session.tracking().tracks().size() == 1);
        CHECK_FALSE(session.recording());
        session.messages.clear();
    };
    session.open_file(folder / "missing.mp4");
    fails_with("missing.mp4");
    session.load_model(write_file(folder / "broken.onnx", "This is no model."));
    fails_with("broken.onnx");
    session.pipeline.edit(AddBox{{500, 500, 20, 20}});
    fails_with("outside the picture");
    session.save_tracks(clip);
    fails_with("would be overwritten");
    session.start_recording(clip);
    fails_with("would be overwritten");
    session.save_tracks("/dev/full");
    fails_with("No space left");
    session.start_recording(folder / "nowhere/out.mp4");
    fails_with("nowhere/out.mp4");
    CHECK(file_bytes(clip) == bytes);
}

TEST_CASE("session: a model's boxes appear on a still picture, with their labels" * needs_data()) {
    const std::string model = data_path("models/yunet_n_dynamic/");
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    session.open_file(model + "image.png", {.model = model + "model.onnx"});
    settle(session);
    REQUIRE(all_messages(session).empty());

    const auto expected = csv_rows(file_bytes(model + "detections.csv"));
    const auto tracks = session.tracking().tracks();
    CHECK(tracks.size() == expected.size() - 1);
    for (std::size_t row = 1; row < expected.size(); ++row)
        CHECK(std::ranges::any_of(tracks, [&](const gfx::Track& track) {
            return gfx::box_iou(track.box, box_from(expected[row], 0)) > 0.8F &&
                   session.networks.detector.file().label(track.class_id) == "face";
        }));
    CHECK(session.views.features.layers().size() > 10);
    CHECK(session.views.features.atlas().count == 8);
    CHECK(stats().waits == waits);

    session.unload_model();
    settle(session);
    CHECK(session.tracking().tracks().empty());
    CHECK(session.views.features.layers().size() == EdgeBank::k_layer_names.size());
}

TEST_CASE("session: a model's points and masks go to its tracks, and one class can be followed") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_frame("YOLOv8"));
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    const auto only_shape = [&] {
        settle(session);
        REQUIRE(session.tracking().tracks().size() == 1);
        const Shapes::Shape* shape = session.networks.detector.shapes.of(session.tracking().tracks()[0].id);
        REQUIRE(shape != nullptr);
        return *shape;
    };
    session.open_file(folder / "a.png", {.model = write_toy_detector(folder.path, "YOLOv8-pose")});
    CHECK((only_shape().points == std::vector<glm::vec3>{{0.25, 0.25, 0.75}, {0.75, 0.5, 0.25}}));

    session.load_model(write_toy_detector(folder.path, "YOLOv8-seg"), ModelOptions{.classes = "sky"});
    settle(session);
    CHECK(session.tracking().tracks().empty());
    session.follow_classes({1});
    CHECK(only_shape().tile == 0);
    CHECK(session.networks.detector.file().label(1) == "robin's breast");
    CHECK(stats().waits == waits);
    const glm::ivec2 size = Shapes::k_tiles * Shapes::k_mask_side;
    const auto red = red_of(session.networks.detector.shapes.masks(), size);
    CHECK(red[Shapes::k_mask_side / 4] > 250);
    CHECK(red[Shapes::k_mask_side * 3 / 4] < 5);

    session.load_model(write_toy_detector(folder.path, "YOLOv7-end2end"));
    run_until(session, [&] { return !session.messages.list().empty(); });
    CHECK_CONTAINS(all_messages(session), "in doubt");
    session.load_model(std::string(session.networks.detector.asked()), ModelOptions{.family = "yolov7"});
    CHECK(only_shape().tile == -1);
}

TEST_CASE("session: a model with no name gives tracks, numbered classes and its own layers, until it is unloaded") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_frame("YOLOX"));
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    session.open_file(folder / "a.png", {.model = write_toy_detector(folder.path, "YOLOX")});
    settle(session);
    REQUIRE(all_messages(session).empty());

    const auto tracks = session.tracking().tracks();
    REQUIRE(tracks.size() == 1);
    CHECK(gfx::box_iou(tracks[0].box, toy_detection("YOLOX").box) > 0.99F);
    CHECK(session.networks.detector.file().label(tracks[0].class_id) == "class 1");
    CHECK(session.views.features.layers().size() > EdgeBank::k_layer_names.size());
    CHECK(session.views.features.atlas().count > 0);
    CHECK(stats().waits == waits);

    session.unload_model();
    settle(session);
    CHECK(session.tracking().tracks().empty());
    CHECK(session.views.features.layers().size() == EdgeBank::k_layer_names.size());
}

TEST_CASE("session: a model's boxes are in the first frame that is shown and saved, and in the first after a seek") {
    const TempDir folder, frames;
    for (const char* name : {"1.png", "2.png", "3.png", "4.png"}) media::write_png(frames / name, toy_frame("YOLOX"));
    Session session(stats, k_with_ncc);
    session.open_file(frames.path, {.model = write_toy_detector(folder.path, "YOLOX")});
    settle(session);
    session.save_tracks(folder / "tracks.csv");
    const auto rows = csv_rows(file_bytes(folder / "tracks.csv"));
    REQUIRE(rows.size() == 5);
    CHECK(rows[1].at(0) == "0");
    CHECK(gfx::box_iou(box_from(rows[1], 3), toy_detection("YOLOX").box) > 0.99F);

    session.pipeline.edit(ClearTracks::all);
    settle(session);
    session.player.seek(0);
    run_until(session, [&] { return session.frame().index == 0; });
    CHECK(session.tracking().tracks().size() == 1);
}

TEST_CASE("session: the scene's balloon has its id again after it was hidden, and the camera's pan is measured") {
    Session session(stats, {.frugal = true});
    session.open_scene({.paused = true});
    settle(session);
    for (const double time_ms : {k_before_crossing_ms, k_hidden_ms}) {
        session.player.seek(time_ms);
        settle(session);
    }
    session.player.set_playing(true);
    run_until(session, [&] { return session.frame().index == k_after_crossing; });
    const gfx::Track* track = session.tracking().find(2);
    REQUIRE(track != nullptr);
    CHECK(track->state == gfx::TrackState::tracked);
    CHECK(gfx::box_iou(track->box, media::scene_boxes(k_after_crossing)[1]) > 0.7F);
    const gfx::CameraMotion camera = session.tracking().history().camera(session.frame());
    CHECK(glm::distance(camera.shift, media::scene_shift(k_after_crossing)) < 0.25F);
}

TEST_CASE("session: the trail of a thing that stands still is one point, however the camera moves") {
    History history;
    media::Frame frame{.width = 200, .height = 100};
    const auto see = [&](glm::vec2 centre, const gfx::CameraMotion& camera) {
        frame.time_ms += 40;
        const gfx::Track track{.box = {centre.x - 5, centre.y - 5, 10, 10}, .state = gfx::TrackState::tracked, .id = 1};
        history.record(frame, {&track, 1});
        history.record_camera(frame, camera);
    };
    see({110, 50}, {});
    see({123, 54}, {.shift = {3, 4}, .zoom = 2});
    see({97, 73}, {.shift = {1, 0}, .roll = std::numbers::pi_v<float> / 2});
    const std::vector<glm::vec2> trail = history.trail(frame, 1, 1000);
    REQUIRE(trail.size() == 3);
    for (const glm::vec2 point : trail) CHECK(glm::distance(point, {97, 73}) < 0.001F);
}

TEST_CASE("session: a frame is not timed if a stage runs for the first time since a shader was built") {
    gfx::ContextStats counts{.programs_built = 1};
    Timings timings([&] { return counts; });
    const auto frames_timed_after = [&](bool keyframe) {
        timings.measure(Stage::tracker, [] {});
        if (keyframe) timings.measure(Stage::detector, [] {});
        timings.end_frame();
        glFinish();
        timings.collect();
        return timings.frames().size();
    };
    CHECK(frames_timed_after(true) == 0);
    CHECK(frames_timed_after(true) == 1);
    ++counts.programs_built;
    CHECK(frames_timed_after(false) == 1);
    CHECK(frames_timed_after(false) == 2);
    CHECK(frames_timed_after(true) == 2);
    CHECK(frames_timed_after(true) == 3);
}

TEST_CASE("session: a second network's points lie on each track, also one that is drawn later") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_frame("YOLOX"));
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    session.open_file(folder / "a.png", {.model = write_toy_detector(folder.path, "YOLOX"),
                                         .points_model = write_toy_points(folder.path)});
    settle(session);
    session.pipeline.edit(AddBox{{52, 28, 48, 48}});
    settle(session);
    session.set_method(gfx::TrackerMethod::dcf);
    settle(session);
    REQUIRE(all_messages(session).empty());
    REQUIRE(session.tracking().tracks().size() == 2);
    for (const gfx::Track& track : session.tracking().tracks()) {
        const auto points = session.networks.landmarks.of(track.id);
        REQUIRE(points.size() == 2);
        CHECK(std::hypot(points[0].x - track.box.x - track.box.w / 2, points[0].y - track.box.y - track.box.h / 2) <
              0.01F);
        CHECK(std::hypot(points[1].x - 80, points[1].y - 48) < 0.5F);
    }
    CHECK(stats().waits == waits);

    session.networks.landmarks.layout = PointLayout::xy;
    session.networks.landmarks.load(write_toy_detector(folder.path, "YuNet"));
    settle(session);
    CHECK_CONTAINS(all_messages(session), "YuNet.onnx");
    CHECK(session.networks.landmarks.model() == folder / "points.onnx");
    session.networks.landmarks.unload();
    CHECK(session.networks.landmarks.of(1).empty());
}

TEST_CASE("session: a picture model's mask and its blur are shown, until it is unloaded") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_portrait_frame());
    const auto waits = stats().waits;
    Session session(stats, k_with_ncc);
    const auto person_and_ground = [&] {
        settle(session);
        const std::vector<std::uint8_t> red = red_of(session.views.texture(), {192, 128});
        return std::array<int, 2>{red[60 * 192 + 90], red[20 * 192 + 20]};
    };
    session.open_file(folder / "a.png", {.effect = fn::effects::Settings{.model = write_toy_portrait(folder.path)}});
    CHECK(person_and_ground() == std::array{255, 0});
    session.networks.effect.set_view(EffectView::blur);
    CHECK(person_and_ground() == std::array{250, 120});
    CHECK(all_messages(session).empty());

    session.networks.effect.set_view(EffectView::classes);
    settle(session);
    session.load_effect(write_toy_detector(folder.path, "YOLOX"));
    CHECK(person_and_ground() == std::array{250, 120});
    CHECK_CONTAINS(all_messages(session), "an argmax needs more");
    CHECK_CONTAINS(all_messages(session), "no output is a picture");
    session.load_effect("");
    CHECK(person_and_ground() == std::array{250, 80});
    CHECK(stats().waits == waits);
}

TEST_CASE("session: a video plays on while a model is compiled, and that can be cancelled") {
    const OwnContext own(gfx::ContextDesc{});
    const TempDir folder;
    Session session(stats, k_with_ncc);
    session.open_file(write_clip(folder / "clip.mp4", {.frames = 12}), {.paused = true});
    settle(session);
    {
        const StalledCompiler stalled(own.headless.context);
        session.load_model(write_toy_detector(folder.path, "YOLOX"));
        run_until(session, [] { return StalledCompiler::questions() > 0; });
        session.player.set_playing(true);
        run_until(session, [&] { return session.frame().index == 11; });
        CHECK(session.networks.detector.loader.phase() == ModelLoader::Phase::compiling);
        session.networks.detector.loader.cancel();
        settle(session);
        CHECK_FALSE(session.networks.detector.ready());
    }
    session.load_model(write_toy_detector(folder.path, "YOLOX"));
    settle(session);
    CHECK(session.networks.detector.ready());
    CHECK(all_messages(session).empty());
}

TEST_CASE("session: a change to siamese waits for its model and keeps the ids, and a missing model changes nothing") {
    const TempDir folder;
    media::write_png(folder / "a.png", toy_frame("YOLOX"));
    Session session(stats, k_with_ncc);
    const gfx::Box box = toy_detection("YOLOX").box;
    session.open_file(folder / "a.png", {.boxes = {{5, 5, 20, 20}, box}});
    settle(session);
    session.pipeline.edit(RemoveTrack{1});
    session.networks.methods.model_name = folder / "absent";
    session.set_method(gfx::TrackerMethod::siamese);
    settle(session);
    CHECK_CONTAINS(all_messages(session),
                   "absent: no such folder, and not the name of a tracker's model (nanotrack-v3)");
    CHECK(session.tracking().method().kind == gfx::TrackerMethod::ncc);

    session.networks.methods.model_name = write_toy_tracker(folder.path);
    session.set_method(gfx::TrackerMethod::siamese);
    settle(session);
    CHECK(session.tracking().method().kind == gfx::TrackerMethod::siamese);
    REQUIRE(session.tracking().find(2) != nullptr);
    CHECK(gfx::box_iou(session.tracking().find(2)->box, box) > 0.9F);
}

TEST_CASE("session: each kind of network that overflows in fp16 gets one warning") {
    const Overflowing with;
    Session session(
        stats, {.method = gfx::TrackerMethod::ncc, .tracker_model = with.tracker, .precision = gfx::Precision::fp16});
    session.networks.detector.interval = 1;
    session.open_file(with.frames.path, {.boxes = {{40, 24, 16, 16}},
                                         .model = with.detector,
                                         .paused = true,
                                         .points_model = with.points,
                                         .effect = fn::effects::Settings{.model = with.picture}});
    const auto step = [&] {
        session.player.step_forward();
        settle(session);
    };
    settle(session);
    step();
    REQUIRE(all_messages(session) == "");
    step();
    for (const std::string& model : {with.detector, with.points, with.picture})
        CHECK_CONTAINS(all_messages(session), model + ": a value overflowed fp16 by frame 2,");
    step();
    CHECK(session.messages.posted() == 3);

    session.set_method(gfx::TrackerMethod::siamese);
    settle(session);
    CHECK_CONTAINS(all_messages(session), with.tracker + ": a value overflowed fp16 by frame 3,");
    CHECK(session.messages.posted() == 4);
}

TEST_CASE("session: the file dialog enters folders, and asks before it replaces a file") {
    const TempDir folder;
    write_file(folder / "old.csv", "kept");
    FileBrowser browser;
    browser.open(FilePurpose::save_tracks, "/videos/walk.mp4");
    CHECK(browser.name == "walk-tracked.csv");
    browser.name = folder.path;
    CHECK_FALSE(browser.accept());
    REQUIRE(browser.entries().size() == 1);
    browser.enter("nowhere");
    CHECK_CONTAINS(browser.notice(), "No such file");

    browser.name = "old";
    CHECK_FALSE(browser.accept());
    CHECK_CONTAINS(browser.notice(), "old.csv exists");
    CHECK(browser.accept() == browser.folder() + "/old.csv");
    CHECK_FALSE(browser.is_open());
}
