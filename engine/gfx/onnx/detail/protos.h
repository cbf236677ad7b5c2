// ONNX's files: reading them, which are untrusted, and the tensors and types in them.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"
#include "gfx/onnx/detail/messages.h"
#include "gfx/onnx/onnx.h"

#include <optional>

namespace fn::gfx::detail {

/// Of a file, and of all the tensors of one model with their external data.
constexpr std::size_t k_max_model_bytes = std::size_t{1} << 30;

std::vector<std::byte> read_model_file(const std::string& path);
/// The messages point into `bytes`.
ModelProto parse_model(std::span<const std::byte> bytes);
TensorProto parse_tensor(std::span<const std::byte> bytes);

/// Doubles and bfloat16 count as float32. Refuses the types that have no ElementType.
ElementType element_type(std::int64_t onnx_type);
/// For messages: "float16".
std::string type_name(std::int64_t onnx_type);
std::string type_name(ElementType type);

struct DecodedTensor {
    Shape shape;
    ElementType type;
    Values values;
};

/// Decodes tensors, within one budget of bytes.
class TensorDecoder {
public:
    /// External data is looked for beside the file at `path`, and refused if there is none.
    explicit TensorDecoder(std::optional<std::string> path) : m_path(std::move(path)) {}

    DecodedTensor decode(const TensorProto& tensor);

private:
    std::string external_data(const TensorProto& tensor, std::size_t bytes) const;

    std::optional<std::string> m_path;
    std::size_t m_bytes = 0;
};

void write_tensor_file(const std::string& path, const OnnxTensor& tensor);

} // namespace fn::gfx::detail
