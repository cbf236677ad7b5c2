// What is checked of an output before any work is done for it. Each call throws Error, and changes no file.
#pragma once

#include "media/error.h"

namespace fn::media {

/// Refuses an `output` that is `input`, or one of its numbered pictures if it is a folder, under whatever name or link.
void refuse_overwrite(const std::string& output, const std::string& input);

/// Refuses a file that cannot be made or replaced.
void require_writable(const std::string& output);

} // namespace fn::media
