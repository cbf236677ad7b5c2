// Object detectors: a texture goes in and boxes come out, with pre-processing, decoding and non-maximum suppression in
// shaders. gfx/nn/detector_head.h has the families, and describes a model of any other.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_boxes.h"
#include "gfx/gpu_image.h"
#include "gfx/nn/detector_head.h"
#include "gfx/nn/network.h"

#include <glm/vec4.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_detections = 1024;

struct DetectorDesc {
    /// A box is kept if its score is above this, from 0 to 1. By default the value of the family's makers.
    std::optional<float> min_score = {};
    /// A box is dropped if its overlap with a better one of its class is above this, from 0 to 1. The same default.
    std::optional<float> nms_iou = {};
    int max_detections = 256; ///< The best are kept.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
    NetworkDesc network = {};
    /// Borrowed during `gpu_detector_create`. By default it is `detector_head_for(graph)`.
    const DetectorHeadDesc* head = nullptr;
    bool across_classes = false; ///< A better box of any class drops a box, and not only one of its own.
};

struct DetectorInfo {
    std::string family;
    glm::ivec2 input_size{0};             ///< Of the network, in pixels.
    int classes = 0;                      ///< 0 if the model gives class numbers and does not say how many there are.
    float min_score = 0, nms_iou = 0;     ///< Those in force.
    std::vector<std::string> labels = {}; ///< None, or a name for each class.
    int points = 0;                       ///< Of each box.
    bool masks = false;
};

struct DetectorResult {
    std::uint64_t frame = 0;   ///< As given to `gpu_detector_run`.
    std::uint64_t dropped = 0; ///< Results so far that were overwritten before they were polled.
    bool truncated = false;    ///< There were more than `max_detections`, or `Graph::overflow_output` was set.
    /// Best first, in the picture's pixels. Boxes are not clipped to the picture.
    std::vector<Detection> detections;
    /// `DetectorInfo::points` for each detection in turn: x and y in the picture, a score (1 if the model has none), 0.
    std::vector<glm::vec4> points = {};
    bool overflowed = false; ///< As in NetworkResult.
};

struct DetectorMasksDesc {
    /// Which of the run's detections are drawn, as far as there are so many.
    int first = 0, count = k_max_detections;
    /// Zero: the texture spans the picture, and a pixel takes the greatest of the masks whose boxes hold it. Otherwise
    /// it is this many tiles across and down, and each tile, row by row, spans the box of one detection.
    glm::ivec2 tiles{0};
};

struct GpuDetector : GpuObject {};

/// Plans, compiles and warms up. `onnx_load_detector` in gfx/onnx/onnx_detector.h gives a graph from a file.
FNGFX_EXPORT GpuDetector gpu_detector_create(const Graph& graph, const DetectorDesc& desc = {});

/// All zero for an empty detector.
FNGFX_EXPORT DetectorInfo gpu_detector_info(const GpuDetector& detector);

/// For the runs that follow.
FNGFX_EXPORT Status gpu_detector_set_thresholds(GpuDetector& detector, float min_score, float nms_iou);

/// For the runs that follow, keeps only the boxes whose class is one of these. None stands for all.
FNGFX_EXPORT Status gpu_detector_set_classes(GpuDetector& detector, std::span<const int> classes);

/// Queues one run on `image`, whose values go from 0 to 1 as a display's do. `frame` only tags the result: pass what
/// `gpu_tracker_update` returned for this picture, and hand the result to `gpu_tracker_associate` when it comes.
FNGFX_EXPORT Status gpu_detector_run(GpuDetector& detector, const ImageView& image, std::uint64_t frame = 0);

/// The oldest finished result that was not yet given, or `not_ready`. Never waits.
FNGFX_EXPORT Result<DetectorResult> gpu_detector_poll(GpuDetector& detector);
/// Waits for the newest run and discards older results. `not_ready` before the first run and, with frames in flight,
/// once the newest has been given.
FNGFX_EXPORT Result<DetectorResult> gpu_detector_read(GpuDetector& detector);

/// The last run's boxes, for the host's shaders; the same buffer for as long as the detector lives:
///
///     struct Detection { float x, y, w, h, score; int class_id; };
///     layout(std430) readonly buffer Detections { uint count; uint truncated; Detection detections[]; };
FNGFX_EXPORT BufferView gpu_detector_buffer(const GpuDetector& detector);
/// The same as boxes, best first, with their count, scores and classes.
FNGFX_EXPORT BoxBuffer gpu_detector_boxes(const GpuDetector& detector);
/// Their points, as in DetectorResult: a std430 array of vec4, with zeros after the last box's. Empty if there are
/// none.
FNGFX_EXPORT BufferView gpu_detector_points(const GpuDetector& detector);

/// Queues the drawing of the last run's masks into every pixel of a texture, of any size and of a format that
/// `tensor_to_image` takes. Each channel gets the chance, from 0 to 1, that the pixel is part of the object.
FNGFX_EXPORT Status gpu_detector_draw_masks(const GpuDetector& detector, const ImageView& target,
                                            const DetectorMasksDesc& desc = {});

/// The detector's own network and the input of its last run, for `network_capture` and `network_profile`. They are
/// null for an empty detector, and must not be destroyed or moved from.
FNGFX_EXPORT Network* gpu_detector_network(GpuDetector& detector);
FNGFX_EXPORT const Tensor* gpu_detector_input(const GpuDetector& detector);

FNGFX_EXPORT void gpu_detector_destroy(GpuDetector& detector);

} // namespace fn::gfx

#pragma pop_macro("Status")
