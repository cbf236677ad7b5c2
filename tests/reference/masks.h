// The refinement of masks and the effects on backgrounds, from their definitions in docs/masks.md, in double precision.
#pragma once

#include "gfx/vision/gpu_mask_refiner.h"
#include "reference/pictures.h"

#include <glm/vec4.hpp>

namespace reference {

/// Red, green, blue and alpha. A mask is its red.
using Texels = Grid<glm::dvec4>;

/// Pixel centres are at +0.5, and outside the picture the nearest pixel repeats.
glm::dvec4 texel_between(const Texels& texels, glm::dvec2 position);

/// Bilinearly.
Texels scaled_texels(const Texels& texels, glm::ivec2 size);

class MaskRefiner {
public:
    explicit MaskRefiner(const fn::gfx::MaskRefinerDesc& desc) : m_desc(desc) {}

    /// The next frame's mask, as opaque grey.
    Texels run(const Texels& picture, const Texels& mask);

private:
    fn::gfx::MaskRefinerDesc m_desc;
    Texels m_last; ///< Colour and steadied mask.
};

/// Over the weighted Gaussian of its background, taken on cells of `side` pixels. With a side of 1 that is exact.
Texels blurred_background(const Texels& picture, const Texels& mask, double blur, int side);

Texels replaced_background(const Texels& picture, const Texels& mask, const Texels& other);

} // namespace reference
