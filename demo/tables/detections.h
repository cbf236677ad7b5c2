// Reads a detector's results from a file.
#pragma once

#include "tables/csv.h"
#include "tables/format.h"

#include "gfx/vision/gpu_tracker.h"

#include <cstdint>
#include <map>

namespace fn::tables {

constexpr std::int64_t k_max_table_bytes = std::int64_t{256} << 20;

/// By frame number, each frame's in the order of the file.
using DetectionTable = std::map<std::int64_t, std::vector<gfx::Detection>>;

/// CSV has the columns frame, x, y, w, h, score and class, in any order and letter case, among any others. Commas,
/// semicolons or tabs part them, and numbers have a decimal point or comma. Throws Error, under `name`.
DetectionTable detections_parse(std::string_view text, Format format, const std::string& name);

DetectionTable detections_read(const std::string& path, Format format);

/// From 0 to the score that the best detection reaches in a tenth of the frames, so neither a few odd ones at the top
/// nor a flood of worthless ones moves it. With negative scores it holds the least, and is at least 1 and |top| wide.
gfx::ScoreRange score_range(const DetectionTable& table);

} // namespace fn::tables
