// A DetectorHeadDesc, checked against a graph's outputs and turned into the defines of shaders/nn/detectors/head.glsl.
#pragma once

#include "gfx/detail/shader_source.h"
#include "gfx/nn/detector_head.h"

namespace fn::gfx::detail {

struct HeadLayout {
    glm::ivec2 input_size{0};
    int rows = 0;
    int points = 0; ///< Of each box.
    int maps = 0;   ///< Prototypes of masks.
    Defines defines;
};

/// `starts` gives where each of the graph's outputs begins in their buffer, in floats. Refuses a head that does not
/// fit the outputs.
HeadLayout lay_out_head(const DetectorHeadDesc& head, const Graph& graph, std::span<const std::size_t> starts);

/// The width and the height, if the graph takes just one [1, 3, H, W].
std::optional<glm::ivec2> detector_input_size(const Graph& graph);

} // namespace fn::gfx::detail
