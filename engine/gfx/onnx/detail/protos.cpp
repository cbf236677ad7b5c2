#include "gfx/onnx/detail/protos.h"

#include "gfx/detail/paths.h"
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace fn::gfx::detail {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "ONNX's raw data is little-endian");

// In the order of ElementType.
constexpr std::array k_onnx_types = {TensorProto::k_float, TensorProto::k_int32,   TensorProto::k_int64,
                                     TensorProto::k_bool,  TensorProto::k_float16, TensorProto::k_uint8,
                                     TensorProto::k_int8,  TensorProto::k_uint16,  TensorProto::k_int16};

std::uint64_t size_of_file(const fs::path& path, std::string_view name) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    if (error) refuse(StatusCode::io_error, "cannot read ", name, ": ", error.message());
    return size;
}

void read_part(const fs::path& path, std::string_view name, std::uint64_t offset, std::size_t bytes, void* out) {
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(offset));
    if (!file.read(static_cast<char*>(out), static_cast<std::streamsize>(bytes)))
        refuse(StatusCode::io_error, "cannot read ", name, ": ", std::generic_category().message(errno));
}

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double magnitude = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >> 15 ? -magnitude : magnitude;
}

/// The bits of the nearest half float.
double half_bits(double value) {
    const double size = std::abs(round_to_half(value));
    const int sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(size)) return sign + (std::isnan(size) ? 0x7e00 : 0x7c00);
    const int exponent = std::max(std::ilogb(size), -14);
    return sign + (exponent + 14) * 1024 + std::ldexp(size, 10 - exponent);
}

double from_brain_float(std::uint16_t bits) {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

template <class Stored>
double as_double(Stored value) {
    return static_cast<double>(value);
}

/// Calls `use(field, to_double)` with a type's own field. `to_double` takes an element as raw data holds it.
template <class Use>
void with_encoding(const TensorProto& tensor, const Use& use) {
    switch (tensor.data_type) {
    case TensorProto::k_float: return use(tensor.float_data, as_double<float>);
    case TensorProto::k_double: return use(tensor.double_data, as_double<double>);
    case TensorProto::k_float16: return use(tensor.int32_data, from_half);
    case TensorProto::k_bfloat16: return use(tensor.int32_data, from_brain_float);
    case TensorProto::k_int64: return use(tensor.int64_data, as_double<std::int64_t>);
    case TensorProto::k_int32: return use(tensor.int32_data, as_double<std::int32_t>);
    case TensorProto::k_int16: return use(tensor.int32_data, as_double<std::int16_t>);
    case TensorProto::k_uint16: return use(tensor.int32_data, as_double<std::uint16_t>);
    case TensorProto::k_int8: return use(tensor.int32_data, as_double<std::int8_t>);
    default: return use(tensor.int32_data, as_double<std::uint8_t>);
    }
}

std::uint64_t parse_count(const std::string& text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        refuse(StatusCode::invalid_data, printable(text), " is not a number of bytes");
    return value;
}

/// Links are resolved first, so that none leads out of the folder either.
fs::path inside_folder(const std::string& model_path, const std::string& location) {
    const auto require_inside = [&](bool inside) {
        if (inside) return;
        refuse(StatusCode::invalid_data, "the external data ", printable(location), " is outside the model's folder");
    };
    // Before anything is opened: on Windows a root can name another machine.
    const fs::path relative = utf8_path(location);
    require_inside(!relative.has_root_path() && location.find('\0') == std::string::npos);
    std::error_code error;
    const fs::path folder = real_path(fs::absolute(utf8_path(model_path), error).parent_path());
    fs::path file = real_path(folder / relative);
    require_inside(!folder.empty() &&
                   std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end());
    return file;
}

template <class Message>
Message parse_message(std::span<const std::byte> bytes, std::string_view what) {
    require_at_most(bytes.size(), k_max_model_bytes, "the size in bytes");
    if (bytes.empty()) refuse(StatusCode::invalid_data, "it is empty, not an ONNX ", what);
    Message message;
    if (!parse(bytes, message))
        refuse(StatusCode::invalid_data, "it is not an ONNX ", what, ", or it is cut short or damaged");
    return message;
}

} // namespace

std::vector<std::byte> read_model_file(const std::string& path) {
    const std::uint64_t size = size_of_file(utf8_path(path), "the file");
    require_at_most(size, k_max_model_bytes, "the file's size in bytes");
    std::vector<std::byte> bytes(size);
    read_part(utf8_path(path), "the file", 0, bytes.size(), bytes.data());
    return bytes;
}

ModelProto parse_model(std::span<const std::byte> bytes) {
    return parse_message<ModelProto>(bytes, "model");
}

TensorProto parse_tensor(std::span<const std::byte> bytes) {
    return parse_message<TensorProto>(bytes, "tensor");
}

ElementType element_type(std::int64_t onnx_type) {
    if (onnx_type == TensorProto::k_double || onnx_type == TensorProto::k_bfloat16) return ElementType::float32;
    const auto found = std::find(k_onnx_types.begin(), k_onnx_types.end(), onnx_type);
    if (found == k_onnx_types.end())
        refuse(StatusCode::unsupported, "the element type ", type_name(onnx_type), " is not supported");
    return static_cast<ElementType>(found - k_onnx_types.begin());
}

