// Maps the points that a network found in each crop, such as a face's landmarks, back to the picture, on the GPU.
#pragma once

#include "gfx/nn/gpu_crops.h"

#include <glm/vec4.hpp>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// How the network writes an item's points: one after another, each starting with its x and y.
struct PointsDesc {
    int points = 0;          ///< Of one item.
    int values = 2;          ///< Floats for each point; 2 or more. The third and the fourth are kept, as z and w.
    bool normalised = false; ///< Positions go from 0 to 1 across the crop, and not in its pixels.
    bool depth = false;      ///< The third value is in the units of x, and is scaled with it.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
};

/// The points of one crop.
struct CropPoints {
    Crop crop;
    std::vector<glm::vec4> points; ///< x and y are in the picture's pixels. Values that the network lacks are 0.
};

struct PointsResult {
    std::uint64_t frame = 0;       ///< Which update this is, from 0.
    std::uint64_t dropped = 0;     ///< How many results so far were overwritten before anyone polled them.
    std::uint32_t left_out = 0;    ///< As in CropsResult.
    std::vector<CropPoints> items; ///< One for each crop.
};

struct GpuPoints : GpuObject {};

/// Makes room for the points of as many items as `crops` has.
FNGFX_EXPORT GpuPoints gpu_points_create(const GpuCrops& crops, const PointsDesc& desc);

/// Maps `found` through the last update of `crops`. It holds exactly the floats of every item of the batch, as an
/// output of a network with `max_items` does. Does not wait; shaders that run afterwards see the points.
FNGFX_EXPORT Status gpu_points_update(GpuPoints& points, const GpuCrops& crops, const BufferView& found);

/// A std430 array of vec4, with point `p` of item `i` at `i * points + p` and zeros for the items that are not in use.
/// The same for as long as `points` lives.
FNGFX_EXPORT BufferView gpu_points_buffer(const GpuPoints& points);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<PointsResult> gpu_points_poll(GpuPoints& points);

/// Waits for the result of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<PointsResult> gpu_points_read(GpuPoints& points);

/// Frees the points early and leaves them empty.
FNGFX_EXPORT void gpu_points_destroy(GpuPoints& points);

} // namespace fn::gfx

#pragma pop_macro("Status")
