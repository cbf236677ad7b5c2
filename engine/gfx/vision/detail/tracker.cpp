#include "gfx/vision/detail/tracker.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_course_bytes = 80;  // Course in tracks.glsl.
constexpr std::size_t k_trailer_bytes = 16; // After the tracks. Its last word is LAST_ID in roster.glsl.
constexpr int k_inspect_side = 64, k_inspect_group = 8;

struct ResultHeader {
    glm::vec2 pan;
    std::uint32_t live_count, unplaced;
};
static_assert(sizeof(ResultHeader) == k_tracks_offset && sizeof(Track) == 48 && sizeof(TrackRequest) == 48);

std::unique_ptr<Method> make_method(Gpu& gpu, const TrackerDesc& desc, const TrackBlocks& blocks) {
    if (desc.method == TrackerMethod::siamese) return desc.model->data->make(gpu, desc, blocks);
    return desc.method == TrackerMethod::dcf ? make_dcf(gpu, desc) : make_ncc(gpu, desc);
}

Buffer empty_list(Gpu& gpu, int slots) {
    const std::vector<std::int32_t> none(slots, -1);
    return gpu.buffer(slots * sizeof(std::int32_t), none.data());
}

void rescale(std::span<TrackRequest> requests, glm::vec2 scale) {
    for (TrackRequest& request : requests) {
        for (Box* box : {&request.source, &request.start})
            *box = {box->x * scale.x, box->y * scale.y, box->w * scale.x, box->h * scale.y};
    }
}

} // namespace

Tracker::Tracker(Gpu& gpu, const TrackerDesc& desc)
    : m_desc(desc), m_frames(gpu, desc), m_method(make_method(gpu, desc, m_blocks)),
      m_results(gpu.buffer(k_tracks_offset + desc.max_tracks * sizeof(Track) + k_trailer_bytes)),
      m_live(empty_list(gpu, desc.max_tracks)), m_fresh(empty_list(gpu, desc.max_tracks)),
      m_courses(gpu.buffer(desc.max_tracks * k_course_bytes)),
      m_history(gpu.buffer(sizeof(Box) * desc.max_tracks * (desc.max_delay + 1))),
      m_requests(gpu.buffer(k_max_tracks * sizeof(TrackRequest))),
      m_appearance(gpu.texture(glm::ivec2(k_inspect_side), PixelFormat::rgba8)),
      m_response(gpu.texture(glm::ivec2(k_inspect_side), PixelFormat::rgba8)),
      m_edit(gpu.kernel("vision/tracker/edit.comp")),
      m_associate(gpu.kernel("vision/tracker/associate.comp",
                             {{"MIN_SIZE", k_min_track_size}, {"MAX_SIZE", k_max_track_size}})),
      m_report(gpu.kernel("vision/tracker/report.comp")), m_stream(gpu, m_results.bytes(), desc.frames_in_flight) {}

glm::ivec2 Tracker::picture_size(std::uint64_t frame) const {
    return m_frames.size_at(m_frames.place_of(frame));
}

BufferView Tracker::buffer() const {
    return m_results.part(0, m_results.bytes() - k_trailer_bytes);
}

void Tracker::add(Gpu& gpu, const Picture& picture, std::span<TrackRequest> requests) {
    begin_from(gpu, picture, Edit::add, requests);
    for (const TrackRequest& request : requests) m_roster.add(m_updates, request.id);
}

void Tracker::refresh(Gpu& gpu, const Picture& picture, TrackRequest request) {
    begin_from(gpu, picture, Edit::refresh, {&request, 1});
}

void Tracker::remove(Gpu& gpu, TrackId id) {
    const TrackRequest request{.id = id};
    edit(gpu, Edit::remove, {&request, 1});
    gpu.publish();
    m_roster.remove(m_updates, id);
    m_edited = true;
}

void Tracker::update(Gpu& gpu, const Picture& picture) {
    const glm::ivec2 old_size = m_frames.size();
    m_frames.store(gpu, m_frames.place_of(m_updates), picture);
    if (old_size.x > 0 && old_size != picture.size)
        edit(gpu, Edit::rescale, {}, glm::vec2(picture.size) / glm::vec2(old_size));
    gpu.barrier_images();
    step(gpu, m_live, static_cast<int>(std::min<std::int64_t>(m_roster.most(), m_desc.max_tracks)), m_updates);
    m_stream.submit(gpu, m_results);

    ++m_updates;
    m_edited = false;
    m_roster.forget(m_updates - std::min<std::uint64_t>(m_updates, m_desc.frames_in_flight));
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
    const int place = m_frames.place_of(frame);
    use_roster_kernel(gpu, m_associate, frame);
    gpu.uniform(2, place);
    gpu.uniform(3, m_desc.min_iou);
    gpu.uniform(4, static_cast<unsigned>(m_desc.max_missed));
    gpu.uniform(5, glm::vec4(m_frames.size_at(place), m_frames.scale(place)));
    detections.bind(gpu, 4, 6);
    gpu.dispatch(1);

    const int fresh = std::min(most, m_desc.max_tracks);
    start_fresh(gpu, place, fresh);
    for (std::uint64_t later = frame + 1; later < m_updates && fresh > 0; ++later) {
        gpu.barrier_images();
        step(gpu, m_fresh, fresh, later);
    }
    gpu.publish();
    m_roster.offer(m_updates, fresh);
    m_keyframe = frame;
    m_edited = true;
}

