#pragma once

#include "gfx/gpu_image.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace fn::media {

/// The largest picture that is decoded: each side, and the area (which is 16384 x 8192).
constexpr int k_max_side = 16384;
constexpr std::int64_t k_max_pixels = std::int64_t{1} << 27;

/// A picture's YUV planes as they were decoded, with how to turn them upright.
struct Planes;

/// One picture: either `planes`, or `rgba`, which is upright and of full range, with the top row first and no padding.
/// Alpha is not multiplied in. The size is the upright one.
struct Frame {
    int width = 0;
    int height = 0;
    int bits = 8; ///< Of `rgba`. 16 (native byte order) only for HDR, or under FileDesc::keep_16_bits.
    std::int64_t index =
        0;              ///< From 0; those of lost frames are left out. After a seek at a variable rate, an estimate.
    double time_ms = 0; ///< Since the source's first frame, from the file's own time stamps.
    bool jump = false;  ///< Set by Reader on the first frame after a seek or a loop.
    std::vector<std::uint8_t> rgba;
    std::string damage; ///< "FILE: cause" if the source was damaged at this frame or before it.
    std::shared_ptr<const Planes> planes;
    gfx::Transfer transfer = gfx::Transfer::ordinary; ///< Only the GPU brings HDR to ordinary range.
};

/// Replaces a frame's planes, if it has any, with RGBA, on the CPU.
void convert_to_rgba(Frame& frame);

} // namespace fn::media
