#include "gfx/vision/detail/tracker_roster.h"

#include <algorithm>

namespace fn::gfx::detail {

bool Roster::knows(TrackId id) const {
    return std::binary_search(m_ids.begin(), m_ids.end(), id);
}

void Roster::forget(std::uint64_t updates) {
    std::erase_if(m_changes, [&](const Change& change) { return change.updates < updates; });
}

void Roster::restart(std::span<const Track> tracks, const RosterCounts& counts) {
    m_ids.clear();
    for (const Track& track : tracks) m_ids.push_back(track.id);
    m_unseen = counts.tentative;
    m_followed = counts.followed;
    m_last_id = counts.last_id;
    for (const Change& change : m_changes) apply(change);
}

void Roster::record(const Change& change) {
    m_changes.push_back(change);
    apply(change);
}

void Roster::apply(const Change& change) {
    switch (change.kind) {
    case Kind::add:
        m_ids.push_back(change.value);
        m_last_id = change.value;
        ++m_followed;
        break;
    case Kind::remove: std::erase(m_ids, change.value); break;
    case Kind::wake: ++m_followed; break;
    case Kind::offer:
        m_followed += change.value;
        m_unseen += change.value;
        m_last_id += change.value;
        break;
    }
}

} // namespace fn::gfx::detail
