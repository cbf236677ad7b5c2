#include "app/panels/panels.h"

#include <algorithm>

namespace fn::app {
namespace {

enum class Frame { card, bare };

void place_panel(App& app, const char* id, const Area& area, void (*draw)(App&), Frame frame = Frame::card) {
    ImGui::SetNextWindowPos(im(area.min));
    ImGui::SetNextWindowSize(im(area.size()));
    const ImGuiStyle& style = ImGui::GetStyle();
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, frame == Frame::card ? ImVec2(style.WindowPadding) : ImVec2());
    ImGui::Begin(id, nullptr, k_fixed_window | ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoBackground);
    ImGui::PopStyleVar();
    if (frame == Frame::card) fill_large(area, colour::card, style.WindowRounding);
    draw(app);
    ImGui::End();
}

void place_side_panels(App& app, Area side, float bottom_height, float gap) {
    place_panel(app, "gpu time", side.cut_bottom(bottom_height, gap), draw_gpu_time);
    const float one_row = ImGui::GetFrameHeight() + 2 * ImGui::GetStyle().WindowPadding.y;
    place_panel(app, "effect", side.cut_bottom(one_row, gap), draw_picture_effect);
    place_panel(app, "points", side.cut_bottom(one_row, gap), draw_landmarks);
    const bool has_detector = !app.session.networks.detector.asked().empty();
    place_panel(app, "detector", side.cut_bottom(has_detector ? px(126) : one_row, gap), draw_detector);
    // What a panel does not need goes to the list of tracks.
    const float tracker_height =
        app.session.views.selected() ? side.size().x / 2 - px(6) : one_row + ImGui::GetFrameHeightWithSpacing();
    place_panel(app, "tracker", side.cut_bottom(tracker_height, gap), draw_tracker);
    place_panel(app, "tracks", side, draw_track_list);
}

} // namespace

void draw_screen(App& app) {
    const glm::vec2 size = vec(ImGui::GetIO().DisplaySize);
    const float gap = px(6);
    app.session.player.set_held(app.drag_start.has_value()); // the seek bar may hold it too
    Area rest = Area{{0, 0}, size}.inset(gap);
    place_panel(app, "toolbar", rest.cut_top(ImGui::GetFrameHeight(), gap), draw_toolbar, Frame::bare);

    Area features;
    if (app.show_panels) {
        const float bottom_height = std::max(px(186), size.y * 0.24F);
        place_side_panels(app, rest.cut_right(std::max(px(340), size.x * 0.22F), gap), bottom_height, gap);
        Area bottom = rest.cut_bottom(bottom_height, gap);
        features = bottom.cut_right(bottom.size().x * 0.44F, gap);
        place_panel(app, "histograms", bottom, draw_histograms);
    }
    place_panel(app, "transport", rest.cut_bottom(ImGui::GetFrameHeight(), gap), draw_transport, Frame::bare);

    const bool swapped = app.show_panels && app.features_enlarged;
    place_panel(app, "picture", swapped ? features : rest, draw_picture, Frame::bare);
    if (app.show_panels)
        place_panel(app, "feature maps", swapped ? rest : features, draw_feature_maps);
    else
        app.session.views.features.choice.page_size = 0;

    draw_messages(app, rest);
    if (app.show_shortcuts) draw_shortcut_list(app);
    draw_file_dialog(app);
}

} // namespace fn::app
