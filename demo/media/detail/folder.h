// A folder of numbered pictures as a video.
#pragma once

#include "media/source.h"

#include <functional>

namespace fn::media::detail {

/// The paths of the folder's pictures that have digits in their names, in the order of those numbers. Throws Error if
/// there are none, or if they are not one series.
std::vector<std::string> numbered_pictures(const std::string& folder);

/// `open` opens one picture, and is called on several threads at once. Throws Error.
std::unique_ptr<Source> open_folder(const std::string& folder,
                                    std::function<std::unique_ptr<Source>(const std::string&)> open);

} // namespace fn::media::detail
