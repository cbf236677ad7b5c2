// A row for each track.
#include "app/panels/panels.h"

#include "tables/rows.h"

#include <cmath>

namespace fn::app {
namespace {

void track_row(Session& session, const gfx::Track& track) {
    const bool lost = track.state == gfx::TrackState::lost;
    const float score = session.tracking().shown().label_score(track);
    const ImU32 hue = colour::of_track(track.id);
    Area row = remaining_area().cut_top(ImGui::GetTextLineHeight());
    const bool selected = &track == session.views.selected();
    ImGui::PushID(static_cast<int>(track.id));
    if (ImGui::Selectable("##track", selected)) session.views.select(selected ? 0 : track.id);
    ImGui::PopID();
    if (!ImGui::IsItemVisible()) return;

    row.cut_left(px(4));
    row.cut_right(px(4));
    fill(row.cut_left(px(10), px(8)).fit({1, 1}), colour::faded(hue, lost ? 0.35F : 1), px(2));
    draw_text(row.cut_left(px(46)).min, "#" + std::to_string(track.id), lost ? colour::dim : colour::text);

    draw_text(row.cut_right(px(36)).at(1, 0), lost ? "lost" : tables::fixed(score, 2),
              lost ? colour::warning : colour::text, {1, 0});
    const Area meter = row.cut_right(px(48), px(10));
    const Area rail{glm::round(meter.at(0, 0.35F)), glm::round(meter.at(1, 0.65F))};
    fill(rail, colour::control);
    fill({rail.min, rail.at(score, 1)}, lost ? colour::dim : hue);

    const std::string size = std::to_string(std::lround(track.box.w)) + "×" + std::to_string(std::lround(track.box.h));
    draw_text(row.cut_right(text_size(size).x, px(8)).min, size, colour::dim);
    const std::string name = session.networks.detector.file().label(track.class_id);
    draw_text(row.min, shortened(name.empty() ? "box" : name, row.size().x),
              lost || name.empty() ? colour::dim : colour::text);
}

} // namespace

void draw_track_list(App& app) {
    Session& session = app.session;
    const std::span<const gfx::Track> tracks = session.tracking().tracks();
    heading("Tracks");
    ImGui::SameLine();
    const bool full = tracks.size() == Tracking::k_max_tracks;
    label(std::to_string(tracks.size()) + (full ? ", full" : ""), full ? colour::warning : colour::dim);
    align_right(button_width("Trails") + button_width("Delete") + button_width("Clear") +
                2 * ImGui::GetStyle().ItemSpacing.x);
    if (toggle_button("Trails", app.show_trails)) app.show_trails ^= true;
    hint("Show where each box has been (T)");
    ImGui::SameLine();
    ImGui::BeginDisabled(!session.views.selected());
    if (ImGui::Button("Delete")) session.pipeline.edit(RemoveTrack{session.views.selected()->id});
    hint("Delete the selected box (Delete)");
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::BeginDisabled(tracks.empty());
    if (ImGui::Button("Clear")) session.pipeline.edit(ClearTracks::all);
    hint("Delete all boxes (Shift+Delete)");
    ImGui::EndDisabled();

    if (tracks.empty()) return draw_placeholder(remaining_area(), "Drag on the picture, or choose a model");
    ImGui::BeginChild("rows");
    ImGui::Dummy({0, 0});
    for (const gfx::Track& track : tracks) {
        track_row(session, track);
        if (&track == session.views.selected() && app.scrolled_to != track.id) {
            app.scrolled_to = track.id;
            if (!ImGui::IsItemVisible()) ImGui::SetScrollHereY();
        }
    }
    ImGui::EndChild();
}

} // namespace fn::app
