#include <gfx/onnx/onnx.h>

/// The length of the model's first output, or -1 if the model is refused.
extern "C" long output_length(const char* bytes, std::size_t size) {
    const fn::gfx::Graph graph = fn::gfx::onnx_load(std::as_bytes(std::span(bytes, size)));
    return graph.status ? graph.outputs[0].shape[0] : -1;
}
