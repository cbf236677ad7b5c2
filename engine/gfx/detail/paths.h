// What differs about paths between systems: posix/ and windows/ have the rest.
#pragma once

#include "gfx/export.h"

#include <filesystem>
#include <string>

namespace fn::gfx::detail {

/// Paths are UTF-8 in the API. On Windows a narrow string that goes straight to the standard library is read in the
/// system's code page instead. There, other bytes are refused.
FNGFX_EXPORT std::filesystem::path utf8_path(const std::string& path);

/// An absolute path with its links and dots resolved, as far as it exists. Empty if that fails.
FNGFX_EXPORT std::filesystem::path real_path(const std::filesystem::path& path);

} // namespace fn::gfx::detail
