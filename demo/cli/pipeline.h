// The work of fngfx track on one frame: the tracker, and the keyframes that are on their way to it.
#pragma once

#include "cli/detector.h"
#include "media/frame.h"
#include "tables/detections.h"

#include "gfx/vision/gpu_tracker.h"

#include <deque>

namespace fn::cli {

/// Each frame is loaded, started and finished. The next may be loaded before it is finished, so that the CPU copies
/// while the GPU tracks. The tracker gets the same calls either way, so the results do not depend on timing.
class Pipeline {
public:
    /// `boxes` are the objects of frame 0. Keyframes come from `detector` or `table`, which are borrowed, or null.
    Pipeline(const TrackArgs& args, gfx::Precision precision, const std::vector<gfx::Box>& boxes, Detector* detector,
             const tables::DetectionTable* table);

    void load(const media::Frame& frame);
    /// Queues the work on the frame that was loaded last.
    void start();
    /// Waits for the tracks of the frame that was started last. Warns, once, if a half overflowed.
    gfx::TrackerResult finish();

private:
    struct Keyframe {
        std::int64_t frame;
        std::uint64_t update; ///< The tracker's number for the frame, which does not count lost ones.
        std::vector<gfx::Detection> detections;
    };

    void find_keyframe(std::uint64_t update);

    std::vector<gfx::TrackDesc> m_first_tracks;
    Detector* m_detector;
    const tables::DetectionTable* m_table;
    std::optional<int> m_every;
    int m_delay;
    std::deque<Keyframe> m_waiting;
    std::int64_t m_frame = 0, m_started_frame = 0;
    std::string m_tracker_models; ///< Their names, for a warning.
    bool m_told_overflowed = false;
    gfx::GpuImage m_planes, m_picture;
    gfx::GpuTracker m_tracker;
};

} // namespace fn::cli
