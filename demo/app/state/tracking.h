// The tracker, and its tracks as they are in the frame on show.
#pragma once

#include "app/state/gpu.h"
#include "app/state/history.h"
#include "app/state/method_choice.h"
#include "media/shown_tracks.h"

#include "gfx/gpu_image.h"

#include <map>

namespace fn::app {

/// A frame on the CPU and on the GPU.
struct Picture {
    media::Frame frame;
    gfx::GpuImage image;
};

/// The calls that take the `shown` picture need the tracker to be at that picture, with no update in flight.
class Tracking {
public:
    static constexpr int k_max_tracks = k_max_window_tracks;

    explicit Tracking(const TrackingMethod& method);

    std::span<const gfx::Track> tracks() const { return m_tracks.visible; }
    const media::ShownTracks& shown() const { return m_tracks; }
    const gfx::Track* find(gfx::TrackId id) const;
    const History& history() const { return m_history; }
    const TrackingMethod& method() const { return m_method; }
    /// Whether a half has overflowed in the method's networks.
    bool overflowed() const { return m_overflowed; }
    /// The tracks on the GPU, under the tracker's own ids.
    gfx::BoxBuffer boxes() const { return gfx::gpu_tracker_boxes(m_tracker); }
    gfx::TrackId shown_id(gfx::TrackId tracker_id) const;

    gfx::TrackId add(const Picture& shown, const gfx::Box& box);
    void remove(gfx::TrackId id);
    /// Ends the tracks that a detector started, and those that were drawn too if `drawn` is set.
    void clear(bool drawn);
    /// The tracks carry on under their ids.
    void set_method(const Picture& shown, const TrackingMethod& method);

    /// Before the update for a picture that does not follow the last one. Each track goes to `known[id - 1]`, or past
    /// the end of those to where it was seen in that frame. Of the rest, detected ones end and drawn ones search.
    void jump(const Picture& picture, std::span<const std::optional<gfx::Box>> known);
    /// Queues the tracker's work, and gives the update's number.
    std::uint64_t update(const Picture& picture);
    /// For the last update or the one before it.
    void associate(std::uint64_t update, std::span<const gfx::Detection> detections);
    /// Takes the result of the oldest update in flight, which was for `frame`, if it has finished.
    bool collect(const media::Frame& frame);
    /// The same for a result that is not to be shown.
    bool discard() { return arrived(gfx::gpu_tracker_poll(m_tracker)); }

    /// What a track looks for and what it last saw; empty if it has ended.
    gfx::TrackPictures inspect(gfx::TrackId id);

private:
    struct Anchor {
        std::int64_t frame = 0;
        gfx::Box box;
    };

    gfx::TrackId tracker_id(gfx::TrackId shown_id) const;
    void forget_hidden();

    TrackingMethod m_method;
    gfx::GpuTracker m_tracker;
    media::ShownTracks m_tracks;
    bool m_overflowed = false;
    History m_history;
    /// Where each drawn box was drawn. Its track starts afresh whenever playback comes by again.
    std::map<gfx::TrackId, Anchor> m_anchors;
    std::int64_t m_last_frame = -1;
    bool m_follows_on = false; ///< The last update went from one frame to the next.

    // A new tracker counts from 1 again. Its first tracks are shown with the ids that they had, the rest above all.
    std::vector<gfx::TrackId> m_kept_ids;
    gfx::TrackId m_id_offset = 0;
    gfx::TrackId m_highest_id = 0;
};

} // namespace fn::app
