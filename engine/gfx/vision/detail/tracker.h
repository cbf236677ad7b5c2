// A tracker's state and the order of its kernels. Arguments have been checked by gpu_tracker.cpp.
#pragma once

#include "gfx/detail/result_stream.h"
#include "gfx/vision/detail/tracker_rules.h"

namespace fn::gfx::detail {

/// A box from the host, in the pixels of the picture that it came with. Request in requests.glsl.
struct alignas(16) TrackRequest {
    Box source, start;
    std::int32_t class_id = k_no_class;
    TrackId id = 0;
};

class Tracker {
public:
    Tracker(Gpu& gpu, const TrackerDesc& desc);

    [[nodiscard]] const TrackerDesc& desc() const { return m_parts.desc; }
    [[nodiscard]] const Method& method() const { return *m_method; }
    [[nodiscard]] const Rules& rules() const { return *m_rules; }
    [[nodiscard]] const Roster& roster() const { return m_roster; }
    [[nodiscard]] std::uint64_t updates() const { return m_parts.updates; }
    /// The frame of the last `associate`, or 0.
    [[nodiscard]] std::uint64_t keyframe() const { return m_keyframe; }
    [[nodiscard]] glm::ivec2 picture_size(std::uint64_t frame) const;
    [[nodiscard]] BufferView buffer() const { return m_parts.results.part(0, m_layout.tracks_bytes); }
    [[nodiscard]] BufferView details_buffer() const;

    void add(Gpu& gpu, const Picture& picture, std::span<TrackRequest> requests);
    void refresh(Gpu& gpu, const Picture& picture, TrackRequest request);
    void remove(Gpu& gpu, TrackId id);
    void update(Gpu& gpu, const Picture& picture);
    /// No more than `most` of the detections are in use and can be followed.
    void associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int most);
    void associate(Gpu& gpu, std::uint64_t frame, std::span<const Detection> detections, int most);

    std::optional<TrackerResult> poll(Gpu& gpu);
    TrackerResult read(Gpu& gpu);
    TrackPictures inspect(Gpu& gpu, TrackId id);

private:
    /// As in requests.glsl.
    enum class Edit { add, refresh, remove, rescale };

    void bind_tracks(Gpu& gpu, const Buffer& list);
    void edit(Gpu& gpu, Edit action, std::span<const TrackRequest> requests, glm::vec2 scale = glm::vec2(1));
    void begin_from(Gpu& gpu, const Picture& picture, Edit action, std::span<TrackRequest> requests);
    void start_fresh(Gpu& gpu, int place, int count);
    void step(Gpu& gpu, const TrackerStep& step);
    TrackerResult accept(const Readback& readback, std::uint64_t updates_shown);

    ResultLayout m_layout;
    TrackerParts m_parts;
    Roster m_roster;
    TrackBlocks m_blocks;
    std::unique_ptr<Method> m_method;
    std::unique_ptr<Rules> m_rules;
    Buffer m_requests;
    Texture m_appearance, m_response;
    ResultStream m_stream;
    std::uint64_t m_keyframe = 0;
    bool m_edited = true; ///< Since the last update.
};

struct TrackerState : State {
    std::optional<Tracker> tracker;
};

} // namespace fn::gfx::detail
