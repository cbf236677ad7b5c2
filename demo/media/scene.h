#pragma once

#include "media/source.h"

#include <glm/vec2.hpp>

namespace fn::media {

/// The built-in scene: balloons over mountains before a panning camera, 960x540, 600 frames at 30 a second, the same
/// on every run. Its last frame leads into its first, so tracks survive a loop.
std::unique_ptr<Source> open_scene();

/// Where the scene's objects truly are in frame `index`, the nearest first.
std::vector<gfx::Box> scene_boxes(std::int64_t index);

/// How far the landscape truly moves into frame `index`.
glm::vec2 scene_shift(std::int64_t index);

} // namespace fn::media
