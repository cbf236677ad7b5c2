// fngfx apply. Apart from commands.h, as no other command needs the effects.
#pragma once

#include "cli/commands.h"
#include "effects/effect.h"

namespace fn::cli {

struct ApplyArgs {
    std::string file;
    std::string out;
    std::optional<std::int64_t> frame;  ///< For a picture of a video.
    std::optional<std::int64_t> frames; ///< For a video.
    effects::Settings effect;
};
void run_apply(const CommonArgs& common, const ApplyArgs& args);

/// Whether `out` names a picture, and not a video.
bool names_a_png(const std::string& out);

} // namespace fn::cli
