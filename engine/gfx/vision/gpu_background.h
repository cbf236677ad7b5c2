// Blurs or replaces what a mask leaves out of a picture.
#pragma once

#include "gfx/gpu_image.h"

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr float k_max_background_blur = 1000;

/// In both calls the mask is the first channel of a texture of any size that covers the picture: 1 keeps the picture,
/// and 0 is background. The picture's own alpha is not used. `target` is another texture of the picture's size, in a
/// format that `tensor_to_image` takes. Neither call waits.
struct GpuBackground : GpuObject {};

FNGFX_EXPORT GpuBackground gpu_background_create();
FNGFX_EXPORT void gpu_background_destroy(GpuBackground& background);

/// A Gaussian blur with a deviation of `blur` pixels, from 1, of the background alone: what is kept leaves no halo.
/// A larger picture or a smaller blur than before may allocate.
FNGFX_EXPORT Status gpu_background_blur(GpuBackground& background, const ImageView& picture, const ImageView& mask,
                                        float blur, const ImageView& target);

/// Puts the picture over `other`, which is scaled to cover it and cut evenly. A texture of one pixel gives a colour.
/// Alpha is not multiplied in, so over a transparent pixel the result is the picture with the mask as its alpha.
FNGFX_EXPORT Status gpu_background_replace(GpuBackground& background, const ImageView& picture, const ImageView& mask,
                                           const ImageView& other, const ImageView& target);

} // namespace fn::gfx

#pragma pop_macro("Status")
