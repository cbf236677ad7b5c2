// The detector families that the library knows. To add one, write a shader like shaders/nn/detectors/yolox.comp and
// add a row to the table in detector_families.cpp.
#pragma once

#include "gfx/nn/graph.h"
#include "gfx/nn/tensor.h"

#include <glm/vec2.hpp>

namespace fn::gfx::detail {

struct DetectorFamily {
    const char* name;
    const char* layout; ///< Its outputs, in words.
    const char* shader;
    TensorFromImageDesc input;
    float min_score, nms_iou;
};

struct DetectorLayout {
    const DetectorFamily* family = nullptr;
    glm::ivec2 input_size{0};
    int places = 0; ///< How many boxes the model proposes.
    int classes = 0;
};

/// Goes by shapes alone. Refuses an unknown layout, and lists the known ones.
DetectorLayout recognise_detector(const std::vector<GraphPort>& inputs, const std::vector<GraphPort>& outputs);

} // namespace fn::gfx::detail
