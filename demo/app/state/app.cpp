#include "app/state/app.h"

#include "media/outputs.h"

namespace fn::app {

void App::choose_file(FilePurpose purpose) {
    const media::SourceInfo& source = session.player.info();
    browser.open(purpose, source.kind == media::SourceKind::scene ? "scene" : source.name);
}

void App::accept_file() {
    const std::optional<std::string> path = browser.accept();
    if (!path) return;
    switch (browser.purpose()) {
    case FilePurpose::open_source: return session.open_file(*path);
    case FilePurpose::open_model: return session.load_model(*path);
    case FilePurpose::open_points_model: return session.networks.landmarks.load(*path);
    case FilePurpose::open_picture_model: return session.load_effect(*path);
    case FilePurpose::save_screenshot: return save_screenshot(*path);
    case FilePurpose::save_tracks: return session.save_tracks(*path);
    case FilePurpose::save_video: return session.start_recording(*path);
    }
}

void App::open_dropped(const std::string& path) {
    if (path.ends_with(".onnx"))
        session.load_model(path);
    else
        session.open_file(path);
}

void App::save_screenshot(const std::string& path) {
    session.messages.attempt([&] {
        media::refuse_overwrite(path, session.player.info().name);
        screenshot.request(path);
    });
}

void App::toggle_recording() {
    if (session.recording())
        session.stop_recording();
    else if (session.has_picture())
        choose_file(FilePurpose::save_video);
}

void App::toggle_tone(Tone tone) {
    session.views.set_tone(session.views.tone() == tone ? Tone::unchanged : tone);
}

void App::select_next(int step) {
    const std::span<const gfx::Track> tracks = session.tracking().tracks();
    if (tracks.empty()) return;
    const std::ptrdiff_t count = std::ssize(tracks);
    const std::ptrdiff_t from =
        session.views.selected() ? session.views.selected() - tracks.data() : (step > 0 ? -1 : 0);
    session.views.select(tracks[(from + step + count) % count].id);
}

void App::select_at(glm::vec2 point) {
    const gfx::Track* smallest = nullptr;
    for (const gfx::Track& track : session.tracking().tracks()) {
        const gfx::Box& box = track.box;
        if (point.x < box.x || point.y < box.y || point.x > box.x + box.w || point.y > box.y + box.h) continue;
        if (!smallest || box.w * box.h < smallest->box.w * smallest->box.h) smallest = &track;
    }
    session.views.select(smallest ? smallest->id : 0);
}

} // namespace fn::app
