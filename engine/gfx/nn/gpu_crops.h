// Cuts boxes that are on the GPU out of a picture, into a batch for a network, in one dispatch.
#pragma once

#include "gfx/gpu_boxes.h"
#include "gfx/nn/tensor.h"

#include <glm/vec2.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_crops = 1024; ///< In one batch; also the most records of boxes to choose them from.

enum class CropFit : std::uint8_t {
    stretch, ///< The box fills the crop, whatever that does to its proportions.
    square,  ///< The box grows along one axis until the crop's pixels are square.
};

/// A batch of 1 channel takes luma, one of 3 the colours, one of 4 the colours and then alpha. Each channel becomes
/// (value - mean) * scale, where an 8-bit texture's value is its byte / 255.
struct CropsDesc {
    float margin = 0; ///< Added on every side, as a share of the box's width or height; above -0.5.
    CropFit fit = CropFit::stretch;
    float angle = 0; ///< Turns every box about its centre: in radians, clockwise in the picture.
    ImageFilter filter = ImageFilter::area;
    ChannelOrder order = ChannelOrder::rgb;
    std::array<float, 4> mean = {0, 0, 0, 0};  ///< In the batch's channel order.
    std::array<float, 4> scale = {1, 1, 1, 1}; ///< In the batch's channel order.
    std::array<float, 4> fill = {0, 0, 0, 0};  ///< Outside the picture, before mean and scale; in the same order.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
};

/// Borrows a further turn for each record of the boxes, from records that lie `stride` bytes apart. Offsets are as in a
/// BoxBuffer. A box whose turn is not finite, or whose two points are the same, gets none.
struct CropTurns {
    BufferView buffer;
    int stride = sizeof(float);
    int offset = 0; ///< Of an angle, as a float; or with `to_offset`, of a point's x and y in the picture.
    /// Of a second point. The line from the first to it runs left to right in the crop, as between two eyes.
    std::optional<int> to_offset = {};
};

/// Where one item of the batch came from. The layout is also the std430 one.
struct Crop {
    /// Position (u, v) of the crop, in its pixels, is `origin + u * right + v * down` in the picture. All three, and
    /// the box, are zero for a box that is empty or not finite.
    glm::vec2 origin{}, right{}, down{};
    Box box; ///< As given, like the next three.
    float score = 0;
    std::int32_t class_id = 0;
    std::uint32_t id = 0;
    std::uint32_t record = 0; ///< Its place among the boxes.
};

struct CropsResult {
    std::uint64_t frame = 0;    ///< Which update this is, from 0.
    std::uint64_t dropped = 0;  ///< How many results so far were overwritten before anyone polled them.
    std::uint32_t left_out = 0; ///< Boxes of this update for which the batch had no room.
    std::vector<Crop> crops;    ///< One for each item in use.
};

struct GpuCrops : GpuObject {};

/// For batches of this shape: up to `n` crops of `w` by `h` pixels.
FNGFX_EXPORT GpuCrops gpu_crops_create(TensorShape batch, const CropsDesc& desc = {});

/// Writes a crop of each box in use to the first items of `batch`, in the boxes' order, and leaves the other items as
/// they are. Of too many boxes, those with the best scores are kept. A box that is empty, not finite or outside the
/// picture gives a crop of `fill`, and is the first to be left out. Does not wait.
FNGFX_EXPORT Status gpu_crops_update(GpuCrops& crops, Tensor& batch, const ImageView& image, const BoxBuffer& boxes,
                                     const std::optional<CropTurns>& turns = {});

/// The last update's crops, the same buffer for as long as `crops` lives. Records past `count` are zero. It is also
/// the count that network_run_items takes.
///
///     struct Crop { vec2 origin, right, down; float x, y, w, h, score; int class_id; uint id, record; };
///     layout(std430) readonly buffer Crops { uint count; uint left_out; Crop crops[]; };
FNGFX_EXPORT BufferView gpu_crops_buffer(const GpuCrops& crops);

/// The oldest finished result that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<CropsResult> gpu_crops_poll(GpuCrops& crops);

/// Waits for the result of the last update. Results that were not polled are discarded.
FNGFX_EXPORT Result<CropsResult> gpu_crops_read(GpuCrops& crops);

/// Frees the crops early and leaves them empty.
FNGFX_EXPORT void gpu_crops_destroy(GpuCrops& crops);

} // namespace fn::gfx

#pragma pop_macro("Status")
