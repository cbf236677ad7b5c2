// Long work as a series of dispatches, each short enough for a small GPU's watchdog.
#pragma once

#include "gfx/detail/gpu.h"

#include <algorithm>

namespace fn::gfx::detail {

/// How many groups of `group_work` multiply-adds one dispatch may have: tens of milliseconds on an integrated GPU, or
/// on a CPU.
inline std::int64_t piece_groups(const Limits& limits, std::int64_t group_work) {
    const std::int64_t work = std::int64_t{1} << (limits.software ? 24 : 33);
    return std::clamp<std::int64_t>(work / group_work, 1, limits.group_count[0]);
}

/// Calls `dispatch(first, count)` for each `piece` of `groups` groups, which do not depend on each other.
template <class Dispatch>
void for_each_piece(Gpu& gpu, std::int64_t groups, std::int64_t piece, const Dispatch& dispatch) {
    for (std::int64_t first = 0; first < groups; first += piece) {
        if (first > 0) gpu.flush();
        dispatch(static_cast<int>(first), std::min(piece, groups - first));
    }
}

/// Runs `groups` groups along x. The kernel adds the `int` uniform at location 0 to its group's index.
inline void dispatch_in_pieces(Gpu& gpu, int groups, std::int64_t group_work) {
    for_each_piece(gpu, groups, piece_groups(gpu.limits(), group_work), [&](int first, std::int64_t count) {
        gpu.uniform(0, first);
        gpu.dispatch(count);
    });
}

} // namespace fn::gfx::detail
