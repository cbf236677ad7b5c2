// Follows boxes from frame to frame, all in one batch, and keeps them in step with a detector. Only
// gpu_tracker_read waits for the GPU; every other call queues its work and returns.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_boxes.h"
#include "gfx/gpu_image.h"
#include "gfx/gpu_object.h"
#include "gfx/gpu_ssbo.h"

#include <glm/vec2.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

namespace detail {
class MethodMaker;
class DescriberMaker;
} // namespace detail

inline constexpr int k_max_tracks = 1024;      ///< In one tracker; also the most detections of one keyframe.
inline constexpr int k_max_track_delay = 120;  ///< The largest TrackerDesc::max_delay.
inline constexpr float k_min_track_size = 4;   ///< The least width and height of a box, in pixels.
inline constexpr float k_max_track_size = 1e5; ///< The greatest.
inline constexpr int k_no_class = -1;
inline constexpr int k_tracks_offset = 16; ///< Bytes before the first Track in gpu_tracker_buffer.

/// Counts up from 1 and is never used twice by one tracker.
using TrackId = std::uint32_t;

enum class TrackerMethod {
    dcf,     ///< A learning correlation filter: follows size and shape, and finds a lost object again.
    ncc,     ///< A fixed grey template, searched within 16 pixels: cheaper, for a few frames between keyframes.
    siamese, ///< dcf, steered by a network that knows what objects look like: the most accurate. It needs a `model`.
};

/// The networks of `TrackerMethod::siamese`, from `onnx_load_tracker` in gfx/onnx/onnx_tracker.h. Like a Graph, it
/// belongs to no context or thread, and copies share the weights.
struct TrackerModel {
    Status status; ///< Why it is empty, if it is.
    std::shared_ptr<const detail::MethodMaker> data;

    /// False when empty.
    explicit operator bool() const { return data != nullptr; }
};

/// A network that tells objects apart, from `onnx_load_reid` in gfx/onnx/onnx_tracker.h. It is shared like a
/// TrackerModel.
struct ReidModel {
    Status status; ///< Why it is empty, if it is.
    std::shared_ptr<const detail::DescriberMaker> data;

    /// False when empty.
    explicit operator bool() const { return data != nullptr; }
};

/// How detections begin, continue and end tracks. See docs/overlap.md and docs/identities.md.
enum class TrackerRules {
    overlap,    ///< By overlap within a class. Every other detection begins a track, whatever its score.
    identities, ///< By motion, overlap and appearance, with the camera's motion, and with a memory of hidden objects.
};

/// The scores of a detector's worthless and of its sure detections.
struct ScoreRange {
    float least = 0, top = 1;
};

struct TrackerDesc {
    TrackerMethod method = TrackerMethod::dcf;
    /// 1 to k_max_tracks. Each takes under 512 KiB of GPU memory with dcf, 8 KiB with ncc and 8 MiB with siamese.
    int max_tracks = 64;
    /// How many frames late gpu_tracker_associate may be called. Each keeps a picture, at 5.4 bytes a pixel.
    int max_delay = 0;
    int max_missed = 3; ///< With `overlap`: a track is retired once this many keyframes in a row have missed it.
    /// With `overlap`: the overlap at which a detection matches a track; above 0, up to 1. Of those left, a track with
    /// a class may still take a detection of about its size that is less than that size away.
    float min_iou = 0.3f;
    float lost_below = 0.3f; ///< A track whose score stays under this is lost; 0 (never) to 1.
    bool follow_size = true; ///< Whether dcf and siamese change a box's width and height.
    /// How many results may wait to be polled, up to 64. With 0 nothing is copied to the CPU, except by a read.
    int frames_in_flight = 4;
    const TrackerModel* model = nullptr;        ///< For siamese, and needed only during gpu_tracker_create.
    TrackerRules rules = TrackerRules::overlap; ///< Choose `identities` for a real detector. The rest is for those.
    int remember = 90; ///< For how many updates a hidden object can take its id back; 0 or more.
    /// Without it, the range is from 0, or the least score so far if that is less, to the greatest so far.
    std::optional<ScoreRange> scores = {};
    const ReidModel* reid = nullptr; ///< Optional, and needed only during gpu_tracker_create.
};

enum class TrackState : std::uint32_t {
    empty = 0,   ///< A free record of the buffer, which is all zero. Never in a TrackerResult.
    tracked = 1, ///< The box is on its object, or follows the course of a detected one that is briefly hidden.
    lost = 2,    ///< The box stays where it was last seen, while the search goes on.
};

/// One followed object. The layout is also the std430 one.
struct Track {
    Box box;           ///< May reach outside the picture.
    glm::vec2 shift{}; ///< How far the box's centre moved in the last update, in pixels.
    float score = 0;   ///< 0 to 1: how much the box looks like its object.
    TrackState state = TrackState::empty;
    TrackId id = 0;
    std::int32_t class_id = k_no_class;
    std::uint32_t age = 0;    ///< Updates since the track began.
    std::uint32_t missed = 0; ///< Keyframes in a row without a detection of it.
};

/// What a track has from its detections. The layout is also the std430 one.
struct TrackDetails {
    float detection_score = 0;    ///< Of the last one, as it was given.
    std::uint32_t detections = 0; ///< How many it has had.
};

/// How the picture's background moved in the last update, with `TrackerRules::identities`. A point at `p` from the
/// picture's centre is now at `shift + zoom * rotate(p, roll)` from it. The layout is also the std430 one.
struct CameraMotion {
    glm::vec2 shift{}; ///< In pixels.
    float zoom = 1;
    float roll = 0; ///< In radians, clockwise in the picture.
    /// 0 to 1, by how much of the picture agrees. At 0 it could not be told, and the fields above say no motion.
    float confidence = 0;
    std::uint32_t cut = 0; ///< 1 if this picture is of another scene than the last.
};

