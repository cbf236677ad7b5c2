// Each of these is in a file of its own. They draw the application's state and pass the user's wishes on to it.
#pragma once

#include "app/state/app.h"
#include "app/ui/widgets.h"

namespace fn::app {

/// Lays the window out and draws all of it.
void draw_screen(App& app);

// These fill the current ImGui window.
void draw_toolbar(App& app);
void draw_picture(App& app);
void draw_transport(App& app);
void draw_track_list(App& app);
void draw_tracker(App& app);
void draw_detector(App& app);
void draw_landmarks(App& app);
void draw_picture_effect(App& app);
void draw_gpu_time(App& app);
void draw_histograms(App& app);
void draw_feature_maps(App& app);

// These float over the rest.
void draw_messages(App& app, const Area& over);
void draw_shortcut_list(App& app);
void draw_file_dialog(App& app);

/// For a window whose place the layout decides.
inline constexpr ImGuiWindowFlags k_fixed_window = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                                   ImGuiWindowFlags_NoScrollWithMouse |
                                                   ImGuiWindowFlags_NoFocusOnAppearing;

} // namespace fn::app
