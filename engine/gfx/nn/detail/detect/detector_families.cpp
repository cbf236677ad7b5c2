#include "gfx/nn/detail/detect/detector_families.h"

#include "gfx/detail/error.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

using Sizes = std::vector<std::int64_t>;

/// What a family's outputs would be, given the input's size and the first output as a hint of the free sizes.
struct Expected {
    std::int64_t places = 0, classes = 0;
    std::vector<Sizes> outputs;
};

std::int64_t axis(const Sizes& sizes, std::size_t index) {
    return index < sizes.size() ? sizes[index] : 0;
}

std::int64_t cells(glm::ivec2 size, int stride) {
    return size.x % 32 == 0 && size.y % 32 == 0 ? std::int64_t{size.x / stride} * (size.y / stride) : 0;
}

std::int64_t pyramid_cells(glm::ivec2 size) {
    return cells(size, 8) + cells(size, 16) + cells(size, 32);
}

Expected yunet(glm::ivec2 size, const Sizes&) {
    Expected expected{pyramid_cells(size), 1};
    for (const int values : {1, 1, 4, 10}) {
        for (const int stride : {8, 16, 32}) expected.outputs.push_back({1, cells(size, stride), values});
    }
    return expected;
}

Expected ultraface(glm::ivec2, const Sizes& first) {
    return {axis(first, 1), 1, {{1, axis(first, 1), 2}, {1, axis(first, 1), 4}}};
}

Expected fastestdet(glm::ivec2 size, const Sizes& first) {
    return {cells(size, 16), axis(first, 1) - 5, {{1, axis(first, 1), size.y / 16, size.x / 16}}};
}

Expected yolox(glm::ivec2 size, const Sizes& first) {
    return {pyramid_cells(size), axis(first, 2) - 5, {{1, pyramid_cells(size), axis(first, 2)}}};
}

constexpr std::array<float, 4> all(float value) {
    return {value, value, value, value};
}

struct Row {
    Expected (*expect)(glm::ivec2 size, const Sizes& first_output);
    DetectorFamily family;
};

// The pre-processing and the thresholds are those of each family's makers.
const Row k_rows[] = {
    {yunet,
     {"YuNet",
      "[1, cells, 1] twice, [1, cells, 4] and [1, cells, 10], each for strides 8, 16 and 32",
      "nn/detectors/yunet.comp",
      {.fit = ImageFit::letterbox_top_left, .order = ChannelOrder::bgr, .scale = all(255)},
      0.5f,
      0.45f}},
    {ultraface,
     {"UltraFace",
      "[1, N, 2] and [1, N, 4]",
      "nn/detectors/ultraface.comp",
      {.mean = all(127.0f / 255), .scale = all(255.0f / 128)},
      0.7f,
      0.3f}},
    {fastestdet,
     {"FastestDet",
      "[1, 5 + classes, H / 16, W / 16]",
      "nn/detectors/fastestdet.comp",
      {.filter = ImageFilter::area, .order = ChannelOrder::bgr},
      0.65f,
      0.45f}},
    {yolox,
     {"YOLOX",
      "[1, cells of strides 8, 16 and 32, 5 + classes]",
      "nn/detectors/yolox.comp",
      {.fit = ImageFit::letterbox_top_left, .order = ChannelOrder::bgr, .scale = all(255), .pad = 114.0f / 255},
      0.3f,
      0.45f}},
};

std::string describe_ports(const std::vector<GraphPort>& ports) {
    std::string all;
    for (const GraphPort& port : ports) {
        std::string sizes;
        for (const std::int64_t size : port.shape) sizes += text(sizes.empty() ? "" : ", ", size);
        all += text(all.empty() ? "[" : ", [", sizes, "]");
    }
    return all.empty() ? "nothing" : all;
}

bool is_picture(const Sizes& shape) {
    return shape.size() == 4 && shape[0] == 1 && shape[1] == 3;
}

} // namespace

DetectorLayout recognise_detector(const std::vector<GraphPort>& inputs, const std::vector<GraphPort>& outputs) {
    if (inputs.size() == 1 && is_picture(inputs[0].shape) && !outputs.empty()) {
        const glm::ivec2 size(inputs[0].shape[3], inputs[0].shape[2]);
        for (const Row& row : k_rows) {
            const Expected expected = row.expect(size, outputs[0].shape);
            const bool same =
                std::equal(outputs.begin(), outputs.end(), expected.outputs.begin(), expected.outputs.end(),
                           [](const GraphPort& port, const Sizes& shape) { return port.shape == shape; });
            if (same && expected.places > 0 && expected.classes > 0) {
                return {&row.family, size, static_cast<int>(expected.places), static_cast<int>(expected.classes)};
            }
        }
    }
    std::string known;
    for (const Row& row : k_rows) known += text("\n  ", row.family.name, ": ", row.family.layout);
    refuse(StatusCode::unsupported, "the model is not a known detector: it takes ", describe_ports(inputs),
           " and gives ", describe_ports(outputs), ". The known ones take [1, 3, H, W] and give:", known);
}

} // namespace fn::gfx::detail
