// From a parsed model to a Graph: names, order, inputs and outputs. The operators' meanings are in operator.h.
#pragma once

#include "gfx/detail/error.h"
#include "gfx/onnx/detail/protos.h"

namespace fn::gfx::detail {

constexpr int k_max_model_nodes = 1 << 16;
/// A newer opset could give an operator another meaning.
constexpr int k_newest_opset = 26;

OnnxSignature read_signature(const ModelProto& model);
Graph import_model(const ModelProto& model, TensorDecoder decoder, const OnnxDesc& desc);

/// Runs `body`, and puts `subject` in front of the message of any refusal.
template <class Body>
auto concerning(const std::string& subject, const Body& body) {
    try {
        return body();
    } catch (const Refusal& refusal) {
        refuse(refusal.status.code, subject, ": ", refusal.status.message);
    }
}

} // namespace fn::gfx::detail
