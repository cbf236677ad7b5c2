// Small models in forms that exporters and ONNX Runtime's tools write, of which ONNX's suite has no cases.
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

/// Takes rows of a box and a score, [rows, 5], as a detector that suppresses by itself does: it masks them at a score
/// of 0.5, suppresses at an IoU of 0.25, and cuts to `most`. "kept" has that many rows, and "y" is padded to `most`.
ModelText suppressing_model(int rows, int most);

} // namespace test
