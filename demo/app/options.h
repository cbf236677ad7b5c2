// The command line of fngfx-demo.
#pragma once

#include "app/state/session.h"

#include <variant>

namespace fn::app {

struct Options {
    std::string video;
    std::optional<media::CameraDesc> camera;
    std::vector<gfx::Box> boxes;
    SessionDesc session;
    std::string model;
    ModelOptions model_options;
    std::optional<int> every;
    std::string points_model;
    PointLayout point_layout = PointLayout::xyz;
    effects::Settings effect;
    bool paused = false;
    std::optional<glm::ivec2> size;
    std::optional<int> frames;
    std::string screenshot;
    bool status = false;
};

/// The options, or else the exit status after the help or a complaint has been printed.
std::variant<Options, int> parse_options(int argc, char** argv);

} // namespace fn::app
