// How the driver laid out the blocks of the kernels that run, and what the library bound to them.
#pragma once

#include "support/test.h"

#include <functional>

namespace test {

/// A member of a storage block or a uniform block, in one dispatch.
struct BlockMember {
    std::string file; ///< The kernel's, under shaders/.
    std::string name; ///< As GL has it: `tracks[0].box`.
    std::size_t offset = 0;
    std::size_t stride = 0; ///< Of the storage block's array that it is in, or 0.
    std::size_t bound_bytes = 0;
};

/// Runs `work` on a new context, and gives the members that its direct dispatches had. A driver may leave out those
/// that a kernel does not use.
std::vector<BlockMember> spy_on_blocks(const std::function<void()>& work);

} // namespace test
