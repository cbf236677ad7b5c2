// A small Siamese tracker in NanoTrack's layout, for tests that have no real one. It knows red and blue: its box is
// that of whatever in the search has the colour of the template's middle, and it is sure where a cell has much of that.
#pragma once

#include <string>

namespace test {

/// Writes backbone.onnx and head.onnx into `folder`, and gives the folder.
std::string write_toy_tracker(const std::string& folder);

/// Writes a re-identification network into `folder`, and gives its path. It describes a crop by the mean colours of a
/// grid of 3x3 cells less that of the whole, in 27 numbers.
std::string write_toy_reid(const std::string& folder);

} // namespace test
