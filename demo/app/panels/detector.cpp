// The choice of a model, its threshold, its interval, its family and its class.
#include "app/panels/model_menu.h"
#include "app/panels/panels.h"

#include <algorithm>

namespace fn::app {
namespace {

constexpr int k_longest_interval = 30;

void begin_setting(std::string_view name) {
    ImGui::AlignTextToFramePadding();
    label(name, colour::dim);
    ImGui::SameLine(px(92));
    ImGui::SetNextItemWidth(-FLT_MIN);
}

/// Shows the family in use. It also takes a model that was refused for want of one.
void family_menu(Session& session, float width) {
    const Detector& detector = session.networks.detector;
    const bool in_use = detector.ready() && detector.asked() == detector.model();
    const bool open = begin_combo("##family", in_use ? detector.info().family : "Family…", width);
    if (!open) {
        const glm::ivec2 size = detector.info().input_size;
        return hint(in_use
                        ? "The model's family. Its input is " + std::to_string(size.x) + "×" + std::to_string(size.y) +
                              ", and the last keyframe had " + std::to_string(detector.found()) + " boxes"
                        : "Read " + file_name(detector.asked()) + " as one of this family");
    }
    std::vector<std::string> families = gfx::detector_families();
    families.insert(families.begin(), "");
    ModelOptions options = detector.options();
    for (const std::string& family : families) {
        if (!ImGui::Selectable(family.empty() ? "As recognised" : family.c_str(), family == options.family)) continue;
        options.family = family;
        session.load_model(std::string(detector.asked()), options);
    }
    ImGui::EndCombo();
}

void class_menu(Session& session) {
    const Detector& detector = session.networks.detector;
    const std::vector<int>& chosen = detector.classes();
    std::string shown;
    for (const int id : chosen) shown += (shown.empty() ? "" : ", ") + detector.file().label(id);
    if (!begin_combo("##class", chosen.empty() ? "All classes" : shown, ImGui::GetContentRegionAvail().x))
        return hint("Follow one class only");
    if (ImGui::Selectable("All classes", chosen.empty())) session.follow_classes({});
    for (int id = 0; id < std::max<int>(detector.info().classes, std::ssize(detector.file().labels)); ++id) {
        ImGui::PushID(id);
        if (list_row(detector.file().label(id), std::ranges::count(chosen, id) > 0)) session.follow_classes({id});
        ImGui::PopID();
    }
    ImGui::EndCombo();
}

} // namespace

void draw_detector(App& app) {
    Detector& detector = app.session.networks.detector;
    heading("Detector");
    ImGui::SameLine(px(92));
    if (const auto picked = model_menu(app, models::Use::detector, detector.model(), FilePurpose::open_model))
        picked->empty() ? app.session.unload_model() : app.session.load_model(*picked);
    if (detector.busy()) return draw_load_progress(detector.loader);
    if (detector.asked().empty()) return;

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

    family_menu(app.session, ImGui::GetContentRegionAvail().x / 2);
    if (!detector.ready()) return;
    ImGui::SameLine();
    class_menu(app.session);
}

} // namespace fn::app
