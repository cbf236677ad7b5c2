// A model in the layout of ONNX's test cases, checked against its stored outputs and then timed.
#pragma once

#include "reference/onnx/cases.h"

namespace bench {

struct TimedModel : reference::OnnxCase {
    TimedModel(const std::string& name, const std::string& folder,
               fn::gfx::Precision precision = fn::gfx::Precision::fp32);

    void time();

    std::string row; ///< The name, and ", fp16" if it is that.
};

} // namespace bench
