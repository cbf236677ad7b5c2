#include "app/state/method_choice.h"

#include "app/state/gpu.h"

#include "gfx/onnx/onnx_tracker.h"

namespace fn::app {

gfx::GpuTracker make_tracker(const TrackingMethod& method) {
    if (method.prepared && *method.prepared) return std::move(*method.prepared);
    return checked(gfx::gpu_tracker_create({.method = method.kind,
                                            .max_tracks = k_max_window_tracks,
                                            .max_delay = 1,
                                            .model = &method.model,
                                            .rules = method.rules}));
}

std::optional<TrackingMethod> MethodChoice::choose(gfx::TrackerMethod kind) {
    loader.cancel();
    if (kind != gfx::TrackerMethod::siamese) return TrackingMethod{kind, rules};
    loader.start(
        model_name, [as = precision](const std::string& folder) { return checked(gfx::onnx_load_tracker(folder, as)); },
        models::model_resolve_folder);
    return {};
}

std::optional<TrackingMethod> MethodChoice::advance() {
    TrackingMethod method{gfx::TrackerMethod::siamese, rules};
    const auto prepare = [&](const ModelLoader::Loaded& read) {
        method.model = std::get<gfx::TrackerModel>(read.model);
        method.prepared = std::make_shared<gfx::GpuTracker>(make_tracker(method));
    };
    return loader.advance(prepare) ? std::optional(method) : std::nullopt;
}

} // namespace fn::app
