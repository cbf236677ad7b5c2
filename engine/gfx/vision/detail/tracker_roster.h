// What the CPU knows about which tracks exist. Detections begin and retire tracks on the GPU, so this is the last
// result that came back, with the host's later changes applied to it.
#pragma once

#include "gfx/vision/gpu_tracker.h"

#include <algorithm>
#include <vector>

namespace fn::gfx::detail {

/// The end of the results, which is the tracker's own.
struct RosterCounts {
    std::uint32_t unused, tentative, followed;
    TrackId last_id;
};

class Roster {
public:
    [[nodiscard]] bool knows(TrackId id) const;
    [[nodiscard]] int known() const { return static_cast<int>(m_ids.size()); }
    /// The method follows no more tracks than this, and none has had an id above `last_id`.
    [[nodiscard]] std::int64_t most() const { return std::min(known() + m_unseen, m_followed); }
    [[nodiscard]] std::int64_t last_id() const { return m_last_id; }

    // Changes, each made when there had been `updates` updates.
    void add(std::uint64_t updates, TrackId id) { record({updates, Kind::add, id}); }
    void remove(std::uint64_t updates, TrackId id) { record({updates, Kind::remove, id}); }
    /// A refresh, of a track that may have been hidden.
    void wake(std::uint64_t updates) { record({updates, Kind::wake, 0}); }
    /// Detections, any of which may begin a track.
    void offer(std::uint64_t updates, std::uint32_t count) { record({updates, Kind::offer, count}); }

    /// Drops the changes that every result still to come will show: those made before there had been `updates`.
    void forget(std::uint64_t updates);
    /// Starts again from the GPU's tracks, by rising id, and applies the changes that are not forgotten.
    void restart(std::span<const Track> tracks, const RosterCounts& counts);

private:
    enum class Kind { add, remove, wake, offer };

    struct Change {
        std::uint64_t updates;
        Kind kind;
        std::uint32_t value;
    };

    void record(const Change& change);
    void apply(const Change& change);

    std::vector<TrackId> m_ids;
    std::vector<Change> m_changes;
    std::int64_t m_unseen = 0, m_followed = 0, m_last_id = 0;
};

} // namespace fn::gfx::detail
