#include "c/detail/models.h"
#include "c/detail/views.h"
#include "gfx/nn/gpu_detector.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuDetector> = "a detector";

namespace {

struct DetectorHolder : Holder<GpuDetector> {
    const DetectorInfo at_start = gpu_detector_info(value); ///< Keeps the text that C borrows.
    std::vector<const char*> labels;
    Fetched<DetectorResult> last;

    explicit DetectorHolder(GpuDetector made) : Holder(std::move(made)) {
        for (const std::string& label : at_start.labels) labels.push_back(label.c_str());
    }

    [[nodiscard]] std::vector<BufferView> buffers() const override {
        return {gpu_detector_buffer(value), gpu_detector_points(value)};
    }
    [[nodiscard]] BoxBuffer boxes() const override { return gpu_detector_boxes(value); }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_detector_read(value) : gpu_detector_poll(value));
        result.count = last->detections.size();
        result.left_out = last->truncated;
        result.overflowed = last->overflowed;
        return result;
    }
    [[nodiscard]] std::vector<float> points() const override {
        std::vector<float> values;
        append_points(values, last->points);
        return values;
    }
};

fngfx_detector_desc detector_defaults() {
    const DetectorDesc desc;
    return {.min_score = NAN,
            .nms_iou = NAN,
            .max_detections = desc.max_detections,
            .frames_in_flight = desc.frames_in_flight};
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_detector_defaults(fngfx_detector_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, detector_defaults);
}

fngfx_status fngfx_detector_create(fngfx_graph graph, const fngfx_detector_desc* desc, fngfx_detector* detector) {
    return create<DetectorHolder>(__func__, detector, [&] {
        const auto model = find<Holder<Graph>>(graph);
        const fngfx_detector_desc in = read_or(desc, "desc", detector_defaults());
        DetectorDesc out{.min_score = unless_nan(in.min_score),
                         .nms_iou = unless_nan(in.nms_iou),
                         .max_detections = in.max_detections,
                         .frames_in_flight = in.frames_in_flight,
                         .network = {.precision = precision_from_c(in.precision)},
                         .across_classes = flag(in.across_classes, "across_classes")};
        DetectorHeadDesc head;
        if (in.family != nullptr) {
            head = pass_on(detector_head_for(model->value, in.family)).value;
            out.head = &head;
        }
        return load(in.loading, [&] { return gpu_detector_create(model->value, out); });
    });
}

fngfx_status fngfx_detector_describe(fngfx_detector detector, fngfx_detector_info* info) {
    return with<DetectorHolder>(__func__, detector, [&](auto& self) {
        const DetectorInfo now = gpu_detector_info(self.value);
        write_struct(info, "info",
                     {.input_size = {now.input_size.x, now.input_size.y},
                      .classes = now.classes,
                      .points = now.points,
                      .masks = now.masks,
                      .min_score = now.min_score,
                      .nms_iou = now.nms_iou,
                      .family = self.at_start.family.c_str(),
                      .labels = self.labels.empty() ? nullptr : self.labels.data()});
    });
}

fngfx_status fngfx_detector_set_thresholds(fngfx_detector detector, float min_score, float nms_iou) {
    return with<DetectorHolder>(
        __func__, detector, [&](auto& self) { pass_on(gpu_detector_set_thresholds(self.value, min_score, nms_iou)); });
}

fngfx_status fngfx_detector_set_classes(fngfx_detector detector, const int32_t* classes, uint32_t count) {
    return with<DetectorHolder>(__func__, detector, [&](auto& self) {
        pass_on(gpu_detector_set_classes(self.value, given_array(classes, count, "classes")));
    });
}

fngfx_status fngfx_detector_run(fngfx_detector detector, const fngfx_picture* picture, uint64_t frame) {
    return with<DetectorHolder>(
        __func__, detector, [&](auto& self) { pass_on(gpu_detector_run(self.value, read_picture(picture), frame)); });
}

fngfx_status fngfx_detector_draw_masks(fngfx_detector detector, const fngfx_picture* target, int32_t first,
                                       int32_t count, int32_t columns, int32_t rows) {
    return with<DetectorHolder>(__func__, detector, [&](auto& self) {
        pass_on(gpu_detector_draw_masks(self.value, read_picture(target, "target"), {first, count, {columns, rows}}));
    });
}

fngfx_status fngfx_get_detections(fngfx_detector detector, fngfx_detection* detections, uint32_t capacity,
                                  uint32_t record_size) {
    return with<DetectorHolder>(__func__, detector, [&](auto& self) {
        const std::vector<Detection>& all = self.last->detections;
        write_records(detections, capacity, record_size, "detections", all.size(), [&](std::size_t i) {
            return fngfx_detection{to_c(all[i].box), all[i].score, all[i].class_id};
        });
    });
}
