// A network that describes detections, from a module that `vision` does not know.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/vision/gpu_tracker.h"

#include <memory>

namespace fn::gfx::detail {

class Describer {
public:
    virtual ~Describer() = default;

    /// Writes the network's part of the detections' looks, as looks.glsl has them. It may change any binding.
    virtual void describe(Gpu& gpu, const ImageView& picture, const BoxBuffer& detections, const BufferView& looks) = 0;
};

class DescriberMaker {
public:
    virtual ~DescriberMaker() = default;

    /// NETWORK_QUADS in looks.glsl.
    [[nodiscard]] virtual int quads() const = 0;
    /// `overflow` holds the OverflowWords for its network.
    virtual std::unique_ptr<Describer> make(Gpu& gpu, const TrackerDesc& desc, const BufferView& overflow) const = 0;
};

} // namespace fn::gfx::detail
