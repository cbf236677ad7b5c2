// YOLOv5 and its successors, and RT-DETR. All decode their own boxes, and take RGB from 0 to 1.
#include "gfx/nn/detail/detect/output_probe.h"
#include "gfx/nn/detail/detect/presets.h"

#include <cmath>

namespace fn::gfx::detail {

namespace {

constexpr TensorFromImageDesc k_yolo_input{.fit = ImageFit::letterbox_centre, .pad = k_letterbox_grey};
constexpr float k_ultralytics_iou = 0.7f;

/// A table of boxes, alone or with the prototypes of their masks.
struct YoloOutputs {
    int output = 0;
    OutputTable table;
    int prototypes = -1, maps = 0;
};

std::optional<YoloOutputs> yolo_outputs(const DetectorModel& model, bool columns_first) {
    const auto& shapes = model.outputs;
    // Many exports of YOLOv5 and v7 also give each stride's undecoded maps, as [1, anchors, H, W, columns].
    std::vector<int> used;
    for (int i = 0; i < std::ssize(shapes); ++i)
        if (shapes[i].size() != 5) used.push_back(i);
    if (used.empty() || used.size() > 2) return {};
    YoloOutputs found;
    found.output = used[0];
    if (used.size() == 2) {
        found.prototypes = used[1];
        if (shapes[found.output].size() == 4) std::swap(found.output, found.prototypes);
        const Shape& maps = shapes[found.prototypes];
        if (maps.size() != 4 || maps[0] != 1 || product(maps) == 0) return {};
        found.maps = static_cast<int>(maps[1]);
    }
    if (shapes[found.output].size() != 3 || shapes[found.output][0] != 1) return {};
    const auto table = OutputTable::of(shapes[found.output], columns_first);
    if (!table) return {};
    found.table = *table;
    return found;
}

int named_classes(const DetectorModel& model) {
    return static_cast<int>(model.notes.names.size());
}

/// Takes the columns from `first` on as mask weights or as points. False if they are not exactly that.
bool add_extras(DetectorHeadDesc& head, const DetectorModel& model, const YoloOutputs& outputs, OutputProbe& probe,
                int first) {
    const int extras = outputs.table.columns - first;
    if (outputs.maps > 0) {
        head.mask_weights = {{outputs.output}, first};
        head.prototypes = outputs.prototypes;
        return extras == outputs.maps;
    }
    if (extras <= 0) return extras == 0 && model.notes.points == 0;
    // With no metadata, a point is known by an x in pixels, and its score by being a chance.
    const bool noted = model.notes.points > 0;
    head.points = {{outputs.output}, first};
    head.point_values = noted ? model.notes.point_values : probe.is_chance(first + 2) ? 3 : 2;
    if (head.point_values != 2 && head.point_values != 3) return false;
    head.point_count = noted ? model.notes.points : extras / head.point_values;
    const bool in_pixels = probe.at(outputs.table.rows - 1, first, 1) > 8;
    return extras == head.point_count * head.point_values && (head.normalised ? !in_pixels : noted || in_pixels);
}

/// How many columns from `first` on are classes.
int count_classes(const DetectorModel& model, const YoloOutputs& outputs, OutputProbe& probe, int first) {
    if (named_classes(model) > 0) return named_classes(model);
    const int most = outputs.table.columns - first - outputs.maps - model.notes.points * model.notes.point_values;
    if (most > k_max_detector_classes) return most;
    int chances = 0;
    while (chances < most && probe.is_chance(first + chances)) ++chances;
    return chances > 0 ? chances : most;
}

/// Every cell's box: centre and size, for YOLOv5 an object's score, then the classes, then any extras.
template <bool has_object>
std::optional<PresetFit> fit_dense_in_order(const DetectorModel& model, bool columns_first) {
    const auto outputs = yolo_outputs(model, columns_first);
    constexpr int k_first_class = has_object ? 5 : 4;
    if (!outputs || outputs->table.columns <= k_first_class + outputs->maps) return {};
    OutputProbe probe(model.graph, outputs->output, outputs->table);
    if (probe.is_picked(4)) return {};
    const OutputProbe::BoxTraits box = probe.box();
    DetectorHeadDesc head{.input = k_yolo_input,
                          .columns_first = columns_first,
                          .box = {{outputs->output}},
                          .normalised = box.in_shares,
                          .scores = {{outputs->output}, k_first_class},
                          .classes = count_classes(model, *outputs, probe, k_first_class),
                          .nms_iou = has_object ? 0.45f : k_ultralytics_iou};
    if (has_object) head.object = {{outputs->output}, 4};
    if (head.classes < 1 || !add_extras(head, model, *outputs, probe, k_first_class + head.classes)) return {};

    const int last_class = k_first_class + head.classes - 1;
    const bool decoded = box.in_pixels && box.centred && !box.exponential;
    const bool scored = probe.is_chance(4) && probe.is_chance(last_class);
    // Is column 4 an object's score or a class's? The number of names tells. So do YOLOv5's anchors, unless a later
    // step has multiplied the two scores: that makes a quarter of the half that a sigmoid gives at 0.
    const double fourth = probe.at(0, 4, 0);
    const bool is_object = box.saturating && std::abs(fourth - 0.5) < 0.1;
    const bool is_class = !is_object && std::abs(fourth - probe.at(0, last_class, 0)) < 0.1;
    const bool told = named_classes(model) > 0 || (has_object ? is_object : is_class);
    const bool declared = !has_object && !model.notes.task.empty() && named_classes(model) > 0;
    return PresetFit{head, evidence(declared || (decoded && scored), told && !model.notes.is_rtdetr)};
}

/// In either order of the axes. If nothing else tells, the longer one has the boxes.
template <bool has_object>
std::optional<PresetFit> fit_dense(const DetectorModel& model) {
    const auto as_rows = yolo_outputs(model, false);
    const bool wide = as_rows && as_rows->table.columns > as_rows->table.rows;
    auto usual = fit_dense_in_order<has_object>(model, wide);
    if (usual && usual->evidence != Evidence::shapes) return usual;
    const auto other = fit_dense_in_order<has_object>(model, !wide);
    return other && other->evidence != Evidence::shapes ? other : usual;
}

/// The best boxes only: corners, score and class, then any extras. Other makers write this layout too, each with a
/// pre-processing of its own, so only metadata makes it certain.
std::optional<PresetFit> fit_end_to_end(const DetectorModel& model) {
    const auto outputs = yolo_outputs(model, false);
    if (!outputs) return {};
    OutputProbe probe(model.graph, outputs->output, outputs->table);
    DetectorHeadDesc head{.input = k_yolo_input,
                          .box = {{outputs->output}},
                          .coding = BoxCoding::corners,
                          .scores = {{outputs->output}, 4},
                          .class_id = {{outputs->output}, 5},
                          .classes = named_classes(model),
                          .nms_iou = k_ultralytics_iou,
                          .unique = true};
    if (!add_extras(head, model, *outputs, probe, 6)) return {};
    return PresetFit{head, evidence(probe.is_picked(4), !model.notes.task.empty() && !model.notes.is_rtdetr)};
}

/// A row for each box that was kept: the item of the batch, corners, class and score.
std::optional<PresetFit> fit_yolov7_end_to_end(const DetectorModel& model) {
    if (model.outputs.size() != 1 || model.outputs[0].size() != 2 || model.outputs[0][1] != 7) return {};
    return PresetFit{{.input = k_yolo_input,
                      .box = {{0}, 1},
                      .coding = BoxCoding::corners,
                      .scores = {{0}, 6},
                      .class_id = {{0}, 5},
                      .classes = named_classes(model),
                      .unique = true},
                     Evidence::likely};
}

/// Centre and size from 0 to 1, and then a score and a class, or every class's score, or an output of logits.
std::optional<PresetFit> fit_rtdetr(const DetectorModel& model) {
    DetectorHeadDesc head{.box = {{0}}, .normalised = true, .nms_iou = k_ultralytics_iou, .unique = true};
    const auto& shapes = model.outputs;
    if (shapes.size() == 2 && shapes[0].size() == 3 && shapes[1] == Shape{1, shapes[0][1], 4}) {
        head.box = {{1}};
        head.scores = {{0}};
        head.classes = static_cast<int>(shapes[0][2]);
        head.logits = true;
        return PresetFit{head}; // DETR has the same outputs, but a softmax and another input.
    }
    const auto outputs = yolo_outputs(model, false);
    if (!outputs || shapes.size() > 1 || outputs->table.columns <= 4) return {};
    head.scores = {{0}, 4};
    head.classes = outputs->table.columns - 4;
    if (head.classes == 2 && OutputProbe(model.graph, 0, outputs->table).is_picked(5)) {
        head.class_id = {{0}, 5};
        head.classes = named_classes(model);
    }
    if (named_classes(model) > 0 && head.classes != named_classes(model)) return {};
    return PresetFit{head, evidence(model.notes.is_rtdetr, true)};
}

constexpr Preset k_yolo_presets[] = {
    {"YOLOv5", "yolov5 yolov7", "[1, N, 5 + classes]; also YOLOv7", fit_dense<true>},
    {"YOLOv7-end2end", "yolov7-end2end yolov7", "[N, 7]", fit_yolov7_end_to_end},
    {"YOLOv8", "yolov8 yolov9 yolo11 yolo12 yolo26",
     "[1, 4 + classes, N] in either order, perhaps with points or masks; also YOLO 9, 11, 12 and 26", fit_dense<false>},
    {"YOLO-end2end", "yolo-end2end yolov8 yolov9 yolov10 yolo11 yolo12 yolo26",
     "[1, N, 6], perhaps with points or masks", fit_end_to_end},
    {"RT-DETR", "rtdetr rt-detr", "[1, N, 6], or [1, N, 4 + classes], or [1, N, classes] and [1, N, 4]", fit_rtdetr},
};

} // namespace

std::span<const Preset> yolo_presets() {
    return k_yolo_presets;
}

} // namespace fn::gfx::detail
