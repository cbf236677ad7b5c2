// The tracker's method, and what it sees of the selected track.
#include "app/panels/model_menu.h"
#include "app/panels/panels.h"

#include "tables/rows.h"

#include <algorithm>

namespace fn::app {
namespace {

void method_button(Session& session, const char* name, gfx::TrackerMethod method, std::string_view help) {
    const bool in_use = session.tracking().method().kind == method;
    if (toggle_button(name, in_use) && !in_use) session.set_method(method);
    hint(help);
}

void captioned_picture(Area area, std::string_view caption, unsigned texture, glm::vec2 shape) {
    draw_text(area.cut_bottom(ImGui::GetTextLineHeight(), px(3)).at(0.5F, 0), caption, colour::dim, {0.5F, 0});
    fill(area, colour::ground);
    if (texture != 0) draw_texture(texture, area.fit(shape));
}

} // namespace

void draw_tracker(App& app) {
    Session& session = app.session;
    heading("Tracker");
    align_right(button_width("dcf") + button_width("ncc") + button_width("siamese") +
                2 * ImGui::GetStyle().ItemSpacing.x);
    method_button(session, "siamese", gfx::TrackerMethod::siamese,
                  "dcf steered by a network: the most accurate. Its model is downloaded at first use");
    ImGui::SameLine();
    method_button(session, "dcf", gfx::TrackerMethod::dcf,
                  "A correlation filter that learns, follows size and finds a lost object again");
    ImGui::SameLine();
    method_button(session, "ncc", gfx::TrackerMethod::ncc, "A fixed grey template: cheaper, and good for a few frames");
    if (session.networks.methods.loader.busy()) return draw_load_progress(session.networks.methods.loader);

    Area area = remaining_area();
    const gfx::Track* track = session.views.selected();
    if (track == nullptr) return draw_placeholder(area, "Select a box to see its template and response");

    const float line = ImGui::GetTextLineHeight() + px(3);
    const float side = std::min(area.size().y - line, (area.size().x - px(122)) / 2);
    area = area.cut_top(side + line);
    const gfx::TrackPictures& pictures = session.views.selected_pictures();
    captioned_picture(area.cut_left(side, px(6)), "Template", pictures.appearance.texture,
                      {track->box.w, track->box.h});
    captioned_picture(area.cut_left(side, px(10)), "Response", pictures.response.texture, {1, 1});

    const auto fact = [&](std::string_view name, const std::string& value, ImU32 name_ink, ImU32 ink) {
        const Area row = area.cut_top(line + px(1));
        draw_text(row.min, name, name_ink);
        draw_text(row.at(1, 0), value, ink, {1, 0});
    };
    const bool lost = track->state == gfx::TrackState::lost;
    fact("#" + std::to_string(track->id), lost ? "lost" : "tracked", colour::of_track(track->id),
         lost ? colour::warning : colour::good);
    fact("Score", tables::fixed(track->score, 2), colour::dim, colour::text);
    fact("Age", std::to_string(track->age), colour::dim, colour::text);
    fact("Shift x", signed_text(track->shift.x), colour::dim, colour::text);
    fact("Shift y", signed_text(track->shift.y), colour::dim, colour::text);
    if (session.networks.detector.ready()) fact("Missed", std::to_string(track->missed), colour::dim, colour::text);
}

} // namespace fn::app
