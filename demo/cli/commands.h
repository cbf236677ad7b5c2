// Each command is a struct of its arguments, which main.cpp fills, and a function in a file of its own. A command
// reports bad input by throwing a std::exception whose text is for the user.
#pragma once

#include "tables/format.h"

#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fn::cli {

/// What many commands take.
struct CommonArgs {
    int device = -1;
    gfx::Precision precision = gfx::Precision::fp32; ///< Of every network.
};

void run_info(const CommonArgs& common);
void run_cameras();
void run_models(const std::vector<std::string>& fetch);

struct HistArgs {
    std::string file;
    std::int64_t frame = 0;
    std::optional<gfx::Rect> roi;
    int bins = 256;
};
void run_hist(const CommonArgs& common, const HistArgs& args);

struct MatchArgs {
    std::string file;
    std::string pattern;
    std::int64_t frame = 0;
    int top = 1;
    bool colour = false;
    bool difference = false;
    glm::vec2 scales{1}; ///< The least and the most.
};
void run_match(const CommonArgs& common, const MatchArgs& args);

struct RunArgs {
    std::string model;
    std::vector<std::string> inputs;
    std::string out;
};
void run_network(const CommonArgs& common, const RunArgs& args);

struct DetectorArgs {
    std::string model; ///< A path or a name.
    std::optional<float> threshold;
    glm::ivec2 size{0}; ///< Of the network's input; zero for the model's usual one.
    std::string family; ///< Empty to have it recognised.
    std::string labels; ///< A file.
    std::optional<std::string> classes;
    std::optional<float> iou;
    bool across_classes = false;
};

struct DetectArgs {
    std::string file;
    std::int64_t frame = 0;
    DetectorArgs detector;
    bool names = false, points = false;
    std::string masks; ///< A folder.
};
void run_detect(const CommonArgs& common, const DetectArgs& args);

struct TrackArgs {
    std::string video; ///< Empty for the built-in scene.
    std::vector<gfx::Box> boxes;
    gfx::TrackerMethod method = gfx::TrackerMethod::dcf;
    std::string tracker_model; ///< A folder or a name, for siamese; empty for the default.
    DetectorArgs detector;
    std::string detections;
    tables::Format detections_format = tables::Format::csv;
    std::optional<int> every;
    int delay = 0;
    gfx::TrackerRules rules = gfx::TrackerRules::overlap;
    std::optional<int> max_missed, remember;
    std::string reid_model; ///< A path or a name; empty for none.
    std::optional<int> max_tracks;
    std::optional<std::int64_t> frames;
    tables::Format format = tables::Format::csv;
    std::string out;
    std::string screenshot;
};
void run_track(const CommonArgs& common, const TrackArgs& args);

} // namespace fn::cli
