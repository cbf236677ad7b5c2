// Each detector family's decoding, and non-maximum suppression, from their definitions in double precision.
#pragma once

#include <glm/vec2.hpp>

#include <vector>

namespace reference {

struct Proposal {
    double x = 0, y = 0, w = 0, h = 0, score = 0;
    int class_id = 0;
    std::size_t place = 0; ///< Set by `suppress`.
};

/// A network's outputs, each dense and row-major.
using Outputs = std::vector<std::vector<float>>;

/// One proposal for each place of the outputs, in the pixels of a network input of `size`.
std::vector<Proposal> decode_yunet(const Outputs& outputs, glm::ivec2 size);
std::vector<Proposal> decode_ultraface(const Outputs& outputs, glm::ivec2 size);
std::vector<Proposal> decode_fastestdet(const Outputs& outputs, glm::ivec2 size);
std::vector<Proposal> decode_yolox(const Outputs& outputs, glm::ivec2 size);
std::vector<Proposal> decode_ultraface_priors(const Outputs& outputs, glm::ivec2 size);
/// The others decode their own boxes, so these need only the layout.
std::vector<Proposal> decode_yolov5(const std::vector<float>& rows, int classes);
std::vector<Proposal> decode_yolov8(const std::vector<float>& planes, int classes, int extras = 0);
std::vector<Proposal> decode_end_to_end(const std::vector<float>& rows, int columns, int corners, int score,
                                        int class_id);
std::vector<Proposal> decode_rtdetr_logits(const Outputs& outputs, glm::ivec2 size);
/// One output of stride 8, whose rows are the distances in cells from a cell's centre to the four sides, and a score.
std::vector<Proposal> decode_distances(const Outputs& outputs, glm::ivec2 size);

/// Point `k` of YuNet's place `place`.
glm::dvec2 yunet_point(const Outputs& outputs, glm::ivec2 size, std::size_t place, int k);

/// The chance of a mask at `at`, which goes from 0 to 1 across the [weights, size.y, size.x] prototypes.
double mask_chance(const std::vector<double>& weights, const std::vector<float>& prototypes, glm::ivec2 size,
                   glm::dvec2 at);

/// Best first; of equal scores, the earlier.
std::vector<Proposal> suppress(std::vector<Proposal> proposals, double min_score, double max_iou,
                               bool across_classes = false);

} // namespace reference
