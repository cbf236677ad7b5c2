// The library's main jobs, run only so that it compiles their kernels. They read no results: the device computes none.
#pragma once

#include <map>
#include <string>

namespace budgets {

/// By name. Each takes a folder that it may write to, and throws if the library refuses a call.
const std::map<std::string, void (*)(const std::string& folder)>& jobs();

/// Makes a network of an ONNX file whose sizes are fixed.
void compile_model(const std::string& path);

} // namespace budgets