std::string type_name(std::int64_t onnx_type) {
    // By TensorProto's numbers.
    constexpr std::array names = {
        "undefined", "float32",    "uint8",      "int8",         "uint16",         "int16",      "int32",
        "int64",     "string",     "bool",       "float16",      "float64",        "uint32",     "uint64",
        "complex64", "complex128", "bfloat16",   "float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz",
        "uint4",     "int4",       "float4e2m1", "float8e8m0",   "uint2",          "int2"};
    return onnx_type >= 0 && onnx_type < std::ssize(names) ? names[onnx_type] : text("number ", onnx_type);
}

std::string type_name(ElementType type) {
    return type_name(k_onnx_types[static_cast<std::size_t>(type)]);
}

std::string TensorDecoder::external_data(const TensorProto& tensor, std::size_t bytes) const {
    if (!m_path)
        refuse(StatusCode::unsupported, "its data is in another file, so the model must be loaded by its path");
    std::string location;
    std::uint64_t offset = 0;
    for (const auto& entry : tensor.external_data) {
        if (entry.key == "location") location = entry.value;
        if (entry.key == "offset") offset = parse_count(entry.value);
        if (entry.key == "length" && parse_count(entry.value) != bytes)
            refuse(StatusCode::invalid_data, "its external data has ", entry.value, " bytes; its shape needs ", bytes);
    }
    const fs::path file = inside_folder(*m_path, location);
    const std::string name = "the external data " + printable(location);
    const std::uint64_t size = size_of_file(file, name);
    if (offset > size || bytes > size - offset)
        refuse(StatusCode::invalid_data, name, " has ", size, " bytes, too few for ", bytes, " at offset ", offset);
    std::string data(bytes, '\0');
    read_part(file, name, offset, bytes, data.data());
    return data;
}

DecodedTensor TensorDecoder::decode(const TensorProto& tensor) {
    DecodedTensor out{tensor.dims, element_type(tensor.data_type), {}};
    require_at_most(out.shape.size(), k_max_rank, "its rank");
    const auto count = static_cast<std::size_t>(checked_elements(out.shape));
    with_encoding(tensor, [&]<class Stored>(const auto& field, double (*to_double)(Stored)) {
        const std::size_t bytes = count * sizeof(Stored);
        const bool is_external = tensor.is_external;
        const bool is_raw = is_external || tensor.raw_data;
        const std::string_view inside = tensor.raw_data.value_or("");
        const std::size_t present = is_raw ? inside.size() : field.size() * sizeof(Stored);
        if (!is_external && present != bytes)
            refuse(StatusCode::invalid_data, "it has ", present, " bytes of data; its shape ", describe(out.shape),
                   " needs ", bytes);
        m_bytes += count * (is_float(out.type) ? sizeof(float) : sizeof(double));
        require_at_most(m_bytes, k_max_model_bytes, "the size of the model's tensors in bytes");
        const std::string external = is_external ? external_data(tensor, bytes) : std::string();
        const char* raw = is_external ? external.data() : inside.data();
        if (is_float(out.type)) out.values.floats.reserve(count);
        for (std::size_t i = 0; i < count; ++i) {
            Stored stored = is_raw ? Stored{} : static_cast<Stored>(field[i]);
            if (is_raw) std::memcpy(&stored, raw + i * sizeof(Stored), sizeof(Stored));
            out.values.append(out.type, to_double(stored));
        }
    });
    return out;
}

void write_tensor_file(const std::string& path, const OnnxTensor& tensor) {
    require(checked_elements(tensor.shape) == std::ssize(tensor.values), tensor.values.size(),
            " values do not fill the shape ", describe(tensor.shape));
    require(static_cast<std::size_t>(tensor.type) < k_onnx_types.size(), "the element type is unknown");
    std::string raw;
    const auto write = [&]<class Stored>(Stored) {
        for (double value : tensor.values) {
            if (tensor.type == ElementType::float16) value = half_bits(value);
            if constexpr (std::is_integral_v<Stored>)
                require(value < std::ldexp(1, std::numeric_limits<Stored>::digits) &&
                            std::trunc(value) >= static_cast<double>(std::numeric_limits<Stored>::min()),
                        value, " does not fit the type ", type_name(tensor.type));
            const auto stored = static_cast<Stored>(value);
            raw.append(reinterpret_cast<const char*>(&stored), sizeof stored);
        }
    };
    switch (tensor.type) {
    case ElementType::float32: write(float{}); break;
    case ElementType::int32: write(std::int32_t{}); break;
    case ElementType::int64: write(std::int64_t{}); break;
    case ElementType::boolean: write(bool{}); break;
    case ElementType::uint8: write(std::uint8_t{}); break;
    case ElementType::int8: write(std::int8_t{}); break;
    case ElementType::float16:
    case ElementType::uint16: write(std::uint16_t{}); break;
    case ElementType::int16: write(std::int16_t{}); break;
    }
    require_at_most(raw.size(), k_max_model_bytes, "the tensor's size in bytes");
    const std::string bytes =
        serialise_tensor(tensor.name, tensor.shape, k_onnx_types[static_cast<std::size_t>(tensor.type)], raw);
    std::ofstream file(utf8_path(path), std::ios::binary);
    if (!file || !file.write(bytes.data(), std::ssize(bytes)) || !file.flush())
        refuse(StatusCode::io_error, "cannot write the file: ", std::generic_category().message(errno));
}

} // namespace fn::gfx::detail
