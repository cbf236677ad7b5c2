#include "c/detail/models.h"
#include "c/detail/views.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuTracker> = "a tracker";

namespace {

struct TrackerHolder : Holder<GpuTracker> {
    using Holder::Holder;
    Fetched<TrackerResult> last;

    [[nodiscard]] std::vector<BufferView> buffers() const override {
        return {gpu_tracker_buffer(value), gpu_tracker_details_buffer(value)};
    }
    [[nodiscard]] BoxBuffer boxes() const override { return gpu_tracker_boxes(value); }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_tracker_read(value) : gpu_tracker_poll(value));
        result.count = last->tracks.size();
        result.left_out = last->unplaced;
        result.overflowed = last->overflowed;
        return result;
    }
};

fngfx_tracker_desc tracker_defaults() {
    const TrackerDesc desc;
    return {.max_tracks = desc.max_tracks,
            .frames_in_flight = desc.frames_in_flight,
            .max_delay = desc.max_delay,
            .max_missed = desc.max_missed,
            .min_iou = desc.min_iou,
            .lost_below = desc.lost_below,
            .follow_size = desc.follow_size,
            .remember = desc.remember,
            .scores = {NAN, NAN}};
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_tracker_defaults(fngfx_tracker_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, tracker_defaults);
}

fngfx_status fngfx_tracker_create(const fngfx_tracker_desc* desc, fngfx_tracker* tracker) {
    return create<TrackerHolder>(__func__, tracker, [&] {
        const fngfx_tracker_desc in = read_or(desc, "desc", tracker_defaults());
        const auto model = in.model != 0 ? find<Holder<TrackerModel>>(in.model) : nullptr;
        const auto reid = in.reid != 0 ? find<Holder<ReidModel>>(in.reid) : nullptr;
        const TrackerDesc out{
            .method = choose(in.method, "method", {TrackerMethod::dcf, TrackerMethod::ncc, TrackerMethod::siamese}),
            .max_tracks = in.max_tracks,
            .max_delay = in.max_delay,
            .max_missed = in.max_missed,
            .min_iou = in.min_iou,
            .lost_below = in.lost_below,
            .follow_size = flag(in.follow_size, "follow_size"),
            .frames_in_flight = in.frames_in_flight,
            .model = model ? &model->value : nullptr,
            .rules = choose(in.rules, "rules", {TrackerRules::overlap, TrackerRules::identities}),
            .remember = in.remember,
            .scores = unless_both_nan<ScoreRange>(in.scores),
            .reid = reid ? &reid->value : nullptr};
        return load(in.loading, [&] { return gpu_tracker_create(out); });
    });
}

fngfx_status fngfx_tracker_add(fngfx_tracker tracker, const fngfx_picture* picture, const fngfx_box* boxes,
                               const int32_t* classes, uint32_t count, uint32_t* ids) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        std::vector<TrackDesc> tracks;
        for (const fngfx_box& box : given_array(boxes, count, "boxes"))
            tracks.push_back(
                {.box = from_c(box), .class_id = classes != nullptr ? classes[tracks.size()] : k_no_class});
        const auto added = pass_on(gpu_tracker_add(self.value, read_picture(picture), tracks));
        if (ids != nullptr) std::ranges::copy(*added, ids);
    });
}

fngfx_status fngfx_tracker_refresh(fngfx_tracker tracker, uint32_t id, const fngfx_picture* picture,
                                   const fngfx_box* box) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        pass_on(gpu_tracker_refresh(self.value, id, read_picture(picture), from_c(given(box, "box"))));
    });
}

fngfx_status fngfx_tracker_remove(fngfx_tracker tracker, uint32_t id) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) { pass_on(gpu_tracker_remove(self.value, id)); });
}

fngfx_status fngfx_tracker_update(fngfx_tracker tracker, const fngfx_picture* picture, uint64_t* frame) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        const std::uint64_t number = *pass_on(gpu_tracker_update(self.value, read_picture(picture)));
        if (frame != nullptr) *frame = number;
    });
}

fngfx_status fngfx_tracker_associate(fngfx_tracker tracker, uint64_t frame, const fngfx_detection* detections,
                                     uint32_t count, uint32_t record_size) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        check_size(record_size, "a record");
        const auto bytes =
            given_array(reinterpret_cast<const std::byte*>(detections), std::size_t{count} * record_size, "detections");
        std::vector<Detection> all;
        for (std::size_t at = 0; at < bytes.size(); at += record_size) {
            fngfx_detection in{.score = Detection{}.score};
            copy_in(&in, sizeof in, &bytes[at], record_size, "a detection");
            all.push_back({from_c(in.box), in.score, in.class_id});
        }
        pass_on(gpu_tracker_associate(self.value, frame, all));
    });
}

fngfx_status fngfx_tracker_associate_boxes(fngfx_tracker tracker, uint64_t frame, const fngfx_boxes* boxes) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        pass_on(gpu_tracker_associate_boxes(self.value, frame, read_boxes(boxes)));
    });
}

fngfx_status fngfx_get_tracks(fngfx_tracker tracker, fngfx_track* tracks, uint32_t capacity, uint32_t record_size) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        write_records(tracks, capacity, record_size, "tracks", self.last->tracks.size(), [&](std::size_t i) {
            const Track& track = self.last->tracks[i];
            const TrackDetails& details = self.last->details[i];
            return fngfx_track{.box = to_c(track.box),
                               .id = track.id,
                               .state = track.state == TrackState::tracked ? FNGFX_TRACKED : FNGFX_LOST,
                               .score = track.score,
                               .class_id = track.class_id,
                               .shift = {track.shift.x, track.shift.y},
                               .age = track.age,
                               .missed = track.missed,
                               .detection_score = details.detection_score,
                               .detections = details.detections};
        });
    });
}

fngfx_status fngfx_get_camera(fngfx_tracker tracker, fngfx_camera* camera) {
    return with<TrackerHolder>(__func__, tracker, [&](auto& self) {
        const CameraMotion& motion = self.last->camera;
        write_struct(camera, "camera",
                     {.pan = {self.last->pan.x, self.last->pan.y},
                      .shift = {motion.shift.x, motion.shift.y},
                      .zoom = motion.zoom,
                      .roll = motion.roll,
                      .confidence = motion.confidence,
                      .cut = motion.cut != 0});
    });
}
