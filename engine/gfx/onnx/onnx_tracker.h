// Loads a tracker's networks. It makes no GL call, so any thread may load them.
#pragma once

#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

#include <string>

namespace fn::gfx {

/// For `TrackerMethod::siamese`, from a folder that holds NanoTrack's `backbone.onnx` and `head.onnx`. Files that are
/// missing, damaged or of another kind give an empty model whose status says what is wrong.
FNGFX_EXPORT TrackerModel onnx_load_tracker(const std::string& folder, Precision precision = Precision::fp32);

/// For `TrackerDesc::reid`: a network that takes one crop and gives one vector, such as OSNet. It is given the box
/// stretched to its input, as RGB with ImageNet's mean and deviation. Any other file gives an empty model, as above.
FNGFX_EXPORT ReidModel onnx_load_reid(const std::string& path, Precision precision = Precision::fp32);

} // namespace fn::gfx
