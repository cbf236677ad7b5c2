// A small model of each detector family, for tests that have no real ones. Each finds red things: a cell of 16x16
// pixels of its input is a box, whose score is its red less twice its green, with levels from 0 to 1. The score is
// right only if the picture was prepared as the family's makers do it.
#pragma once

#include "gfx/geometry.h"
#include "model_text.h"

#include <array>
#include <string>

namespace test {

/// Input sizes are 96x64, but YuNet's is open.
inline const std::array<std::string, 10> k_detector_families{
    "YuNet",  "UltraFace", "UltraFace-undecoded", "FastestDet", "YOLOX", "YOLOX-decoded",
    "YOLOv5", "YOLOv8",    "YOLO-end2end",        "RT-DETR"};

/// Those, and "YOLOv7-end2end"; "RT-DETR-scores", with a column for each class; "YOLOv8-rows", with its axes swapped;
/// "YOLOv8-shares", with boxes from 0 to 1; "YOLOv5-maps", with undecoded maps before and after its output;
/// "YOLOv8-pose", with points at (1/4, 1/4) and (3/4, 1/2) of the box that score 0.75 and 0.25; and "YOLOv8-seg", whose
/// mask is the left half of the box. With metadata, class 1 is "robin's breast".
ModelText toy_detector(const std::string& family);

/// A colour that they find, on a ground in which they find nothing, and its score.
inline constexpr std::array<float, 3> k_toy_colour{230, 10, 60};
inline constexpr float k_toy_ground = 100, k_toy_score = 210.0f / 255;

/// Writes the model into `folder` and gives its path. Where a family has classes there are two, and it finds class 1.
std::string write_toy_detector(const std::string& folder, const std::string& family);

/// What it finds in a picture of 192x96 that has the colour in this box and nowhere else.
fn::gfx::Detection toy_detection(const std::string& family);

/// Writes a model that finds points in a crop of 24x24, with a batch of 1 built in, and gives its path. Of its two
/// points (x, y, z), the first is the crop's centre and the second the middle of what is red in it.
std::string write_toy_points(const std::string& folder);

} // namespace test
