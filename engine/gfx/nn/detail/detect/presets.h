// The detector families that the library knows. Each is a function that fits a DetectorHeadDesc to a model.
#pragma once

#include "gfx/nn/detail/detect/model_notes.h"
#include "gfx/nn/detector_head.h"

#include <optional>
#include <span>

namespace fn::gfx::detail {

/// A model that takes one picture.
struct DetectorModel {
    const Graph& graph;
    glm::ivec2 size;
    std::vector<std::vector<std::int64_t>> outputs; ///< The shapes of its own.
    ModelNotes notes;
};

/// How well a model whose shapes fit a preset is known to be of it.
enum class Evidence : std::uint8_t {
    shapes,  ///< The graph computes something else, or nothing tells.
    likely,  ///< Of its family's variants, it is this one.
    certain, ///< It is taken with no word from the user.
};

struct PresetFit {
    DetectorHeadDesc head;
    Evidence evidence = Evidence::shapes;
};

struct Preset {
    const char* name;
    /// What users call it, parted by spaces. Variants share a key, and messages give the first.
    const char* keys;
    const char* layout; ///< Its outputs, in words.
    std::optional<PresetFit> (*fit)(const DetectorModel& model);
};

/// Those whose boxes the head may have to decode from a grid, and those of YOLOv5's line and Ultralytics'.
std::span<const Preset> grid_presets();
std::span<const Preset> yolo_presets();

inline Evidence evidence(bool likely, bool certain) {
    return !likely ? Evidence::shapes : certain ? Evidence::certain : Evidence::likely;
}

inline constexpr float k_letterbox_grey = 114.0f / 255;

} // namespace fn::gfx::detail
