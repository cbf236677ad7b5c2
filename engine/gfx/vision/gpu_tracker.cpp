// The tracker's calls check their arguments; detail/tracker.cpp does the work.
#include "gfx/vision/gpu_tracker.h"

#include "gfx/vision/detail/tracker.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

Tracker& tracker_of(Gpu& gpu, const GpuTracker& object) {
    return *gpu.state<TrackerState>(object).tracker;
}

std::string describe(const Box& box) {
    return text(box.x, ",", box.y, ",", box.w, ",", box.h);
}

void require_finite(const Box& box) {
    if (!std::isfinite(box.x) || !std::isfinite(box.y) || !std::isfinite(box.w) || !std::isfinite(box.h))
        refuse(StatusCode::invalid_argument, "the box ", describe(box), " is not finite");
}

/// Why a finite box cannot be followed in a picture of this size, if it cannot. The kernels have the same rule.
Status check_box(const Box& box, glm::ivec2 size) {
    const auto fault = [&](StatusCode code, const auto&... parts) {
        return Status{code, text("the box ", describe(box), parts...)};
    };
    if (std::min(box.w, box.h) < k_min_track_size)
        return fault(StatusCode::invalid_argument, " is too small; the minimum size is ",
                     glm::ivec2(static_cast<int>(k_min_track_size)), " pixels");
    if (std::max(box.w, box.h) > k_max_track_size)
        return fault(StatusCode::limit_exceeded, " is too large; the limit is ", static_cast<int>(k_max_track_size),
                     " pixels a side");
    const glm::vec2 end(size);
    if (box.x >= end.x || box.y >= end.y || box.x + box.w <= 0 || box.y + box.h <= 0)
        return fault(StatusCode::invalid_argument, " lies outside the picture, which is ", size);
    return {};
}

Box checked(const Box& box, const Picture& picture) {
    require_finite(box);
    pass_on(check_box(box, picture.size));
    return box;
}

void require_track(const Tracker& tracker, TrackId id) {
    require(tracker.roster().knows(id), "there is no track ", id);
}

void require_ids(const Tracker& tracker, std::size_t count) {
    require_at_most(tracker.roster().last_id() + count, UINT32_MAX, "the number of ids that the tracker has used");
}

std::vector<TrackId> add(Gpu& gpu, Tracker& tracker, const ImageView& image, std::span<const TrackDesc> tracks) {
    const Picture picture = gpu.inspect(image);
    require_at_most(tracker.roster().known() + tracks.size(), tracker.desc().max_tracks, "the number of tracks");
    require_ids(tracker, tracks.size());
    std::vector<TrackRequest> requests;
    std::vector<TrackId> ids;
    for (const TrackDesc& track : tracks) {
        require(track.class_id >= k_no_class, "the class is ", track.class_id, "; it must be 0 or more, or k_no_class");
        ids.push_back(static_cast<TrackId>(tracker.roster().last_id() + 1 + std::ssize(ids)));
        requests.push_back({checked(track.box, picture), checked(track.start.value_or(track.box), picture),
                            track.class_id, ids.back()});
    }
    if (!requests.empty()) tracker.add(gpu, picture, requests);
    return ids;
}

void require_keyframe(const Tracker& tracker, std::uint64_t frame) {
    require(tracker.updates() > 0, "there has been no update yet");
    const std::uint64_t last = tracker.updates() - 1;
    require(frame <= last, "frame ", frame, " is later than the last update, ", last);
    if (std::cmp_greater(last - frame, tracker.desc().max_delay)) {
        refuse(StatusCode::limit_exceeded, "the detections of frame ", frame, " are ", last - frame,
               " frames late; the limit is max_delay, ", tracker.desc().max_delay);
    }
    require(frame >= tracker.keyframe(), "frame ", frame, " is before the last call's, ", tracker.keyframe());
}

void check_rules(const TrackerDesc& desc) {
    const bool identities = desc.rules == TrackerRules::identities;
    require(identities || desc.rules == TrackerRules::overlap, static_cast<int>(desc.rules), " is not a TrackerRules");
    require_range(desc.remember, 0, INT32_MAX, "remember");
    if (desc.scores) {
        const auto [least, top] = *desc.scores;
        require(std::isfinite(least) && std::isfinite(top) && least <= top, "the scores are from ", least, " to ", top,
                "; they must be finite, with the least first");
    }
    if (desc.reid == nullptr) return;
    pass_on(desc.reid->status);
    require(static_cast<bool>(*desc.reid), "reid is empty; it comes from onnx_load_reid");
    require(identities, "reid needs TrackerRules::identities");
}

} // namespace

GpuTracker gpu_tracker_create(const TrackerDesc& desc) {
    return create<GpuTracker>("gpu_tracker_create", [&](Gpu& gpu, GpuTracker& tracker) {
        require(desc.method >= TrackerMethod::dcf && desc.method <= TrackerMethod::siamese,
                static_cast<int>(desc.method), " is not a TrackerMethod");
        if (desc.method == TrackerMethod::siamese) {
            if (desc.model != nullptr) pass_on(desc.model->status);
            require(desc.model != nullptr && *desc.model, "siamese needs a model, from onnx_load_tracker");
        }
        require_range(desc.max_tracks, 1, k_max_tracks, "max_tracks");
        require_range(desc.max_delay, 0, k_max_track_delay, "max_delay");
        require_range(desc.max_missed, 1, INT32_MAX, "max_missed");
        require(desc.min_iou > 0 && desc.min_iou <= 1, "min_iou is ", desc.min_iou, "; it must be above 0, up to 1");
        require(desc.lost_below >= 0 && desc.lost_below <= 1, "lost_below is ", desc.lost_below,
                "; it must be from 0 to 1");
        check_rules(desc);
        gpu.attach<TrackerState>(tracker).tracker.emplace(gpu, desc);
    });
}

