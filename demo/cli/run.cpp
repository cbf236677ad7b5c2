// fngfx run: one ONNX model on tensors from files.
#include "cli/console.h"
#include "cli/gpu.h"
#include "media/outputs.h"
#include "models/overflow.h"

#include "gfx/nn/network.h"
#include "gfx/onnx/onnx.h"

#include <algorithm>
#include <filesystem>

namespace fn::cli {
namespace {

/// A file goes to the input that its tensor names if all of them name one; otherwise they are in the model's order.
std::vector<gfx::OnnxTensor> read_inputs(const RunArgs& args) {
    const std::vector<gfx::GraphPort> ports = require(gfx::onnx_signature(args.model)).inputs;
    if (args.inputs.size() != ports.size())
        throw std::runtime_error(args.model + ": it has " + std::to_string(ports.size()) +
                                 (ports.size() == 1 ? " input" : " inputs") + ", and --input gave " +
                                 std::to_string(args.inputs.size()));
    std::vector<gfx::OnnxTensor> tensors;
    for (const std::string& file : args.inputs) tensors.push_back(require(gfx::onnx_tensor_load(file)));

    const bool named = std::all_of(ports.begin(), ports.end(), [&](const gfx::GraphPort& port) {
        return std::any_of(tensors.begin(), tensors.end(),
                           [&](const auto& tensor) { return tensor.name == port.name; });
    });
    if (!named)
        for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i].name = ports[i].name;
    return tensors;
}

/// Only the inputs that the graph kept: the others were fixed at load.
std::vector<gfx::Tensor> upload_inputs(const gfx::Graph& graph, const gfx::Network& network,
                                       const std::vector<gfx::OnnxTensor>& given) {
    std::vector<gfx::Tensor> tensors;
    for (const gfx::GraphPort& port : graph.inputs) {
        const auto& values = std::find_if(given.begin(), given.end(), [&](const auto& tensor) {
                                 return tensor.name == port.name;
                             })->values;
        const gfx::TensorShape shape = gfx::network_info(network).input_shapes[tensors.size()];
        tensors.push_back(created(gfx::tensor_create(shape, std::vector<float>(values.begin(), values.end()))));
    }
    return tensors;
}

/// Makes the folder, and gives the files that the outputs will go to.
std::vector<std::string> prepare_outputs(const RunArgs& args, std::size_t count) {
    std::error_code error;
    std::filesystem::create_directories(args.out, error);
    if (error) throw std::runtime_error(args.out + ": cannot make the folder: " + error.message());
    std::vector<std::string> files;
    std::vector<std::string> inputs = args.inputs;
    inputs.push_back(args.model);
    for (std::size_t i = 0; i < count; ++i)
        media::check_output(files.emplace_back(args.out + "/output_" + std::to_string(i) + ".pb"), inputs);
    return files;
}

} // namespace

void run_network(const CommonArgs& common, const RunArgs& args) {
    const gfx::OnnxDesc given{read_inputs(args)};
    const gfx::Graph graph = created(gfx::onnx_load(args.model, given));
    const std::vector<std::string> files = prepare_outputs(args, graph.own_outputs());

    const auto gpu = open_gpu(common);
    auto network =
        created(gfx::network_create(graph, {.frames_in_flight = 0, .precision = common.precision}), args.model);
    require(gfx::network_run(network, upload_inputs(graph, network, given.inputs)));
    const gfx::NetworkResult result = require(gfx::network_read(network));
    if (result.overflowed) warn(models::overflow_warning(args.model, ""));
    if (graph.overflow_output && result.outputs[*graph.overflow_output][0] != 0)
        warn(args.model + ": NonMaxSuppression reached its limit of 1024 boxes a class; any more are left out");

    const std::vector<gfx::OnnxTensor> outputs = require(gfx::onnx_outputs(graph, result.outputs));
    for (std::size_t i = 0; i < outputs.size(); ++i) require(gfx::onnx_tensor_save(files[i], outputs[i]));
}

} // namespace fn::cli
