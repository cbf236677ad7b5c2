// All the state of the application. The panels draw it and act on it, and keep none of their own.
#pragma once

#include "app/state/file_browser.h"
#include "app/state/screenshot.h"
#include "app/state/session.h"
#include "app/state/viewport.h"

namespace fn::app {

struct App {
    /// `context` is borrowed.
    App(const gfx::Context& context, const SessionDesc& desc)
        : session([&context] { return gfx::context_stats(context); }, desc), renderer(context.info.renderer) {}

    Session session;
    FileBrowser browser;
    Screenshot screenshot;
    std::string renderer;
    std::vector<media::Camera> cameras; ///< As found when their menu was last opened.

    Viewport viewport;
    std::optional<glm::vec2> drag_start; ///< In the picture, while the mouse may be drawing a box.
    gfx::TrackId scrolled_to = 0;        ///< The selected track that the list last brought into view.
    bool show_trails = true;
    bool show_panels = true;
    bool show_shortcuts = false;
    bool log_scale = false;
    bool features_enlarged = false; ///< The feature maps and the picture have changed places.
    bool quit = false;

    /// Opens the file dialog.
    void choose_file(FilePurpose purpose);
    /// Acts on the dialog's choice, if it is final.
    void accept_file();
    /// A file that was dropped on the window: a model, a video or a picture.
    void open_dropped(const std::string& path);
    void save_screenshot(const std::string& path);
    void toggle_recording();
    /// Switches to that tone, or back from it.
    void toggle_tone(Tone tone);
    /// Selects the track that is `step` places further down the list.
    void select_next(int step);
    /// Selects the smallest box at that point of the picture, or none.
    void select_at(glm::vec2 point);
};

} // namespace fn::app
