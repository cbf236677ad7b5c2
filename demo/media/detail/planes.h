// A decoded YUV picture as the library takes it, with no copy.
#pragma once

#include "media/detail/convert.h"

namespace fn::media {

struct Planes {
    detail::Owned<AVFrame> picture; ///< Holds the memory.
    detail::Orientation orientation;
    gfx::GpuImageDesc desc;
    std::vector<gfx::ImagePlane> planes;
};

namespace detail {

/// Null for the rare layouts and matrices that the library does not read.
std::shared_ptr<const Planes> planes_of(const AVFrame& picture, Orientation orientation);

gfx::Transfer transfer_of(const AVFrame& picture);

/// Nothing for one that the library lacks. Untagged video is BT.601, which is what FFmpeg's own tools write and read.
std::optional<gfx::YuvMatrix> matrix_of(const AVFrame& picture);

} // namespace detail
} // namespace fn::media
