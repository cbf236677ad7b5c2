// The version of the headers and of the library. The build reads the project's version from these three lines.
#pragma once

#include "gfx/export.h"

#define FNGFX_VERSION_MAJOR 0
#define FNGFX_VERSION_MINOR 1
#define FNGFX_VERSION_PATCH 0

namespace fn::gfx {

struct Version {
    int major = FNGFX_VERSION_MAJOR, minor = FNGFX_VERSION_MINOR, patch = FNGFX_VERSION_PATCH;

    bool operator==(const Version&) const = default;
};

/// That of the library which is running. A shared one may be newer than the headers, whose version is `Version{}`.
FNGFX_EXPORT Version library_version();

} // namespace fn::gfx