struct TrackerResult {
    std::uint64_t frame = 0;   ///< Which update this is, from 0.
    std::uint64_t dropped = 0; ///< How many results so far were overwritten before anyone polled them.
    glm::vec2 pan{};           ///< The median shift of the confident tracks; zero if there is none.
    /// How many objects so far got no track: there was no room, or a detection was too small or outside the picture.
    std::uint32_t unplaced = 0;
    std::vector<Track> tracks;              ///< The live ones, by rising id.
    std::vector<TrackDetails> details = {}; ///< One for each of `tracks`.
    CameraMotion camera = {};
    bool overflowed = false; ///< A half has overflowed so far, in a network that was loaded with `Precision::fp16`.
};

/// A box to follow, with what is optional about it.
struct TrackDesc {
    Box box;                       ///< Where the object is in the picture that comes with it.
    std::optional<Box> start = {}; ///< Where it is now, if that picture is an old one.
    /// A track with no class takes that of the first detection that matches it, and is not retired before then.
    int class_id = k_no_class;
};

/// What a track looks for and what it last saw, as RGBA8 textures with a top-left origin that belong to the tracker.
struct TrackPictures {
    ImageView appearance; ///< The template, over the extent of the box.
    ImageView response;   ///< Grey: how well each place of the search area matched. The centre is the expected place.
};

struct GpuTracker : GpuObject {};

FNGFX_EXPORT GpuTracker gpu_tracker_create(const TrackerDesc& desc = {});

/// Starts to follow `box`, which must overlap `image`. The picture may be that of the last update or of the next.
/// Refused if the tracker is full; tracks that detections start or retire count once a result has shown them.
FNGFX_EXPORT Result<TrackId> gpu_tracker_add(GpuTracker& tracker, const ImageView& image, const Box& box);

/// The same for any number of boxes, at the cost of one. Gives their ids in order; adds all or none.
FNGFX_EXPORT Result<std::vector<TrackId>> gpu_tracker_add(GpuTracker& tracker, const ImageView& image,
                                                          std::span<const TrackDesc> tracks);

/// Starts a track afresh from `box` of `image`. It keeps its id, class and age.
FNGFX_EXPORT Status gpu_tracker_refresh(GpuTracker& tracker, TrackId id, const ImageView& image, const Box& box);

/// Ends a track. The others are not affected.
FNGFX_EXPORT Status gpu_tracker_remove(GpuTracker& tracker, TrackId id);

/// Moves every track on to `image` and gives that frame's number, from 0. Shaders that run afterwards see the new
/// boxes. The texture may be 8-bit, 16-bit or sRGB, grey or colour, or floats of linear light up to 1,000; it is not
/// needed after the call. If the picture's size changes, the boxes are scaled with it.
FNGFX_EXPORT Result<std::uint64_t> gpu_tracker_update(GpuTracker& tracker, const ImageView& image);

/// Hands in everything that a detector found on `frame`, which is the last update's or up to `max_delay` before it,
/// and not before the last call's. Detections refresh the tracks that they match on that frame, and others start new
/// ones, as `rules` has it; both are then carried forward to the last update. Other tracks have missed a keyframe.
/// An empty list means that the detector found nothing: if none ran, make no call.
FNGFX_EXPORT Status gpu_tracker_associate(GpuTracker& tracker, std::uint64_t frame,
                                          std::span<const Detection> detections);

/// The same for detections that are on the GPU, in up to k_max_tracks records, with the same result and no copy to the
/// CPU. One that is not finite or whose class is negative cannot be refused there, and counts as `unplaced`.
FNGFX_EXPORT Status gpu_tracker_associate_boxes(GpuTracker& tracker, std::uint64_t frame, const BoxBuffer& detections);

/// The oldest finished result of an update that has not been collected, or `not_ready`. Never waits.
FNGFX_EXPORT Result<TrackerResult> gpu_tracker_poll(GpuTracker& tracker);

/// Waits for the tracks as they are now: the last update's, with all that was added, removed or associated since.
/// Results that were not polled are discarded.
FNGFX_EXPORT Result<TrackerResult> gpu_tracker_read(GpuTracker& tracker);

/// The tracks as they are now, on the GPU; the same buffer for as long as the tracker lives. It has `max_tracks`
/// records, and a track keeps its place among them:
///
///     struct Track { vec4 box; vec2 shift; float score; uint state; uint id; int class_id; uint age; uint missed; };
///     layout(std430) readonly buffer Tracks { vec2 pan; uint live_count; uint unplaced; Track tracks[]; };
FNGFX_EXPORT BufferView gpu_tracker_buffer(const GpuTracker& tracker);
/// What lies beside those records, place for place:
///
///     struct TrackDetails { float detection_score; uint detections; };
///     layout(std430) readonly buffer Details { vec2 shift; float zoom, roll, confidence; uint cut; TrackDetails of[];
///     };
FNGFX_EXPORT BufferView gpu_tracker_details_buffer(const GpuTracker& tracker);
/// The tracks as boxes, with their scores, classes and ids. Only the tracks that are `tracked` are in use.
FNGFX_EXPORT BoxBuffer gpu_tracker_boxes(const GpuTracker& tracker);

/// Draws one track's pictures, for display. They last until the next call of this function.
FNGFX_EXPORT Result<TrackPictures> gpu_tracker_inspect(GpuTracker& tracker, TrackId id);

/// Frees the tracker early and leaves it empty.
FNGFX_EXPORT void gpu_tracker_destroy(GpuTracker& tracker);

} // namespace fn::gfx

#pragma pop_macro("Status")
