// The handles of loaded models.
#pragma once

#include "c/detail/handles.h"
#include "gfx/nn/graph.h"
#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<Graph> = "a graph";
template <>
inline constexpr const char* k_kind<TrackerModel> = "a tracker's model";
template <>
inline constexpr const char* k_kind<ReidModel> = "a re-identification model";

inline Precision precision_from_c(std::int32_t precision) {
    return choose(precision, "precision", {Precision::fp32, Precision::fp16});
}

} // namespace fn::gfx::c
