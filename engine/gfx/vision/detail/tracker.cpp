#include "gfx/vision/detail/tracker.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_course_bytes = 80; // Course in tracks.glsl.
constexpr int k_inspect_side = 64, k_inspect_group = 8;

struct ResultHeader {
    glm::vec2 pan;
    std::uint32_t live_count, unplaced;
};
static_assert(sizeof(ResultHeader) == k_tracks_offset && sizeof(Track) == 48 && sizeof(TrackRequest) == 48);
static_assert(sizeof(CameraMotion) == 24 && sizeof(TrackDetails) == 8);

std::unique_ptr<Method> make_method(Gpu& gpu, const TrackerParts& parts, const TrackBlocks& blocks) {
    const TrackerDesc& desc = parts.desc;
    if (desc.method == TrackerMethod::siamese) return desc.model->data->make(gpu, desc, blocks, parts.overflow());
    return desc.method == TrackerMethod::dcf ? make_dcf(gpu, desc) : make_ncc(gpu, desc);
}

Buffer empty_list(Gpu& gpu, int slots) {
    const std::vector<std::int32_t> none(slots, -1);
    return gpu.buffer(slots * sizeof(std::int32_t), none.data());
}

Buffer first_results(Gpu& gpu, const ResultLayout& layout) {
    Buffer results = gpu.buffer(layout.counts_at + sizeof(RosterCounts));
    const CameraMotion unknown;
    gpu.upload(results.part(layout.camera_at, sizeof(unknown)), &unknown);
    return results;
}

void rescale(std::span<TrackRequest> requests, glm::vec2 scale) {
    for (TrackRequest& request : requests) {
        for (Box* box : {&request.source, &request.start})
            *box = {box->x * scale.x, box->y * scale.y, box->w * scale.x, box->h * scale.y};
    }
}

} // namespace

Tracker::Tracker(Gpu& gpu, const TrackerDesc& desc)
    : m_layout(desc.max_tracks), m_parts{desc,
                                         Frames(gpu, desc),
                                         first_results(gpu, m_layout),
                                         gpu.buffer(desc.max_tracks * k_course_bytes),
                                         empty_list(gpu, desc.max_tracks),
                                         empty_list(gpu, desc.max_tracks)},
      m_method(make_method(gpu, m_parts, m_blocks)),
      m_rules((desc.rules == TrackerRules::identities ? make_identity_rules : make_overlap_rules)(gpu, m_parts)),
      m_requests(gpu.buffer(k_max_tracks * sizeof(TrackRequest))),
      m_appearance(gpu.texture(glm::ivec2(k_inspect_side), PixelFormat::rgba8)),
      m_response(gpu.texture(glm::ivec2(k_inspect_side), PixelFormat::rgba8)),
      m_stream(gpu, m_parts.results.bytes(), desc.frames_in_flight) {}

glm::ivec2 Tracker::picture_size(std::uint64_t frame) const {
    return m_parts.frames.size_at(m_parts.frames.place_of(frame));
}

BufferView Tracker::details_buffer() const {
    return m_parts.results.part(m_layout.camera_at, m_layout.details_bytes);
}

void Tracker::add(Gpu& gpu, const Picture& picture, std::span<TrackRequest> requests) {
    begin_from(gpu, picture, Edit::add, requests);
    for (const TrackRequest& request : requests) m_roster.add(m_parts.updates, request.id);
}

void Tracker::refresh(Gpu& gpu, const Picture& picture, TrackRequest request) {
    begin_from(gpu, picture, Edit::refresh, {&request, 1});
    m_roster.wake(m_parts.updates);
}

void Tracker::remove(Gpu& gpu, TrackId id) {
    const TrackRequest request{.id = id};
    edit(gpu, Edit::remove, {&request, 1});
    gpu.publish();
    m_roster.remove(m_parts.updates, id);
    m_edited = true;
}

void Tracker::update(Gpu& gpu, const Picture& picture) {
    const glm::ivec2 old_size = m_parts.frames.size();
    m_parts.frames.store(gpu, m_parts.frames.place_of(m_parts.updates), picture);
    if (old_size.x > 0 && old_size != picture.size)
        edit(gpu, Edit::rescale, {}, glm::vec2(picture.size) / glm::vec2(old_size));
    gpu.barrier_images();
    step(gpu,
         {m_parts.updates, true, static_cast<int>(std::min<std::int64_t>(m_roster.most(), m_parts.desc.max_tracks))});
    m_stream.submit(gpu, m_parts.results);

    ++m_parts.updates;
    m_edited = false;
    m_roster.forget(m_parts.updates - std::min<std::uint64_t>(m_parts.updates, m_parts.desc.frames_in_flight));
}

void Tracker::associate(Gpu& gpu, std::uint64_t frame, std::span<const Detection> detections, int most) {
    if (detections.empty()) return associate(gpu, frame, BoxSource{m_requests}, 0);
    gpu.lend(std::as_bytes(detections), [&](const BufferView& lent) {
        const BoxBuffer boxes{.buffer = lent,
                              .count = static_cast<int>(detections.size()),
                              .stride = sizeof(Detection),
                              .score_offset = offsetof(Detection, score),
                              .class_offset = offsetof(Detection, class_id)};
        associate(gpu, frame, inspect_boxes(gpu, boxes, k_max_tracks), most);
    });
}

