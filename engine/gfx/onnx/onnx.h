// Reads ONNX models into a Graph. Nothing here makes a GL call or needs a context, so any thread may load a model.
#pragma once

#include "gfx/nn/graph.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// A tensor on the CPU, as ONNX's `.pb` files hold one.
struct OnnxTensor {
    std::string name = {};
    std::vector<std::int64_t> shape = {};
    ElementType type = ElementType::float32;
    std::vector<double> values = {}; ///< Dense and row-major.
};

struct OnnxDesc {
    /// Each entry sets the shape of the input that it names or, with no name, of the input at its own position. That
    /// replaces what the model declares; without it, a symbolic first axis is 1 and any other is an error.
    ///
    /// `values` is needed only where an input decides shapes. An int32, int64 or bool input is fixed to them and leaves
    /// the graph's inputs. Any other stays, and they are used where an operator needs at load what follows from it
    /// (Resize's scales).
    std::vector<OnnxTensor> inputs = {};
};

/// The file is untrusted: whatever is wrong with it, or past a limit, gives an empty graph whose status says what.
/// One message lists the nodes that are not supported. External data is read from the file's folder and below.
FNGFX_EXPORT Graph onnx_load(const std::string& path, const OnnxDesc& desc = {});
/// The same from memory, where external data is refused. The bytes are not needed afterwards.
FNGFX_EXPORT Graph onnx_load(std::span<const std::byte> bytes, const OnnxDesc& desc = {});

/// Inputs and outputs as a model declares them. A symbolic size is -1.
struct OnnxSignature {
    std::vector<GraphPort> inputs;
    std::vector<GraphPort> outputs;
    std::map<std::string, std::string> metadata = {}; ///< As in Graph.
};

/// Reads only the signature: enough to recognise a model and to choose its input size.
FNGFX_EXPORT Result<OnnxSignature> onnx_signature(const std::string& path);
FNGFX_EXPORT Result<OnnxSignature> onnx_signature(std::span<const std::byte> bytes);

/// The model's own outputs of one item's run, as NetworkResult::outputs gives them. Each is cut to its true size where
/// that depends on the data. Look at `Graph::overflow_output` first, where there is one.
FNGFX_EXPORT Result<std::vector<OnnxTensor>> onnx_outputs(const Graph& graph,
                                                          std::span<const std::vector<float>> outputs);

/// Read and write a file that holds one TensorProto.
FNGFX_EXPORT Result<OnnxTensor> onnx_tensor_load(const std::string& path);
FNGFX_EXPORT Status onnx_tensor_save(const std::string& path, const OnnxTensor& tensor);

} // namespace fn::gfx

#pragma pop_macro("Status")
