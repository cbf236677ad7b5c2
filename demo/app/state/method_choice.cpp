#include "app/state/method_choice.h"

#include "app/state/gpu.h"

#include "gfx/onnx/onnx_tracker.h"

namespace fn::app {

std::optional<TrackingMethod> MethodChoice::choose(gfx::TrackerMethod kind) {
    loader.cancel();
    if (kind != gfx::TrackerMethod::siamese || m_model) return TrackingMethod{kind, m_model};
    loader.start(
        model_name, [](const std::string& folder) { return checked(gfx::onnx_load_tracker(folder)); },
        models::model_resolve_folder);
    return {};
}

std::optional<TrackingMethod> MethodChoice::advance() {
    const std::optional<ModelLoader::Loaded> loaded = loader.advance();
    if (!loaded) return {};
    m_model = std::get<gfx::TrackerModel>(loaded->model);
    return choose(gfx::TrackerMethod::siamese);
}

} // namespace fn::app