void Tracker::associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int most) {
    const int fresh = std::min(most, m_parts.desc.max_tracks);
    bind_tracks(gpu, m_parts.live);
    m_rules->associate(gpu, frame, detections, fresh);
    start_fresh(gpu, m_parts.frames.place_of(frame), fresh);
    for (std::uint64_t later = frame + 1; later < m_parts.updates && fresh > 0; ++later) {
        gpu.barrier_images();
        step(gpu, {later, false, fresh});
    }
    gpu.publish();
    m_roster.offer(m_parts.updates, fresh);
    m_keyframe = frame;
    m_edited = true;
}

std::optional<TrackerResult> Tracker::poll(Gpu& gpu) {
    const auto readback = m_stream.poll(gpu);
    return readback ? std::optional(accept(*readback, readback->frame + 1)) : std::nullopt;
}

TrackerResult Tracker::read(Gpu& gpu) {
    Readback readback = m_parts.updates > 0 ? m_stream.read(gpu) : Readback();
    std::vector<std::byte> bytes;
    if (m_edited) {
        bytes.resize(m_parts.results.bytes());
        gpu.download(m_parts.results, bytes.data());
        readback.bytes = bytes;
    }
    return accept(readback, m_parts.updates + 1);
}

TrackPictures Tracker::inspect(Gpu& gpu, TrackId id) {
    bind_tracks(gpu, m_parts.live);
    m_method->use_inspector(gpu);
    gpu.uniform(1, id);
    gpu.bind_image(2, m_appearance);
    gpu.bind_image(3, m_response);
    gpu.dispatch(k_inspect_side / k_inspect_group, k_inspect_side / k_inspect_group);
    gpu.publish();
    return {{m_appearance.id()}, {m_response.id()}};
}

void Tracker::bind_tracks(Gpu& gpu, const Buffer& list) {
    m_blocks = {m_rules->followers(), list, m_parts.courses};
    m_blocks.bind(gpu);
}

void Tracker::edit(Gpu& gpu, Edit action, std::span<const TrackRequest> requests, glm::vec2 scale) {
    gpu.upload(m_requests.part(0, requests.size_bytes()), requests.data());
    bind_tracks(gpu, m_parts.live);
    m_rules->use_editor(gpu, m_requests);
    gpu.uniform(7, static_cast<int>(requests.size()));
    gpu.uniform(8, static_cast<int>(action));
    gpu.uniform(9, scale);
    gpu.dispatch(1);
}

void Tracker::begin_from(Gpu& gpu, const Picture& picture, Edit action, std::span<TrackRequest> requests) {
    m_parts.frames.store(gpu, m_parts.frames.spare(), picture);
    rescale(requests, m_parts.frames.scale(m_parts.frames.spare()));
    edit(gpu, action, requests);
    start_fresh(gpu, m_parts.frames.spare(), static_cast<int>(requests.size()));
    gpu.publish();
    m_edited = true;
}

void Tracker::start_fresh(Gpu& gpu, int place, int count) {
    if (count == 0) return;
    gpu.barrier_images();
    bind_tracks(gpu, m_parts.fresh);
    m_parts.frames.bind(gpu, place);
    m_method->start(gpu, count);
}

void Tracker::step(Gpu& gpu, const TrackerStep& step) {
    bind_tracks(gpu, step.all_tracks ? m_parts.live : m_parts.fresh);
    m_parts.frames.bind(gpu, m_parts.frames.place_of(step.frame));
    m_rules->begin_step(gpu, step);
    if (step.count > 0) m_method->move(gpu, step.count);
    gpu.barrier_images();
    m_rules->end_step(gpu, step);
}

/// The result shows the host's changes from before there had been `updates_shown` updates.
TrackerResult Tracker::accept(const Readback& readback, std::uint64_t updates_shown) {
    const auto header = readback.value<ResultHeader>();
    const auto tracks = readback.values<Track>(k_tracks_offset, m_parts.desc.max_tracks);
    const auto details =
        readback.values<TrackDetails>(m_layout.camera_at + sizeof(CameraMotion), m_parts.desc.max_tracks);
    std::vector<int> slots;
    for (int slot = 0; slot < m_parts.desc.max_tracks; ++slot) {
        if (tracks[slot].state != TrackState::empty) slots.push_back(slot);
    }
    std::sort(slots.begin(), slots.end(), [&](int a, int b) { return tracks[a].id < tracks[b].id; });

    TrackerResult result{readback.frame, readback.dropped, header.pan, header.unplaced, {}};
    for (const int slot : slots) {
        result.tracks.push_back(tracks[slot]);
        result.details.push_back(details[slot]);
    }
    result.camera = readback.value<CameraMotion>(m_layout.camera_at);
    result.overflowed = readback.value<OverflowWords>(m_layout.overflow_at).ever != 0;
    m_roster.forget(updates_shown);
    m_roster.restart(result.tracks, readback.value<RosterCounts>(m_layout.counts_at));
    return result;
}

} // namespace fn::gfx::detail
