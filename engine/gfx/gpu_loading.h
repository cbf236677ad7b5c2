// Creates a network, a detector, a tracker or any other object over many frames, so that none of them is held up.
#pragma once

#include "gfx/gpu_object.h"

#include <functional>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Keeps what has been planned, uploaded and compiled so far. Destroying it cancels the load.
struct GpuLoading : GpuObject {};

FNGFX_EXPORT GpuLoading gpu_loading_create();
FNGFX_EXPORT void gpu_loading_destroy(GpuLoading& loading);

/// Works for about `milliseconds` on what `create` needs, and gives `not_ready` until that has run to its end. Then it
/// gives the status of `create`, and `loading` is free for another load.
///
///     Status status = gpu_loading_advance(loading, [&] {
///         detector = gpu_detector_create(graph);
///         return detector.status;
///     });
///
/// `create` is called several times, and must make the same `*_create` calls each time, and no GL call of its own. One
/// of those that runs out of time gives an empty object with `not_ready`. Keep only the objects of the last time.
/// Each call finishes at least one piece of work, and a piece cannot be cut: without
/// ContextDesc::use_compile_context, one program takes most drivers far longer than this.
FNGFX_EXPORT Status gpu_loading_advance(GpuLoading& loading, const std::function<Status()>& create,
                                        float milliseconds = 1);

/// From 0 to under 1 during a load, and 0 between loads. An estimate, which never falls.
FNGFX_EXPORT float gpu_loading_progress(const GpuLoading& loading);

} // namespace fn::gfx

#pragma pop_macro("Status")
