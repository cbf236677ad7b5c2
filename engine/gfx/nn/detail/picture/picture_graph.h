// Wraps a model in the work that turns a picture's tensor into its input, and its output into planes to draw. As part
// of the graph, that work fuses with the model's first and last steps. No GL call.
#pragma once

#include "gfx/nn/detail/picture/picture_ports.h"

namespace fn::gfx::detail {

/// How nn/picture_draw.comp scales the planes. The numbers are its own.
enum class PictureScaling : std::uint8_t {
    bilinear,
    nearest,    ///< Class numbers.
    best_class, ///< Class numbers, followed by a plane of scores for each class.
};

struct PictureGraph {
    /// Its inputs are the picture, as NCHW, and then each state. Its outputs are the planes, then each state, and then
    /// any scores.
    Graph graph;
    PictureModelInfo info;
    TensorFromImageDesc preparation;
    PictureScaling scaling = PictureScaling::bilinear;
    int classes = 0;
};

/// Refuses a Desc that has no meaning or does not suit the model.
PictureGraph wrap_picture_model(const Graph& model, const PictureModelDesc& desc);

} // namespace fn::gfx::detail
