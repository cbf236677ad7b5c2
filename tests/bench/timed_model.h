// A model in the layout of ONNX's test cases, checked against its stored outputs and then timed.
#pragma once

#include "reference/onnx/cases.h"

namespace bench {

struct TimedModel : reference::OnnxCase {
    /// In fp16 every value is checked or, with `has_outliers`, their root mean square. YOLOX-nano has values that are
    /// off by 0.09 and 0.34 of the largest in the peers of tests/onnx/check_half.py.
    TimedModel(const std::string& name, const std::string& folder,
               fn::gfx::Precision precision = fn::gfx::Precision::fp32, bool has_outliers = false);

    void time();

    std::string row; ///< The name, and ", fp16" if it is that.
};

} // namespace bench
