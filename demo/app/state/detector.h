// The chosen detector, which runs on keyframes.
#pragma once

#include "app/state/model_loader.h"
#include "app/state/shapes.h"

#include "gfx/nn/gpu_detector.h"

namespace fn::app {

/// What the user says of a model. Each is empty for the model's own.
struct ModelOptions {
    std::string family = {};
    std::string labels = {}; ///< A file.
    std::optional<std::string> classes = {};
};

class Detector {
public:
    ModelLoader loader;
    gfx::Precision precision = gfx::Precision::fp32; ///< For the next model that is loaded.
    Shapes shapes;
    int interval = 5; ///< Frames from one keyframe to the next.

    /// `model` is a path or a listed name. The model in use stays until the new one is ready.
    /// With no `options`, the model that was asked for last keeps its own, and any other has none.
    void load(const std::string& model, glm::ivec2 picture_size, const std::optional<ModelOptions>& options = {});
    void unload();
    /// Takes the load one step further, and says whether the model in use was replaced. Throws if the load fails.
    bool advance();

    bool ready() const { return static_cast<bool>(m_detector); }
    bool busy() const { return loader.busy(); }
    /// As given to load(): the model that is on its way, or else the one in use.
    const std::string& model() const { return busy() ? loader.name() : m_name; }
    /// The model that was asked for last, even if it was refused, and its options.
    const std::string& asked() const { return m_asked; }
    const ModelOptions& options() const { return m_options; }
    const gfx::DetectorInfo& info() const { return m_info; }
    const models::ModelFile& file() const { return m_file; }
    /// How many boxes the last keyframe had.
    std::size_t found() const { return m_found; }
    /// Whether a half has overflowed in the model in use.
    bool overflowed() const { return m_overflowed; }
    gfx::GpuDetector& object() { return m_detector; }

    void set_threshold(float min_score);
    /// Only these are found; none stands for all.
    void set_classes(const std::vector<int>& classes);
    const std::vector<int>& classes() const { return m_classes; }
    /// Makes the next pass over a picture a keyframe.
    void request() { m_requested = true; }
    bool requested() const { return m_requested && ready(); }
    /// Counts a pass over a picture, and says whether it is a keyframe.
    bool take_turn();

    /// `update` is the tracker's number for the picture.
    void run(const gfx::ImageView& image, std::uint64_t update);
    /// The oldest run that has finished.
    std::optional<gfx::DetectorResult> collect();
    bool waiting() const { return m_in_flight > 0; }
    /// The runs in flight are of pictures that no longer matter.
    void discard_runs() { m_unwanted = m_in_flight; }

private:
    struct Setup {
        gfx::DetectorHeadDesc head;
        std::vector<std::string> labels = {};
        std::vector<int> classes = {};
    };

    Setup set_up(const ModelLoader::Loaded& read) const;

    std::optional<Setup> m_setup; ///< Of the model on its way, which is created over many frames.
    std::string m_name, m_asked;
    ModelOptions m_options;
    std::vector<int> m_classes;
    models::ModelFile m_file;
    gfx::GpuDetector m_detector;
    gfx::DetectorInfo m_info;
    std::size_t m_found = 0;
    bool m_overflowed = false;
    bool m_requested = false;
    int m_since_keyframe = 0;
    int m_in_flight = 0;
    int m_unwanted = 0;
};

} // namespace fn::app