std::optional<TrackerResult> Tracker::poll(Gpu& gpu) {
    const auto readback = m_stream.poll(gpu);
    return readback ? std::optional(accept(*readback, readback->frame + 1)) : std::nullopt;
}

TrackerResult Tracker::read(Gpu& gpu) {
    Readback readback = m_updates > 0 ? m_stream.read(gpu) : Readback();
    std::vector<std::byte> bytes;
    if (m_edited) {
        bytes.resize(m_results.bytes());
        gpu.download(m_results, bytes.data());
        readback.bytes = bytes;
    }
    return accept(readback, m_updates + 1);
}

TrackPictures Tracker::inspect(Gpu& gpu, TrackId id) {
    bind_tracks(gpu, m_live);
    m_method->use_inspector(gpu);
    gpu.uniform(1, id);
    gpu.bind_image(2, m_appearance);
    gpu.bind_image(3, m_response);
    gpu.dispatch(k_inspect_side / k_inspect_group, k_inspect_side / k_inspect_group);
    gpu.publish();
    return {{m_appearance.id()}, {m_response.id()}};
}

void Tracker::bind_tracks(Gpu& gpu, const Buffer& list) {
    m_blocks = {buffer(), list, m_courses};
    m_blocks.bind(gpu);
}

void Tracker::use_roster_kernel(Gpu& gpu, Kernel kernel, std::uint64_t frame) {
    gpu.use(kernel);
    bind_tracks(gpu, m_live);
    gpu.bind(3, m_history);
    gpu.bind(5, m_fresh);
    gpu.bind(6, m_results);
    gpu.uniform(1, static_cast<unsigned>(frame));
}

void Tracker::edit(Gpu& gpu, Edit action, std::span<const TrackRequest> requests, glm::vec2 scale) {
    gpu.upload(m_requests.part(0, requests.size_bytes()), requests.data());
    use_roster_kernel(gpu, m_edit, m_updates - 1);
    gpu.bind(4, m_requests);
    gpu.uniform(0, static_cast<int>(requests.size()));
    gpu.uniform(2, static_cast<int>(action));
    gpu.uniform(3, scale);
    gpu.dispatch(1);
}

void Tracker::begin_from(Gpu& gpu, const Picture& picture, Edit action, std::span<TrackRequest> requests) {
    m_frames.store(gpu, m_frames.spare(), picture);
    rescale(requests, m_frames.scale(m_frames.spare()));
    edit(gpu, action, requests);
    start_fresh(gpu, m_frames.spare(), static_cast<int>(requests.size()));
    gpu.publish();
    m_edited = true;
}

void Tracker::start_fresh(Gpu& gpu, int place, int count) {
    if (count == 0) return;
    gpu.barrier_images();
    bind_tracks(gpu, m_fresh);
    m_frames.bind(gpu, place);
    m_method->start(gpu, count);
}

void Tracker::step(Gpu& gpu, const Buffer& list, int count, std::uint64_t frame) {
    const int place = m_frames.place_of(frame);
    bind_tracks(gpu, list);
    m_frames.bind(gpu, place);
    if (count > 0) m_method->move(gpu, count);
    gpu.barrier_images();

    gpu.use(m_report);
    gpu.bind(3, m_history);
    gpu.uniform(0, &list == &m_live ? 1 : 0);
    gpu.uniform(1, static_cast<unsigned>(frame));
    gpu.uniform(2, place);
    gpu.dispatch(1);
    if (count > 0) m_method->learn(gpu, count);
}

/// The result shows the host's changes from before there had been `updates_shown` updates.
TrackerResult Tracker::accept(const Readback& readback, std::uint64_t updates_shown) {
    const auto header = readback.value<ResultHeader>();
    TrackerResult result{readback.frame, readback.dropped, header.pan, header.unplaced,
                         readback.values<Track>(k_tracks_offset, m_desc.max_tracks)};
    std::erase_if(result.tracks, [](const Track& track) { return track.state == TrackState::empty; });
    std::sort(result.tracks.begin(), result.tracks.end(), [](const Track& a, const Track& b) { return a.id < b.id; });
    m_roster.forget(updates_shown);
    m_roster.restart(result.tracks, readback.value<TrackId>(m_results.bytes() - sizeof(TrackId)));
    return result;
}

} // namespace fn::gfx::detail
