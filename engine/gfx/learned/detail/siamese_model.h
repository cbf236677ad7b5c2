// A Siamese tracker's networks, and the data that says how to feed and read them. No GL call.
#pragma once

#include "gfx/nn/graph.h"
#include "gfx/nn/precision.h"
#include "gfx/nn/tensor.h"
#include "gfx/vision/gpu_tracker.h"

namespace fn::gfx::detail {

/// The template is a window round the box on its first frame. The search is one round its expected place, larger by
/// `search_scale`. Both are squares of pixels.
struct SiameseLayout {
    int template_side = 0, search_side = 0;
    /// The template's window is the square with the area of the box after `margin * (w + h)` is added to its width and
    /// height. Otherwise it is the box with `margin` of its own size added on every side.
    bool square = true;
    float margin = 0;
    float search_scale = 0;
    ChannelOrder order = ChannelOrder::rgb;
    float white = 1; ///< The value of a pixel at its top level.
    /// Pixels of the search between the head's cells. Cell `cells / 2`, rounded down, lies at the search's centre.
    float stride = 0;
};

/// The head takes the features of the template and of the search. It gives the cells' scores, as one logit or as two of
/// which the second is the object's; and then their distances to the box's left, top, right and bottom.
struct SiameseGraphs {
    Graph template_features, search_features, head;
    Precision precision = Precision::fp32;
};

/// Refuses graphs that do not fit each other or the layout, and says how.
FNGFX_EXPORT TrackerModel make_siamese_model(const SiameseLayout& layout, SiameseGraphs graphs);

} // namespace fn::gfx::detail
