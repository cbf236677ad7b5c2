// Small ONNX models, written out in a test.
#pragma once

#include "gfx/nn/network.h"
#include "gfx/onnx/onnx.h"

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace test {

using Integers = std::vector<std::int64_t>;

struct ModelText;
/// Of which only the weights, the nodes and the outputs are written.
using Branch = std::shared_ptr<const ModelText>;

struct NodeText {
    std::string type; ///< After its domain and a dot, unless that is ONNX's own.
    std::vector<std::string> inputs;
    std::string output;
    std::map<std::string, std::variant<int, float, std::string, Integers, std::vector<float>, Branch>> attributes = {};
    std::string name = {};
    std::vector<std::string> more_outputs = {};
};

struct ModelText {
    int opset = 13;
    std::vector<fn::gfx::GraphPort> inputs = {}; ///< A size of -1 is symbolic.
    std::vector<fn::gfx::OnnxTensor> weights = {};
    std::vector<NodeText> nodes = {};
    std::vector<std::string> outputs = {"y"};
    /// If set, the first weight has no values, and these keys say where they are.
    std::map<std::string, std::string> external_data = {};
    std::map<std::string, std::string> metadata = {};

    [[nodiscard]] std::vector<std::byte> bytes() const;
    [[nodiscard]] fn::gfx::Graph load(const fn::gfx::OnnxDesc& desc = {}) const { return onnx_load(bytes(), desc); }
};

using Outputs = std::vector<std::vector<float>>;
/// One run of a network made for it.
Outputs run_graph(const fn::gfx::Graph& graph, const Outputs& inputs, const fn::gfx::NetworkDesc& desc = {});
/// Compares a run on seeded inputs from -1 to 1 with the reference, and gives the steps.
std::vector<fn::gfx::NetworkStep> check_graph(const fn::gfx::Graph& graph, const fn::gfx::NetworkDesc& desc = {});

/// Seeded by its name and shape.
fn::gfx::OnnxTensor random_weights(const std::string& name, const Integers& shape, float least = -1, float most = 1);

/// A list of int64, as shapes and axes are given.
fn::gfx::OnnxTensor integer_list(const std::string& name, const Integers& values);

void write_file(const std::string& path, std::span<const std::byte> bytes);

} // namespace test
