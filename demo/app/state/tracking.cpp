#include "app/state/tracking.h"

#include "app/state/gpu.h"

#include <algorithm>
#include <utility>

namespace fn::app {

Tracking::Tracking(const TrackingMethod& method) : m_method(method), m_tracker(make_tracker(method)) {}

gfx::TrackId Tracking::shown_id(gfx::TrackId tracker_id) const {
    return tracker_id <= m_kept_ids.size() ? m_kept_ids[tracker_id - 1] : tracker_id + m_id_offset;
}

gfx::TrackId Tracking::tracker_id(gfx::TrackId shown_id) const {
    const auto kept = std::ranges::find(m_kept_ids, shown_id);
    return kept != m_kept_ids.end() ? static_cast<gfx::TrackId>(kept - m_kept_ids.begin()) + 1 : shown_id - m_id_offset;
}

const gfx::Track* Tracking::find(gfx::TrackId id) const {
    const auto track = std::ranges::find(m_tracks.visible, id, &gfx::Track::id);
    return track == m_tracks.visible.end() ? nullptr : &*track;
}

gfx::TrackId Tracking::add(const Picture& shown, const gfx::Box& box) {
    m_highest_id = shown_id(*checked(gfx::gpu_tracker_add(m_tracker, shown.image, box)));
    m_tracks.visible.push_back({.box = box, .score = 1, .state = gfx::TrackState::tracked, .id = m_highest_id});
    m_anchors[m_highest_id] = {frame_key(shown.frame), box};
    m_history.record(shown.frame, m_tracks.visible);
    return m_highest_id;
}

// A detector may have retired a track since the last result. The tracker then refuses to remove, refresh or inspect
// it, which needs no report.
void Tracking::remove(gfx::TrackId id) {
    if (!find(id)) return;
    gfx::gpu_tracker_remove(m_tracker, tracker_id(id));
    std::erase_if(m_tracks.visible, [id](const gfx::Track& track) { return track.id == id; });
    m_anchors.erase(id);
}

void Tracking::forget_hidden() {
    for (const gfx::Track& track : std::exchange(m_tracks.hidden, {}))
        gfx::gpu_tracker_remove(m_tracker, tracker_id(track.id));
}

void Tracking::clear(bool drawn) {
    forget_hidden();
    for (const gfx::Track& track : std::vector(m_tracks.visible))
        if (drawn || !m_anchors.contains(track.id)) remove(track.id);
}

void Tracking::set_method(const Picture& shown, const TrackingMethod& method) {
    gfx::GpuTracker tracker = make_tracker(method);

    const gfx::Box whole{0, 0, static_cast<float>(shown.frame.width), static_cast<float>(shown.frame.height)};
    std::vector<gfx::TrackDesc> starts;
    std::vector<gfx::TrackId> kept_ids;
    for (const gfx::Track& track : m_tracks.visible) {
        if (gfx::box_iou(track.box, whole) <= 0) continue;
        starts.push_back({.box = track.box, .class_id = track.class_id});
        kept_ids.push_back(track.id);
    }
    if (!starts.empty()) checked(gfx::gpu_tracker_add(tracker, shown.image, starts));

    m_method = method;
    m_tracker = std::move(tracker);
    m_tracks.hidden.clear();
    m_kept_ids = std::move(kept_ids);
    std::erase_if(m_tracks.visible, [&](const gfx::Track& track) { return gfx::box_iou(track.box, whole) <= 0; });
    m_id_offset = m_highest_id - static_cast<gfx::TrackId>(m_kept_ids.size());
}

void Tracking::jump(const Picture& picture, std::span<const std::optional<gfx::Box>> known) {
    forget_hidden();
    for (const gfx::Track& track : std::vector(m_tracks.visible)) {
        const auto box = track.id <= known.size() ? known[track.id - 1] : m_history.find(picture.frame, track.id);
        if (box)
            gfx::gpu_tracker_refresh(m_tracker, tracker_id(track.id), picture.image, *box);
        else if (!m_anchors.contains(track.id))
            remove(track.id);
    }
}

std::uint64_t Tracking::update(const Picture& picture) {
    for (const auto& [id, anchor] : m_anchors) {
        if (anchor.frame == frame_key(picture.frame) && anchor.frame != m_last_frame && find(id))
            gfx::gpu_tracker_refresh(m_tracker, tracker_id(id), picture.image, anchor.box);
    }
    m_follows_on = !picture.frame.jump && m_last_frame != frame_key(picture.frame);
    m_last_frame = frame_key(picture.frame);
    return *checked(gfx::gpu_tracker_update(m_tracker, picture.image));
}

void Tracking::associate(std::uint64_t update, std::span<const gfx::Detection> detections) {
    check(gfx::gpu_tracker_associate(m_tracker, update, detections));
}

bool Tracking::collect(const media::Frame& frame) {
    auto result = gfx::gpu_tracker_poll(m_tracker);
    if (!arrived(result)) return false;
    m_overflowed = result->overflowed;
    for (gfx::Track& track : result->tracks) {
        track.id = shown_id(track.id);
        m_highest_id = std::max(m_highest_id, track.id);
    }
    m_tracks = media::shown_tracks(*result, m_method.rules);
    m_history.record(frame, m_tracks.visible);
    if (m_follows_on) m_history.record_camera(frame, result->camera);
    return true;
}

gfx::TrackPictures Tracking::inspect(gfx::TrackId id) {
    return find(id) ? gfx::gpu_tracker_inspect(m_tracker, tracker_id(id)).value : gfx::TrackPictures{};
}

} // namespace fn::app
