// What Ultralytics' exporters, and those that follow them, write into a model's metadata. Values are Python literals.
#pragma once

#include "gfx/export.h"

#include <glm/vec2.hpp>

#include <map>
#include <string>
#include <vector>

namespace fn::gfx::detail {

/// Each is empty or zero where the model does not say, or says it in another form.
struct ModelNotes {
    std::string task; ///< "detect", "segment", "pose", or one that gives no upright boxes.
    bool is_rtdetr = false;
    std::vector<std::string> names;
    int points = 0, point_values = 0;
    glm::ivec2 input_size{0};
    int stride = 0;
};

FNGFX_EXPORT ModelNotes read_model_notes(const std::map<std::string, std::string>& metadata);

} // namespace fn::gfx::detail
