// Opens sources, and joins the player, the networks, the pipeline, the views and the recorder.
#pragma once

#include "app/state/recorder.h"
#include "app/state/views.h"
#include "media/camera.h"

#include <limits>

namespace fn::app {

struct SessionDesc {
    gfx::TrackerMethod method = gfx::TrackerMethod::dcf;
    std::string tracker_model = models::k_default_tracker_model; ///< A folder or a listed name, for siamese.
    gfx::TrackerRules rules = gfx::TrackerRules::identities;
    gfx::Precision precision = gfx::Precision::fp32; ///< Of every network.
    /// For a software renderer: some views skip frames during playback, and the scene has fewer tracks.
    bool frugal = false;
};

/// How a source begins. Its first frame waits for the models.
struct Start {
    std::vector<gfx::Box> boxes = {}; ///< In its first frame. The built-in scene brings its own if there are none.
    std::string model = {};           ///< By default the model in use is kept.
    bool paused = false;
    std::int64_t frame_limit = std::numeric_limits<std::int64_t>::max();
    std::string points_model = {};
    std::optional<effects::Settings> effect = {};
    std::optional<ModelOptions> model_options = {};
};

/// No call throws: what goes wrong is posted to `messages`.
class Session {
public:
    Messages messages;
    Player player;
    Networks networks;
    Timings timings;
    Pipeline pipeline;
    Views views;

    Session(StatsReader stats, const SessionDesc& desc);

    /// The source in use plays on until the new one is open, and stays if it cannot be opened.
    void open_scene(Start start = {});
    void open_file(const std::string& path, Start start = {});
    void open_camera(const media::CameraDesc& camera, Start start = {});
    bool opening() const { return m_opening.running(); }

    /// Does what is due, and says whether the window should be drawn again.
    bool advance();
    /// How long the caller may sleep before advance() has more to do.
    double seconds_to_next() const;
    /// Whether nothing is under way, so that nothing will change until the user acts.
    bool idle() const { return seconds_to_next() == std::numeric_limits<double>::infinity(); }

    bool has_picture() const { return pipeline.frames_shown() > 0; }
    const media::Frame& frame() const { return pipeline.shown().frame; }
    const Tracking& tracking() const { return pipeline.tracking(); }

    void set_method(gfx::TrackerMethod method);
    void load_model(const std::string& model, const std::optional<ModelOptions>& options = {});
    /// The detector finds only these classes, or all if there are none. Its tracks start afresh.
    void follow_classes(const std::vector<int>& classes);
    void unload_model();
    /// A picture-to-picture model with its usual settings; none if `model` is empty.
    void load_effect(const std::string& model);

    void save_tracks(const std::string& path);
    /// The video begins with the picture on show, or with the first if that is the last. It ends with the source.
    void start_recording(const std::string& path);
    void stop_recording() { m_recorder.stop(); }
    bool recording() const { return m_recorder.recording(); }

private:
    void begin(std::unique_ptr<media::Source> source);
    bool collect_jobs();
    bool advance_pictures();
    void warn_of_overflows();
    void record_shown();
    glm::ivec2 source_size() const;

    bool m_frugal;
    Job<std::unique_ptr<media::Source>> m_opening;
    Start m_next_start; ///< For the source that is being opened.
    bool m_awaits_models = false;
    bool m_was_playing = false;
    Recorder m_recorder;
};

} // namespace fn::app
