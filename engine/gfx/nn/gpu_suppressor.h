// Non-maximum suppression on its own, for any boxes on the GPU: a host's own decoder, or several detectors' together.
#pragma once

#include "gfx/gpu_boxes.h"
#include "gfx/gpu_object.h"

#include <cstdint>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

struct SuppressorDesc {
    int max_boxes = 4096;     ///< The most that a BoxBuffer may have room for, up to 262,144.
    int max_detections = 256; ///< The best are kept, up to 1,024.
    float min_score = 0;      ///< A box is kept if its score is above this, from 0 to 1.
    /// A box is dropped if its overlap with a better one of its class is above this, from 0 to 1.
    float nms_iou = 0.45f;
    bool across_classes = false; ///< A better box of any class drops it.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
};

struct SuppressorResult {
    std::uint64_t frame = 0;   ///< Which update this is, from 0.
    std::uint64_t dropped = 0; ///< Results so far that were overwritten before they were polled.
    bool truncated = false;    ///< There were more than `max_detections`.
    /// Best first; of equal scores, the earlier record.
    std::vector<Detection> detections = {};
    std::vector<std::uint32_t> sources = {}; ///< The record that each came from.
};

struct GpuSuppressor : GpuObject {};

FNGFX_EXPORT GpuSuppressor gpu_suppressor_create(const SuppressorDesc& desc = {});

/// For the updates that follow.
FNGFX_EXPORT Status gpu_suppressor_set_thresholds(GpuSuppressor& suppressor, float min_score, float nms_iou);

/// Queues the work, and does not wait. A box that is empty or not finite is dropped.
FNGFX_EXPORT Status gpu_suppressor_update(GpuSuppressor& suppressor, const BoxBuffer& boxes);

/// The last update's boxes, in a buffer that is laid out as `gpu_detector_buffer` is, and a std430 array with a `uint`
/// for each: the record that it came from. Both are the same for as long as the suppressor lives.
FNGFX_EXPORT BoxBuffer gpu_suppressor_boxes(const GpuSuppressor& suppressor);
FNGFX_EXPORT BufferView gpu_suppressor_sources(const GpuSuppressor& suppressor);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<SuppressorResult> gpu_suppressor_poll(GpuSuppressor& suppressor);
/// Waits for the result of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<SuppressorResult> gpu_suppressor_read(GpuSuppressor& suppressor);

FNGFX_EXPORT void gpu_suppressor_destroy(GpuSuppressor& suppressor);

} // namespace fn::gfx

#pragma pop_macro("Status")
