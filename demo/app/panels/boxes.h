// What is drawn over the picture. `visible` is the part of the window that shows it.
#pragma once

#include "app/state/app.h"
#include "app/ui/widgets.h"

namespace fn::app {

Area on_screen(const Viewport& viewport, const gfx::Box& box);

/// A frame just outside `box`. With `dash` above 0, in dashes that long.
void draw_outline(const Area& box, float thickness, ImU32 colour, const Area& visible, float dash = 0);

/// Text on a coloured tab, whose bottom left is at `corner` as far as `visible` allows.
void draw_tab(glm::vec2 corner, std::string_view text, ImU32 ground, ImU32 ink, const Area& visible);

/// The masks and points that the detector gave with the tracks' boxes.
void draw_shapes(const App& app, const Area& visible);

/// Every track's trail, points, box and caption. Unless it is `roomy`, only the selected track gets a caption.
void draw_boxes(const App& app, const Area& visible, bool roomy);

} // namespace fn::app
