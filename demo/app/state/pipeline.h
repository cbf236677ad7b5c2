// Takes each frame through the tracker and the networks that work on its boxes, without ever waiting for the GPU.
//
// There are two pictures. While one is on show, the next is uploaded and its tracking is queued; when the tracker's
// result has arrived, the two change places. So the boxes on show always belong to the picture on show.
#pragma once

#include "app/state/networks.h"
#include "app/state/player.h"
#include "app/state/timings.h"
#include "app/state/tracking.h"

#include <variant>

namespace fn::app {

struct AddBox {
    gfx::Box box;
};
struct RemoveTrack {
    gfx::TrackId id = 0;
};
enum class ClearTracks { detected, all };

/// A change of the tracks. It has to wait until the tracker is at the picture on show.
using Edit = std::variant<AddBox, RemoveTrack, ClearTracks, TrackingMethod>;

class Pipeline {
public:
    /// What has changed of what is on show.
    struct News {
        bool picture = false;
        bool tracks = false;
        bool method = false;
        bool keyframe = false;  ///< A run of the detector has ended.
        gfx::TrackId added = 0; ///< The last box that was drawn, or the first that a source began with.
    };

    /// The last three are borrowed.
    Pipeline(const TrackingMethod& method, Networks& networks, Timings& timings, Messages& messages);

    /// For a new source, with `boxes` in its first frame, or else with so many of the built-in scene's objects.
    void restart(std::vector<gfx::Box> boxes, std::size_t scene_tracks);
    void edit(Edit change) { m_edits.push_back(std::move(change)); }

    /// Takes the result of the pass in flight. If none is left in flight, it makes the edits and hands in detections.
    News collect();
    /// Whether the tracker is at the picture on show. Only then can a pass be submitted, or a track inspected.
    bool between_passes() const { return m_pass == Pass::none; }
    /// Starts a pass over the player's next frame. If none is coming, the picture on show may need another.
    void submit(Player& player);
    /// Whether it has more to do even if no frame comes.
    bool busy(const Player& player) const;

    std::int64_t frames_shown() const { return m_frames_shown; }
    const Picture& shown() const { return m_shown; }
    const Tracking& tracking() const { return m_tracking; }
    gfx::TrackPictures inspect(gfx::TrackId id) { return m_tracking.inspect(id); }

private:
    enum class Pass {
        none,
        /// Detections show in the update after they are handed in. So that a first frame has its boxes when it goes on
        /// show, and in saved tracks, it gets this pass before the usual one. So does the frame after a seek or a loop.
        first_look,
        next_picture,
        shown_picture,
    };

    bool collect_pass(News& news);
    void apply(const Edit& change, News& news);
    bool hand_in_detections();
    void begin_next();
    void start_pass(Pass pass, bool keyframe);
    bool wants_second_pass(const Player& player) const;

    Detector& m_detector;
    Landmarks& m_landmarks;
    Timings& m_timings;
    Messages& m_messages;

    Picture m_shown, m_next;
    gfx::GpuImage m_planes; ///< A frame as it was decoded, on its way to m_next.
    std::int64_t m_frames_shown = 0;

    Tracking m_tracking;
    Pass m_pass = Pass::none; ///< The one in flight.
    std::vector<gfx::Box> m_first_boxes;
    std::size_t m_scene_tracks = 0;
    gfx::TrackId m_first_id = 0; ///< Of the first boxes, until it has been told.
    std::vector<Edit> m_edits;
    bool m_tracks_stale = false; ///< The tracker has been told more since its last update.
};

} // namespace fn::app
