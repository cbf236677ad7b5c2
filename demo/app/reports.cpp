#include "app/reports.h"

#include "app/state/clock.h"
#include "tables/csv.h"
#include "tables/rows.h"

#include <cstdio>
#include <ctime>

namespace fn::app {
namespace {

constexpr int k_warm_up_frames = 5;

std::string numbers_text(std::initializer_list<float> values) {
    std::string text;
    for (const float value : values) text += (text.empty() ? "" : " ") + tables::fixed(value, 2);
    return text;
}

} // namespace

void StatusReport::update(const App& app, bool typing) {
    const Session& session = app.session;
    std::string tracks;
    for (const gfx::Track& track : session.tracking().tracks()) {
        const gfx::Box& box = track.box;
        tracks += (tracks.empty() ? "" : ";") + std::to_string(track.id) + " " +
                  numbers_text({box.x, box.y, box.w, box.h}) +
                  (track.state == gfx::TrackState::lost ? " lost" : " tracked");
    }
    const glm::vec2 origin = app.viewport.to_window({0, 0});
    const auto& messages = session.messages.list();
    const char* state = session.player.playing() ? "playing" : session.idle() ? "still" : "busy";
    const std::string row = tables::csv_line(
        {session.player.info().name, session.has_picture() ? std::to_string(session.frame().index) : "",
         typing ? "typing" : state, numbers_text({origin.x, origin.y}) + " " + tables::fixed(app.viewport.scale(), 4),
         session.views.selected() ? std::to_string(session.views.selected()->id) : "", tracks,
         messages.empty() ? "" : messages.back().text});
    if (row == m_last_row) return;
    if (m_last_row.empty()) std::fputs("source,frame,state,view,selected,tracks,message\n", stdout);
    std::fputs(row.c_str(), stdout);
    std::fflush(stdout);
    m_last_row = row;
}

void RateReport::update(std::int64_t frames_shown) {
    if (frames_shown == m_last.frames) return;
    m_last = {frames_shown, now_seconds(), static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
    if (frames_shown <= k_warm_up_frames) m_first = m_last;
}

void RateReport::print(const std::string& renderer) const {
    const auto frames = static_cast<double>(m_last.frames - m_first.frames);
    if (frames <= 0) return;
    std::fprintf(stderr, "%.1f frames a second and %.1f ms of CPU a frame, over %.0f frames on %s\n",
                 frames / (m_last.seconds - m_first.seconds),
                 1000 * (m_last.cpu_seconds - m_first.cpu_seconds) / frames, frames, renderer.c_str());
}

} // namespace fn::app
