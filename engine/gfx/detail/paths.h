// Paths are UTF-8 in the API. On Windows a narrow string that goes straight to the standard library is read in the
// system's code page instead.
#pragma once

#include <filesystem>
#include <string>

namespace fn::gfx::detail {

inline std::filesystem::path utf8_path(const std::string& path) {
    return std::u8string(path.begin(), path.end());
}

} // namespace fn::gfx::detail
