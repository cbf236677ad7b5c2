// Places in a picture. All are in the source's pixels with the origin at the top left, whatever the texture's own
// origin; the centre of pixel (0, 0) is at (0.5, 0.5).
#pragma once

#include "gfx/export.h"

namespace fn::gfx {

/// A box that may lie between pixels or partly outside the picture. Its layout is that of a GLSL `vec4`.
struct Box {
    float x = 0, y = 0, w = 0, h = 0;

    bool operator==(const Box&) const = default;
};

/// A rectangle of whole pixels.
struct Rect {
    int x = 0, y = 0, w = 0, h = 0;

    bool operator==(const Rect&) const = default;
};

/// What a detector found.
struct Detection {
    Box box;
    float score = 1; ///< From 0 to 1.
    int class_id = 0;
};

/// Intersection over union, from 0 to 1; 0 if either box has no area.
FNGFX_EXPORT float box_iou(const Box& a, const Box& b);

} // namespace fn::gfx
