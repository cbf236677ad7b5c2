#pragma once

#include "media/frame.h"

#include <stdexcept>
#include <string>

namespace fn::media {

/// What everything in this folder throws. The text is for the user: "FILE: cause".
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A picture is past k_max_side or k_max_pixels.
struct TooLarge : Error {
    /// Adds the limits to "FILE: cause".
    explicit TooLarge(const std::string& message)
        : Error(message + "; the limit is " + std::to_string(k_max_side) + " pixels a side and " +
                std::to_string(k_max_pixels) + " in all") {}
};

inline void refuse_oversize(std::int64_t width, std::int64_t height, const std::string& name) {
    if (width > k_max_side || height > k_max_side || width * height > k_max_pixels)
        throw TooLarge(name + ": the picture is " + std::to_string(width) + "x" + std::to_string(height));
}

} // namespace fn::media
