#include "app/panels/model_menu.h"

#include "app/ui/widgets.h"
#include "tables/rows.h"

#include <filesystem>

namespace fn::app {
namespace {

/// Many models are a model.onnx, which only its folder tells from the others.
std::string model_title(const std::filesystem::path& model) {
    if (model.empty()) return "No model";
    const std::filesystem::path name = model.filename();
    return (name == "model.onnx" ? model.parent_path().filename() / name : name).string();
}

} // namespace

std::optional<std::string> model_menu(App& app, models::Use use, const std::string& in_use, FilePurpose file_purpose) {
    if (!begin_combo("##model", model_title(in_use), ImGui::GetContentRegionAvail().x)) return {};
    std::optional<std::string> picked;
    if (ImGui::Selectable("No model", in_use.empty())) picked = "";
    for (const models::NamedModel& model : models::model_list()) {
        if (model.use != use) continue;
        ImGui::PushID(model.name.c_str());
        if (list_row(model.name, model.name == in_use)) picked = model.name;
        hint(model.description + "\n" + model.licence + ", " + tables::fixed(model.bytes / 1e6, 1) +
             " MB, downloaded at first use");
        ImGui::PopID();
    }
    if (ImGui::Selectable("From a file…")) app.choose_file(file_purpose);
    ImGui::EndCombo();
    return picked;
}

void draw_load_progress(ModelLoader& loader) {
    const bool compiling = loader.phase() == ModelLoader::Phase::compiling;
    const float done = compiling ? loader.compile_progress() : loader.download_progress();
    const char* doing = compiling ? "Compiling the model…" : done < 0 ? "Reading the model…" : "Downloading the model…";
    const float width = ImGui::GetContentRegionAvail().x - button_width("Cancel") - ImGui::GetStyle().ItemSpacing.x;
    ImGui::ProgressBar(done < 0 ? 0 : done, {width, 0}, doing);
    ImGui::SameLine();
    if (ImGui::Button("Cancel")) loader.cancel();
}

} // namespace fn::app
