#include "app/options.h"

#include "cli/effect_options.h"
#include "cli/options.h"

#include <climits>

namespace fn::app {
namespace {

constexpr int k_screenshot_frames = 30;
constexpr int k_exit_bad_usage = 2;

const std::map<std::string, PointLayout> k_point_layouts{
    {"xyz", PointLayout::xyz}, {"xy", PointLayout::xy}, {"uv", PointLayout::uv}};

glm::ivec2 parse_window_size(const std::string& text) {
    const glm::ivec2 size = cli::parse_size("--size", text);
    if (size.x < 960 || size.y < 540 || size.x > 8192 || size.y > 8192)
        throw CLI::ValidationError("--size", "'" + text + "' is not a size from 960x540 to 8192x8192");
    return size;
}

} // namespace

std::variant<Options, int> parse_options(int argc, char** argv) {
    Options options;
    std::optional<int> camera;
    std::string mode, size;

    CLI::App app("Tracked boxes, histograms and a CNN at work, in a window. F1 there lists the keys.", "fngfx-demo");
    app.set_version_flag("--version", "fngfx " FNGFX_VERSION);
    auto* video = app.add_option("VIDEO", options.video, "A video or a picture (default: the built-in scene)");
    video->type_name("");
    auto* camera_option = cli::add_number(app, "--camera", camera, 0, INT_MAX, "Use /dev/videoN")->excludes(video);
    app.add_option("--mode", mode, "The camera's mode, as 'fngfx cameras' lists it (default: the fastest)")
        ->needs(camera_option)
        ->type_name("MODE");
    cli::add_boxes(app, options.boxes);
    cli::add_method(app, options.session.method);
    app.add_option("--tracker-model", options.session.tracker_model,
                   "For siamese: a folder, or a name (default: nanotrack-v3)")
        ->type_name("DIR");
    auto* model =
        app.add_option("--model", options.model, "A detector: an ONNX file, or a name that 'fngfx models' lists")
            ->type_name("FILE");
    ModelOptions& of_model = options.model_options;
    cli::add_class_options(app, of_model.family, of_model.labels, of_model.classes);
    for (const char* name : {"--family", "--labels", "--classes"}) app.get_option(name)->needs(model);
    cli::add_number(app, "--every", options.every, 1, INT_MAX, "Run the detector on every Nth frame (default: 5)");
    cli::add_rules(app, options.session.rules);
    app.add_option("--points", options.points_model, "A network that finds points on each track: a file, or face-mesh")
        ->type_name("FILE");
    cli::add_choice(app, "--points-as", options.point_layout, k_point_layouts,
                    "Its points are xyz (default) or xy in its input's pixels, or uv from 0 to 1");
    auto* apply = app.add_option("--apply", options.effect.model,
                                 "A picture-to-picture network, such as a mask's or a depth map's: a file, or sinet");
    cli::add_effect_options(app, apply->type_name("FILE"), options.effect, "--input-size");
    cli::add_precision(app, options.session.precision);
    auto* paused = app.add_flag("--paused", options.paused, "Wait at the first frame");
    app.add_option("--size", size, "Of the window, in pixels")->type_name("WxH");
    cli::add_number(app, "--frames", options.frames, 1, INT_MAX, "Exit after N frames, and print their rate")
        ->excludes(paused);
    app.add_option("--screenshot", options.screenshot, "Save the window after --frames (default: 30), and exit")
        ->excludes(paused)
        ->type_name("FILE.png");
    app.add_flag("--status", options.status, "Print a row of CSV whenever what the window shows changes");

    try {
        app.parse(argc, argv);
        if (camera) options.camera = {.device = media::camera_device(*camera)};
        if (options.camera && !mode.empty()) options.camera->mode = media::camera_mode_parse(mode);
        if (!size.empty()) options.size = parse_window_size(size);
        if (!options.screenshot.empty() && !options.frames) options.frames = k_screenshot_frames;
        return options;
    } catch (const CLI::Success& request) { // --help or --version
        return app.exit(request);
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "error: %s\nRun with --help for the usage.\n", error.what());
        return k_exit_bad_usage;
    }
}

} // namespace fn::app
