// What the library needs of a GL context: OpenGL 4.3, or 3.3 with the parts of 4.3 that it uses.
#pragma once

namespace fn::gfx::detail {

struct Device;

/// Refuses with `unsupported`, naming all that is missing. The device's functions are loaded.
void require_capable_context(const Device& device);

} // namespace fn::gfx::detail
