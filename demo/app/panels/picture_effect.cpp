// The choice of a picture-to-picture model, and of how its result is shown.
#include "app/panels/model_menu.h"
#include "app/panels/panels.h"

namespace fn::app {

void draw_picture_effect(App& app) {
    Session& session = app.session;
    PictureEffect& effect = session.networks.effect;
    heading("Effect");
    ImGui::SameLine(px(92));
    if (effect.loader.busy()) return draw_load_progress(effect.loader);
    if (effect.ready()) {
        const auto current = static_cast<std::size_t>(effect.view());
        if (begin_combo("##view", k_effect_view_names[current], px(88))) {
            for (std::size_t view = 0; view < k_effect_view_names.size(); ++view)
                if (ImGui::Selectable(k_effect_view_names[view], view == current))
                    effect.set_view(static_cast<EffectView>(view));
            ImGui::EndCombo();
        }
        ImGui::SameLine();
    }
    if (const auto picked = model_menu(app, models::Use::picture, effect.model(), FilePurpose::open_picture_model))
        session.load_effect(*picked);
}

} // namespace fn::app
