// Frozen: never edit it to make a change pass. A released program may keep these in constexpr variables and copy their
// bytes, so a field that is added to one must allow both.
#include "gfx/gl_loader.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/gpu_timer.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/layer.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_matcher.h"
#include "gfx/vision/gpu_tracker.h"

#include <type_traits>

namespace {

using namespace fn::gfx;

template <class... Types>
constexpr bool k_plain = ((std::is_trivially_copyable_v<Types> && (static_cast<void>(Types{}), true)) && ...);

static_assert(k_plain<Box, Rect, Detection, BufferView, BoxBuffer, ImageView, GpuImageDesc, Limits, ContextStats>);
static_assert(
    k_plain<GpuTimerDesc, HistogramView, HistogramRows, HistogramRegion, HistogramOutliers, HistogramStatsDesc>);
static_assert(k_plain<CorrelatorDesc, CorrelationPeak, MatcherDesc, MatchTemplate, MatchPeak>);
static_assert(k_plain<TrackerDesc, TrackDesc, Track, TrackPictures>);
static_assert(k_plain<TensorShape, TensorFromImageDesc, TensorToImageDesc, Activation, Padding, ConvDesc, DenseDesc>);
static_assert(
    k_plain<PoolDesc, LayerMemory, LayerBackwardDesc, NetworkDesc, NetworkMemory, DetectorDesc, OnnxDetectorDesc>);

} // namespace
