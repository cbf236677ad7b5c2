// The tracking method that the user asked for. One that needs a model takes effect once that has been read.
#pragma once

#include "app/state/model_loader.h"

namespace fn::app {

/// What a tracker is made with.
struct TrackingMethod {
    gfx::TrackerMethod kind = gfx::TrackerMethod::dcf;
    gfx::TrackerModel model = {};
};

class MethodChoice {
public:
    ModelLoader loader;
    std::string model_name = models::k_default_tracker_model; ///< A folder or a listed name, for siamese.

    /// Gives the method if it can be used at once. Otherwise `advance` gives it later.
    std::optional<TrackingMethod> choose(gfx::TrackerMethod kind);
    /// Throws if the load fails.
    std::optional<TrackingMethod> advance();

private:
    gfx::TrackerModel m_model;
};

} // namespace fn::app
