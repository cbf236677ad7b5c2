// The choice of a model, its threshold and its interval.
#include "app/panels/model_menu.h"
#include "app/panels/panels.h"

namespace fn::app {
namespace {

constexpr int k_longest_interval = 30;

void begin_setting(std::string_view name) {
    ImGui::AlignTextToFramePadding();
    label(name, colour::dim);
    ImGui::SameLine(px(92));
    ImGui::SetNextItemWidth(-FLT_MIN);
}

} // namespace

void draw_detector(App& app) {
    Detector& detector = app.session.detector;
    heading("Detector");
    ImGui::SameLine(px(92));
    if (const auto picked = model_menu(app, models::Use::detector, detector.model(), FilePurpose::open_model))
        picked->empty() ? app.session.unload_model() : app.session.load_model(*picked);
    if (detector.busy()) return draw_load_progress(detector.loader);

    ImGui::BeginDisabled(!detector.ready());
    const gfx::DetectorInfo& info = detector.info();
    float threshold = detector.ready() ? info.min_score : 0.5F;
    begin_setting("Threshold");
    if (ImGui::SliderFloat("##threshold", &threshold, 0.05F, 0.99F, "%.2f", ImGuiSliderFlags_AlwaysClamp))
        detector.set_threshold(threshold);
    begin_setting("Interval");
    ImGui::SliderInt("##interval", &detector.interval, 1, k_longest_interval,
                     detector.interval == 1 ? "%d frame" : "%d frames", ImGuiSliderFlags_AlwaysClamp);
    hint("The detector runs this often, and the tracker carries its boxes in between");
    ImGui::EndDisabled();

    if (!detector.ready()) return label("A model finds faces or objects by itself", colour::dim);
    label(info.family + " at " + std::to_string(info.input_size.x) + "×" + std::to_string(info.input_size.y) + ": " +
              std::to_string(detector.found()) + " found on the keyframe",
          colour::dim);
}

} // namespace fn::app
