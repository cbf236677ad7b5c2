// A model on its way: fetched and read on another thread, and then compiled a little in each frame.
#pragma once

#include "app/state/job.h"
#include "models/models.h"

#include "gfx/gpu_loading.h"
#include "gfx/nn/graph.h"
#include "gfx/vision/gpu_tracker.h"

#include <atomic>
#include <variant>

namespace fn::app {

class ModelLoader {
public:
    enum class Phase { idle, loading, compiling };

    using Model = std::variant<gfx::Graph, gfx::TrackerModel>;

    struct Loaded {
        std::string name;
        models::ModelFile file;
        Model model;
    };

    /// Runs on the other thread, and throws if the model cannot be read.
    using Reader = std::function<Model(const std::string& path)>;

    /// Of each frame, for compiling.
    float milliseconds = 0;

    /// `name` is a path or a listed name.
    void start(const std::string& name, const Reader& read,
               decltype(&models::model_resolve) resolve = models::model_resolve);
    void cancel();
    /// Gives the model once, when it has been read and `create` has run to its end, as gpu_loading_advance has it do.
    /// Throws if either failed. `create` throws if it fails or is paused.
    std::optional<Loaded> advance(const std::function<void(const Loaded&)>& create);

    Phase phase() const;
    bool busy() const { return phase() != Phase::idle; }
    /// From 0 to 1 during a download; otherwise negative.
    float download_progress() const { return *m_progress; }
    float compile_progress() const { return gfx::gpu_loading_progress(m_loading); }
    /// As given to start().
    const std::string& name() const { return m_name; }
    /// Whether a panel that shows its progress is out of date.
    bool take_news();

private:
    Job<Loaded> m_job;
    std::shared_ptr<std::atomic<float>> m_progress = std::make_shared<std::atomic<float>>(-1);
    std::string m_name;
    std::optional<Loaded> m_loaded;
    gfx::GpuLoading m_loading;
    float m_told_progress = 0;
    Phase m_told = Phase::idle;
};

} // namespace fn::app
