#include "app/state/session.h"

#include "media/outputs.h"
#include "media/scene.h"
#include "models/overflow.h"

#include <algorithm>
#include <utility>

namespace fn::app {
namespace {

constexpr double k_gpu_poll_seconds = 0.001;
constexpr double k_job_poll_seconds = 0.02;

/// These two cross in the scene's first seconds.
constexpr std::size_t k_frugal_scene_tracks = 2;

} // namespace

Session::Session(StatsReader stats, const SessionDesc& desc)
    : networks(desc.precision), timings(std::move(stats)),
      pipeline({desc.method == gfx::TrackerMethod::siamese ? gfx::TrackerMethod::dcf : desc.method, desc.rules},
               networks, timings, messages),
      views(desc.frugal, pipeline, networks, timings), m_frugal(desc.frugal) {
    networks.methods.model_name = desc.tracker_model;
    networks.methods.rules = desc.rules;
    if (desc.method == gfx::TrackerMethod::siamese) set_method(desc.method); // dcf stands in until it is loaded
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
    const Start start = std::exchange(m_next_start, {});
    const std::size_t objects = start.boxes.empty() ? source->info().start_boxes.size() : 0;
    pipeline.restart(start.boxes, m_frugal ? std::min(objects, k_frugal_scene_tracks) : objects);
    views.source_changed();
    m_recorder.stop();
    const bool same_shape = source->info().width * player.info().height == source->info().height * player.info().width;
    player.open(std::move(source), start.frame_limit);
    if (start.paused) player.set_playing(false);

    // Some models take their input's shape from the picture's.
    const std::string model = start.model.empty() && !same_shape ? networks.detector.model() : start.model;
    if (!model.empty()) load_model(model, start.model_options);
    if (!start.points_model.empty()) networks.landmarks.load(start.points_model);
    networks.effect.begin_source(source_size());
    if (start.effect) networks.effect.load(*start.effect, source_size());
    m_awaits_models = networks.loading();
}

bool Session::advance() {
    const std::size_t posted = messages.posted();
    bool changed = collect_jobs();
    changed |= messages.expire();
    changed |= std::exchange(m_was_playing, player.playing()) != player.playing();
    if (!messages.attempt([&] { changed |= advance_pictures(); }))
        player.set_playing(false); // or every frame would fail in the same way
    return changed || messages.posted() != posted;
}

bool Session::collect_jobs() {
    messages.attempt([&] {
        if (auto source = m_opening.take()) begin(std::move(*source));
    });
    const Networks::News news = networks.advance(player.playing() && !m_awaits_models, messages);
    m_awaits_models &= networks.loading();
    if (news.detector) {
        views.detector_changed();
        pipeline.edit(ClearTracks::detected);
    }
    if (news.effect) views.effect_changed();
    if (news.method) pipeline.edit(*news.method);
    messages.attempt([&] {
        if (const auto summary = m_recorder.collect()) messages.post(Severity::note, *summary);
    });
    if (const std::string damage = player.take_damage(); !damage.empty()) messages.post(Severity::warning, damage);
    return news.progress;
}

bool Session::advance_pictures() {
    const Pipeline::News news = pipeline.collect();
    views.take(news);
    if (news.picture) timings.count_shown();
    if (news.picture && recording()) record_shown();
    bool changed = false;
    if (pipeline.between_passes()) {
        changed = views.refresh(player.playing());
        if (changed) timings.end_frame();
        if (has_picture()) warn_of_overflows();
        if (!m_awaits_models && !m_recorder.full()) {
            pipeline.submit(player);
            if (player.ended() && pipeline.between_passes()) m_recorder.stop();
        }
    }
    changed |= views.collect() && !player.playing(); // During playback the next frame draws them soon enough.
    timings.collect();
    return changed;
}

void Session::warn_of_overflows() {
    for (const std::string& model : networks.take_overflowed(tracking(), !player.playing()))
        messages.post(Severity::warning, models::overflow_warning(model, "by frame " + std::to_string(frame().index)));
}

double Session::seconds_to_next() const {
    if (networks.compiling()) return k_gpu_poll_seconds;
    if (m_awaits_models) return k_job_poll_seconds;
    if (pipeline.busy(player) || views.busy(player.playing()) || networks.effect.unloading() || m_recorder.full())
        return k_gpu_poll_seconds;
    const bool job_running = opening() || networks.loading() || m_recorder.finishing() ||
                             (recording() && player.ended()) || player.has_damage_to_take();
    return job_running ? std::min(player.seconds_to_next(), k_job_poll_seconds) : player.seconds_to_next();
}

void Session::set_method(gfx::TrackerMethod method) {
    if (const auto ready = networks.methods.choose(method)) pipeline.edit(*ready);
}

void Session::load_model(const std::string& model, const std::optional<ModelOptions>& options) {
    const media::SourceInfo& source = player.info();
    networks.detector.load(model, source.width > 0 ? source_size() : glm::ivec2(4, 3), options);
}

void Session::follow_classes(const std::vector<int>& classes) {
    if (messages.attempt([&] { networks.detector.set_classes(classes); })) pipeline.edit(ClearTracks::detected);
}

void Session::unload_model() {
    networks.detector.unload();
    views.detector_changed();
    pipeline.edit(ClearTracks::detected);
}

glm::ivec2 Session::source_size() const {
    const media::SourceInfo& source = player.info();
    return source.width > 0 ? glm::ivec2(source.width, source.height) : gfx::OnnxPictureModelDesc().picture_size;
}

void Session::load_effect(const std::string& model) {
    model.empty() ? networks.effect.unload() : networks.effect.load({.model = model}, source_size());
}

void Session::save_tracks(const std::string& path) {
    messages.attempt([&] {
        media::refuse_overwrite(path, player.info().name);
        messages.post(Severity::note, "Saved " + tracking().history().save(path) + " to " + path);
    });
}

void Session::start_recording(const std::string& path) {
    if (!has_picture()) return;
    messages.attempt([&] {
        media::refuse_overwrite(path, player.info().name);
        m_recorder.start(path, player.info());
        if (player.ended() && player.seekable())
            player.set_playing(true);
        else
            record_shown();
    });
}

void Session::record_shown() {
    m_recorder.write(frame(), tracking().shown().labelled(), networks.detector.file());
}

} // namespace fn::app
