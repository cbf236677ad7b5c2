#include "reference/detectors.h"

#include <algorithm>
#include <cmath>

namespace reference {

namespace {

Proposal centred(double x, double y, double w, double h, double score, int class_id) {
    return {x - w / 2, y - h / 2, w, h, score, class_id};
}

Proposal in_cell(const float* box, int cell, int columns, int stride, double score, int class_id) {
    const int row = cell / columns, column = cell % columns;
    return centred((column + double{box[0]}) * stride, (row + double{box[1]}) * stride,
                   std::exp(double{box[2]}) * stride, std::exp(double{box[3]}) * stride, score, class_id);
}

double iou(const Proposal& a, const Proposal& b) {
    const double w = std::min(a.x + a.w, b.x + b.w) - std::max(a.x, b.x);
    const double h = std::min(a.y + a.h, b.y + b.h) - std::max(a.y, b.y);
    return w > 0 && h > 0 ? w * h / (a.w * a.h + b.w * b.h - w * h) : 0;
}

} // namespace

std::vector<Proposal> decode_yunet(const Outputs& outputs, glm::ivec2 size) {
    std::vector<Proposal> all;
    for (std::size_t level = 0; level < 3; ++level) {
        const int stride = 8 << level;
        for (std::size_t i = 0; i < outputs[level].size(); ++i) {
            const double score = double{outputs[level][i]} * outputs[3 + level][i];
            all.push_back(in_cell(&outputs[6 + level][4 * i], static_cast<int>(i), size.x / stride, stride, score, 0));
        }
    }
    return all;
}

std::vector<Proposal> decode_ultraface(const Outputs& outputs, glm::ivec2 size) {
    std::vector<Proposal> all;
    for (std::size_t i = 0; 2 * i < outputs[0].size(); ++i) {
        const auto at = [&](std::size_t k) { return double{outputs[1][4 * i + k]} * (k % 2 == 0 ? size.x : size.y); };
        all.push_back({at(0), at(1), at(2) - at(0), at(3) - at(1), outputs[0][2 * i + 1], 0});
    }
    return all;
}

std::vector<Proposal> decode_fastestdet(const Outputs& outputs, glm::ivec2 size) {
    const glm::ivec2 grid = size / 16;
    const int cells = grid.x * grid.y;
    std::vector<Proposal> all;
    for (int cell = 0; cell < cells; ++cell) {
        std::vector<double> t;
        for (std::size_t i = cell; i < outputs[0].size(); i += cells) t.push_back(outputs[0][i]);
        const auto best = std::max_element(t.begin() + 5, t.end());
        const int row = cell / grid.x, column = cell % grid.x;
        all.push_back(centred(size.x * (column + std::tanh(t[1])) / grid.x, size.y * (row + std::tanh(t[2])) / grid.y,
                              size.x / (1 + std::exp(-t[3])), size.y / (1 + std::exp(-t[4])),
                              std::pow(t[0], 0.6) * std::pow(*best, 0.4), static_cast<int>(best - t.begin()) - 5));
    }
    return all;
}

std::vector<Proposal> decode_yolox(const Outputs& outputs, glm::ivec2 size) {
    const std::size_t row_size = outputs[0].size() / (size.x / 32 * (size.y / 32) * 21);
    const float* row = outputs[0].data();
    std::vector<Proposal> all;
    for (const int stride : {8, 16, 32}) {
        for (int cell = 0; cell < size.x / stride * (size.y / stride); ++cell, row += row_size) {
            const float* best = std::max_element(row + 5, row + row_size);
            all.push_back(
                in_cell(row, cell, size.x / stride, stride, double{row[4]} * *best, static_cast<int>(best - row) - 5));
        }
    }
    return all;
}

std::vector<Proposal> decode_ultraface_priors(const Outputs& outputs, glm::ivec2 size) {
    const std::vector<std::vector<double>> sides{{10, 16, 24}, {32, 48}, {64, 96}, {128, 192, 256}};
    std::vector<Proposal> all;
    for (int level = 0; level < 4; ++level) {
        const double columns = std::ceil(1.0 * size.x / (8 << level)), rows = std::ceil(1.0 * size.y / (8 << level));
        for (int y = 0; y < rows; ++y) {
            for (int x = 0; x < columns; ++x) {
                for (const double side : sides[level]) {
                    const float* t = &outputs[1].at(4 * all.size());
                    const double w = std::min<double>(side, size.x), h = std::min<double>(side, size.y);
                    all.push_back(centred((x + 0.5) / columns * size.x + 0.1 * t[0] * w,
                                          (y + 0.5) / rows * size.y + 0.1 * t[1] * h, w * std::exp(0.2 * t[2]),
                                          h * std::exp(0.2 * t[3]), outputs[0][2 * all.size() + 1], 0));
                }
            }
        }
    }
    return all;
}

std::vector<Proposal> decode_yolov5(const std::vector<float>& rows, int classes) {
    std::vector<Proposal> all;
    for (auto t = rows.begin(); t != rows.end(); t += 5 + classes) {
        const auto best = std::max_element(t + 5, t + 5 + classes);
        all.push_back(centred(t[0], t[1], t[2], t[3], double{t[4]} * *best, static_cast<int>(best - t) - 5));
    }
    return all;
}

std::vector<Proposal> decode_yolov8(const std::vector<float>& planes, int classes, int extras) {
    const std::size_t places = planes.size() / (4 + classes + extras);
    std::vector<float> rows;
    for (std::size_t place = 0; place < places; ++place) {
        for (int c = 0; c < 4 + classes; ++c) {
            if (c == 4) rows.push_back(1);
            rows.push_back(planes[c * places + place]);
        }
    }
    return decode_yolov5(rows, classes);
}

std::vector<Proposal> decode_end_to_end(const std::vector<float>& rows, int columns, int corners, int score,
                                        int class_id) {
    std::vector<Proposal> all;
    for (auto t = rows.begin(); t != rows.end(); t += columns) {
        const auto box = t + corners;
        all.push_back({box[0], box[1], double{box[2]} - box[0], double{box[3]} - box[1], t[score],
                       static_cast<int>(std::lround(t[class_id]))});
    }
    return all;
}

std::vector<Proposal> decode_rtdetr_logits(const Outputs& outputs, glm::ivec2 size) {
    const auto classes = std::ssize(outputs[0]) / (std::ssize(outputs[1]) / 4);
    std::vector<Proposal> all;
    for (auto logits = outputs[0].begin(); logits != outputs[0].end(); logits += classes) {
        const auto at = [&](int k) { return double{outputs[1][4 * all.size() + k]} * size[k % 2]; };
        const auto best = std::max_element(logits, logits + classes);
        all.push_back(
            centred(at(0), at(1), at(2), at(3), 1 / (1 + std::exp(-double{*best})), static_cast<int>(best - logits)));
    }
    return all;
}

std::vector<Proposal> decode_distances(const Outputs& outputs, glm::ivec2 size) {
    std::vector<Proposal> all;
    for (int y = 4; y < size.y; y += 8) {
        for (int x = 4; x < size.x; x += 8) {
            const float* t = &outputs[0].at(5 * all.size());
            all.push_back({x - 8.0 * t[0], y - 8.0 * t[1], 8.0 * t[0] + 8.0 * t[2], 8.0 * t[1] + 8.0 * t[3], t[4], 0});
        }
    }
    return all;
}

glm::dvec2 yunet_point(const Outputs& outputs, glm::ivec2 size, std::size_t place, int k) {
    std::size_t level = 0;
    while (place >= outputs[level].size()) place -= outputs[level++].size();
    const int stride = 8 << level, cell = static_cast<int>(place);
    const int row = cell / (size.x / stride), column = cell % (size.x / stride);
    const float* t = &outputs[9 + level][10 * cell + 2 * k];
    return {(column + double{t[0]}) * stride, (row + double{t[1]}) * stride};
}

double mask_chance(const std::vector<double>& weights, const std::vector<float>& prototypes, glm::ivec2 size,
                   glm::dvec2 at) {
    const auto tent = [](double fraction, int cells, int cell) {
        return std::max(0.0, 1 - std::abs(std::clamp(fraction * cells - 0.5, 0.0, cells - 1.0) - cell));
    };
    double sum = 0;
    auto value = prototypes.begin();
    for (const double weight : weights)
        for (int y = 0; y < size.y; ++y)
            for (int x = 0; x < size.x; ++x) sum += weight * *value++ * tent(at.x, size.x, x) * tent(at.y, size.y, y);
    return 1 / (1 + std::exp(-sum));
}

std::vector<Proposal> suppress(std::vector<Proposal> proposals, double min_score, double max_iou, bool across_classes) {
    for (std::size_t i = 0; i < proposals.size(); ++i) proposals[i].place = i;
    std::erase_if(proposals, [&](const Proposal& p) { return !(p.score > min_score && p.w > 0 && p.h > 0); });
    std::stable_sort(proposals.begin(), proposals.end(),
                     [](const auto& a, const auto& b) { return a.score > b.score; });
    std::vector<Proposal> kept;
    for (const Proposal& p : proposals) {
        const auto suppresses = [&](const Proposal& k) {
            return (across_classes || k.class_id == p.class_id) && iou(k, p) > max_iou;
        };
        if (std::none_of(kept.begin(), kept.end(), suppresses)) kept.push_back(p);
    }
    return kept;
}

} // namespace reference
