#include "app/state/session.h"

#include "media/gpu_frame.h"
#include "media/outputs.h"
#include "media/scene.h"

#include <algorithm>
#include <utility>

namespace fn::app {
namespace {

constexpr double k_gpu_poll_seconds = 0.001;
constexpr double k_job_poll_seconds = 0.02;

// The time that a model's compiling may take between two frames. With no picture moving, only the controls wait.
constexpr float k_compile_milliseconds = 4, k_still_compile_milliseconds = 30;

// On a software renderer, the frames from one refresh of a panel to the next.
constexpr int k_software_levels_interval = 4;
constexpr int k_software_bank_interval = 5;
constexpr int k_software_network_interval = 30;
constexpr std::size_t k_software_scene_tracks = 2;

} // namespace

Session::Session(gfx::TrackerMethod method, bool software, gfx::TrackerRules rules)
    : m_software(software), m_tracking({method, rules}) {
    methods.rules = rules;
}

void Session::open_scene(Start start) {
    m_next_start = std::move(start);
    m_opening.start([](const std::stop_token&) { return media::open_scene(); });
}

void Session::open_file(const std::string& path, Start start) {
    m_next_start = std::move(start);
    m_opening.start([path](const std::stop_token&) { return media::open_file(path, {.keep_planes = true}); });
}

void Session::open_camera(const media::CameraDesc& camera, Start start) {
    if (player.live() && player.info().name == camera.device) player.close(); // or it would be busy
    m_next_start = std::move(start);
    m_opening.start([camera](const std::stop_token&) { return media::open_camera(camera); });
}

void Session::begin(std::unique_ptr<media::Source> source) {
    m_tracking = Tracking(m_tracking.method());
    const bool same_shape = source->info().width * player.info().height == source->info().height * player.info().width;
    const Start start = std::exchange(m_next_start, {});
    player.open(std::move(source), start.frame_limit);
    if (start.paused) player.set_playing(false);

    m_recorder.stop();
    m_edits.clear();
    m_in_flight = Pass::none;
    m_has_picture = m_tracks_stale = false;
    m_frames_shown = m_levels_frame = m_features_frame = 0;
    select(0);
    m_scene_tracks = start.boxes.empty() ? player.info().start_boxes.size() : 0;
    if (m_software) m_scene_tracks = std::min(m_scene_tracks, k_software_scene_tracks);
    m_first_boxes = start.boxes.empty() ? scene_boxes(0) : start.boxes;

    detector.discard_runs();
    detector.shapes.forget();
    detector.request();
    // Some models take their input's shape from the picture's.
    const std::string model = start.model.empty() && !same_shape ? detector.model() : start.model;
    if (!model.empty()) load_model(model, start.model_options);
    if (!start.points_model.empty()) landmarks.load(start.points_model);
    effect.begin_source(source_size());
    if (start.effect) effect.load(*start.effect, source_size());
    m_awaits_model = loading_model();
}

std::vector<gfx::Box> Session::scene_boxes(std::int64_t index) const {
    std::vector<gfx::Box> boxes = media::scene_boxes(index);
    boxes.resize(m_scene_tracks);
    return boxes;
}

bool Session::advance() {
    const std::size_t posted = messages.posted();
    bool changed = collect_jobs();
    changed |= messages.expire();
    changed |= std::exchange(m_was_playing, player.playing()) != player.playing();
    const bool sound = messages.attempt([&] {
        const bool tracked = collect_tracks();
        changed |= tracked || !m_edits.empty();
        if (m_in_flight == Pass::none) {
            for (const auto& edit : std::exchange(m_edits, {})) messages.attempt(edit);
            hand_in_detections();
            changed |= refresh_views();
            submit_next();
        }
        // During playback the next frame draws them soon enough.
        changed |= m_levels.collect() && !player.playing();
        timings.collect();
    });
    if (!sound) player.set_playing(false); // or every frame would fail in the same way
    return changed || messages.posted() != posted;
}

bool Session::collect_jobs() {
    const std::array loaders{&detector.loader, &landmarks.loader, &effect.loader, &methods.loader};
    for (ModelLoader* loader : loaders)
        loader->milliseconds =
            player.playing() && !m_awaits_model ? k_compile_milliseconds : k_still_compile_milliseconds;
    messages.attempt([&] {
        if (auto source = m_opening.take()) begin(std::move(*source));
    });
    messages.attempt([&] {
        if (!detector.advance()) return;
        features.use(detector.object());
        m_features_stale = false; // until its first run
        m_features_frame = 0;
        m_edits.emplace_back([this] { m_tracking.clear(false); });
    });
    messages.attempt([&] { landmarks.advance(); });
    messages.attempt([&] {
        if (effect.advance()) m_effect_stale = m_picture_changed = true;
    });
    messages.attempt([&] { use_method(methods.advance()); });
    m_awaits_model &= loading_model();
    messages.attempt([&] {
        if (const auto summary = m_recorder.collect()) messages.post(Severity::note, *summary);
    });
    if (const std::string damage = player.take_damage(); !damage.empty()) messages.post(Severity::warning, damage);
    bool news = false;
    for (ModelLoader* loader : loaders) news |= loader->take_news();
    return news;
}

bool Session::collect_tracks() {
    if (m_in_flight == Pass::none) return false;
    const Pass pass = std::exchange(m_in_flight, Pass::none);
    // The GPU works in order, so once the points have arrived the tracks have too.
    if (!landmarks.collect(m_tracking) ||
        !m_tracking.collect(pass == Pass::next_picture ? m_next.frame : m_shown.frame)) {
        m_in_flight = pass;
        return false;
    }
    m_picture_changed = true;
    detector.shapes.attach(m_tracking.tracks());
    if (pass == Pass::next_picture) {
        std::swap(m_shown, m_next);
        m_has_picture = m_effect_stale = true;
        m_texture = gfx::gpu_image_texture(m_shown.image);
        m_features_stale |= !detector.ready();
        ++m_frames_shown;
        timings.count_shown();
        if (recording()) m_recorder.write(m_shown.frame, m_tracking.shown().labelled(), detector.file());
    }
    return true;
}

// The GPU works in order, so a run has finished by the time that the next update has: none is more than one late.
void Session::hand_in_detections() {
    while (const auto result = detector.collect()) {
        timings.measure(Stage::tracker, [&] { m_tracking.associate(result->frame, result->detections); });
        m_tracks_stale = m_features_stale = true;
    }
}

bool Session::refresh_views() {
    if (!m_has_picture) return false;
    const bool picture_changed = std::exchange(m_picture_changed, false);
    const auto due = [&](std::int64_t& last, int software_interval) {
        if (m_software && player.playing() && last > 0 && m_frames_shown - last < software_interval) return false;
        last = m_frames_shown;
        return true;
    };
    bool changed = picture_changed;

    m_levels_stale |= picture_changed;
    if (m_levels_stale && due(m_levels_frame, m_tone == Tone::unchanged ? k_software_levels_interval : 1)) {
        m_levels_stale = false;
        const auto box = selected() ? std::optional(selected()->box) : std::nullopt;
        timings.measure(Stage::histograms, [&] { m_levels.count(m_shown.image, box); });
        changed = true;
    }
    if (picture_changed) {
        if (std::exchange(m_effect_stale, false) && effect.ready())
            timings.measure(Stage::effect, [&] { effect.run(m_shown.image, m_shown.frame.jump); });
        const gfx::GpuImage& image = effect.result() ? effect.result() : m_shown.image;
        m_texture = gfx::gpu_image_texture(image);
        if (m_tone != Tone::unchanged)
            timings.measure(Stage::tone, [&] { m_texture = m_levels.correct(image, m_tone).texture; });
        m_selected_pictures = m_tracking.inspect(m_selected);
    }
    const int interval = detector.ready() ? k_software_network_interval : k_software_bank_interval;
    if (features.choice_changed() || (m_features_stale && due(m_features_frame, interval))) {
        m_features_stale = false;
        timings.measure(Stage::feature_maps, [&] { features.draw(detector.object(), m_shown.image); });
        changed = true;
    }
    if (changed) timings.end_frame();
    return changed;
}

// Detections show in the update after they are handed in. If no frame is coming, the one on show is used again.
bool Session::wants_second_pass() const {
    return m_has_picture && !player.expects_frame() &&
           (m_tracks_stale || detector.requested() || landmarks.requested());
}

void Session::submit_next() {
    if (m_awaits_model || m_recorder.full()) return;
    if (!player.next(m_next.frame)) {
        if (wants_second_pass()) submit(m_shown, Pass::shown_picture);
        if (player.ended() && m_in_flight == Pass::none) m_recorder.stop();
        return;
    }

    timings.measure(Stage::upload, [&] { media::upload_rgb(m_next.frame, m_next.image, m_planes); });
    if (m_next.frame.jump) {
        m_tracking.jump(m_next, scene_boxes(m_next.frame.index));
        detector.discard_runs();
        detector.request();
    }
    for (const gfx::Box& box : std::exchange(m_first_boxes, {})) {
        messages.attempt([&] {
            const gfx::TrackId id = m_tracking.add(m_next, box);
            if (m_selected == 0) m_selected = id;
        });
    }
    submit(m_next, Pass::next_picture);
}

void Session::submit(const Picture& picture, Pass pass) {
    const bool keyframe = (pass == Pass::next_picture || detector.requested()) && detector.take_turn();
    m_tracks_stale = false;
    std::uint64_t update = 0;
    timings.measure(Stage::tracker, [&] { update = m_tracking.update(picture); });
    m_in_flight = pass;
    if (landmarks.ready()) timings.measure(Stage::points, [&] { landmarks.run(picture.image, m_tracking); });
    if (keyframe) timings.measure(Stage::detector, [&] { detector.run(picture.image, update); });
}

double Session::seconds_to_next() const {
    for (const ModelLoader* loader : {&detector.loader, &landmarks.loader, &effect.loader, &methods.loader})
        if (loader->phase() == ModelLoader::Phase::compiling) return k_gpu_poll_seconds;
    if (m_awaits_model) return k_job_poll_seconds;
    const bool views_stale = m_has_picture && (m_picture_changed || features.choice_changed() ||
                                               (!player.playing() && (m_levels_stale || m_features_stale)));
    if (m_in_flight != Pass::none || !m_edits.empty() || views_stale || wants_second_pass() || m_levels.waiting() ||
        detector.waiting() || m_recorder.full())
        return k_gpu_poll_seconds;
    const bool job_running = opening() || loading_model() || m_recorder.finishing() ||
                             (recording() && player.ended()) || player.has_damage_to_take();
    return job_running ? std::min(player.seconds_to_next(), k_job_poll_seconds) : player.seconds_to_next();
}

void Session::add_box(const gfx::Box& box) {
    m_edits.emplace_back([this, box] {
        select(m_tracking.add(m_shown, box));
        landmarks.request();
    });
}

void Session::remove(gfx::TrackId id) {
    m_edits.emplace_back([this, id] {
        m_tracking.remove(id);
        m_picture_changed = true;
    });
}

void Session::remove_all() {
    m_edits.emplace_back([this] {
        m_tracking.clear(true);
        m_picture_changed = true;
    });
}

void Session::set_method(gfx::TrackerMethod method) {
    use_method(methods.choose(method));
}

void Session::use_method(const std::optional<TrackingMethod>& method) {
    if (!method) return;
    m_edits.emplace_back([this, method = *method] {
        m_tracking.set_method(m_shown, method);
        detector.discard_runs();
        m_selected_pictures = {};
        m_tracks_stale = m_picture_changed = true;
    });
}

void Session::select(gfx::TrackId id) {
    m_selected = id;
    m_selected_pictures = {};
    m_levels_frame = 0;
    m_picture_changed = true;
}

void Session::set_tone(Tone tone) {
    m_tone = tone;
    m_picture_changed = true;
}

void Session::load_model(const std::string& model, const std::optional<ModelOptions>& options) {
    const media::SourceInfo& source = player.info();
    detector.load(model, source.width > 0 ? glm::ivec2(source.width, source.height) : glm::ivec2(4, 3), options);
}

void Session::follow_classes(const std::vector<int>& classes) {
    m_edits.emplace_back([this, classes] {
        detector.set_classes(classes);
        m_tracking.clear(false);
    });
}

void Session::unload_model() {
    detector.unload();
    features.use(detector.object());
    m_features_stale = true;
    m_features_frame = 0;
    m_edits.emplace_back([this] { m_tracking.clear(false); });
}

glm::ivec2 Session::source_size() const {
    const media::SourceInfo& source = player.info();
    return source.width > 0 ? glm::ivec2(source.width, source.height) : gfx::OnnxPictureModelDesc().picture_size;
}

void Session::load_effect(const std::string& model) {
    if (!model.empty()) return effect.load({.model = model}, source_size());
    effect.loader.cancel();
    // Not at once, as the window may be about to draw its result.
    m_edits.emplace_back([this] {
        effect.unload();
        m_texture = gfx::gpu_image_texture(m_shown.image);
        m_picture_changed = true;
    });
}

void Session::save_tracks(const std::string& path) {
    messages.attempt([&] {
        media::refuse_overwrite(path, player.info().name);
        messages.post(Severity::note, "Saved " + m_tracking.history().save(path) + " to " + path);
    });
}

void Session::start_recording(const std::string& path) {
    if (!m_has_picture) return;
    messages.attempt([&] {
        media::refuse_overwrite(path, player.info().name);
        m_recorder.start(path, player.info());
        if (player.ended() && player.seekable())
            player.set_playing(true);
        else
            m_recorder.write(m_shown.frame, m_tracking.shown().labelled(), detector.file());
    });
}

} // namespace fn::app
