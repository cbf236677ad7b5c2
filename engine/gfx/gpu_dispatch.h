// Dispatches and barriers for the host's own compute programs.
#pragma once

#include "gfx/status.h"

#include <cstdint>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Runs the program in use on `count` invocations (at most 2^32 - 1), rounded up to whole groups of `local_size`, so
/// the shader checks its own bounds. Past the device's limit on groups, a program from `compile_compute` runs in
/// several dispatches and any other is refused. Issues no barrier.
FNGFX_EXPORT Status dispatch_1d(std::int64_t count, int local_size);

/// Makes earlier shader writes visible to later shaders' storage blocks.
FNGFX_EXPORT Status barrier_storage();

/// Makes earlier shader writes visible to later copies, uploads and reads of buffers.
FNGFX_EXPORT Status barrier_buffer_update();

} // namespace fn::gfx

#pragma pop_macro("Status")
