// What a tracking method adds to the tracker: a model of each slot's object, and the kernels that use it.
//
// Its kernels include vision/tracker/frame.glsl. Storage blocks 0 to 2, uniform block 0 and texture unit 0 are bound
// for them; the rest are the method's, to bind in each call. `listed[i]`, for i below `count`, is a slot or -1.
// The tracker puts barriers before and after each call, and the method those between its own dispatches.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/vision/gpu_tracker.h"

#include <memory>

namespace fn::gfx::detail {

class Method {
public:
    virtual ~Method() = default;

    /// Models each listed slot on `courses[slot].source` of the bound frame. The track is new or was refreshed.
    virtual void start(Gpu& gpu, int count) = 0;

    /// Moves each listed slot on to the bound frame: writes its box, shift, score and state, and its course's
    /// `expected`. The tracker may change a box and a course between calls, so the model keeps no copy of either.
    virtual void move(Gpu& gpu, int count) = 0;

    /// Uses a kernel that includes vision/tracker/inspect.glsl, and binds what it needs. The tracker dispatches it.
    virtual void use_inspector(Gpu& gpu) = 0;
};

/// What the tracker has bound to storage blocks 0 to 2, for a method that binds other things there in between.
struct TrackBlocks {
    BufferView tracks, list, courses;

    void bind(Gpu& gpu) const {
        gpu.bind(0, tracks);
        gpu.bind(1, list);
        gpu.bind(2, courses);
    }
};

/// A method from a module that `vision` does not know. `blocks` outlives it and is up to date in each of its calls.
/// `overflow` holds the OverflowWords for its networks.
class MethodMaker {
public:
    virtual ~MethodMaker() = default;
    virtual std::unique_ptr<Method> make(Gpu& gpu, const TrackerDesc& desc, const TrackBlocks& blocks,
                                         const BufferView& overflow) const = 0;
};

std::unique_ptr<Method> make_dcf(Gpu& gpu, const TrackerDesc& desc);
std::unique_ptr<Method> make_ncc(Gpu& gpu, const TrackerDesc& desc);

} // namespace fn::gfx::detail
