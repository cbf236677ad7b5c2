#include "app/state/model_loader.h"

#include <utility>

namespace fn::app {

void ModelLoader::start(const std::string& name, const Reader& read, decltype(&models::model_resolve) resolve) {
    m_name = name;
    m_loaded.reset();
    m_progress = std::make_shared<std::atomic<float>>(-1);
    m_job.start([name = m_name, read, resolve, progress = m_progress](const std::stop_token& stop) {
        models::ModelFile file = resolve(name, [&](std::int64_t done, std::int64_t total) {
            *progress = total > 0 ? static_cast<float>(done) / static_cast<float>(total) : 0;
            return !stop.stop_requested();
        });
        *progress = -1;
        Model model = read(file.path);
        return Loaded{name, std::move(file), std::move(model)};
    });
}

void ModelLoader::cancel() {
    m_job.cancel();
    m_loaded.reset();
}

// Compiling holds up the render thread, so it waits for the next call: by then the window has said what is happening.
std::optional<ModelLoader::Loaded> ModelLoader::advance() {
    if (m_loaded) return std::exchange(m_loaded, std::nullopt);
    m_loaded = m_job.take();
    return {};
}

ModelLoader::Phase ModelLoader::phase() const {
    return m_job.running() ? Phase::loading : m_loaded ? Phase::compiling : Phase::idle;
}

bool ModelLoader::take_news() {
    return std::exchange(m_told, phase()) != phase() || (phase() == Phase::loading && download_progress() >= 0);
}

} // namespace fn::app
