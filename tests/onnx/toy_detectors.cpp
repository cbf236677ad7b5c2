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
    std::string maps(int stride, const std::vector<double>& channels) {
        std::vector<double> weights, bias;
        for (const double channel : channels) {
            const double red = channel == k_redness && stride == k_toy_stride ? 1 : 0;
            weights.insert(weights.end(), {bgr ? 0 : red * gain, -2 * red * gain, bgr ? red * gain : 0});
            bias.push_back(channel == k_redness ? -red * offset : channel);
        }
        const Integers cell{stride, stride};
        const std::int64_t count = std::ssize(channels);
        const std::string means = add("AveragePool", {"x"}, {{"kernel_shape", cell}, {"strides", cell}});
        return add("Conv", {means, constant({count, 3, 1, 1}, weights), constant({count}, bias)});
    }

    /// [1, cells, channels].
    std::string rows(int stride, const std::vector<double>& channels) {
        const int cells = open_size ? -1 : k_toy_width / stride * (k_toy_height / stride);
        const std::string last = add("Transpose", {maps(stride, channels)}, {{"perm", Integers{0, 2, 3, 1}}});
        return add("Reshape", {last, constant({3}, {1, 1.0 * cells, 1.0 * std::ssize(channels)}, ElementType::int64)});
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
        toy.rows(k_toy_stride, {0, k_redness}),
        toy.add("Add", {toy.rows(k_toy_stride, {0, 0, 0, 0}), toy.constant({1, k_columns * k_rows, 4}, corners)})};
    return toy.model;
}

ModelText toy_fastestdet() {
    Toy toy{.bgr = true, .gain = 1, .offset = 0};
    const auto one_cell_of = [](double side) { return -std::log(side / k_toy_stride - 1); };
    const double middle = std::atanh(0.5);
    toy.model.outputs = {toy.maps(
        k_toy_stride, {k_redness, middle, middle, one_cell_of(k_toy_width), one_cell_of(k_toy_height), 0, k_redness})};
    return toy.model;
}

ModelText toy_yolox() {
    Toy toy{.bgr = true, .gain = 1.0 / 255, .offset = 0};
    std::vector<std::string> levels;
    for (const int stride : {8, 16, 32}) levels.push_back(toy.rows(stride, {0.5, 0.5, 0, 0, k_redness, 0, 1}));
    toy.model.outputs = {toy.add("Concat", levels, {{"axis", 1}})};
    return toy.model;
}

} // namespace

std::string write_toy_detector(const std::string& folder, const std::string& family) {
    const std::map<std::string, ModelText (*)()> makers{
        {"YuNet", toy_yunet}, {"UltraFace", toy_ultraface}, {"FastestDet", toy_fastestdet}, {"YOLOX", toy_yolox}};
    std::string path = folder + "/" + family + ".onnx";
    write_file(path, makers.at(family)().bytes());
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
    const float height = family == "YuNet" || family == "YOLOX" ? 32 : 24; // The others stretch the picture.
    return {{64, height, 32, height}, k_toy_score, family == "FastestDet" || family == "YOLOX" ? 1 : 0};
}

} // namespace test
