// Folders laid out as ONNX's own test cases: model.onnx, and test_data_set_0/ with input_N.pb and output_N.pb.
#pragma once

#include "gfx/nn/network.h"
#include "gfx/onnx/onnx.h"

#include <string>
#include <vector>

namespace reference {

/// Where Debian's libonnx-testdata puts ONNX's own suite, unless FNGFX_ONNX_CASES says otherwise.
std::string onnx_suite_folder();
/// The folders that a list beside this file names. onnx_cases.txt has the cases that use the operators of vision
/// models, and onnx_cases_more.txt all others that the library can run, both of ONNX 1.12. A second name on a line
/// stands in for a case that ONNX 1.17, in Debian 13, has renamed or dropped.
std::vector<std::string> listed_onnx_cases(const std::string& list_name = "onnx_cases.txt");
/// A case's "input" or "output" tensors, in the graph's order and without their names.
std::vector<fn::gfx::OnnxTensor> case_tensors(const std::string& folder, const char* kind);

/// ONNX Runtime computes a sigmoid as 0.5 plus a ratio, so near zero its stored outputs are themselves off by this
/// much. That is above the tolerance for YuNet's obj_32, whose largest value is 4e-4.
constexpr double k_runtime_sigmoid_error = 0x1p-23;

/// A case, loaded and ready to run on the current context.
struct OnnxCase {
    /// Without `gives_values` nothing of the inputs but their shapes is known at load, so indices are computed too.
    explicit OnnxCase(const std::string& folder, const fn::gfx::NetworkDesc& desc = {}, bool gives_values = true);

    /// Runs it. Empty if each output has the stored shape and type and each value is within 1e-3 of itself plus 1e-4
    /// of the output's largest, plus `slack`; otherwise the first difference or refusal.
    std::string check(double slack = 0);

    fn::gfx::Graph graph;
    fn::gfx::Network network;
    std::vector<fn::gfx::Tensor> inputs;
    std::vector<fn::gfx::OnnxTensor> expected;
};

/// The same comparison, of values alone.
std::string first_difference(const std::vector<float>& actual, const std::vector<double>& expected, double slack = 0);

} // namespace reference
