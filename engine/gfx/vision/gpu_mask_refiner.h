// Makes a coarse mask follow the edges of its picture, and keeps it from flickering between frames.
#pragma once

#include "gfx/gpu_image.h"

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_mask_radius = 16;

/// docs/masks.md defines the result.
struct MaskRefinerDesc {
    /// How far an edge may move, in pixels of the coarse mask. With 0 the mask is only steadied and scaled.
    int radius = 3;
    /// Colours that differ by much less than this, on a scale of 0 to 1, make no edge. From 0.005 to 1.
    float edge = 0.03f;
    /// The gain about one half, after which the mask is clamped to 0 to 1. From 1, which keeps soft parts soft, to 100.
    float contrast = 2;
    /// Where the picture stands still, the share of the last frame's mask that is kept. From 0 to under 1.
    float steadiness = 0.7f;
};

struct GpuMaskRefiner : GpuObject {};

FNGFX_EXPORT GpuMaskRefiner gpu_mask_refiner_create(const MaskRefinerDesc& desc = {});
FNGFX_EXPORT void gpu_mask_refiner_destroy(GpuMaskRefiner& refiner);

/// Takes the next frame and its mask, which is the first channel of a texture of any size that covers the same view.
/// Most of the work is done at the mask's size, so give it as the network made it. `target` has the picture's size and
/// a format that `tensor_to_image` takes, such as `GL_R8`. Does not wait. A mask of a new size allocates, and resets.
FNGFX_EXPORT Status gpu_mask_refiner_run(GpuMaskRefiner& refiner, const ImageView& picture, const ImageView& mask,
                                         const ImageView& target);

/// Forgets the earlier frames: for a seek.
FNGFX_EXPORT Status gpu_mask_refiner_reset(GpuMaskRefiner& refiner);

} // namespace fn::gfx

#pragma pop_macro("Status")
