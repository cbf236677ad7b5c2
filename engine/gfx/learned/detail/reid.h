// A re-identification network as a tracker's describer of detections.
#pragma once

#include "gfx/nn/gpu_crops.h"
#include "gfx/nn/graph.h"
#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

namespace fn::gfx::detail {

/// Refuses a graph that does not take one colour picture and give one vector, and says how. No GL call.
FNGFX_EXPORT ReidModel make_reid_model(Graph graph, const CropsDesc& crops, Precision precision = Precision::fp32);

} // namespace fn::gfx::detail
