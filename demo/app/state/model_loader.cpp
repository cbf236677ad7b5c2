#include "app/state/model_loader.h"

#include "app/state/gpu.h"

#include <stdexcept>
#include <utility>

namespace fn::app {

void ModelLoader::start(const std::string& name, const Reader& read, decltype(&models::model_resolve) resolve) {
    m_name = name;
    cancel();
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
    m_loading = {};
}

std::optional<ModelLoader::Loaded> ModelLoader::advance(const std::function<void(const Loaded&)>& create) {
    if (!m_loaded) {
        if (m_job.running() && !m_loading) m_loading = checked(gfx::gpu_loading_create());
        m_loaded = m_job.take();
        return {};
    }
    std::string failure;
    const auto attempt = [&] {
        try {
            create(*m_loaded);
        } catch (const std::runtime_error& error) {
            failure = error.what();
        }
        return gfx::Status{};
    };
    const gfx::Status status = gfx::gpu_loading_advance(m_loading, attempt, milliseconds);
    if (status.code == gfx::StatusCode::not_ready) return {};
    std::optional<Loaded> loaded = std::exchange(m_loaded, std::nullopt);
    if (!status) failure = status.message;
    if (!failure.empty()) throw std::runtime_error(m_name + ": " + failure);
    return loaded;
}

ModelLoader::Phase ModelLoader::phase() const {
    return m_job.running() ? Phase::loading : m_loaded ? Phase::compiling : Phase::idle;
}

bool ModelLoader::take_news() {
    const bool has_moved = std::exchange(m_told_progress, compile_progress()) != compile_progress();
    return std::exchange(m_told, phase()) != phase() || has_moved ||
           (phase() == Phase::loading && download_progress() >= 0);
}

} // namespace fn::app
