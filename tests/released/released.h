// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gl_loader.h"
#include "gfx/gpu_compute_program.h"
#include "gfx/gpu_dispatch.h"
#include "gfx/gpu_histogram.h"
#include "gfx/gpu_histogram_1d.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_histogram_stats.h"
#include "gfx/gpu_image.h"
#include "gfx/gpu_object.h"
#include "gfx/gpu_ssbo.h"
#include "gfx/gpu_state_scope.h"
#include "gfx/gpu_timer.h"
#include "gfx/headless/headless_context.h"
#include "gfx/nn/gpu_detector.h"
#include "gfx/nn/graph.h"
#include "gfx/nn/layer.h"
#include "gfx/nn/network.h"
#include "gfx/nn/tensor.h"
#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/status.h"
#include "gfx/vision/gpu_correlator.h"
#include "gfx/vision/gpu_matcher.h"
#include "gfx/vision/gpu_tracker.h"

namespace released {

using namespace fn::gfx;
using Floats = std::vector<float>;
using Counts = std::vector<std::uint32_t>;
using Shape = std::vector<std::int64_t>;

/// Where a check was called. Clang 14 has no std::source_location.
struct Place {
    static Place current(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) { return {file, line}; }

    const char* file;
    unsigned line;
};

void expect(bool holds, const std::string& what = "not as released", Place place = Place::current());
void expect_near(const Floats& found, const Floats& wanted, float within = 1e-4F, Place place = Place::current());
void ok(const Status& status, Place place = Place::current());

/// Gives back a Result or a created object.
template <class T>
T made(T thing, Place place = Place::current()) {
    ok(thing.status, place);
    return thing;
}

/// Waits for the GPU as a host would, so that the next poll finds every result.
void finish();

/// The comma-separated `values` that a host's shader finds in `view`, which `declarations` has at binding 0.
Floats through_shader(const BufferView& view, const std::string& declarations, const std::string& values);

/// 128x128 and grey, with a textured square of 32x32 at `corner`.
std::vector<std::uint8_t> square_pixels(glm::ivec2 corner);
GpuImage square_image(glm::ivec2 corner);

void check_fields();
void check_core();
void check_histograms();
void check_vision();
void check_layers();
/// Leaves in `folder` the models and the tensor that commands.sh uses.
void check_models(const std::string& folder);

} // namespace released
