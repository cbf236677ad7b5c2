#include "gfx/onnx/onnx_detector.h"

#include "gfx/detail/gpu.h"
#include "gfx/nn/detail/detect/model_notes.h"
#include "gfx/onnx/onnx.h"

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr int k_stride = 32;
constexpr int k_default_side = 320;

glm::ivec2 default_input_size(glm::ivec2 picture, const ModelNotes& notes) {
    require(picture.x > 0 && picture.y > 0, "picture_size is ", picture, "; both sides must be positive");
    const bool noted = notes.input_size.x > 0 && notes.input_size.y > 0;
    if (noted && notes.is_rtdetr) return notes.input_size; // It stretches the picture.
    const std::int64_t longer = std::max(picture.x, picture.y);
    const int longer_side = noted ? std::max(notes.input_size.x, notes.input_size.y) : k_default_side;
    const auto side = [&](std::int64_t pixels) {
        return round_up(ceil_div(pixels * longer_side, longer), std::max(k_stride, notes.stride));
    };
    return {side(picture.x), side(picture.y)};
}

/// The width and height that the file declares, negative where it leaves them open. Zero if it takes no one picture.
glm::ivec2 declared_size(const std::vector<GraphPort>& inputs) {
    if (inputs.size() != 1 || inputs[0].shape.size() != 4) return {0, 0};
    return {inputs[0].shape[3], inputs[0].shape[2]};
}

} // namespace

Graph onnx_load_detector(const std::string& path, const OnnxDetectorDesc& desc) {
    glm::ivec2 size = desc.input_size;
    glm::ivec2 declared{0};
    const Status status = guard("onnx_load_detector", [&] {
        require(size == glm::ivec2(0) || (size.x > 0 && size.y > 0 && size.x % k_stride == 0 && size.y % k_stride == 0),
                "input_size is ", size, "; both sides must be positive multiples of ", k_stride);
        const OnnxSignature signature = *onnx_signature(path); // A file that cannot be read is reported below.
        declared = declared_size(signature.inputs);
        if (size == glm::ivec2(0) && (declared.x < 0 || declared.y < 0))
            size = default_input_size(desc.picture_size, read_model_notes(signature.metadata));
    });
    if (!status) return {.status = status};
    if (size == glm::ivec2(0)) return onnx_load(path);
    Graph graph = onnx_load(path, {.inputs = {{.shape = {1, 3, size.y, size.x}}}});
    if (!graph.status && declared.x > 0 && declared.y > 0 && declared != size)
        graph.status.message += text("\nThe model was exported for ", declared, " and may not allow ", size);
    return graph;
}

} // namespace fn::gfx
