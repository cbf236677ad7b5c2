// GPU time for the stages of a frame, without a stall. It uses timestamps, so it works inside the host's own queries.
//
//     gpu_timer_begin(timer);
//     gpu_tracker_update(tracker, frame);
//     gpu_timer_mark(timer, "tracker");
//     gpu_timer_end(timer);
//     if (auto times = gpu_timer_poll(timer)) plot(times->stages);
#pragma once

#include "gfx/gpu_object.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

struct GpuTimerDesc {
    int max_stages = 16;      ///< Marks in one frame, at most 65,536.
    int frames_in_flight = 4; ///< Ended frames that can wait to be polled, at most 64.
};

struct GpuTimer : GpuObject {};

struct StageTime {
    std::string label;
    double microseconds = 0;
};

struct FrameTimes {
    std::uint64_t frame = 0;   ///< Counts `gpu_timer_end` calls from 0.
    std::uint64_t dropped = 0; ///< Frames so far that were overwritten before they were polled.
    std::vector<StageTime> stages;
};

FNGFX_EXPORT GpuTimer gpu_timer_create(const GpuTimerDesc& desc = {});

/// Starts a frame and its first stage. A frame that was begun and not ended is forgotten.
FNGFX_EXPORT Status gpu_timer_begin(GpuTimer& timer);
/// Ends the stage that has run since the last mark, gives it a name, and starts the next.
FNGFX_EXPORT Status gpu_timer_mark(GpuTimer& timer, std::string_view label);
/// Ends the frame at its last mark.
FNGFX_EXPORT Status gpu_timer_end(GpuTimer& timer);

/// The oldest frame that has finished and was not yet given, or `not_ready`. Never waits.
FNGFX_EXPORT Result<FrameTimes> gpu_timer_poll(GpuTimer& timer);
/// Waits for the newest ended frame and discards older ones; `not_ready` if there is none.
FNGFX_EXPORT Result<FrameTimes> gpu_timer_read(GpuTimer& timer);

FNGFX_EXPORT void gpu_timer_destroy(GpuTimer& timer);

} // namespace fn::gfx

#pragma pop_macro("Status")
