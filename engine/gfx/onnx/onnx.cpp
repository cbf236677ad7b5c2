#include "gfx/onnx/onnx.h"

#include "gfx/onnx/detail/importer.h"

namespace fn::gfx {

using namespace detail;

namespace {

/// The body of a public call that gives a value. `subject` opens any message.
template <class Body>
auto attempt(const char* name, const std::string& subject, const Body& body) {
    Result<decltype(body())> result;
    result.status = guard(name, [&] { result.value = concerning(subject, body); });
    return result;
}

Graph with_status(Result<Graph> result) {
    result.value.status = std::move(result.status);
    return std::move(result.value);
}

void cut_axis(OnnxTensor& tensor, int axis, float count) {
    const std::int64_t bound = tensor.shape.at(axis);
    require(count >= 0 && count <= static_cast<float>(bound), "a count of ", count, " is outside 0 to ", bound);
    const std::int64_t inner = product(tensor.shape, axis + 1);
    tensor.shape[axis] = static_cast<std::int64_t>(count);
    std::vector<double> kept;
    for (std::int64_t i = 0; i < std::ssize(tensor.values); ++i)
        if (i / inner % bound < tensor.shape[axis]) kept.push_back(tensor.values[i]);
    tensor.values = std::move(kept);
}

} // namespace

Result<std::vector<OnnxTensor>> onnx_outputs(const Graph& graph, std::span<const std::vector<float>> outputs) {
    return attempt("onnx_outputs", "the outputs", [&] {
        require(outputs.size() == graph.outputs.size(), "there are ", outputs.size(), "; the graph has ",
                graph.outputs.size());
        std::vector<OnnxTensor> tensors;
        for (const auto& [name, shape, type] : graph.outputs) {
            const std::vector<float>& values = outputs[tensors.size()];
            require(std::ssize(values) == product(shape), values.size(), " values do not fill the shape ",
                    describe(shape));
            tensors.push_back({name, shape, type, {values.begin(), values.end()}});
        }
        for (const auto& [output, axis, count] : graph.counts) cut_axis(tensors.at(output), axis, outputs[count].at(0));
        tensors.resize(graph.own_outputs());
        return tensors;
    });
}

Graph onnx_load(const std::string& path, const OnnxDesc& desc) {
    return with_status(attempt("onnx_load", path, [&] {
        const std::vector<std::byte> bytes = read_model_file(path);
        return import_model(parse_model(bytes), TensorDecoder(path), desc);
    }));
}

Graph onnx_load(std::span<const std::byte> bytes, const OnnxDesc& desc) {
    return with_status(attempt("onnx_load", "the model",
                               [&] { return import_model(parse_model(bytes), TensorDecoder(std::nullopt), desc); }));
}

Result<OnnxSignature> onnx_signature(const std::string& path) {
    return attempt("onnx_signature", path, [&] { return read_signature(parse_model(read_model_file(path))); });
}

Result<OnnxSignature> onnx_signature(std::span<const std::byte> bytes) {
    return attempt("onnx_signature", "the model", [&] { return read_signature(parse_model(bytes)); });
}

Result<OnnxTensor> onnx_tensor_load(const std::string& path) {
    return attempt("onnx_tensor_load", path, [&] {
        const std::vector<std::byte> bytes = read_model_file(path);
        const TensorProto proto = parse_tensor(bytes);
        if (proto.data_type == 0) refuse(StatusCode::invalid_data, "it is not an ONNX tensor: it has no element type");
        DecodedTensor decoded = TensorDecoder(path).decode(proto);
        OnnxTensor tensor{proto.name, decoded.shape, decoded.type, std::move(decoded.values.integers)};
        tensor.values.insert(tensor.values.end(), decoded.values.floats.begin(), decoded.values.floats.end());
        return tensor;
    });
}

Status onnx_tensor_save(const std::string& path, const OnnxTensor& tensor) {
    return guard("onnx_tensor_save", [&] { concerning(path, [&] { write_tensor_file(path, tensor); }); });
}

} // namespace fn::gfx
