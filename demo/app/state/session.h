// Takes each frame from the source through the GPU to the screen, without ever waiting for the GPU.
//
// There are two pictures. While one is on show, the next is uploaded and its tracking is queued; when the tracker's
// result has arrived, the two change places. So the boxes on show always belong to the picture on show.
#pragma once

#include "app/state/detector.h"
#include "app/state/feature_maps.h"
#include "app/state/landmarks.h"
#include "app/state/levels.h"
#include "app/state/messages.h"
#include "app/state/picture_effect.h"
#include "app/state/player.h"
#include "app/state/recorder.h"
#include "app/state/timings.h"
#include "app/state/tracking.h"
#include "media/camera.h"

#include <limits>

namespace fn::app {

/// How a source begins.
struct Start {
    std::vector<gfx::Box> boxes = {}; ///< In its first frame. The built-in scene brings its own if there are none.
    std::string model = {};           ///< The first frame waits for it. By default the model in use is kept.
    bool paused = false;
    std::int64_t frame_limit = std::numeric_limits<std::int64_t>::max();
    std::string points_model = {};                ///< The first frame waits for this too.
    std::optional<effects::Settings> effect = {}; ///< And for this.
    std::optional<ModelOptions> model_options = {};
};

/// No call throws: what goes wrong is posted to `messages`.
class Session {
public:
    Messages messages;
    Player player;
    Detector detector;
    Landmarks landmarks;
    PictureEffect effect;
    MethodChoice methods;
    FeatureMaps features;
    Timings timings;

    /// On a `software` renderer, histograms and feature maps skip frames during playback, and the scene starts with
    /// fewer tracks. `method` needs no model; ask for one that does with set_method.
    Session(gfx::TrackerMethod method, bool software, gfx::TrackerRules rules = gfx::TrackerRules::identities);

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

    bool has_picture() const { return m_has_picture; }
    const media::Frame& frame() const { return m_shown.frame; }
    /// The picture on show, after its effect and the correction of tone.
    unsigned texture() const { return m_texture; }
    std::int64_t frames_shown() const { return m_frames_shown; }

    const Tracking& tracking() const { return m_tracking; }
    /// The new track is selected.
    void add_box(const gfx::Box& box);
    void remove(gfx::TrackId id);
    void remove_all();
    void set_method(gfx::TrackerMethod method);

    /// Null if no track is selected.
    const gfx::Track* selected() const { return m_tracking.find(m_selected); }
    /// 0 selects none.
    void select(gfx::TrackId id);
    const gfx::TrackPictures& selected_pictures() const { return m_selected_pictures; }

    const Levels& levels() const { return m_levels; }
    Tone tone() const { return m_tone; }
    void set_tone(Tone tone);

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
    enum class Pass { none, next_picture, shown_picture };

    void begin(std::unique_ptr<media::Source> source);
    std::vector<gfx::Box> scene_boxes(std::int64_t index) const;
    bool collect_jobs();
    bool collect_tracks();
    void hand_in_detections();
    bool refresh_views();
    void submit_next();
    void submit(const Picture& picture, Pass pass);
    bool wants_second_pass() const;
    bool loading_model() const {
        return detector.busy() || landmarks.loader.busy() || methods.loader.busy() || effect.loader.busy();
    }
    glm::ivec2 source_size() const;
    void use_method(const std::optional<TrackingMethod>& method);

    bool m_software;
    Job<std::unique_ptr<media::Source>> m_opening;
    Start m_next_start; ///< For the source that is being opened.
    std::vector<gfx::Box> m_first_boxes;
    std::size_t m_scene_tracks = 0; ///< So many of the first tracks are the built-in scene's own objects.
    bool m_was_playing = false;
    bool m_awaits_model = false;

    Picture m_shown, m_next;
    gfx::GpuImage m_planes; ///< A frame as it was decoded, on its way to m_next.
    bool m_has_picture = false;
    unsigned m_texture = 0;
    std::int64_t m_frames_shown = 0;

    Tracking m_tracking;
    Pass m_in_flight = Pass::none;
    std::vector<std::function<void()>> m_edits; ///< They wait until the tracker is at the picture on show.
    bool m_tracks_stale = false;                ///< Detections were handed in after the last update.
    gfx::TrackId m_selected = 0;
    gfx::TrackPictures m_selected_pictures;

    Levels m_levels;
    Tone m_tone = Tone::unchanged;
    bool m_picture_changed = false; ///< Since the views of it were last refreshed.
    bool m_effect_stale = false;    ///< It runs once for each frame, since a model may have state.
    bool m_levels_stale = false;
    bool m_features_stale = false;
    std::int64_t m_levels_frame = 0, m_features_frame = 0; ///< The values of m_frames_shown at their last refresh.

    Recorder m_recorder;
};

} // namespace fn::app
