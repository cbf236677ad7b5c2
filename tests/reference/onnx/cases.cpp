#include "reference/onnx/cases.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace reference {

using namespace fn::gfx;
using detail::text;

std::string onnx_suite_folder() {
    const char* folder = std::getenv("FNGFX_ONNX_CASES");
    return folder ? folder : "/usr/share/libonnx-testdata/data";
}

std::vector<std::string> listed_onnx_cases(const std::string& list_name) {
    std::vector<std::string> folders;
    std::ifstream list(FNGFX_CASE_LISTS "/" + list_name);
    const std::string suite = onnx_suite_folder() + "/";
    for (std::string line; std::getline(list, line);) {
        const std::string first = suite + line.substr(0, line.find(' '));
        folders.push_back(std::filesystem::exists(first) ? first : suite + line.substr(line.find(' ') + 1));
    }
    return folders;
}

std::vector<OnnxTensor> case_tensors(const std::string& folder, const char* kind) {
    std::vector<OnnxTensor> tensors;
    while (auto tensor = onnx_tensor_load(text(folder, "/test_data_set_0/", kind, "_", tensors.size(), ".pb"))) {
        tensor->name.clear();
        tensors.push_back(std::move(*tensor));
    }
    return tensors;
}

OnnxCase::OnnxCase(const std::string& folder, const NetworkDesc& desc, bool gives_values)
    : expected(case_tensors(folder, "output")) {
    const std::vector<OnnxTensor> stored = case_tensors(folder, "input");
    OnnxDesc given{stored};
    if (!gives_values)
        for (OnnxTensor& input : given.inputs) input.values.clear();
    graph = onnx_load(folder + "/model.onnx", given);
    network = network_create(graph, desc);
    if (!network) return;
    const std::vector<GraphPort> ports = onnx_signature(folder + "/model.onnx")->inputs;
    for (std::size_t i = 0; i < ports.size() && inputs.size() < graph.inputs.size(); ++i) {
        if (ports[i].name != graph.inputs[inputs.size()].name) continue; // It was fixed at load.
        const OnnxTensor& input = stored.at(i);
        const std::vector<float> values(input.values.begin(), input.values.end());
        inputs.push_back(tensor_create(network_info(network).input_shapes.at(inputs.size()), values));
    }
}

std::string OnnxCase::check(double slack) {
    if (!network) return network.status.message;
    if (const Status status = network_run(network, inputs); !status) return status.message;
    const Result<NetworkResult> result = network_read(network);
    if (!result) return result.status.message;
    const Result<std::vector<OnnxTensor>> outputs = onnx_outputs(graph, result->outputs);
    if (!outputs) return outputs.status.message;
    if (outputs->size() != expected.size()) return text(outputs->size(), " outputs, not ", expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const OnnxTensor& output = outputs.value[i];
        if (output.shape != expected[i].shape) return text("output ", i, " has the wrong shape");
        if (output.type != expected[i].type) return text("output ", i, " has the wrong type");
        const std::string difference =
            first_difference({output.values.begin(), output.values.end()}, expected[i].values, slack);
        if (!difference.empty()) return text("output ", i, ": ", difference);
    }
    return {};
}

std::string first_difference(const std::vector<float>& actual, const std::vector<double>& expected, double slack) {
    if (actual.size() != expected.size()) return text(actual.size(), " values, not ", expected.size());
    double largest = 0;
    for (const double value : expected)
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const bool right =
            std::isfinite(expected[i])
                ? std::abs(actual[i] - expected[i]) <= 1e-3 * std::abs(expected[i]) + 1e-4 * largest + slack
                : actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]));
        if (!right) return text("value ", i, " is ", actual[i], ", not ", expected[i]);
    }
    return {};
}

} // namespace reference
