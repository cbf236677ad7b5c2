// The command line of fngfx. This is its one file that includes CLI11, which is slow to compile.
#include "cli/apply.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/effect_options.h"
#include "cli/options.h"

#include "gfx/gpu_histogram.h"
#include "gfx/vision/gpu_matcher.h"

#include <climits>

namespace fn::cli {
namespace {

constexpr int k_exit_bad_input = 1;
constexpr int k_exit_bad_usage = 2;

const std::map<std::string, tables::Format> k_formats{{"csv", tables::Format::csv}, {"mot", tables::Format::mot}};

/// An option that names a file. An empty name, as from a shell variable that is not set, must not pass for no option.
CLI::Option* add_file(CLI::App& command, const std::string& name, std::string& target, const std::string& help) {
    return command.add_option(name, target, help)
        ->check([](const std::string& text) { return std::string(text.empty() ? "the name is empty" : ""); })
        ->type_name("FILE");
}

/// A command that runs on the GPU.
CLI::App& add_command(CLI::App& app, CommonArgs& common, const std::string& name, const std::string& help) {
    CLI::App& command = *app.add_subcommand(name, help);
    add_number(command, "--device", common.device, 0, INT_MAX,
               "Which of the devices that 'info' lists (default: a GPU)");
    return command;
}

/// --model, which it gives back, and the options that go with it.
CLI::Option* add_model(CLI::App& command, DetectorArgs& args) {
    auto* model = add_file(command, "--model", args.model, "A detector: an .onnx file, or a name that 'models' lists");
    const auto store_score = [&args](const std::string& text) { args.threshold = parse_score("--threshold", text); };
    command.add_option_function<std::string>("--threshold", store_score, "The least score (default: the model's own)")
        ->type_name("0..1");
    add_class_options(command, args.family, args.labels, args.classes)->needs(model);
    const auto store_iou = [&args](const std::string& text) { args.iou = parse_score("--iou", text); };
    command.add_option_function<std::string>("--iou", store_iou, "Drop a box that overlaps a better one by more")
        ->type_name("0..1")
        ->needs(model);
    command.add_flag("--across-classes", args.across_classes, "Drop it even if the better one is of another class")
        ->needs(model);
    const auto store_size = [&args](const std::string& text) { args.size = parse_size("--size", text); };
    command.add_option_function<std::string>("--size", store_size, "The network's input, in multiples of 32")
        ->type_name("WxH")
        ->needs(model);
    return model->type_name("FILE|NAME");
}

void add_info(CLI::App& app, CommonArgs& common) {
    add_command(app, common, "info", "Show the renderer, its limits and its fast paths").callback([&common] {
        run_info(common);
    });
}

void add_track(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<TrackArgs>();
    CLI::App& command = add_command(app, common, "track", "Follow boxes through a video");
    command.footer("Prints frame,time_ms,id,x,y,w,h,score,state,class: a row for each live track in each frame.");
    auto* video =
        command.add_option("VIDEO", args->video, "A video file, or a folder of numbered pictures")->type_name("");
    auto* scene = command.add_flag("--scene")->description("Track the built-in scene instead")->excludes(video);

    add_boxes(command, args->boxes);
    add_method(command, args->method);
    auto* tracker_model = add_file(command, "--tracker-model", args->tracker_model,
                                   "For siamese: a folder, or a name (default: nanotrack-v3)")
                              ->type_name("DIR");

    auto* model = add_model(command, args->detector);
    auto* file = add_file(command, "--detections", args->detections, "CSV with the header frame,x,y,w,h,score,class");
    file->excludes(model);
    add_choice(command, "--detections-format", args->detections_format, k_formats, "mot reads a MOTChallenge det.txt")
        ->needs(file);
    auto* rules = add_rules(command, args->rules);
    auto* max_missed = add_number(command, "--max-missed", args->max_missed, 1, INT_MAX,
                                  "Use --rules overlap, and retire a track that N keyframes in a row miss");
    const std::array identity_options{
        add_number(command, "--remember", args->remember, 0, INT_MAX, "Keep a hidden object's id for N frames (90)"),
        add_file(command, "--reid-model", args->reid_model, "A network that tells objects apart: a file, or osnet")
            ->type_name("FILE|NAME")};
    const std::array keyframe_options{
        add_number(command, "--every", args->every, 1, INT_MAX, "Make every Nth frame a keyframe (with --model: 5)"),
        add_number(command, "--delay", args->delay, 0, gfx::k_max_track_delay, "Hand each keyframe in N frames late"),
        rules,
        max_missed,
        identity_options[0],
        identity_options[1]};
    auto* precision = add_precision(command, common.precision);
    add_number(command, "--max-tracks", args->max_tracks, 1, gfx::k_max_tracks, "Make room for N tracks at once");

    add_number(command, "--frames", args->frames, 1, INT_MAX, "Stop after N frames");
    add_choice(command, "--format", args->format, k_formats, "mot prints MOTChallenge's format");
    add_file(command, "--out", args->out, "Write the video with its boxes drawn in")->type_name("FILE.mp4");
    add_file(command, "--screenshot", args->screenshot, "Save the last frame with its boxes")
        ->check([](const std::string& text) {
            return std::string(text.ends_with(".png") ? "" : "the name must end in .png");
        })
        ->type_name("FILE.png");

    command.callback([=, &common, &command] {
        if (args->video.empty() && !*scene) throw CLI::RequiredError("VIDEO");
        for (const CLI::Option* option : keyframe_options)
            if (*option && !*file && !*model) throw CLI::RequiresError(option->get_name(), "--model or --detections");
        for (const char* name : {"--threshold", "--labels", "--classes"})
            if (command.count(name) > 0 && !*file && !*model) throw CLI::RequiresError(name, "--model or --detections");
        if (!*rules && !*max_missed && (*file || *model)) args->rules = gfx::TrackerRules::identities;
        const bool identities = args->rules == gfx::TrackerRules::identities;
        if (*max_missed && identities) throw CLI::RequiresError("--max-missed", "--rules overlap");
        for (const CLI::Option* option : identity_options)
            if (*option && !identities) throw CLI::RequiresError(option->get_name(), "--rules identities");
        if (*tracker_model && args->method != gfx::TrackerMethod::siamese)
            throw CLI::RequiresError("--tracker-model", "--method siamese");
        if (*precision && !*model && args->reid_model.empty() && args->method != gfx::TrackerMethod::siamese)
            throw CLI::RequiresError("--precision", "--model, --reid-model or --method siamese");
        run_track(common, *args);
    });
}

void add_hist(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<HistArgs>();
    CLI::App& command = add_command(app, common, "hist", "Count the levels of a picture or of a video's frame");
    command.footer("Prints bin,r,g,b,luma.");
    command.add_option("FILE", args->file, "A picture or a video")->required()->type_name("");
    add_number(command, "--frame", args->frame, 0, INT_MAX, "Which frame of a video, from 0");
    const auto store_roi = [args](const std::string& text) { args->roi = parse_region<gfx::Rect>("--roi", text); };
    command.add_option_function<std::string>("--roi", store_roi, "Count only this rectangle")->type_name("x,y,w,h");
    add_number(command, "--bins", args->bins, 1, gfx::k_max_histogram_bins, "How many bins (default: 256)");
    command.callback([args, &common] { run_hist(common, *args); });
}

glm::vec2 parse_scales(const std::string& text) {
    glm::vec2 scales{0};
    char colon = 0;
    std::istringstream in(text);
    if (!(in >> scales.x >> colon >> scales.y) || !in.eof() || colon != ':' || scales.x > scales.y ||
        scales.x < 1 / gfx::k_max_match_scale || scales.y > gfx::k_max_match_scale) {
        throw CLI::ValidationError("--scales", "'" + text + "' is not a rising range within 0.125:8, such as 0.5:2");
    }
    return scales;
}

void add_match(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<MatchArgs>();
    CLI::App& command = add_command(app, common, "match", "Find a template in a picture or in a video's frame");
    command.footer("Prints x,y,w,h,score, best first.");
    command.add_option("IMAGE", args->file, "A picture or a video")->required()->type_name("");
    command.add_option("TEMPLATE", args->pattern, "A picture; each pixel counts as much as it is opaque")
        ->required()
        ->type_name("");
    add_number(command, "--top", args->top, 1, gfx::k_max_match_peaks, "How many distinct places (default: 1)");
    add_number(command, "--frame", args->frame, 0, INT_MAX, "Which frame of a video, from 0");
    command.add_flag("--colour", args->colour, "Compare R, G and B instead of luma");
    command.add_flag("--difference", args->difference, "Score by squared difference, where lower is better");
    command
        .add_option_function<std::string>(
            "--scales", [args](const std::string& text) { args->scales = parse_scales(text); },
            "Also search over the template's size, as in 0.5:2")
        ->type_name("LOW:HIGH");
    command.callback([args, &common] { run_match(common, *args); });
}

void add_detect(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<DetectArgs>();
    CLI::App& command = add_command(app, common, "detect", "Find objects in a picture or in a video's frame");
    command.footer("Prints x,y,w,h,score,class, best first.");
    command.add_option("IMAGE", args->file, "A picture or a video")->required()->type_name("");
    add_model(command, args->detector)->required();
    add_precision(command, common.precision);
    add_number(command, "--frame", args->frame, 0, INT_MAX, "Which frame of a video, from 0");
    command.add_flag("--names", args->names, "Add the column 'name', for the class");
    command.add_flag("--points", args->points, "Add x0,y0,score0 and so on: a face's landmarks, or a pose");
    add_file(command, "--masks", args->masks, "Write each mask as DIR/mask_N.png, and add the column 'mask'")
        ->type_name("DIR");
    command.callback([args, &common] { run_detect(common, *args); });
}

void add_apply(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<ApplyArgs>();
    CLI::App& command = add_command(app, common, "apply", "Run a picture-to-picture network, such as a mask's");
    command.footer("Writes the network's output at the source's size, with 0 to 1 as 0 to 255.");
    command.add_option("FILE", args->file, "A picture, a video, or a folder of numbered pictures")
        ->required()
        ->type_name("");
    auto* model = add_file(command, "--model", args->effect.model, "An .onnx file, or a name that 'models' lists");
    model->required()->type_name("FILE|NAME");
    add_file(command, "--out", args->out, "A .png, or a video such as an .mp4")->required();
    add_number(command, "--frame", args->frame, 0, INT_MAX, "For a .png: which frame of a video, from 0");
    add_number(command, "--frames", args->frames, 1, INT_MAX, "For a video: stop after N frames");
    add_precision(command, common.precision);
    add_effect_options(command, model, args->effect, "--size");
    command.callback([args, &common] {
        const bool png = names_a_png(args->out);
        if (args->frames && png) throw CLI::RequiresError("--frames", "a video as --out");
        if (args->frame && !png) throw CLI::RequiresError("--frame", "a .png as --out");
        if (args->effect.background == effects::Background::colour && args->effect.colour[3] == 0 && !png)
            throw CLI::RequiresError("--background none", "a .png as --out");
        run_apply(common, *args);
    });
}

void add_run(CLI::App& app, CommonArgs& common) {
    const auto args = std::make_shared<RunArgs>();
    CLI::App& command = add_command(app, common, "run", "Run an ONNX model on tensors from files");
    command.footer("Writes DIR/output_N.pb, in the order of the model's outputs.");
    command.add_option("MODEL", args->model, "An .onnx file")->required()->type_name("");
    command.add_option("--input", args->inputs, "An ONNX tensor for each input of the model")->type_name("FILE.pb");
    command.add_option("--out", args->out, "The folder for the outputs")->required()->type_name("DIR");
    add_precision(command, common.precision);
    command.callback([args, &common] { run_network(common, *args); });
}

void add_lists(CLI::App& app) {
    const auto names = std::make_shared<std::vector<std::string>>();
    CLI::App& models = *app.add_subcommand("models", "List the models that --model knows by name");
    models.add_option("--fetch", *names, "Download these to the cache first")->type_name("NAME");
    models.callback([names] { run_models(*names); });
    app.add_subcommand("cameras", "List the cameras and their modes, best first")->callback(run_cameras);
}

void run_command_line(int argc, char** argv) {
    CLI::App app("Computer vision in OpenGL compute shaders. Results are CSV on standard output.", "fngfx");
    app.footer("'fngfx COMMAND --help' describes a command.\nExit status: 0 success, 1 bad input, 2 bad usage.");
    app.set_version_flag("--version", "fngfx " FNGFX_VERSION);
    app.require_subcommand(0, 1);

    CommonArgs common;
    add_info(app, common);
    add_track(app, common);
    add_hist(app, common);
    add_match(app, common);
    add_detect(app, common);
    add_apply(app, common);
    add_run(app, common);
    add_lists(app);

    try {
        app.parse(argc, argv);
        if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
    } catch (const CLI::Success& request) { // --help or --version
        std::ostringstream text;
        app.exit(request, text);
        print(text.str());
    }
}

} // namespace
} // namespace fn::cli

int main(int argc, char** argv) {
    using namespace fn::cli;
    ignore_write_signals();
    try {
        run_command_line(argc, argv);
        return 0;
    } catch (const CLI::ParseError& error) {
        report_error(std::string(error.what()) + "\nRun with --help for the usage.");
        return k_exit_bad_usage;
    } catch (const std::bad_alloc&) {
        report_error("out of memory");
        return k_exit_bad_input;
    } catch (const std::exception& error) {
        report_error(error.what());
        return k_exit_bad_input;
    } catch (const Stopped& stopped) {
        return 128 + stopped.signal;
    }
}
