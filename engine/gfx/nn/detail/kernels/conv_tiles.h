// The ways in which a kernel can share out a convolution. No GL call.
#pragma once

#include "gfx/nn/detail/kernels/layer_geometry.h"

#include <optional>

namespace fn::gfx::detail {

enum class ConvKernel : std::uint8_t { direct, winograd, depthwise, depthwise_pointwise, pointwise_depthwise };

/// The sizes are those of shaders/nn/conv_tile.glsl and conv_product.glsl. A kernel that mixes no channels has only
/// `lanes` and `rows`, and with `stage` a `patch`.
struct ConvTile {
    ConvKernel kernel = ConvKernel::direct;
    int lanes = 32;
    int rows = 1;
    int slices = 1;
    int slice_lanes = 1;
    int split = 1;
    int chunk = 1;
    bool stage = false;
    glm::ivec2 patch{1}; ///< Of pointwise_depthwise, or of a staged depthwise.
    bool half = false;   ///< See shaders/nn/conv_operands.glsl.

    [[nodiscard]] int step_slices() const { return half ? 2 : 1; }
    [[nodiscard]] int pixels() const { return lanes * rows; }
    [[nodiscard]] int block() const { return slices * slice_lanes; }
    [[nodiscard]] int sums() const { return rows * slices; }
    [[nodiscard]] int threads() const { return lanes * slice_lanes * split; }
    /// The steps of a round.
    [[nodiscard]] int depth() const { return kernel == ConvKernel::winograd ? chunk : chunk * split; }
    /// How many of an invocation's steps follow one another in the code.
    [[nodiscard]] int unroll() const;
    /// With half arithmetic, how many of those are summed in halves before the sum moves to a float.
    [[nodiscard]] int carry_steps() const;
    /// Of winograd.comp.
    [[nodiscard]] int exchange() const;
    /// The vec4 of shared memory that the operands and the parts of the sums take in turn.
    [[nodiscard]] int board() const;
    bool operator==(const ConvTile&) const = default;
};

std::string describe(const ConvTile& tile);

/// One convolution, or two to be run as one.
struct ConvProblem {
    ConvGeometry last;
    std::optional<ConvGeometry> first = {};
    int items = 1;     ///< How many times over one dispatch may run it, each time with groups of its own.
    bool half = false; ///< ConvOp's, of the convolution that mixes channels.
    std::optional<float> epsilon = {}; ///< ConvOp's. Not for a pair.

    [[nodiscard]] const TensorShape& input() const { return first ? first->input : last.input; }
    [[nodiscard]] bool depthwise_first() const { return first && first->depthwise() && last.pointwise(); }
    /// Of a pair, the 1x1 convolution.
    [[nodiscard]] const ConvGeometry& mixing() const { return first && !depthwise_first() ? *first : last; }
    /// Of a pair, the depthwise convolution.
    [[nodiscard]] const ConvGeometry& sliding() const { return first && depthwise_first() ? *first : last; }
};

/// How a tile cuts up the sum behind one output.
struct TileSteps {
    int blocks = 1; ///< Of output slices.
    int span = 1;   ///< Operands of the input that a block reads.
    int count = 1;  ///< Steps that one output takes.
    int rounds = 1;
    int packed = 1; ///< Steps for which a block has weights.
};

/// The input pixels behind a patch of outputs.
int halo_pixels(const Window& window, glm::ivec2 patch);
TileSteps tile_steps(const ConvGeometry& conv, const ConvTile& tile);
/// With `epsilon`, the slices of a pixel that one invocation measures.
int norm_loads(const ConvGeometry& conv, const ConvTile& tile);
/// For one item.
std::int64_t tile_groups(const ConvProblem& problem, const ConvTile& tile);
std::size_t tile_shared_bytes(const ConvProblem& problem, const ConvTile& tile);

} // namespace fn::gfx::detail
