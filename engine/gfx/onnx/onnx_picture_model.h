// Loads a model for gpu_picture_model_create, settling the sizes and the numbers that the file leaves open.
#pragma once

#include "gfx/nn/graph.h"

#include <glm/vec2.hpp>

#include <map>
#include <string>

namespace fn::gfx {

struct OnnxPictureModelDesc {
    /// The pictures that it will see. A model with no size of its own gets this one; if its layers do not fit that,
    /// each side is rounded to the nearest multiple of 32.
    glm::ivec2 picture_size{640, 480};
    /// Unless zero, the network's width and height, in place of the model's own or the choice above.
    glm::ivec2 input_size{0};
    /// By name, the value of each input that holds one number. These leave the graph's inputs. RobustVideoMatting's
    /// `downsample_ratio` is by default the one that brings the longer side down to 512.
    std::map<std::string, double> numbers = {};
};

/// Further inputs with open sizes are a recurrent model's state, and get the shapes of its last outputs. Otherwise as
/// `onnx_load`.
FNGFX_EXPORT Graph onnx_load_picture_model(const std::string& path, const OnnxPictureModelDesc& desc = {});

} // namespace fn::gfx
