// Scores of a template that is scaled or partly transparent, from the definitions, in double precision.
#pragma once

#include "reference/correlation.h"

namespace reference {

/// Each new pixel is the mean over what it covers, but over no less than one old pixel's width.
Planes resized(const Planes& planes, int width, int height);

/// Both scores of `pattern` with its corner at (x, y). Its channels are the image's, premultiplied, and then opacity.
/// Each pixel is weighted by its opacity, or with `shape_alone` by 1.
MatchScores soft_match(const Planes& image, const Planes& pattern, bool shape_alone, int x, int y);

} // namespace reference
