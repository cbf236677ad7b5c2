#pragma once

#include "models/models.h"

#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

namespace fn::cli {

/// models::model_resolve, with a progress bar if there is something to download.
models::ModelFile resolve_model(const std::string& path_or_name);

/// The networks in a folder, or those of a name in the list, with a progress bar likewise.
gfx::TrackerModel load_tracker_model(const std::string& path_or_name, gfx::Precision precision);

/// The same for a file or a name.
gfx::ReidModel load_reid_model(const std::string& path_or_name, gfx::Precision precision);

} // namespace fn::cli
