#include "app/ui/shortcuts.h"

#include <GLFW/glfw3.h>
#include <imgui.h>

namespace fn::app {
namespace {

constexpr int k_shift = GLFW_MOD_SHIFT;
constexpr int k_ctrl = GLFW_MOD_CONTROL;
constexpr double k_skip_ms = 5000;
constexpr float k_zoom_step = 1.5F;

void skip(App& app, double milliseconds) {
    app.session.player.seek(app.session.player.position_ms() + milliseconds);
}

void delete_selected(App& app) {
    if (const gfx::Track* track = app.session.views.selected()) app.session.pipeline.edit(RemoveTrack{track->id});
}

/// Undoes the topmost thing.
void escape(App& app) {
    if (app.drag_start)
        app.drag_start.reset();
    else if (app.show_shortcuts)
        app.show_shortcuts = false;
    else if (!app.session.messages.list().empty())
        app.session.messages.clear();
    else
        app.session.views.select(0);
}

// clang-format off
constexpr Shortcut k_shortcuts[] = {
    {"Tracks", "Drag", "Follow what is in the box"},
    {"Tracks", "Click", "Select a box"},
    {"Tracks", "↑  ↓", "Select another", {GLFW_KEY_UP}, [](App& a) { a.select_next(-1); }},
    {"Tracks", nullptr, "", {GLFW_KEY_DOWN}, [](App& a) { a.select_next(1); }},
    {"Tracks", "Delete", "Delete the selected box", {GLFW_KEY_DELETE}, delete_selected},
    {"Tracks", nullptr, "", {GLFW_KEY_BACKSPACE}, delete_selected},
    {"Tracks", "Shift+Delete", "Delete all boxes", {GLFW_KEY_DELETE, k_shift}, [](App& a) { a.session.pipeline.edit(ClearTracks::all); }},
    {"Tracks", "Esc", "Cancel, dismiss or deselect", {GLFW_KEY_ESCAPE}, escape},

    {"Playback", "Space", "Play or pause", {GLFW_KEY_SPACE}, [](App& a) { a.session.player.toggle_playing(); }},
    {"Playback", "←  →", "One frame back or on", {GLFW_KEY_LEFT}, [](App& a) { a.session.player.step_back(); }},
    {"Playback", nullptr, "", {GLFW_KEY_RIGHT}, [](App& a) { a.session.player.step_forward(); }},
    {"Playback", "Shift+←  →", "Five seconds back or on", {GLFW_KEY_LEFT, k_shift}, [](App& a) { skip(a, -k_skip_ms); }},
    {"Playback", nullptr, "", {GLFW_KEY_RIGHT, k_shift}, [](App& a) { skip(a, k_skip_ms); }},
    {"Playback", "Home", "To the start", {GLFW_KEY_HOME}, [](App& a) { a.session.player.seek(0); }},
    {"Playback", "L", "Loop", {GLFW_KEY_L}, [](App& a) { a.session.player.set_loop(!a.session.player.loops()); }},

    {"View", "Wheel,  +  -", "Zoom", {GLFW_KEY_EQUAL}, [](App& a) { a.viewport.zoom_by(k_zoom_step); }},
    {"View", nullptr, "", {GLFW_KEY_EQUAL, k_shift}, [](App& a) { a.viewport.zoom_by(k_zoom_step); }},
    {"View", nullptr, "", {GLFW_KEY_MINUS}, [](App& a) { a.viewport.zoom_by(1 / k_zoom_step); }},
    {"View", "Right drag", "Pan"},
    {"View", "F", "Fit the picture", {GLFW_KEY_F}, [](App& a) { a.viewport.fit(); }},
    {"View", "T", "Trails", {GLFW_KEY_T}, [](App& a) { a.show_trails ^= true; }},
    {"View", "A", "Auto-exposure", {GLFW_KEY_A}, [](App& a) { a.toggle_tone(Tone::auto_exposure); }},
    {"View", "E", "Equalisation", {GLFW_KEY_E}, [](App& a) { a.toggle_tone(Tone::equalised); }},
    {"View", "G", "Log scale for histograms", {GLFW_KEY_G}, [](App& a) { a.log_scale ^= true; }},
    {"View", "N", "Enlarge the feature maps", {GLFW_KEY_N}, [](App& a) { a.features_enlarged ^= true; }},
    {"View", "P", "Hide the panels", {GLFW_KEY_P}, [](App& a) { a.show_panels ^= true; }},
    {"View", "F1", "This list", {GLFW_KEY_F1}, [](App& a) { a.show_shortcuts ^= true; }},

    {"Files", "Ctrl+O", "Open a video or a picture", {GLFW_KEY_O, k_ctrl},
     [](App& a) { a.choose_file(FilePurpose::open_source); }},
    {"Files", "Ctrl+M", "Open a model", {GLFW_KEY_M, k_ctrl}, [](App& a) { a.choose_file(FilePurpose::open_model); }},
    {"Files", "Ctrl+B", "Play the built-in scene", {GLFW_KEY_B, k_ctrl}, [](App& a) { a.session.open_scene(); }},
    {"Files", "Ctrl+S", "Save the tracks as CSV", {GLFW_KEY_S, k_ctrl},
     [](App& a) { a.choose_file(FilePurpose::save_tracks); }},
    {"Files", "Ctrl+P", "Save a screenshot", {GLFW_KEY_P, k_ctrl},
     [](App& a) { a.choose_file(FilePurpose::save_screenshot); }},
    {"Files", "Ctrl+R", "Start or stop recording", {GLFW_KEY_R, k_ctrl}, [](App& a) { a.toggle_recording(); }},
    {"Files", "Ctrl+Q", "Quit", {GLFW_KEY_Q, k_ctrl}, [](App& a) { a.quit = true; }},
};
// clang-format on

} // namespace

std::span<const Shortcut> shortcuts() {
    return k_shortcuts;
}

void handle_key(App& app, KeyPress press) {
    if (app.browser.is_open()) {
        if (press.key == GLFW_KEY_ESCAPE) app.browser.close();
        return;
    }
    if (ImGui::GetIO().WantTextInput) return;
    for (const Shortcut& shortcut : k_shortcuts)
        if (shortcut.action && shortcut.press.key == press.key && shortcut.press.modifiers == press.modifiers)
            shortcut.action(app);
}

} // namespace fn::app
