// Loads a model for gpu_detector_create, choosing its input size where the file leaves that open.
#pragma once

#include "gfx/nn/graph.h"

#include <glm/vec2.hpp>

#include <string>

namespace fn::gfx {

struct OnnxDetectorDesc {
    /// The pictures that it will see. A model with no size of its own gets their shape, with a longer side of 320 and
    /// the other rounded up to a multiple of 32: 320x256 for 4:3. A size in its metadata takes the place of 320.
    glm::ivec2 picture_size{4, 3};
    /// Unless zero, the network's width and height, in place of the model's own or the choice above. Multiples of 32.
    glm::ivec2 input_size{0};
};

/// Otherwise as `onnx_load`.
FNGFX_EXPORT Graph onnx_load_detector(const std::string& path, const OnnxDetectorDesc& desc = {});

} // namespace fn::gfx
