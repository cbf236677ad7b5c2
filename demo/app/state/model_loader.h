// A model on its way: fetched and read on another thread, and then handed over to be compiled.
#pragma once

#include "app/state/job.h"
#include "models/models.h"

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

    /// `name` is a path or a listed name.
    void start(const std::string& name, const Reader& read,
               decltype(&models::model_resolve) resolve = models::model_resolve);
    void cancel();
    /// Gives the model once, when it has been read. Throws if that failed.
    std::optional<Loaded> advance();

    Phase phase() const;
    bool busy() const { return phase() != Phase::idle; }
    /// From 0 to 1 during a download; otherwise negative.
    float download_progress() const { return *m_progress; }
    /// As given to start().
    const std::string& name() const { return m_name; }
    /// Whether a panel that shows its progress is out of date. It is once for each new phase.
    bool take_news();

private:
    Job<Loaded> m_job;
    std::shared_ptr<std::atomic<float>> m_progress = std::make_shared<std::atomic<float>>(-1);
    std::string m_name;
    std::optional<Loaded> m_loaded;
    Phase m_told = Phase::idle;
};

} // namespace fn::app
