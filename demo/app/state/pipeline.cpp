#include "app/state/pipeline.h"

#include "media/gpu_frame.h"
#include "media/scene.h"

#include <algorithm>
#include <utility>

namespace fn::app {
namespace {

/// None for an object that is behind another, from which its track would learn the wrong look.
std::vector<std::optional<gfx::Box>> clear_scene_boxes(std::int64_t index, std::size_t count) {
    const std::vector<gfx::Box> boxes = media::scene_boxes(index);
    std::vector<std::optional<gfx::Box>> clear(count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto covers = [&](const gfx::Box& nearer) { return gfx::box_iou(nearer, boxes[i]) > 0; };
        if (std::ranges::none_of(std::span(boxes).first(i), covers)) clear[i] = boxes[i];
    }
    return clear;
}

} // namespace

Pipeline::Pipeline(const TrackingMethod& method, Networks& networks, Timings& timings, Messages& messages)
    : m_detector(networks.detector), m_landmarks(networks.landmarks), m_timings(timings), m_messages(messages),
      m_tracking(method) {}

void Pipeline::restart(std::vector<gfx::Box> boxes, std::size_t scene_tracks) {
    m_tracking = Tracking(m_tracking.method());
    m_first_boxes = std::move(boxes);
    for (std::size_t i = 0; i < scene_tracks; ++i) m_first_boxes.push_back(media::scene_boxes(0)[i]);
    m_scene_tracks = scene_tracks;
    m_first_id = 0;
    std::erase_if(m_edits, [](const Edit& change) { return !std::holds_alternative<TrackingMethod>(change); });
    m_pass = Pass::none;
    m_frames_shown = 0;
    m_tracks_stale = false;
    m_detector.shapes.forget();
    m_detector.discard_runs();
}

Pipeline::News Pipeline::collect() {
    News news;
    if (!between_passes() && !collect_pass(news)) return news;
    for (const Edit& change : std::exchange(m_edits, {})) m_messages.attempt([&] { apply(change, news); });
    news.keyframe |= hand_in_detections();
    return news;
}

/// Says whether the tracker is now at the picture on show.
bool Pipeline::collect_pass(News& news) {
    const Pass pass = std::exchange(m_pass, Pass::none); // and so it stays if a call throws
    if (pass == Pass::first_look) {
        news.keyframe = hand_in_detections();
        if (m_detector.waiting() || !m_tracking.discard())
            m_pass = pass;
        else
            start_pass(Pass::next_picture, false);
        return false;
    }
    // The GPU works in order, so once the points have arrived the tracks have too.
    if (!m_landmarks.collect(m_tracking) ||
        !m_tracking.collect(pass == Pass::next_picture ? m_next.frame : m_shown.frame)) {
        m_pass = pass;
        return false;
    }
    m_detector.shapes.attach(m_tracking.tracks());
    news.tracks = true;
    if (pass == Pass::next_picture) {
        std::swap(m_shown, m_next);
        ++m_frames_shown;
        news.picture = true;
        news.added = std::exchange(m_first_id, 0);
    }
    return true;
}

void Pipeline::apply(const Edit& change, News& news) {
    if (const auto* add = std::get_if<AddBox>(&change)) {
        news.added = m_tracking.add(m_shown, add->box);
        m_landmarks.request();
    } else if (const auto* remove = std::get_if<RemoveTrack>(&change)) {
        m_tracking.remove(remove->id);
    } else if (const auto* which = std::get_if<ClearTracks>(&change)) {
        m_tracking.clear(*which == ClearTracks::all);
    } else {
        m_tracking.set_method(m_shown, std::get<TrackingMethod>(change));
        m_detector.discard_runs();
        m_tracks_stale = news.method = true;
    }
    news.tracks = true;
}

// The GPU works in order, so a run has finished by the time that the next update has: none is more than one late.
bool Pipeline::hand_in_detections() {
    bool any = false;
    while (const auto result = m_detector.collect()) {
        m_timings.measure(Stage::tracker, [&] { m_tracking.associate(result->frame, result->detections); });
        m_tracks_stale = any = true;
    }
    return any;
}

// Detections show in the update after they are handed in. If no frame is coming, the one on show is used again.
bool Pipeline::wants_second_pass(const Player& player) const {
    return m_frames_shown > 0 && !player.expects_frame() &&
           (m_tracks_stale || m_detector.requested() || m_landmarks.requested());
}

void Pipeline::submit(Player& player) {
    if (player.next(m_next.frame))
        begin_next();
    else if (wants_second_pass(player))
        start_pass(Pass::shown_picture, m_detector.requested() && m_detector.take_turn());
}

void Pipeline::begin_next() {
    m_timings.measure(Stage::upload, [&] { media::upload_rgb(m_next.frame, m_next.image, m_planes); });
    if (m_next.frame.jump) {
        m_tracking.jump(m_next, clear_scene_boxes(m_next.frame.index, m_scene_tracks));
        m_detector.discard_runs();
    }
    for (const gfx::Box& box : std::exchange(m_first_boxes, {})) {
        m_messages.attempt([&] {
            const gfx::TrackId id = m_tracking.add(m_next, box);
            if (m_first_id == 0) m_first_id = id;
        });
    }
    const bool is_first = m_frames_shown == 0 || m_next.frame.jump;
    if (is_first) m_detector.request();
    const bool keyframe = m_detector.take_turn();
    start_pass(is_first && keyframe ? Pass::first_look : Pass::next_picture, keyframe);
}

void Pipeline::start_pass(Pass pass, bool keyframe) {
    const Picture& picture = pass == Pass::shown_picture ? m_shown : m_next;
    m_tracks_stale = false;
    std::uint64_t update = 0;
    m_timings.measure(Stage::tracker, [&] { update = m_tracking.update(picture); });
    m_pass = pass;
    if (m_landmarks.ready() && pass != Pass::first_look)
        m_timings.measure(Stage::points, [&] { m_landmarks.run(picture.image, m_tracking); });
    if (keyframe) m_timings.measure(Stage::detector, [&] { m_detector.run(picture.image, update); });
}

bool Pipeline::busy(const Player& player) const {
    return !between_passes() || !m_edits.empty() || m_detector.waiting() || wants_second_pass(player);
}

} // namespace fn::app
