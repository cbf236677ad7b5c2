// Crops from their definition in docs/boxes.md, in double precision.
#pragma once

#include "gfx/nn/gpu_crops.h"

#include <glm/vec4.hpp>

#include <functional>
#include <span>

namespace reference {

struct CropFrame {
    glm::dvec2 origin{}, right{}, down{};
};

/// Of a box with an area, turned by `angle` in place of the Desc's.
CropFrame crop_frame(const fn::gfx::Box& box, double angle, const fn::gfx::TensorShape& batch,
                     const fn::gfx::CropsDesc& desc);

/// One item's values in CHW order. `colour(x, y)` is a pixel of a picture of `size`, from 0 to 1.
std::vector<double> crop_values(const std::function<glm::dvec4(int, int)>& colour, glm::ivec2 size,
                                const CropFrame& frame, const fn::gfx::TensorShape& batch,
                                const fn::gfx::CropsDesc& desc);

} // namespace reference
