// The tracks and the camera's motion in the frames that have been shown: for trails, for picking tracks up after a
// seek, and for saving.
#pragma once

#include "gfx/vision/gpu_tracker.h"
#include "media/frame.h"

#include <map>

namespace fn::app {

/// Tells the frames of a source apart. It is their time, since a seek may only estimate their number.
std::int64_t frame_key(const media::Frame& frame);

class History {
public:
    /// Past this many boxes, or frames, the earliest frames are forgotten.
    static constexpr std::size_t k_max_boxes = 2'000'000;

    /// Replaces what an earlier pass over the frame left. `tracks` are by rising id.
    void record(const media::Frame& frame, std::span<const gfx::Track> tracks);

    /// How the background moved into a frame that has been recorded.
    void record_camera(const media::Frame& frame, const gfx::CameraMotion& camera);
    /// With no confidence if it is not known.
    gfx::CameraMotion camera(const media::Frame& frame) const;

    /// Where the track was in that frame, if it was on its object.
    std::optional<gfx::Box> find(const media::Frame& frame, gfx::TrackId id) const;

    /// The track's centres over the `duration_ms` that end at `frame`, newest first, as far back as it was held.
    /// Each has moved with the background since, so a trail is the object's way and not the camera's.
    std::vector<glm::vec2> trail(const media::Frame& frame, gfx::TrackId id, double duration_ms) const;

    /// Writes the table that `fngfx track` prints, and describes what it holds.
    std::string save(const std::string& path) const;

private:
    struct Entry {
        std::int64_t index = 0;
        double time_ms = 0;
        std::vector<gfx::Track> tracks;
        gfx::CameraMotion camera;

        std::optional<gfx::Box> find(gfx::TrackId id) const;
    };

    std::map<std::int64_t, Entry> m_frames; ///< By frame_key.
    std::size_t m_boxes = 0;
};

} // namespace fn::app
