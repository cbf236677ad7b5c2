// Small models in the forms that ONNX Runtime's quantiser and optimiser write, of which ONNX's suite has no cases.
#pragma once

#include "model_text.h"

namespace test {

/// With one input, and what its first output is by the operators' definitions.
struct WorkedModel {
    ModelText model;
    std::vector<float> input;
    std::vector<double> expected;
};

std::vector<WorkedModel> runtime_models();

} // namespace test
