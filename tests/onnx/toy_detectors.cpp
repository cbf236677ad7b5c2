#include "toy_detectors.h"

#include "model_text.h"

#include <cmath>

namespace test {

namespace {

using fn::gfx::ElementType;

constexpr int k_toy_width = 96, k_toy_height = 64, k_toy_stride = 16;

/// In a list of a map's channels: the score, where the others are constants.
constexpr double k_redness = INFINITY;

struct Toy {
    bool bgr;
    double gain, offset; ///< An input times `gain`, plus `offset`, is a level from 0 to 1.
    bool open_size = false;
    ModelText model{.inputs = {{"x", {1, 3, open_size ? -1 : k_toy_height, open_size ? -1 : k_toy_width}}},
                    .outputs = {}};

    std::string add(const std::string& type, const std::vector<std::string>& inputs,
                    const decltype(NodeText::attributes)& attributes = {}) {
        model.nodes.push_back({type, inputs, type + std::to_string(model.nodes.size()), attributes});
        return model.nodes.back().output;
    }

    std::string constant(const Integers& shape, const std::vector<double>& values,
                         ElementType type = ElementType::float32) {
        model.weights.push_back({"w" + std::to_string(model.weights.size()), shape, type, values});
        return model.weights.back().name;
    }

    /// [1, channels, H / stride, W / stride]. At other strides than the toys' own, the score is 0.
    std::string maps(int stride, const std::vector<double>& channels, double shift = 0) {
        std::vector<double> weights, bias;
        for (const double channel : channels) {
            const double red = channel == k_redness && stride == k_toy_stride ? 1 : 0;
            weights.insert(weights.end(), {bgr ? 0 : red * gain, -2 * red * gain, bgr ? red * gain : 0});
            bias.push_back(shift + (channel == k_redness ? -red * offset : channel));
        }
        const Integers cell{stride, stride};
        const std::int64_t count = std::ssize(channels);
        const std::string means = add("AveragePool", {"x"}, {{"kernel_shape", cell}, {"strides", cell}});
        return add("Conv", {means, constant({count, 3, 1, 1}, weights), constant({count}, bias)});
    }

    std::string scalar(double value) { return constant({}, {value}); }
    std::string join(const std::vector<std::string>& parts) { return add("Concat", parts, {{"axis", 1}}); }

    /// The same values as `maps` from 0 to 1, but through a function that is bounded and a half at 0, as a sigmoid is.
    std::string chances(int stride, const std::vector<double>& channels) {
        return add("HardSigmoid", {maps(stride, channels, -0.5)}, {{"alpha", 1.0f}});
    }

    /// Two maps: the pixel that lies `within` each cell.
    std::string positions(int stride, glm::dvec2 within) {
        const glm::ivec2 grid(k_toy_width / stride, k_toy_height / stride);
        std::vector<double> values;
        for (const int axis : {0, 1})
            for (int y = 0; y < grid.y; ++y)
                for (int x = 0; x < grid.x; ++x) values.push_back((axis == 0 ? x : y) * stride + within[axis]);
        return add("Add", {maps(stride, {0, 0}), constant({1, 2, grid.y, grid.x}, values)});
    }

    std::string reshaped(const std::string& value, const std::vector<double>& shape) {
        return add("Reshape", {value, constant({std::ssize(shape)}, shape, ElementType::int64)});
    }

    /// Maps as [1, cells, columns].
    std::string as_rows(const std::string& value, int stride, double columns) {
        const int cells = open_size ? -1 : k_toy_width / stride * (k_toy_height / stride);
        return reshaped(add("Transpose", {value}, {{"perm", Integers{0, 2, 3, 1}}}), {1, 1.0 * cells, columns});
    }

    std::string rows(int stride, const std::vector<double>& channels) {
        return as_rows(maps(stride, channels), stride, static_cast<double>(channels.size()));
    }

