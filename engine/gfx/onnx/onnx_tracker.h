// Loads the networks of `TrackerMethod::siamese`. It makes no GL call, so any thread may load them.
#pragma once

#include "gfx/vision/gpu_tracker.h"

#include <string>

namespace fn::gfx {

/// From a folder that holds NanoTrack's `backbone.onnx` and `head.onnx`. Files that are missing, damaged or of another
/// kind give an empty model whose status says what is wrong.
TrackerModel onnx_load_tracker(const std::string& folder);

} // namespace fn::gfx
