// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
// Every field by name and by position, with its type and its default; every enumerator and constant. A struct may gain
// fields at its end, unless it is also a std430 layout.
#include "released.h"

#include <cstddef>
#include <type_traits>

namespace released {

namespace {

/// Enough of a field's value to tell it from the others of its struct.
template <class T>
auto mark(const T& value) {
    constexpr bool is_vector = requires {
        value.capacity();
    }
    , is_span = requires {
        value.subspan(0);
    };
    if constexpr ((is_vector || is_span) && !std::is_same_v<T, std::string>)
        return value.size();
    else
        return value;
}
// clang-format off
auto mark(const Activation& value) { return value.kind; }
auto mark(const BufferView& value) { return value.id; }
auto mark(const ContextDesc& value) { return value.memory_budget; }
auto mark(const HistogramOutliers& value) { return value.below; }
auto mark(const ImageView& value) { return value.texture; }
auto mark(const Limits& value) { return value.storage_block_bytes; }
auto mark(const NetworkDesc& value) { return value.fuse; }
auto mark(const NetworkMemory& value) { return value.weights; }
auto mark(const Status& value) { return value.code; }
auto mark(const std::optional<HistogramRows>& value) { return value.has_value(); }
auto mark(const decltype(ContextDesc::log)& value) { return static_cast<bool>(value); }
// clang-format on

template <class T>
bool same(const T& a, const std::type_identity_t<T>& b) {
    return mark(a) == mark(b);
}

template <class... Enum>
constexpr bool count_from_zero(Enum... values) {
    int next = 0;
    return ((static_cast<int>(values) == next++) && ...);
}

// EACH(F, a, b) is F a F b, for up to 16.
#define PARENTHESES ()
#define AGAIN(...) AGAIN_4(AGAIN_4(AGAIN_4(AGAIN_4(__VA_ARGS__))))
#define AGAIN_4(...) AGAIN_1(AGAIN_1(AGAIN_1(AGAIN_1(__VA_ARGS__))))
#define AGAIN_1(...) __VA_ARGS__
#define EACH(F, ...) AGAIN(EACH_STEP(F, __VA_ARGS__))
#define EACH_STEP(F, first, ...) F first __VA_OPT__(EACH_NEXT PARENTHESES(F, __VA_ARGS__))
#define EACH_NEXT() EACH_STEP

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BY_POSITION(name, usual, other) other,
#define BY_NAME(name, usual, other) .name = other,
#define COMPARE(name, usual, other)                                                                                    \
    static_assert(std::is_same_v<decltype(Struct::name), decltype(other)>);                                            \
    expect(same(by_position.name, other) && same(by_name.name, other), "the place of " #name);                         \
    expect(same(plain.name, usual), "the default of " #name);
/// Each field is (name, default, another value of exactly its type).
#define FIELDS(Type, ...)                                                                                              \
    {                                                                                                                  \
        using Struct = Type;                                                                                           \
        const Struct plain{}, by_position{EACH(BY_POSITION, __VA_ARGS__)}, by_name{EACH(BY_NAME, __VA_ARGS__)};        \
        EACH(COMPARE, __VA_ARGS__)                                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

using std::optional, std::string, std::vector, glm::ivec2, glm::vec2;
using Size = std::size_t;
using U64 = std::uint64_t;
using Four = std::array<float, 4>;
using Three = std::array<int, 3>;
using Weights = std::span<const float>;

// clang-format off
void core_fields() {
    FIELDS(Box, (x, 0, 1.F), (y, 0, 2.F), (w, 0, 3.F), (h, 0, 4.F))
    FIELDS(Rect, (x, 0, 1), (y, 0, 2), (w, 0, 3), (h, 0, 4))
    FIELDS(Detection, (box, {}, (Box{1})), (score, 1, 2.F), (class_id, 0, 3))
    FIELDS(Status, (code, StatusCode::ok, StatusCode::io_error), (message, "", string("a")))
    FIELDS(Result<int>, (status, {}, Status{StatusCode::io_error}), (value, 0, 2))
    FIELDS(ContextDesc, (log, {}, std::function<void(const Status&)>(std::mem_fn(&Status::ok))),
           (program_cache_dir, "", string("a")), (memory_budget, 0, Size{3}), (baseline, false, true))
    FIELDS(Limits, (storage_block_bytes, 0, Size{1}), (storage_alignment, 0, Size{2}), (uniform_block_bytes, 0, Size{3}),
           (shared_bytes, 0, Size{4}), (storage_blocks, 0, 5), (group_invocations, 0, 6), (group_count, {}, Three{7}),
           (texture_side, 0, 8), (subgroup_size, 0, 9), (persistent_mapping, false, true),
           (program_binaries, false, true), (reports_resets, false, true), (software, false, true))
    FIELDS(ContextInfo, (vendor, "", string("a")), (renderer, "", string("b")), (version, "", string("c")),
           (limits, {}, Limits{4}))
    FIELDS(ContextStats, (gpu_bytes, 0, Size{1}), (gl_objects, 0, Size{2}), (allocations, 0, U64{3}),
           (programs_built, 0, U64{4}), (programs_cached, 0, U64{5}), (dispatches, 0, U64{6}), (barriers, 0, U64{7}),
           (waits, 0, U64{8}))
    FIELDS(HeadlessDesc, (device, -1, 1), (debug, false, true), (context, {}, ContextDesc{.memory_budget = 3}))
    FIELDS(ComputeProgram, (ok, false, true), (program, 0, 2U), (err_msg, "", string("a")),
           (status, {}, Status{StatusCode::io_error}))
    FIELDS(BufferView, (id, 0, 1U), (offset, 0, Size{2}), (bytes, 0, Size{3}))
    FIELDS(ImageView, (texture, 0, 1U), (origin, Origin::top_left, Origin::bottom_left),
           (light, Light::encoded, Light::linear))
    FIELDS(GpuImageDesc, (size, ivec2(0), ivec2(1)), (format, PixelFormat::rgba8, PixelFormat::r16))
    FIELDS(GpuTimerDesc, (max_stages, 16, 1), (frames_in_flight, 4, 2))
    FIELDS(StageTime, (label, "", string("a")), (microseconds, 0, 2.0))
    FIELDS(FrameTimes, (frame, 0, U64{1}), (dropped, 0, U64{2}), (stages, {}, vector<StageTime>(3)))
    FIELDS(GpuObject, (status, {}, Status{StatusCode::io_error}))
    const GpuHistogram1D counts{{}, Ssbo(), 3};
    expect(!counts && !counts.bins && counts.nbins == 3 && GpuHistogram1D().nbins == 0);
}

void histogram_fields() {
    FIELDS(HistogramOutliers, (below, 0, 1U), (above, 0, 2U), (nan, 0, 3U))
    FIELDS(HistogramView, (counts, {}, BufferView{1}), (histograms, 1, 2), (bins, 0, 3), (min, 0, 4.F), (max, 1, 5.F))
    FIELDS(HistogramRows, (channel, Channel::saturation, Channel::hue), (bins, 32, 2), (min, 0, 3.F), (max, 1, 4.F))
    FIELDS(ImageHistogramDesc, (channels, vector<Channel>(4), vector<Channel>(1)), (bins, 256, 2), (min, 0, 3.F),
           (max, 1, 4.F), (rows, {}, optional(HistogramRows{})), (max_boxes, 1, 6), (frames_in_flight, 4, 7))
    expect(ImageHistogramDesc().channels == vector{Channel::red, Channel::green, Channel::blue, Channel::luma});
    FIELDS(HistogramRegion, (rect, {}, optional(Rect{1})), (mask, {}, ImageView{2}))
    FIELDS(BoxBuffer, (buffer, {}, BufferView{1}), (count, 0, 2), (stride, 16, 3), (offset, 0, 4))
    FIELDS(Histogram, (bins, {}, Counts(1)), (outliers, {}, HistogramOutliers{2}))
    FIELDS(ImageHistogramResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (histograms, {}, vector<Histogram>(3)))
    FIELDS(HistogramStatsDesc, (percentiles, (Four{0.05F, 0.5F, 0.95F, 0.99F}), Four{1}), (trim_low, 0.1F, 2.F),
           (trim_high, 0.1F, 3.F), (include_outliers, false, true))
    FIELDS(HistogramStats, (count, 0, 1U), (mean, 0, 2.F), (trimmed_mean, 0, 3.F), (deviation, 0, 4.F),
           (percentiles, {}, Four{5}), (cumulative, {}, Counts(6)))
}

void vision_fields() {
    FIELDS(CorrelatorDesc, (signal_length, 0, 1), (template_length, 0, 2), (signals, 1, 3),
           (mean, SignalMean::window, SignalMean::whole), (frames_in_flight, 4, 5))
    FIELDS(CorrelationPeak, (offset, 0, 1), (fraction, 0, 2.F), (score, 0, 3.F))
    FIELDS(CorrelationResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (peaks, {}, vector<CorrelationPeak>(3)))
    FIELDS(MatcherDesc, (score, MatchScore::correlation, MatchScore::squared_difference), (colour, false, true),
           (max_peaks, 1, 3), (min_distance, {}, optional(ivec2(4))), (threshold, {}, optional(5.F)),
           (frames_in_flight, 4, 6))
    FIELDS(MatchTemplate, (image, {}, ImageView{1}), (rect, {}, optional(Rect{2})), (mask, {}, ImageView{3}))
    FIELDS(MatchPeak, (box, {}, (Box{1})), (offset, vec2(0), vec2(2)), (score, 0, 3.F), (found, 0, 4U))
    FIELDS(MatchResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (peaks, {}, vector<MatchPeak>(3)))
    FIELDS(ScoreMap, (size, ivec2(0), ivec2(1)), (scores, {}, Floats(2)))
    FIELDS(TrackerDesc, (method, TrackerMethod::dcf, TrackerMethod::ncc), (max_tracks, 64, 2), (max_delay, 0, 3),
           (max_missed, 3, 4), (min_iou, 0.3F, 5.F), (lost_below, 0.3F, 6.F), (follow_size, true, false),
           (frames_in_flight, 4, 8))
    FIELDS(Track, (box, {}, (Box{1})), (shift, vec2(0), vec2(2)), (score, 0, 3.F),
           (state, TrackState::empty, TrackState::lost), (id, 0, 5U), (class_id, -1, 6), (age, 0, 7U), (missed, 0, 8U))
    FIELDS(TrackerResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (pan, vec2(0), vec2(3)), (unplaced, 0, 4U),
           (tracks, {}, vector<Track>(5)))
    FIELDS(TrackDesc, (box, {}, (Box{1})), (start, {}, optional(Box{2})), (class_id, -1, 3))
    FIELDS(TrackPictures, (appearance, {}, ImageView{1}), (response, {}, ImageView{2}))
}

void layer_fields() {
    const Floats floats(2);
    Tensor a, b;
    FIELDS(TensorShape, (n, 1, 2), (c, 1, 3), (h, 1, 4), (w, 1, 5))
    FIELDS(TensorFromImageDesc, (crop, {}, Rect{1}), (fit, ImageFit::stretch, ImageFit::letterbox_centre),
           (filter, ImageFilter::bilinear, ImageFilter::area), (order, ChannelOrder::rgb, ChannelOrder::bgr),
           (mean, {}, Four{5}), (scale, (Four{1, 1, 1, 1}), Four{6}), (pad, 0, 7.F), (item, 0, 8))
    FIELDS(TensorToImageDesc, (first_channel, 0, 1), (channels, 0, 2), (order, ChannelOrder::rgb, ChannelOrder::bgr),
           (scale, (Four{1, 1, 1, 1}), Four{4}), (offset, {}, Four{5}), (item, 0, 6))
    FIELDS(Activation, (kind, ActivationKind::none, ActivationKind::elu), (alpha, 0, 2.F), (beta, 0, 3.F))
    FIELDS(Padding, (top, 0, 1), (left, 0, 2), (bottom, 0, 3), (right, 0, 4))
    FIELDS(ConvDesc, (out_channels, 0, 1), (kernel, ivec2(1), ivec2(2)), (stride, ivec2(1), ivec2(3)),
           (dilation, ivec2(1), ivec2(4)), (pad, {}, Padding{5}), (groups, 1, 6), (transposed, false, true),
           (output_padding, ivec2(0), ivec2(8)), (weights, {}, Weights(floats)), (bias, {}, Weights(floats).first(1)),
           (activation, {}, Activation{ActivationKind::elu}), (residual, Residual::none, Residual::after_activation),
           (trainable, false, true))
    FIELDS(DenseDesc, (out_features, 0, 1), (weights, {}, Weights(floats)), (bias, {}, Weights(floats).first(1)),
           (activation, {}, Activation{ActivationKind::elu}), (trainable, false, true))
    FIELDS(PoolDesc, (kind, PoolKind::max, PoolKind::average), (kernel, ivec2(2), ivec2(3)),
           (stride, ivec2(0), ivec2(4)), (dilation, ivec2(1), ivec2(5)), (pad, {}, Padding{6}), (ceil_mode, false, true),
           (count_include_pad, true, false), (argmax, false, true))
    FIELDS(LayerMemory, (weight_bytes, 0, Size{1}), (scratch_bytes, 0, Size{2}))
    FIELDS(LayerBackwardDesc, (input_gradient, nullptr, &a), (residual_gradient, nullptr, &b))
}

void model_fields() {
    FIELDS(GraphPort, (name, "", string("a")), (shape, {}, Shape(2)), (type, ElementType::float32, ElementType::int64))
    FIELDS(Graph, (status, {}, Status{StatusCode::io_error}), (inputs, {}, vector<GraphPort>(2)),
           (outputs, {}, vector<GraphPort>(3)), (data, nullptr, decltype(Graph::data)()))
    FIELDS(NetworkDesc, (fuse, true, false), (max_bytes, Size{4} << 30, Size{2}), (frames_in_flight, 4, 3))
    FIELDS(NetworkStep, (name, "", string("a")), (kernel, "", string("b")), (level, 0, 3),
           (feature_maps, {}, optional(TensorShape{4})))
    FIELDS(NetworkMemory, (weights, 0, Size{1}), (activations, 0, Size{2}), (live_activations, 0, Size{3}),
           (outputs, 0, Size{4}))
    FIELDS(NetworkInfo, (input_shapes, {}, vector<TensorShape>(1)), (output_buffer, {}, BufferView{2}),
           (outputs, {}, vector<BufferView>(3)), (steps, {}, vector<NetworkStep>(4)), (memory, {}, NetworkMemory{5}))
    FIELDS(NetworkResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (outputs, {}, vector<Floats>(3)))
    FIELDS(DetectorDesc, (min_score, {}, optional(1.F)), (nms_iou, {}, optional(2.F)), (max_detections, 256, 3),
           (frames_in_flight, 4, 5), (network, {}, NetworkDesc{false}))
    FIELDS(DetectorInfo, (family, "", string("a")), (input_size, ivec2(0), ivec2(2)), (classes, 0, 3),
           (min_score, 0, 4.F), (nms_iou, 0, 5.F))
    FIELDS(DetectorResult, (frame, 0, U64{1}), (dropped, 0, U64{2}), (truncated, false, true),
           (detections, {}, vector<Detection>(4)))
    FIELDS(OnnxTensor, (name, "", string("a")), (shape, {}, Shape(2)), (type, ElementType::float32, ElementType::int64),
           (values, {}, vector<double>(4)))
    FIELDS(OnnxDesc, (inputs, {}, vector<OnnxTensor>(1)))
    FIELDS(OnnxSignature, (inputs, {}, vector<GraphPort>(1)), (outputs, {}, vector<GraphPort>(2)))
    FIELDS(OnnxDetectorDesc, (picture_size, ivec2(4, 3), ivec2(1)), (input_size, ivec2(0), ivec2(2)))
}

#define AT(Type, field, offset) static_assert(offsetof(Type, field) == (offset))
static_assert(sizeof(Box) == 16 && sizeof(Detection) == 24 && sizeof(CorrelationPeak) == 12);
static_assert(sizeof(MatchPeak) == 32 && sizeof(Track) == 48);
AT(Box, x, 0); AT(Box, y, 4); AT(Box, w, 8); AT(Box, h, 12);
AT(Detection, box, 0); AT(Detection, score, 16); AT(Detection, class_id, 20);
AT(CorrelationPeak, offset, 0); AT(CorrelationPeak, fraction, 4); AT(CorrelationPeak, score, 8);
AT(MatchPeak, box, 0); AT(MatchPeak, offset, 16); AT(MatchPeak, score, 24); AT(MatchPeak, found, 28);
AT(Track, box, 0); AT(Track, shift, 16); AT(Track, score, 24); AT(Track, state, 28); AT(Track, id, 32);
AT(Track, class_id, 36); AT(Track, age, 40); AT(Track, missed, 44);

#define ENUM(Type, ...) static_assert([] { using enum Type; return count_from_zero(__VA_ARGS__); }())
ENUM(StatusCode, StatusCode::ok, not_ready, no_context, wrong_context, empty_object, invalid_argument, limit_exceeded,
     unsupported, invalid_data, io_error, compile_failed, out_of_memory, device_lost, internal_error);
ENUM(TopEdge, open, closed);
ENUM(Channel, red, green, blue, luma, hue, saturation, log_luminance);
ENUM(Origin, top_left, bottom_left);
ENUM(Light, encoded, linear);
ENUM(PixelFormat, r8, rgb8, rgba8, srgb8_alpha8, r16, rgba16, r16f, rgba16f, r32f, rgba32f);
ENUM(SignalMean, window, whole);
ENUM(MatchScore, correlation, squared_difference);
ENUM(TrackerMethod, dcf, ncc);
ENUM(TrackState, empty, tracked, lost);
ENUM(ElementType, float32, int32, int64, boolean);
ENUM(ActivationKind, none, relu, leaky_relu, clip, sigmoid, tanh, silu, hard_sigmoid, hard_swish, elu, gelu);
ENUM(Residual, none, before_activation, after_activation);
ENUM(PoolKind, max, average, global_max, global_average);
ENUM(LayerTensor, weights, bias, weight_gradient, bias_gradient, argmax);
ENUM(ChannelOrder, rgb, bgr);
ENUM(ImageFit, stretch, letterbox_top_left, letterbox_centre);
ENUM(ImageFilter, bilinear, area);
// clang-format on

// A limit may only become wider.
static_assert(k_max_histogram_bins >= 65536 && k_max_histogram_boxes >= 16384 && k_max_image_side >= 16384);
static_assert(k_max_correlation_template >= 1 << 20 && k_max_match_peaks >= 1024 && k_max_detections >= 1024);
static_assert(k_max_match_mask_corners >= 1 << 22 && k_max_tracks >= 1024 && k_max_track_delay >= 120);
static_assert(k_min_track_size <= 4 && k_max_track_size >= 1e5);
static_assert(k_no_class == -1 && k_tracks_offset == 16);
static_assert(std::is_same_v<TrackId, std::uint32_t> && std::is_same_v<GlProc, void (*)()>);

template <class... Owner>
constexpr bool k_move_only = ((std::is_nothrow_move_constructible_v<Owner> && std::is_move_assignable_v<Owner> &&
                               std::is_default_constructible_v<Owner> && !std::is_copy_constructible_v<Owner>)&&...);
static_assert(
    k_move_only<Context, HeadlessContext, Ssbo, GpuImage, GpuTimer, GpuHistogram1D, GpuImageHistogram,
                GpuHistogramStats, GpuCorrelator, GpuMatcher, GpuTracker, Tensor, Layer, Network, GpuDetector>);

} // namespace

void check_fields() {
    core_fields();
    histogram_fields();
    vision_fields();
    layer_fields();
    model_fields();
}

} // namespace released
