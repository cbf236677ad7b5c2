// The messages of ONNX's file format, as far as the importer reads them. Names are those of onnx.proto.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fn::gfx::detail {

struct EntryProto {
    std::string key, value;
};

struct TensorProto {
    /// Values of `data_type`, which may hold others too.
    enum : std::int32_t {
        k_float = 1,
        k_uint8 = 2,
        k_int8 = 3,
        k_uint16 = 4,
        k_int16 = 5,
        k_int32 = 6,
        k_int64 = 7,
        k_bool = 9,
        k_float16 = 10,
        k_double = 11,
        k_bfloat16 = 16,
    };

    std::string name;
    std::vector<std::int64_t> dims;
    std::int32_t data_type = 0;
    std::vector<float> float_data;
    std::vector<double> double_data;
    std::vector<std::int32_t> int32_data;
    std::vector<std::int64_t> int64_data;
    std::optional<std::string_view> raw_data; ///< In the bytes that were parsed, which must outlive the message.
    bool is_external = false;
    std::vector<EntryProto> external_data;
};

struct GraphProto;

struct AttributeProto {
    /// Values of `type`, which may hold others too.
    enum : std::int32_t { k_float = 1, k_int = 2, k_string = 3, k_tensor = 4, k_floats = 6, k_ints = 7 };

    std::string name;
    std::int32_t type = 0;
    float f = 0;
    std::int64_t i = 0;
    std::string s;
    std::unique_ptr<TensorProto> t; ///< Apart, as it is large and rare.
    std::unique_ptr<GraphProto> g;
    std::vector<float> floats;
    std::vector<std::int64_t> ints;
};

struct NodeProto {
    std::vector<std::string> input, output;
    std::string name, op_type, domain;
    std::vector<AttributeProto> attribute;
};

struct DimensionProto {
    std::optional<std::int64_t> dim_value; ///< None for a symbolic size.
};

struct ShapeProto {
    std::vector<DimensionProto> dim;
};

struct TensorTypeProto {
    std::int32_t elem_type = 0;
    std::optional<ShapeProto> shape;
};

struct TypeProto {
    std::optional<TensorTypeProto> tensor_type; ///< None for a sequence, a map and the like.
};

struct ValueInfoProto {
    std::string name;
    TypeProto type;
};

struct SparseTensorProto {};

struct GraphProto {
    std::vector<NodeProto> node;
    std::vector<TensorProto> initializer;
    std::vector<SparseTensorProto> sparse_initializer;
    std::vector<ValueInfoProto> input, output;
};

struct OpsetProto {
    std::string domain;
    std::int64_t version = 0;
};

struct ModelProto {
    std::vector<OpsetProto> opset_import;
    GraphProto graph;
    std::vector<EntryProto> metadata_props;
};

/// False if the bytes are not such a message, or are damaged anywhere, even in a part that is not kept.
[[nodiscard]] bool parse(std::span<const std::byte> bytes, ModelProto& model);
[[nodiscard]] bool parse(std::span<const std::byte> bytes, TensorProto& tensor);

/// A TensorProto that has these four fields.
std::string serialise_tensor(std::string_view name, std::span<const std::int64_t> dims, std::int32_t data_type,
                             std::string_view raw_data);

} // namespace fn::gfx::detail
