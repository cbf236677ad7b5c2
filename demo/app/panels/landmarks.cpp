// The choice of a second model, which finds points on each track.
#include "app/panels/model_menu.h"
#include "app/panels/panels.h"

namespace fn::app {

void draw_landmarks(App& app) {
    Landmarks& landmarks = app.session.networks.landmarks;
    heading("Points");
    ImGui::SameLine(px(92));
    if (landmarks.loader.busy()) return draw_load_progress(landmarks.loader);
    if (const auto picked = model_menu(app, models::Use::points, landmarks.model(), FilePurpose::open_points_model))
        picked->empty() ? landmarks.unload() : landmarks.load(*picked);
}

} // namespace fn::app
