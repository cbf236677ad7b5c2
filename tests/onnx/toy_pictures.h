// Picture-to-picture models whose results can be worked out by hand. Each writes its file and gives the path.
#pragma once

#include <string>

namespace test {

/// Of 48x32 pixels, NHWC as MediaPipe's are: the chance is near 1 where red is far above green, and near 0 where it is
/// no higher.
std::string write_toy_portrait(const std::string& folder);

/// With the ports and the open sizes of RobustVideoMatting. Its state is the picture scaled by `downsample_ratio`, plus
/// the last state, over 2. 'pha' is the state's red at the picture's size, and 'fgr' is 1 less the picture.
std::string write_toy_matting(const std::string& folder);

} // namespace test
