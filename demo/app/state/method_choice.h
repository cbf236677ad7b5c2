// The tracking method that the user asked for. One that needs a model takes effect once that has been loaded.
#pragma once

#include "app/state/model_loader.h"

#include "gfx/nn/precision.h"

namespace fn::app {

/// What a tracker is made with.
struct TrackingMethod {
    gfx::TrackerMethod kind = gfx::TrackerMethod::dcf;
    gfx::TrackerRules rules = gfx::TrackerRules::identities;
    gfx::TrackerModel model = {};
    /// A tracker that was made while the model loaded, until it is taken.
    std::shared_ptr<gfx::GpuTracker> prepared = {};
};

inline constexpr int k_max_window_tracks = 128;

/// Takes the prepared one, or makes one.
gfx::GpuTracker make_tracker(const TrackingMethod& method);

class MethodChoice {
public:
    ModelLoader loader;
    gfx::Precision precision = gfx::Precision::fp32;          ///< For the next model that is loaded.
    std::string model_name = models::k_default_tracker_model; ///< A folder or a listed name, for siamese.
    gfx::TrackerRules rules = gfx::TrackerRules::identities;

    /// Gives the method if it can be used at once. Otherwise `advance` gives it later.
    std::optional<TrackingMethod> choose(gfx::TrackerMethod kind);
    /// Throws if the load fails.
    std::optional<TrackingMethod> advance();
};

} // namespace fn::app
