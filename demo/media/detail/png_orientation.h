#pragma once

#include <cstdint>
#include <span>

namespace fn::media::detail {

/// The orientation in the EXIF data of a PNG file, from 1 to 8; 0 if there is none.
int png_orientation(std::span<const std::uint8_t> file);

} // namespace fn::media::detail
