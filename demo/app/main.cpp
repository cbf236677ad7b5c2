// fngfx-demo: the loop that joins the application's state, the window and the panels. It draws only when something has
// changed, and otherwise sleeps.
#include "app/options.h"
#include "app/panels/panels.h"
#include "app/reports.h"
#include "app/ui/shortcuts.h"
#include "app/ui/window.h"
#include "media/outputs.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace fn::app {
namespace {

constexpr int k_drawings_after_input = 3; ///< ImGui takes a frame or two to settle a menu's size or the focus.
constexpr double k_longest_sleep = 0.25;
constexpr double k_screenshot_poll_seconds = 0.005;

volatile std::sig_atomic_t g_stop_signal = 0;

void open_first_source(App& app, const Options& options) {
    Start start{
        .boxes = options.boxes, .model = options.model, .paused = options.paused, .points_model = options.points_model};
    start.model_options = options.model_options;
    app.session.networks.landmarks.layout = options.point_layout;
    if (!options.effect.model.empty()) start.effect = options.effect;
    if (options.frames) start.frame_limit = *options.frames;
    if (options.every) app.session.networks.detector.interval = *options.every;
    if (options.camera)
        app.session.open_camera(*options.camera, start);
    else if (!options.video.empty())
        app.session.open_file(options.video, start);
    else
        app.session.open_scene(start);
}

void draw_window(App& app, Window& window) {
    const FrameInput input = window.begin_frame();
    if (input.key) handle_key(app, *input.key);
    for (const std::string& path : input.dropped_files) app.open_dropped(path);
    draw_screen(app);
    window.render();
    app.screenshot.drawn(window.size());
    window.present();
    const std::string& source = app.session.player.info().name;
    window.set_title(source.empty() ? "fngfx" : file_name(source) + " - fngfx");
}

/// Says whether there is a new message.
bool collect_screenshot(App& app) {
    Messages& messages = app.session.messages;
    const std::size_t posted = messages.posted();
    messages.attempt([&] {
        if (const auto path = app.screenshot.collect()) messages.post(Severity::note, "Saved the window to " + *path);
    });
    return messages.posted() != posted;
}

/// llvmpipe allocates and frees megabytes in each dispatch. If they go back to the system every time, page faults take
/// an eighth of a frame.
void keep_freed_memory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

int run_window(const Options& options) {
    if (!options.screenshot.empty())
        media::check_output(options.screenshot, {options.video, options.model, options.model_options.labels,
                                                 options.points_model, options.effect.model, options.effect.picture});
    Window window(options.size);
    SessionDesc desc = options.session;
    desc.frugal = window.context().info.limits.software;
    if (desc.frugal) keep_freed_memory();
    App app(window.context(), desc);
    Session& session = app.session;
    open_first_source(app, options);

    StatusReport status;
    RateReport rate;
    std::string last_screenshot = options.screenshot;
    int drawings_owed = 1;
    while (!app.quit && !window.should_close() && g_stop_signal == 0) {
        double sleep = std::min(session.seconds_to_next(), k_longest_sleep);
        if (app.screenshot.busy()) sleep = std::min(sleep, k_screenshot_poll_seconds);
        if (window.wait(drawings_owed > 0 ? 0 : sleep)) drawings_owed = k_drawings_after_input;

        const bool changed = session.advance();
        const bool saved = collect_screenshot(app);
        if (changed || saved || drawings_owed > 0 || app.screenshot.wants_drawing()) draw_window(app, window);
        drawings_owed = std::max(drawings_owed - 1, 0);
        rate.update(session.pipeline.frames_shown());
        if (options.status) status.update(app, ImGui::GetIO().WantTextInput);

        if (options.frames && session.player.ended() && session.idle() && !app.screenshot.busy()) {
            if (last_screenshot.empty()) break;
            app.save_screenshot(std::exchange(last_screenshot, {}));
        }
    }
    if (g_stop_signal != 0) return 128 + g_stop_signal;
    if (!options.frames) return 0;
    rate.print(app.renderer);
    return session.messages.failed() ? 1 : 0;
}

} // namespace
} // namespace fn::app

int main(int argc, char** argv) {
    using namespace fn::app;
    try {
        const auto parsed = parse_options(argc, argv);
        if (const int* exit_status = std::get_if<int>(&parsed)) return *exit_status;
        // The loop ends in good order, so that a recording is finished.
        for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
            std::signal(number, [](int received) { g_stop_signal = received; });
        std::signal(SIGXFSZ, SIG_IGN);
        return run_window(std::get<Options>(parsed));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
