// Choosing a file to open or to save.
#include "app/panels/panels.h"

#include <imgui_stdlib.h>

namespace fn::app {
namespace {

constexpr std::array k_dialog_titles{"Open a video or a picture",
                                     "Open a detector",
                                     "Open a model that finds points",
                                     "Open a model that makes a mask, a depth map or a picture",
                                     "Save a screenshot",
                                     "Save the tracks as CSV",
                                     "Record a video with its boxes"};

/// A click enters a folder or names a file. Says whether a file was double-clicked.
bool folder_entries(FileBrowser& browser) {
    std::optional<FileBrowser::Entry> clicked;
    bool twice = false;
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(browser.entries().size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const FileBrowser::Entry& entry = browser.entries()[i];
            const std::string text = shortened(entry.name + (entry.is_folder ? "/" : ""), remaining_area().size().x);
            const bool named = entry.name == browser.name;
            ImGui::PushID(i);
            if (list_row(text, named, entry.is_folder ? colour::accent : colour::text)) clicked = entry;
            twice |= named && ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
            ImGui::PopID();
        }
    }
    if (clicked && clicked->is_folder) {
        browser.enter(clicked->name);
        ImGui::SetScrollY(0);
    } else if (clicked) {
        browser.name = clicked->name;
    }
    return twice;
}

void dialog_contents(App& app) {
    FileBrowser& browser = app.browser;
    heading(k_dialog_titles[static_cast<int>(browser.purpose())]);
    if (ImGui::ArrowButton("up", ImGuiDir_Up)) browser.enter("..");
    hint("The folder above");
    ImGui::SameLine();
    label(browser.folder(), colour::dim);

    ImGui::PushStyleColor(ImGuiCol_FrameBg, colour::ground);
    const bool listed = ImGui::BeginListBox("##entries", {-FLT_MIN, -2 * ImGui::GetFrameHeightWithSpacing()});
    ImGui::PopStyleColor();
    bool accepted = listed && folder_entries(browser);
    if (listed) ImGui::EndListBox();

    // Typing works at any time, without a click in the field.
    if (!ImGui::IsAnyItemActive() && !ImGui::IsMouseDown(ImGuiMouseButton_Left) &&
        !ImGui::IsMouseReleased(ImGuiMouseButton_Left))
        ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-FLT_MIN);
    accepted |= ImGui::InputTextWithHint("##name", "A name or a path", &browser.name,
                                         ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);

    const float button = px(80);
    const Area row = remaining_area().cut_top(ImGui::GetFrameHeight());
    draw_text(row.at(0, 0.5F), shortened(browser.notice(), row.size().x - 2.2F * button), colour::warning, {0, 0.5F});
    ImGui::Dummy({0, 0});
    align_right(2 * button + ImGui::GetStyle().ItemSpacing.x);
    if (ImGui::Button("Cancel", {button, 0})) browser.close();
    ImGui::SameLine();
    accepted |= ImGui::Button(browser.saves() ? "Save" : "Open", {button, 0});
    if (accepted) app.accept_file();
}

} // namespace

void draw_file_dialog(App& app) {
    if (app.browser.is_open() && !ImGui::IsPopupOpen("file")) ImGui::OpenPopup("file");
    if (!ImGui::IsPopupOpen("file")) return;
    ImGui::SetNextWindowPos(im(vec(ImGui::GetIO().DisplaySize) / 2.0F), ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({px(640), px(480)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(14), px(12)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    const bool open = ImGui::BeginPopupModal("file", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar(2);
    if (!open) return;
    if (app.browser.is_open()) dialog_contents(app);
    if (!app.browser.is_open()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

} // namespace fn::app
