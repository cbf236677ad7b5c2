// protozero reads and writes the wire format. This file says which field of which message is what, by the numbers of
// onnx.proto, and keeps to Protobuf's rules: a later scalar replaces an earlier one, a later message is merged into it,
// lists may be packed or not, and a field of an unknown number or of another wire type is skipped.
#include "gfx/onnx/detail/messages.h"

// protozero is all inline. Under this name the linker cannot take a host's copy, of another version, for ours.
#define protozero fngfx_protozero
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#undef protozero

namespace fn::gfx::detail {
namespace {

namespace wire = fngfx_protozero;
using WireType = wire::pbf_wire_type;

/// Protobuf's own limit. Graphs and types can hold their like, and reading them recurses.
constexpr int k_max_message_depth = 100;

// Messages of which nothing is kept.
struct LeafProto {}; ///< Any that holds neither a message nor a list of numbers.
struct AnnotationProto {};
struct ContainerTypeProto {}; ///< A sequence or an optional.
struct MapTypeProto {};
struct TrainingProto {};
struct FunctionProto {};

/// Goes through the fields of one message.
class FieldReader {
public:
    FieldReader(wire::data_view bytes, int depth) : m_reader(bytes), m_depth(depth) {
        if (depth > k_max_message_depth) throw wire::exception();
    }

    template <class Message>
    void read_all(Message& message) {
        while (m_reader.next()) {
            const std::size_t left = m_reader.length();
            // In a 32-bit program protozero lets a length of 2 GiB or more pass.
            if (is(WireType::length_delimited) && wire::pbf_reader(m_reader).get_view().size() > left)
                throw wire::exception();
            field(message, m_reader.tag());
            if (m_reader.length() == left) m_reader.skip();
        }
    }

private:
    // The schema ---------------------------------------------------------------------------------------------------

    void field(ModelProto& model, unsigned number) {
        if (number == 7) read(model.graph);
        if (number == 8) read(model.opset_import);
        if (number == 14) read(model.metadata_props);
        if (number == 20) check<TrainingProto>();
        if (number == 25) check<FunctionProto>();
    }

    void field(OpsetProto& opset, unsigned number) {
        if (number == 1) read(opset.domain);
        if (number == 2) read(opset.version);
    }

    void field(EntryProto& entry, unsigned number) {
        if (number == 1) read(entry.key);
        if (number == 2) read(entry.value);
    }

    void field(GraphProto& graph, unsigned number) {
        if (number == 1) read(graph.node);
        if (number == 5) read(graph.initializer);
        if (number == 11) read(graph.input);
        if (number == 12) read(graph.output);
        if (number == 13) check<ValueInfoProto>(); // value_info
        if (number == 14) check<AnnotationProto>();
        if (number == 15) read(graph.sparse_initializer);
    }

    void field(NodeProto& node, unsigned number) {
        if (number == 1) read(node.input);
        if (number == 2) read(node.output);
        if (number == 3) read(node.name);
        if (number == 4) read(node.op_type);
        if (number == 5) read(node.attribute);
        if (number == 7) read(node.domain);
    }

    void field(AttributeProto& attribute, unsigned number) {
        if (number == 1) read(attribute.name);
        if (number == 2) read(attribute.f);
        if (number == 3) read(attribute.i);
        if (number == 4) read(attribute.s);
        if (number == 5) read(attribute.t);
        if (number == 6) read(attribute.g);
        if (number == 7) read(attribute.floats);
        if (number == 8) read(attribute.ints);
        if (number == 10) check<TensorProto>();
        if (number == 11) check<GraphProto>();
        if (number == 14 || number == 15) check<TypeProto>();
        if (number == 20) read_enum(attribute.type, 14);
        if (number == 22 || number == 23) check<SparseTensorProto>();
    }

    void field(TensorProto& tensor, unsigned number) {
        if (number == 1) read(tensor.dims);
        if (number == 2) read(tensor.data_type);
        if (number == 3) check<LeafProto>(); // segment
        if (number == 4) read(tensor.float_data);
        if (number == 5) read(tensor.int32_data);
        if (number == 7) read(tensor.int64_data);
        if (number == 8) read(tensor.name);
        if (number == 9) read(tensor.raw_data);
        if (number == 10) read(tensor.double_data);
        if (number == 11) check<std::vector<std::int64_t>>(); // uint64_data
        if (number == 13) read(tensor.external_data);
        if (number == 14) read_enum(tensor.is_external, 1); // data_location
    }

    void field(SparseTensorProto&, unsigned number) {
        if (number == 1 || number == 2) check<TensorProto>();
        if (number == 3) check<std::vector<std::int64_t>>();
    }

    void field(ValueInfoProto& info, unsigned number) {
        if (number == 1) read(info.name);
        if (number == 2) read(info.type);
    }

