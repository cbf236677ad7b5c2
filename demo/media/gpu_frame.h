// Frames on their way to the GPU of the current context. Each call throws Error if the library refuses.
#pragma once

#include "media/error.h"

namespace fn::media {

/// Makes `rgb` the frame, upright and in ordinary range, without waiting for the GPU. Planes and HDR go to `stored` as
/// they are, and are converted there. Either image is made anew if it does not fit.
void upload_rgb(const Frame& frame, gfx::GpuImage& rgb, gfx::GpuImage& stored);

/// Brings HDR frames to ordinary range for use on the CPU.
class ToneMapper {
public:
    /// Makes an HDR frame 8-bit RGBA, for which it waits. Others stay as they are.
    void apply(Frame& frame);

private:
    gfx::GpuImage m_stored, m_rgb;
};

} // namespace fn::media
