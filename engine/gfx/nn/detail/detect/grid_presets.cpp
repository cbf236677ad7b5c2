// YuNet, UltraFace, FastestDet and YOLOX. The pre-processing and the thresholds are those of each family's makers.
#include "gfx/detail/gpu.h"
#include "gfx/nn/detail/detect/output_probe.h"
#include "gfx/nn/detail/detect/presets.h"

#include <glm/common.hpp>

namespace fn::gfx::detail {

namespace {

constexpr std::array<float, 4> all_channels(float value) {
    return {value, value, value, value};
}

/// 0 unless the coarsest grid divides the input.
std::int64_t grid_cells(glm::ivec2 size, int stride) {
    return size.x % 32 == 0 && size.y % 32 == 0 ? std::int64_t{size.x / stride} * (size.y / stride) : 0;
}

/// The top left corner of each cell, row by row and grid after grid.
std::vector<HeadAnchor> grid_anchors(glm::ivec2 size, std::initializer_list<int> strides) {
    std::vector<HeadAnchor> anchors;
    for (const int stride : strides)
        for (int y = 0; y < size.y; y += stride)
            for (int x = 0; x < size.x; x += stride) anchors.push_back({glm::vec2(x, y), glm::vec2(stride, stride)});
    return anchors;
}

std::optional<PresetFit> fit_yunet(const DetectorModel& model) {
    std::vector<Shape> shapes;
    for (const int values : {1, 1, 4, 10})
        for (const int stride : {8, 16, 32}) shapes.push_back({1, grid_cells(model.size, stride), values});
    if (model.outputs != shapes || grid_cells(model.size, 32) == 0) return {};
    return PresetFit{
        {.input = {.fit = ImageFit::letterbox_top_left, .order = ChannelOrder::bgr, .scale = all_channels(255)},
         .box = {{6, 7, 8}},
         .coding = BoxCoding::log_size,
         .anchors = grid_anchors(model.size, {8, 16, 32}),
         .scores = {{0, 1, 2}},
         .object = {{3, 4, 5}},
         .points = {{9, 10, 11}},
         .point_count = 5,
         .min_score = 0.5f},
        Evidence::certain}; // Twelve such outputs are no accident.
}

/// Squares of a few sizes at the centre of each cell, none larger than the input. Empty unless there are `count`.
std::vector<HeadAnchor> ultraface_priors(glm::ivec2 size, std::int64_t count) {
    const std::pair<int, std::vector<float>> levels[] = {
        {8, {10, 16, 24}}, {16, {32, 48}}, {32, {64, 96}}, {64, {128, 192, 256}}};
    std::vector<HeadAnchor> priors;
    for (const auto& [stride, sides] : levels) {
        const glm::ivec2 grid(ceil_div(size.x, stride), ceil_div(size.y, stride));
        for (int cell = 0; cell < grid.x * grid.y && std::ssize(priors) <= count; ++cell) {
            const glm::vec2 centre = glm::vec2(glm::ivec2(cell % grid.x, cell / grid.x)) + 0.5f;
            for (const float side : sides)
                priors.push_back({centre * glm::vec2(size) / glm::vec2(grid), glm::min(glm::vec2(size), side)});
        }
    }
    return std::ssize(priors) == count ? priors : std::vector<HeadAnchor>();
}

template <bool decoded>
std::optional<PresetFit> fit_ultraface(const DetectorModel& model) {
    if (model.outputs.size() != 2 || model.outputs[0].size() != 3) return {};
    const std::int64_t rows = model.outputs[0][1];
    if (rows == 0 || model.outputs != std::vector<Shape>{{1, rows, 2}, {1, rows, 4}}) return {};
    DetectorHeadDesc head{.input = {.mean = all_channels(127.0f / 255), .scale = all_channels(255.0f / 128)},
                          .box = {{1}},
                          .coding = decoded ? BoxCoding::corners : BoxCoding::log_size,
                          .normalised = decoded,
                          .scores = {{0}, 1},
                          .min_score = 0.7f,
                          .nms_iou = 0.3f};
    if (!decoded) {
        head.anchors = ultraface_priors(model.size, rows);
        if (head.anchors.empty()) return {};
        head.centre_gain = 0.1f;
        head.size_gain = 0.2f;
    }
    const auto probe = [&](int i) { return OutputProbe(model.graph, i, *OutputTable::of(model.outputs[i], false)); };
    const OutputProbe::BoxTraits box = probe(1).box();
    return PresetFit{head, evidence(box.placed == decoded,
                                    !box.in_pixels && probe(0).is_chance(1) && (decoded || !probe(1).is_picked(0)))};
}

std::optional<PresetFit> fit_fastestdet(const DetectorModel& model) {
    if (model.outputs.size() != 1 || model.outputs[0].size() != 4 || grid_cells(model.size, 16) == 0) return {};
    const auto columns = static_cast<int>(model.outputs[0][1]);
    if (columns <= 5 || model.outputs[0] != Shape{1, columns, model.size.y / 16, model.size.x / 16}) return {};
    // A backbone of stride 16 has this shape and no chances, and a segmenter has nothing else.
    OutputProbe probe(model.graph, 0, *OutputTable::of(model.outputs[0], true));
    return PresetFit{{.input = {.filter = ImageFilter::area, .order = ChannelOrder::bgr},
                      .columns_first = true,
                      .box = {{0}, 1},
                      .coding = BoxCoding::squashed,
                      .anchors = grid_anchors(model.size, {16}),
                      .scores = {{0}, 5},
                      .classes = columns - 5,
                      .object = {{0}, 0},
                      .object_power = 0.6f,
                      .class_power = 0.4f,
                      .min_score = 0.65f},
                     evidence(probe.is_chance(0) && !probe.is_chance(1) && probe.is_chance(columns - 1), true)};
}

template <bool decoded>
std::optional<PresetFit> fit_yolox(const DetectorModel& model) {
    if (model.outputs.size() != 1 || model.outputs[0].size() != 3) return {};
    const std::int64_t rows = grid_cells(model.size, 8) + grid_cells(model.size, 16) + grid_cells(model.size, 32);
    const auto columns = static_cast<int>(model.outputs[0][2]);
    if (rows == 0 || columns <= 5 || model.outputs[0] != Shape{1, rows, columns}) return {};
    OutputProbe probe(model.graph, 0, *OutputTable::of(model.outputs[0], false));
    const OutputProbe::BoxTraits box = probe.box();
    const bool as_made = decoded ? box.in_pixels && box.exponential && box.centred : !box.exponential;
    return PresetFit{{.input = {.fit = ImageFit::letterbox_top_left,
                                .order = ChannelOrder::bgr,
                                .scale = all_channels(255),
                                .pad = k_letterbox_grey},
                      .box = {{0}},
                      .coding = decoded ? BoxCoding::centre_size : BoxCoding::log_size,
                      .anchors = decoded ? std::vector<HeadAnchor>() : grid_anchors(model.size, {8, 16, 32}),
                      .scores = {{0}, 5},
                      .classes = columns - 5,
                      .object = {{0}, 4},
                      .min_score = 0.3f},
                     evidence((box.placed || box.in_pixels) == decoded,
                              as_made && probe.is_chance(4) && probe.is_chance(columns - 1))};
}

constexpr Preset k_grid_presets[] = {
    {"YuNet", "yunet", "[1, cells, 1] twice, [1, cells, 4] and [1, cells, 10], each for strides 8, 16 and 32",
     fit_yunet},
    {"UltraFace", "ultraface-decoded ultraface", "[1, N, 2] and [1, N, 4]", fit_ultraface<true>},
    {"UltraFace-undecoded", "ultraface-undecoded ultraface", "the same, with boxes relative to its priors",
     fit_ultraface<false>},
    {"FastestDet", "fastestdet", "[1, 5 + classes, H / 16, W / 16]", fit_fastestdet},
    {"YOLOX", "yolox-undecoded yolox", "[1, cells of strides 8, 16 and 32, 5 + classes]", fit_yolox<false>},
    {"YOLOX-decoded", "yolox-decoded yolox", "the same, with boxes in pixels", fit_yolox<true>},
};

} // namespace

std::span<const Preset> grid_presets() {
    return k_grid_presets;
}

} // namespace fn::gfx::detail