    void field(TypeProto& type, unsigned number) {
        if (!is(WireType::length_delimited)) return;
        if (number == 1) read(type.tensor_type);
        if (number == 4 || number == 9) check<ContainerTypeProto>();
        if (number == 5) check<MapTypeProto>();
        if (number == 8) check<TensorTypeProto>();                                              // sparse_tensor_type
        if (number == 4 || number == 5 || number == 8 || number == 9) type.tensor_type.reset(); // A oneof.
    }

    void field(TensorTypeProto& type, unsigned number) {
        if (number == 1) read(type.elem_type);
        if (number == 2) read(type.shape);
    }

    void field(ShapeProto& shape, unsigned number) {
        if (number == 1) read(shape.dim);
    }

    void field(DimensionProto& size, unsigned number) {
        if (number == 1) read(size.dim_value);
        if (number == 2 && is(WireType::length_delimited)) size.dim_value.reset(); // dim_param, of the same oneof
    }

    void field(LeafProto&, unsigned) {}

    void field(AnnotationProto&, unsigned number) {
        if (number == 2) check<LeafProto>();
    }

    void field(ContainerTypeProto&, unsigned number) {
        if (number == 1) check<TypeProto>();
    }

    void field(MapTypeProto&, unsigned number) {
        if (number == 2) check<TypeProto>();
    }

    void field(TrainingProto&, unsigned number) {
        if (number == 1 || number == 2) check<GraphProto>();
        if (number == 3 || number == 4) check<LeafProto>();
    }

    void field(FunctionProto&, unsigned number) {
        if (number == 7) check<NodeProto>();
        if (number == 9) check<LeafProto>();
    }

    // One field's value. Each of these leaves a field of another wire type unread. ------------------------------------

    [[nodiscard]] bool is(WireType type) const { return m_reader.has_wire_type(type); }

    template <class T>
    [[nodiscard]] bool holds() const {
        if (std::is_floating_point_v<T>) return is(sizeof(T) == 4 ? WireType::fixed32 : WireType::fixed64);
        return is(std::is_integral_v<T> ? WireType::varint : WireType::length_delimited);
    }

    template <class T>
    void read(T& value) {
        if (!holds<T>()) return;
        if constexpr (std::is_same_v<T, float>) {
            value = m_reader.get_float();
        } else if constexpr (std::is_same_v<T, double>) {
            value = m_reader.get_double();
        } else if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(m_reader.get_int64());
        } else if constexpr (std::is_assignable_v<T&, std::string_view>) {
            const wire::data_view bytes = m_reader.get_view();
            value = std::string_view(bytes.data(), bytes.size());
        } else {
            FieldReader(m_reader.get_view(), m_depth + 1).read_all(value);
        }
    }

    template <class T>
    void read(std::optional<T>& value) {
        if (!holds<T>()) return;
        if (!value) value = T();
        read(*value);
    }

    template <class T>
    void read(std::unique_ptr<T>& value) {
        if (!holds<T>()) return;
        if (!value) value = std::make_unique<T>();
        read(*value);
    }

    template <class T>
    void read(std::vector<T>& list) {
        if (holds<T>()) return read(list.emplace_back());
        if (!is(WireType::length_delimited)) return;
        const auto append = [&](const auto& packed) {
            if (list.empty()) list.reserve(packed.size());
            for (const auto value : packed) list.push_back(static_cast<T>(value));
        };
        if constexpr (std::is_same_v<T, float>) append(m_reader.get_packed_float());
        if constexpr (std::is_same_v<T, double>) append(m_reader.get_packed_double());
        if constexpr (std::is_integral_v<T>) append(m_reader.get_packed_int64());
    }

    /// A number that the enum lacks is passed over.
    template <class T>
    void read_enum(T& value, std::int32_t last) {
        std::int32_t number = -1;
        read(number);
        if (number >= 0 && number <= last) value = static_cast<T>(number);
    }

    /// Reads a field only to find damage in it.
    template <class T>
    void check() {
        T dropped;
        read(dropped);
    }

    wire::pbf_reader m_reader;
    int m_depth;
};

template <class Message>
bool parse_whole(std::span<const std::byte> bytes, Message& message) {
    try {
        FieldReader({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, 0).read_all(message);
        return true;
    } catch (const wire::exception&) {
        return false;
    }
}

} // namespace

bool parse(std::span<const std::byte> bytes, ModelProto& model) {
    return parse_whole(bytes, model);
}

bool parse(std::span<const std::byte> bytes, TensorProto& tensor) {
    return parse_whole(bytes, tensor);
}

std::string serialise_tensor(std::string_view name, std::span<const std::int64_t> dims, std::int32_t data_type,
                             std::string_view raw_data) {
    std::string bytes;
    wire::pbf_writer writer(bytes);
    for (const std::int64_t size : dims) writer.add_int64(1, size);
    writer.add_int32(2, data_type);
    writer.add_string(8, name.data(), name.size());
    writer.add_bytes(9, raw_data.data(), raw_data.size());
    return bytes;
}

} // namespace fn::gfx::detail
