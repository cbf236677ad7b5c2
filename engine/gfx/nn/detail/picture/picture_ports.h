// Tells from their shapes which of a graph's inputs and outputs are pictures, and which are state. No GL call.
#pragma once

#include "gfx/nn/gpu_picture_model.h"

namespace fn::gfx::detail {

/// A tensor of one item, read as a picture. Its shape is that of the layout, with or without leading axes of size 1.
struct PictureAxes {
    TensorLayout layout = TensorLayout::nchw;
    int channels = 0;
    glm::ivec2 size{0};
};

struct PicturePorts {
    int input = 0, output = 0;
    PictureAxes input_axes, output_axes;
    std::vector<PictureModelState> states;
};

/// The ways in which an input could take a picture. Sizes may be -1, for those that a model leaves open.
FNGFX_EXPORT std::vector<PictureAxes> input_readings(const GraphPort& port, std::optional<TensorLayout> layout);

/// Refuses, with the candidates, if there is none or it is in doubt.
PicturePorts find_picture_ports(const Graph& graph, const PictureModelDesc& desc);

/// As "'mask' [1, 1, 256, 256]".
FNGFX_EXPORT std::string describe_port(const GraphPort& port);

} // namespace fn::gfx::detail
