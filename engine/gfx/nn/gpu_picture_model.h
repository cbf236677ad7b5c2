// Texture in, texture out: a network that makes a mask, a depth map or another picture of a picture.
#pragma once

#include "gfx/nn/network.h"

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Where a picture's channels lie in a model's tensor: before its rows, or within each pixel.
enum class TensorLayout : std::uint8_t { nchw, nhwc };

/// What is made of an output's channels at each pixel.
enum class PictureValues : std::uint8_t {
    plain,
    sigmoid, ///< Each channel's logit becomes a chance.
    softmax, ///< The channels become chances that sum to 1.
    /// The number of the largest channel, after scaling to the target; or, if a channel is chosen, 1 where that is the
    /// largest and 0 elsewhere. One channel of integers is taken to hold such numbers already.
    argmax,
};

/// How one channel is coloured.
enum class Palette : std::uint8_t {
    grey,
    heat,    ///< From black through purple and orange to pale yellow.
    classes, ///< For class numbers: black for 0, and a colour of its own for each other.
};

struct PictureModelDesc {
    /// How the picture is fitted and normalised; `crop` and `item` are not allowed. The result is in the same `order`.
    /// An input of integers is rounded, and with the default `mean` and `scale` it spans all of its type.
    TensorFromImageDesc input = {};
    /// Which of the graph's outputs. By default the first picture of one channel, or else the first picture.
    std::optional<int> output = {};
    /// Needed, except with `argmax`, unless the output has 1, 3 or 4 channels: grey, colours, or colours and alpha.
    std::optional<int> channel = {};
    PictureValues values = PictureValues::plain;
    /// The values that are written as 0 and 1. By default 0 and 1; for class numbers 0 and 255, so that a byte holds
    /// the number; for an output of 8 or 16 bits, the ends of its type.
    std::optional<glm::vec2> range = {};
    /// In place of `range`, the least and the largest value of each run, as for relative depth.
    bool own_range = false;
    Palette palette = Palette::grey;
    /// Found from the shapes, unless they allow both.
    std::optional<TensorLayout> input_layout = {}, output_layout = {};
    NetworkDesc network = {};
};

/// A recurrent model's state: after each run, this output becomes this input. Both count the graph's.
struct PictureModelState {
    int input = 0;
    int output = 0;
};

/// What was found in the graph and chosen.
struct PictureModelInfo {
    glm::ivec2 input_size{0};
    glm::ivec2 output_size{0};
    int output = 0;           ///< Which of the graph's outputs is written.
    int channels = 0;         ///< How many are written: 1, 3 or 4.
    glm::vec2 range{0, 1};    ///< As given, or its default.
    bool has_classes = false; ///< Its result is class numbers, by an argmax of ours or of the model's.
    std::vector<PictureModelState> states;
};

struct GpuPictureModel : GpuObject {};

/// The picture is the graph's first input with 1, 3 or 4 channels. Every other input that it reads must be state, with
/// an output of its shape. Outputs that are neither written nor state are not computed. Compiles and allocates all.
FNGFX_EXPORT GpuPictureModel gpu_picture_model_create(const Graph& graph, const PictureModelDesc& desc = {});
FNGFX_EXPORT void gpu_picture_model_destroy(GpuPictureModel& model);

/// All zero for an empty object.
FNGFX_EXPORT PictureModelInfo gpu_picture_model_info(const GpuPictureModel& model);

/// Runs the network on `picture`, and scales its result bilinearly to fill `target`, without any letterbox. That has
/// any size, and a format that `tensor_to_image` takes; a missing alpha is 1. Does not wait.
FNGFX_EXPORT Status gpu_picture_model_run(GpuPictureModel& model, const ImageView& picture, const ImageView& target);

/// With fp16 in `desc.network`: whether a half has overflowed in any run so far, of those that the GPU has finished.
/// Ask once a frame; it never waits, and so tells a frame or two late. With `wait` it does wait, for tools and tests.
FNGFX_EXPORT Result<bool> gpu_picture_model_overflowed(GpuPictureModel& model, bool wait = false);

/// Sets a recurrent model's state to zeros, as at the start: for a seek or a cut.
FNGFX_EXPORT Status gpu_picture_model_reset(GpuPictureModel& model);

/// For its steps and its memory, and for the CPU: its output 0 is the result before `range` and scaling, as planes of
/// `output_size`. Null for an empty object.
FNGFX_EXPORT Network* gpu_picture_model_network(GpuPictureModel& model);

} // namespace fn::gfx

#pragma pop_macro("Status")
