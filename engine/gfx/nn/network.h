// Runs a whole graph on the GPU, inside the host's frame.
#pragma once

#include "gfx/nn/graph.h"
#include "gfx/nn/precision.h"
#include "gfx/nn/tensor.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_network_items = 1024;

struct NetworkDesc {
    /// Off, each operator of the model stores its result: slower, but every layer can be captured and timed.
    bool fuse = true;
    /// A graph whose weights, activations and outputs need more GPU memory than this is refused.
    std::size_t max_bytes = std::size_t{4} << 30;
    /// Requests that can wait to be polled, at most 64. With 0, no memory is kept for them and they are refused.
    int frames_in_flight = 4;
    /// Unless 0, a run takes up to this many items, such as crops, and computes the graph once for each, whatever batch
    /// it was exported with. The first axis of every input and output is then this many times as long, item after item.
    int max_items = 0;
    Precision precision = Precision::fp32;
};

/// One dispatch of a run.
struct NetworkStep {
    std::string name;                        ///< The model's name for the tensor that it writes. It may be empty.
    std::string kernel;                      ///< What computes it, for reports.
    int level = 0;                           ///< Steps of one level are independent; a barrier lies between levels.
    std::optional<TensorShape> feature_maps; ///< The shape that network_capture gives, if it can take this step.
};

/// GPU memory, in bytes.
struct NetworkMemory {
    std::size_t weights = 0;
    std::size_t activations = 0;      ///< As allocated.
    std::size_t live_activations = 0; ///< The most that is needed at one time.
    std::size_t outputs = 0;
};

struct NetworkInfo {
    /// The tensor that each input of the graph takes. Axes past the fourth are merged into the width, and missing
    /// ones are 1: [2, 10] is {2, 10, 1, 1}.
    std::vector<TensorShape> input_shapes;
    /// Every output, in one buffer.
    BufferView output_buffer;
    /// The part of `output_buffer` that holds each output of the graph: a std430 array of float, dense and
    /// row-major. Each starts at a multiple of 256 bytes.
    std::vector<BufferView> outputs;
    std::vector<NetworkStep> steps;
    NetworkMemory memory;
    std::vector<TensorShape> output_shapes; ///< Of each output, by the rule of `input_shapes`.
    /// With fp16, the part of `output_buffer` whose first `uint` is NetworkResult's `overflowed`. Otherwise empty.
    BufferView overflow = {};
};

/// A graph, planned and compiled for the current context.
struct Network : GpuObject {};

/// Plans, compiles, allocates and runs once, so that no later call compiles or allocates GPU memory. The graph is not
/// needed afterwards. ContextDesc's program cache shortens this on later starts.
FNGFX_EXPORT Network network_create(const Graph& graph, const NetworkDesc& desc = {});
FNGFX_EXPORT void network_destroy(Network& network);

/// Valid, with its buffers, while the network lives. Empty for an empty network.
FNGFX_EXPORT const NetworkInfo& network_info(const Network& network);

/// Queues one run, after which the host's shaders can read `outputs`. It takes a tensor for each of `input_shapes`;
/// tensor_from_image fills one from a texture.
FNGFX_EXPORT Status network_run(Network& network, std::span<const Tensor> inputs);
FNGFX_EXPORT Status network_run(Network& network, const Tensor& input);

/// The same for the first items only, of a network with `max_items`. Their number is the `uint` that `count` starts
/// with, as the buffers of crops and of a detector do. The other items are not computed, and their outputs are zero.
FNGFX_EXPORT Status network_run_items(Network& network, std::span<const Tensor> inputs, const BufferView& count);
FNGFX_EXPORT Status network_run_items(Network& network, const Tensor& input, const BufferView& count);

/// Queues a copy of an output of the latest run into `tensor`, for tensor_to_image, for another network, or for this
/// one's next run. The tensor has the output's shape, but for axes of size 1: a [1, H, W] mask fits {1, 1, H, W}.
FNGFX_EXPORT Status network_output_to_tensor(const Network& network, int output, Tensor& tensor);

struct NetworkResult {
    std::uint64_t frame = 0;                 ///< As given to network_request.
    std::uint64_t dropped = 0;               ///< Requests lost so far because nobody polled.
    std::vector<std::vector<float>> outputs; ///< Dense and row-major, in the graph's order.
    /// With fp16: a half was too large or not a number, in any item. The outputs are then not to be trusted.
    bool overflowed = false;
};

/// Queues a copy of the latest run's outputs for the CPU, and returns at once.
FNGFX_EXPORT Status network_request(Network& network, std::uint64_t frame = 0);
/// The oldest request that has finished, or `not_ready`. It never waits.
FNGFX_EXPORT Result<NetworkResult> network_poll(Network& network);
/// Waits for the outputs of the latest run, which need no request. For tools and tests.
FNGFX_EXPORT Result<NetworkResult> network_read(Network& network);

/// A run that also copies what `steps[step]` wrote into `maps`, a tensor of that step's `feature_maps` shape.
/// With `max_items`, it is the first item's.
FNGFX_EXPORT Status network_capture(Network& network, std::span<const Tensor> inputs, int step, Tensor& maps);

/// A run in which each step is timed alone. It waits for the GPU, and gives microseconds in the order of `steps`.
FNGFX_EXPORT Result<std::vector<double>> network_profile(Network& network, std::span<const Tensor> inputs);

} // namespace fn::gfx

#pragma pop_macro("Status")
