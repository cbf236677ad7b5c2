// What the command and the window say when a network in half precision has overflowed.
#pragma once

#include <string>

namespace fn::models {

/// `when` is such as "in frame 3", or empty.
inline std::string overflow_warning(const std::string& model, const std::string& when) {
    return model + ": a value overflowed fp16" + (when.empty() ? "" : " " + when) +
           ", so its results cannot be trusted; use --precision fp32";
}

} // namespace fn::models