    /// The three rows with the best scores, of maps with `columns` channels.
    std::string best_rows(const std::string& value, double columns) {
        const std::string scores = reshaped(chances(k_toy_stride, {k_redness}), {-1});
        add("TopK", {scores, constant({1}, {3}, ElementType::int64)});
        model.nodes.back().more_outputs = {"best"};
        return add("Gather", {as_rows(value, k_toy_stride, columns), "best"}, {{"axis", 1}});
    }
};

ModelText toy_yunet() {
    Toy toy{.bgr = true, .gain = 1.0 / 255, .offset = 0, .open_size = true};
    for (const std::vector<double>& channels : {{k_redness}, {1}, {0.5, 0.5, 0, 0}, std::vector<double>(10)})
        for (const int stride : {8, 16, 32}) toy.model.outputs.push_back(toy.rows(stride, channels));
    return toy.model;
}

ModelText toy_ultraface() {
    Toy toy{.bgr = false, .gain = 128.0 / 255, .offset = 127.0 / 255};
    constexpr int k_columns = k_toy_width / k_toy_stride, k_rows = k_toy_height / k_toy_stride;
    std::vector<double> corners;
    for (int y = 0; y < k_rows; ++y)
        for (int x = 0; x < k_columns; ++x)
            corners.insert(corners.end(),
                           {1.0 * x / k_columns, 1.0 * y / k_rows, (x + 1.0) / k_columns, (y + 1.0) / k_rows});
    toy.model.outputs = {
        toy.as_rows(toy.chances(k_toy_stride, {0, k_redness}), k_toy_stride, 2),
        toy.add("Add", {toy.rows(k_toy_stride, {0, 0, 0, 0}), toy.constant({1, k_columns * k_rows, 4}, corners)})};
    return toy.model;
}

ModelText toy_fastestdet() {
    Toy toy{.bgr = true, .gain = 1, .offset = 0};
    const auto one_cell_of = [](double side) { return -std::log(side / k_toy_stride - 1); };
    const double middle = std::atanh(0.5);
    toy.model.outputs = {
        toy.join({toy.chances(k_toy_stride, {k_redness}),
                  toy.maps(k_toy_stride, {middle, middle, one_cell_of(k_toy_width), one_cell_of(k_toy_height)}),
                  toy.chances(k_toy_stride, {0, k_redness})})};
    return toy.model;
}

/// Of each cell's two priors at stride 16, the one of 32 pixels is halved and has the score.
ModelText toy_ultraface_undecoded() {
    Toy toy{.bgr = false, .gain = 128.0 / 255, .offset = 127.0 / 255};
    const auto among_others = [&](const std::string& maps, std::int64_t columns) {
        const auto zeros = [&](std::int64_t rows) {
            return toy.constant({1, rows, columns}, std::vector<double>(rows * columns));
        };
        const auto width = static_cast<double>(columns);
        return toy.join(
            {zeros(288), toy.reshaped(toy.as_rows(maps, k_toy_stride, 2 * width), {1, -1, width}), zeros(18)});
    };
    const double half = std::log(0.5) / 0.2;
    toy.model.outputs = {among_others(toy.chances(k_toy_stride, {0, k_redness, 0, 0}), 2),
                         among_others(toy.maps(k_toy_stride, {0, 0, half, half, 0, 0, 0, 0}), 4)};
    return toy.model;
}

template <bool decoded>
ModelText toy_yolox() {
    Toy toy{.bgr = true, .gain = 1.0 / 255, .offset = 0};
    std::vector<std::string> levels;
    for (const int stride : {8, 16, 32}) {
        const std::string box =
            decoded ? toy.join({toy.positions(stride, glm::dvec2(stride / 2.0)),
                                toy.add("Mul", {toy.add("Exp", {toy.maps(stride, {0, 0})}), toy.scalar(stride)})})
                    : toy.maps(stride, {0.5, 0.5, 0, 0});
        levels.push_back(toy.as_rows(toy.join({box, toy.chances(stride, {k_redness, 0, 1})}), stride, 7));
    }
    toy.model.outputs = {toy.join(levels)};
    return toy.model;
}

Toy yolo_toy() {
    return {.bgr = false, .gain = 1, .offset = 0};
}

std::map<std::string, std::string> ultralytics_metadata(const std::string& task, const std::string& head = "Detect") {
    return {{"author", "Ultralytics"}, {"task", task}, {"head", head}, {"names", "{0: 'sky', 1: \"robin's breast\"}"}};
}

/// With no metadata.
template <bool with_maps>
ModelText toy_yolov5() {
    Toy toy = yolo_toy();
    const std::string twice = toy.add("Mul", {toy.add("Sigmoid", {toy.maps(k_toy_stride, {0, 0})}), toy.scalar(2)});
    const std::string size = toy.add("Mul", {toy.add("Mul", {twice, twice}), toy.scalar(k_toy_stride)});
    toy.model.outputs = {
        toy.as_rows(toy.join({toy.positions(k_toy_stride, {8, 8}), size, toy.chances(k_toy_stride, {k_redness, 0, 1})}),
                    k_toy_stride, 7)};
    if (with_maps) {
        const auto maps = [&] { return toy.reshaped(toy.rows(k_toy_stride, std::vector<double>(7)), {1, 1, 4, 6, 7}); };
        toy.model.outputs = {maps(), toy.model.outputs[0], maps()};
    }
    return toy.model;
}

/// With no metadata, but for "-seg" and "-shares".
ModelText toy_yolov8(const std::string& kind) {
    Toy toy = yolo_toy();
    std::vector parts{toy.positions(k_toy_stride, {8, 8}), toy.maps(k_toy_stride, {16, 16}),
                      toy.chances(k_toy_stride, {0, k_redness})};
    if (kind == "-shares") {
        for (const int i : {0, 1})
            parts[i] = toy.add("Div", {parts[i], toy.constant({2, 1, 1}, {k_toy_width, k_toy_height})});
        toy.model.metadata = ultralytics_metadata("detect");
    }
    if (kind == "-pose")
        parts.insert(parts.end(), {toy.positions(k_toy_stride, {4, 4}), toy.chances(k_toy_stride, {0.75}),
                                   toy.positions(k_toy_stride, {12, 8}), toy.chances(k_toy_stride, {0.25})});
    if (kind == "-seg") parts.push_back(toy.maps(k_toy_stride, {10}));
    toy.model.outputs = {kind == "-rows" ? toy.as_rows(toy.join(parts), k_toy_stride, 6)
                                         : toy.reshaped(toy.join(parts), {1, -1, 24})};
    if (kind == "-seg") {
        const std::string stripes = toy.constant({12}, {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1});
        toy.model.outputs.push_back(toy.add("Add", {toy.maps(8, {0}), stripes}));
        toy.model.metadata = ultralytics_metadata("segment");
    }
    return toy.model;
}

std::string toy_corners(Toy& toy) {
    return toy.join({toy.positions(k_toy_stride, {0, 0}), toy.positions(k_toy_stride, {16, 16})});
}

ModelText toy_end_to_end() {
    Toy toy = yolo_toy();
    toy.model.outputs = {toy.best_rows(toy.join({toy_corners(toy), toy.chances(k_toy_stride, {k_redness, 1})}), 6)};
    toy.model.metadata = ultralytics_metadata("detect");
    return toy.model;
}

ModelText toy_yolov7_end_to_end() {
    Toy toy = yolo_toy();
    const std::string maps =
        toy.join({toy.maps(k_toy_stride, {0}), toy_corners(toy), toy.chances(k_toy_stride, {1, k_redness})});
    toy.model.outputs = {toy.reshaped(toy.best_rows(maps, 7), {-1, 7})};
    return toy.model;
}

/// Both of its layouts have six columns here.
template <bool picks>
ModelText toy_rtdetr() {
    Toy toy = yolo_toy();
    const std::string pixels = toy.join({toy.positions(k_toy_stride, {8, 8}), toy.maps(k_toy_stride, {16, 16})});
    const std::string box =
        toy.add("Div", {pixels, toy.constant({4, 1, 1}, {k_toy_width, k_toy_height, k_toy_width, k_toy_height})});
    toy.model.outputs = {
        picks ? toy.best_rows(toy.join({box, toy.chances(k_toy_stride, {k_redness, 1})}), 6)
              : toy.as_rows(toy.join({box, toy.chances(k_toy_stride, {0, k_redness})}), k_toy_stride, 6)};
    toy.model.metadata = ultralytics_metadata("detect", "RTDETRDecoder");
    return toy.model;
}

} // namespace

ModelText toy_detector(const std::string& family) {
    if (family.starts_with("YOLOv8")) return toy_yolov8(family.substr(6));
    const std::map<std::string, ModelText (*)()> makers{{"YuNet", toy_yunet},
                                                        {"UltraFace", toy_ultraface},
                                                        {"UltraFace-undecoded", toy_ultraface_undecoded},
                                                        {"FastestDet", toy_fastestdet},
                                                        {"YOLOX", toy_yolox<false>},
                                                        {"YOLOX-decoded", toy_yolox<true>},
                                                        {"YOLOv5", toy_yolov5<false>},
                                                        {"YOLOv5-maps", toy_yolov5<true>},
                                                        {"YOLOv7-end2end", toy_yolov7_end_to_end},
                                                        {"YOLO-end2end", toy_end_to_end},
                                                        {"RT-DETR", toy_rtdetr<true>},
                                                        {"RT-DETR-scores", toy_rtdetr<false>}};
    return makers.at(family)();
}

std::string write_toy_detector(const std::string& folder, const std::string& family) {
    std::string path = folder + "/" + family + ".onnx";
    write_file(path, toy_detector(family).bytes());
    return path;
}

std::string write_toy_points(const std::string& folder) {
    constexpr int k_side = 24;
    Toy toy{.model = {.inputs = {{"x", {1, 3, k_side, k_side}}}, .outputs = {}}};
    const std::string red = toy.add("Relu", {toy.add("Conv", {"x", toy.constant({1, 3, 1, 1}, {1, -2, 0})})});
    const std::string row = toy.add("Reshape", {red, toy.constant({2}, {1, k_side * k_side}, ElementType::int64)});
    std::vector<double> places;
    for (int y = 0; y < k_side; ++y)
        for (int x = 0; x < k_side; ++x) places.insert(places.end(), {x + 0.5, y + 0.5, 1});
    const std::string moments = toy.add("MatMul", {row, toy.constant({k_side * k_side, 3}, places)});
    const std::string mass = toy.add("Add", {toy.add("ReduceSum", {row}), toy.constant({1}, {1e-6})});
    toy.model.outputs = {
        toy.add("Concat", {toy.constant({1, 3}, {k_side / 2.0, k_side / 2.0, 0}), toy.add("Div", {moments, mass})},
                {{"axis", 0}})};
    std::string path = folder + "/points.onnx";
    write_file(path, toy.model.bytes());
    return path;
}

fn::gfx::Detection toy_detection(const std::string& family) {
    const bool faces = family == "YuNet" || family.starts_with("UltraFace");
    const bool top_left = family == "YuNet" || family.starts_with("YOLOX");
    const bool centred = !top_left && family.starts_with("YOLO");
    const float height = top_left || centred ? 32 : 24; // The others stretch the picture.
    return {{64, centred ? 16 : height, 32, height}, k_toy_score, faces ? 0 : 1};
}

} // namespace test
