// What is checked of an output before any work is done for it. Each call throws Error, and changes no file.
#pragma once

#include "media/error.h"

#include <vector>

namespace fn::media {

/// Refuses an `output` that is `input`, or one of its numbered pictures if it is a folder, under whatever name or link.
void refuse_overwrite(const std::string& output, const std::string& input);

/// Refuses an `output` that is one of `inputs` in that way, or that cannot be made or replaced.
void check_output(const std::string& output, const std::vector<std::string>& inputs);

} // namespace fn::media