Result<TrackId> gpu_tracker_add(GpuTracker& tracker, const ImageView& image, const Box& box) {
    return fetch<TrackId>("gpu_tracker_add", [&](Gpu& gpu) {
        const TrackDesc track{box};
        return add(gpu, tracker_of(gpu, tracker), image, {&track, 1}).front();
    });
}

Result<std::vector<TrackId>> gpu_tracker_add(GpuTracker& tracker, const ImageView& image,
                                             std::span<const TrackDesc> tracks) {
    return fetch<std::vector<TrackId>>("gpu_tracker_add",
                                       [&](Gpu& gpu) { return add(gpu, tracker_of(gpu, tracker), image, tracks); });
}

Status gpu_tracker_refresh(GpuTracker& tracker, TrackId id, const ImageView& image, const Box& box) {
    return call("gpu_tracker_refresh", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        require_track(state, id);
        const Picture picture = gpu.inspect(image);
        state.refresh(gpu, picture, {.source = checked(box, picture), .start = box, .id = id});
    });
}

Status gpu_tracker_remove(GpuTracker& tracker, TrackId id) {
    return call("gpu_tracker_remove", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        require_track(state, id);
        state.remove(gpu, id);
    });
}

Result<std::uint64_t> gpu_tracker_update(GpuTracker& tracker, const ImageView& image) {
    return fetch<std::uint64_t>("gpu_tracker_update", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        state.update(gpu, gpu.inspect(image));
        return state.updates() - 1;
    });
}

Status gpu_tracker_associate(GpuTracker& tracker, std::uint64_t frame, std::span<const Detection> detections) {
    return call("gpu_tracker_associate", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        require_keyframe(state, frame);
        require_at_most(detections.size(), k_max_tracks, "the number of detections");
        require_ids(state, detections.size());
        int usable = 0;
        for (const Detection& detection : detections) {
            require_finite(detection.box);
            require(detection.class_id >= 0, "a detection's class is ", detection.class_id, "; it must be 0 or more");
            require(state.desc().rules == TrackerRules::overlap || std::isfinite(detection.score),
                    "a detection's score is ", detection.score, "; it must be finite");
            if (check_box(detection.box, state.picture_size(frame))) ++usable;
        }
        state.associate(gpu, frame, detections, usable);
    });
}

Status gpu_tracker_associate_boxes(GpuTracker& tracker, std::uint64_t frame, const BoxBuffer& detections) {
    return call("gpu_tracker_associate_boxes", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        require_keyframe(state, frame);
        require(detections.buffer.id != state.buffer().id, "the boxes are this tracker's own");
        state.associate(gpu, frame, inspect_boxes(gpu, detections, k_max_tracks), detections.count);
    });
}

Result<TrackerResult> gpu_tracker_poll(GpuTracker& tracker) {
    return fetch<TrackerResult>("gpu_tracker_poll", [&](Gpu& gpu) { return tracker_of(gpu, tracker).poll(gpu); });
}

Result<TrackerResult> gpu_tracker_read(GpuTracker& tracker) {
    return fetch<TrackerResult>("gpu_tracker_read", [&](Gpu& gpu) { return tracker_of(gpu, tracker).read(gpu); });
}

BufferView gpu_tracker_buffer(const GpuTracker& tracker) {
    const auto* state = peek<TrackerState>(tracker);
    return state != nullptr ? state->tracker->buffer() : BufferView();
}

BufferView gpu_tracker_details_buffer(const GpuTracker& tracker) {
    const auto* state = peek<TrackerState>(tracker);
    return state != nullptr ? state->tracker->details_buffer() : BufferView();
}

BoxBuffer gpu_tracker_boxes(const GpuTracker& tracker) {
    const auto* state = peek<TrackerState>(tracker);
    if (state == nullptr) return {};
    static_assert(static_cast<int>(TrackState::tracked) == 1);
    return {.buffer = state->tracker->buffer(),
            .count = state->tracker->desc().max_tracks,
            .stride = sizeof(Track),
            .offset = k_tracks_offset,
            .score_offset = k_tracks_offset + offsetof(Track, score),
            .class_offset = k_tracks_offset + offsetof(Track, class_id),
            .id_offset = k_tracks_offset + offsetof(Track, id),
            .state_offset = k_tracks_offset + offsetof(Track, state)};
}

Result<TrackPictures> gpu_tracker_inspect(GpuTracker& tracker, TrackId id) {
    return fetch<TrackPictures>("gpu_tracker_inspect", [&](Gpu& gpu) {
        Tracker& state = tracker_of(gpu, tracker);
        require_track(state, id);
        return state.inspect(gpu, id);
    });
}

void gpu_tracker_destroy(GpuTracker& tracker) {
    tracker = {};
}

} // namespace fn::gfx
