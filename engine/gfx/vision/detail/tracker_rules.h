// What a set of rules adds to the tracker: the kernels that decide which tracks there are, and what the host sees.
#pragma once

#include "gfx/detail/boxes.h"
#include "gfx/detail/overflow.h"
#include "gfx/vision/detail/tracker_frames.h"
#include "gfx/vision/detail/tracker_method.h"
#include "gfx/vision/detail/tracker_roster.h"

namespace fn::gfx::detail {

/// The results are a header and the tracks; then, where a buffer can be bound, the camera's motion and the tracks'
/// details; again where one can be bound, the OverflowWords of its networks; and last the RosterCounts. slots.glsl has
/// the same places.
struct ResultLayout {
    std::size_t tracks_bytes, camera_at, details_bytes, overflow_at, counts_at;

    explicit ResultLayout(int slots)
        : tracks_bytes(k_tracks_offset + slots * sizeof(Track)), camera_at(round_up(tracks_bytes, k_max_alignment)),
          details_bytes(sizeof(CameraMotion) + slots * sizeof(TrackDetails)),
          overflow_at(round_up(camera_at + details_bytes, k_max_alignment)),
          counts_at(round_up(overflow_at + sizeof(OverflowWords), sizeof(RosterCounts))) {}
};

/// What the tracker lends to its rules, for as long as they live.
struct TrackerParts {
    TrackerDesc desc;
    Frames frames;
    Buffer results, courses;
    Buffer live, fresh; ///< The slots that the method follows, and those that have just begun or been refreshed.
    std::uint64_t updates = 0;

    [[nodiscard]] BufferView overflow() const {
        return results.part(ResultLayout(desc.max_tracks).overflow_at, sizeof(OverflowWords));
    }
};

/// A step moves tracks on to one frame: all of them in an update, or the fresh ones that are catching up.
struct TrackerStep {
    std::uint64_t frame;
    bool all_tracks;
    int count; ///< No more are listed.
};

/// In each call, blocks 0 to 2 are bound as for a method. The tracker puts barriers between the calls.
class Rules {
public:
    virtual ~Rules() = default;

    /// The tracks that the method moves.
    [[nodiscard]] virtual BufferView followers() const = 0;

    /// Uses a kernel that includes requests.glsl, and binds all it needs but that file's uniforms.
    virtual void use_editor(Gpu& gpu, const BufferView& requests) = 0;
    /// Matches, and lists the fresh tracks. No more than `fresh` can be.
    virtual void associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int fresh) = 0;
    /// Before the method moves, with the step's frame bound.
    virtual void begin_step(Gpu& /*gpu*/, const TrackerStep& /*step*/) {}
    virtual void end_step(Gpu& gpu, const TrackerStep& step) = 0;
};

std::unique_ptr<Rules> make_overlap_rules(Gpu& gpu, const TrackerParts& parts);
std::unique_ptr<Rules> make_identity_rules(Gpu& gpu, const TrackerParts& parts);

} // namespace fn::gfx::detail
