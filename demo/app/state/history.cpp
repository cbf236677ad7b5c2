#include "app/state/history.h"

#include "tables/rows.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <complex>
#include <fstream>
#include <system_error>

namespace fn::app {

std::int64_t frame_key(const media::Frame& frame) {
    return std::llround(frame.time_ms * 1000);
}

std::optional<gfx::Box> History::Entry::find(gfx::TrackId id) const {
    const auto track = std::ranges::lower_bound(tracks, id, {}, &gfx::Track::id);
    if (track == tracks.end() || track->id != id || track->state != gfx::TrackState::tracked) return {};
    return track->box;
}

void History::record(const media::Frame& frame, std::span<const gfx::Track> tracks) {
    Entry& entry = m_frames[frame_key(frame)];
    m_boxes = m_boxes - entry.tracks.size() + tracks.size();
    entry = {frame.index, frame.time_ms, {tracks.begin(), tracks.end()}, entry.camera};
    while (std::max(m_boxes, m_frames.size()) > k_max_boxes)
        m_boxes -= m_frames.extract(m_frames.begin()).mapped().tracks.size();
}

void History::record_camera(const media::Frame& frame, const gfx::CameraMotion& camera) {
    if (const auto entry = m_frames.find(frame_key(frame)); entry != m_frames.end()) entry->second.camera = camera;
}

gfx::CameraMotion History::camera(const media::Frame& frame) const {
    const auto entry = m_frames.find(frame_key(frame));
    return entry == m_frames.end() ? gfx::CameraMotion() : entry->second.camera;
}

std::optional<gfx::Box> History::find(const media::Frame& frame, gfx::TrackId id) const {
    const auto entry = m_frames.find(frame_key(frame));
    return entry == m_frames.end() ? std::nullopt : entry->second.find(id);
}

std::vector<glm::vec2> History::trail(const media::Frame& frame, gfx::TrackId id, double duration_ms) const {
    // As complex numbers from the picture's middle, what was at p in an entry's frame is now at turn * p + shift.
    using Point = std::complex<float>;
    const Point middle(static_cast<float>(frame.width) / 2, static_cast<float>(frame.height) / 2);
    Point turn = 1, shift = 0;
    std::vector<glm::vec2> centres;
    for (auto entry = std::reverse_iterator(m_frames.upper_bound(frame_key(frame))); entry != m_frames.rend();
         ++entry) {
        const auto box = entry->second.find(id);
        if (!box || frame.time_ms - entry->second.time_ms > duration_ms) break;
        const Point centre = middle + shift + turn * (Point(box->x + box->w / 2, box->y + box->h / 2) - middle);
        centres.emplace_back(centre.real(), centre.imag());
        const gfx::CameraMotion& camera = entry->second.camera;
        shift += turn * Point(camera.shift.x, camera.shift.y);
        turn *= std::polar(camera.zoom, camera.roll);
    }
    return centres;
}

std::string History::save(const std::string& path) const {
    std::ofstream file(path, std::ios::binary);
    file << tables::track_header();
    for (const auto& [key, entry] : m_frames) file << tables::track_rows(entry.index, entry.time_ms, entry.tracks);
    file.close();
    if (!file) throw std::system_error(errno, std::generic_category(), path);
    if (m_boxes == 0) return "no boxes";
    const auto has_boxes = [](const auto& item) { return !item.second.tracks.empty(); };
    return std::to_string(m_boxes) + " boxes from frames " +
           std::to_string(std::find_if(m_frames.begin(), m_frames.end(), has_boxes)->second.index) + " to " +
           std::to_string(std::find_if(m_frames.rbegin(), m_frames.rend(), has_boxes)->second.index);
}

} // namespace fn::app
