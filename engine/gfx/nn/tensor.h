// Four-dimensional float tensors on the GPU, and the passes that join them to textures.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_image.h"
#include "gfx/gpu_object.h"
#include "gfx/gpu_ssbo.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Batch, channels, height and width, each at least 1. A matrix [N, C] is {N, C, 1, 1}.
struct TensorShape {
    int n = 1;
    int c = 1;
    int h = 1;
    int w = 1;

    friend bool operator==(const TensorShape&, const TensorShape&) = default;
};

/// Values go in and come out in NCHW order. On the GPU, channels lie in slices of four: the buffer is a std430 array
/// of vec4 in which channel c of pixel (x, y) of item i is lane c % 4 of element
/// ((i * ceil(C / 4) + c / 4) * H + y) * W + x. Lanes past the last channel are zero, and a host shader that
/// writes a tensor must keep them so.
struct Tensor : GpuObject {};

/// Makes a tensor of zeros, or of `values` (n * c * h * w of them). It must fit one storage block of the device.
FNGFX_EXPORT Tensor tensor_create(TensorShape shape, std::span<const float> values = {});
FNGFX_EXPORT void tensor_destroy(Tensor& tensor);

/// All zero for an empty tensor.
FNGFX_EXPORT TensorShape tensor_shape(const Tensor& tensor);
/// For the host's shaders; valid while the tensor lives. After writing it, issue `GL_SHADER_STORAGE_BARRIER_BIT`.
FNGFX_EXPORT BufferView tensor_buffer(const Tensor& tensor);

/// Replaces every value. `values` holds n * c * h * w floats.
FNGFX_EXPORT Status tensor_upload(Tensor& tensor, std::span<const float> values);

/// Sets every value to zero, on the GPU: how a recurrent network's state is reset.
FNGFX_EXPORT Status tensor_clear(Tensor& tensor);

/// Waits for the GPU and gives every value. For tools and tests.
FNGFX_EXPORT Result<std::vector<float>> tensor_read(const Tensor& tensor);

enum class ChannelOrder : std::uint8_t { rgb, bgr };

enum class ImageFit : std::uint8_t {
    stretch,            ///< Fill the tensor, whatever that does to the aspect ratio.
    letterbox_top_left, ///< Keep the aspect ratio; pad on the right or below.
    letterbox_centre,   ///< Keep the aspect ratio; pad both sides.
};

enum class ImageFilter : std::uint8_t {
    bilinear, ///< Two taps an axis, with pixel centres at +0.5.
    area,     ///< The mean of the covered pixels along an axis that shrinks; bilinear along one that does not.
};

/// A tensor of 1 channel takes luma, one of 3 the colours, one of 4 the colours and then alpha. Each channel becomes
/// (value - mean) * scale, where an 8-bit texture's value is its byte / 255.
struct TensorFromImageDesc {
    Rect crop = {}; ///< In source pixels from the top left, inside the picture. All zero: the whole picture.
    ImageFit fit = ImageFit::stretch;
    ImageFilter filter = ImageFilter::bilinear;
    ChannelOrder order = ChannelOrder::rgb;
    std::array<float, 4> mean = {0, 0, 0, 0};  ///< In the tensor's channel order.
    std::array<float, 4> scale = {1, 1, 1, 1}; ///< In the tensor's channel order.
    float pad = 0;                             ///< The letterbox's value, before mean and scale.
    int item = 0;                              ///< Which item of the batch is written.
};

/// Crops, resizes and normalises a texture in one pass; row 0 of the tensor is the picture's top. Gives the
/// rectangle of the tensor that the crop fills, which is what maps a network's coordinates back to the picture.
/// A context's first call with each filter compiles.
FNGFX_EXPORT Result<Rect> tensor_from_image(Tensor& tensor, const ImageView& image,
                                            const TensorFromImageDesc& desc = {});

/// Each channel is written as value * scale + offset. One channel gives grey; a missing alpha is 1.
struct TensorToImageDesc {
    int first_channel = 0;
    int channels = 0; ///< 1 to 4. 0: all from `first_channel` on, but at most 4.
    ChannelOrder order = ChannelOrder::rgb;
    std::array<float, 4> scale = {1, 1, 1, 1};  ///< In the tensor's channel order.
    std::array<float, 4> offset = {0, 0, 0, 0}; ///< In the tensor's channel order.
    int item = 0;                               ///< Which item of the batch is read.
};

/// Writes level 0 of a texture of the tensor's width and height, ready for the host to sample, blit or read. Its
/// format is R, RG or RGBA in 8, 16, 16F or 32F, RGB10_A2 or R11F_G11F_B10F. A context's first call compiles.
FNGFX_EXPORT Status tensor_to_image(const Tensor& tensor, const ImageView& image, const TensorToImageDesc& desc = {});

} // namespace fn::gfx

#pragma pop_macro("Status")
